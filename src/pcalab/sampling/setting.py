"""One point of an experiment's grid."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from pcalab.sampling import rows
from pcalab.sampling.covariances import Covariance
from pcalab.sampling.distributions import Distribution, Gaussian
from pcalab.sampling.functions import Call, Function
from pcalab.sampling.populations import MatrixPopulation, Population
from pcalab.sampling.streams import as_key
from pcalab.theory.spectrum import Spectrum

MAX_WHOLE_MATRIX = 2000
IDENTITY = Covariance.of("identity")
# The fields whose values have a label, a family and options of their own.
CHOICES = ("covariance", "distribution", "generate", "method")
# The fields that say what is done with a sample. All others say how it is drawn, and so seed it.
ANALYSIS = ("components", "standardize", "center")
# What real tables suffer from, and only a calibration draws.
REAL_FAULTS = ("drift", "volatility", "groups", "gaps")
NOT_DRAWN = (
    *ANALYSIS,
    "replicates",
    "aspect_ratio",
    "parameters",
    "method",
    "measures",
    "unstated",
)


class Parameters(dict[str, Any]):
    def __hash__(self) -> int:  # type: ignore[override]
        return hash(as_key(self))


@dataclass(frozen=True, kw_only=True)
class Setting:
    """A field has the name of its key in the config."""

    # A replicate is `samples` vectors; the norm experiment draws one.
    samples: int = 1
    dimension: int = 1
    # p/n as it was asked for, where n or p was rounded to meet it.
    aspect_ratio: float = 1.0
    covariance: Covariance = IDENTITY
    distribution: Distribution = field(default_factory=Gaussian)
    components: int = 1
    autocorrelation: float = 0.0
    outliers: int = 0
    column_scales: float = 1.0
    standardize: bool = False
    center: bool = True
    # A user's function, which then stands in for all the fields above that say how to draw.
    generate: Function | None = None
    parameters: Parameters = field(default_factory=Parameters)
    method: Function | None = None
    measures: tuple[Function, ...] = ()
    drift: float = 0.0
    volatility: float = 0.0
    groups: int = 0
    gaps: float = 0.0
    engine: str = "dense"
    replicates: int = 0
    # The keys that the config leaves to their defaults, and that its results do not show.
    unstated: frozenset[str] = field(default=frozenset(), compare=False)

    @property
    def m(self) -> int:
        """The divisor of the sample covariance."""
        return self.samples - self.center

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
        faults = (self.autocorrelation, self.outliers, *self._real_faults.values())
        return not any(faults) and self.column_scales == 1

    @property
    def has_theory(self) -> bool:
        ordinary = self.method is None or self.method.digest == "pca"
        return ordinary and self.is_plain and self.distribution.has_theory and not self.standardize

    @cached_property
    def functions(self) -> dict[str, Function]:
        """Those that are called for each replicate, by their roles."""
        roles = {
            "generate": self.generate,
            "distribution": self.distribution.function,
            "method": self.method,
            **{f"measure {place}": each for place, each in enumerate(self.measures)},
        }
        return {role: each for role, each in roles.items() if each}

    @property
    def calls_users_code(self) -> bool:
        return any(each.is_users for each in self.functions.values())

    def named(self, role: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """What the function in this role may name: in any case, and if it has no default for it.

        A default of ours, or the option of an unrelated function, must not override its own.
        """
        names = ANALYSIS[1:] if self.generate else _PLAIN_FIELDS
        values = {name: getattr(self, name) for name in names}
        values = {name: getattr(value, "label", value) for name, value in values.items()}
        keys = {name: value for name, value in values.items() if name not in self.unstated}
        earlier = CHOICES[: CHOICES.index(role)] if role in CHOICES else CHOICES[:-1]
        for chosen in filter(None, (getattr(self, stage) for stage in earlier)):
            values |= chosen.options
        if self.method and role not in CHOICES:
            keys |= self.method.options | {"method": self.method.label}
        keys |= self.parameters
        return keys, {name: value for name, value in values.items() if name not in keys}

    def arguments(self, role: str) -> dict[str, Any]:
        return self.functions[role].arguments(*self.named(role))

    def call(
        self, role: str, offered: Collection[str] = (), withheld: Collection[str] = ()
    ) -> Call:
        return Call(self.functions[role], role, *self.named(role), offered, withheld)

    @cached_property
    def data_key(self) -> str:
        """All that defines the random draws, and nothing else."""
        names = (each.name for each in fields(self) if each.name not in REAL_FAULTS)
        drawn = {name: getattr(self, name) for name in names} | self._real_faults
        parts = {name: getattr(v, "key", v) for name, v in drawn.items() if name not in NOT_DRAWN}
        sources = self.functions.keys() & {"generate", "distribution"}
        return as_key([parts, *map(self.arguments, sources)])

    @cached_property
    def key(self) -> str:
        """All that a replicate's results depend on."""
        calls = [(each.digest, self.arguments(role)) for role, each in self.functions.items()]
        return f"{self.data_key} {[getattr(self, name) for name in ANALYSIS]} {calls}"

    @property
    def population(self) -> Population:
        """What is drawn first, before any counts or column scales."""
        return self.covariance.population(self.dimension)

    @property
    def truth(self) -> Population:
        """What PCA estimates: the covariance without outliers, or its correlation."""
        if not self._changes_covariance:
            return self.population
        kept = ("dimension", "covariance", "distribution", "column_scales", "standardize")
        return _changed(Setting(**{name: getattr(self, name) for name in kept}))

    @cached_property
    def spectrum(self) -> Spectrum:
        return self.truth.spectrum

    def true_eigenvalue(self, component: int | None) -> float:
        if not component or self.generate or component > self.dimension:
            return np.nan
        return self.spectrum.eigenvalue(component)

    @cached_property
    def variances(self) -> np.ndarray:
        return self.population.diagonal()

    @cached_property
    def table_mean(self) -> np.ndarray:
        return self.covariance.values.mean(axis=0)

    @cached_property
    def sampler(self) -> Call:
        return self.call("distribution")

    def check(self) -> None:
        self.covariance.check_dimension(self.dimension)
        if self._changes_covariance and self.dimension > MAX_WHOLE_MATRIX:
            raise ValueError(
                f"dimension: found {self.dimension:,}, but standardize, poisson and column_scales "
                f"allow at most {MAX_WHOLE_MATRIX:,}"
            )
        self.distribution.check(self)
        if 2 * self.outliers > self.samples:
            raise ValueError(
                f"outliers: found {self.outliers}, more than half of {self.samples} samples"
            )
        if self.standardize and not self.variances.min() > 1e-12 * min(1, self.variances.max()):
            raise ValueError("standardize: this covariance has a variable of no variance")

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        values = self.distribution.sample(self, rng, count)
        if self.drift:
            steps = self.distribution.sample(self, rng, count)
            values = rows.with_drift(values, steps, self.drift)
        if self.groups:
            values = rows.with_subjects(values, self.distribution.sample(self, rng, self.groups))
        if self.volatility:
            first = self.population.directions(1)[:, 0]
            variance = first @ self.distribution.covariance_of(self) @ first
            values = rows.with_volatility(values, first, variance, self.volatility, rng)
        if self.column_scales != 1:
            values *= np.geomspace(self.column_scales, 1, self.dimension)
        return rows.with_outliers(values, self.outliers, rng) if self.outliers else values

    @property
    def _real_faults(self) -> dict[str, float]:
        return {name: value for name in REAL_FAULTS if (value := getattr(self, name))}

    @property
    def _changes_covariance(self) -> bool:
        return self.distribution.changes_covariance or self.column_scales != 1 or self.standardize


_PLAIN_FIELDS = [each.name for each in fields(Setting)]
_PLAIN_FIELDS = _PLAIN_FIELDS[: _PLAIN_FIELDS.index("generate")]


@lru_cache(maxsize=2)
def _changed(setting: Setting) -> Population:
    matrix, scales = setting.distribution.covariance_of(setting), setting.column_scales
    factors = (
        1 / np.sqrt(np.diag(matrix))
        if setting.standardize
        else np.geomspace(scales, 1, setting.dimension)
    )
    return MatrixPopulation(matrix * np.outer(factors, factors))
