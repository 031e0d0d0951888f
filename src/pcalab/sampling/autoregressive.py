"""The AR(1) covariance Σᵢⱼ = ρ^|i − j|, in time and memory linear in the dimension."""

from functools import cached_property
from math import ceil, log, pi, sqrt

import numpy as np
import scipy

from pcalab.sampling.populations import Population
from pcalab.theory.spectrum import Spectrum

# Up to here, multiplying by the whole root beats solving tridiagonal systems.
WHOLE_ROOT_DIMENSION = 1500


class AutoregressivePopulation(Population):
    """Its eigenvectors are sin(iθ + φ(θ)), i = 1 … p, where (p + 1)θ + 2φ(θ) is a multiple of π."""

    def __init__(self, dimension: int, rho: float) -> None:
        self.dimension, self.rho = dimension, rho

    @cached_property
    def spectrum(self) -> Spectrum:  # type: ignore[override]
        r = abs(self.rho)
        frequencies = self._frequencies(self.dimension)
        return Spectrum.of((1 - r**2) / ((1 - r) ** 2 + 4 * r * np.sin(frequencies / 2) ** 2))

    def directions(self, count: int) -> np.ndarray:
        theta, place = self._frequencies(count), np.arange(1, self.dimension + 1)[:, None]
        waves = np.sin(place * theta + self._phase(theta)) * (-1 if self.rho < 0 else 1) ** place
        return waves / np.linalg.norm(waves, axis=0)

    def colour(self, rows: np.ndarray) -> np.ndarray:
        if self.dimension == 1:
            return rows
        if self.dimension <= WHOLE_ROOT_DIMENSION:
            return rows @ self._root
        return self._times_root(rows)

    def diagonal(self) -> np.ndarray:
        return np.ones(self.dimension)

    def _phase(self, theta: np.ndarray) -> np.ndarray:
        r = abs(self.rho)
        return np.arctan2(r * np.sin(theta), 1 - r * np.cos(theta))

    def _frequencies(self, count: int) -> np.ndarray:
        # The equation is concave and rising in θ, so Newton's steps from the left cannot overshoot.
        r, size = abs(self.rho), self.dimension + 1
        target = pi * np.arange(1, count + 1)
        theta = (target - pi) / size
        for _ in range(100):
            slope = size - 1 + (1 - r**2) / ((1 - r) ** 2 + 4 * r * np.sin(theta / 2) ** 2)
            step = (target - size * theta - 2 * self._phase(theta)) / slope
            theta += step
            if np.all(np.abs(step) <= 1e-13 * theta):
                break
        return theta

    @cached_property
    def _root(self) -> np.ndarray:
        root = self._times_root(np.eye(self.dimension))
        # Entries far from the diagonal would be subnormal, which slows every product.
        return np.where(np.abs(root) < 1e-30, 0, root)

    def _times_root(self, rows: np.ndarray) -> np.ndarray:
        """Σ^½ = A^−½ for the tridiagonal A = Σ⁻¹, as a weighted sum of (A + shift)⁻¹.

        The quadrature is Hale, Higham and Trefethen's (2008), with nodes for double precision.
        """
        r, special = abs(self.rho), scipy.special
        diagonal = np.full(self.dimension, (1 + r**2) / (1 - r**2))
        diagonal[[0, -1]] = 1 / (1 - r**2)
        beside = np.full(self.dimension - 1, -self.rho / (1 - r**2))
        lowest = (1 - r) / (1 + r)
        nodes = ceil(1.8 * (3 - 2 * log(lowest)))
        period = special.ellipkm1(lowest**2)
        sn, cn, dn, _ = special.ellipj((np.arange(nodes) + 0.5) * period / nodes, 1 - lowest**2)
        weights = 2 * period * sqrt(lowest) / (pi * nodes) * dn / cn**2
        total = np.zeros_like(rows)
        for shift, weight in zip(lowest * (sn / cn) ** 2, weights, strict=True):
            total += weight * scipy.linalg.lapack.dptsv(diagonal + shift, beside, rows.T)[2].T
        return total
