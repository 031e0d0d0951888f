"""Names beside points, placed so that they do not cover each other."""

import numpy as np
from matplotlib.axes import Axes

from pcalab.report import text
from pcalab.report.style import MUTED

# Distances from the point to try, in typographic points, and turns from the way that leads
# away from the origin and from its neighbours.
DISTANCES = np.array([5, 12, 20, 30, 42, 58])
TURNS = np.radians([0, 25, -25, 50, -50, 80, -80, 110, -110, 140, -140, 180])
# A line to a name that crosses something is as bad as one this much longer.
CROSSING = 40


def label_points(axes: Axes, points: np.ndarray, names: list[str], arrows: bool = False) -> None:
    """Call it once the axes have their final size. A name that finds no room is left out.

    `arrows` run from the origin to the points, and are kept clear too.
    """
    axes.apply_aspect()
    scale, frame = axes.figure.dpi / 72, axes.get_window_extent().get_points()
    pixels, origin = axes.transData.transform(points), axes.transData.transform([0, 0])
    marks = np.linspace(pixels, origin, 40 if arrows else 1)
    taken = _boxes(marks.reshape(-1, 2), 1.5 * scale)
    distances, turns = (each.ravel() for each in np.meshgrid(DISTANCES, TURNS))
    for point, pixel, name in zip(points, pixels, names, strict=True):
        label = axes.annotate(
            text.shortened(name, 22),
            point,
            (0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            size=8.5,
            zorder=6,
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5},
        )
        half = np.array(label.get_window_extent().size) / 2 + scale
        neighbours = pixels[np.hypot(*(pixels - pixel).T) < 10 * scale]
        away = pixel - np.vstack([origin, neighbours])
        away /= np.maximum(np.hypot(*away.T), 1e-9)[:, None]
        bearings = np.arctan2(*away.sum(axis=0)[::-1]) + turns
        ways = np.column_stack([np.cos(bearings), np.sin(bearings)])
        near = pixel + ways * distances[:, None] * scale
        centres = near + np.clip(1.5 * ways, -1, 1) * half
        boxes, lines = _boxes(centres, half), np.linspace(pixel + 4 * scale * ways, near, 12)
        free = np.all((boxes[:, 0] >= frame[0]) & (boxes[:, 1] <= frame[1]), axis=1)
        free &= ~_touch(boxes, taken)
        # Beside another point, only a line shows whose name it is.
        if len(neighbours) > 1:
            free &= distances > DISTANCES[0]
        if not free.any():
            label.remove()
            continue
        crossing = _touch(_boxes(lines[:, free], 0), taken).any(axis=0)
        costs = (distances + 6 * np.abs(turns))[free] + CROSSING * crossing
        best = np.flatnonzero(free)[costs.argmin()]
        label.xyann = tuple((centres[best] - pixel) / scale)
        taken = np.concatenate([taken, boxes[best, None], _boxes(lines[:, best], scale)])
        if distances[best] > DISTANCES[0]:
            line = np.array([point, axes.transData.inverted().transform(near[best])])
            axes.plot(*line.T, color=MUTED, lw=0.5, scalex=False, scaley=False)


def _boxes(centres: np.ndarray, half: np.ndarray | float) -> np.ndarray:
    """(..., 2, 2): the lower left corner, and the upper right."""
    return np.stack([centres - half, centres + half], axis=-2)


def _touch(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each box, whether it overlaps any of the others."""
    across, upright = (
        (boxes[..., 0, axis, None] < others[:, 1, axis])
        & (boxes[..., 1, axis, None] > others[:, 0, axis])
        for axis in (0, 1)
    )
    return np.any(across & upright, axis=-1)
