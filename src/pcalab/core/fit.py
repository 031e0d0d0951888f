"""PCA of a table or of a covariance matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pcalab.core import routes
from pcalab.core.centring import Table
from pcalab.core.eigen import leading_eigenpairs
from pcalab.core.inputs import (
    MATRIX_TOLERANCE,
    NoVariationError,
    as_covariance,
    as_table,
    component_count,
)
from pcalab.core.result import PCA, KeptRows


def pca(X: Any, components: int | None = None, standardize: bool = False, ddof: int = 1) -> PCA:
    """PCA of an array or data frame whose n rows are observations of p variables.

    Args:
        components: how many to keep; by default all min(n − 1, p).
        standardize: divide each column by its standard deviation first.
        ddof: variances divide by n − ddof.
    """
    table = _table(X, standardize, ddof)
    n, p = table.values.shape
    count = component_count(components, min(n - 1, p), f"X has {n} rows and {p} columns")
    solution = routes.solve(table, count)
    return PCA(
        variances=solution.squares / table.divisor,
        directions=signed(solution.directions),
        total_variance=solution.centring.sum_of_squares / table.divisor,
        mean=solution.centring.mean,
        scale=solution.centring.scale,
        variables=table.names,
        route=solution.route,
        _rows=KeptRows(table.values, table.divisor),
    )


def leading_components(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """`pca`'s directions, up to sign, and variances, for a loop that needs no checks or scores."""
    solution = routes.solve(Table(values, None, False, len(values) - 1), count)
    return solution.directions, solution.squares / (len(values) - 1)


def principal_variances(X: Any, standardize: bool = False, ddof: int = 1) -> np.ndarray:
    """`pca(X).variances`, without the cost of the directions."""
    table = _table(X, standardize, ddof)
    n, p = table.values.shape
    product = table.cross_product()[0] if n > p else routes.gram(table.column_chunks()[0]())
    squares = np.linalg.eigvalsh(product)[::-1][: n - 1]
    if routes.lost_to_squaring(squares):
        squares = np.linalg.svd(table.triangle()[0], compute_uv=False)[: n - 1] ** 2
    return squares / table.divisor


def covariance_matrix(X: Any, ddof: int = 1) -> np.ndarray:
    table = _table(X, standardize=False, ddof=ddof)
    return table.cross_product()[0] / table.divisor


def correlation_of(covariance: np.ndarray) -> np.ndarray:
    """NaN for a variable with no variance."""
    spread = np.sqrt(np.diag(covariance))
    spread = np.where(spread > 0, spread, np.nan)
    return covariance / np.outer(spread, spread)


def pca_from_covariance(
    S: Any, components: int | None = None, *, names: Sequence[Any] | None = None
) -> PCA:
    """PCA of a p×p covariance or correlation matrix; `names` default to a data frame's columns."""
    matrix, names = as_covariance(S, names)
    p = len(matrix)
    count = component_count(components, p, f"the matrix has {p} rows")
    _require_semidefinite(matrix)
    if not matrix.any():
        raise NoVariationError("the matrix is all zeros: there is no variance")
    variances, directions = leading_eigenpairs(matrix, count)
    return PCA(
        variances=np.maximum(variances, 0),
        directions=signed(directions),
        total_variance=float(np.trace(matrix)),
        mean=np.zeros(p),
        scale=np.ones(p),
        variables=names,
        route="covariance",
    )


def signed(directions: np.ndarray) -> np.ndarray:
    """Each column with its largest entry positive: the first of them, if they tie to rounding."""
    sizes = np.abs(directions)
    largest = (sizes >= sizes.max(axis=0) * (1 - 1e-9)).argmax(axis=0)
    return directions * np.sign(directions[largest, np.arange(directions.shape[1])])


def _table(X: Any, standardize: bool, ddof: int) -> Table:
    values, names = as_table(X, "X")
    n = len(values)
    if n < 2:
        found = "a single row" if n else "no rows"
        raise ValueError(f"X has {found}; a variance needs at least 2 rows (observations)")
    if standardize not in (True, False):
        raise ValueError(f"standardize must be True or False, not {standardize!r}")
    if not 0 <= ddof < n:
        raise ValueError(f"ddof must be from 0 to {n - 1} for {n} rows, not {ddof!r}")
    return Table(values, names, bool(standardize), n - ddof)


def _require_semidefinite(matrix: np.ndarray) -> None:
    # Judged on the correlation scale, so that a variable in large units cannot hide a fault.
    spread = np.sqrt(np.abs(np.diag(matrix)))
    spread[spread == 0] = 1
    scaled = matrix / np.outer(spread, spread)
    try:
        np.linalg.cholesky(scaled + MATRIX_TOLERANCE * np.eye(len(matrix)))
    except np.linalg.LinAlgError:
        raise ValueError(
            "the matrix is not positive semi-definite: it has the negative eigenvalue "
            f"{np.linalg.eigvalsh(matrix)[0]:.4g}, so no data can have these covariances; "
            "look for a mistyped entry, coarse rounding, or entries computed from different rows"
        ) from None
