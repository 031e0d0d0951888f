"""Gathers the evidence on a real table, with its gaps, copies, groups and far rows."""

from dataclasses import dataclass, replace

import numpy as np

from pcalab.analysis.imputing import FITTED_ROWS, impute, togetherness, with_means
from pcalab.analysis.rows import Arrangement, arranged
from pcalab.core.robust import pulled_in, row_weights
from pcalab.tables.cells import count_gaps
from pcalab.tables.table import Table
from pcalab.trust.dependence import Dependence
from pcalab.trust.factors import Factors
from pcalab.trust.judging import Evidence, obstacle

# Tuned on questionnaires with two forms: variables that are known together less than this share of
# what random gaps would leave get no verdict. Above it, the rows count for its square.
SELDOM_TOGETHER = 0.4


@dataclass(frozen=True)
class Examined:
    # The rows to score, with expected values in any gaps; and the rows to decompose.
    table: Table
    fitted: np.ndarray
    arrangement: Arrangement
    # Or else why there is none: a key of REASONS.
    evidence: Evidence | str
    # Whether the evidence is on other numbers than those decomposed.
    differs: bool
    # The row that dominates a component, by its place among those read.
    outlier: int | None = None
    weights: np.ndarray | None = None
    # Each variable's share of the information that the evidence counts on.
    worth: np.ndarray | float = 1.0


def examine(
    table: Table, standardize: bool, in_sequence: bool, group: str | None, robust: bool
) -> Examined:
    """However the user has the gaps filled or dropped, the evidence is from imputing them."""
    whole = table.unfilled or table
    known = 1 - count_gaps(whole.values) / len(whole.values)
    has_gaps = bool(known.min() < 1)
    filled = with_means(whole.values) if has_gaps else whole.values
    rows, dependence, arrangement = arranged(whole, filled, in_sequence, group)
    weights = row_weights(filled, standardize) if robust else None
    fitted = _weighted(filled, weights)
    together = togetherness(whole.values) if has_gaps else 1
    judged = fitted[rows]
    reason = obstacle(*judged.shape) or ("unseen" if together < SELDOM_TOGETHER else "")
    evidence: Evidence | str = reason or Evidence.of_table(judged, standardize, dependence)
    worth: np.ndarray | float = 1.0
    if has_gaps:
        del filled, fitted, judged  # each is as large as the table
        imputed = impute(whole.values, 1 if isinstance(evidence, str) else evidence.ruling.real)
        fitted = _weighted(imputed.stack(), weights)
        if not isinstance(evidence, str):
            judged = fitted.reshape(2, *whole.values.shape)[:, rows]
            evidence, worth = _completed(evidence, judged, known, together, dependence)
        table = table if table.unfilled else table.with_values(imputed.expected)
    if table.unfilled:
        weights = row_weights(table.values, standardize) if robust else None
        fitted = _weighted(table.values, weights)
    outlier = None if isinstance(evidence, str) else evidence.outlier
    return Examined(
        table,
        fitted,
        arrangement,
        evidence,
        bool(table.unfilled or arrangement.copies),
        None if outlier is None else int(whole.rows[rows][outlier]),
        weights,
        worth,
    )


def _weighted(values: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    return values if weights is None else pulled_in(values, np.resize(weights, len(values)))


def _completed(
    evidence: Evidence,
    completions: np.ndarray,
    known: np.ndarray,
    together: float,
    dependence: Dependence,
) -> tuple[Evidence, np.ndarray]:
    """The rows count for the share of cells that is known, where the real components lie."""
    _, n, p = completions.shape
    factors = Factors.of_stack(completions.reshape(-1, p), evidence.factors.standardized, n)
    weights = np.square(factors.directions[:, : max(1, evidence.ruling.above_noise)])
    share = together**2 * min(known.mean(), 1 / np.max((1 / known) @ weights))
    # A model that was fitted to a part of the rows lends the gaps that part's error.
    share = 1 / (1 / share + (1 / share - 1) ** 2 * max(0, n / FITTED_ROWS - 1))
    factors = replace(factors, samples=max(3, round(n * share)))
    return evidence.completed(factors, dependence), np.minimum(1, known / share)
