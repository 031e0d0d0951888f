"""Runs one job: python -m pcalab.pipeline STEP [OUTPUT [EXPERIMENT [PART]]]."""

import os
import sys
from pathlib import Path

# Snakemake gives each job one core. Set before NumPy loads, which starts its threads at once.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from pcalab.pipeline.folders import StudyFolder
from pcalab.pipeline.spec import Job
from pcalab.report import quarto
from pcalab.study.messages import ConfigError


def run(step: str, output: str = "", name: str = "", part: str = "") -> None:
    """Each step imports only what it needs: pandas and Matplotlib are slow to load."""
    study = StudyFolder(Path(output))
    match step:
        case "quarto":
            quarto.install()
        case "simulate":
            from pcalab.pipeline.simulating import simulate

            simulate(Job(study, name), int(part))
        case "summarise":
            from pcalab.pipeline.summarising import summarise

            summarise(Job(study, name))
        case "report":
            from pcalab.pipeline.reporting import report

            report(Job(study, name))
        case "index":
            from pcalab.pipeline.reporting import index

            index(study)


if __name__ == "__main__":
    try:
        run(*sys.argv[1:])
    except (ConfigError, quarto.QuartoError, OSError) as error:
        sys.exit(f"pcalab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
