"""Runs one job: python -m pcalab.pipeline STEP [OUTPUT [EXPERIMENT [PART PARTS]]]."""

import os
import sys
from pathlib import Path

# Snakemake gives each job one core. Set before NumPy loads, which starts its threads at once.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from pcalab.pipeline.cleaning import clear_unused
from pcalab.pipeline.downloading import download
from pcalab.pipeline.failures import without_traceback
from pcalab.pipeline.folders import StudyFolder, read_json
from pcalab.pipeline.simulating import simulate
from pcalab.pipeline.specs import Job
from pcalab.report import quarto


def run(step: str, output: str = "", name: str = "", *part: str) -> None:
    """Each step imports only what it needs: pandas and Matplotlib are slow to load."""
    study = StudyFolder(Path(output))
    folder = study.experiment(name)

    def jobs() -> list[Job]:
        return [Job(study.experiment(each)) for each in read_json(study.index_spec)["names"]]

    match step:
        case "quarto":
            quarto.install()
        case "download":
            download(jobs())
            study.downloaded.touch()
        case "clean":
            print(clear_unused(study.store, jobs()), file=sys.stderr)
        case "simulate":
            simulate(Job(folder), *map(int, part))
        case "summarise":
            from pcalab.pipeline.summarising import summarise

            with folder.job_lock():
                summarise(Job(folder))
        case "report":
            from pcalab.pipeline.reporting import report

            with folder.job_lock():
                report(Job(folder))
        case "index":
            from pcalab.pipeline.reporting import index

            index(study)


if __name__ == "__main__":
    with without_traceback():
        run(*sys.argv[1:])
