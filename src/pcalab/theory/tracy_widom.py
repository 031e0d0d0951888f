"""The Tracy-Widom law (β = 1): the limit of the largest sample eigenvalue of white noise."""

from math import sqrt

import numpy as np
import scipy

# Properties of `cdf`, kept as constants because every setting needs them; tests derive them anew.
MEAN = -1.2065335745820
SD = sqrt(1.60778103458)
QUANTILE_95 = 0.979316053


def cdf(points: np.ndarray) -> np.ndarray:
    """F(s) = det(I − K), K(x, y) = Ai(x + y + s) on (0, ∞), by Gauss-Legendre quadrature."""
    nodes, weights = np.polynomial.legendre.leggauss(32)
    s = np.clip(np.asarray(points, dtype=float), -9, 9)[..., None, None]
    half_length = (10 - s) / 2
    kernel = scipy.special.airy(half_length * (nodes + nodes[:, None] + 2) + s)[0]
    weighted = kernel * half_length * np.sqrt(np.outer(weights, weights))
    return np.clip(np.linalg.det(np.eye(len(nodes)) - weighted), 0, 1)


def centre_and_scale(m: int, p: int) -> tuple[float, float]:
    """(largest eigenvalue − centre) / scale tends to this law (Johnstone, with Ma's halves)."""
    a, b = sqrt(m - 0.5), sqrt(p - 0.5)
    return (a + b) ** 2 / m, (a + b) * (1 / a + 1 / b) ** (1 / 3) / m
