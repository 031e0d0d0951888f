"""Distributions of a vector with mean 0 and identity covariance."""

from dataclasses import dataclass
from math import exp, inf, lgamma, nan, sqrt

import numpy as np

from pcalab.sampling.user_code import UserFunction

KURTOSIS = {"gaussian": 3.0, "uniform": 1.8, "rademacher": 1.0, "laplace": 6.0}


@dataclass(frozen=True)
class Distribution:
    """One of KURTOSIS's names, or student_t or multivariate_t with their degrees of freedom."""

    name: str = "gaussian"
    freedom: float = inf
    # For poisson, which `Setting.draw` makes from Gaussian rows.
    mean: float = 0.0
    # A user's sampler, in which case `name` is theirs, and nothing is known of its law.
    function: UserFunction | None = None

    @property
    def label(self) -> str:
        parameter = self.mean or self.freedom
        return self.name if parameter == inf else f"{self.name}: {parameter:.12g}"

    @property
    def is_gaussian(self) -> bool:
        return self.name == "gaussian"

    @property
    def is_spherical(self) -> bool:
        return self.name in ("gaussian", "multivariate_t")

    @property
    def is_continuous(self) -> bool:
        return self.name not in ("rademacher", "poisson")

    @property
    def follows_gaussian_limits(self) -> bool:
        """Random-matrix limits need independent coordinates with a fourth moment."""
        return self.has_independent_coordinates and self.has_moment(4)

    @property
    def has_independent_coordinates(self) -> bool:
        return self.name not in ("multivariate_t", "poisson") and not self.function

    def has_moment(self, order: float) -> bool:
        return order < self.freedom

    def squared_norm_variance(self, trace: float, trace_of_square: float, diagonal: float) -> float:
        """Var(zᵀΣz), given tr Σ, tr Σ² and the sum of the squares of Σ's diagonal."""
        if self.name == "poisson":
            return nan
        if not self.has_moment(4):
            return inf
        excess = KURTOSIS[self.name] - 3 if self.name in KURTOSIS else 6 / (self.freedom - 4)
        if self.name == "multivariate_t":
            return 2 * trace_of_square + excess / 3 * (trace**2 + 2 * trace_of_square)
        variance = 2 * trace_of_square + excess * diagonal
        return variance if variance > 1e-12 * trace_of_square else 0.0

    @property
    def mean_stretch(self) -> float:
        """A spherical vector is a Gaussian one times a random factor with this mean."""
        if self.is_gaussian:
            return 1.0
        half = self.freedom / 2
        return sqrt(half - 1) * exp(lgamma(half - 0.5) - lgamma(half))

    def draw(self, rng: np.random.Generator, rows: int, dimension: int) -> np.ndarray:
        shape = (rows, dimension)
        if self.function:
            return _from_user(self.function, rng, shape)
        match self.name:
            case "gaussian" | "poisson":
                return rng.standard_normal(shape)
            case "uniform":
                # 32 bits for each number, as in R's runif; drawing 64 takes nearly twice as long.
                bits = rng.bit_generator.random_raw((rows * dimension + 1) // 2).view(np.int32)
                return bits[: rows * dimension].reshape(shape) * (sqrt(12) / 2**32)
            case "rademacher":
                return _signs(rng, shape).astype(float)
            case "laplace":
                # Three times as fast as Generator.laplace, which takes a logarithm for each.
                values = rng.exponential(sqrt(0.5), shape)
                values *= _signs(rng, shape)
            case "student_t":
                values = rng.standard_t(self.freedom, shape)
                values *= sqrt(1 - 2 / self.freedom)
            case _:
                values = rng.standard_normal(shape)
                values *= np.sqrt((self.freedom - 2) / rng.chisquare(self.freedom, (rows, 1)))
        return values


def _from_user(
    sampler: UserFunction, rng: np.random.Generator, shape: tuple[int, int]
) -> np.ndarray:
    with sampler.calling() as function:
        values = np.array(function(*shape, rng), dtype=float)
        if values.shape != shape:
            raise ValueError(f"expected shape {shape}, a row for each sample; got {values.shape}")
        if not np.all(np.abs(values) < 1e100):
            raise ValueError("expected finite numbers; got NaN, or a value beyond 1e100")
    return values


def _signs(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return 2 * rng.integers(2, size=shape, dtype=bool).view(np.int8) - 1
