"""The figure of a statistic against the strength of a spike, over the spiked model's curve."""

from collections.abc import Callable

import numpy as np

from pcalab.report import draw
from pcalab.report.grid import STRENGTH, Layout
from pcalab.report.results import Results
from pcalab.report.sheet import Sheet
from pcalab.report.style import FAINT, THEORY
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


def against_strength(
    results: Results,
    settings: list[Setting],
    statistic: str,
    ylabel: str,
    curve: Callable[[spikes.Limit], float],
) -> tuple[Sheet, list[Setting]]:
    """Lines that share p/n share a panel and its curve; others get a panel each."""
    layout = results.grid.layout(settings, STRENGTH)
    if not all(
        _share_a_curve(Layout({"": lines}, None).settings) for lines in layout.panels.values()
    ):
        layout = results.grid.layout(settings, STRENGTH, coloured=False)
    sheet = Sheet(list(layout.panels), "True eigenvalue ÷ noise variance", ylabel)
    for axes, lines in zip(sheet.axes, layout.panels.values(), strict=True):
        strengths = []
        for series, (label, line) in enumerate(lines.items()):
            pairs = [(each, k) for each in line for k in spike_components(each)]
            noise = np.array([each.spectrum.noise for each, _ in pairs])
            x = [each.spectrum.eigenvalue(k) for each, k in pairs] / noise
            found = [results.get(each, statistic, k) for each, k in pairs]
            unit = 1.0 if statistic == "overlap_mean" else noise
            draw.points(axes, x, found, series, label or "Simulation", joined=False, unit=unit)
            strengths += list(x)
        gamma = max(Layout({"": lines}, None).settings, key=lambda each: each.samples).gamma
        edge = spikes.threshold(gamma)
        grid = np.sort(np.append(np.geomspace(1, 1.04 * max(*strengths, 1.3 * edge), 300), edge))
        limits = [curve(spikes.over_white_noise(spike, gamma)) for spike in grid]
        axes.plot(grid, limits, label="Spiked-model limit", **THEORY)
        axes.axvspan(1, edge, color=FAINT, alpha=0.8, lw=0, zorder=0, label="Below the threshold")
        if grid[-1] > 30:
            draw.log_scale(axes.xaxis)
    return sheet, layout.settings


def _share_a_curve(settings: list[Setting]) -> bool:
    gammas = [each.gamma for each in settings]
    return max(gammas) < 1.03 * min(gammas)
