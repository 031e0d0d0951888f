"""Drawing that the kinds share: estimates over theory, histograms, and axes."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from pcalab.report import text
from pcalab.report.grid import Grid, Layout
from pcalab.report.sheet import Sheet
from pcalab.report.style import BLUE, COLOURS, MARKERS, THEORY
from pcalab.sampling.setting import Setting
from pcalab.simulation.statistics import Statistic

Z95 = 1.96
SERIES = len(COLOURS)


def points(
    axes: Axes,
    x: Sequence[float],
    statistics: list[Statistic],
    series: int = 0,
    label: str = "Simulation",
    *,
    joined: bool = True,
    unit: Any = 1.0,
) -> None:
    """Estimates with 95% Monte-Carlo error bars, divided by `unit`.

    They are `joined` by a line only where there is no theory to lead the eye.
    """
    values, errors = np.array([each.estimate for each in statistics]).reshape(-1, 2).T / unit
    colour = COLOURS[series]
    axes.vlines(x, values - Z95 * errors, values + Z95 * errors, color=colour, linewidth=1.2)
    axes.plot(
        x,
        values,
        color=colour,
        marker=MARKERS[series],
        markersize=5.5 if len(x) < 25 else 3.5,
        markeredgecolor="white",
        markeredgewidth=0.5,
        linewidth=1 if joined and not any(each.theory for each in statistics) else 0,
        label=label,
        zorder=3,
    )


def theory(
    axes: Axes,
    x: Sequence[float],
    statistics: list[Statistic],
    label: str = "Theory",
    *,
    joined: bool = True,
    unit: Any = 1.0,
) -> None:
    """A dashed line through the values that theory gives, and a dash for one that stands alone."""
    values = np.array([each.theory.value if each.theory else np.nan for each in statistics]) / unit
    known = np.pad(np.isfinite(values), 1)
    alone = known[1:-1] & ~((known[:-2] | known[2:]) & joined)
    if (known[1:-1] & ~alone).any():
        axes.plot(x, values, label=label, **THEORY)
    if alone.any():
        dash = {**THEORY, "linestyle": "", "marker": "_", "markersize": 16, "markeredgewidth": 1.2}
        axes.plot(np.array(x)[alone], values[alone], label=label, **dash)


def histogram(
    axes: Axes,
    values: np.ndarray,
    low: float,
    high: float,
    total: int = 0,
    label: str = "Simulation",
) -> None:
    """A density over (low, high), where area 1 stands for `total` values (by default, all)."""
    if not high - low > 1e-9 * abs(high):
        axes.axvline(low, color=BLUE, lw=2.5, label="All at one value")
        axes.set(yticks=[], ylabel="")
        return
    bins = int(np.clip(np.sqrt(len(values)), 9, 45))
    counts, edges = np.histogram(values, bins, (low, high))
    heights = counts / (total or len(values)) / np.diff(edges)
    axes.stairs(heights, edges, fill=True, color=BLUE, alpha=0.55, lw=0, label=label)
    # The outline keeps a very narrow peak visible.
    axes.stairs(heights, edges, color=BLUE, lw=0.5)


def sweep_sheet(grid: Grid, layout: Layout, ylabel: str) -> Sheet:
    """A panel for each of the layout's, with its x axis set up."""
    x = layout.x
    sheet = Sheet(list(layout.panels), x.label if x else "", ylabel)
    places = sorted(set(positions(layout, layout.settings)))
    for axes, lines in zip(sheet.axes, layout.panels.values(), strict=True):
        if x is None:
            here, room = positions(layout, lines[""]), 42 // len(lines[""])
            names = [grid.describe(each, grid.factors() or None) for each in lines[""]]
            axes.set_xticks(here, [textwrap.fill(name, room, max_lines=5) for name in names])
            axes.set_xlim(here[0] - 0.5, here[-1] + 0.5)
        elif places[-1] > (3 if x.log else 30) * places[0]:
            log_scale(axes.xaxis, places)
    return sheet


def positions(layout: Layout, line: list[Setting]) -> list[float]:
    return [layout.x.value(each) if layout.x else layout.settings.index(each) for each in line]


def log_scale(axis: Axis, places: Sequence[float] = ()) -> None:
    """With plain numbers, at `places` if they are few and far enough apart to be read."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    steps = np.diff(np.log(places))
    widths = np.array([len(text.tick(place)) for place in places])
    if len(places) > 1 and np.all(steps / steps.sum() > (widths[1:] + widths[:-1] + 2) / 72):
        axis.set_major_locator(ticker.FixedLocator(places))
    else:
        axis.set_major_locator(_RoundLogLocator())
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: text.tick(value)))
    axis.set_minor_locator(ticker.NullLocator())


def same_range(sheet: Sheet) -> None:
    """Gives all panels one y range, so that heights can be compared, unless that flattens one."""
    limits = np.array([axes.get_ylim() for axes in sheet.axes])
    if sheet.axes[0].get_yscale() == "log" or np.ptp(limits) < 4 * np.diff(limits).min():
        for axes in sheet.axes:
            axes.set_ylim(limits.min(), limits.max())


class _RoundLogLocator(ticker.Locator):
    """Powers of ten; over a short range, finer round numbers too."""

    def __call__(self) -> Sequence[float]:
        low, high = self.axis.get_view_interval()  # type: ignore[union-attr]
        if high < 6 * low:
            return [v for v in ticker.MaxNLocator(5).tick_values(low, high) if v > 0]
        room = self.axis.get_tick_space()  # type: ignore[union-attr]
        steps = (1.0, 2.0, 5.0) if high < 4 ** (room / 2) * low else (1.0,)
        return ticker.LogLocator(subs=steps, numticks=max(3, room)).tick_values(low, high)
