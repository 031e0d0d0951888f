"""The laws of a row. To add one, subclass `Distribution` and list it in `DISTRIBUTIONS`."""

from dataclasses import dataclass, field
from math import exp, inf, lgamma, log, nan, sqrt
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from pcalab.sampling import rows
from pcalab.sampling.functions import Function, ReplicateFailure, Unusable

if TYPE_CHECKING:
    from pcalab.sampling.setting import Setting

MAX_LATENT_VARIANCE = 30


@dataclass(frozen=True)
class Distribution:
    """By default nothing is known of it, and so it gets no theory."""

    parameter: float | None = None

    name: ClassVar[str]
    title: ClassVar[str]
    # For one with a parameter: its bounds, as pydantic names them, and what an axis calls it.
    bounds: ClassVar[dict[str, Any]] = {}
    parameter_title: ClassVar[str] = ""

    has_theory: ClassVar[bool] = False
    is_gaussian: ClassVar[bool] = False
    is_spherical: ClassVar[bool] = False
    is_continuous: ClassVar[bool] = True
    has_independent_coordinates: ClassVar[bool] = False
    # Whether the rows' covariance is other than the named one; see `covariance_of`.
    changes_covariance: ClassVar[bool] = False

    @property
    def family(self) -> str:
        return self.name

    @property
    def options(self) -> dict[str, Any]:
        return {} if self.parameter is None else {self.name: self.parameter}

    @property
    def label(self) -> str:
        return self.name if self.parameter is None else f"{self.name}: {self.parameter:.12g}"

    @property
    def key(self) -> str:
        return self.label

    @property
    def function(self) -> Function | None:
        return None

    @property
    def follows_gaussian_limits(self) -> bool:
        """Random-matrix limits need independent coordinates with a fourth moment."""
        return self.has_independent_coordinates and self.has_moment(4)

    def has_moment(self, order: float) -> bool:
        return True

    def check(self, setting: "Setting") -> None:
        """Raises ValueError for a setting that it cannot serve."""

    def white(self, rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        """Rows of mean 0 and identity covariance."""
        raise NotImplementedError

    def sample(self, setting: "Setting", rng: np.random.Generator, count: int) -> np.ndarray:
        return self._coloured(setting, self.white(rng, (count, setting.dimension)))

    def covariance_of(self, setting: "Setting") -> np.ndarray:
        return setting.population.matrix()

    def squared_norm_variance(self, setting: "Setting") -> float:
        return nan

    def stretch_moment(self, order: int) -> float:
        """A spherical vector is a Gaussian one times a random factor, with these moments."""
        return nan

    def _coloured(self, setting: "Setting", white: np.ndarray) -> np.ndarray:
        white, population = (
            rows.with_autocorrelation(white, setting.autocorrelation),
            setting.population,
        )
        return population.colour_spherical(white) if self.is_spherical else population.colour(white)


class Independent(Distribution):
    """Independent coordinates of variance 1, times Σ^½."""

    has_theory = has_independent_coordinates = True
    kurtosis: Any

    def squared_norm_variance(self, setting: "Setting") -> float:
        variance = gaussian = 2 * setting.spectrum.trace(2)
        if self.kurtosis != 3:
            variance += (self.kurtosis - 3) * float(np.square(setting.population.diagonal()).sum())
        return 0.0 if variance <= 1e-12 * gaussian else variance


class Gaussian(Independent):
    name, title, kurtosis = "gaussian", "Gaussian", 3
    is_gaussian = is_spherical = True

    def white(self, rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        return rng.standard_normal(shape)

    def stretch_moment(self, order: int) -> float:
        return 1.0


class Uniform(Independent):
    name, title, kurtosis = "uniform", "uniform", 1.8

    def white(self, rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        # 32 bits for each number, as in R's runif; drawing 64 takes nearly twice as long.
        size = shape[0] * shape[1]
        bits = rng.bit_generator.random_raw((size + 1) // 2).view(np.int32)
        return bits[:size].reshape(shape) * (sqrt(12) / 2**32)


class Rademacher(Independent):
    name, title, kurtosis = "rademacher", "Rademacher", 1
    is_continuous = False

    def white(self, rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        return _signs(rng, shape).astype(float)


class Laplace(Independent):
    name, title, kurtosis = "laplace", "Laplace", 6

    def white(self, rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        # Three times as fast as Generator.laplace, which takes a logarithm for each.
        values = rng.exponential(sqrt(0.5), shape)
        values *= _signs(rng, shape)
        return values


class _HeavyTailed(Distribution):
    parameter: float
    bounds, parameter_title = {"gt": 2, "le": 1e6}, "Degrees of freedom"

    @property
    def kurtosis(self) -> float:
        return 3 + 6 / (self.parameter - 4) if self.has_moment(4) else inf

    def has_moment(self, order: float) -> bool:
        return order < self.parameter


class StudentT(_HeavyTailed, Independent):
    name, title = "student_t", "Student t"

    def white(self, rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        values = rng.standard_t(self.parameter, shape)
        values *= sqrt(1 - 2 / self.parameter)
        return values


class MultivariateT(_HeavyTailed):
    name, title = "multivariate_t", "multivariate t"
    has_theory = is_spherical = True

    def white(self, rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        values = rng.standard_normal(shape)
        values *= np.sqrt((self.parameter - 2) / rng.chisquare(self.parameter, (shape[0], 1)))
        return values

    def squared_norm_variance(self, setting: "Setting") -> float:
        trace, gaussian = setting.spectrum.trace(), 2 * setting.spectrum.trace(2)
        return gaussian + (self.kurtosis / 3 - 1) * (trace**2 + gaussian)

    def stretch_moment(self, order: int) -> float:
        if not self.has_moment(order):
            return inf
        half = self.parameter / 2
        return exp(order / 2 * log(half - 1) + lgamma(half - order / 2) - lgamma(half))


class Poisson(Distribution):
    """Counts whose rates are log-normal with the parameter as their mean, less that mean."""

    parameter: float
    name, title = "poisson", "Poisson"
    bounds, parameter_title = {"ge": 0.01, "le": 1e6}, "Mean count"
    has_theory = changes_covariance = True
    is_continuous = False

    def check(self, setting: "Setting") -> None:
        if setting.population.diagonal().max() > MAX_LATENT_VARIANCE:
            raise ValueError(
                "distribution: poisson needs a covariance with variances up to "
                f"{MAX_LATENT_VARIANCE}"
            )

    def sample(self, setting: "Setting", rng: np.random.Generator, count: int) -> np.ndarray:
        latent = Gaussian().sample(setting, rng, count)
        return rows.counts(latent, setting.variances, self.parameter, rng)

    def covariance_of(self, setting: "Setting") -> np.ndarray:
        return rows.covariance_of_counts(setting.population.matrix(), self.parameter)


class Resample(Distribution):
    """The rows of the covariance's table, drawn with replacement."""

    name, title = "resample", "resampled rows"
    changes_covariance, is_continuous = True, False

    def check(self, setting: "Setting") -> None:
        if setting.covariance.form != "table":
            raise ValueError(
                "distribution: resample draws the rows of a table, but the covariance is "
                f"{{{setting.covariance.label}}}; give covariance: {{table: mine.csv}}"
            )

    def sample(self, setting: "Setting", rng: np.random.Generator, count: int) -> np.ndarray:
        table = setting.covariance.values
        drawn = table[rng.integers(len(table), size=count)]
        if setting.is_plain and setting.center:
            return drawn
        return rows.with_autocorrelation(drawn - setting.table_mean, setting.autocorrelation)

    def covariance_of(self, setting: "Setting") -> np.ndarray:
        return setting.population.matrix() * (1 - 1 / len(setting.covariance.values))


@dataclass(frozen=True)
class Sampler(Distribution):
    """A user's function that gives white rows."""

    drawing: Function = field(kw_only=True)

    @property
    def function(self) -> Function:
        return self.drawing

    @property
    def family(self) -> str:
        return self.drawing.family

    @property
    def options(self) -> dict[str, Any]:
        return self.drawing.options

    @property
    def label(self) -> str:
        return self.drawing.label

    @property
    def key(self) -> str:
        return self.drawing.key

    def rows_at(self, setting: "Setting", rng: np.random.Generator, count: int) -> np.ndarray:
        shape = (count, setting.dimension)
        try:
            values = np.array(setting.sampler({"samples": count, "rng": rng}, ""), dtype=float)
            if values.shape != shape:
                raise Unusable(f"expected shape {shape}, a row for each sample; got {values.shape}")
            if not np.all(np.abs(values) < 1e100):
                raise ValueError("expected finite numbers; got NaN, or a value beyond 1e100")
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise ReplicateFailure("distribution", error) from None
        return values

    def sample(self, setting: "Setting", rng: np.random.Generator, count: int) -> np.ndarray:
        return self._coloured(setting, self.rows_at(setting, rng, count))


DISTRIBUTIONS: dict[str, type[Distribution]] = {
    each.name: each
    for each in (Gaussian, Uniform, Rademacher, Laplace, StudentT, MultivariateT, Poisson, Resample)
}


def _signs(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return 2 * rng.integers(2, size=shape, dtype=bool).view(np.int8) - 1
