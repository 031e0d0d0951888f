"""The one-factor model, which is often mistaken for the first principal component."""

import numpy as np

from pcalab.core.eigen import leading_eigenpairs
from pcalab.core.fit import signed

MAX_ITERATIONS = 2000


def one_factor_loadings(covariance: np.ndarray) -> np.ndarray | None:
    """f such that ffᵀ best fits the entries off the diagonal, by iterated principal-axis factoring.

    None where there is no proper answer: under three variables, no convergence, a factor that
    fewer than three variables load on, or one that would explain more than a variable's variance.
    """
    variances = np.diag(covariance)
    reduced = covariance.copy()
    for _ in range(MAX_ITERATIONS):
        value, vector = leading_eigenpairs(reduced, 1)
        loadings = signed(vector)[:, 0] * np.sqrt(max(value[0], 0))
        common = loadings**2
        if np.all(np.abs(common - np.diag(reduced)) <= 1e-13 * variances.max()):
            identified = np.count_nonzero(common > 1e-9 * variances) >= 3
            return loadings if identified and np.all(common <= variances * (1 + 1e-9)) else None
        np.fill_diagonal(reduced, common)
    return None
