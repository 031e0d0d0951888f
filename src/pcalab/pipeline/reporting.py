"""The job that makes an experiment's figures and page."""

import json
import pickle
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from pcalab.config.messages import blaming_config
from pcalab.files import write_text
from pcalab.pipeline.folders import ExperimentFolder, read_json
from pcalab.pipeline.specs import Job
from pcalab.report import asked, page, style, text
from pcalab.report.content import Content
from pcalab.report.own_page import companions
from pcalab.report.results import Results
from pcalab.simulation.saved import write_csv
from pcalab.simulation.trial import check_names
from pcalab.tables.remote import without_secrets

TABLES = (".csv", ".parquet", ".tex")


def report(job: Job) -> None:
    style.use()
    folder, spec, subject = job.folder, read_json(job.folder.page_spec), _subject(job)
    template = f"{job.config.kind}.qmd"
    content = import_module(f"pcalab.kinds.{job.config.kind}.figures").build(subject)
    folder.remove(folder.of_page())
    if isinstance(subject, Results):
        asked.add_to(content, subject)
        _write_tables(folder, subject, content)
    unsaved = {
        folder.claim(f"figures/{content.files.get(name, name)}.{suffix}"): sheet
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
        if "report" in spec:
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
            (stage / figures[figure][0][panel].file).read_bytes() if figure else b""
        )
    finding = re.sub(r"[ \n]+", " ", finding).strip()
    write_text(
        folder.card, json.dumps({"title": spec["title"], "topic": topic, "finding": finding})
    )


def _subject(job: Job) -> Any:
    """What the summarising job found."""
    if not job.simulation:
        return pickle.loads(job.folder.findings.read_bytes())
    with blaming_config(job.source):
        results = Results.load(job.folder.results, job.simulation)
        check_names(job.simulation, results.saved.users_measures)
    return results


def _write_tables(folder: ExperimentFolder, results: Results, content: Content) -> None:
    names = [f"{name}.{suffix}" for name in content.tables for suffix in ("csv", "tex")]
    write_text(folder.page_tables, "\n".join([*names, "methods.tex"]))
    for name, (table, caption) in content.tables.items():
        write_csv(table.frame(), folder.claim(f"{name}.csv"))
        write_text(folder.claim(f"{name}.tex"), table.latex(caption))
    measure = results.simulation.experiment.compared or next(iter(results.saved.users_measures), "")
    has_methods = any(each.name == "method" for each in results.simulation.columns)
    if has_methods and (methods := asked.methods_table(results, measure)):
        caption = f"Mean {measure.replace('_', ' ')}, and its paired differences."
        write_text(folder.claim("methods.tex"), methods.latex(caption))


def _values(job: Job, spec: dict[str, Any], content: Content) -> dict[str, Any]:
    folder, keys = job.folder, {"kind": job.config.kind} | job.keys
    if job.simulation:
        keys["seed"] = job.seed
    return {
        "title": spec["title"],
        "description": spec["description"],
        "study": spec["study"],
        "experiment": job.simulation or job.config,
        "tables": [path.name for path in folder.written() if path.suffix in TABLES],
        "shown": content.shown,
        "notes": content.notes,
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
