"""Figures and facts for `geometry`."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle

from pcalab.kinds.geometry.experiment import ELLIPSE_SHARES, Findings, ellipse_radius, unit_vectors
from pcalab.report import draw, text
from pcalab.report.content import Content
from pcalab.report.sheet import Sheet
from pcalab.report.style import BLUE, GREEN, GUIDE, INK, MUTED, NEUTRAL, ORANGE, THEORY

DRAWN_POINTS, DRAWN_RESIDUALS = 2000, 250
ROUND = np.linspace(0, 2 * np.pi, 361)


def build(findings: Findings) -> Content:
    pca, S = findings.pca, findings.covariance
    content = Content(cover=("projection", 0))
    if findings.raw is not None:
        content.figures["centring"] = _centring(findings, findings.raw)
    content.figures |= {
        "regression": _regression(findings),
        "projection": _projection(findings),
        "circle": _variance_round_the_circle(findings),
        "contours": _contours(findings),
        "gaussian": _gaussian(findings),
    }
    content.facts = {
        "pca": pca,
        "S": S,
        "correlation": S[0, 1] / np.sqrt(S[0, 0] * S[1, 1]),
        "slopes": [
            y / x if abs(x) > 1e-12 * abs(y) else None for x, y in _lines(findings).values()
        ],
        "turn": np.degrees(_turns(findings)[0]),
        "tied": pca.variances[1] >= pca.variances[0] * (1 - 1e-6),
        "flat": pca.variances[1] <= 1e-12 * pca.variances[0],
        "lopsided": max(S[0, 0] / S[1, 1], S[1, 1] / S[0, 0]) > 100,
    }
    return content


def _sheet(findings: Findings, titles: list[str]) -> Sheet:
    x, y = (text.shortened(name, 30) for name in findings.pca.names)
    return Sheet(titles, x, y)


def _sample(points: np.ndarray, most: int = DRAWN_POINTS) -> np.ndarray:
    return points[:: -(-len(points) // most)]


def _cloud(axes: Axes, points: np.ndarray, colour: str = BLUE) -> None:
    """At one scale on both axes, so that right angles look right."""
    axes.plot(*_sample(points).T, ".", color=colour, ms=5, mew=0, alpha=0.6)
    axes.set_aspect("equal", adjustable="datalim")


def _line(axes: Axes, direction: np.ndarray, **style: Any) -> None:
    axes.axline(
        (0, 0),
        tuple(1e-6 * np.abs(axes.dataLim.get_points()).max() * direction / np.hypot(*direction)),
        **style,
    )


def _links(axes: Axes, points: np.ndarray, feet: np.ndarray, colour: str) -> None:
    pairs = _sample(np.stack([points, feet], axis=1), DRAWN_RESIDUALS)
    axes.add_collection(LineCollection(list(pairs), color=colour, lw=0.5, alpha=0.5), autolim=False)


def _arrow(
    axes: Axes, start: np.ndarray, step: np.ndarray, colour: str, width: float = 1.5
) -> None:
    style = {
        "arrowstyle": "-|>",
        "color": colour,
        "lw": width,
        "shrinkA": 0,
        "shrinkB": 0,
        "mutation_scale": 9,
    }
    axes.annotate("", tuple(start + step), tuple(start), arrowprops=style, annotation_clip=False)


def _turns(findings: Findings) -> np.ndarray:
    return np.arctan2(*findings.pca.directions[::-1]) % np.pi


def _centring(findings: Findings, raw: np.ndarray) -> Sheet:
    sheet = _sheet(findings, ["As given", "As analysed"])
    for axes, points in zip(sheet.axes, (raw, findings.points), strict=True):
        _cloud(axes, points)
        axes.plot(*points.mean(axis=0), "P", color=ORANGE, ms=9, mec="white", label="Mean")
    sheet.axes[0].set_aspect(
        "equal" if np.allclose(raw.std(axis=0), findings.points.std(axis=0)) else "auto"
    )
    return sheet


def _lines(findings: Findings) -> dict[str, np.ndarray]:
    x, y = (text.shortened(name, 16) for name in findings.pca.names)
    S = findings.covariance
    return {
        "First component": findings.pca.directions[:, 0],
        f"Regression of {y} on {x}": S[0],
        f"Regression of {x} on {y} ": S[1],
    }


def _regression(findings: Findings) -> Sheet:
    points, lines = findings.points, _lines(findings)
    v, across, upright = lines.values()
    feet = [
        np.outer(points @ v, v),
        np.outer(points[:, 0], across / across[0]),
        np.outer(points[:, 1], upright / upright[1]),
    ]
    styles = [
        {"color": ORANGE},
        {"color": BLUE, "linestyle": "--"},
        {"color": GREEN, "linestyle": "-."},
    ]
    sheet = _sheet(
        findings,
        [
            "All three lines",
            "Perpendicular residuals",
            "Vertical residuals",
            "Horizontal residuals",
        ],
    )
    for axes in sheet.axes:
        _cloud(axes, points, MUTED)
    for axes, (label, direction), foot, style in zip(
        sheet.axes[1:], lines.items(), feet, styles, strict=True
    ):
        _line(sheet.axes[0], direction, label=label, **style)
        _line(axes, direction, **style)
        _links(axes, points, foot, style["color"])
    return sheet


def _projection(findings: Findings) -> Sheet:
    points, v = findings.points, findings.pca.directions[:, 0]
    scores = points @ v
    sheet = _sheet(findings, ["Points dropped on the first direction", "Their scores"])
    plane, line = sheet.axes
    _cloud(plane, points)
    _links(plane, points, np.outer(scores, v), NEUTRAL)
    _line(plane, v, color=ORANGE, lw=0.8)
    plane.plot(*_sample(np.outer(scores, v)).T, ".", color=ORANGE, ms=4, mew=0)
    draw.histogram(line, scores, scores.min(), scores.max(), label="_")
    line.plot(
        _sample(scores),
        np.zeros(len(_sample(scores))),
        "|",
        color=ORANGE,
        ms=10,
        mew=0.6,
        clip_on=False,
    )
    line.set(xlabel="Score on the first direction", ylabel="Density")
    return sheet


def _variance_round_the_circle(findings: Findings) -> Sheet:
    sheet = Sheet([""], "Angle of the direction, degrees", "Variance along it")
    axes, S = sheet.axes[0], findings.covariance
    circle, some = unit_vectors(ROUND), unit_vectors(ROUND[::15])
    axes.plot(
        np.degrees(ROUND), np.sum(circle @ S * circle, axis=1), label="From the matrix", **THEORY
    )
    projected = [np.sum((findings.points @ u) ** 2) / findings.divisor for u in some]
    axes.plot(
        np.degrees(ROUND[::15]), projected, "o", color=BLUE, ms=4, label="From the projected points"
    )
    for k, (turn, colour, marker) in enumerate(
        zip(_turns(findings), (ORANGE, GREEN), "sD", strict=True)
    ):
        places = np.degrees([turn, turn + np.pi])
        axes.plot(
            places,
            [findings.pca.variances[k]] * 2,
            marker,
            color=colour,
            ms=7,
            label=f"Direction {k + 1}",
        )
    axes.set(xticks=range(0, 361, 90), ylim=(-0.04 * S.trace(), 1.1 * findings.pca.variances[0]))
    return sheet


def _contours(findings: Findings) -> Sheet:
    sheet = Sheet([""], "First entry of v", "Second entry of v", height=3.9)
    axes, pca = sheet.axes[0], findings.pca
    S, ratio = findings.covariance / pca.variances[0], pca.variances[1] / pca.variances[0]
    grid = np.stack(np.meshgrid(*[np.linspace(-1.8, 1.8, 150)] * 2), axis=-1)
    levels = np.unique(np.round([max(ratio, 0.01), (1 + ratio) / 2, 1, 1.7, 2.6], 6))
    axes.contour(
        *np.moveaxis(grid, -1, 0),
        np.sum(grid @ S * grid, axis=-1),
        levels,
        colors=MUTED,
        linewidths=0.7,
    )
    axes.add_patch(Circle((0, 0), 1, fill=False, color=INK, lw=1.2))
    around = unit_vectors(_turns(findings)[0] + ROUND[:-1:30])
    for v in around:
        _arrow(axes, v, 0.4 * v, BLUE, 1.2)
        _arrow(axes, v, 0.7 * S @ v, ORANGE)
    axes.plot([], [], color=MUTED, lw=0.7, label="Contours of the variance")
    axes.plot([], [], color=ORANGE, label="Gradient of the variance")
    axes.plot([], [], color=BLUE, label="Gradient of the length")
    axes.plot(*around[::3].T, "o", color=INK, ms=5, zorder=5, label="Eigenvectors")
    axes.set(aspect="equal")
    axes.grid(False)
    return sheet


def _gaussian(findings: Findings) -> Sheet:
    sheet = _sheet(
        findings,
        ["Samples from the Gaussian", "The data" if findings.raw is not None else "Its density"],
    )
    loadings = findings.pca.loadings
    _cloud(sheet.axes[0], findings.gaussian)
    if findings.raw is not None:
        _cloud(sheet.axes[1], findings.points, MUTED)
    for axes in sheet.axes:
        for share in ELLIPSE_SHARES:
            ellipse = ellipse_radius(share) * unit_vectors(ROUND) @ loadings.T
            axes.plot(*ellipse.T, label="Contours", **{**GUIDE, "color": INK})
            if findings.raw is None and axes is sheet.axes[1]:
                axes.fill(*ellipse.T, color=BLUE, alpha=0.25, lw=0)
        for k, colour in enumerate((ORANGE, GREEN)):
            reach = np.outer([-1, 1], ellipse_radius(ELLIPSE_SHARES[-1]) * loadings[:, k])
            axes.plot(*reach.T, "-" if k == 0 else "--", color=colour, label=f"Direction {k + 1}")
        axes.set_aspect("equal", adjustable="datalim")
    for axes, other in (sheet.axes, sheet.axes[::-1]):
        axes.update_datalim(other.dataLim.get_points())
    return sheet
