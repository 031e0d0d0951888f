"""Names beside points, placed so that they do not cover each other."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from pcalab.report import text
from pcalab.report.style import MUTED

# Distances from the point to try, in typographic points, and turns away from straight outwards.
DISTANCES = (5, 13, 23, 34, 47, 62)
TURNS = np.radians([0, 40, -40, 80, -80, 125, -125, 180])


def label_points(axes: Axes, points: np.ndarray, names: list[str]) -> None:
    """Call it once the axes have their final size. A name that finds no room is left out."""
    axes.apply_aspect()
    scale, frame = axes.figure.dpi / 72, axes.get_window_extent()
    pixels = axes.transData.transform(points)
    taken = [Bbox([pixel - 2 * scale, pixel + 2 * scale]) for pixel in pixels]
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
        )
        label.set_bbox({"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5})
        half = np.array(label.get_window_extent().size) / 2 + scale
        outwards = np.arctan2(*(pixel - frame.get_points().mean(axis=0))[::-1])
        for distance, turn in ((distance, turn) for distance in DISTANCES for turn in TURNS):
            way = np.array([np.cos(outwards + turn), np.sin(outwards + turn)])
            near = pixel + way * distance * scale
            centre = near + np.clip(1.5 * way, -1, 1) * half
            box = Bbox([centre - half, centre + half])
            if (
                frame.contains(*box.min)
                and frame.contains(*box.max)
                and not box.count_overlaps(taken)
            ):
                label.xyann = tuple((centre - pixel) / scale)
                taken.append(box)
                if distance > DISTANCES[0]:
                    line = np.array([point, axes.transData.inverted().transform(near)])
                    axes.plot(*line.T, color=MUTED, lw=0.5, scalex=False, scaley=False)
                break
        else:
            label.remove()
