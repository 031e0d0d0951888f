"""Orthonormal bases, along which a population's eigenvalues can be laid."""

from abc import ABC, abstractmethod

import numpy as np
import scipy

from pcalab.sampling.streams import stream

# Past this size, it takes too long to go through all the vectors of a basis.
MAX_LISTED = 5000


class Basis(ABC):
    def __init__(self, size: int) -> None:
        self.size = size

    @abstractmethod
    def vectors(self, places: np.ndarray) -> np.ndarray:
        """(size, len(places)): those basis vectors, in columns."""

    def weighted_squares(self, weights: np.ndarray) -> np.ndarray:
        """Σₖ weightₖ vectorₖ², over the first few vectors."""
        return np.square(self.vectors(np.arange(len(weights)))) @ weights


class FastBasis(Basis):
    """One that rows can be turned into, and back, with no size × size matrix."""

    @abstractmethod
    def coordinates(self, rows: np.ndarray) -> np.ndarray:
        """May overwrite `rows`."""

    @abstractmethod
    def combined(self, coordinates: np.ndarray) -> np.ndarray:
        """The inverse of `coordinates`. May overwrite them."""

    def vectors(self, places: np.ndarray) -> np.ndarray:
        picks = np.zeros((len(places), self.size))
        picks[np.arange(len(places)), places] = 1
        return self.combined(picks).T


class Axes(FastBasis):
    def coordinates(self, rows: np.ndarray) -> np.ndarray:
        return rows

    def combined(self, coordinates: np.ndarray) -> np.ndarray:
        return coordinates

    def weighted_squares(self, weights: np.ndarray) -> np.ndarray:
        return np.pad(weights, (0, self.size - len(weights)))


class Cosines(FastBasis):
    """The DCT-II basis. Its first vector is constant."""

    def coordinates(self, rows: np.ndarray) -> np.ndarray:
        return scipy.fft.dct(rows, norm="ortho", overwrite_x=True)

    def combined(self, coordinates: np.ndarray) -> np.ndarray:
        return scipy.fft.idct(coordinates, norm="ortho", overwrite_x=True)

    def weighted_squares(self, weights: np.ndarray) -> np.ndarray:
        # cos² = (1 + cos 2x)/2 turns the sum over waves into one Fourier transform.
        turned = weights * np.exp(1j * np.pi * np.arange(len(weights)) / self.size)
        return (weights.sum() - weights[0]) / self.size + np.fft.ifft(turned, self.size).real


class Scrambled(FastBasis):
    """Two rounds of cosines with random signs, and a shuffle between: much like a uniform draw."""

    def __init__(self, size: int, key: str) -> None:
        super().__init__(size)
        rng, self._waves = stream(key), Cosines(size)
        self._signs, self._order = rng.choice([-1.0, 1.0], (2, size)), rng.permutation(size)
        self._undone = np.argsort(self._order)

    def coordinates(self, rows: np.ndarray) -> np.ndarray:
        halfway = self._waves.coordinates(rows * self._signs[0]).take(self._order, axis=1)
        return self._waves.coordinates(halfway * self._signs[1])

    def combined(self, coordinates: np.ndarray) -> np.ndarray:
        halfway = self._waves.combined(coordinates)
        halfway *= self._signs[1]
        rows = self._waves.combined(halfway.take(self._undone, axis=1))
        rows *= self._signs[0]
        return rows

    def weighted_squares(self, weights: np.ndarray) -> np.ndarray:
        """NaN where the basis is too large to go through."""
        if self.size > MAX_LISTED:
            return np.full(self.size, np.nan)
        parts = np.array_split(np.arange(len(weights)), 1 + len(weights) // 256)
        return np.sum([np.square(self.vectors(part)) @ weights[part] for part in parts], axis=0)


class Uniform(Basis):
    """A draw from all bases or, with `first` columns given, from those that begin with them."""

    def __init__(self, size: int, key: str, first: np.ndarray | None = None) -> None:
        super().__init__(size)
        self._key, self._first = key, np.empty((size, 0)) if first is None else first

    def vectors(self, places: np.ndarray) -> np.ndarray:
        # One vector after another, so that asking for more leaves the earlier ones as they are.
        lacking = max(0, places.max() + 1 - self._first.shape[1])
        drawn = stream(self._key).standard_normal((lacking, self.size)).T
        frame, triangle = np.linalg.qr(np.hstack([self._first, drawn]))
        return (frame * np.sign(np.diag(triangle)))[:, places]
