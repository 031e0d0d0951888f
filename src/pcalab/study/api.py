"""Runs an experiment, or reads a table, from Python."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from pcalab.config.data import ReadingConfig
from pcalab.config.messages import ConfigError, validated
from pcalab.sampling.setting import Setting
from pcalab.simulation import frames
from pcalab.simulation.blocks import Block, blocks_of, one_blas_thread
from pcalab.simulation.progress import Progress
from pcalab.simulation.run import Run
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Draws
from pcalab.study.config import DEFAULT_SEED, experiment_from


@dataclass(frozen=True, eq=False)
class Result:
    """`summary` is summary.csv and `replicates` is replicates.parquet, as data frames."""

    summary: pd.DataFrame
    # The first traceback of each of the user's functions that failed.
    errors: dict[str, str]
    _experiment: Simulation = field(repr=False)
    _draws: dict[Setting, Draws] = field(repr=False)

    @cached_property
    def replicates(self) -> pd.DataFrame:
        parts = [
            part
            for each in self._draws.items()
            for part in frames.replicate_frames(self._experiment, *each)
        ]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def simulate(kind: str, *, cores: int | None = None, **keys: Any) -> Result:
    """Runs an experiment in memory, with the keys and the numbers that it has in config.yaml.

    `cores` caps the threads used (by default, all); it never changes the result.
    """
    given = {key: value for key, value in keys.items() if value is not None}
    experiment = experiment_from({"kind": kind, **given}, "simulate", Path.cwd())
    if not isinstance(experiment, Simulation):
        raise ConfigError(f"simulate: kind: found {kind!r}, which is not a simulation")
    if cores is not None and (not isinstance(cores, int) or cores < 1):
        raise ConfigError(f"simulate: cores: found {cores!r}; expected a whole number from 1")
    seed = DEFAULT_SEED if experiment.seed is None else experiment.seed
    try:
        experiment.try_inputs()
    except ValueError as error:
        raise ConfigError(f"simulate: {error}") from None
    planned = (block for each in experiment.settings for block in blocks_of(experiment, each, seed))
    progress = Progress(
        experiment.kind, None if experiment.precision else sum(block.seconds for block in planned)
    )
    pool = ThreadPoolExecutor(cores := cores or _usable_cores())

    def fetch(blocks: list[Block]) -> Iterator[Draws]:
        threaded = min(cores, len(blocks)) > 1 and _gains_from_threads(blocks[0].setting)
        return progress.over(
            blocks, pool.map(Block.draw, blocks) if threaded else map(Block.draw, blocks)
        )

    try:
        with one_blas_thread(), progress:
            outcomes = list(Run(experiment, seed, fetch).outcomes())
    finally:
        pool.shutdown(cancel_futures=True)
    summary = frames.summary_frame(experiment, {each.setting: each.statistics for each in outcomes})
    errors = {
        each.setting.user_label: str(each.draws["error"][0])
        for each in outcomes[::-1]
        if len(each.draws.get("error", ()))
    }
    return Result(summary, errors, experiment, {each.setting: each.draws for each in outcomes})


def read_table(path: str | os.PathLike[str], **keys: Any) -> pd.DataFrame:
    """The numbers that an analysis of this file would use, before any standardising.

    It takes the analysis's keys for reading, such as `exclude`, `transpose` and `missing_values`.
    In `frame.attrs`, `left_out` names the columns that were left out and `skipped` the lines that
    are no observations, both by reason; `rows_dropped` counts the rows that were dropped for gaps.
    """
    given = {key: value for key, value in keys.items() if value is not None}
    table = validated(ReadingConfig, given, "read_table", Path.cwd()).prepared(Path(path))
    index = pd.Index(
        table.rows if table.labels is None else table.labels, name=table.label_name or None
    )
    frame = pd.DataFrame(table.values, index, pd.Index(table.names), copy=False)
    account = table.account
    frame.attrs = {
        "left_out": account.left_out,
        "skipped": {reason: [each.line for each in its] for reason, its in account.skipped.items()},
        "rows_dropped": account.rows_dropped,
    }
    return frame


def _gains_from_threads(setting: Setting) -> bool:
    """Threads only queue for the interpreter where the work is many small NumPy calls."""
    if setting.user_label:
        return False  # it may not be safe in threads
    one_vector = setting.samples == 1
    return setting.engine == "dense" and (one_vector or setting.samples * setting.dimension > 2e4)


def _usable_cores() -> int:
    """At most eight, since each thread holds a sample in memory."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(8, allowed or 1)
