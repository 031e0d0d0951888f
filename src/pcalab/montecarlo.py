"""Estimates from independent replicates, each with its Monte-Carlo standard error."""

from math import sqrt
from typing import NamedTuple

import numpy as np
import scipy


class Estimate(NamedTuple):
    value: float
    error: float


def mean(values: np.ndarray) -> Estimate:
    shifted = _from_first(values)
    return Estimate(
        float(values[0] + shifted.mean()), float(shifted.std(ddof=1)) / sqrt(len(values))
    )


def ratio(totals: np.ndarray, counts: np.ndarray) -> Estimate:
    """Σ totals / Σ counts, where replicates hold varying numbers of cases; NaN if none."""
    if not counts.any():
        return Estimate(np.nan, np.nan)
    value = float(totals.sum() / counts.sum())
    return Estimate(value, mean(totals - value * counts).error / float(counts.mean()))


def variance(values: np.ndarray) -> Estimate:
    """The error uses the fourth moment: the Gaussian shortcut is too small for skewed values."""
    count = len(values)
    shifted = _from_first(values)
    squares = (shifted - shifted.mean()) ** 2
    value = float(squares.sum()) / (count - 1)
    spread = float(squares @ squares) / count - value**2 * (count - 3) / (count - 1)
    return Estimate(value, sqrt(max(spread, 0) / count))


def sd(values: np.ndarray) -> Estimate:
    return root(variance(values))


def root(estimate: Estimate) -> Estimate:
    """The square root, by the delta method."""
    value = sqrt(max(estimate.value, 0))
    return Estimate(value, estimate.error / (2 * value) if value else 0.0)


def sd_over_mean(values: np.ndarray) -> Estimate:
    """By the delta method, with the covariance that skewness puts between sd and mean."""
    centre, spread = mean(values), sd(values)
    if spread.value == 0:
        return Estimate(0.0, 0.0)
    deviations = values - centre.value
    covariance = float(deviations**2 @ deviations) / len(values) ** 2 / (2 * spread.value)
    ratio = spread.value / centre.value
    error_squared = spread.error**2 + (ratio * centre.error) ** 2 - 2 * ratio * covariance
    return Estimate(ratio, sqrt(max(error_squared, 0)) / centre.value)


def quantiles(values: np.ndarray, levels: list[float]) -> list[Estimate]:
    """√(q(1 − q)/R) / density, the density read from the quantiles two such errors either side."""
    q = np.array(levels)
    step = np.sqrt(q * (1 - q) / len(values))
    low, high = np.maximum(q - 2 * step, 0), np.minimum(q + 2 * step, 1)
    places = np.array([low, q, high]) * (len(values) - 1)
    below, middle, above = np.interp(places, np.arange(len(values)), np.sort(values))
    errors = step * (above - below) / (high - low)
    return [Estimate(float(a), float(b)) for a, b in zip(middle, errors, strict=True)]


def log_slope(x: list[float], estimates: list[Estimate]) -> Estimate:
    """The least-squares slope of log estimate on log x, for independent estimates."""
    values, errors = np.array(estimates).T
    centred = np.log(x) - np.log(x).mean()
    weights = centred / (centred @ centred)
    error = np.linalg.norm(weights * errors / values)
    return Estimate(float(weights @ np.log(values)), float(error))


def standard_errors_apart(first: Estimate, second: Estimate) -> float:
    """The difference of two independent estimates in standard errors; rounding counts as none."""
    rounding = 1e-9 * max(abs(first.value), abs(second.value)) + 1e-12
    difference = first.value - second.value
    if abs(difference) <= rounding:
        return 0.0
    return difference / max(float(np.hypot(first.error, second.error)), rounding)


def chance_bound(comparisons: int, replicates: int) -> float:
    """The gap in standard errors that the worst of so many comparisons passes once in 1,000."""
    return float(-scipy.special.stdtrit(replicates - 1, 0.0005 / max(comparisons, 1)))


def _from_first(values: np.ndarray) -> np.ndarray:
    """Equal values then have a spread of exactly zero, not one of rounding."""
    return np.subtract(values, values[0], dtype=float)
