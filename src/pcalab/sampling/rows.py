"""What can be wrong with a sample beyond its distribution."""

from itertools import accumulate
from math import sqrt

import numpy as np
import scipy

# An outlying row is an ordinary one times this.
OUTLIER_FACTOR = 10
# The log of a count's rate is this times a Gaussian coordinate.
LOG_RATE_SCALE = 0.5
# How much of a day's variance carries on to the next, as is usual for shares; and the days that
# are run before the first row.
PERSISTENCE, RUN_IN = 0.98, 500


def with_autocorrelation(rows: np.ndarray, phi: float) -> np.ndarray:
    """Each column as a stationary AR(1) series with these innovations, and the same variance."""
    if not phi:
        return rows
    rows[1:] *= sqrt(1 - phi**2)
    bands = np.array([np.ones(len(rows)), np.full(len(rows), -phi)])
    return scipy.linalg.lapack.dtbtrs(bands, rows, uplo="L")[0]


def with_drift(rows: np.ndarray, steps: np.ndarray, share: float) -> np.ndarray:
    """A random walk makes this share of the sample's variance, on average."""
    return sqrt(1 - share) * rows + sqrt(6 * share / (len(rows) + 1)) * steps.cumsum(axis=0)


def subjects(rows: int, count: int) -> np.ndarray:
    """They take turns, so that neighbouring rows show nothing of them."""
    return np.arange(rows) % count


def with_subjects(rows: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Half of the variance lies between the subjects, who have these levels."""
    return (rows + levels[subjects(len(rows), len(levels))]) / sqrt(2)


def with_volatility(
    rows: np.ndarray,
    direction: np.ndarray,
    variance: float,
    response: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Along this direction, where they have this variance, the rows become a GARCH(1, 1)."""
    scores = rows @ direction
    shocks = np.append(rng.standard_normal(RUN_IN), scores / sqrt(variance))
    growths = PERSISTENCE + response * (shocks[:-1] ** 2 - 1)
    variances = accumulate(growths, lambda last, by: 1 - PERSISTENCE + by * last, initial=1.0)
    return rows + np.outer(scores * (np.sqrt(list(variances)[RUN_IN:]) - 1), direction)


def with_gaps(rows: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """None in the first column. They are likelier in later columns, and where the first is high."""
    n, p = rows.shape
    by_row = np.linspace(0.25, 1.75, n)[np.argsort(np.argsort(rows[:, 0]))]
    by_column = np.append(0, 0.5 + (np.arange(p - 1) + 0.5) / (p - 1))
    return np.where(rng.random((n, p)) < share * np.outer(by_row, by_column), np.nan, rows)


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
