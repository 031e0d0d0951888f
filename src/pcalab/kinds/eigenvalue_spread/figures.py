"""Figures and facts for `eigenvalue_spread`."""

from typing import Any

import numpy as np

from pcalab.report import draw, spiked, text
from pcalab.report.content import Content
from pcalab.report.factors import Point, spread
from pcalab.report.results import Results
from pcalab.report.sheet import Sheet
from pcalab.report.style import BLUE, GREEN, GUIDE, ORANGE, THEORY
from pcalab.report.sweep import Figure, Look, sweep
from pcalab.sampling.setting import Setting
from pcalab.simulation import expectations
from pcalab.simulation.design import SIZES
from pcalab.theory import marchenko_pastur, tracy_widom


def build(results: Results) -> Content:
    settings = results.settings
    examples = spread(settings, 4)
    content = Content(cover=("histogram", len(examples) // 2))
    content.add("scree", _scree(results, examples), examples)
    content.add("histogram", _histogram(results, examples), examples)
    x, by_ratio = results.grid.main_axis(settings), results.grid.sweeps(settings, "aspect_ratio")
    if by_ratio:
        content.add("edges", *_edges(results))
    if len(settings) > 1 and x != "spike_1" and not (by_ratio and x in SIZES):
        content.add("extremes", *sweep(results.grid, _extremes(results), "Eigenvalue", Look()))
    hidden = [each for each in settings if expectations.is_hidden(each, 1)]
    white = [each for each in hidden if each.spectrum.is_white]
    if white:
        content.add("tracy-widom", _tracy_widom(results, spread(white, 4)), spread(white, 4))
    spikes = [each for each in settings if spiked.spike_components(each)]
    if strong := [each for each in spikes if not each.spectrum.is_white]:
        groups = spiked.by_strength(results, spikes)
        spikes = [each for group in groups if not group[-1].spectrum.is_white for each in group]
        content.add("spikes", *_spikes(results, spikes))
        content.cover = ("spikes", 0) if len(strong) > 2 else content.cover
    by_excess = sorted(
        settings, key=lambda s: results.value(s, "largest_mean") / s.spectrum.eigenvalue(1)
    )
    content.facts = {
        "narrowest": by_excess[0],
        "widest": by_excess[-1],
        "hidden_spikes": [each for each in hidden if each in strong],
        "visible_spikes": [each for each in strong if each not in hidden],
        "threshold": spiked.threshold,
        "false_alarms": max(white, key=lambda s: results.value(s, "edge_exceedance"), default=None),
        "has_density": any(map(expectations.bulk_noise, examples)),
    }
    return content


def _scree(results: Results, settings: list[Setting]) -> Sheet:
    sheet = Sheet(list(map(results.grid.describe, settings)), "Component", "Eigenvalue")
    for axes, setting in zip(sheet.axes, settings, strict=True):
        spectra, p = results.examples(setting), setting.dimension
        # Past the rank all are zero; a few of those, or the rest would be squeezed out of sight.
        places = np.arange(1, min(p, 10 * setting.rank) + 1)
        low, middle, high = np.pad(
            np.quantile(spectra, [0.05, 0.5, 0.95], axis=0),
            ((0, 0), (0, len(places) - setting.rank)),
        )
        truth = setting.spectrum.levels[setting.spectrum.level_of(places)]
        marked = slice(None) if p <= 30 else slice(setting.components)
        axes.fill_between(places, low, high, color=BLUE, alpha=0.3, lw=0)
        axes.plot(places, truth, "s-", color=ORANGE, ms=4, markevery=marked, label="True")
        axes.plot(places, middle, "o-", color=BLUE, ms=4, markevery=marked, label="Sample")
        axes.locator_params("x", integer=True)
        axes.set_ylim(bottom=-0.03 * max(high[0], truth[0]))
    return sheet


def _histogram(results: Results, settings: list[Setting]) -> Sheet:
    sheet = Sheet(list(map(results.grid.describe, settings)), "Sample eigenvalue", "Density")
    for axes, setting in zip(sheet.axes, settings, strict=True):
        spectra, noise = results.examples(setting), expectations.bulk_noise(setting)
        values = spectra[spectra > 0] if spectra.any() else spectra.ravel()
        bottom, top = np.array(marchenko_pastur.edges(setting.gamma)) * (noise or 0)
        # A far spike, or a heavy tail, would squeeze the bulk into one bar.
        reach = min(values.max(), 2.5 * (top or np.quantile(values, 0.95)))
        draw.histogram(axes, values, values.min(), reach, total=len(spectra) * setting.dimension)
        tallest = max(axes.dataLim.y1, 0) or 1
        if noise:
            x = bottom + (top - bottom) * np.sin(np.linspace(1e-3, np.pi / 2, 300)) ** 2
            density = marchenko_pastur.density(x / noise, setting.gamma) / noise
            axes.plot(x, density, label="Marchenko-Pastur", **THEORY)
            tallest = max(tallest, min(density.max(), 1.4 * tallest))
        if noise and not setting.spectrum.is_white:
            # One eigenvalue among hundreds makes too low a bar to see.
            leading = spectra[:, : setting.dimension - setting.spectrum.counts[-1]]
            leading = leading[leading <= reach][:100]
            level = np.full(len(leading), 0.04 * tallest)
            axes.plot(
                leading, level, "|", color=GREEN, ms=9, alpha=0.5, label="Largest of each sample"
            )
        notes = []
        if zeros := results.value(setting, "zero_share"):
            axes.plot(
                [0, 0], [0, tallest * 1.1], "-^", color=ORANGE, markevery=[1], label="Mass at zero"
            )
            notes.append(f"{text.percent(zeros, 3)} are exactly 0")
        if beyond := np.count_nonzero(values > reach):
            notes.append(
                f"{text.percent(beyond / len(spectra) / setting.dimension)} lie further right"
            )
        axes.text(
            0.98, 0.98, "\n".join(notes), ha="right", va="top", size=9, transform=axes.transAxes
        )
        axes.set_ylim(0, 1.18 * tallest)
    return sheet


def _extremes(results: Results) -> list[Point]:
    labels = {"largest_mean": "Largest", "smallest_mean": "Smallest non-zero"}
    return [each for name, label in labels.items() for each in results.points(name, None, label)]


def _edges(results: Results) -> Figure:
    noises = set(map(expectations.noise, results.settings))
    noise = noises.pop() if len(noises) == 1 else None
    guide = (noise, "True noise variance") if noise else None
    look = Look(x="aspect_ratio", guide=guide, curve=_edge, theory_label="Marchenko-Pastur edges")
    points = [
        each if expectations.noise(each.setting) else each._replace(theory=None)
        for each in _extremes(results)
    ]
    return sweep(results.grid, points, "Eigenvalue", look)


def _edge(line: list[Point], x: str) -> tuple[Any, Any]:
    settings = [each.setting for each in line]
    if len(noises := set(map(expectations.noise, settings))) > 1 or not (noise := noises.pop()):
        return [], []
    logs = np.log([(each.aspect_ratio, each.gamma) for each in settings]).T
    steps = np.linspace(logs[0, 0], logs[0, -1], 200)
    edges = np.array([marchenko_pastur.edges(gamma) for gamma in np.exp(np.interp(steps, *logs))])
    return np.exp(steps), noise * edges[:, int(line[0].statistic == "Largest")]


def _tracy_widom(results: Results, settings: list[Setting]) -> Sheet:
    titles = list(map(results.grid.describe, settings))
    sheet = Sheet(titles, "Largest eigenvalue, centred and scaled", "Density")
    x = np.linspace(-5.5, 4, 96)
    density = np.gradient(tracy_widom.cdf(x), x)
    for axes, setting in zip(sheet.axes, settings, strict=True):
        centre, scale = expectations.tracy_widom_scaling(setting)
        values = (results.worked(setting, "largest") - centre) / scale
        draw.histogram(axes, values, min(-5.5, values.min()), max(4, np.quantile(values, 0.99)))
        axes.plot(x, density, label="Tracy-Widom", **THEORY)
        axes.axvline(tracy_widom.QUANTILE_95, color=ORANGE, lw=1.2, label="Its 95% point")
        beyond = f"{text.percent(results.value(setting, 'edge_exceedance'))} beyond"
        axes.text(0.98, 0.98, beyond, ha="right", va="top", size=9, transform=axes.transAxes)
    draw.same_range(sheet)
    return sheet


def _spikes(results: Results, settings: list[Setting]) -> tuple[Sheet, list[Setting]]:
    sheet, shown = spiked.against_strength(
        results, settings, "leading_mean", "Sample eigenvalue ÷ noise", lambda each: each.eigenvalue
    )
    for axes in sheet.axes:
        reach = np.geomspace(1, axes.dataLim.x1, 2)
        axes.plot(reach, reach, label="No bias", **GUIDE)
        if axes.get_xscale() == "log":
            draw.log_scale(axes.yaxis)
    return sheet, shown
