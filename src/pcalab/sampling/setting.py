"""One point of an experiment's grid, and what an engine returns for it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcalab.sampling.covariances import Covariance
from pcalab.sampling.distributions import Distribution
from pcalab.sampling.populations import Population
from pcalab.theory.spectrum import Spectrum


@dataclass(frozen=True, kw_only=True)
class Setting:
    dimension: int
    covariance: Covariance
    distribution: Distribution
    replicates: int
    # A replicate is `samples` vectors; the norm experiment draws one.
    samples: int = 1
    # p/n as it was asked for, where n or p was rounded to meet it.
    aspect_ratio: float = 1.0
    components: int = 1
    engine: str = "dense"

    @property
    def m(self) -> int:
        """The divisor of the sample covariance."""
        return self.samples - 1

    @property
    def gamma(self) -> float:
        return self.dimension / self.m

    @property
    def rank(self) -> int:
        """The most non-zero eigenvalues that a sample can have."""
        return min(self.m, self.dimension)

    @property
    def population(self) -> Population:
        return self.covariance.population(self.dimension)

    @property
    def spectrum(self) -> Spectrum:
        return self.population.spectrum

    @property
    def data_key(self) -> str:
        """All that defines the random draws, and nothing else."""
        parts = self.samples, self.dimension, self.covariance.key, self.distribution.label
        return " ".join(map(str, (*parts, self.engine)))

    def draw(self, rng: np.random.Generator, rows: int) -> np.ndarray:
        return self.population.colour(self.distribution.draw(rng, rows, self.dimension))

    def squared_norm_variance(self) -> float:
        trace, trace_of_square = self.spectrum.trace(), self.spectrum.trace(2)
        # Spherical laws do not need the diagonal, which is as long as the dimension.
        spherical = self.distribution.is_spherical
        diagonal = 0.0 if spherical else float(np.square(self.population.diagonal()).sum())
        return self.distribution.squared_norm_variance(trace, trace_of_square, diagonal)


class Components(NamedTuple):
    """The k leading components of R samples."""

    eigenvalues: np.ndarray  # (R, k)
    cosines: np.ndarray  # (R, k, k): true direction i with sample direction j


class Spectra(NamedTuple):
    """The eigenvalues of R samples."""

    leading: np.ndarray  # (R, k)
    smallest: np.ndarray  # (R,), of those that are not zero
    total: np.ndarray  # (R,), their sum
    total_square: np.ndarray  # (R,), the sum of their squares
    nonzero: np.ndarray  # (R,), how many are not zero
    whole: np.ndarray  # (kept, rank), descending, for the first few samples only

    @classmethod
    def of(cls, spectra: np.ndarray, count: int, kept: int) -> "Spectra":
        """From whole spectra, one a row, descending, with exact zeros."""
        nonzero = np.count_nonzero(spectra, axis=1)
        smallest = spectra[np.arange(len(spectra)), nonzero - 1]
        totals = spectra.sum(axis=1), np.square(spectra).sum(axis=1)
        return cls(spectra[:, :count].copy(), smallest, *totals, nonzero, spectra[:kept].copy())
