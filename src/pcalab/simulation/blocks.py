"""Cuts a setting's replicates into blocks, each with a random stream of its own."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import scipy
from threadpoolctl import ThreadpoolController

from pcalab.sampling.setting import Setting
from pcalab.sampling.user_code import ReplicateFailure
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Draws

FIRST_BLOCK_SECONDS = 0.01
BLOCK_SECONDS = 0.25
BLOCK_CELLS = 4_000_000
MAX_BLOCK, MAX_BANDED_BLOCK = 2**14, 2**11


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
        _keep_freed_memory()
        rng, setting = self._rng(), self.setting
        if not setting.user_label:
            return self.experiment.block(setting, rng, self.start, self.size)
        # One at a time, so that a failure in a user's code costs only its own replicate.
        parts, failed, errors = [], np.zeros(self.size, dtype=bool), []
        for place in range(self.size):
            try:
                parts.append(self.experiment.block(setting, rng, self.start + place, 1))
            except ReplicateFailure as failure:
                failed[place] = True
                errors.append(str(failure))
        return joined(parts, self.size) | {
            "failed": failed,
            "error": np.array(errors[:1], dtype=str),
        }

    def sample(self, replicate: int) -> np.ndarray | None:
        """One replicate's data, drawn again; None if it is the drawing that fails."""
        rng, found = self._rng(), None
        for _ in range(self.start, replicate + 1):
            found = None
            with suppress(ReplicateFailure):
                found = self.setting.draw(rng, self.setting.samples)
        return found

    def _rng(self) -> np.random.Generator:
        entropy = int.from_bytes(hashlib.sha256(self.key.encode()).digest())
        return np.random.Generator(np.random.SFC64(entropy))


def blocks_of(experiment: Simulation, setting: Setting, seed: int) -> Iterator[Block]:
    """Sizes double up to a cap, so few replicates cost little and more keep the earlier ones."""
    # Following a few more components must not move the cuts, or it would change the samples.
    sized = replace(setting, components=1) if setting.components <= 5 else setting
    seconds, cells = experiment.seconds(sized), experiment.cells(sized)
    cap = _power_of_two(
        min(
            MAX_BANDED_BLOCK if setting.is_banded else MAX_BLOCK,
            BLOCK_SECONDS / seconds,
            BLOCK_CELLS / cells,
        )
    )
    # A vectorised block has a fixed cost worth a few hundred replicates.
    least = 256 if setting.is_banded else 1
    first = min(cap, max(least, _power_of_two(min(1024, FIRST_BLOCK_SECONDS / seconds))))
    start = 0
    while start < setting.replicates:
        size = min(cap, max(first, start))
        yield Block(experiment, setting, seed, start, size)
        start += size


def joined(parts: Iterable[Draws], replicates: int) -> Draws:
    """The first `replicates`. Those that failed have a place in `failed` and in no other array."""
    parts = list(parts)
    names = dict.fromkeys(name for part in parts for name in part)
    # Taking each array out as it is joined keeps the draws from being held twice.
    draws = {
        name: np.concatenate([part.pop(name) for part in parts if name in part]) for name in names
    }
    kept = replicates - int(draws["failed"][:replicates].sum() if "failed" in draws else 0)
    lengths = {"failed": replicates, "error": int(kept < replicates)}
    return {name: values[: lengths.get(name, kept)] for name, values in draws.items()}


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
