"""Cuts the replicates of settings that share their samples into blocks of work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import ceil
from typing import Any

import numpy as np
import scipy
from threadpoolctl import ThreadpoolController

from pcalab.sampling.setting import Setting
from pcalab.sampling.streams import stream
from pcalab.simulation import replicates
from pcalab.simulation.draws import Draws
from pcalab.simulation.experiment import Cost, Experiment

FIRST_BLOCK_SECONDS, BLOCK_SECONDS = 0.01, 0.25
BLOCK_CELLS, MAX_BLOCK = 4_000_000, 2**12
# A standard error from fewer replicates is too rough to stop on.
FEWEST_FOR_PRECISION = 100


@dataclass(frozen=True)
class Group:
    """Settings that differ in their method alone."""

    experiment: Experiment
    settings: tuple[Setting, ...]
    seed: int
    # Of one replicate, where users' code has been timed.
    timed: float | None = None

    @property
    def replicates(self) -> int:
        return self.settings[0].replicates

    @property
    def key(self) -> str:
        """All that the samples depend on: never the grid, any name, or the cores."""
        return f"{self.seed} {self.settings[0].data_key}"

    @cached_property
    def calls_users_code(self) -> bool:
        return any(setting.calls_users_code for setting in self.settings)

    @cached_property
    def cost(self) -> Cost | None:
        """Of the kind's shortcut, if that serves it."""
        shortcut, first = self.experiment.shortcut, self.settings[0]
        if not shortcut or self.calls_users_code or len(self.settings) > 1:
            return None
        # Following a few more components must not move the cuts, or it would change the samples.
        return shortcut.cost(replace(first, components=1) if first.components <= 5 else first)

    @cached_property
    def seconds(self) -> float:
        if self.cost:
            return self.cost.seconds
        return self.timed or sum(map(self.experiment.seconds, self.settings))

    def blocks(self, start: int = 0, stop: int | None = None) -> Iterator["Block"]:
        stop = self.replicates if stop is None else stop
        if self.cost:
            cuts = [cut for cut in _fixed_cuts(self.cost, stop) if cut.start >= start]
        else:
            # Each replicate has a stream of its own, so these cuts change no number.
            seconds = np.clip((stop - start) * self.seconds / 8, 0.03, BLOCK_SECONDS)
            size = int(np.clip(seconds / self.seconds, 1, MAX_BLOCK))
            cuts = [range(at, min(at + size, stop)) for at in range(start, stop, size)]
        return (Block(self, cut) for cut in cuts)

    def checkpoints(self) -> Iterator[int]:
        """The counts at which to look at the precision: seldom, to keep its cost linear."""
        count = FEWEST_FOR_PRECISION
        ends = (cut.stop for cut in _fixed_cuts(self.cost, self.replicates)) if self.cost else None
        while count < self.replicates:
            count = next(end for end in ends if end >= count) if ends else count
            if count < self.replicates:
                yield count
            count = ceil(1.15 * count)
        yield self.replicates


@dataclass(frozen=True)
class Block:
    group: Group
    numbers: range

    @property
    def seconds(self) -> float:
        return len(self.numbers) * self.group.seconds

    def draw(self, settings: list[Setting] | None = None) -> list[Draws]:
        """For these of the group's settings, or all. Call it inside `one_blas_thread`."""
        _keep_freed_memory()
        group, experiment, start = self.group, self.group.experiment, self.numbers.start
        if not (group.cost and experiment.shortcut):
            return replicates.run(experiment, settings or group.settings, group.key, self.numbers)
        setting, rng = group.settings[0], stream(f"{group.key} from {start}")
        examples = int(np.clip(experiment.examples_kept(setting) - start, 0, len(self.numbers)))
        return [experiment.shortcut.draw(setting, rng, len(self.numbers), examples)]


def _fixed_cuts(cost: Cost, stop: int) -> Iterator[range]:
    """Sizes double up to a cap, so few replicates cost little and more keep the earlier ones."""
    cap = _power_of_two(min(cost.most, BLOCK_SECONDS / cost.seconds, BLOCK_CELLS / cost.cells))
    first = max(cost.least, _power_of_two(min(1024, FIRST_BLOCK_SECONDS / cost.seconds)))
    start = 0
    while start < stop:
        size = min(cap, max(first, start))
        yield range(start, start + size)
        start += size


def one_blas_thread() -> Any:
    """A context in which sums run in one order, so that the cores cannot change the last digit."""
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    scipy.linalg  # noqa: B018 (SciPy's own BLAS must be loaded before it can be limited)
    return ThreadpoolController()


@cache
def _keep_freed_memory() -> None:
    """glibc keeps up to twice the largest array it has freed, if under 32 MB (see mallopt(3)).

    Otherwise each replicate gives its arrays back, and the page faults double a dense one's time.
    """
    np.empty(30_000_000, np.uint8)


def _power_of_two(at_most: float) -> int:
    return 1 << max(0, int(at_most).bit_length() - 1)
