"""The job that fills the store with a share of an experiment's blocks."""

from itertools import islice
from math import ceil

from pcalab.experiments.simulation import Simulation
from pcalab.pipeline.specs import Job
from pcalab.sampling.setting import Setting
from pcalab.study.blocks import blocks_of
from pcalab.study.cross_check import checks_for
from pcalab.study.progress import Progress

# Starting a job costs about half a second.
JOB_SECONDS = 6
MAX_JOBS = 128


def part_count(experiment: Simulation) -> int:
    seconds = sum(experiment.seconds(each) * each.replicates for each in _settings(experiment))
    return min(MAX_JOBS, ceil(seconds / JOB_SECONDS))


def simulate(job: Job, part: int) -> None:
    experiment = job.experiment
    assert isinstance(experiment, Simulation)
    parts = part_count(experiment)
    blocks = (
        block for each in _settings(experiment) for block in blocks_of(experiment, each, job.seed)
    )
    share = list(islice(blocks, part, None, parts))
    with Progress(f"{job.name}, part {part + 1} of {parts}", share) as progress:
        for _ in progress.over(share, map(job.folder.store.get, share)):
            pass
    job.folder.receipt(part).touch()


def _settings(experiment: Simulation) -> list[Setting]:
    checked = [each for check in checks_for(experiment) for each in (check.reduced, check.dense)]
    return list(dict.fromkeys(experiment.settings + checked))
