"""One point of an experiment's grid, and what an engine returns for it."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pcalab.sampling import rows
from pcalab.sampling.covariances import Covariance
from pcalab.sampling.distributions import Distribution
from pcalab.sampling.methods import Method
from pcalab.sampling.populations import MatrixPopulation, Population
from pcalab.theory.spectrum import Spectrum

MAX_WHOLE_MATRIX, MAX_LATENT_VARIANCE = 2000, 30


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
    autocorrelation: float = 0.0
    outliers: int = 0
    # The first column is multiplied by this and the last by 1, in even ratios between.
    column_scales: float = 1.0
    standardize: bool = False
    method: Method = field(default_factory=Method)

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
    def is_plain(self) -> bool:
        """Whether the rows are independent draws from the named covariance, as in theory."""
        return not self.autocorrelation and not self.outliers and self.column_scales == 1

    @property
    def is_banded(self) -> bool:
        """Whether it is drawn from the banded model, and not as a table."""
        return self.engine == "reduced" and self.covariance.spikes is not None

    @property
    def has_theory(self) -> bool:
        return self.is_plain and self.method.is_pca and not self.distribution.function

    @property
    def user_label(self) -> str:
        """Names the user's functions that it calls, if any."""
        return " with ".join(
            each.label for each in (self.method, self.distribution) if each.function
        )

    @property
    def population(self) -> Population:
        """What is drawn first, before any counts or column scales."""
        return self.covariance.population(self.dimension)

    @property
    def truth(self) -> Population:
        """What PCA estimates: the covariance without outliers, or its correlation."""
        if not self._changes_covariance:
            return self.population
        return _changed(
            self.covariance,
            self.dimension,
            self.distribution.mean,
            self.column_scales,
            self.standardize,
        )

    @property
    def spectrum(self) -> Spectrum:
        return self.truth.spectrum

    @property
    def data_key(self) -> str:
        """All that defines the random draws, and nothing else."""
        parts = self.samples, self.dimension, self.covariance.key, self.distribution.label
        faults = () if self.is_plain else (self.autocorrelation, self.outliers, self.column_scales)
        return " ".join(map(str, (*parts, self.engine, *faults)))

    def check(self) -> None:
        self.covariance.check_dimension(self.dimension)
        if self._changes_covariance and self.dimension > MAX_WHOLE_MATRIX:
            raise ValueError(
                f"dimension: found {self.dimension:,}, but poisson and column_scales allow at "
                f"most {MAX_WHOLE_MATRIX:,}"
            )
        if self.distribution.mean and self.population.diagonal().max() > MAX_LATENT_VARIANCE:
            raise ValueError(
                "distribution: poisson needs a covariance with variances up to "
                f"{MAX_LATENT_VARIANCE}"
            )
        if 2 * self.outliers > self.samples:
            raise ValueError(
                f"outliers: found {self.outliers}, more than half of {self.samples} samples"
            )
        if self.standardize and not self.population.diagonal().min() > 1e-12:
            raise ValueError("standardize: this covariance has a variable of no variance")

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        values = self.distribution.draw(rng, count, self.dimension)
        if self.autocorrelation:
            values = rows.with_autocorrelation(values, self.autocorrelation)
        values = self.population.colour(values)
        if self.distribution.mean:
            values = rows.counts(values, self.population.diagonal(), self.distribution.mean, rng)
        if self.column_scales != 1:
            values *= np.geomspace(self.column_scales, 1, self.dimension)
        return rows.with_outliers(values, self.outliers, rng) if self.outliers else values

    @property
    def _changes_covariance(self) -> bool:
        return bool(self.distribution.mean or self.column_scales != 1 or self.standardize)

    def squared_norm_variance(self) -> float:
        trace, trace_of_square = self.spectrum.trace(), self.spectrum.trace(2)
        # Spherical laws do not need the diagonal, which is as long as the dimension.
        spherical = self.distribution.is_spherical
        diagonal = 0.0 if spherical else float(np.square(self.population.diagonal()).sum())
        return self.distribution.squared_norm_variance(trace, trace_of_square, diagonal)


@lru_cache(maxsize=2)
def _changed(
    covariance: Covariance, p: int, mean_count: float, scales: float, standardize: bool
) -> Population:
    root = covariance.population(p).colour(np.eye(p))
    matrix = rows.covariance_of_counts(root @ root, mean_count) if mean_count else root @ root
    factors = 1 / np.sqrt(np.diag(matrix)) if standardize else np.geomspace(scales, 1, p)
    return MatrixPopulation(matrix * np.outer(factors, factors))


class Components(NamedTuple):
    """The k leading components of R samples."""

    eigenvalues: np.ndarray  # (R, k)
    cosines: np.ndarray  # (R, k, k): true direction i with sample direction j
    # The same with an orthonormal basis of the sample directions' span, if they may be oblique.
    span_cosines: np.ndarray | None = None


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
