"""The variables: how they correlate, and how they load on the components."""

import numpy as np
from matplotlib.patches import Circle

from pcalab.analysis.decomposition import Decomposition
from pcalab.report import text
from pcalab.report.labels import label_points
from pcalab.report.sheet import Sheet
from pcalab.report.style import BLUE, DIVERGING, GUIDE, MUTED, ORANGE

NAMED_VARIABLES, NAMED_IN_CIRCLE = 26, 12


def axis_name(pca: Decomposition, component: int) -> str:
    return f"PC{component + 1} ({text.percent(pca.explained[component], 3)})"


def heat_map(names: list[str], correlation: np.ndarray) -> Sheet:
    named = len(names) <= NAMED_VARIABLES
    sheet = Sheet([""], width=4.6, height=max(3.5, 0.14 * len(names) + 0.7) if named else 3.8)
    axes = sheet.axes[0]
    image = axes.imshow(
        correlation, cmap=DIVERGING, vmin=-1, vmax=1, interpolation="nearest", aspect="auto"
    )
    step = 1 if named else -(-len(names) // 20)
    places, short = range(0, len(names), step), [text.shortened(name, 16) for name in names[::step]]
    axes.set_yticks(places, short, size=8)
    axes.set_xticks(places, short, size=8, rotation=90)
    axes.grid(False)
    axes.spines[:].set_visible(False)
    sheet.colour_bar(axes, image, "Correlation")
    return sheet


def loadings(names: list[str], titles: list[str], columns: np.ndarray) -> Sheet:
    """Every variable where they are few, and else each component's highest and lowest."""
    few = len(names) <= NAMED_VARIABLES
    sheet = Sheet(titles, "Loading", height=0.9 + 0.17 * max(len(names) if few else 12, 5))
    for axes, values in zip(sheet.axes, columns.T, strict=True):
        order = np.argsort(-values, kind="stable")
        rows = np.arange(len(values)) if few else np.r_[order[:6], order[-6:]]
        places = np.arange(len(rows)) + (0 if few else 0.6 * (np.arange(len(rows)) >= 6))
        axes.barh(places, values[rows], 0.7, color=np.where(values[rows] >= 0, ORANGE, BLUE))
        axes.axvline(0, color=MUTED, lw=0.8)
        axes.set_yticks(places, [text.shortened(names[row], 20) for row in rows], size=8.5)
        axes.set_ylim(places[-1] + 0.7, -0.7)
        axes.set_xlim(
            1.06 * min(0, columns.min()),
            1.06 * columns.max(),
        )
        axes.locator_params("x", nbins=4)
        axes.grid(axis="y", visible=False)
    return sheet


def circle(pca: Decomposition, highlighted: list[int]) -> Sheet:
    sheet = Sheet(
        [""],
        f"Correlation with {axis_name(pca, 0)}",
        f"Correlation with {axis_name(pca, 1)}",
        width=4.3,
        height=3.6,
    )
    axes, points = sheet.axes[0], pca.correlations[:, :2]
    axes.add_patch(Circle((0, 0), 1, fill=False, **GUIDE))
    named = _spread_round(points, highlighted)
    if arrows := len(points) <= NAMED_VARIABLES:
        axes.quiver(
            *np.zeros_like(points).T,
            *points.T,
            color=BLUE,
            angles="xy",
            scale_units="xy",
            scale=1,
            width=0.004,
            headwidth=5,
            zorder=3,
        )
    else:
        many = len(points) > 1000
        axes.plot(
            *points[:: 1 + len(points) // 30_000].T,
            ".",
            color=BLUE,
            ms=2 if many else 6,
            mew=0,
            alpha=0.3 if many else 0.6,
            rasterized=many,
        )
        axes.plot(*points[named].T, "o", color=ORANGE, ms=3.5)
    # The room for names goes to the side that has the variables.
    lean = 0.33 * np.mean(np.sign(points[named, 0]))
    axes.set(
        xlim=(lean - 1.4, lean + 1.4),
        ylim=(-1.15, 1.15),
        aspect="equal",
        xticks=[-1, -0.5, 0, 0.5, 1],
        yticks=[-1, -0.5, 0, 0.5, 1],
    )
    sheet.when_laid_out(
        lambda: label_points(axes, points[named], [pca.names[row] for row in named], arrows)
    )
    return sheet


def _spread_round(points: np.ndarray, chosen: list[int]) -> list[int]:
    """All of a few; of many, the chosen and then those furthest from the centre and each other."""
    if len(points) <= NAMED_VARIABLES:
        return np.argsort(-np.hypot(*points.T), kind="stable").tolist()
    named, lengths = list(chosen), np.hypot(*points.T)
    nearest = np.full(len(points), 2.0)
    for place in range(NAMED_IN_CIRCLE):
        if place >= len(named):
            named.append(int(np.argmax(lengths**2 * nearest)))
        nearest = np.minimum(nearest, np.hypot(*(points - points[named[place]]).T))
    return list(dict.fromkeys(named))
