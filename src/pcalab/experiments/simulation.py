"""What every Monte-Carlo experiment has: a grid of settings, blocks of replicates, a summary."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from pcalab.experiments.keys import Axis, Experiment, Seed, Whole, spelt
from pcalab.experiments.population_keys import CovarianceKeys, DistributionKeys
from pcalab.montecarlo import Estimate
from pcalab.sampling.covariances import Covariance
from pcalab.sampling.distributions import Distribution
from pcalab.sampling.setting import Setting

MAX_DIMENSION = 10_000_000
MAX_SETTINGS = 10_000
MAX_ROWS_PER_SETTING = 5_000_000
MAX_ROWS = 200_000_000
MAX_HOURS = 1000

Dimension = Annotated[Whole, Field(ge=1, le=MAX_DIMENSION)]
# Arrays whose first axis is the replicate. One may stop short, to keep only a few examples.
Draws = dict[str, np.ndarray]


class Theory(NamedTuple):
    value: float
    type: Literal["exact", "limit"]


class Statistic(NamedTuple):
    """`estimate.error` is NaN where the moment behind it is infinite."""

    name: str
    component: int | None
    estimate: Estimate
    theory: Theory | None


def exact(value: float) -> Theory | None:
    return Theory(value, "exact") if np.isfinite(value) else None


def limit(value: float) -> Theory:
    return Theory(value, "limit")


class Simulation(Experiment):
    # The Setting attributes that are columns of the tables.
    parameters: ClassVar[tuple[str, ...]]
    # Further ones, for the configs that give them.
    optional_parameters: ClassVar[tuple[str, ...]] = ()
    # The statistics on which the two engines are compared.
    cross_checked: ClassVar[tuple[str, ...]] = ()

    covariance: Axis[CovarianceKeys] = Field(default="identity", validate_default=True)
    distribution: Axis[DistributionKeys] = Field(default="gaussian", validate_default=True)
    replicates: Axis[Annotated[Whole, Field(ge=2, le=MAX_ROWS_PER_SETTING)]] = [1000]
    engine: Axis[Annotated[Literal["auto", "dense", "reduced"], BeforeValidator(spelt)]] = ["auto"]
    seed: Seed | None = None

    @abstractmethod
    def axes(self) -> list[list[Any]]:
        """The kind's own axes of the grid."""

    @abstractmethod
    def setting(self, common: dict[str, Any], *values: Any) -> Setting:
        """One setting, from the keys that all kinds share and a value of each of `axes`."""

    @abstractmethod
    def seconds(self, setting: Setting) -> float:
        """A rough cost of one replicate. It sizes blocks, so changing it changes the draws."""

    @abstractmethod
    def cells(self, setting: Setting) -> int:
        """Roughly how many numbers each replicate of a block holds in memory."""

    @abstractmethod
    def block(self, setting: Setting, rng: np.random.Generator, start: int, size: int) -> Draws:
        """Replicates `start` to `start + size`."""

    @abstractmethod
    def estimates(
        self, setting: Setting, draws: Draws
    ) -> Iterator[tuple[str, int | None, Estimate]]:
        """Each statistic's name, component and estimate."""

    @abstractmethod
    def theory(self, setting: Setting, component: int | None) -> dict[str, Theory | None]:
        """The values that theory gives, by statistic, where its assumptions hold."""

    @abstractmethod
    def moments_needed(self, setting: Setting, component: int | None) -> dict[str, float]:
        """The order of the data's moment that each standard error rests on; none if bounded."""

    @abstractmethod
    def replicate_columns(self, draws: Draws) -> Draws:
        """The columns of replicates.parquet: (R,), or (R, k) for a row for each component."""

    def summarise(self, setting: Setting, draws: Draws) -> list[Statistic]:
        estimates = list(self.estimates(setting, draws))
        components = {component for _, component, _ in estimates}
        theory = {
            component: self.theory(setting, component) if setting.is_plain else {}
            for component in components
        }
        needed = {component: self.moments_needed(setting, component) for component in components}
        statistics = []
        for name, component, estimate in estimates:
            if not setting.distribution.has_moment(needed[component].get(name, 0)):
                estimate = estimate._replace(error=np.nan)
            statistics.append(Statistic(name, component, estimate, theory[component].get(name)))
        return statistics

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("summary.csv", "replicates.parquet")

    def files(self) -> list[Path]:
        return [path for keys in self.covariance for path in keys.file]

    @cached_property
    def settings(self) -> list[Setting]:
        """The grid in the order written, without repeats."""
        axes: list[list[Any]] = [self._covariances(), self._distributions()]
        axes += [self.engine, self.replicates, *self.axes()]
        if (count := prod(map(len, axes))) > MAX_SETTINGS:
            raise ValueError(
                f"the lists make a grid of {count:,} settings; at most {MAX_SETTINGS:,} are allowed"
            )
        shared = ("covariance", "distribution", "engine", "replicates")
        grid = (
            self.setting(dict(zip(shared, point[:4], strict=True)), *point[4:])
            for point in product(*axes)
        )
        return list(dict.fromkeys(grid))

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        """The values of each text column of the tables."""
        return {
            "covariance": list(dict.fromkeys(each.covariance.label for each in self.settings)),
            "distribution": list(dict.fromkeys(each.distribution.label for each in self.settings)),
            "engine": list(dict.fromkeys(each.engine for each in self.settings)),
        }

    @model_validator(mode="after")
    def _feasible(self) -> Self:
        rows = [setting.replicates * setting.components for setting in self.settings]
        if max(rows) > MAX_ROWS_PER_SETTING or sum(rows) > MAX_ROWS:
            raise ValueError(
                f"replicates: times components, that is {max(rows):,} rows for one setting and "
                f"{sum(rows):,} in all; the limits are {MAX_ROWS_PER_SETTING:,} and {MAX_ROWS:,}"
            )
        hours = sum(self.seconds(each) * each.replicates for each in self.settings) / 3600
        if hours > MAX_HOURS:
            raise ValueError(
                f"replicates: at these sizes they would take about {hours:,.0f} hours on one core; "
                f"the limit is {MAX_HOURS:,}, so ask for fewer or smaller"
            )
        return self

    def _covariances(self) -> list[Covariance]:
        choices = list(dict.fromkeys(each for keys in self.covariance for each in keys.choices))
        # Files of one name in two folders must not share a label.
        uses = Counter(each.label for each in choices)
        return [
            replace(each, label=f"{each.label} #{each.key[:6]}") if uses[each.label] > 1 else each
            for each in choices
        ]

    def _distributions(self) -> list[Distribution]:
        return [each for keys in self.distribution for each in keys.choices]
