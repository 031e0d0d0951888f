"""The rows: their scores against each other, and over time."""

from collections import Counter
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes

from pcalab.analysis.decomposition import Decomposition
from pcalab.report.labels import label_points
from pcalab.report.plots.variables import axis_name
from pcalab.report.sheet import Sheet
from pcalab.report.style import BLUE, COLOURS, MARKERS, NEUTRAL

DRAWN_ROWS, NAMED_ROWS, TIME_BINS = 10_000, 24, 1500


def plane(pca: Decomposition, colour: tuple[str, np.ndarray] | None) -> Sheet:
    assert pca.scores is not None and pca.labels is not None
    sheet = Sheet(
        [""], f"Score on {axis_name(pca, 0)}", f"Score on {axis_name(pca, 1)}", height=3.4
    )
    axes, scores, labels = sheet.axes[0], pca.scores[:, :2], pca.labels
    remote = np.argsort(-np.sum(scores**2 / np.maximum(pca.variances[:2], 1e-300), axis=1))
    rows = np.arange(len(scores))
    if len(rows) > DRAWN_ROWS:
        rows = np.union1d(
            np.random.default_rng(0).choice(rows, DRAWN_ROWS, replace=False), remote[:100]
        )
    size = float(np.clip(700 / np.sqrt(len(rows)) / 2.2, 3, 34))
    style: dict[str, Any] = {
        "s": size,
        "linewidths": 0,
        "alpha": 0.85 if len(rows) < 1000 else 0.45,
        "rasterized": len(rows) > 2000,
    }
    if colour is None:
        axes.scatter(*scores[rows].T, color=BLUE, **style)
    else:
        _coloured(sheet, axes, scores[rows], colour[0], colour[1][rows], style)
    named = remote if len(scores) <= NAMED_ROWS else remote[: 4 * (labels.dtype == object)]
    if len(named):
        axes.margins(0.14 if len(scores) <= NAMED_ROWS else 0.05)
        sheet.when_laid_out(
            lambda: label_points(axes, scores[named], [str(each) for each in labels[named]])
        )
    return sheet


def _coloured(
    sheet: Sheet,
    axes: Axes,
    points: np.ndarray,
    name: str,
    values: np.ndarray,
    style: dict[str, Any],
) -> None:
    """Numbers with many values get a scale; otherwise the largest groups get a colour each."""
    groups = Counter(values[values != ""])
    known = values != ""
    if len(groups) > len(COLOURS) and (numbers := _as_numbers(values[known])) is not None:
        sheet.colour_bar(
            axes,
            axes.scatter(points[known, 0], points[known, 1], c=numbers, cmap="viridis", **style),
            name,
        )
    else:
        largest = sorted(
            (group for group, _ in groups.most_common(len(COLOURS))),
            key=lambda g: (len(g), g) if g.isdecimal() else (0, g),
        )
        for group, colour, marker in zip(largest, COLOURS, MARKERS, strict=False):
            # The space keeps a name that starts with an underscore in the legend.
            axes.scatter(
                *points[values == group].T, color=colour, marker=marker, label=f" {group}", **style
            )
        if (others := known & ~np.isin(values, largest)).any():
            axes.scatter(
                *points[others].T,
                color=NEUTRAL,
                label=f"{len(groups) - len(largest)} more groups",
                zorder=0.8,
                **style,
            )
    if not known.all():
        axes.scatter(*points[~known].T, color=NEUTRAL, marker="X", label="Not given", **style)


def _as_numbers(values: np.ndarray) -> np.ndarray | None:
    try:
        return values.astype(float)
    except ValueError:
        return None


def over_time(pca: Decomposition, times: np.ndarray, components: int) -> Sheet:
    assert pca.scores is not None
    sheet = Sheet([axis_name(pca, k) for k in range(components)], "", "Score", height=2.1)
    order = np.argsort(times, kind="stable")
    for axes, scores in zip(sheet.axes, pca.scores[order, :components].T, strict=True):
        if len(order) <= 10 * TIME_BINS:
            axes.plot(
                times[order],
                scores,
                "o-" if len(order) < 40 else "-",
                color=BLUE,
                ms=3,
                lw=1.2 if len(order) < 500 else 0.4,
            )
        else:
            starts = np.linspace(0, len(order), TIME_BINS, endpoint=False).astype(int)
            low, high = np.minimum.reduceat(scores, starts), np.maximum.reduceat(scores, starts)
            axes.fill_between(times[order[starts]], low, high, color=BLUE, lw=0.3)
        if times.dtype.kind == "M":
            locator = dates.AutoDateLocator(minticks=3, maxticks=6)
            axes.xaxis.set_major_locator(locator)
            axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, show_offset=False))
        else:
            axes.xaxis.set_major_formatter("{x:.10g}")
            axes.locator_params("x", nbins=4, integer=bool(np.all(times % 1 == 0)))
    return sheet
