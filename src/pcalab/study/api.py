"""Runs an experiment from Python."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from pcalab.config.messages import ConfigError, blaming_config
from pcalab.report.grid import Grid
from pcalab.report.tables import Pivot
from pcalab.simulation.blocks import Block, Group, one_blas_thread
from pcalab.simulation.cache import Cache
from pcalab.simulation.draws import Draws
from pcalab.simulation.frames import Tally
from pcalab.simulation.progress import Progress
from pcalab.simulation.run import Outcome, Run
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.trial import try_out
from pcalab.study.config import DEFAULT_SEED, entry_from


@dataclass(frozen=True, eq=False)
class Result:
    """The result files of a simulation, as data frames."""

    summary: pd.DataFrame
    # The first traceback of each of the user's functions that failed, and some of the warnings.
    errors: dict[str, str]
    warnings: list[str]
    _tally: Tally = field(repr=False)
    _outcomes: list[Outcome] = field(repr=False)

    @cached_property
    def replicates(self) -> pd.DataFrame:
        pieces = (self._tally.replicates(each.setting, each.measures) for each in self._outcomes)
        return pd.concat([piece for some in pieces for piece in some], ignore_index=True)

    @cached_property
    def timings(self) -> pd.DataFrame:
        return self._tally.timings_frame()

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        simulation, rows = self._tally.simulation, self._tally.rows
        grid, tables = Grid(simulation, list(rows)), simulation.config.tables.items()
        return {name: Pivot.of(grid, rows, table).frame() for name, table in tables}


def simulate(kind: str, *, cores: int | None = None, **keys: Any) -> Result:
    """Runs an experiment in memory, with the keys and the numbers that it has in config.yaml.

    `cores` caps the threads used (by default, all); it never changes the result.
    """
    given = {"kind": kind} | {key: value for key, value in keys.items() if value is not None}
    simulation = entry_from(kind, given, DEFAULT_SEED, "simulate", Path.cwd()).simulation
    if not simulation:
        raise ConfigError(f"simulate: kind: found {kind!r}, which is not a simulation")
    if cores is not None and (not isinstance(cores, int) or cores < 1):
        raise ConfigError(f"simulate: cores: found {cores!r}; expected a whole number from 1")
    tally = Tally(simulation)
    with blaming_config("simulate"), one_blas_thread():
        outcomes = _outcomes(simulation, cores or _usable_cores())
        for outcome in outcomes:
            tally.add(outcome)
        tally.finish()
    return Result(tally.summary(), tally.errors, tally.warnings, tally, outcomes)


def _outcomes(simulation: Simulation, cores: int) -> list[Outcome]:
    tried = Cache(None, writes=False)
    try_out(simulation, tried)
    seconds = (
        sum(block.seconds for group in simulation.groups for block in group.blocks())
        if not simulation.config.precision
        else None
    )
    progress, pool = Progress(simulation.config.kind, seconds), ThreadPoolExecutor(cores)

    def draw(block: Block) -> list[Draws]:
        return tried.get(block, keep=False) if block.group.calls_users_code else block.draw()

    def fetch(blocks: list[Block]) -> Iterator[list[Draws]]:
        threaded = min(cores, len(blocks)) > 1 and _gains_from_threads(blocks[0].group)
        return progress.over(blocks, pool.map(draw, blocks) if threaded else map(draw, blocks))

    try:
        with progress:
            return [each for group in Run(simulation, fetch).outcomes() for each in group]
    finally:
        pool.shutdown(cancel_futures=True)


def _gains_from_threads(group: Group) -> bool:
    """Threads only queue for the interpreter where the work is many small NumPy calls."""
    if group.calls_users_code:
        return False  # it may not be safe in threads
    setting = group.settings[0]
    one_vector = setting.samples == 1
    return setting.engine == "dense" and (one_vector or setting.samples * setting.dimension > 2e4)


def _usable_cores() -> int:
    """At most eight, since each thread holds a sample in memory."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(8, allowed or 1)
