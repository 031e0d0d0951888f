"""The limit of the sample eigenvalues of white noise of variance 1."""

from math import sqrt

import numpy as np


def edges(gamma: float) -> tuple[float, float]:
    """The ends of the non-zero part."""
    return (1 - sqrt(gamma)) ** 2, (1 + sqrt(gamma)) ** 2


def density(x: np.ndarray, gamma: float) -> np.ndarray:
    """For x > 0. For γ > 1 it integrates to 1/γ; the rest is a mass at zero."""
    low, high = edges(gamma)
    return np.sqrt(np.maximum((high - x) * (x - low), 0)) / (2 * np.pi * gamma * x)
