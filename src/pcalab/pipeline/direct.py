"""Runs one analysis in this process, with the workflow's own steps but without Snakemake."""

from pathlib import Path
from typing import Any

from pcalab.pipeline.downloading import download
from pcalab.pipeline.folders import ExperimentFolder, lock
from pcalab.pipeline.reporting import report
from pcalab.pipeline.specs import Job, Planned
from pcalab.pipeline.summarising import summarise
from pcalab.report import quarto
from pcalab.study.config import DEFAULT_SEED, Study, entry_from

NAME = "analysis"


def analyze(keys: dict[str, Any], output: Path) -> Path:
    """Returns the page."""
    keys = {"kind": "analysis", **keys}
    entry = entry_from(NAME, keys, DEFAULT_SEED, f"experiment {NAME!r}", Path.cwd())
    folder = ExperimentFolder(output, output / ".work", output / ".store")
    planned = Planned(Study("pcalab", Path.cwd(), None, output, [entry]), entry, folder)
    planned.check_files()
    planned.try_inputs()
    with lock(folder.work):
        planned.write_specs()
        planned.withdraw_outdated()
        job = Job(folder)
        download([job])
        if not quarto.on_path():
            quarto.install()
        summarise(job)
        report(job)
    return folder.report
