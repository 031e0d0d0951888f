"""Figures and facts for `norm_concentration`."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from pcalab import montecarlo
from pcalab.montecarlo import Estimate
from pcalab.report import draw
from pcalab.report.content import Content
from pcalab.report.factors import spread
from pcalab.report.results import Results
from pcalab.report.sheet import Sheet
from pcalab.report.style import BLUE, GUIDE, ORANGE, THEORY
from pcalab.report.sweep import Look, sweep
from pcalab.sampling.setting import Setting
from pcalab.theory import norms

X = "dimension"
Lines = dict[str, list[Setting]]
MOMENTS = {
    "squared_norm_mean": "Mean",
    "squared_norm_second_moment": "Second moment",
    "squared_norm_variance": "Variance",
}
RATIOS = {"norm_ratio": "Length", "squared_norm_ratio": "Squared length"}


class Slope(NamedTuple):
    group: str
    statistic: str
    fitted: Estimate
    # The same fit through the exact values, which bend at small d.
    exact: float | None


def build(results: Results) -> Content:
    groups = results.grid.groups(results.settings, X)
    # One group shows its dimensions; several are compared at their largest.
    lines = list(groups.values())
    examples = spread(lines[0] if len(lines) == 1 else [line[-1] for line in lines], 6)
    ends = sorted((line[-1] for line in lines), key=lambda s: results.value(s, "norm_ratio"))
    content = Content(cover=("shell", len(examples) // 2))
    content.facts = {
        "lines": lines,
        "varied": results.grid.factors(X),
        "tightest": ends[0],
        "loosest": ends[-1],
        "slopes": _slopes(results, groups),
    }
    flat = [next((each for each in line if each.dimension > 1), None) for line in lines]
    if planes := spread([each for each in flat if each], 6):
        content.add("samples", _samples(results, planes), planes)
    content.add("shell", _shell(results, examples), examples)
    content.add("lengths", _lengths(results, examples), examples)
    if results.grid.sweeps(results.settings, X):
        shown = {label: groups[label] for label in spread(list(groups), 6)}
        settings = [each for line in shown.values() for each in line]
        content.add("moments", _against_dimension(results, shown, MOMENTS, ""), settings)
        if any(results.value(each, "norm_ratio") > 0 for each in settings):
            sheet = _against_dimension(results, shown, RATIOS, "Standard deviation ÷ mean")
            _add_rate(sheet)
            content.add("ratio", sheet, settings)
            content.cover = ("ratio", 0) if len(lines) > 1 else content.cover
    if len(lines) > 1 and results.grid.main_axis(results.settings) != X:
        points = results.points("norm_ratio")
        content.add("spread", *sweep(results.grid, points, "Relative spread of the length", Look()))
        content.cover = ("spread", 0)
    return content


def _samples(results: Results, settings: list[Setting]) -> Sheet:
    sheet = Sheet(
        list(map(results.grid.describe, settings)), "Coordinate 1", "Coordinate 2", small=True
    )
    for axes, setting in zip(sheet.axes, settings, strict=True):
        points = results.examples(setting)
        _cloud(axes, points, 1.35 * np.quantile(np.abs(points), 0.99) or 1)
    return sheet


def _shell(results: Results, settings: list[Setting]) -> Sheet:
    sheet = Sheet(list(map(results.grid.describe, settings)), small=True)
    turn = np.linspace(0, 2 * np.pi, 200)
    for axes, setting in zip(sheet.axes, settings, strict=True):
        x, y = results.examples(setting).T
        radius, bearing = _relative_lengths(results, setting)[: len(x)], np.arctan2(y, x)
        _cloud(axes, np.column_stack([np.cos(bearing), np.sin(bearing)]) * radius[:, None], 2.3)
        axes.plot(np.cos(turn), np.sin(turn), color=ORANGE, lw=0.9, zorder=1.9)
    return sheet


def _cloud(axes: Axes, points: np.ndarray, reach: float) -> None:
    axes.plot(*points.T, ".", color=BLUE, markersize=4, markeredgewidth=0, alpha=0.5)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")


def _lengths(results: Results, settings: list[Setting]) -> Sheet:
    titles = list(map(results.grid.describe, settings))
    sheet = Sheet(titles, "Length ÷ typical length", "Density", small=True)
    for axes, setting in zip(sheet.axes, settings, strict=True):
        lengths = _relative_lengths(results, setting)
        draw.histogram(axes, lengths, lengths.min(), min(3, lengths.max()))
        if setting.distribution.is_gaussian and setting.spectrum.is_white:
            root = np.sqrt(setting.dimension)
            x = np.linspace(max(1e-9, 1 - 4 / root), 1 + 4 / root, 300)
            density = root * norms.chi_density(root * x, setting.dimension)
            axes.plot(x, density, label="Theory (chi density)", **{**THEORY, "linewidth": 0.9})
        axes.set(xlim=(0, 2.5), xticks=[0, 1, 2])
    return sheet


def _relative_lengths(results: Results, setting: Setting) -> np.ndarray:
    return np.sqrt(results.worked(setting, "squared_norm") / setting.spectrum.trace())


def _against_dimension(
    results: Results, lines: Lines, titles: dict[str, str], ylabel: str
) -> Sheet:
    settings = [each for line in lines.values() for each in line]
    titles = {k: v for k, v in titles.items() if any(results.value(s, k) > 0 for s in settings)}
    sheet = Sheet(list(titles.values()), "Dimension d", ylabel, small=True)
    for axes, name in zip(sheet.axes, titles, strict=True):
        for series, (label, line) in enumerate(lines.items()):
            # A length that never varies has no place on a logarithmic axis.
            if line := [each for each in line if results.value(each, name) > 0]:
                x, found = [each.dimension for each in line], results.points(name, line)
                draw.points(axes, x, found, series, label or "Simulation")
                draw.theory(axes, x, found)
        draw.log_scale(axes.xaxis)
        draw.log_scale(axes.yaxis)
    return sheet


def _add_rate(sheet: Sheet) -> None:
    for axes in sheet.axes:
        x = np.array(axes.dataLim.intervalx)
        axes.plot(x, 0.5 * axes.dataLim.minposy * np.sqrt(x[1] / x), label="Slope −½", **GUIDE)
    draw.same_range(sheet)


def _slopes(results: Results, groups: Lines) -> list[Slope]:
    slopes = []
    for label, line in groups.items():
        x = [each.dimension for each in line]
        for name in RATIOS:
            found = [results.get(each, name) for each in line]
            if len(line) > 1 and all(each.estimate.value > 0 for each in found):
                known = [
                    Estimate(s.theory.value, 0)
                    for s in found
                    if s.theory and s.theory.type == "exact"
                ]
                exact = montecarlo.log_slope(x, known).value if len(known) == len(x) else None
                fitted = montecarlo.log_slope(x, [each.estimate for each in found])
                slopes.append(Slope(label, name, fitted, exact))
    return slopes
