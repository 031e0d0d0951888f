"""Covariance matrices Σ of a given dimension, held in the form that their structure allows."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import scipy

from pcalab.core.fit import pca_from_covariance
from pcalab.theory.spectrum import Spectrum


class Population(ABC):
    dimension: int
    spectrum: Spectrum

    @abstractmethod
    def directions(self, count: int) -> np.ndarray:
        """(p, count) true principal directions; under a tie, a fixed choice."""

    @abstractmethod
    def colour(self, rows: np.ndarray) -> np.ndarray:
        """`rows` times Σ's symmetric root. May overwrite `rows`."""

    @abstractmethod
    def diagonal(self) -> np.ndarray:
        """The variance of each coordinate."""


class CosinePopulation(Population):
    """Eigenvalues `leading` along cosine waves over the first `support` coordinates, else `rest`.

    The waves are the orthonormal DCT-II basis: the first is flat, and each touches the whole
    support, so that no direction lies along a coordinate axis.
    """

    def __init__(
        self, dimension: int, leading: np.ndarray, rest: float = 1.0, support: int | None = None
    ) -> None:
        self.dimension, self.leading, self.rest = dimension, leading, rest
        self.support = support or dimension
        self.spectrum = Spectrum.of(leading, rest, dimension - len(leading))

    def directions(self, count: int) -> np.ndarray:
        spare = min(count, self.dimension - len(self.leading))
        values = np.append(self.leading, np.full(spare, self.rest))
        return self._waves(np.argsort(-values, kind="stable")[:count])

    def colour(self, rows: np.ndarray) -> np.ndarray:
        count = len(self.leading)
        if count:
            stretch = np.sqrt(self.leading / self.rest) - 1
            if count * self.support <= 2**16 or count <= 4:
                waves = self._leading_waves
                # BLAS adds the product in place, with no temporary as large as the sample.
                weights = rows @ waves * stretch
                rows = scipy.linalg.blas.dgemm(
                    1.0, waves, weights.T, 1.0, rows.T, overwrite_c=True
                ).T
            else:
                part = rows[:, : self.support]
                weights = scipy.fft.dct(part, norm="ortho")
                weights[:, :count] *= 1 + stretch
                part[:] = scipy.fft.idct(weights, norm="ortho", overwrite_x=True)
        if self.rest != 1:
            rows *= np.sqrt(self.rest)
        return rows

    def diagonal(self) -> np.ndarray:
        diagonal = np.full(self.dimension, self.rest)
        if len(self.leading):
            # cos² = (1 + cos 2x)/2 turns the sum over waves into one Fourier transform.
            size, excess = self.support, self.leading - self.rest
            turned = excess * np.exp(1j * np.pi * np.arange(len(excess)) / size)
            diagonal[:size] += (excess.sum() - excess[0]) / size + np.fft.ifft(turned, size).real
        return diagonal

    @cached_property
    def _leading_waves(self) -> np.ndarray:
        return self._waves(np.arange(len(self.leading)))

    def _waves(self, frequencies: np.ndarray) -> np.ndarray:
        """Past the support's own size, the coordinate axes outside it."""
        waves = np.zeros((self.dimension, len(frequencies)))
        phases = np.pi * (np.arange(self.support) + 0.5) / self.support
        for wave, frequency in zip(waves.T, frequencies, strict=True):
            if frequency >= self.support:
                wave[frequency] = 1
            else:
                height = np.sqrt((2 if frequency else 1) / self.support)
                wave[: self.support] = height * np.cos(frequency * phases)
        return waves


class MatrixPopulation(Population):
    """Any covariance matrix, given whole."""

    def __init__(self, matrix: np.ndarray) -> None:
        fit = pca_from_covariance(matrix)
        self.dimension, self._directions = len(matrix), fit.directions
        self._diagonal = np.diag(matrix)
        values = fit.variances.copy()
        rounding = 10 * len(values) * np.finfo(float).eps * values[0]
        values[values <= rounding] = 0
        # Eigenvalues that differ by rounding alone are a tie.
        group = np.cumsum(np.append(0, -np.diff(values) > rounding))
        self._values = (np.bincount(group, values) / np.bincount(group))[group]
        self.spectrum = Spectrum.of(self._values)

    def directions(self, count: int) -> np.ndarray:
        return self._directions[:, :count]

    def colour(self, rows: np.ndarray) -> np.ndarray:
        return rows @ self._root

    def diagonal(self) -> np.ndarray:
        return self._diagonal

    @cached_property
    def _root(self) -> np.ndarray:
        return self._directions * np.sqrt(self._values) @ self._directions.T
