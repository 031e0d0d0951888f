"""A simulation's outcomes, from blocks that are drawn or looked up as they are needed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pcalab import montecarlo
from pcalab.sampling.setting import Setting
from pcalab.simulation import draws as kept
from pcalab.simulation.blocks import Block, Group
from pcalab.simulation.draws import Draws, extended, joined
from pcalab.simulation.measures import Measures
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.stated import with_stated_theory
from pcalab.simulation.statistics import Row
from pcalab.simulation.summary import summarise


class Outcome(NamedTuple):
    # Under `precision`, with the number of replicates that it took.
    setting: Setting
    draws: Draws
    measures: Measures
    rows: list[Row]

    @property
    def failures(self) -> int:
        return int(np.sum(self.draws.get(kept.FAILED, 0)))

    @property
    def has_worked(self) -> bool:
        return self.failures < self.setting.replicates

    @property
    def failure(self) -> tuple[str, str] | None:
        """The first: the label of the function, and its message and traceback."""
        if kept.ERROR not in self.draws:
            return None
        role, _, text = self.draws[kept.ERROR].tolist()
        return self.setting.functions[role].label, text


@dataclass(frozen=True)
class Run:
    simulation: Simulation
    # For each block in turn, the draws of each of its settings.
    fetch: Callable[[list[Block]], Iterable[list[Draws]]]

    def outcomes(self) -> Iterator[list[Outcome]]:
        """A group at a time, so that memory need not grow with the grid."""
        for group in self.simulation.groups:
            count, draws = self.settled(group)
            yield outcomes_of(self.simulation, group, count, draws)

    def draws(self, group: Group, count: int, start: int = 0) -> list[Draws]:
        by_block = list(self.fetch(list(group.blocks(start, count))))
        return [joined(parts, count - start) for parts in zip(*by_block, strict=True)]

    def settled(self, group: Group) -> tuple[int, list[Draws]]:
        """All of its replicates or, under `precision`, enough for each of its methods."""
        if not self.simulation.config.precision:
            return group.replicates, self.draws(group, group.replicates)
        done = 0
        draws: list[Draws] = []
        for count in group.checkpoints():
            done, draws = count, extended(draws, self.draws(group, count, done), count)
            outcomes = outcomes_of(self.simulation, group, count, draws, only_for_precision=True)
            if not any(
                imprecise(self.simulation, each.rows, each.measures.users) for each in outcomes
            ):
                break
        return done, draws


def outcomes_of(
    simulation: Simulation,
    group: Group,
    count: int,
    draws: list[Draws],
    only_for_precision: bool = False,
) -> list[Outcome]:
    _check_same_samples(group, draws)
    outcomes: list[Outcome] = []
    for planned, its in zip(group.settings, draws, strict=True):
        setting = replace(planned, replicates=count)
        measures = Measures.of(simulation, setting, its)
        baseline = outcomes[0].measures if outcomes else None
        statistics = simulation.statistics(measures.users)
        if only_for_precision:
            wanted = simulation.precision(statistics)
            statistics = [each for each in statistics if each.name in wanted]
        rows = summarise(statistics, setting, measures, baseline)
        if not only_for_precision:
            rows = with_stated_theory(simulation, setting, rows, statistics)
        if kept.FAILED in its:
            rate = montecarlo.mean(its[kept.FAILED])
            rows.append(
                Row("failure_rate", None, rate, replicates=count - int(its[kept.FAILED].sum()))
            )
        outcomes.append(Outcome(setting, its, measures, rows))
    return outcomes


def imprecise(simulation: Simulation, rows: list[Row], users_measures: Iterable[str]) -> bool:
    """A plain `precision` is for the first component; a named one, for all rows of that name."""
    wanted = simulation.precision(simulation.statistics(users_measures))
    named = isinstance(simulation.config.precision, dict)
    for row in rows:
        if row.name in wanted and (named or (row.component or 1) == 1):
            # An event that has not happened yet may still have a chance of about 1/count.
            error = row.estimate.error or 1 / row.replicates
            if not error <= wanted[row.name] and row.replicates >= 2:
                return True
    return False


def _check_same_samples(group: Group, draws: list[Draws]) -> None:
    """A method that was added later had its samples generated anew."""
    sums = [each[kept.CHECKSUM] for each in draws if kept.CHECKSUM in each]
    for other in sums[1:]:
        if not np.all(np.isclose(other, sums[0], rtol=1e-6) | np.isnan(other + sums[0])):
            generate = group.settings[0].functions["generate"]
            raise ValueError(
                f"generate: {generate.label} gave other samples when it was called again, so the "
                "methods cannot be paired; take all its randomness from a parameter rng"
            )
