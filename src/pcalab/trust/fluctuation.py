"""How much each pair of components would mix in another sample, judged from this one's rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pcalab.trust.dependence import Dependence, Inflation
from pcalab.trust.factors import Factors, chunks


@dataclass(frozen=True)
class Fluctuation:
    """For K leading components k against all r components j.

    Row i moves entry (k, j) of the covariance by Fₖⱼ(i) = yₖyⱼ − δₖⱼ, in units of √(lₖlⱼ)/ν.
    """

    # (K, r): the variance of Fₖⱼ, inflated. It is 1 for independent Gaussian rows, j ≠ k.
    variance: np.ndarray
    inflation: Inflation
    # (rows, K): Fₖₖ, each row's influence on each eigenvalue.
    influence: np.ndarray
    # (K,): that of the scores.
    skewness: np.ndarray


def fluctuation(factors: Factors, count: int, dependence: Dependence) -> Fluctuation:
    rows, rank = factors.scores.shape
    squares, influence = np.zeros((count, rank)), np.empty((rows, count))
    for part in chunks(rows, rank):
        for k, moved in enumerate(moves(factors, part, range(count))):
            squares[k] += np.einsum("ij,ij->j", moved, moved)
            influence[part, k] = moved[:, k]
    leading = factors.scores[:, :count]
    skewness = np.einsum("ij,ij,ij->j", leading, leading, leading, dtype=float) / rows
    # Completed tables are stacked, and the first of them has the rows as they were.
    first = slice(factors.rows_each)
    inflation = dependence.inflation(factors.scores[first], influence[first])
    variance = inflation.of_products * squares / (rows - 1)
    return Fluctuation(variance, inflation, influence, skewness)


def moves(factors: Factors, rows: slice, components: Sequence[int]) -> Iterator[np.ndarray]:
    """For each of these k, Fₖⱼ(i) of these rows and all j."""
    y = np.ascontiguousarray(factors.scores[rows])
    roots = np.sqrt(factors.variances / factors.variances[0]).astype(y.dtype)
    shifts = _rescaling(factors, rows, components) if factors.standardized else None
    for place, k in enumerate(components):
        moved = y * y[:, k, None]
        if shifts is None:
            moved[:, k] -= 1
        else:
            moved -= shifts[place] * ((roots[k] / roots + roots / roots[k]) / 2)
        yield moved


def _rescaling(factors: Factors, rows: slice, components: Sequence[int]) -> np.ndarray:
    """Σₐ vₐₖvₐⱼzₐ²: a row also moves the standard deviations that the columns are divided by."""
    shifts = np.zeros((len(components), rows.stop - rows.start, factors.rank), factors.scores.dtype)
    for columns in chunks(factors.dimension, shifts.shape[1]):
        squares, directions = np.square(factors.tile(rows, columns)), factors.directions[columns]
        for place, k in enumerate(components):
            shifts[place] += squares @ (directions * directions[:, k, None])
    return shifts
