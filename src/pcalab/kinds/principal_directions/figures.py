"""Figures and facts for `principal_directions`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from pcalab import montecarlo
from pcalab.core.angles import angle_of
from pcalab.report import draw, spiked
from pcalab.report.content import Content
from pcalab.report.grid import SAMPLES, STRENGTH, Layout, spread
from pcalab.report.plots.methods import against_the_grid
from pcalab.report.results import Results
from pcalab.report.sheet import Sheet
from pcalab.report.style import BLUE, COLOURS, GUIDE, ORANGE, THEORY
from pcalab.sampling.setting import Setting
from pcalab.simulation import expectations
from pcalab.simulation.statistics import Statistic

FAN_LINES = 100
DRAWN_COMPONENTS = 3


class Series(NamedTuple):
    axes: Axes
    colour: int
    label: str
    settings: list[Setting]
    component: int
    x: list[float]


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
        "line": line if x is SAMPLES else None,
        "rivals": [
            each for each in by_angle if each.samples == line[-1].samples and each not in line
        ],
        "rival_factors": grid.factors(SAMPLES),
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
    layout = _layout(results, settings)
    if x:
        content.add("overlap", _overlap(results, layout), layout.settings)
        content.add("angle", _angle(results, layout), layout.settings)
    else:
        content.add("angles", _angle_histograms(results, spread(settings, 6)), spread(settings, 6))
    if with_variances:
        layout = _layout(results, with_variances)
        content.add("bias", _bias_figure(results, layout), layout.settings)
    _add_rate(content, results)
    _add_ties(content, results)
    _add_transition(content, results)
    _add_methods(content, results)
    return content


def _layout(results: Results, settings: list[Setting]) -> Layout:
    """Colour tells components apart where there are several, and else a factor of the grid."""
    several = any(each.components > 1 for each in settings)
    return results.grid.layout(settings, results.grid.main_axis(settings), coloured=not several)


def _series(sheet: Sheet, layout: Layout) -> Iterator[Series]:
    most = min(DRAWN_COMPONENTS, max(each.components for each in layout.settings))
    labels = list(dict.fromkeys(label for lines in layout.panels.values() for label in lines))
    for axes, lines in zip(sheet.axes, layout.panels.values(), strict=True):
        for label, line in lines.items():
            for k in range(1, most + 1):
                if has := [each for each in line if each.components >= k]:
                    name = f"Component {k}" if most > 1 else label or "Simulation"
                    yield Series(
                        axes, labels.index(label) + k - 1, name, has, k, draw.positions(layout, has)
                    )


def _found(results: Results, series: Series, name: str) -> list[Statistic]:
    return [results.get(each, name, series.component) for each in series.settings]


def _fan(results: Results, settings: list[Setting]) -> Sheet:
    sheet = Sheet(list(map(results.grid.describe, settings)), small=True)
    for axes, setting in zip(sheet.axes, settings, strict=True):
        # Either side of the true direction is equally likely, so the sides simply alternate.
        turn = np.radians(angle_of(results.draws(setting)["overlap"][:FAN_LINES, 0]))
        turn[::2] *= -1
        tips = np.column_stack([np.cos(turn), np.sin(turn)])
        rays = LineCollection(list(np.stack([-tips, tips], axis=1)), color=BLUE, alpha=0.3, lw=0.7)
        axes.add_collection(rays)
        axes.plot([], [], color=BLUE, alpha=0.6, lw=0.9, label="Sample directions")
        axes.plot([-1.08, 1.08], [0, 0], color=ORANGE, lw=2, label="True direction")
        axes.set(xlim=(-1.1, 1.1), ylim=(-1.03, 1.03), aspect="equal")
        axes.set_axis_off()
    return sheet


def _band(results: Results, series: Series, as_overlap: bool) -> None:
    """For the first two colours, and once for a tie; more would run into mud."""
    spectra = [each.spectrum for each in series.settings]
    tied = series.component > 1 and not any(each.has_gap_after(1) for each in spectra)
    if series.colour > 1 or tied:
        return
    ends = np.array(
        [
            [s.estimate.value for s in _found(results, series, name)]
            for name in ("angle_q05", "angle_q95")
        ]
    )
    low, high = np.cos(np.radians(ends)) ** 2 if as_overlap else ends
    series.axes.fill_between(series.x, low, high, color=COLOURS[series.colour], alpha=0.14, lw=0)


def _overlap(results: Results, layout: Layout) -> Sheet:
    sheet = draw.sweep_sheet(results.grid, layout, "Overlap, cos² of the angle")
    for series in _series(sheet, layout):
        found = _found(results, series, "overlap_mean")
        _band(results, series, as_overlap=True)
        draw.points(series.axes, series.x, found, series.colour, series.label)
        first, last = series.settings[0], series.settings[-1]
        if layout.x is SAMPLES and first.dimension == last.dimension and first != last:
            # Between the grid's sizes too, so that the curve shows its threshold.
            sizes = np.unique(np.geomspace(first.samples, last.samples, 80).round().astype(int))
            values = [
                expectations.overlap(replace(first, samples=int(n)), series.component)
                for n in sizes
            ]
            draw.theory(
                series.axes, list(sizes), [found[0]._replace(theory=each) for each in values]
            )
        else:
            draw.theory(series.axes, series.x, found)
        series.axes.set_ylim(-0.03, 1.03)
    return sheet


def _angle(results: Results, layout: Layout) -> Sheet:
    sheet = draw.sweep_sheet(results.grid, layout, "Angle to the truth, degrees")
    for series in _series(sheet, layout):
        found = _found(results, series, "angle_median")
        _band(results, series, as_overlap=False)
        draw.points(series.axes, series.x, found, series.colour, series.label)
        draw.theory(series.axes, series.x, found)
        series.axes.set(ylim=(0, 93), yticks=[0, 15, 30, 45, 60, 75, 90])
    return sheet


def _angle_histograms(results: Results, settings: list[Setting]) -> Sheet:
    titles = list(map(results.grid.describe, settings))
    sheet = Sheet(titles, "Angle to the truth, degrees", "Density", small=True)
    for axes, setting in zip(sheet.axes, settings, strict=True):
        found = angle_of(results.draws(setting)["overlap"][:, 0])
        draw.histogram(axes, found, found.min(), found.max())
        if median := results.get(setting, "angle_median", 1).theory:
            axes.axvline(median.value, label="Theory (median)", **THEORY)
    return sheet


def _bias(results: Results, setting: Setting) -> float:
    return results.value(setting, "eigenvalue_mean", 1) / setting.spectrum.eigenvalue(1)


def _bias_figure(results: Results, layout: Layout) -> Sheet:
    sheet = draw.sweep_sheet(results.grid, layout, "Sample ÷ true eigenvalue")
    for series in _series(sheet, layout):
        found = _found(results, series, "eigenvalue_mean")
        truth = np.array(
            [each.spectrum.eigenvalue(series.component) or np.nan for each in series.settings]
        )
        how: dict[str, Any] = {"joined": layout.x is not None, "unit": truth}
        draw.points(series.axes, series.x, found, series.colour, series.label, **how)
        draw.theory(series.axes, series.x, found, **how)
    for axes in sheet.axes:
        axes.axhline(1, label="No bias", **GUIDE)
    draw.same_range(sheet)
    return sheet


def _add_methods(content: Content, results: Results) -> None:
    name = "subspace_overlap_difference"
    if compared := [each for each in results.settings if np.isfinite(results.value(each, name))]:
        content.add(
            "methods",
            *against_the_grid(results, results.settings, "subspace_overlap_mean", "Mean overlap"),
        )
        sheet, shown = against_the_grid(results, compared, name, "Gain in overlap")
        # The baseline's settings are in the figure too, as its zero.
        content.add(
            "differences", sheet, results.settings if len(shown) == len(compared) else shown
        )
        content.facts["compared"] = sorted(compared, key=lambda each: results.value(each, name))
        content.cover = ("methods", len(content.figures["methods"].axes) - 1)


def _add_rate(content: Content, results: Results) -> None:
    """For lines of fixed p that get as far as the regime of Anderson's formula."""
    lines = [
        line
        for line in results.grid.groups(results.settings, SAMPLES).values()
        if len(line) > 1 and line[0].dimension == line[-1].dimension
        if results.get(line[-1], "sine_rms", 1).theory
        and results.value(line[-1], "sine_rms", 1) > 0
    ]
    if not lines:
        return
    layout = _layout(results, [each for line in lines for each in line])
    sheet = draw.sweep_sheet(results.grid, layout, "Typical sine of the angle")
    for series in _series(sheet, layout):
        found = _found(results, series, "sine_rms")
        draw.points(series.axes, series.x, found, series.colour, series.label)
        draw.theory(series.axes, series.x, found, "Anderson's formula")
        draw.log_scale(series.axes.xaxis, series.x)
        draw.log_scale(series.axes.yaxis)
    draw.same_range(sheet)
    content.add("rate", sheet, layout.settings)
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
    layout = results.grid.layout(tied, results.grid.main_axis(tied), coloured=False)
    titles = {
        title or results.grid.describe(tied[0], ["covariance"]): lines
        for title, lines in layout.panels.items()
    }
    sheet = draw.sweep_sheet(results.grid, replace(layout, panels=titles), "Overlap with the truth")
    curves = [
        ("Whole subspace", "subspace_overlap_mean", None),
        ("First direction", "overlap_mean", 1),
    ]
    for axes, lines in zip(sheet.axes, layout.panels.values(), strict=True):
        x = draw.positions(layout, lines[""])
        for series, (label, name, k) in enumerate(curves):
            found = [results.get(each, name, k) for each in lines[""]]
            draw.points(axes, x, found, series, label, joined=layout.x is not None)
            draw.theory(axes, x, found, joined=layout.x is not None)
        axes.set_ylim(-0.03, 1.03)
    content.add("ties", sheet, layout.settings)
    content.facts["tie"] = max(tied, key=lambda each: results.value(each, "subspace_overlap_mean"))
    if len(tied) == len(results.settings):
        content.facts["all_tied"] = True
        content.cover = ("ties", 0)


def _add_transition(content: Content, results: Results) -> None:
    single = [each for each in results.settings if spiked.spike_components(each)]
    single = [
        each for each in single if each.spectrum.multiplicity(1) == 1 or each.spectrum.is_white
    ]
    if not (sweeps := results.grid.sweeps(single, STRENGTH, least=3)):
        return
    sheet, shown = spiked.against_strength(
        results,
        [each for sweep in sweeps for each in sweep],
        "overlap_mean",
        "Overlap, cos² of the angle",
        lambda limit: limit.overlap,
    )
    for axes in sheet.axes:
        axes.set_ylim(-0.03, 1.03)
    content.add("transition", sheet, shown)
    by_strength = results.grid.main_axis(results.settings) is STRENGTH
    if by_strength and all(each in shown and each.components == 1 for each in results.settings):
        content.facts["overlap_repeats"] = True
    line = max(sweeps, key=lambda sweep: (len(sweep), sweep[0].dimension))
    below = [each for each in line if expectations.is_hidden(each, 1)]
    above = [each for each in line if each not in below]
    if below and above:
        content.facts["transition"] = below[-1], above[-1]
        content.cover = ("transition", 0)
