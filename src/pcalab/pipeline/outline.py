"""All that the rules need to know of a study. Cluster jobs read it in place of the config."""

import os
from dataclasses import asdict, dataclass
from math import ceil
from pathlib import Path
from typing import Self

from pcalab.config.keys import ExperimentConfig
from pcalab.pipeline.folders import StudyFolder, read_json
from pcalab.pipeline.simulating import estimated_seconds, most_parts
from pcalab.pipeline.specs import update
from pcalab.report import quarto
from pcalab.simulation.simulation import Simulation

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
    def of(cls, experiment: ExperimentConfig, job_seconds: float) -> Self:
        parts, tables = 0, list(experiment.outputs)
        if isinstance(experiment, Simulation):
            seconds = estimated_seconds(experiment)
            parts = min(MAX_JOBS, most_parts(experiment), ceil(seconds / job_seconds))
            # Nothing is known of the speed of a user's function.
            seconds *= (20 if experiment.functions() else 3) / parts
            size = max(
                max(
                    40 * each.samples * each.dimension * (each.engine == "dense"),
                    80 * each.replicates * each.components,
                )
                for each in experiment.settings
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
