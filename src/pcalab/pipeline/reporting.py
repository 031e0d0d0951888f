"""The jobs that make an experiment's page, and the index."""

import json
import pickle
import re
import shutil
from importlib import import_module
from pathlib import Path

from markupsafe import Markup

from pcalab.experiments.simulation import Simulation
from pcalab.pipeline.folders import ExperimentFolder, StudyFolder, read_json
from pcalab.pipeline.specs import Job
from pcalab.report import page, text
from pcalab.report.content import Content
from pcalab.report.own_page import companions
from pcalab.report.results import Results
from pcalab.study.run import Run
from pcalab.study.storage import write_text
from pcalab.tables.remote import without_secrets


def report(job: Job) -> None:
    # Matplotlib takes half a second to load, which the index can do without.
    import_module("pcalab.report.style").use()
    experiment, folder = job.experiment, job.folder
    subject = pickle.loads(folder.findings.read_bytes())
    if isinstance(experiment, Simulation):
        statistics, checks, errors = subject
        subject = Results(
            experiment,
            statistics,
            checks,
            errors,
            Run(experiment, job.seed, folder.store.fetch).draws,
        )
    if isinstance(subject, Results) and not subject.settings:
        template, content = "partials/failed.qmd", Content()
    else:
        template = f"{experiment.kind}.qmd"
        content = import_module(f"pcalab.report.kinds.{experiment.kind}").build(subject)
    spec = read_json(folder.page_spec)
    keys = {"kind": experiment.kind} | job.keys
    if isinstance(experiment, Simulation):
        keys["seed"] = job.seed
    folder.remove_written("figures")
    with page.staging() as stage:
        figures = {}
        for name, sheet in content.figures.items():
            png, pdf = (folder.claim(f"figures/{name}.{suffix}") for suffix in ("png", "pdf"))
            figures[name] = sheet.save(png, pdf, stage)
        values = {
            "title": spec["title"],
            "description": spec["description"],
            "study": spec["study"],
            "experiment": experiment,
            "results": subject,
            "figures": figures,
            "tables": [path.name for path in folder.written() if path.parent == folder.results],
            "shown": content.shown,
            "seed": job.seed,
            "yaml": without_secrets(page.as_yaml(job.name, keys)),
            "versions": page.versions(),
            **content.facts,
        }
        filled = page.filled(template, values)
        topic, finding = filled.topic, filled.finding
        if "report" in spec and figures:
            _stage_own_page(Path(spec["report"]), folder, stage)
            filled = page.filled(Path(spec["report"]), values | {"finding": finding})
            finding = text.inert(getattr(filled, "finding", finding))
        page.render(
            str(filled), stage, folder.report, spec["title"], folder.names(folder.written())
        )
        figure, panel = content.cover
        folder.cover.write_bytes(
            (stage / figures[figure][0][panel].file).read_bytes() if figures else b""
        )
    card = {
        "title": spec["title"],
        "topic": topic,
        "finding": re.sub(r"[ \n]+", " ", finding).strip(),
    }
    write_text(folder.card, json.dumps(card))


def index(study: StudyFolder) -> None:
    spec, cards = read_json(study.index_spec), []
    with page.staging() as stage:
        for place, name in enumerate(spec["names"]):
            folder = study.experiment(name)
            card, picture = read_json(folder.card), f"cover-{place}.png"
            shutil.copyfile(folder.cover, stage / picture)
            cards.append(
                card
                | {
                    "name": name,
                    "picture": picture if folder.cover.stat().st_size else None,
                    "finding": Markup(card["finding"]),
                }
            )
        filled = page.filled("index.qmd", {"title": spec["title"], "cards": cards})
        page.render(str(filled), stage, study.index, spec["title"])


def _stage_own_page(source: Path, folder: ExperimentFolder, stage: Path) -> None:
    """Beside it go the files that it names, and the experiment's tables and figures."""
    named = [(path, path.relative_to(source.parent)) for path in companions(source)]
    for path, name in named + [
        (path, path.relative_to(folder.results)) for path in folder.written()
    ]:
        (stage / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, stage / name)
