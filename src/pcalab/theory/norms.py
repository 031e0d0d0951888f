"""The length of a standard Gaussian vector in d dimensions: the chi distribution."""

from math import exp, lgamma, log

import numpy as np


def chi_variance(d: int) -> float:
    if d < 100:
        return d - 2 * exp(2 * (lgamma((d + 1) / 2) - lgamma(d / 2)))
    # d − mean² cancels to nothing in double precision for large d; its series does not.
    return 1 / 2 - 1 / (8 * d) - 1 / (16 * d**2) + 5 / (128 * d**3) + 23 / (256 * d**4)


def chi_density(x: np.ndarray, d: int) -> np.ndarray:
    """For x > 0."""
    return np.exp((d - 1) * np.log(x) - x**2 / 2 - (d / 2 - 1) * log(2) - lgamma(d / 2))
