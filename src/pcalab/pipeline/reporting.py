"""The jobs that make an experiment's page, and the index."""

import json
import pickle
import re
import shutil
from functools import partial
from importlib import import_module

from markupsafe import Markup

from pcalab.experiments.simulation import Simulation
from pcalab.pipeline.folders import StudyFolder, read_json
from pcalab.pipeline.specs import Job
from pcalab.report import page
from pcalab.report.results import Results
from pcalab.study.storage import write_text
from pcalab.tables.remote import without_secrets


def report(job: Job) -> None:
    # Matplotlib takes half a second to load, which the index can do without.
    import_module("pcalab.report.style").use()
    experiment, folder = job.experiment, job.folder
    subject = pickle.loads(folder.findings.read_bytes())
    if isinstance(experiment, Simulation):
        draws = partial(folder.store.draws, experiment, seed=job.seed)
        subject = Results(experiment, subject[0], subject[1], draws)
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
            "files": folder.names(folder.written()),
            "tables": [path.name for path in folder.written() if path.parent == folder.results],
            "shown": content.shown,
            "seed": job.seed,
            "yaml": without_secrets(page.as_yaml(job.name, keys)),
            "versions": page.versions(),
            **content.facts,
        }
        filled = page.render(f"{experiment.kind}.qmd", values, stage, folder.report)
        figure, panel = content.cover
        shutil.copyfile(stage / figures[figure][0][panel].file, folder.cover)
    card = {
        "title": spec["title"],
        "topic": filled.topic,
        "finding": re.sub(r"[ \n]+", " ", filled.finding).strip(),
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
                card | {"name": name, "picture": picture, "finding": Markup(card["finding"])}
            )
        page.render("index.qmd", {"title": spec["title"], "cards": cards}, stage, study.index)
