"""Runs an experiment, or reads a table, from Python."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from pcalab.experiments.data_keys import ReadingKeys
from pcalab.experiments.simulation import Draws, Simulation
from pcalab.sampling.setting import Setting
from pcalab.study import frames
from pcalab.study.blocks import Block, blocks_of, joined, one_blas_thread
from pcalab.study.config import DEFAULT_SEED, experiment_from
from pcalab.study.messages import ConfigError, validated
from pcalab.study.progress import Progress


@dataclass(frozen=True, eq=False)
class Result:
    """`summary` is summary.csv and `replicates` is replicates.parquet, as data frames."""

    summary: pd.DataFrame
    _experiment: Simulation = field(repr=False)
    _draws: dict[Setting, Draws] = field(repr=False)

    @cached_property
    def replicates(self) -> pd.DataFrame:
        parts = [
            part
            for each in self._draws.items()
            for part in frames.replicate_frames(self._experiment, *each)
        ]
        return pd.concat(parts, ignore_index=True)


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
    blocks = {setting: blocks_of(experiment, setting, seed) for setting in experiment.settings}
    progress = Progress(experiment.kind, [block for each in blocks.values() for block in each])
    pool = ThreadPoolExecutor(cores or _usable_cores())
    draws = {}
    try:
        with one_blas_thread(), progress:
            for setting, each in blocks.items():
                run = pool.map if _gains_from_threads(setting) else map
                draws[setting] = joined(
                    progress.over(each, run(Block.draw, each)), setting.replicates
                )
            statistics = {key: experiment.summarise(key, value) for key, value in draws.items()}
    finally:
        pool.shutdown(cancel_futures=True)
    return Result(frames.summary_frame(experiment, statistics), experiment, draws)


def read_table(path: str | os.PathLike[str], **keys: Any) -> pd.DataFrame:
    """The numbers that an analysis of this file would use, before any standardising.

    It takes the analysis's keys for reading, such as `exclude`, `transpose` and `missing_values`.
    `frame.attrs["left_out"]` names the columns that were left out, by reason.
    """
    given = {key: value for key, value in keys.items() if value is not None}
    table = validated(ReadingKeys, given, "read_table", Path.cwd()).observations(Path(path))
    index = pd.Index(
        table.rows if table.labels is None else table.labels, name=table.label_name or None
    )
    frame = pd.DataFrame(table.values, index, pd.Index(table.names), copy=False)
    frame.attrs = {"left_out": table.account.left_out, "rows_dropped": table.account.rows_dropped}
    return frame


def _gains_from_threads(setting: Setting) -> bool:
    """Threads only queue for the interpreter where the work is many small NumPy calls."""
    one_vector = setting.samples == 1
    return setting.engine == "dense" and (one_vector or setting.samples * setting.dimension > 2e4)


def _usable_cores() -> int:
    """At most eight, since each thread holds a sample in memory."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(8, allowed or 1)
