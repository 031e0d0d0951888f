"""The usual tools, for comparison."""

from typing import NamedTuple

import numpy as np

from pcalab.core.fit import pca, principal_variances

HORN_DRAWS, RESAMPLES = 19, 39


class Bootstrap(NamedTuple):
    low: np.ndarray
    high: np.ndarray
    # (resamples, k, k): squared cosines of the sample's directions with each resample's.
    squared_cosines: np.ndarray


def horn(values: np.ndarray, standardize: bool, rng: np.random.Generator) -> int:
    """Parallel analysis: how many eigenvalues in turn beat those of 19 tables of noise."""
    spread = values.std(axis=0, ddof=1)
    nulls = [
        principal_variances(rng.standard_normal(values.shape) * spread, standardize)
        for _ in range(HORN_DRAWS)
    ]
    return int(np.cumprod(principal_variances(values, standardize) > np.max(nulls, axis=0)).sum())


def bootstrap(
    values: np.ndarray, standardize: bool, rng: np.random.Generator, count: int
) -> Bootstrap:
    """The percentile interval, which for 39 resamples runs from the lowest to the highest."""
    fit, variances, cosines = pca(values, count, standardize), [], []
    for _ in range(RESAMPLES):
        resample = values[rng.integers(len(values), size=len(values))]
        varying = np.ptp(resample, axis=0) > 0
        try:
            again = pca(resample[:, varying], count, standardize)
        except ValueError:
            continue
        variances.append(again.variances)
        cosines.append(fit.directions[varying, :count].T @ again.directions)
    return Bootstrap(np.min(variances, axis=0), np.max(variances, axis=0), np.square(cosines))
