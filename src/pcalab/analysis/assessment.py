"""The verdicts on an array or a data frame, taken just as it is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pcalab.analysis.analyze import Choices, analyze
from pcalab.core.fit import pca
from pcalab.core.inputs import as_covariance, as_table, require_finite
from pcalab.tables.matrix import Matrix
from pcalab.tables.table import Table


@dataclass(frozen=True, eq=False)
class Assessment:
    """`components` is the frame behind components.csv. `outlier` labels a dominating row."""

    components: pd.DataFrame
    outlier: Any = None


def assess(
    X: Any,
    standardize: bool = False,
    *,
    row_order: str = "sequence",
    group: Any = None,
    robust: bool = False,
    samples: int | None = None,
    components: int | None = None,
    target_overlap: float = 0.9,
) -> Assessment:
    """Which of a table's principal components can be trusted. The same table gets the same answer.

    Args:
        X: observations in rows; or, with `samples`, their covariance or correlation matrix.
        row_order: `sequence` allows neighbouring rows to be dependent, as in a time series.
            `arbitrary` says that they are independent, however they happen to be sorted.
        group: each row's subject, if subjects repeat; or the name of X's column that has them.
        robust: pull far rows in first.
        target_overlap: the cos² for which `rows_needed` is given.
    """
    if row_order not in ("sequence", "arbitrary"):
        raise ValueError(f"row_order must be 'sequence' or 'arbitrary', not {row_order!r}")
    if not 0 < target_overlap < 1:
        raise ValueError(f"target_overlap must be between 0 and 1, not {target_overlap!r}")
    if samples is not None and (samples < 2 or samples % 1):
        raise ValueError(f"samples must be a whole number from 2, not {samples!r}")
    if samples and (robust or group is not None):
        raise ValueError("group and robust need the rows; give the table itself, without samples")
    data = _matrix(X) if samples else _table(X, standardize, group)
    if len(data.names) < 2:
        raise ValueError("X has only one variable, so no direction to judge; give at least 2")
    choices = Choices(
        standardize=standardize,
        components=components,
        samples=samples and int(samples),
        row_order=row_order,
        group=None if group is None else "group",
        robust=robust,
        target_overlap=target_overlap,
        in_full=False,
    )
    findings = analyze(data, choices)
    outlier = findings.outlier_label
    return Assessment(pd.DataFrame(findings.components(f"at index {outlier}")), outlier)


def _matrix(X: Any) -> Matrix:
    values, _ = as_covariance(X, None)
    return Matrix(Table.of_numbers(values).names, values)


def _table(X: Any, standardize: bool, group: Any) -> Table:
    if isinstance(group, str):
        if group not in getattr(X, "columns", []):
            raise ValueError(f"group: X has no column {group!r}; give one, or each row's subject")
        X, group = X.drop(columns=group), X[group]
    values, names = as_table(X, "X")
    require_finite(values, names, "X")
    if len(values) < 2 or standardize not in (True, False) or not np.ptp(values, axis=0).all():
        pca(X, 1, standardize)  # says what is wrong, if anything is
    if values.shape[0] == values.shape[1] and np.allclose(values, values.T, atol=0):
        raise ValueError("X is symmetric, like a covariance matrix; if it is one, give samples")
    table = Table.of_numbers(values)
    table.labels = X.index.to_numpy() if hasattr(X, "iloc") else table.rows
    if group is not None:
        if np.shape(group) != (len(values),):
            raise ValueError(f"group must name a subject for each of the {len(values):,} rows")
        codes = pd.factorize(pd.Series(group))[0]
        table.others["group"] = pa.array(codes.astype(float), mask=codes < 0)
    return table
