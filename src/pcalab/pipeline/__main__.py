"""Runs one job: python -m pcalab.pipeline STEP [OUTPUT [EXPERIMENT [PART PARTS]]]."""

import os
import sys
from pathlib import Path

from pcalab.pipeline import collect_garbage_seldom

# Snakemake gives each job one core. Set before NumPy loads, which starts its threads at once.
os.environ["OPENBLAS_NUM_THREADS"] = "1"


def run(step: str, output: str = "", name: str = "", *part: str) -> None:
    """Each step imports only what it needs: loading the libraries is most of a small job."""
    from pcalab.pipeline.folders import StudyFolder

    study = StudyFolder(Path(output))
    folder = study.experiment(name)
    match step:
        case "quarto":
            from pcalab.report import quarto

            quarto.install()
        case "download":
            from pcalab.pipeline.downloading import download
            from pcalab.pipeline.specs import jobs_of

            download(jobs_of(study))
            study.downloaded.touch()
        case "clean":
            from pcalab.pipeline.cleaning import clear_unused
            from pcalab.pipeline.specs import jobs_of

            print(clear_unused(study.store, jobs_of(study)), file=sys.stderr)
        case "simulate":
            from pcalab.pipeline.simulating import simulate
            from pcalab.pipeline.specs import Job

            simulate(Job(folder), *map(int, part))
        case "summarise":
            from pcalab.pipeline.specs import Job
            from pcalab.pipeline.summarising import summarise

            with folder.job_lock():
                summarise(Job(folder))
        case "report":
            from pcalab.pipeline.reporting import report
            from pcalab.pipeline.specs import Job

            with folder.job_lock():
                report(Job(folder))
        case "index":
            from pcalab.pipeline.indexing import index

            index(study)


if __name__ == "__main__":
    collect_garbage_seldom()
    from pcalab.pipeline.failures import without_traceback

    with without_traceback():
        run(*sys.argv[1:])
