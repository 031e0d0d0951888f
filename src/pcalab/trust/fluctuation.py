"""How much each pair of components would mix in another sample, judged from this one's rows."""

from dataclasses import dataclass

import numpy as np
import scipy

from pcalab.trust.factors import Factors, chunks


@dataclass(frozen=True)
class Fluctuation:
    """For K leading components k against all r components j.

    Row i moves entry (k, j) of the covariance by Fₖⱼ(i) = yₖyⱼ − δₖⱼ, in units of √(lₖlⱼ)/ν.
    """

    # (K, r): the variance of Fₖⱼ times `inflation`. It is 1 for independent Gaussian rows, j ≠ k.
    variance: np.ndarray
    # (K, r): what dependence between neighbouring rows multiplies that variance by.
    inflation: np.ndarray
    # (rows, K): Fₖₖ, each row's influence on each eigenvalue.
    influence: np.ndarray
    # (K,): that of the scores.
    skewness: np.ndarray


def fluctuation(factors: Factors, count: int, dependent: bool) -> Fluctuation:
    rows, rank = factors.scores.shape
    squares, influence = np.zeros((count, rank)), np.empty((rows, count))
    roots = np.sqrt(factors.variances)
    for part in chunks(rows, rank):
        y = factors.scores[part].astype(float, order="C")
        shifts = _rescaling(factors, part, count) if factors.standardized else None
        for k in range(count):
            moves = y * y[:, k, None]
            if shifts is None:
                moves[:, k] -= 1
            else:
                moves -= shifts[k] * ((roots[k] / roots + roots / roots[k]) / 2)
            squares[k] += np.einsum("ij,ij->j", moves, moves)
            influence[part, k] = moves[:, k]
    leading = factors.scores[:, :count]
    skewness = np.einsum("ij,ij,ij->j", leading, leading, leading, dtype=float) / rows
    inflation = _inflation(factors.scores, count) if dependent else np.ones((count, rank))
    return Fluctuation(inflation * squares / (rows - 1), inflation, influence, skewness)


def _rescaling(factors: Factors, rows: slice, count: int) -> np.ndarray:
    """Σₐ vₐₖvₐⱼzₐ²: a row also moves the standard deviations that the columns are divided by."""
    shifts = np.zeros((count, rows.stop - rows.start, factors.rank), factors.scores.dtype)
    for columns in chunks(factors.dimension, shifts.shape[1]):
        squares, directions = np.square(factors.tile(rows, columns)), factors.directions[columns]
        for k in range(count):
            shifts[k] += squares @ (directions * directions[:, k, None])
    return shifts


def _inflation(scores: np.ndarray, count: int) -> np.ndarray:
    """Bartlett's 1 + 2Σρₖ(h)ρⱼ(h) up to a tenth of the rows, and at least its value for AR(1)."""
    n, rank = scores.shape
    lags = max(1, n // 10)
    leading = _autocorrelations(scores[:, :count], lags)
    inflation = np.empty((count, rank))
    for part in chunks(rank, n // 4 + 1):
        others = _autocorrelations(scores[:, part], lags)
        first = np.clip(np.outer(leading[0], others[0]), -0.9999, 0.9999)
        # A sample autocorrelation squared is 1/n on average even where the true one is 0.
        own = np.eye(count, part.stop - part.start, -part.start) * 2 * lags / n
        inflation[:, part] = np.maximum((1 + first) / (1 - first), 1 + 2 * leading.T @ others - own)
    return np.maximum(inflation, 1)


def _autocorrelations(scores: np.ndarray, lags: int) -> np.ndarray:
    """(lags, columns), from lag 1."""
    size = scipy.fft.next_fast_len(len(scores) + lags, real=True)
    power = np.abs(scipy.fft.rfft(scores, size, axis=0)) ** 2
    return scipy.fft.irfft(power, size, axis=0)[1 : lags + 1].astype(float) / (len(scores) - 1)
