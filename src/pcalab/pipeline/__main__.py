"""Runs one job: python -m pcalab.pipeline STEP [OUTPUT [EXPERIMENT [PART]]]."""

import os
import sys
from pathlib import Path

# Snakemake gives each job one core. Set before NumPy loads, which starts its threads at once.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from pcalab.pipeline.downloading import download
from pcalab.pipeline.failures import without_traceback
from pcalab.pipeline.folders import StudyFolder, read_json
from pcalab.pipeline.specs import Job
from pcalab.report import quarto


def run(step: str, output: str = "", name: str = "", part: str = "") -> None:
    """Each step imports only what it needs: pandas and Matplotlib are slow to load."""
    study = StudyFolder(Path(output))
    match step:
        case "quarto":
            quarto.install()
        case "download":
            download(Job(study.experiment(each)) for each in read_json(study.index_spec)["names"])
            study.downloaded.touch()
        case "simulate":
            from pcalab.pipeline.simulating import simulate

            simulate(Job(study.experiment(name)), int(part))
        case "summarise":
            from pcalab.pipeline.summarising import summarise

            summarise(Job(study.experiment(name)))
        case "report":
            from pcalab.pipeline.reporting import report

            report(Job(study.experiment(name)))
        case "index":
            from pcalab.pipeline.reporting import index

            index(study)


if __name__ == "__main__":
    with without_traceback():
        run(*sys.argv[1:])
