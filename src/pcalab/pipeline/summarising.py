"""The job that writes an experiment's result files."""

import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from pcalab.config.data import DataExperimentConfig
from pcalab.config.messages import blaming_config
from pcalab.files import replacing, write_text
from pcalab.pipeline.specs import Job
from pcalab.simulation import saved
from pcalab.simulation.blocks import Group, one_blas_thread
from pcalab.simulation.cross_check import comparisons
from pcalab.simulation.draws import FAILED
from pcalab.simulation.frames import Tally
from pcalab.simulation.measures import Measures
from pcalab.simulation.replicates import samples
from pcalab.simulation.run import Outcome, Run


def summarise(job: Job) -> None:
    job.folder.remove(job.folder.written())
    findings = None
    with one_blas_thread(), blaming_config(job.source):
        if job.simulation:
            _summarise_simulation(job, Run(job.simulation, job.cache.fetch))
        elif isinstance(job.config, DataExperimentConfig):
            findings = job.config.analyse()
            for name, columns in findings.tables().items():
                _write_csv(columns, job.folder.claim(name))
    with replacing(job.folder.findings) as temporary, temporary.open("wb") as file:
        pickle.dump(findings, file, protocol=5)


def _summarise_simulation(job: Job, run: Run) -> None:
    tally, groups = Tally(run.simulation), run.simulation.groups
    counts = []
    files: dict[str, str] = {}
    for group, outcomes in zip(groups, run.outcomes(), strict=True):
        counts.append(outcomes[0].setting.replicates)
        for outcome in outcomes:
            tally.add(outcome)
            if outcome.failure and outcome.failure[0] not in files:
                files[outcome.failure[0]] = _save_failure(job, run, group, outcome, len(files) + 1)
    tally.finish()

    def measures() -> Iterator[Measures]:
        """Read again: the table's columns are known only now, and memory may not hold all."""
        settings = iter(tally.rows)
        for group, count in zip(groups, counts, strict=True):
            for draws in run.draws(group, count):
                yield Measures.of(run.simulation, next(settings), draws)

    saved.save(tally, measures(), comparisons(run), files, job.folder.claim)


def _save_failure(job: Job, run: Run, group: Group, outcome: Outcome, number: int) -> str:
    """Writes the first failure's traceback and sample, and returns the former's name."""
    assert outcome.failure
    (label, text), setting = outcome.failure, outcome.setting
    replicate = int(outcome.draws[FAILED].argmax())
    stem = f"failures/{number}-" + re.sub(r"\W+", "-", label)[:60].strip("-")
    where = ", ".join(
        f"{name} {value}" for name, value in run.simulation.described(setting).items()
    )
    path = job.folder.claim(f"{stem}.txt")
    write_text(path, f"Replicate {replicate + 1} at {where}\n\n{text}")
    print(f"{job.source}: {label} failed with {text.splitlines()[0]}; see {path}", file=sys.stderr)
    (sample,) = samples(setting, group.key, range(replicate, replicate + 1))
    with suppress(Exception, SystemExit):  # it may be the drawing that fails
        sample.start()
    if isinstance(rows := sample.get("X"), np.ndarray) and rows.dtype != object:
        with replacing(job.folder.claim(f"{stem}.npy")) as temporary:
            np.save(temporary, rows)
    return f"{stem}.txt"


def _write_csv(columns: dict[str, Any], path: Path) -> None:
    arrays = [
        pa.array(
            values
            if isinstance(values, np.ndarray) and values.dtype != object
            else list(map(saved.escaped, values)),
            from_pandas=True,
        )
        for values in columns.values()
    ]
    with replacing(path) as temporary:
        pyarrow.csv.write_csv(pa.table(arrays, names=list(map(saved.escaped, columns))), temporary)
