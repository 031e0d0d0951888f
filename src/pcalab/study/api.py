"""Runs one experiment from Python."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from pcalab.experiments.simulation import Draws, Simulation
from pcalab.sampling.setting import Setting
from pcalab.study import frames
from pcalab.study.blocks import Block, blocks_of, joined, one_blas_thread
from pcalab.study.config import DEFAULT_SEED, experiment_from
from pcalab.study.messages import ConfigError
from pcalab.study.progress import Progress


@dataclass(frozen=True, eq=False)
class Result:
    """`summary` is summary.csv and `replicates` is replicates.parquet, as data frames."""

    summary: pd.DataFrame
    _experiment: Simulation = field(repr=False)
    _draws: dict[Setting, Draws] = field(repr=False)

    @cached_property
    def replicates(self) -> pd.DataFrame:
        parts = [frames.replicate_frame(self._experiment, *each) for each in self._draws.items()]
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


def _gains_from_threads(setting: Setting) -> bool:
    """Threads only queue for the interpreter where the work is many small NumPy calls."""
    one_vector = setting.samples == 1
    return setting.engine == "dense" and (one_vector or setting.samples * setting.dimension > 2e4)


def _usable_cores() -> int:
    """At most eight, since each thread holds a sample in memory."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(8, allowed or 1)
