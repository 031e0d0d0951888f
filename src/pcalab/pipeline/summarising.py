"""The job that writes an experiment's tables."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pcalab.experiments.analysis import Analysis
from pcalab.experiments.simulation import Simulation, Statistic
from pcalab.pipeline.spec import Job
from pcalab.sampling.setting import Setting
from pcalab.study import frames
from pcalab.study.blocks import one_blas_thread
from pcalab.study.cross_check import checks_for
from pcalab.study.storage import replacing, write_text

# A spreadsheet would run a cell that starts with one of these.
FORMULA_START = r"^(?=[=+\-@\t\r])"


def summarise(job: Job) -> None:
    estimates = {}
    with one_blas_thread():
        if isinstance(job.experiment, Simulation):
            estimates = _summarise_simulation(job, job.experiment)
        elif isinstance(job.experiment, Analysis):
            for name, columns in job.experiment.tables().items():
                _write_csv(pd.DataFrame(columns), job.folder.claim(name))
    write_text(job.folder.estimates, json.dumps(estimates))


def _summarise_simulation(job: Job, experiment: Simulation) -> dict[str, list]:
    def summary(setting: Setting) -> list[Statistic]:
        return experiment.summarise(setting, job.store.draws(experiment, setting, job.seed))

    statistics, writer = {}, None
    # One setting at a time, so that memory does not grow with the grid.
    with replacing(job.folder.claim("replicates.parquet")) as temporary:
        for setting in experiment.settings:
            draws = job.store.draws(experiment, setting, job.seed)
            statistics[setting] = experiment.summarise(setting, draws)
            frame = frames.replicate_frame(experiment, setting, draws)
            rows = pa.Table.from_pandas(frame, preserve_index=False)
            writer = writer or pq.ParquetWriter(temporary, rows.schema)
            writer.write_table(rows)
        assert writer is not None
        writer.close()
    table = frames.summary_frame(experiment, statistics).astype({"component": "Int64"})
    _write_csv(table, job.folder.claim("summary.csv"))
    checks = [(summary(each.reduced), summary(each.dense)) for each in checks_for(experiment)]
    return {"settings": list(statistics.values()), "checks": checks}


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    with replacing(path) as temporary:
        frame.replace(FORMULA_START, "'", regex=True).to_csv(
            temporary, index=False, lineterminator="\n"
        )
