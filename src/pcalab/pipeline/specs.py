"""The files that tell a job what to do, and Snakemake when to do it again.

Snakemake does not notice edits to imported code, and forgets edits to the config along with its
metadata. So each job has a spec as an input, which is rewritten exactly when its content changes.
"""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pcalab.assets import PACKAGE, REPORTS
from pcalab.config.keys import spelt
from pcalab.config.messages import ConfigError, blaming_config
from pcalab.files import fingerprint, write_text
from pcalab.pipeline.folders import ExperimentFolder, StudyFolder, is_our_page, not_ours, read_json
from pcalab.report import quarto
from pcalab.report.own_page import companions
from pcalab.simulation.cache import Cache
from pcalab.simulation.trial import try_out
from pcalab.study.config import Entry, Study, entry_from

# The keys that change the page alone, and that the report job must know.
DISPLAYS = ("figures", "tables", "better")
# These change no number either, but for the seed, which is given as resolved.
NOT_IN_SPEC = (*DISPLAYS, "title", "description", "report", "seed")


class Job:
    """An experiment as a job sees it: from its specs alone, never from the config."""

    def __init__(self, folder: ExperimentFolder) -> None:
        spec = read_json(folder.spec)
        self.folder, self.cache = folder, Cache(folder.store)
        self.name, self.seed = spec["name"], spec["seed"]
        self.keys = spec["keys"] | read_json(folder.page_spec)["displays"]
        self.source = f"experiment {self.name!r}"
        where = self.source, Path(spec["folder"]), spec["mirror"]
        entry = entry_from(self.name, self.keys, self.seed, *where)
        self.config, self.simulation = entry.config, entry.simulation
        if self.simulation and (pace := _saved_pace(folder, spec)):
            self.simulation.set_pace(pace)


def jobs_of(study: StudyFolder) -> list[Job]:
    return [Job(study.experiment(name)) for name in read_json(study.index_spec)["names"]]


@dataclass(frozen=True)
class Planned:
    """An experiment of a study, and the folder for it."""

    study: Study
    entry: Entry
    folder: ExperimentFolder

    def check_files(self) -> None:
        """Refuses to go on if a file that pcalab did not write, or that it reads, is in the way."""
        folder, experiment = self.folder, self.entry.config
        ours = folder.written()
        foreign = [
            folder.results / name
            for name in experiment.outputs
            if folder.results / name not in ours
        ]
        foreign += [] if is_our_page(folder.report) else [folder.report]
        for path in [folder.results] if folder.results.is_file() else foreign:
            if path.exists():
                raise not_ours(path)
        for path in set(map(Path.resolve, experiment.files())) & set(map(Path.resolve, ours)):
            raise ConfigError(
                f"{path}: this is both an input and a result of {self.entry.name!r}; copy it "
                "elsewhere"
            )

    def try_inputs(self) -> None:
        """Only after an edit. The pace stays until the numbers change, or the jobs would too."""
        folder, simulation = self.folder, self.entry.simulation
        with blaming_config(f"experiment {self.entry.name!r}"):
            if not is_current(folder.spec, self._spec):
                self.entry.config.try_inputs()
            if not simulation:
                return
            pace = _saved_pace(folder, self._spec)
            if not pace or not is_current(folder.page_spec, self._page_spec):
                try_out(simulation, self._tried)
            if pace:
                simulation.set_pace(pace)

    def write_specs(self) -> None:
        folder = self.folder
        folder.note_written(folder.written())
        update(folder.spec, self._spec)
        update(folder.page_spec, self._page_spec)
        # Not every table and figure is a rule's output, so Snakemake would not miss them.
        of_page = folder.of_page()
        for path in folder.written():
            if not path.exists():
                (folder.card if path in of_page else folder.findings).unlink(missing_ok=True)

    def keep_trial(self) -> None:
        self._tried.write_held()
        if simulation := self.entry.simulation:
            pace = [group.timed for group in simulation.groups]
            update(self.folder.pace, {"spec": _as_json(self._spec), "seconds": pace})

    def withdraw_outdated(self) -> bool:
        """Removes the results that are older than their specs, and says whether there were any."""
        folder = self.folder
        if is_older(folder.findings, folder.spec):
            folder.remove(folder.written())
        outdated = is_older(folder.report, folder.spec) or is_older(folder.report, folder.page_spec)
        if outdated:
            folder.report.unlink(missing_ok=True)
            folder.remove(folder.of_page())
        return outdated

    @cached_property
    def _tried(self) -> Cache:
        """Holds the replicates of the trial until the run starts."""
        return Cache(self.folder.store, writes=False)

    @cached_property
    def _keys(self) -> dict[str, Any]:
        """In order of their names, so that moving a line changes no spec."""
        return dict(sorted((spelt(key), value) for key, value in self.entry.written.items()))

    @cached_property
    def _spec(self) -> dict[str, Any]:
        files, downloads = self.entry.config.files(), self.entry.config.downloads()
        return {
            "name": self.entry.name,
            "keys": {key: value for key, value in self._keys.items() if key not in NOT_IN_SPEC},
            "seed": self.entry.seed,
            "folder": str(self.study.folder) if files or downloads else "",
            "mirror": self.study.mirror if downloads else None,
            "files": [fingerprint(files), *(each.path for each in downloads)],
            "code": [_code(draws=False), version("numpy"), version("scipy")],
        }

    @cached_property
    def _page_spec(self) -> dict[str, Any]:
        config = self.entry.config
        page = {"title": config.title or self.entry.name, "description": config.description}
        if own := config.report:
            page |= {"report": str(own), "sources": fingerprint([own, *companions(own)])}
        displays = {key: value for key, value in self._keys.items() if key in DISPLAYS}
        return page | {"displays": displays, "study": self.study.title, "look": look()}


def _saved_pace(folder: ExperimentFolder, spec: dict[str, Any]) -> list[float | None]:
    saved = read_json(folder.pace) if folder.pace.exists() else {}
    return saved["seconds"] if saved.get("spec") == _as_json(spec) else []


@cache
def look() -> list[str | None]:
    """All that a page depends on beyond its results."""
    code = [_code(draws=True), _code(draws=False), fingerprint([REPORTS])]
    return [*code, version("matplotlib"), quarto.on_path()]


@cache
def _code(draws: bool) -> str:
    """Of the code that only makes figures and pages, or of all the rest."""
    files = sorted(PACKAGE.rglob("[!.]*.py"))
    for_pages = {*(PACKAGE / "report").rglob("*.py"), *PACKAGE.glob("kinds/*/figures.py")}
    return fingerprint(path for path in files if (path in for_pages) == draws)


def is_current(path: Path, spec: dict[str, Any]) -> bool:
    return path.exists() and path.read_text(encoding="utf-8") == _as_json(spec)


def update(path: Path, spec: dict[str, Any]) -> None:
    if not is_current(path, spec):
        write_text(path, _as_json(spec))


def is_older(path: Path, than: Path) -> bool:
    return not path.exists() or path.stat().st_mtime < than.stat().st_mtime


def _as_json(spec: dict[str, Any]) -> str:
    return json.dumps(spec, default=str, indent=1)
