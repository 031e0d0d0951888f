"""Turns a config into the spec files and job lists that the rules need.

Snakemake does not notice edits to imported code, and forgets edits to the config along with its
metadata. So each job has a spec as an input, which is rewritten exactly when its content changes.
"""

import json
import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pcalab.experiments.keys import spelt
from pcalab.experiments.simulation import Simulation
from pcalab.pipeline.folders import ExperimentFolder, StudyFolder, is_our_page
from pcalab.pipeline.simulating import part_count
from pcalab.report import quarto
from pcalab.report.sources import REPORTS
from pcalab.study.config import Entry, load_study
from pcalab.study.messages import ConfigError
from pcalab.study.storage import PACKAGE, fingerprint, numerical_code, write_text

# The first two change no number, and the seed is given as resolved.
NOT_IN_SPEC = ("title", "description", "seed")


class Plan:
    def __init__(self, config_files: Sequence[Path], overrides: Sequence[str]) -> None:
        if len(config_files) > 1:
            raise ConfigError("--configfile: found several files; a study is one file")
        config = _short(Path(config_files[0])) if config_files else Path("config.yaml")
        self.study = load_study(config, overrides)
        self.folder = StudyFolder(_short(self.study.output))
        self.entries = {entry.name: entry for entry in self.study.entries}
        self._lock = FileLock(self.folder.work / "lock", blocking=False, thread_local=False)

    def prepare(self) -> None:
        """Takes the output folder for this run, and brings the specs up to date."""
        try:
            self._refuse_foreign_files()
            self.folder.work.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
            self._write_specs()
        except Timeout:
            raise ConfigError(
                f"{self.folder.root}: another run is using this folder; wait for it"
            ) from None
        except OSError as error:
            raise ConfigError(
                f"output: cannot write to {self.folder.root}: {error.strerror}"
            ) from None

    def withdraw_outdated(self) -> None:
        """Called as a run starts, so that a run that stops early leaves nothing stale on show."""
        index_is_old = _is_older(self.folder.index, self.folder.index_spec)
        for name in self.entries:
            folder = self.folder.experiment(name)
            if _is_older(folder.estimates, folder.spec):
                folder.remove_written()
            if _is_older(folder.report, folder.spec) or _is_older(folder.report, folder.page_spec):
                folder.report.unlink(missing_ok=True)
                folder.remove_written("figures")
                index_is_old = True
        if index_is_old:
            self.folder.index.unlink(missing_ok=True)

    def receipts(self, name: str) -> list[Path]:
        experiment = self.entries[name].experiment
        parts = part_count(experiment) if isinstance(experiment, Simulation) else 0
        return [self.folder.experiment(name).receipt(part) for part in range(parts)]

    def names_by_tables(self) -> dict[tuple[str, ...], list[str]]:
        groups: dict[tuple[str, ...], list[str]] = {}
        for name, entry in self.entries.items():
            groups.setdefault(entry.experiment.outputs, []).append(name)
        return groups

    def _write_specs(self) -> None:
        job_code = fingerprint([PACKAGE / "pipeline"])
        look = [
            fingerprint([PACKAGE / "report", REPORTS]),
            job_code,
            version("matplotlib"),
            quarto.on_path(),
        ]
        for name, entry in self.entries.items():
            folder = self.folder.experiment(name)
            folder.note_written(folder.written())
            _update(folder.spec, self._spec(entry) | {"code": [numerical_code(), job_code]})
            page = {
                "title": entry.experiment.title or name,
                "description": entry.experiment.description,
                "study": self.study.title,
                "look": look,
            }
            figures = [path for path in folder.written() if path.parent.name == "figures"]
            if not all(path.exists() for path in figures):
                folder.card.unlink(missing_ok=True)
            _update(folder.page_spec, page)
        index = {"title": self.study.title, "names": list(self.entries), "look": look}
        _update(self.folder.index_spec, index)

    def _spec(self, entry: Entry) -> dict[str, Any]:
        keys = {spelt(key): value for key, value in entry.written.items()}
        files = entry.experiment.files()
        return {
            "keys": {key: value for key, value in keys.items() if key not in NOT_IN_SPEC},
            "seed": entry.seed,
            "folder": str(self.study.folder) if files else "",
            "files": fingerprint(files),
        }

    def _refuse_foreign_files(self) -> None:
        foreign = [] if is_our_page(self.folder.index) else [self.folder.index]
        for name, entry in self.entries.items():
            foreign += _foreign_files(self.folder.experiment(name), entry)
        if taken := [path for path in foreign if path.exists()]:
            raise ConfigError(
                f"{taken[0]}: pcalab did not write this and will not replace it; move it, "
                "or choose another output: folder or experiment name"
            )


def _foreign_files(folder: ExperimentFolder, entry: Entry) -> list[Path]:
    """Those of an experiment's paths that are not known to be ours."""
    if folder.results.is_file():
        return [folder.results]
    ours = folder.written()
    tables = [folder.results / name for name in entry.experiment.outputs]
    foreign = [path for path in tables if path not in ours]
    if not ours and not folder.manifest.exists():
        foreign.append(folder.results / "figures")
    return foreign if is_our_page(folder.report) else [folder.report, *foreign]


def _update(path: Path, spec: dict[str, Any]) -> None:
    text = json.dumps(spec, sort_keys=True, indent=1, default=str)
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        write_text(path, text)


def _is_older(path: Path, than: Path) -> bool:
    return not path.exists() or path.stat().st_mtime < than.stat().st_mtime


def _short(path: Path) -> Path:
    """Relative to the working folder if it lies within, as users type targets and read messages."""
    path = Path(os.path.realpath(path.parent), path.name)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
