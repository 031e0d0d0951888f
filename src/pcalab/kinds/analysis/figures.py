"""Figures and facts for `analysis`."""

from typing import Any

import numpy as np

from pcalab.analysis.findings import Findings
from pcalab.core.fit import correlation_of
from pcalab.kinds.analysis.experiment import MAX_TABULATED
from pcalab.kinds.analysis.verdict_facts import verdict_facts
from pcalab.report.content import Content
from pcalab.report.plots import maps, scores, spectrum, variables

DRAWN_COMPONENTS = 4


def build(findings: Findings) -> Content:
    pca, content = findings.pca, Content()
    # A component of no variance has a direction made of rounding errors.
    real = int(np.sum(pca.variances > 1e-20 * pca.variances[0]))
    drawn = min(DRAWN_COMPONENTS, real)
    figures = content.figures
    figures["scree"] = spectrum.scree(
        pca, findings.judgement.verdicts if findings.judgement else []
    )
    figures["loadings"] = variables.loadings(
        pca.names, [variables.axis_name(pca, k) for k in range(drawn)], pca.loadings[:, :drawn]
    )
    if findings.rotated:
        titles = [f"Rotated component {k + 1}" for block in findings.rotated for k in block][:6]
        figures["rotated"] = variables.loadings(
            pca.names, titles, np.hstack(list(findings.rotated.values()))[:, :6]
        )
    figures["reconstruction"] = spectrum.reconstruction(pca)
    if len(findings.compared) > MAX_TABULATED:
        figures["correlation"] = variables.heat_map(*_in_pattern_order(findings))
    if drawn > 1:
        figures["circle"] = variables.circle(pca, findings.highlighted)
    if drawn > 1 and pca.scores is not None:
        figures["scores"] = scores.plane(pca, findings.colour)
    if findings.times is not None:
        figures["time"] = scores.over_time(pca, findings.times, drawn)
    if findings.places:
        figures["maps"] = maps.maps(pca, findings.places, min(3, drawn))
        far = maps.framed(findings.places)[2]
        content.facts["far"] = [pca.names[row] for row in np.flatnonzero(far)]
        content.facts["unplaced"] = int(np.isnan(findings.places.points).any(axis=1).sum())
    content.cover = (next(name for name in ("maps", "scores", "scree") if name in figures), 0)
    content.facts |= (
        _variable_facts(findings, drawn) | _covariance_facts(findings) | _row_facts(findings)
    )
    content.facts |= verdict_facts(findings)
    return content


def _in_pattern_order(findings: Findings) -> tuple[list[str], np.ndarray]:
    """Many variables are ordered round the correlation circle, which brings like ones together."""
    pca, order = findings.pca, np.arange(len(findings.compared))
    if len(order) > variables.NAMED_VARIABLES and pca.kept > 1:
        x, y = pca.correlations[findings.compared, :2].T
        order = np.argsort(np.arctan2(y, x))
    correlation = correlation_of(findings.covariance)[np.ix_(order, order)]
    return [pca.names[row] for row in findings.compared[order]], correlation


def _variable_facts(findings: Findings, drawn: int) -> dict[str, Any]:
    pca = findings.pca
    weights = np.square(pca.directions[:, :2]) @ pca.variances[:2]
    reached = np.flatnonzero(np.cumsum(pca.explained) >= 0.9 - 1e-12)
    first = np.abs(pca.loadings[:, 0])
    return {
        "pca": pca,
        "drawn": drawn,
        "loadings": pca.loadings,
        "correlations": pca.correlations,
        "listed": np.sort(
            np.argsort(-weights, kind="stable")[: variables.NAMED_VARIABLES]
        ).tolist(),
        "ranked": [np.argsort(-column, kind="stable") for column in pca.directions.T[:drawn]],
        "heaviest": int(first.argmax()),
        "lightest": int(first.argmin()),
        "same_sign": bool(np.all(pca.directions[:, 0] > 0)),
        "tied": len(pca.spectrum) > 1 and pca.spectrum[1] > pca.spectrum[0] * (1 - 1e-6),
        "for_90_percent": int(reached[0]) + 1 if reached.size else None,
        "largest_share": pca.variable_variances.max() / pca.total_variance,
        "largest_variable": pca.names[pca.variable_variances.argmax()],
        "is_correlation": np.allclose(pca.variable_variances, 1),
    }


def _covariance_facts(findings: Findings) -> dict[str, Any]:
    compared, correlation = findings.compared.tolist(), correlation_of(findings.covariance)
    tabulated = [compared.index(row) for row in findings.highlighted]
    if not tabulated and len(compared) <= MAX_TABULATED:
        tabulated = list(range(len(compared)))
    apart = np.nan_to_num(np.abs(correlation)) - 2 * np.eye(len(compared))
    return {
        "compared": [findings.pca.names[row] for row in compared],
        "correlation": correlation,
        "tabulated": tabulated,
        "tabulated_names": [findings.pca.names[compared[place]] for place in tabulated],
        "closest": divmod(int(apart.argmax()), len(compared)),
        "given_correlations": np.allclose(np.diag(findings.covariance), 1),
    }


def _row_facts(findings: Findings) -> dict[str, Any]:
    pca = findings.pca
    if pca.scores is None or pca.squared_distances is None or pca.labels is None:
        return {"rows": None}
    squares = pca.scores[:, :2] ** 2
    plane = squares.sum(axis=1)
    return {
        "rows": len(squares),
        "uncoloured": list(pca.labels[findings.colour[1] == ""]) if findings.colour else [],
        "score_squares": np.einsum("ij,ij->j", pca.scores, pca.scores),
        "heavy_rows": [
            (
                str(pca.labels[row]),
                pca.scores[row, :2],
                plane[row] / plane.sum(),
                plane[row] / pca.squared_distances[row],
            )
            for row in np.argsort(-plane, kind="stable")[:5]
            if plane[row] > 0
        ],
        "period": None
        if findings.times is None
        else [_moment(f(findings.times)) for f in (np.min, np.max)],
    }


def _moment(time: Any) -> str:
    return (
        str(np.datetime_as_string(time, "m")).replace("T00:00", "").replace("T", " ")
        if isinstance(time, np.datetime64)
        else f"{time:.10g}"
    )
