"""The job that makes an experiment's figures and page."""

import json
import pickle
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from pcalab.files import write_text
from pcalab.pipeline.folders import ExperimentFolder, read_json
from pcalab.pipeline.specs import Job
from pcalab.report import page, style, text
from pcalab.report.content import Content
from pcalab.report.own_page import companions
from pcalab.report.results import Results
from pcalab.simulation.run import Run
from pcalab.simulation.simulation import Simulation
from pcalab.tables.remote import without_secrets


def report(job: Job) -> None:
    style.use()
    folder, spec, subject = job.folder, read_json(job.folder.page_spec), _subject(job)
    if isinstance(subject, Results) and not subject.settings:
        template, content = "partials/failed.qmd", Content()
    else:
        template = f"{job.experiment.kind}.qmd"
        content = import_module(f"pcalab.kinds.{job.experiment.kind}.figures").build(subject)
    folder.remove_written("figures")
    unsaved = {
        folder.claim(f"figures/{name}.{suffix}"): sheet
        for name, sheet in content.figures.items()
        for suffix in ("png", "pdf")
    }

    def save_figures() -> None:
        while unsaved:
            path, sheet = unsaved.popitem()
            sheet.save(path)

    with page.staging() as stage, ThreadPoolExecutor(1) as beside:
        figures = {name: sheet.cut_up(stage, name) for name, sheet in content.figures.items()}
        values = _values(job, spec, content) | {"results": subject, "figures": figures}
        filled = page.filled(template, values)
        topic, finding = filled.topic, filled.finding
        if "report" in spec and figures:
            save_figures()
            _stage_own_page(Path(spec["report"]), folder, stage)
            filled = page.filled(Path(spec["report"]), values | {"finding": finding})
            finding = text.inert(getattr(filled, "finding", finding))
        # The built-in page needs only the panels, so the whole figures are saved while Quarto runs.
        files = folder.names(folder.written())
        rendering = beside.submit(page.rendered, str(filled), stage, spec["title"], files)
        save_figures()
        write_text(folder.report, rendering.result())
        figure, panel = content.cover
        folder.cover.write_bytes(
            (stage / figures[figure][0][panel].file).read_bytes() if figures else b""
        )
    finding = re.sub(r"[ \n]+", " ", finding).strip()
    write_text(
        folder.card, json.dumps({"title": spec["title"], "topic": topic, "finding": finding})
    )


def _subject(job: Job) -> Any:
    """What the summarising job found; for a simulation, with a way to its draws."""
    found = pickle.loads(job.folder.findings.read_bytes())
    if not isinstance(job.experiment, Simulation):
        return found
    statistics, checks, errors = found
    run = Run(job.experiment, job.seed, job.store.fetch)
    return Results(job.experiment, statistics, checks, errors, run.draws)


def _values(job: Job, spec: dict[str, Any], content: Content) -> dict[str, Any]:
    folder, keys = job.folder, {"kind": job.experiment.kind} | job.keys
    if isinstance(job.experiment, Simulation):
        keys["seed"] = job.seed
    return {
        "title": spec["title"],
        "description": spec["description"],
        "study": spec["study"],
        "experiment": job.experiment,
        "tables": [path.name for path in folder.written() if path.parent == folder.results],
        "shown": content.shown,
        "seed": job.seed,
        "yaml": without_secrets(page.as_yaml(job.name, keys)),
        "versions": page.versions(),
        **content.facts,
    }


def _stage_own_page(source: Path, folder: ExperimentFolder, stage: Path) -> None:
    """Beside it go the files that it names, and the experiment's tables and figures."""
    files = [(path, source.parent) for path in companions(source)]
    for path, top in files + [(path, folder.results) for path in folder.written()]:
        copy = stage / path.relative_to(top)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
