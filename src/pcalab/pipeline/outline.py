"""All that the rules need to know of a study. Cluster jobs read it in place of the config."""

import os
from dataclasses import asdict, dataclass
from math import ceil
from pathlib import Path
from typing import Self

from pcalab.pipeline.folders import StudyFolder, read_json
from pcalab.pipeline.simulating import estimated_seconds, most_parts
from pcalab.pipeline.specs import update
from pcalab.report import quarto
from pcalab.study.config import Entry

# The main process puts the output folder here, for the jobs that it submits.
OUTPUT_VARIABLE = "PCALAB_OUTPUT"
# What one job should take: starting it costs half a second here, and a wait in a cluster's queue.
LOCAL_JOB_SECONDS, CLUSTER_JOB_SECONDS = 6, 600
MAX_JOBS = 128
BASE_MEGABYTES = 700


@dataclass(frozen=True)
class Needs:
    """One experiment's jobs. Memory is in MB and time in minutes, both with room to spare."""

    tables: list[str]
    parts: int
    downloads: bool
    megabytes: int
    minutes: int

    @classmethod
    def of(cls, entry: Entry, job_seconds: float) -> Self:
        experiment, parts, tables = entry.config, 0, list(entry.config.outputs)
        if simulation := entry.simulation:
            seconds = estimated_seconds(simulation)
            parts = min(MAX_JOBS, most_parts(simulation), ceil(seconds / job_seconds))
            # A user's function was timed on a few replicates, and maybe on another machine.
            seconds *= (10 if simulation.calls_users_code else 3) / parts
            size = max(
                max(
                    40 * each.samples * each.dimension * (each.engine == "dense"),
                    80 * each.replicates * max(1, each.components) * len(group.settings),
                )
                for group in simulation.groups
                for each in group.settings
            )
        else:
            size = 3 * sum(
                path.stat().st_size * (8 if path.suffix in (".gz", ".xlsx", ".parquet") else 2)
                for path in experiment.files()
            )
            seconds = size / 2e7
        return cls(
            tables,
            parts,
            bool(experiment.downloads()),
            BASE_MEGABYTES + ceil(size / 1e6),
            10 + ceil(seconds / 60),
        )


@dataclass(frozen=True)
class Outline:
    folder: StudyFolder
    experiments: dict[str, Needs]

    @classmethod
    def saved(cls) -> Self:
        folder = StudyFolder(Path(os.environ[OUTPUT_VARIABLE]))
        return cls(
            folder,
            {name: Needs(**needs) for name, needs in read_json(folder.outline)["experiments"]},
        )

    def save(self) -> None:
        update(
            self.folder.outline,
            {"experiments": [(name, asdict(needs)) for name, needs in self.experiments.items()]},
        )
        os.environ[OUTPUT_VARIABLE] = str(self.folder.root)

    @property
    def quarto(self) -> list[str]:
        """No input once it is there, or --forceall would need the network to install it again."""
        return [] if quarto.on_path() or quarto.INSTALLED.exists() else [str(quarto.INSTALLED)]

    def receipts(self, name: str) -> list[Path]:
        parts = self.experiments[name].parts
        return [self.folder.experiment(name).receipt(part, parts) for part in range(1, parts + 1)]

    def downloads(self, name: str) -> list[str]:
        return [str(self.folder.downloaded)] if self.experiments[name].downloads else []

    def names_by_tables(self) -> dict[tuple[str, ...], list[str]]:
        groups: dict[tuple[str, ...], list[str]] = {}
        for name, needs in self.experiments.items():
            groups.setdefault(tuple(needs.tables), []).append(name)
        return groups
