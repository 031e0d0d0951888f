"""Weights that pull a table's far rows in, so that no few of them make a component."""

import numpy as np
import scipy

from pcalab.core.fit import pca

# Chosen: about one Gaussian row in a hundred is pulled in, and that hardly at all.
KEPT_WHOLE = 0.99
# Tuned on t rows and on outliers: the passes; the squared length, in medians, beyond which a row
# starts out pulled in; and the least ridge, as a share of the mean variance.
PASSES, FAR_AT_FIRST, LEAST_RIDGE = 3, 4, 0.1


def row_weights(values: np.ndarray, standardize: bool) -> np.ndarray:
    """From 0 to 1. Each row's distance is from all the others, so that the rows of a real cluster
    vouch for each other, while an outlier has none to do so.
    """
    n, p = values.shape
    offsets = values - np.median(values, axis=0)
    if standardize:
        offsets /= np.maximum(np.abs(offsets).mean(axis=0), 1e-300)
    lengths = np.einsum("ij,ij->i", offsets, offsets)
    del offsets
    weights = _reaching(lengths, FAR_AT_FIRST)
    for _ in range(PASSES):
        fit = pca(pulled_in(values, weights), standardize=standardize)
        ridged = fit.variances + max(LEAST_RIDGE, p / n) * fit.total_variance / p
        leverage = np.square(fit.scores) @ (1 / ridged) / (n - 1)
        shares = fit.variances / ridged
        freedom = p if p > n else shares.sum() ** 2 / np.square(shares).sum()
        far, median = scipy.special.chdtri(freedom, [1 - KEPT_WHOLE, 0.5])
        weights = _reaching(leverage / (1 - leverage) / weights**2, far / median)
    return weights


def pulled_in(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row moved towards the weighted mean, which is then their plain mean."""
    centre = weights @ values / weights.sum()
    return centre + weights[:, None] * (values - centre)


def _reaching(squared_distances: np.ndarray, most: float) -> np.ndarray:
    """Weights that leave no squared distance above `most` times the median."""
    usual = np.median(squared_distances[squared_distances > 0])
    return np.sqrt(most * usual / np.maximum(squared_distances, most * usual))
