"""Estimates from independent replicates, each with its Monte-Carlo standard error."""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
import scipy

CHUNK = 2**14
# Two exact routes to an eigenvector agree to about this, unless its eigenvalue is nearly tied.
ROUNDING = 1e-11


class Estimate(NamedTuple):
    value: float
    error: float


class Moments:
    """Estimates from the first four moments. Gaussian shortcuts to their errors are too small."""

    def __init__(
        self, values: np.ndarray, of: Callable[[np.ndarray], np.ndarray] = np.asarray
    ) -> None:
        """Of `of(values)`, which is taken a chunk at a time."""
        self._count = count = len(values)
        # Measured from near the mean nothing cancels, and equal values have no spread at all.
        first = of(values[:CHUNK]).astype(float)
        shift, sums = float(first[0] + np.mean(first - first[0])), np.zeros(4)
        for start in range(0, count, CHUNK):
            deviations = of(values[start : start + CHUNK]) - shift
            squares = deviations * deviations
            sums += (
                deviations.sum(),
                deviations @ deviations,
                squares @ deviations,
                squares @ squares,
            )
        a, b, c, d = (sums / count).tolist()
        self._centre, self._variance = shift + a, max(b - a**2, 0.0) * count / (count - 1)
        self._third, self._fourth = (
            c - 3 * a * b + 2 * a**3,
            d - 4 * a * c + 6 * a**2 * b - 3 * a**4,
        )

    @property
    def mean(self) -> Estimate:
        return Estimate(self._centre, sqrt(self._variance / self._count))

    @property
    def variance(self) -> Estimate:
        count = self._count
        spread = self._fourth - self._variance**2 * (count - 3) / (count - 1)
        return Estimate(self._variance, sqrt(max(spread, 0) / count))

    @property
    def sd(self) -> Estimate:
        return root(self.variance)

    @property
    def sd_over_mean(self) -> Estimate:
        """By the delta method, with the covariance that skewness puts between sd and mean."""
        centre, spread = self.mean, self.sd
        if spread.value == 0:
            return Estimate(0.0, 0.0)
        covariance, share = (
            self._third / self._count / (2 * spread.value),
            spread.value / centre.value,
        )
        error_squared = spread.error**2 + (share * centre.error) ** 2 - 2 * share * covariance
        return Estimate(share, sqrt(max(error_squared, 0)) / centre.value)


def mean(values: np.ndarray) -> Estimate:
    return Moments(values).mean


def paired_difference(values: np.ndarray, baseline: np.ndarray) -> Estimate:
    """Exactly 0 if the two differ by rounding alone."""
    gaps = values.astype(float) - baseline
    if np.linalg.norm(gaps) <= ROUNDING * np.linalg.norm(baseline.astype(float)):
        return Estimate(0.0, 0.0)
    return mean(gaps)


def ratio(totals: np.ndarray, counts: np.ndarray) -> Estimate:
    """Σ totals / Σ counts, where replicates hold varying numbers of cases; NaN if none."""
    if not counts.sum():
        return Estimate(np.nan, np.nan)
    value = float(totals.sum() / counts.sum())
    return Estimate(value, mean(totals - value * counts).error / abs(float(counts.mean())))


def root(estimate: Estimate) -> Estimate:
    """The square root, by the delta method."""
    value = sqrt(max(estimate.value, 0))
    return Estimate(value, estimate.error / (2 * value) if value else 0.0)


def quantiles(values: np.ndarray, levels: list[float]) -> list[Estimate]:
    """√(q(1 − q)/R) / density, the density read from the quantiles two such errors either side."""
    q = np.array(levels)
    step = np.sqrt(q * (1 - q) / len(values))
    low, high = np.maximum(q - 2 * step, 0), np.minimum(q + 2 * step, 1)
    places = np.array([low, q, high]) * (len(values) - 1)
    below, middle, above = np.interp(places, np.arange(len(values)), np.sort(values))
    errors = step * (above - below) / (high - low)
    return [Estimate(float(a), float(b)) for a, b in zip(middle, errors, strict=True)]


def log_slope(x: Sequence[float], estimates: list[Estimate]) -> Estimate:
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


def chance_bound(comparisons: int, replicates: int, chance: float = 0.001) -> float:
    """The gap in standard errors that the worst of so many comparisons passes by this chance."""
    return float(-scipy.special.stdtrit(replicates - 1, chance / 2 / max(comparisons, 1)))
