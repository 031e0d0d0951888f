"""Figures and facts for `analysis`."""

import numpy as np
from matplotlib.ticker import PercentFormatter

from pcalab.core.factor import one_factor_loadings
from pcalab.experiments.analysis import Analysis
from pcalab.report import text
from pcalab.report.content import Content
from pcalab.report.sheet import Sheet
from pcalab.report.style import BLUE, COLOURS, MARKERS, MUTED, ORANGE

SHOWN_COMPONENTS, SHOWN_VARIABLES = 20, 24
# Each step of the factor fit is an eigenproblem.
MAX_FACTOR_VARIABLES = 300


def build(analysis: Analysis) -> Content:
    matrix, fit = analysis.analysed, analysis.fit
    size = len(matrix.names)
    factor = one_factor_loadings(matrix.values) if size <= MAX_FACTOR_VARIABLES else None
    first = fit.loadings[:, 0]
    if factor is not None and factor @ first < 0:
        factor = -factor
    rows = np.sort(np.argsort(-np.abs(first), kind="stable")[:SHOWN_VARIABLES])
    content = Content(cover=("scree", 0))
    content.figures = {
        "scree": _scree(fit.explained),
        "loadings": _loadings(analysis, factor, rows),
    }
    content.facts = {
        "names": matrix.names,
        "matrix": matrix.values,
        "is_correlation": np.allclose(np.diag(matrix.values), 1),
        "fit": fit,
        "rows": rows.tolist(),
        "heaviest": int(np.abs(first).argmax()),
        "lightest": int(np.abs(first).argmin()),
        "same_sign": bool(np.all(first > 0)),
        "tied": size > 1 and np.isclose(fit.variances[1], fit.variances[0], rtol=1e-6, atol=0),
        "for_90_percent": int(np.searchsorted(np.cumsum(fit.explained), 0.9 - 1e-12)) + 1,
        "factor": factor,
        "factor_length": None if factor is None else float(np.linalg.norm(factor)),
    }
    return content


def _scree(explained: np.ndarray) -> Sheet:
    sheet = Sheet([""], "Component", "Share of the total variance")
    shares, axes = explained[:SHOWN_COMPONENTS], sheet.axes[0]
    places = np.arange(1, len(shares) + 1)
    axes.bar(places, shares, color=BLUE, width=0.62, label="This component")
    axes.plot(places, shares.cumsum(), "o-", color=ORANGE, ms=4, label="Cumulative")
    axes.set(ylim=(0, 1.04 * shares.sum()), xticks=places[:: 1 + len(places) // 13])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", visible=False)
    return sheet


def _loadings(analysis: Analysis, factor: np.ndarray | None, rows: np.ndarray) -> Sheet:
    names = [text.shortened(analysis.analysed.names[row], 22) for row in rows]
    sheet = Sheet([""], "Loading", height=1.0 + 0.22 * max(len(rows), 7))
    axes, places = sheet.axes[0], np.arange(len(rows))
    columns = {"First principal component": analysis.fit.loadings[:, 0], "One-factor model": factor}
    for series, (label, values) in enumerate(columns.items()):
        if values is not None:
            axes.plot(values[rows], places, MARKERS[series], color=COLOURS[series], label=label)
    axes.axvline(0, color=MUTED, lw=0.8)
    axes.set_yticks(places, names)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    return sheet
