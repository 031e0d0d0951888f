"""Four ways to the leading eigenpairs of ZᵀZ, and the choice between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from pcalab.core.centring import Centring, Table
from pcalab.core.eigen import lanczos, leading_eigenpairs

# An eigenvalue of ZᵀZ this far below the first keeps only nine digits; the SVD keeps more.
SQUARING_FLOOR = 1e-7
# From this many rows and columns on, a clear gap lets Lanczos on Z finish before ZᵀZ is formed.
LARGE = 450


@dataclass(frozen=True)
class Solution:
    route: str
    squares: np.ndarray
    directions: np.ndarray
    centring: Centring


def solve(table: Table, count: int) -> Solution:
    n, p = table.values.shape
    solution = by_lanczos(table, count) if min(n, p) >= LARGE + 40 * (count - 1) else None
    solution = solution or (by_covariance if n > p else by_gram)(table, count)
    if solution is None or lost_to_squaring(solution.squares):
        return by_svd(table, count)
    return solution


def lost_to_squaring(squares: np.ndarray) -> bool:
    return bool(squares[-1] < SQUARING_FLOOR * squares[0])


def by_covariance(table: Table, count: int) -> Solution | None:
    product, centring = table.cross_product()
    return Solution("covariance", *leading_eigenpairs(product, count), centring)


def by_gram(table: Table, count: int) -> Solution | None:
    """The eigenvectors of ZZᵀ are the scores, so no p×p matrix is needed."""
    chunks, centring = table.column_chunks()
    squares, scores = leading_eigenpairs(gram(chunks()), count)
    if lost_to_squaring(squares):
        return None
    weights = (scores / np.sqrt(squares)).T
    return Solution("gram", squares, np.hstack([weights @ chunk for chunk in chunks()]).T, centring)


def gram(chunks: Iterator[np.ndarray]) -> np.ndarray:
    return reduce(np.ndarray.__iadd__, (chunk @ chunk.T for chunk in chunks))


def by_lanczos(table: Table, count: int, patience: int = 0) -> Solution | None:
    """By default it gives up where forming ZᵀZ seems quicker than going on."""
    product, centring = table.multiplier()
    n, p = table.values.shape
    found = lanczos(product, p, count, patience or 22 + min(n, p) // 35)
    return found and Solution("lanczos", *found, centring)


def by_svd(table: Table, count: int) -> Solution:
    n, p = table.values.shape
    matrix, centring = table.triangle() if n > p else table.centred()
    _, singular, directions = np.linalg.svd(matrix, full_matrices=False)
    return Solution("svd", singular[:count] ** 2, directions[:count].T, centring)
