"""Covariance matrices Σ of a given dimension, held in the form that their structure allows."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import scipy

from pcalab.core.fit import pca_from_covariance
from pcalab.sampling.bases import Basis, FastBasis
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

    def colour_spherical(self, rows: np.ndarray) -> np.ndarray:
        """For rows whose law no rotation changes, so that any root of Σ will do."""
        return self.colour(rows)

    def matrix(self) -> np.ndarray:
        root = self.colour(np.eye(self.dimension))
        return root.T @ root


class EigenPopulation(Population):
    """Eigenvalues `leading` along the first vectors of a basis, and `rest` along all others.

    The basis may cover only the first coordinates; the further directions are then the axes.
    """

    def __init__(self, dimension: int, basis: Basis, leading: np.ndarray, rest: float = 1) -> None:
        self.dimension, self.basis, self.leading, self.rest = dimension, basis, leading, rest
        self.spectrum = Spectrum.of(leading, rest, dimension - len(leading))
        # Products with a few vectors, or with short ones, beat a fast transform.
        self._few = len(leading) * basis.size <= 2**16 or len(leading) <= 4

    def directions(self, count: int) -> np.ndarray:
        spare = min(count, self.dimension - len(self.leading))
        values = np.append(self.leading, np.full(spare, self.rest))
        return self._vectors(np.argsort(-values, kind="stable")[:count])

    def colour(self, rows: np.ndarray) -> np.ndarray:
        return self._coloured(rows, spherical=False)

    def colour_spherical(self, rows: np.ndarray) -> np.ndarray:
        return self._coloured(rows, spherical=True)

    def diagonal(self) -> np.ndarray:
        diagonal = np.full(self.dimension, float(self.rest))
        if len(self.leading):
            diagonal[: self.basis.size] += self.basis.weighted_squares(self.leading - self.rest)
        return diagonal

    def _coloured(self, rows: np.ndarray, spherical: bool) -> np.ndarray:
        stretch, basis = np.sqrt(self.leading / self.rest), self.basis
        if isinstance(basis, FastBasis) and not self._few:
            part = rows[:, : basis.size]
            weights = part if spherical else basis.coordinates(part)
            weights[:, : len(stretch)] *= stretch
            part[:] = basis.combined(weights)
        elif len(stretch):
            vectors = self._leading_vectors
            weights = rows @ vectors * (stretch - 1)
            # BLAS adds the product in place, with no temporary as large as the sample.
            rows = scipy.linalg.blas.dgemm(1, vectors, weights.T, 1, rows.T, overwrite_c=True).T
        if self.rest != 1:
            rows *= np.sqrt(self.rest)
        return rows

    @cached_property
    def _leading_vectors(self) -> np.ndarray:
        return self._vectors(np.arange(len(self.leading)))

    def _vectors(self, places: np.ndarray) -> np.ndarray:
        vectors, inside = np.zeros((self.dimension, len(places))), places < self.basis.size
        if inside.any():
            vectors[: self.basis.size, inside] = self.basis.vectors(places[inside])
        vectors[places[~inside], ~inside] = 1
        return vectors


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
