"""What the main process does with a study before any job starts."""

import atexit
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from pcalab.config.messages import ConfigError
from pcalab.files import write_text
from pcalab.pipeline.folders import StudyFolder, is_our_page, lock, not_ours
from pcalab.pipeline.outline import CLUSTER_JOB_SECONDS, LOCAL_JOB_SECONDS, Needs, Outline
from pcalab.pipeline.simulating import forecast
from pcalab.pipeline.specs import Planned, is_older, look, update
from pcalab.simulation.cache import Cache
from pcalab.study.config import Study, load_study
from pcalab.tables.text import shown

# `pcalab run` names the config here, since Snakemake would read it first and explain faults less.
CONFIG_VARIABLE = "PCALAB_CONFIG"


class Plan:
    """Loads the study, takes its output folder for this run, and brings the specs up to date."""

    def __init__(
        self, config_files: Sequence[Path], overrides: Sequence[str], on_cluster: bool, dry: bool
    ) -> None:
        study = study_from(config_files, overrides)
        self.folder = folder = StudyFolder(_short(study.output))
        self.experiments = [
            Planned(study, entry, folder.experiment(entry.name)) for entry in study.entries
        ]
        if folder.index.exists() and not is_our_page(folder.index):
            raise not_ours(folder.index)
        for each in self.experiments:
            each.try_inputs()
        self._lock = lock(folder.work)
        for each in self.experiments:
            each.check_files()
        if dry:
            self._restore_at_exit()
        for each in self.experiments:
            each.write_specs()
        update(
            folder.index_spec,
            {
                "title": study.title,
                "names": [entry.name for entry in study.entries],
                "look": look(),
            },
        )
        if not all(
            each.path.exists() for entry in study.entries for each in entry.config.downloads()
        ):
            folder.downloaded.unlink(missing_ok=True)
        job_seconds = CLUSTER_JOB_SECONDS if on_cluster else LOCAL_JOB_SECONDS
        Outline(
            folder, {entry.name: Needs.of(entry, job_seconds) for entry in study.entries}
        ).save()

    def announce(self) -> None:
        """Says what will be simulated and what reused."""
        for each in self.experiments:
            entry, folder = each.entry, each.folder
            if entry.simulation and is_older(folder.findings, folder.spec):
                print(
                    f"{entry.name}: {forecast(entry.simulation, Cache(folder.store))}",
                    file=sys.stderr,
                )
            elif entry.simulation and is_older(folder.report, folder.page_spec):
                print(
                    f"{entry.name}: nothing to simulate; only the page is made again",
                    file=sys.stderr,
                )

    def start(self) -> None:
        """Removes what is outdated, so that a run that stops early leaves nothing stale on show."""
        outdated = [each.withdraw_outdated() for each in self.experiments]
        if any(outdated) or is_older(self.folder.index, self.folder.index_spec):
            self.folder.index.unlink(missing_ok=True)
        for each in self.experiments:
            each.keep_trial()

    def _restore_at_exit(self) -> None:
        """A dry run needs the new specs too; but afterwards, what was up to date must still be."""
        specs = [self.folder.index_spec]
        for each in self.experiments:
            specs += [each.folder.spec, each.folder.page_spec]
        for path in filter(Path.exists, specs):
            atexit.register(self._restore, path, path.read_text("utf-8"), path.stat().st_mtime_ns)

    def _restore(self, path: Path, text: str, changed: int) -> None:
        """A method, so that the plan and its lock last until then."""
        write_text(path, text)
        os.utime(path, ns=(changed, changed))


def study_from(config_files: Sequence[Path], overrides: Sequence[str]) -> Study:
    if len(config_files) > 1:
        raise ConfigError("--configfile: found several files; a study is one file")
    path = Path(config_files[0] if config_files else os.environ.get(CONFIG_VARIABLE, "config.yaml"))
    if path == Path("config.yaml") and not path.exists():
        raise ConfigError("There is no config.yaml here. Start a study with: pcalab init FOLDER")
    return load_study(_short(path), overrides)


def _short(path: Path) -> Path:
    return shown(Path(os.path.realpath(path.parent), path.name))
