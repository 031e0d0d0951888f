"""What can be wrong with a sample beyond its distribution."""

from math import sqrt

import numpy as np
import scipy

# An outlying row is an ordinary one times this.
OUTLIER_FACTOR = 10
# The log of a count's rate is this times a Gaussian coordinate.
LOG_RATE_SCALE = 0.5


def with_autocorrelation(rows: np.ndarray, phi: float) -> np.ndarray:
    """Each column as a stationary AR(1) series with these innovations, and the same variance."""
    if not phi:
        return rows
    rows[1:] *= sqrt(1 - phi**2)
    bands = np.array([np.ones(len(rows)), np.full(len(rows), -phi)])
    return scipy.linalg.lapack.dtbtrs(bands, rows, uplo="L")[0]


def with_outliers(rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    rows[rng.choice(len(rows), count, replace=False)] *= OUTLIER_FACTOR
    return rows


def counts(
    latent: np.ndarray, variances: np.ndarray, mean: float, rng: np.random.Generator
) -> np.ndarray:
    """Poisson counts with log-normal rates of this mean, less that mean."""
    rates = mean * np.exp(LOG_RATE_SCALE * latent - LOG_RATE_SCALE**2 * variances / 2)
    return rng.poisson(np.minimum(rates, 1e15)) - mean


def covariance_of_counts(latent: np.ndarray, mean: float) -> np.ndarray:
    return mean * np.eye(len(latent)) + mean**2 * np.expm1(LOG_RATE_SCALE**2 * latent)
