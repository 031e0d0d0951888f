"""An experiment as a job sees it: from its spec alone, never from the config."""

from pathlib import Path

from pcalab.pipeline.folders import StudyFolder, read_json
from pcalab.study.config import experiment_from


class Job:
    def __init__(self, study: StudyFolder, name: str) -> None:
        self.name, self.folder, self.store = name, study.experiment(name), study.store
        spec = read_json(self.folder.spec)
        self.keys, self.seed = spec["keys"], spec["seed"]
        self.experiment = experiment_from(self.keys, f"experiment {name!r}", Path(spec["folder"]))
