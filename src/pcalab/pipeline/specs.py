"""The files that tell a job what to do, and Snakemake when to do it again.

Snakemake does not notice edits to imported code, and forgets edits to the config along with its
metadata. So each job has a spec as an input, which is rewritten exactly when its content changes.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pcalab.assets import PACKAGE, REPORTS
from pcalab.config.keys import spelt
from pcalab.config.messages import ConfigError
from pcalab.files import fingerprint, numerical_code, write_text
from pcalab.pipeline.folders import ExperimentFolder, StudyFolder, is_our_page, not_ours, read_json
from pcalab.report import quarto
from pcalab.report.own_page import companions
from pcalab.simulation.cache import Store
from pcalab.study.config import Entry, Study, experiment_from

# The first three change no number, and the seed is given as resolved.
NOT_IN_SPEC = ("title", "description", "report", "seed")


class Job:
    """An experiment as a job sees it: from its spec alone, never from the config."""

    def __init__(self, folder: ExperimentFolder) -> None:
        spec = read_json(folder.spec)
        self.folder, self.store = folder, Store(folder.store)
        self.name, self.keys, self.seed = spec["name"], spec["keys"], spec["seed"]
        self.source = f"experiment {self.name!r}"
        self.experiment = experiment_from(
            self.keys, self.source, Path(spec["folder"]), spec["mirror"]
        )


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
        folder, experiment = self.folder, self.entry.experiment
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
        try:
            if not is_current(self.folder.spec, self._spec):
                self.entry.experiment.try_inputs()
        except ValueError as error:
            raise ConfigError(f"experiment {self.entry.name!r}: {error}") from error

    def write_specs(self) -> None:
        folder, experiment = self.folder, self.entry.experiment
        folder.note_written(folder.written())
        update(folder.spec, self._spec)
        page = {"title": experiment.title or self.entry.name, "description": experiment.description}
        if own := experiment.report:
            page |= {"report": str(own), "sources": fingerprint([own, *companions(own)])}
        update(folder.page_spec, page | {"study": self.study.title, "look": look()})
        # Not every table and figure is a rule's output, so Snakemake would not miss them.
        for path in folder.written():
            if not path.exists():
                (folder.card if path.parent.name == "figures" else folder.findings).unlink(
                    missing_ok=True
                )

    def withdraw_outdated(self) -> bool:
        """Removes the results that are older than their specs, and says whether there were any."""
        folder = self.folder
        if is_older(folder.findings, folder.spec):
            folder.remove_written()
        outdated = is_older(folder.report, folder.spec) or is_older(folder.report, folder.page_spec)
        if outdated:
            folder.report.unlink(missing_ok=True)
            folder.remove_written("figures")
        return outdated

    @property
    def _spec(self) -> dict[str, Any]:
        keys = {spelt(key): value for key, value in self.entry.written.items()}
        experiment = self.entry.experiment
        files, downloads = experiment.files(), experiment.downloads()
        return {
            "name": self.entry.name,
            "keys": {key: value for key, value in keys.items() if key not in NOT_IN_SPEC},
            "seed": self.entry.seed,
            "folder": str(self.study.folder) if files or downloads else "",
            "mirror": self.study.mirror if downloads else None,
            "files": [fingerprint(files), *(each.path for each in downloads)],
            "code": [numerical_code(), _job_code()],
        }


@cache
def look() -> list[str | None]:
    """All that a page depends on beyond its results."""
    return [
        fingerprint([PACKAGE / "report", REPORTS]),
        _job_code(),
        version("matplotlib"),
        quarto.on_path(),
    ]


@cache
def _job_code() -> str:
    return fingerprint([PACKAGE / "pipeline"])


def is_current(path: Path, spec: dict[str, Any]) -> bool:
    return path.exists() and path.read_text(encoding="utf-8") == _as_json(spec)


def update(path: Path, spec: dict[str, Any]) -> None:
    if not is_current(path, spec):
        write_text(path, _as_json(spec))


def is_older(path: Path, than: Path) -> bool:
    return not path.exists() or path.stat().st_mtime < than.stat().st_mtime


def _as_json(spec: dict[str, Any]) -> str:
    # Twice, since keys that are numbers can be sorted among words only once they are text.
    return json.dumps(json.loads(json.dumps(spec, default=str)), sort_keys=True, indent=1)
