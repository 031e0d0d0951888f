"""The job that writes an experiment's tables, and keeps its findings for the report."""

import pickle
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from pcalab.config.data import DataExperimentConfig
from pcalab.config.messages import ConfigError
from pcalab.files import replacing, write_text
from pcalab.pipeline.specs import Job
from pcalab.sampling.setting import Setting
from pcalab.simulation import frames
from pcalab.simulation.blocks import blocks_of, one_blas_thread
from pcalab.simulation.cross_check import checks_for, compared
from pcalab.simulation.latex import methods_table
from pcalab.simulation.run import Run
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Draws

# A spreadsheet would run a cell that starts with one of these, unless it is a plain number.
FORMULA = re.compile(r"(?!-[\d.]+$)[=+\-@\t\r]")


def summarise(job: Job) -> None:
    job.folder.remove_written()
    with one_blas_thread():
        if isinstance(job.experiment, Simulation):
            findings = _summarise_simulation(job, job.experiment)
        elif isinstance(job.experiment, DataExperimentConfig):
            findings = _summarise_data(job, job.experiment)
    with replacing(job.folder.findings) as temporary, temporary.open("wb") as file:
        pickle.dump(findings, file, protocol=5)


def _summarise_data(job: Job, experiment: DataExperimentConfig) -> Any:
    try:
        findings = experiment.analyse()
    except ValueError as error:
        raise ConfigError(f"{job.source}: {error}") from error
    for name, columns in findings.tables().items():
        _write_csv(columns, job.folder.claim(name))
    return findings


def _summarise_simulation(job: Job, experiment: Simulation) -> Any:
    run, folder = Run(experiment, job.seed, job.store.fetch), job.folder
    errors: dict[str, tuple[str, str]] = {}
    statistics, writer = {}, None
    # One setting at a time, so that memory does not grow with the grid.
    with replacing(folder.claim("replicates.parquet")) as temporary:
        for setting, draws, found in run.outcomes():
            statistics[setting] = found
            if len(draws.get("error", ())) and setting.user_label not in errors:
                errors[setting.user_label] = _save_failure(
                    job, run, setting, draws, len(errors) + 1
                )
            for frame in frames.replicate_frames(experiment, setting, draws):
                rows = pa.Table.from_pandas(frame, preserve_index=False)
                writer = writer or pq.ParquetWriter(temporary, rows.schema)
                writer.write_table(rows)
            del draws
        (writer or pq.ParquetWriter(temporary, pa.schema([("replicate", pa.int64())]))).close()
    for label, (name, message) in errors.items():
        print(
            f"{job.source}: {label} failed with {message}; see {folder.results / name}",
            file=sys.stderr,
        )
    table = frames.summary_frame(experiment, statistics).astype({"component": "Int64"})
    for name in {"method", "distribution"} & set(table):
        table[name] = _inert(table[name])
    with replacing(folder.claim("summary.csv")) as temporary:
        # pandas, unlike Arrow, writes 2.0 so that it reads back as a float.
        table.to_csv(temporary, index=False, lineterminator="\n")
    if "method" in table:
        write_text(folder.claim("methods.tex"), methods_table(experiment, statistics))
    comparisons = []
    for check in checks_for(experiment):
        reduced, dense = (experiment.summarise(each, run.draws(each)) for each in check[:2])
        comparisons += compared(check, reduced, dense, experiment.cross_checked)
    return statistics, comparisons, errors


def _save_failure(
    job: Job, run: Run, setting: Setting, draws: Draws, number: int
) -> tuple[str, str]:
    """Writes the first failure's traceback and sample; returns the former's name and first line."""
    replicate, error = int(draws["failed"].argmax()), str(draws["error"][0])
    stem = f"failures/{number}-" + re.sub(r"\W+", "-", setting.user_label)[:60].strip("-")
    where = ", ".join(
        f"{name} {value}" for name, value in frames.parameters(run.experiment, setting).items()
    )
    write_text(job.folder.claim(f"{stem}.txt"), f"Replicate {replicate + 1} at {where}\n\n{error}")
    block = next(
        each
        for each in blocks_of(run.experiment, setting, run.seed)
        if replicate < each.start + each.size
    )
    if (sample := block.sample(replicate)) is not None:
        with replacing(job.folder.claim(f"{stem}.npy")) as temporary:
            np.save(temporary, sample)
    return f"{stem}.txt", error.splitlines()[0]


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
