"""What can make a few rows count for too much: one that is far out, or copies."""

import numpy as np
import scipy

from pcalab.trust.factors import Factors, chunks

# Chosen: fewer rows say nothing of their own errors.
FEWEST_ROWS = 8
# Chosen for speed: every eigenvalue is needed, at a cost of the cube of this.
MAX_RANK = 3000
# Tuned on outliers and on real tables: up to this share of a component, the errors allow for a row.
DOMINANT_SHARE = 0.4
# Chosen: it takes so many different rows that repeat, as a count and as a share; one or two may be
# common values, such as all zeros.
FEWEST_REPEATED, SHARE_REPEATED = 3, 0.02


def dominating_row(factors: Factors, count: int) -> tuple[int, int] | None:
    """The first component that one row makes, and that row, both from 0."""
    n = factors.samples
    shares = np.square(factors.scores[:, :count]) / factors.freedom
    # The second bound is what the largest of n Gaussian rows reaches in one table of a hundred.
    dominated = shares.max(axis=0) > max(DOMINANT_SHARE, scipy.special.chdtri(1, 0.01 / n) / n)
    if not dominated.any():
        return None
    component = int(dominated.argmax())
    return component, int(shares[:, component].argmax())


def distinct_rows(values: np.ndarray) -> np.ndarray | None:
    """The first of each set of equal rows, if many repeat in full and not by chance.

    Rows of a few rating scales repeat by chance; but then others agree in half their columns.
    """
    n, p = values.shape
    weights = np.random.default_rng(0).integers(2**63, size=p, dtype=np.uint64) * 2 + 1
    halves = np.zeros((2, n), np.uint64)
    for rows in chunks(n, p):
        bits = np.ascontiguousarray(values[rows] + 0.0).view(np.uint64)
        mixed = (bits ^ (bits >> np.uint64(32))) * weights
        halves[:, rows] = mixed[:, ::2].sum(axis=1), mixed[:, 1::2].sum(axis=1)
    _, first, counts = np.unique(halves.sum(axis=0), return_index=True, return_counts=True)
    repeated = np.sum(counts > 1)
    if repeated < max(FEWEST_REPEATED, SHARE_REPEATED * len(first)):
        return None
    half_alike = len(first) - max(len(np.unique(half[first])) for half in halves)
    return np.sort(first) if 2 * half_alike < repeated else None
