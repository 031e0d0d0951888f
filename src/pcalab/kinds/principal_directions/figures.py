"""Figures and facts for `principal_directions`."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection

from pcalab import montecarlo
from pcalab.core.angles import angle_of
from pcalab.report import draw, spiked
from pcalab.report.content import Content
from pcalab.report.factors import Point, spread
from pcalab.report.results import Results
from pcalab.report.sheet import Sheet
from pcalab.report.style import BLUE, ORANGE, THEORY
from pcalab.report.sweep import Look, sweep
from pcalab.report.winners import Standings, gains
from pcalab.sampling.setting import Setting
from pcalab.simulation import expectations

FAN_LINES = 100
DRAWN_COMPONENTS = 3
PLAIN = Look(never_x=["component"])
SHARES = replace(PLAIN, limits=(-0.03, 1.03))


def build(results: Results) -> Content:
    grid, settings = results.grid, results.settings
    x = grid.main_axis(settings)
    by_angle = sorted(settings, key=lambda each: results.value(each, "angle_median", 1))
    lines = grid.sweeps(settings, x) if x else [settings]
    # The most telling line is one whose first direction is defined.
    line = max(lines, key=lambda each: (each[-1].spectrum.multiplicity(1) == 1, len(each)))
    examples = spread(line, 3)
    with_variances = [each for each in settings if np.isfinite(_bias(results, each))]
    content = Content(cover=("fan", len(examples) // 2))
    content.facts = {
        "line": line if x == "samples" else None,
        "rivals": [
            each for each in by_angle if each.samples == line[-1].samples and each not in line
        ],
        "rival_factors": grid.factors("samples"),
        "best": by_angle[0],
        "worst": by_angle[-1],
        "hidden": [each for each in settings if expectations.is_hidden(each, 1)],
        "some_tied": next(
            (
                (s, k)
                for s in settings
                for k in range(1, s.components + 1)
                if s.spectrum.multiplicity(k) > 1
            ),
            None,
        ),
        "threshold": spiked.threshold,
        "most_biased": max(with_variances, key=lambda each: _bias(results, each), default=None),
    }
    content.add("fan", _fan(results, examples), examples)
    if len(settings) > 1:
        _add_overlap_and_angle(content, results)
    if not x:
        content.add("angles", _angle_histograms(results, spread(settings, 6)), spread(settings, 6))
    if with_variances:
        _add_bias(content, results)
    _add_rate(content, results)
    _add_ties(content, results)
    _add_transition(content, results)
    _add_methods(content, results)
    return content


def _leading(results: Results, name: str, settings: list[Setting] | None = None) -> list[Point]:
    points = results.points(name, settings)
    return [each for each in points if (each.component or 1) <= DRAWN_COMPONENTS]


def _fan(results: Results, settings: list[Setting]) -> Sheet:
    sheet = Sheet(list(map(results.grid.describe, settings)), small=True)
    for axes, setting in zip(sheet.axes, settings, strict=True):
        # Either side of the true direction is equally likely, so the sides simply alternate.
        turn = np.radians(angle_of(results.worked(setting, "overlap")[:FAN_LINES]))
        turn[::2] *= -1
        tips = np.column_stack([np.cos(turn), np.sin(turn)])
        rays = LineCollection(list(np.stack([-tips, tips], axis=1)), color=BLUE, alpha=0.3, lw=0.7)
        axes.add_collection(rays)
        axes.plot([], [], color=BLUE, alpha=0.6, lw=0.9, label="Sample directions")
        axes.plot([-1.08, 1.08], [0, 0], color=ORANGE, lw=2, label="True direction")
        axes.set(xlim=(-1.1, 1.1), ylim=(-1.03, 1.03), aspect="equal")
        axes.set_axis_off()
    return sheet


def _add_overlap_and_angle(content: Content, results: Results) -> None:
    def banded(name: str, as_overlap: bool) -> list[Point]:
        found = []
        for point in _leading(results, name):
            setting, k = point.setting, point.component
            ends = np.array([results.value(setting, end, k) for end in ("angle_q05", "angle_q95")])
            low, high = np.cos(np.radians(ends)) ** 2 if as_overlap else ends
            # Tied components would repeat one band.
            repeats = k != 1 and not setting.spectrum.has_gap_after(1)
            found.append(point if repeats else point._replace(band=(low, high)))
        return found

    grid, look = results.grid, replace(SHARES, curve=_overlap_curve)
    content.add(
        "overlap", *sweep(grid, banded("overlap_mean", True), "Overlap, cos² of the angle", look)
    )
    look = replace(PLAIN, limits=(0, 93), ticks=range(0, 91, 15))
    content.add(
        "angle", *sweep(grid, banded("angle_median", False), "Angle to the truth, degrees", look)
    )


def _overlap_curve(line: list[Point], x: str) -> tuple[Any, Any] | None:
    """Between the grid's sizes too, so that the curve shows its threshold."""
    first, last = line[0].setting, line[-1].setting
    given = any(each.theory and each.theory.type == "stated" for each in line)
    same = (
        replace(first, samples=last.samples).data_key == replace(last, engine=first.engine).data_key
    )
    if x != "samples" or len(line) < 2 or not same or not first.has_theory or given:
        return None
    sizes = np.unique(np.geomspace(first.samples, last.samples, 80).round().astype(int)).tolist()
    values = [
        expectations.overlap(replace(first, samples=n), line[0].component or 1) for n in sizes
    ]
    return (sizes, [each.value if each else np.nan for each in values]) if any(values) else None


