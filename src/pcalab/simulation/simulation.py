"""What every Monte-Carlo experiment has: a grid of settings, blocks of replicates, a summary."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from pcalab import montecarlo
from pcalab.config.functions import SamplerConfig, check_callable, names_a_function
from pcalab.config.keys import Axis, ExperimentConfig, Number, Seed, Whole, spelt
from pcalab.config.populations import CovarianceConfig, DistributionConfig
from pcalab.montecarlo import Estimate
from pcalab.sampling.covariances import Covariance
from pcalab.sampling.distributions import KURTOSIS, Distribution
from pcalab.sampling.methods import Method
from pcalab.sampling.sampler_trial import check_sampler
from pcalab.sampling.setting import Setting
from pcalab.sampling.user_code import UserFunction
from pcalab.simulation.statistics import Draws, Statistic, Theory, only

MAX_DIMENSION = 10_000_000
MAX_SETTINGS = 10_000
MAX_ROWS_PER_SETTING = 5_000_000
MAX_ROWS = 200_000_000
MAX_HOURS = 1000
PRECISION_CAP = 1_000_000

Dimension = Annotated[Whole, Field(ge=1, le=MAX_DIMENSION)]
DIMENSION = "p, the number of variables; a covariance may fix it"
Distributions = Annotated[
    Annotated[DistributionConfig, Tag("<built-in>")] | Annotated[SamplerConfig, Tag("<function>")],
    Discriminator(lambda given: "<function>" if names_a_function(given) else "<built-in>"),
]


class Simulation(ExperimentConfig):
    # The Setting attributes that are columns of the tables.
    parameters: ClassVar[tuple[str, ...]]
    # Further ones, for the configs that give them.
    optional_parameters: ClassVar[tuple[str, ...]] = ()
    # The statistics on which the two engines are compared.
    cross_checked: ClassVar[tuple[str, ...]] = ()

    # The statistic whose standard error `precision` bounds; of the first component, if it has one.
    headline: ClassVar[str]

    covariance: Axis[CovarianceConfig] = Field(
        "identity", validate_default=True, description="the population's covariance; see below"
    )
    distribution: Axis[Distributions] = Field(
        "gaussian", validate_default=True, description="the distribution of a row; see below"
    )
    replicates: Axis[Annotated[Whole, Field(ge=2, le=MAX_ROWS_PER_SETTING)]] = Field(
        [1000],
        description=(
            "how often each setting is simulated; with precision, the cap (1,000,000 unless given)"
        ),
    )
    precision: Annotated[Number, Field(gt=0)] | None = Field(
        None, description="simulate until the headline statistic has this standard error"
    )
    engine: Axis[Annotated[Literal["auto", "dense", "reduced"], BeforeValidator(spelt)]] = Field(
        ["auto"],
        description=(
            "dense draws every sample; reduced is an exact shortcut, which auto takes where it "
            "applies"
        ),
    )
    seed: Seed | None = Field(None, description="a seed for this experiment alone")

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        keys = set(map(spelt, given))
        return (
            given | {"replicates": PRECISION_CAP}
            if "precision" in keys and "replicates" not in keys
            else given
        )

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

    def differences(
        self, draws: Draws, baseline: Draws
    ) -> Iterator[tuple[str, int | None, Estimate]]:
        """From another method's draws on the same samples, over the replicates that both have."""
        return iter(())

    def headline_error(self, setting: Setting, draws: Draws) -> float:
        return next(
            found.error
            for name, _, found in self.estimates(setting, draws)
            if name == self.headline
        )

    def summarise(
        self, setting: Setting, draws: Draws, baseline: Draws | None = None
    ) -> list[Statistic]:
        failed = draws.get("failed", np.zeros(setting.replicates, dtype=bool))
        estimates = list(self.estimates(setting, draws)) if np.sum(~failed) >= 2 else []
        if baseline is not None:
            other = baseline.get("failed", np.zeros_like(failed))
            if np.sum(both := ~failed & ~other) >= 2:
                estimates += self.differences(
                    only(draws, both[~failed]), only(baseline, both[~other])
                )
        if "failed" in draws:
            estimates.append(("failure_rate", None, montecarlo.mean(failed)))
        components = {component for _, component, _ in estimates}
        theory = {
            component: self.theory(setting, component) if setting.has_theory else {}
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
        code = [file for function in self.functions() for file in function.files]
        return [path for keys in self.covariance for path in keys.file] + list(dict.fromkeys(code))

    def functions(self) -> list[UserFunction]:
        return [each.function for each in self._distributions() if each.function]

    def try_inputs(self) -> None:
        for each in self._distributions():
            if each.function:
                check_callable(each.function, "distribution")
                using = [setting for setting in self.settings if setting.distribution == each]
                check_sampler(using, covariance_too=each.label not in self.unchecked_samplers)

    @property
    def unchecked_samplers(self) -> list[str]:
        own = [keys for keys in self.distribution if isinstance(keys, SamplerConfig)]
        return [label for keys in own if keys.unchecked for label, _ in keys.variants]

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
            "method": list(dict.fromkeys(each.method.label for each in self.settings)),
            "engine": list(dict.fromkeys(each.engine for each in self.settings)),
        }

    @model_validator(mode="after")
    def _feasible(self) -> Self:
        if self.precision:
            self._check_precision()
        rows = [setting.replicates * setting.components for setting in self.settings]
        if max(rows) > MAX_ROWS_PER_SETTING or (sum(rows) > MAX_ROWS and not self.precision):
            raise ValueError(
                f"replicates: times components, that is {max(rows):,} rows for one setting and "
                f"{sum(rows):,} in all; the limits are {MAX_ROWS_PER_SETTING:,} and {MAX_ROWS:,}"
            )
        hours = sum(self.seconds(each) * each.replicates for each in self.settings) / 3600
        if hours > MAX_HOURS * (10 if self.precision else 1):
            raise ValueError(
                f"replicates: at these sizes they would take about {hours:,.0f} hours on one core; "
                f"the limit is {MAX_HOURS:,}, so ask for fewer or smaller"
            )
        return self

    def _check_precision(self) -> None:
        if len(self.replicates) > 1:
            raise ValueError("replicates: with precision it is the cap, so give one number")
        for setting in self.settings:
            if not setting.distribution.has_moment(
                self.moments_needed(setting, 1).get(self.headline, 0)
            ):
                raise ValueError(
                    f"precision: {self.headline} has no standard error under "
                    f"{setting.distribution.label}; give replicates instead"
                )

    def _covariances(self) -> list[Covariance]:
        choices = list(dict.fromkeys(each for keys in self.covariance for each in keys.choices))
        # Files of one name in two folders must not share a label.
        uses = Counter(each.label for each in choices)
        return [
            replace(each, label=f"{each.label} #{each.key[:6]}") if uses[each.label] > 1 else each
            for each in choices
        ]

    def _distributions(self) -> list[Distribution]:
        found = []
        for keys in self.distribution:
            if isinstance(keys, SamplerConfig):
                found += [
                    Distribution(label, function=function) for label, function in keys.variants
                ]
            else:
                found += keys.choices
        check_distinct(
            "distribution", found, reserved=[*KURTOSIS, "student_t", "multivariate_t", "poisson"]
        )
        return found


def check_distinct(
    key: str, choices: Sequence[Distribution | Method], reserved: Sequence[str]
) -> None:
    labels = Counter(each.label for each in dict.fromkeys(choices))
    for each in choices:
        if labels[each.label] > 1 or (each.function and each.label in reserved):
            raise ValueError(
                f"{key}: the name {each.label!r} is taken; give each function a name: of its own"
            )
