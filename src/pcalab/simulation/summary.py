"""From a setting's draws to its measures, and from those to the rows of its summary."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from math import sqrt
from typing import Any

import numpy as np

from pcalab.config.keys import suggestion
from pcalab.montecarlo import Estimate
from pcalab.sampling.functions import Call, ReplicateFailure, described
from pcalab.sampling.sample import truth_of
from pcalab.sampling.setting import Setting
from pcalab.simulation import draws as kept
from pcalab.simulation.draws import Draws
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import UNKNOWN, Row, Statistic, Theory, Values, quantile


@dataclass
class Measures:
    """Of the replicates that worked: (R,), or (R, k) by component. NaN where one gave none."""

    # Which of the setting's replicates those are, unless it is all.
    worked: np.ndarray | None
    count: int
    own: Draws
    users: Draws
    _values: dict[tuple[str, int], Values] = field(default_factory=dict)

    @classmethod
    def of(cls, simulation: Simulation, setting: Setting, draws: Draws) -> "Measures":
        failed = draws.get(kept.FAILED)
        worked = ~failed if failed is not None and failed.any() else None
        own, users = {}, {}
        for key, values in draws.items():
            if key.startswith("!") and not key.startswith((kept.NAMED, kept.UNNAMED)):
                continue
            values = values if worked is None else values[worked[: len(values)]]
            if not key.startswith("!"):
                own[key] = values
                continue
            name = key.partition(" ")[2]
            name = setting.functions[name].label if key.startswith(kept.UNNAMED) else name
            if name in users:
                raise ValueError(f"measure: two are called {name!r}; give one another name:")
            users[name] = values
        own = simulation.experiment.derive(setting, own) if own else {}
        columns = [each.name for each in simulation.columns]
        if taken := users.keys() & {
            *own,
            *columns,
            "engine",
            "replicate",
            "replicates",
            "component",
        }:
            raise ValueError(
                f"measure: the name {taken.pop()!r} is taken by a column of the results; rename it"
            )
        return cls(worked, setting.replicates if worked is None else int(worked.sum()), own, users)

    def __contains__(self, name: str) -> bool:
        return name in self.own or name in self.users

    def __getitem__(self, name: str) -> np.ndarray:
        return self.own[name] if name in self.own else self.users[name]

    def width(self, name: str) -> int:
        """The number of components, or 0 for a measure of the whole sample."""
        return self[name].shape[1] if self[name].ndim == 2 else 0

    def column(self, name: str, component: int) -> np.ndarray:
        if component > max(1, self.width(name)):
            return np.full(self.count, np.nan)
        return self[name][:, component - 1] if self.width(name) else self[name]

    def values(self, name: str, component: int) -> Values:
        if (name, component) not in self._values:
            column = self.column(name, component)
            gaps = np.isnan(column)
            self._values[name, component] = Values(column[~gaps] if gaps.any() else column)
        return self._values[name, component]

    def with_failures(self, name: str, component: int) -> np.ndarray:
        """A value for every replicate, so that two methods' line up."""
        if self.worked is None:
            return self.column(name, component)
        whole = np.full(len(self.worked), np.nan)
        whole[self.worked] = self.column(name, component)
        return whole


def summarise(
    statistics: Sequence[Statistic],
    setting: Setting,
    measures: Measures,
    baseline: Measures | None = None,
) -> list[Row]:
    """Statistics by component that stand together are listed one component after another."""
    usable = [
        each
        for each in statistics
        if measures.count >= 2 and all(name in measures for name in each.measures)
        if not each.paired or (baseline and each.of in baseline)  # type: ignore[operator]
    ]
    rows: list[Row] = []
    for (width, _), run in groupby(usable, lambda s: (measures.width(s.measures[0]), s.paired)):
        together = list(run)
        for component in range(1, width + 1) if width else [None]:
            for statistic in together:
                rows += _rows(statistic, setting, component, measures, baseline)
    return rows


