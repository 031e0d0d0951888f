"""What the page says of the verdicts, of the loadings' intervals, and of rows pulled in."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

import numpy as np

from pcalab.analysis.findings import Findings
from pcalab.trust.verdicts import REASONS, STABLE, Verdict

# So many components have their loadings listed, with so many variables at each end.
LISTED_COMPONENTS, LISTED_AT_AN_END = 8, 3
NAMED_ROWS = 5


def verdict_facts(findings: Findings) -> dict[str, Any]:
    verdicts = findings.judgement.verdicts if findings.judgement else []
    real = findings.judgement.above_noise if findings.judgement else None
    runs = _runs(findings, verdicts, lambda _, each: each.reason)
    # The finding gives no reasons, other than for withholding the verdicts.
    headlines = _runs(
        findings,
        verdicts,
        lambda k, each: (
            each.reason == "outlier" or (each.verdict == "direction" and k < (real or 0))
        ),
    )
    if headlines and headlines[-1]["verdict"] == "unresolved":
        headlines[-1]["last"] = max(headlines[-1]["last"], real or 0)
    estimated = [each for each in verdicts if np.isfinite(each.overlap)]
    # What follows the last figure and the last change of verdict shares one row of the table.
    last = max((k for k, each in enumerate(verdicts, 1) if np.isfinite(each.overlap)), default=0)
    rows = 0 if findings.pca.scores is None else len(findings.pca.scores)
    return {
        "runs": runs,
        "headlines": headlines,
        "tabulated_verdicts": max([last + 1, *(each["first"] for each in headlines)]),
        "has_rough_figures": any(each.verdict == "unresolved" for each in estimated),
        "lacks_intervals": any(e.verdict in STABLE and np.isnan(e.variance_low) for e in estimated),
        "rows_judged": findings.account.rows_read
        if findings.account and findings.judged_as_imputed
        else rows,
        "loading_ends": _loading_ends(findings)[:LISTED_COMPONENTS],
        **_pulled_rows(findings),
    }


def _runs(
    findings: Findings, verdicts: list[Verdict], apart: Callable[[int, Verdict], object]
) -> list[dict[str, Any]]:
    """Stretches of components with one verdict, cut also where the value of `apart` changes."""
    runs, last = [], 0
    kinds = [
        (v.verdict, v.verdict == "subspace" and v.block, apart(k, v))
        for k, v in enumerate(verdicts)
    ]
    for _, group in groupby(range(len(verdicts)), kinds.__getitem__):
        members = [verdicts[k] for k in group]
        first, last, reason = last + 1, last + len(members), members[0].reason
        why = REASONS.get(reason, "").format(row=findings.outlier)
        runs.append(
            {
                "first": first,
                "last": last,
                "verdict": members[0].verdict,
                "reason": reason,
                "why": why,
            }
        )
    return runs


def _loading_ends(findings: Findings) -> list[dict[str, Any]]:
    ends = []
    for block, found in findings.intervals.items():
        for k, (estimates, lows, highs, loads) in zip(
            block, np.transpose(found, (2, 0, 1)), strict=True
        ):
            end = {
                "name": f"{'Rotated ' if len(block) > 1 else 'PC'}{k + 1}",
                "count": int(loads.sum()),
            }
            for side, sizes in [("positive", estimates * loads), ("negative", -estimates * loads)]:
                end[side] = [
                    (findings.pca.names[j], estimates[j], lows[j], highs[j])
                    for j in np.argsort(-sizes, kind="stable")[:LISTED_AT_AN_END]
                    if sizes[j] > 0
                ]
            ends.append(end)
    return ends


def _pulled_rows(findings: Findings) -> dict[str, Any]:
    weights, labels = findings.weights, findings.pca.labels
    if weights is None or labels is None:
        return {}
    furthest = [row for row in np.argsort(weights, kind="stable")[:NAMED_ROWS] if weights[row] < 1]
    names = [each if isinstance(each, str) else f"row {each}" for each in labels[furthest]]
    return {
        "pulled": int(np.sum(weights < 1)),
        "most_pulled": list(zip(names, weights[furthest], strict=True)),
    }