def _angle_histograms(results: Results, settings: list[Setting]) -> Sheet:
    titles = list(map(results.grid.describe, settings))
    sheet = Sheet(titles, "Angle to the truth, degrees", "Density", small=True)
    for axes, setting in zip(sheet.axes, settings, strict=True):
        found = angle_of(results.worked(setting, "overlap"))
        draw.histogram(axes, found, found.min(), found.max())
        if median := results.get(setting, "angle_median", 1).theory:
            axes.axvline(median.value, label="Theory (median)", **THEORY)
    return sheet


def _bias(results: Results, setting: Setting) -> float:
    return results.value(setting, "eigenvalue_mean", 1) / setting.spectrum.eigenvalue(1)


def _add_bias(content: Content, results: Results) -> None:
    points = [
        each.in_units(truth)
        for each in _leading(results, "eigenvalue_mean")
        if (truth := each.setting.true_eigenvalue(each.component))
    ]
    look = replace(PLAIN, guide=(1, "No bias"))
    content.add("bias", *sweep(results.grid, points, "Sample ÷ true eigenvalue", look))


def _add_methods(content: Content, results: Results) -> None:
    name, grid = "subspace_overlap_difference", results.grid
    if not (differences := sorted(results.points(name), key=lambda each: each.estimate.value)):
        return
    means = [each._replace(theory=None) for each in results.points("subspace_overlap_mean")]
    content.add("methods", *sweep(grid, means, "Mean overlap", PLAIN))
    look = replace(PLAIN, guide=(0, f"Equal to {results.simulation.labels['method'][0]}"))
    sheet, _, note = sweep(grid, results.points(name), "Gain in overlap", look)
    # The baseline's settings are in the figure too, as its zero.
    content.add("differences", sheet, results.settings, note)
    content.facts |= {
        "compared": [each.setting for each in differences],
        "standings": Standings.of(
            results, "subspace_overlap", "overlap with the truth", higher=True
        ),
        "gains": gains(results, "subspace_overlap", "overlap"),
    }
    content.cover = ("methods", len(content.figures["methods"].axes) - 1)


def _add_rate(content: Content, results: Results) -> None:
    """For lines of fixed p that get as far as the regime of Anderson's formula."""
    lines = [
        line
        for line in results.grid.sweeps(results.settings, "samples")
        if len({each.dimension for each in line}) == 1
        if results.get(line[-1], "sine_rms", 1).theory
        and results.value(line[-1], "sine_rms", 1) > 0
    ]
    if not lines:
        return
    points = _leading(results, "sine_rms", [each for line in lines for each in line])
    look = Look(x="samples", log="xy", theory_label="Anderson's formula")
    content.add("rate", *sweep(results.grid, points, "Typical sine of the angle", look))
    settled = [line for line in lines if line[-2].samples >= 5 * line[-2].dimension]
    last, content.facts["rate_is_reached"] = (settled or lines)[0][-2:], bool(settled)
    estimates = [results.get(each, "sine_rms", 1).estimate for each in last]
    content.facts["rate"] = last, montecarlo.log_slope([each.samples for each in last], estimates)


def _add_ties(content: Content, results: Results) -> None:
    """For settings whose first eigenvalue is tied, and whose followed components hold the tie."""
    tied = [
        each
        for each in results.settings
        if 1 < each.spectrum.multiplicity(1) <= each.components < each.dimension
        if each.spectrum.has_gap_after(each.components)
    ]
    if not tied:
        return
    whole = results.points("subspace_overlap_mean", tied, "Whole subspace")
    first = [p for p in results.points("overlap_mean", tied, "First direction") if p.component == 1]
    points = [each._replace(component=None) for each in (*whole, *first)]
    content.add("ties", *sweep(results.grid, points, "Overlap with the truth", SHARES))
    content.facts["tie"] = max(tied, key=lambda each: results.value(each, "subspace_overlap_mean"))
    if len(tied) == len(results.settings):
        content.facts["all_tied"] = True
        content.cover = ("ties", 0)


def _add_transition(content: Content, results: Results) -> None:
    single = [each for each in results.settings if spiked.spike_components(each)]
    single = [
        each for each in single if each.spectrum.multiplicity(1) == 1 or each.spectrum.is_white
    ]
    lines = spiked.by_strength(results, single) if single else []
    sweeps = [line for line in lines if len({each.spectrum.eigenvalue(1) for each in line}) >= 3]
    if not sweeps:
        return
    sheet, shown = spiked.against_strength(
        results,
        [each for line in sweeps for each in line],
        "overlap_mean",
        "Overlap, cos² of the angle",
        lambda limit: limit.overlap,
    )
    for axes in sheet.axes:
        axes.set_ylim(-0.03, 1.03)
    content.add("transition", sheet, shown)
    by_strength = results.grid.main_axis(results.settings) == "spike_1"
    if (
        by_strength
        and len(shown) == len(results.settings)
        and all(s.components == 1 for s in shown)
    ):
        content.facts["overlap_repeats"] = True
    line = max(sweeps, key=lambda each: (len(each), each[0].dimension))
    below = [each for each in line if expectations.is_hidden(each, 1)]
    above = [each for each in line if each not in below]
    if below and above:
        content.facts["transition"] = below[-1], above[-1]
        content.cover = ("transition", 0)
