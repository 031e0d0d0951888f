"""The verdicts as a table."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pcalab.core.fit import correlation_of, pca, pca_from_covariance
from pcalab.core.inputs import as_covariance, as_table
from pcalab.trust.verdicts import REASONS, Judgement, Verdict, judge_matrix, judge_table

if TYPE_CHECKING:
    import pandas as pd

# By default all components are listed where there are few, and else this many.
FEW_COMPONENTS, USUAL_COMPONENTS = 30, 10


@dataclass(frozen=True, eq=False)
class Assessment:
    """`components` is the frame behind components.csv. `outlier` labels a dominating row."""

    components: "pd.DataFrame"
    outlier: Any = None


def assess(
    X: Any,
    standardize: bool = False,
    *,
    row_order: str = "sequence",
    samples: int | None = None,
    components: int | None = None,
    target_overlap: float = 0.9,
) -> Assessment:
    """Which of a table's principal components can be trusted. The same table gets the same answer.

    Args:
        X: observations in rows; or, with `samples`, their covariance or correlation matrix.
        row_order: `sequence` allows neighbouring rows to be dependent, as in a time series.
            `arbitrary` says that they are independent, however they happen to be sorted.
        target_overlap: the cos² for which `rows_needed` is given.
    """
    import pandas as pd

    if row_order not in ("sequence", "arbitrary"):
        raise ValueError(f"row_order must be 'sequence' or 'arbitrary', not {row_order!r}")
    if not 0 < target_overlap < 1:
        raise ValueError(f"target_overlap must be between 0 and 1, not {target_overlap!r}")
    if samples is None:
        values, _ = as_table(X, "X")
        _check_several(values.shape[1])
        fit = pca(
            X, default_components(*values.shape) if components is None else components, standardize
        )
        if values.shape[0] == values.shape[1] and np.allclose(values, values.T, atol=0):
            raise ValueError("X is symmetric, like a covariance matrix; if it is one, give samples")
        judgement = judge_table(values, standardize, row_order == "sequence", target_overlap)
    else:
        if samples < 2 or samples % 1:
            raise ValueError(f"samples must be a whole number from 2, not {samples!r}")
        matrix, _ = as_covariance(X, None)
        _check_several(len(matrix))
        matrix = correlation_of(matrix) if standardize else matrix
        fit = pca_from_covariance(matrix, components)
        judgement = judge_matrix(matrix, int(samples), target_overlap)
    outlier = judgement.outlier
    if outlier is not None and hasattr(X, "iloc"):
        outlier = X.index[outlier]
    columns = component_columns(fit.variances, fit.explained, judgement, f"at index {outlier}")
    return Assessment(pd.DataFrame(columns), outlier)


def _check_several(variables: int) -> None:
    if variables < 2:
        raise ValueError("X has only one variable, so no direction to judge; give at least 2")


def default_components(n: int, p: int) -> int:
    rank = max(1, min(n - 1, p))
    return rank if rank <= FEW_COMPONENTS and n * p < 10**7 else min(rank, USUAL_COMPONENTS)


def component_columns(
    variances: np.ndarray,
    explained: np.ndarray,
    judgement: Judgement | None = None,
    outlier: str = "",
) -> dict[str, Any]:
    """The columns of components.csv. Without a judgement, those of the verdict are empty."""
    count = len(variances)
    verdicts = judgement.verdicts if judgement else [Verdict("")] * count
    further = (
        Verdict("noise")
        if verdicts[-1].verdict == "noise"
        else Verdict("unresolved", reason="beyond")
    )
    verdicts = (verdicts + [further] * count)[:count]
    for k in np.flatnonzero(variances < 1e-20 * variances[0]) if judgement else []:
        verdicts[k] = Verdict("noise", reason="zero")
    columns: dict[str, Any] = {
        "component": np.arange(1, count + 1),
        "variance": variances,
        "explained": explained,
    }
    columns |= {
        name: np.array(values)
        for name, values in zip(Verdict._fields, zip(*verdicts, strict=True), strict=True)
    }
    columns["verdict"] = [each.verdict or None for each in verdicts]
    columns["reason"] = [
        REASONS[each.reason].format(row=outlier) if each.reason else None for each in verdicts
    ]
    return columns