def _rows(
    statistic: Statistic,
    setting: Setting,
    component: int | None,
    measures: Measures,
    baseline: Measures | None,
) -> Iterator[Row]:
    k = component or 1
    if statistic.paired and baseline:
        pair = [each.with_failures(statistic.measures[0], k) for each in (measures, baseline)]
        both = ~np.isnan(pair[0] + pair[1])
        inputs = [Values(each[both]) for each in pair]
    else:
        inputs = [measures.values(name, k) for name in statistic.measures]
    count = len(inputs[0].array)
    if count < 2:
        if not statistic.paired and not statistic.levels:
            users = statistic.of in measures.users
            yield Row(
                statistic.name, component, UNKNOWN, replicates=count if users else measures.count
            )
        return
    theory = statistic.theory(setting, k) if statistic.theory and setting.has_theory else None
    for at in statistic.levels(inputs[0]) if statistic.levels else [None]:
        estimate = statistic.estimator(*inputs, *([] if at is None else [at]))
        row = Row(statistic.name, component, estimate, theory, at, count)
        if not setting.distribution.has_moment(statistic.order(setting, k)):
            yield row._replace(estimate=Estimate(estimate.value, np.nan))
            continue
        row = row._replace(
            leverage=_leverage(statistic, inputs[0], row), sample_error=estimate.error
        )
        if (
            statistic.known_error
            and setting.has_theory
            and (known := statistic.known_error(setting))
        ):
            row = row._replace(estimate=Estimate(estimate.value, known / sqrt(count)))
        yield row


def _leverage(statistic: Statistic, values: Values, row: Row) -> float:
    """The share of the standard error that is due to the furthest replicate."""
    if not row.estimate.error > 0 or statistic.paired:
        return 0.0
    if not statistic.power:
        return 1.0
    if row.at is not None:
        share = row.at if statistic.estimator is quantile else row.estimate.value
        return min(1.0, 1 / sqrt(row.replicates * share * (1 - share)))
    moments = values.moments
    furthest = max(values.array.max() - moments.mean.value, moments.mean.value - values.array.min())
    spread = (moments.mean if statistic.power == 1 else moments.variance).error
    return (
        min(1.0, float(furthest) ** statistic.power / len(values.array) / spread) if spread else 0.0
    )


def with_stated_theory(
    simulation: Simulation, setting: Setting, rows: list[Row], known: Sequence[Statistic]
) -> list[Row]:
    """Adds what the user's `theory` function says."""
    if not simulation.config.theory or not rows:
        return rows
    (function,) = simulation.config.theory.choices
    values = {} if setting.generate else {"truth": truth_of(setting)}
    try:
        stated = Call(function, "theory", setting.keys, setting.options("theory"))(values, "")
    except (Exception, SystemExit) as error:
        raise ValueError(f"theory: {function.label}: {ReplicateFailure('', error).brief}") from None
    try:
        by_row = _by_row(stated, rows, [each.name for each in known])
    except (TypeError, ValueError) as error:
        raise ValueError(f"theory: {function.label}: {error}") from None
    return [
        row._replace(theory=Theory(value, "stated")) if np.isfinite(value) else row
        for row, value in zip(rows, by_row, strict=True)
    ]


def _by_row(stated: Any, rows: list[Row], names: list[str]) -> np.ndarray:
    if not isinstance(stated, Mapping):
        example = f'{{"{names[0]}": 1.0}}'
        raise ValueError(f"expected a dict such as {example}; got {described(stated)}")
    by_row = np.full(len(rows), np.nan)
    for name, value in stated.items():
        if name not in names:
            raise ValueError(f"there is no statistic {name!r}; {suggestion(name, names)}")
        places = [place for place, row in enumerate(rows) if row.name == name]
        if isinstance(value, Mapping):
            value = [
                value.get(rows[at].component if rows[at].at is None else rows[at].at)
                for at in places
            ]
        numbers = np.array(value, dtype=float)
        if places and numbers.shape not in ((), (len(places),)):
            raise ValueError(
                f"{name} has {len(places)} components or levels here, but got {numbers.size} values"
            )
        by_row[places] = numbers if places else np.nan
    return by_row
