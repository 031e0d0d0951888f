"""A study, as the Snakefile needs it."""

import os
from collections.abc import Sequence
from pathlib import Path

from pcalab.experiments.simulation import Simulation
from pcalab.pipeline.folders import StudyFolder, is_our_page, lock, not_ours
from pcalab.pipeline.simulating import part_count
from pcalab.pipeline.specs import Planned, is_older, look, update
from pcalab.study.config import load_study
from pcalab.study.messages import ConfigError
from pcalab.tables.text import shown


class Plan:
    def __init__(self, config_files: Sequence[Path], overrides: Sequence[str]) -> None:
        if len(config_files) > 1:
            raise ConfigError("--configfile: found several files; a study is one file")
        self.study = load_study(
            _short(Path(config_files[0] if config_files else "config.yaml")), overrides
        )
        self.folder = StudyFolder(_short(self.study.output))
        self.experiments = {
            entry.name: Planned(self.study, entry, self.folder.experiment(entry.name))
            for entry in self.study.entries
        }

    def prepare(self) -> None:
        """Takes the output folder for this run, and brings the specs up to date."""
        if self.folder.index.exists() and not is_our_page(self.folder.index):
            raise not_ours(self.folder.index)
        for each in self.experiments.values():
            each.try_data()
        self._lock = lock(self.folder.work)
        for each in self.experiments.values():
            each.check_files()
        for each in self.experiments.values():
            each.write_specs()
        index = {"title": self.study.title, "names": list(self.experiments), "look": look()}
        update(self.folder.index_spec, index)
        downloads = [each for entry in self.study.entries for each in entry.experiment.downloads()]
        if not all(each.path.exists() for each in downloads):
            self.folder.downloaded.unlink(missing_ok=True)

    def withdraw_outdated(self) -> None:
        """Called as a run starts, so that a run that stops early leaves nothing stale on show."""
        outdated = [each.withdraw_outdated() for each in self.experiments.values()]
        if any(outdated) or is_older(self.folder.index, self.folder.index_spec):
            self.folder.index.unlink(missing_ok=True)

    def receipts(self, name: str) -> list[Path]:
        experiment = self.experiments[name].entry.experiment
        parts = part_count(experiment) if isinstance(experiment, Simulation) else 0
        return [self.folder.experiment(name).receipt(part) for part in range(parts)]

    def downloads(self, name: str) -> list[str]:
        return (
            [str(self.folder.downloaded)]
            if self.experiments[name].entry.experiment.downloads()
            else []
        )

    def names_by_tables(self) -> dict[tuple[str, ...], list[str]]:
        groups: dict[tuple[str, ...], list[str]] = {}
        for entry in self.study.entries:
            groups.setdefault(entry.experiment.outputs, []).append(entry.name)
        return groups


def _short(path: Path) -> Path:
    return shown(Path(os.path.realpath(path.parent), path.name))
