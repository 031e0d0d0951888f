"""The cases where the verdicts are known to fail, and so are withheld."""

import numpy as np
import scipy

from pcalab.trust.factors import Factors, chunks

FEWEST_ROWS = 8
FEWEST_EFFECTIVE_ROWS = 15
# Every eigenvalue is needed, at a cost of the cube of this.
MAX_RANK = 3000


def dominating_row(factors: Factors, count: int) -> tuple[int, int] | None:
    """The first component that one row makes, and that row, both from 0."""
    n = factors.samples
    shares = np.square(factors.scores[:, :count]) / factors.freedom
    # The second bound is what the largest of n Gaussian rows reaches in one table of a hundred.
    dominated = shares.max(axis=0) > max(0.25, scipy.special.chdtri(1, 0.01 / n) / n)
    if not dominated.any():
        return None
    component = int(dominated.argmax())
    return component, int(shares[:, component].argmax())


def wanders(values: np.ndarray) -> bool:
    """Whether the rows drift like a random walk, whose components look real and are not."""
    phi = persistence(values)
    return bool(phi > 0.4 and len(values) * (1 - phi**2) / (1 + phi**2) < FEWEST_EFFECTIVE_ROWS)


def persistence(values: np.ndarray, order: np.ndarray | slice = slice(None)) -> float:
    """The columns' median correlation with the row before, with the rows in this order."""
    columns = values[order, :: -(-values.shape[1] // (2 + 2_000_000 // len(values)))]
    centred = columns - columns.mean(axis=0)
    squares = np.einsum("ij,ij->j", centred, centred)
    lagged = np.einsum("ij,ij->j", centred[1:], centred[:-1])
    return float(np.median(lagged[squares > 0] / squares[squares > 0])) if squares.any() else 0.0


def has_copied_rows(values: np.ndarray) -> bool:
    """Whether many rows repeat in full, and not by chance.

    Rows of a few rating scales repeat by chance; but then far more agree in half their columns.
    """
    n, p = values.shape
    weights = np.random.default_rng(0).integers(2**63, size=p, dtype=np.uint64) * 2 + 1
    halves = np.zeros((2, n), np.uint64)
    for rows in chunks(n, p):
        bits = np.ascontiguousarray(values[rows] + 0.0).view(np.uint64)
        mixed = (bits ^ (bits >> np.uint64(32))) * weights
        halves[:, rows] = mixed[:, ::2].sum(axis=1), mixed[:, 1::2].sum(axis=1)
    counts = np.unique(halves.sum(axis=0), return_counts=True)[1]
    if p == 1 or np.sum(counts > 1) < max(3, 0.05 * len(counts)):
        return False
    return min(_pairs(np.unique(half, return_counts=True)[1]) for half in halves) < 1.5 * _pairs(
        counts
    )


def _pairs(counts: np.ndarray) -> float:
    return float(counts @ (counts - 1.0))
