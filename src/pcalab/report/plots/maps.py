"""Each direction's entries, at their variables' places."""

import json

import numpy as np
from matplotlib.collections import LineCollection

from pcalab.analysis.decomposition import Decomposition
from pcalab.assets import REPORTS
from pcalab.report.plots.variables import axis_name
from pcalab.report.sheet import Sheet
from pcalab.report.style import DIVERGING, MUTED, NEUTRAL
from pcalab.tables.joins import Places


def framed(places: Places) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The points, the map's two corners, and which few points lie too far off to be inside it."""
    points = places.points.copy()
    if places.geographic:
        # Longitudes are unwrapped round their middle, for a region that spans the date line.
        middle = np.degrees(np.angle(np.nanmean(np.exp(1j * np.radians(points[:, 0])))))
        points[:, 0] = (points[:, 0] - middle + 180) % 360 + middle - 180
    low, high = np.nanquantile(points, [0.25, 0.75], axis=0)
    reach = 1.5 * (high - low).max()
    far = np.any((points < low - reach) | (points > high + reach), axis=1)
    far &= far.sum() <= 0.05 * len(points)
    corners = np.array([np.nanmin(points[~far], axis=0), np.nanmax(points[~far], axis=0)])
    margin = 0.07 * (np.ptp(corners, axis=0).max() or 10)
    return points, corners + np.array([[-margin], [margin]]), far


def maps(pca: Decomposition, places: Places, components: int) -> Sheet:
    points, corners, far = framed(places)
    sheet = Sheet([axis_name(pca, k) for k in range(components)], width=4.9, height=2.9, columns=1)
    inset = 0.025 * np.ptp(corners, axis=0)
    points = np.clip(points, corners[0] + inset, corners[1] - inset)
    stretch = 1 / max(0.3, np.cos(np.radians(corners[:, 1].mean()))) if places.geographic else 1
    size, outlines = (
        float(np.clip(5000 / len(points), 2, 70)),
        _outlines(corners) if places.geographic else [],
    )
    for axes, values in zip(sheet.axes, pca.directions.T, strict=False):
        axes.add_collection(LineCollection(outlines, color=NEUTRAL, lw=0.6, zorder=1))
        bound = np.abs(values).max()
        for chosen, marker in ((far, "D"), (~far, "o")):
            dots = axes.scatter(
                points[chosen, 0],
                points[chosen, 1],
                size,
                values[chosen],
                marker=marker,
                cmap=DIVERGING,
                vmin=-bound,
                vmax=bound,
                edgecolors=MUTED,
                linewidths=0.4 * (len(points) < 2000),
                zorder=2,
                rasterized=len(points) > 2000,
            )
        axes.set(xlim=corners[:, 0], ylim=corners[:, 1], aspect=stretch)
        if places.geographic:
            axes.xaxis.set_major_formatter(lambda x, _: _degrees((x + 180) % 360 - 180, "EW"))
            axes.yaxis.set_major_formatter(lambda y, _: _degrees(y, "NS"))
        sheet.colour_bar(axes, dots, "Entry of the direction")
    return sheet


def _degrees(value: float, sides: str) -> str:
    return f"{abs(value):.6g}°{sides[int(value < 0)] if value % 180 else ''}"


def _outlines(corners: np.ndarray) -> list[np.ndarray]:
    arcs = json.loads((REPORTS / "vendor" / "natural-earth" / "outlines.json").read_text("utf-8"))
    lines = []
    for arc in map(np.array, arcs):
        arc[:, 0] = np.unwrap(arc[:, 0], period=360)
        for line in (arc + np.array([turn, 0]) for turn in (-360, 0, 360)):
            if np.all(line.max(axis=0) > corners[0]) and np.all(line.min(axis=0) < corners[1]):
                lines.append(line)
    return lines
