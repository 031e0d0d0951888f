"""An experiment's draws and statistics, from blocks that are made or looked up as needed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from pcalab.sampling.methods import Method
from pcalab.sampling.setting import Setting
from pcalab.simulation.blocks import Block, blocks_of, joined
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Draws, Statistic

# A standard error from fewer replicates is too rough to stop on.
FEWEST_FOR_PRECISION = 100


class Outcome(NamedTuple):
    # Under `precision`, with the number of replicates that it took.
    setting: Setting
    draws: Draws
    statistics: list[Statistic]


@dataclass(frozen=True)
class Run:
    experiment: Simulation
    seed: int
    # The draws of some blocks of one setting, in their order.
    fetch: Callable[[list[Block]], Iterable[Draws]]

    def draws(self, setting: Setting) -> Draws:
        return joined(
            self.fetch(list(blocks_of(self.experiment, setting, self.seed))), setting.replicates
        )

    def outcomes(self) -> Iterator[Outcome]:
        """In the grid's order, holding the draws of at most one paired group at a time."""
        for group in paired_groups(self.experiment):
            baseline = None
            for setting, draws in self.drawn(group):
                yield Outcome(setting, draws, self.experiment.summarise(setting, draws, baseline))
                baseline = baseline or (draws if len(group) > 1 else None)
                del draws

    def drawn(self, group: list[Setting]) -> Iterable[tuple[Setting, Draws]]:
        if self.experiment.precision:
            return self.settled(group)
        return ((each, self.draws(each)) for each in group)

    def settled(self, group: list[Setting]) -> list[tuple[Setting, Draws]]:
        """Takes blocks in order until each of the methods has reached `precision`."""
        parts: list[list[Draws]] = [[] for _ in group]
        checked = 0
        for blocks in zip(
            *(blocks_of(self.experiment, each, self.seed) for each in group), strict=True
        ):
            for found, block in zip(parts, blocks, strict=True):
                found.extend(self.fetch([block]))
            count = min(blocks[0].start + blocks[0].size, group[0].replicates)
            # Looking only when the count has grown by a tenth keeps the cost of looking linear.
            if count >= max(FEWEST_FOR_PRECISION, 1.1 * checked):
                checked, parts = count, [[joined(found, count)] for found in parts]
                if all(
                    self._precise(each, found[0], count)
                    for each, found in zip(group, parts, strict=True)
                ):
                    break
        return [
            (replace(each, replicates=count), joined(found, count))
            for each, found in zip(group, parts, strict=True)
        ]

    def _precise(self, setting: Setting, draws: Draws, count: int) -> bool:
        if "failed" in draws and np.sum(~draws["failed"]) < 2:
            return True  # hopeless, and the report says so
        error, precision = self.experiment.headline_error(setting, draws), self.experiment.precision
        assert precision
        # An event that has not happened yet may still have a chance of about 1/count.
        return (error or 1 / count) <= precision


def paired_groups(experiment: Simulation) -> list[list[Setting]]:
    """Settings that differ in the method alone, and so share their samples."""
    groups = groupby(experiment.settings, lambda setting: replace(setting, method=Method()))
    return [list(members) for _, members in groups]
