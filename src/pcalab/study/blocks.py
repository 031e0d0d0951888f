"""Cuts a setting's replicates into blocks, each with a random stream of its own."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import scipy
from threadpoolctl import ThreadpoolController

from pcalab.experiments.simulation import Draws, Simulation
from pcalab.sampling.setting import Setting

FIRST_BLOCK_SECONDS = 0.01
BLOCK_SECONDS = 0.25
BLOCK_CELLS = 4_000_000
MAX_BLOCK = 2**11


@dataclass(frozen=True)
class Block:
    experiment: Simulation
    setting: Setting
    seed: int
    start: int
    size: int

    @property
    def key(self) -> str:
        """All that the draws depend on: never the grid, the experiment's name or the cores."""
        return f"{self.seed} {self.setting.data_key} {self.start}"

    @property
    def seconds(self) -> float:
        return self.size * self.experiment.seconds(self.setting)

    def draw(self) -> Draws:
        """Call it inside `one_blas_thread`."""
        entropy = int.from_bytes(hashlib.sha256(self.key.encode()).digest())
        rng = np.random.Generator(np.random.SFC64(entropy))
        return self.experiment.block(self.setting, rng, self.start, self.size)


def blocks_of(experiment: Simulation, setting: Setting, seed: int) -> list[Block]:
    """Sizes double up to a cap, so few replicates cost little and more keep the earlier ones."""
    # Following a few more components must not move the cuts, or it would change the samples.
    sized = replace(setting, components=1) if setting.components <= 5 else setting
    seconds, cells = experiment.seconds(sized), experiment.cells(sized)
    cap = _power_of_two(min(MAX_BLOCK, BLOCK_SECONDS / seconds, BLOCK_CELLS / cells))
    # A vectorised block has a fixed cost worth a few hundred replicates.
    least = 256 if setting.engine == "reduced" else 1
    first = min(cap, max(least, _power_of_two(min(1024, FIRST_BLOCK_SECONDS / seconds))))
    blocks, start = [], 0
    while start < setting.replicates:
        size = min(cap, max(first, start))
        blocks.append(Block(experiment, setting, seed, start, size))
        start += size
    return blocks


def joined(parts: Iterable[Draws], replicates: int) -> Draws:
    parts = list(parts)
    # Taking each array out as it is joined keeps the draws from being held twice.
    names = list(parts[0])
    return {name: np.concatenate([part.pop(name) for part in parts])[:replicates] for name in names}


def one_blas_thread() -> Any:
    """A context in which sums run in one order, so that the cores cannot change the last digit."""
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    scipy.linalg  # noqa: B018 (SciPy's own BLAS must be loaded before it can be limited)
    return ThreadpoolController()


def _power_of_two(at_most: float) -> int:
    return 1 << max(0, int(at_most).bit_length() - 1)
