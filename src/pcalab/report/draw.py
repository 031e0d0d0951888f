"""Drawing that the kinds share: estimates over theory, histograms, and axes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from pcalab.montecarlo import Estimate
from pcalab.report import text
from pcalab.report.factors import Point
from pcalab.report.sheet import Sheet
from pcalab.report.style import BLUE, THEORY, series_style

Z95 = 1.96
_EDGE: dict[str, Any] = {"markeredgecolor": "white", "markeredgewidth": 0.5, "zorder": 3}
_DASH: dict[str, Any] = {**THEORY, "linestyle": "", "markersize": 16, "markeredgewidth": 1.2}


def points(
    axes: Axes,
    x: Sequence[float],
    found: list[Point],
    series: int = 0,
    label: str = "Simulation",
    *,
    joined: bool = True,
) -> None:
    """Estimates with 95% Monte-Carlo error bars.

    They are `joined` by a line only where no line of theory leads the eye.
    """
    values, low, high = _intervals(found)
    style = series_style(series)
    axes.vlines(x, low, high, color=style["color"], linewidth=1.2)
    axes.plot(
        x,
        values,
        markersize=5.5 if len(x) < 25 else 3.5,
        linewidth=1 if joined and not any(a.theory and b.theory for a, b in pairwise(found)) else 0,
        label=_padded(label),
        **style,
        **_EDGE,
    )


def theory(axes: Axes, x: Sequence[float], found: list[Point], label: str = "Theory") -> None:
    """A dashed line through the values that theory gives, and a dash for one that stands alone."""
    values = _theory_values(found)
    known = np.pad(np.isfinite(values), 1)
    alone = known[1:-1] & ~(known[:-2] | known[2:])
    if (known[1:-1] & ~alone).any():
        axes.plot(x, values, label=label, **THEORY)
    if alone.any():
        axes.plot(np.array(x)[alone], values[alone], label=label, marker="_", **_DASH)


def level(axes: Axes, estimate: Estimate, series: int, label: str, turn: int) -> None:
    """An estimate that holds all along the x axis. `turn` tells it from others of its colour."""
    colour, reach = series_style(series)["color"], Z95 * np.nan_to_num(estimate.error)
    axes.axhspan(estimate.value - reach, estimate.value + reach, color=colour, alpha=0.2, lw=0)
    axes.axhline(
        estimate.value, color=colour, lw=1.2, ls=["-", "-.", ":"][turn % 3], label=_padded(label)
    )


def dots(
    axes: Axes, y: list[float], found: list[Point], series: int, label: str, theory_label: str
) -> None:
    """Like `points` and `theory`, but with the values across."""
    values, low, high = _intervals(found)
    style = series_style(series)
    for place, point in zip(y, found, strict=True):
        if point.band:
            axes.hlines(place, *point.band, color=style["color"], alpha=0.2, lw=5)
    axes.hlines(y, low, high, color=style["color"], lw=1.2)
    axes.plot(values, y, linestyle="", markersize=5.5, label=_padded(label), **style, **_EDGE)
    if any(each.theory for each in found):
        mark: dict[str, Any] = _DASH | {"marker": "|", "markersize": 10}
        axes.plot(_theory_values(found), y, label=theory_label, **mark)


def steps(
    axes: Axes,
    places: list[int],
    found: list[Point],
    count: int,
    series: int,
    label: str,
    theory_label: str,
) -> None:
    """A step for each of `count` settings side by side, and a gap where this series has none."""
    values, low, high, expected = rows = np.full((4, count), np.nan)
    rows[:, places] = [*_intervals(found), _theory_values(found)]
    edges, colour = np.arange(count + 1) - 0.5, series_style(series)["color"]
    axes.fill_between(
        edges.repeat(2)[1:-1], low.repeat(2), high.repeat(2), color=colour, alpha=0.2, lw=0
    )
    axes.plot(edges.repeat(2)[1:-1], values.repeat(2), color=colour, lw=1.2, label=_padded(label))
    if np.isfinite(expected).any():
        mark: dict[str, Any] = _DASH | {"marker": "_", "markersize": min(8, 300 / count)}
        axes.plot(expected, label=theory_label, **mark)


def _intervals(found: list[Point]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, errors = np.array([each.estimate for each in found]).reshape(-1, 2).T
    return values, values - Z95 * errors, values + Z95 * errors


def _theory_values(found: list[Point]) -> np.ndarray:
    return np.array([each.theory.value if each.theory else np.nan for each in found])


def _padded(label: str) -> str:
    """Matplotlib hides a label that starts with an underscore."""
    return label and f" {label}"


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


def compressed_scale(axis: Axis) -> None:
    getattr(axis.axes, f"set_{axis.axis_name}scale")("symlog", linthresh=1, linscale=0.5)  # type: ignore[attr-defined]
    steps = np.outer([-1, 1], [1, 3, 10, 30, 100, 300, 1000]).ravel()
    axis.set_major_locator(ticker.FixedLocator([0, *steps]))
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: text.number(value)))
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
        coarse = [1.0, 3.0] if high < 100 * low else [1.0]
        steps = [1.0, 2.0, 5.0] if high < 4 ** (room / 2) * low else coarse
        return ticker.LogLocator(subs=steps, numticks=max(3, room)).tick_values(low, high)
