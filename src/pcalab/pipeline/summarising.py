"""The job that writes an experiment's tables, and keeps its findings for the report."""

import pickle
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from pcalab.experiments.data_keys import DataExperiment
from pcalab.experiments.simulation import Simulation, Statistic
from pcalab.pipeline.specs import Job
from pcalab.sampling.setting import Setting
from pcalab.study import frames
from pcalab.study.blocks import one_blas_thread
from pcalab.study.cross_check import checks_for, compared
from pcalab.study.messages import ConfigError
from pcalab.study.storage import replacing

# A spreadsheet would run a cell that starts with one of these, unless it is a plain number.
FORMULA = re.compile(r"(?!-[\d.]+$)[=+\-@\t\r]")


def summarise(job: Job) -> None:
    job.folder.remove_written()
    with one_blas_thread():
        if isinstance(job.experiment, Simulation):
            findings = _summarise_simulation(job, job.experiment)
        elif isinstance(job.experiment, DataExperiment):
            findings = _summarise_data(job, job.experiment)
    with replacing(job.folder.findings) as temporary, temporary.open("wb") as file:
        pickle.dump(findings, file, protocol=5)


def _summarise_data(job: Job, experiment: DataExperiment) -> Any:
    try:
        findings = experiment.analyse()
    except ValueError as error:
        raise ConfigError(f"{job.source}: {error}") from None
    for name, columns in findings.tables().items():
        _write_csv(columns, job.folder.claim(name))
    return findings


def _summarise_simulation(job: Job, experiment: Simulation) -> Any:
    store = job.folder.store

    def summary(setting: Setting) -> list[Statistic]:
        return experiment.summarise(setting, store.draws(experiment, setting, job.seed))

    statistics, writer = {}, None
    # One setting at a time, so that memory does not grow with the grid.
    with replacing(job.folder.claim("replicates.parquet")) as temporary:
        for setting in experiment.settings:
            draws = store.draws(experiment, setting, job.seed)
            statistics[setting] = experiment.summarise(setting, draws)
            for frame in frames.replicate_frames(experiment, setting, draws):
                rows = pa.Table.from_pandas(frame, preserve_index=False)
                writer = writer or pq.ParquetWriter(temporary, rows.schema)
                writer.write_table(rows)
            del draws
        assert writer is not None
        writer.close()
    table = frames.summary_frame(experiment, statistics).astype({"component": "Int64"})
    with replacing(job.folder.claim("summary.csv")) as temporary:
        # Its text is all ours. pandas, unlike Arrow, writes 2.0 so that it reads back as a float.
        table.to_csv(temporary, index=False, lineterminator="\n")
    comparisons = [
        comparison
        for check in checks_for(experiment)
        for comparison in compared(
            check, summary(check.reduced), summary(check.dense), experiment.cross_checked
        )
    ]
    return statistics, comparisons


def _write_csv(columns: dict[str, Any], path: Path) -> None:
    arrays = [
        pa.array(
            values if isinstance(values, np.ndarray) and values.dtype != object else _inert(values),
            from_pandas=True,
        )
        for values in columns.values()
    ]
    with replacing(path) as temporary:
        pyarrow.csv.write_csv(pa.table(arrays, names=_inert(columns)), temporary)


def _inert(cells: Iterable[Any]) -> list[Any]:
    return [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in cells]
