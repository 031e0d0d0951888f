"""Four ways to the leading eigenpairs of ZᵀZ, and the choice between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from pcalab.core.centring import Centring, Table
from pcalab.core.eigen import lanczos, leading_eigenpairs, suits_lanczos

# An eigenvalue of ZᵀZ this far below the first keeps only nine digits; the SVD keeps more.
SQUARING_FLOOR = 1e-7
# From this many rows and columns on, forming ZᵀZ costs more than Lanczos on Z itself.
LARGE = 2500


@dataclass(frozen=True)
class Solution:
    route: str
    squares: np.ndarray
    directions: np.ndarray
    centring: Centring


def solve(table: Table, count: int) -> Solution:
    n, p = table.values.shape
    if min(n, p) >= LARGE and suits_lanczos(min(n, p), count):
        route = by_lanczos
    else:
        route = by_covariance if n > p else by_gram
    solution = route(table, count)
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


def by_lanczos(table: Table, count: int) -> Solution | None:
    centred, centring = table.centred()
    found = lanczos(lambda v: (centred @ v) @ centred, centred.shape[1], count)
    return found and Solution("lanczos", *found, centring)


def by_svd(table: Table, count: int) -> Solution:
    n, p = table.values.shape
    matrix, centring = table.triangle() if n > p else table.centred()
    _, singular, directions = np.linalg.svd(matrix, full_matrices=False)
    return Solution("svd", singular[:count] ** 2, directions[:count].T, centring)
