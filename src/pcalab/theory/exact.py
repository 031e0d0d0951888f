"""Laws of sample components that hold at every sample size."""

from functools import cache
from math import log, sqrt
from typing import NamedTuple

import numpy as np
import scipy


class PlaneMoments(NamedTuple):
    """For components 1 and 2; both have the same overlap."""

    eigenvalue_means: list[float]
    eigenvalue_sds: list[float]
    overlap_mean: float


def random_angle_quantile(level: float, p: int) -> float:
    """In degrees, between a fixed line and a uniformly random one: cos² is Beta(½, (p − 1)/2)."""
    overlap = scipy.special.betaincinv(0.5, (p - 1) / 2, 1 - level)
    return float(np.degrees(np.arccos(np.sqrt(overlap))))


def plane_moments(first: float, second: float, m: int) -> PlaneMoments:
    """Gaussian data in two dimensions with population eigenvalues first ≥ second, by quadrature.

    A white 2×2 Wishart matrix is (T/2)·[[1 + ρ cos φ, ρ sin φ], [ρ sin φ, 1 − ρ cos φ]], with
    T ~ χ²(2m), φ uniform and (1 − ρ²)^((m − 1)/2) = exp(−radius²) uniform, all independent.
    """
    # The sample eigenvalues tie at one point, where the overlap jumps: the rule is split there.
    tie = min(
        3.0, sqrt((m - 1) / 2 * abs(log(4 * first * second / (first + second) ** 2 + 1e-300)))
    )
    nodes, rule = _legendre()
    radius = np.append(tie * nodes, tie + (6 - tie) * nodes)[:, None]
    phi = np.pi * nodes
    weights = (
        np.outer(np.append(tie * rule, (6 - tie) * rule), rule) * 2 * radius * np.exp(-(radius**2))
    )
    rho = np.sqrt(-np.expm1(-2 * radius**2 / (m - 1))) if m > 1 else np.ones_like(radius)
    a, b = first * (1 + rho * np.cos(phi)), second * (1 - rho * np.cos(phi))
    gap = np.hypot(a - b, 2 * np.sqrt(first * second) * rho * np.sin(phi))
    means, sds = [], []
    for shape in ((a + b + gap) / 2, (a + b - gap) / 2):
        mean = float(np.sum(weights * shape))
        variance = float(np.sum(weights * (shape - mean) ** 2))
        means.append(mean)
        sds.append(float(np.sqrt(variance + (variance + mean**2) / m)))
    cosine = np.divide(a - b, gap, out=np.zeros_like(gap), where=gap > 0)
    return PlaneMoments(means, sds, float(np.sum(weights * (1 + cosine) / 2)))


@cache
def _legendre() -> tuple[np.ndarray, np.ndarray]:
    """Nodes and weights on (0, 1)."""
    nodes, weights = scipy.special.roots_legendre(100)
    return (nodes + 1) / 2, weights / 2
