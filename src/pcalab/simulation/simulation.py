"""One experiment of a study: a kind, its config and a seed, and the settings that they make."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pcalab.config.simulation import MAX_ROWS_PER_SETTING, SimulationConfig
from pcalab.sampling.setting import Setting
from pcalab.simulation.blocks import Group
from pcalab.simulation.columns import Column, columns_of
from pcalab.simulation.design import Design
from pcalab.simulation.experiment import Experiment
from pcalab.simulation.statistics import Statistic, summary_of

MAX_ROWS, MAX_HOURS = 200_000_000, 1000


class Simulation:
    def __init__(
        self, experiment: Experiment, config: SimulationConfig, seed: int, folder: Path
    ) -> None:
        """Raises ValueError for a config that cannot run."""
        self.experiment, self.config, self.seed = experiment, config, seed
        design = Design(experiment, config, seed, folder)
        self.given = design.given
        self.groups = [Group(experiment, settings, seed) for settings in design.groups]
        self.settings = [setting for group in self.groups for setting in group.settings]
        self.columns = columns_of(self.settings, experiment.columns, design.given)
        self.calls_users_code = any(group.calls_users_code for group in self.groups)
        self._statistics: dict[tuple[str, ...], list[Statistic]] = {}
        self._check_size()

    def set_pace(self, seconds: list[float | None]) -> None:
        """What a replicate of each group has been timed at."""
        pairs = zip(self.groups, seconds, strict=True)
        self.groups = [replace(group, timed=timed) for group, timed in pairs]
        self._check_size()

    def described(self, setting: Setting) -> dict[str, Any]:
        return {column.name: column.value(setting) for column in self.columns}

    @cached_property
    def shown_columns(self) -> list[Column]:
        """A figure or a table may also name an option that does not vary, for now."""
        displays: tuple[Any, ...] = (*self.config.figures.values(), *self.config.tables.values())
        named = {name for each in displays for name in each.placed}
        named -= {each.name for each in self.columns}
        if not named:
            return self.columns
        return columns_of(self.settings, self.experiment.columns, self.given, named)

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        """The values of each text column, in the order of the grid."""
        found: dict[str, Iterable[Any]] = {
            key: (getattr(getattr(each, key), "label", None) for each in self.settings)
            for key in ("covariance", "distribution", "method")
        }
        found |= {c.name: map(c.value, self.settings) for c in self.columns if c.type is str}
        found["engine"] = (each.engine for each in self.settings)
        return {
            key: [label for label in dict.fromkeys(labels) if isinstance(label, str)]
            for key, labels in found.items()
        }

    @property
    def unchecked_samplers(self) -> list[str]:
        written = [
            each for part in (self.config, *self.config.settings) for each in part.distribution
        ]
        return [each.choices[0].family for each in written if getattr(each, "unchecked", False)]

    @cached_property
    def has_several_counts(self) -> bool:
        return len({setting.replicates for setting in self.settings}) > 1

    def statistics(self, users_measures: Iterable[str]) -> list[Statistic]:
        """The kind's own, those that `summaries` asks for, and the paired differences."""
        measures = tuple(users_measures)
        if measures not in self._statistics:
            own = list(self.experiment.statistics)
            asked = [each for name in self.experiment.measures for each in self._asked(name, [])]
            users = [each for name in measures for each in self._asked(name, [("mean", [])])]
            users += [summary_of(name, "difference") for name in measures]
            several = len(self.groups[0].settings) > 1
            found: dict[str, Statistic] = {}
            for each in (*own, *asked, *users):
                if several or not each.paired:
                    found.setdefault(each.name, each)
            self._statistics[measures] = list(found.values())
        return self._statistics[measures]

    def precision(self, statistics: list[Statistic]) -> dict[str, float]:
        """The standard error to reach, by statistic."""
        wanted = self.config.precision or {}
        if isinstance(wanted, dict):
            return wanted
        return {self.experiment.headline or statistics[0].name: wanted} if statistics else {}

    def _asked(self, measure: str, default: list[tuple[str, list[float]]]) -> list[Statistic]:
        summaries = self.config.summaries
        written = summaries.get(measure, []) if isinstance(summaries, dict) else summaries
        levels: dict[str, list[float]] = {}
        for name, at in [pair for each in written for pair in each.choices] or default:
            levels[name] = list(dict.fromkeys([*levels.get(name, []), *at]))
        label = self.experiment.measures.get(measure, "")
        return [self._with_moment(summary_of(measure, n, label, at)) for n, at in levels.items()]

    def _with_moment(self, new: Statistic) -> Statistic:
        """A further summary of a kind's own measure is as prone to heavy tails as its mean."""
        means = [
            each
            for each in self.experiment.statistics
            if each.of == new.of and each.moment and each.power
        ]
        if not means or new.levels:
            return new
        base = min(means, key=lambda each: each.power)
        return replace(new, moment=lambda s, k: base.order(s, k) * new.power / base.power)

    def _check_size(self) -> None:
        precision = self.config.precision
        if precision and len(self.config.replicates) > 1:
            raise ValueError("replicates: with precision it is the cap, so give one number")
        rows = [setting.replicates * max(1, setting.components) for setting in self.settings]
        if max(rows) > MAX_ROWS_PER_SETTING or (sum(rows) > MAX_ROWS and not precision):
            raise ValueError(
                f"replicates: times components, that is {max(rows):,} rows for one setting and "
                f"{sum(rows):,} in all; the limits are {MAX_ROWS_PER_SETTING:,} and {MAX_ROWS:,}"
            )
        # Under `precision` the cap is seldom met, so a slow function is not held to it.
        counted = [group for group in self.groups if not (precision and group.timed)]
        hours = sum(group.seconds * group.replicates for group in counted) / 3600
        if hours > MAX_HOURS * (10 if precision else 1):
            raise ValueError(
                f"replicates: at these sizes they would take about {hours:,.0f} hours on one core; "
                f"the limit is {MAX_HOURS:,}, so ask for fewer or smaller"
            )
