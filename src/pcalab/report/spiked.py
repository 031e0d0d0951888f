"""The figure of a statistic against the strength of a spike, over the spiked model's curve."""

from collections.abc import Callable

import numpy as np

from pcalab.report import draw
from pcalab.report.factors import Point, grouped, spread
from pcalab.report.results import Results
from pcalab.report.sheet import Sheet
from pcalab.report.style import FAINT, SERIES, THEORY
from pcalab.sampling.setting import Setting
from pcalab.simulation import expectations
from pcalab.theory import spikes


def spike_components(setting: Setting) -> list[int]:
    """The followed components that the spiked model describes: spikes, or noise's first."""
    if (noise := expectations.noise(setting)) is None:
        return []
    followed = range(1, setting.components + 1)
    return [k for k in followed if k == 1 or setting.spectrum.eigenvalue(k) > noise]


def threshold(setting: Setting) -> float:
    """As a multiple of the noise variance."""
    return spikes.threshold(setting.gamma)


def by_strength(results: Results, settings: list[Setting]) -> list[list[Setting]]:
    """Settings that differ in their covariance alone, from the weakest first spike up."""
    lines = results.grid.lines(settings, "covariance")
    return [sorted(line, key=lambda each: each.spectrum.eigenvalue(1)) for line in lines]


def against_strength(
    results: Results,
    settings: list[Setting],
    statistic: str,
    ylabel: str,
    curve: Callable[[spikes.Limit], float],
) -> tuple[Sheet, list[Setting]]:
    """Settings that share p/n share a panel, and its curve."""
    named = results.grid
    others = named.factors("covariance", ["aspect_ratio"], settings)
    colours = spread(list(dict.fromkeys(named.describe(s, others) for s in settings)), len(SERIES))
    settings = [each for each in settings if named.describe(each, others) in colours]
    panels = spread(grouped(settings, lambda each: each.aspect_ratio), 6)
    titles = [named.describe(each[0], ["aspect_ratio"]) * (len(panels) > 1) for each in panels]
    sheet = Sheet(titles, "True eigenvalue ÷ noise variance", ylabel)
    for axes, panel in zip(sheet.axes, panels, strict=True):
        strengths = []
        for line in named.split(panel, others):
            found = [
                each
                for each in results.points(statistic, line)
                if each.component in spike_components(each.setting)
            ]
            noises = [each.setting.spectrum.noise or 1 for each in found]
            x = [
                each.setting.true_eigenvalue(each.component) / n
                for each, n in zip(found, noises, strict=True)
            ]
            if statistic != "overlap_mean":
                found = list(map(Point.in_units, found, noises))
            label = named.describe(line[0], others)
            draw.points(axes, x, found, colours.index(label), label or "Simulation", joined=False)
            strengths += x
        gamma = max(panel, key=lambda each: each.samples).gamma
        edge = spikes.threshold(gamma)
        grid = np.sort(np.append(np.geomspace(1, 1.04 * max(*strengths, 1.3 * edge), 300), edge))
        limits = [curve(spikes.over_white_noise(spike, gamma)) for spike in grid]
        axes.plot(grid, limits, label="Spiked-model limit", **THEORY)
        axes.axvspan(1, edge, color=FAINT, alpha=0.8, lw=0, zorder=0, label="Below the threshold")
        if grid[-1] > 30:
            draw.log_scale(axes.xaxis)
    return sheet, [each for panel in panels for each in panel]
