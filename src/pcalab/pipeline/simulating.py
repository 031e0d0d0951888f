"""The job that fills the store with a share of an experiment's blocks, and what it will cost."""

from collections.abc import Iterator
from itertools import islice
from math import ceil

from pcalab.pipeline.specs import Job
from pcalab.sampling.setting import Setting
from pcalab.simulation.blocks import BLOCK_SECONDS, Block, blocks_of
from pcalab.simulation.cache import Store
from pcalab.simulation.cross_check import checks_for
from pcalab.simulation.progress import Progress
from pcalab.simulation.run import FEWEST_FOR_PRECISION, Run, paired_groups
from pcalab.simulation.simulation import Simulation

# Until it has run, a setting under `precision` is taken to have this standard deviation.
TYPICAL_SD = 0.15


def simulate(job: Job, part: int, parts: int) -> None:
    """`part` counts from 1. Under `precision`, one job takes a setting's blocks in order."""
    experiment, store = job.experiment, job.store
    assert isinstance(experiment, Simulation)
    fixed = _checked(experiment) + ([] if experiment.precision else experiment.settings)
    share = list(islice(_blocks(experiment, fixed, job.seed), part - 1, None, parts))
    seconds = None if experiment.precision else sum(block.seconds for block in share)
    with Progress(f"{job.name}, part {part} of {parts}", seconds) as progress:
        run = Run(experiment, job.seed, lambda blocks: progress.over(blocks, store.fetch(blocks)))
        for _ in run.fetch(share):
            pass
        if experiment.precision:
            for group in paired_groups(experiment)[part - 1 :: parts]:
                run.settled(group)
    job.folder.receipt(part, parts).touch()


def estimated_seconds(experiment: Simulation) -> float:
    def replicates(setting: Setting) -> float:
        return (
            min(setting.replicates, FEWEST_FOR_PRECISION + (TYPICAL_SD / experiment.precision) ** 2)
            if experiment.precision
            else setting.replicates
        )

    return sum(
        experiment.seconds(each) * replicates(each)
        for each in experiment.settings + _checked(experiment)
    )


def most_parts(experiment: Simulation) -> int:
    if experiment.precision:
        return len(paired_groups(experiment))
    return sum(
        min(each.replicates, ceil(each.replicates * experiment.seconds(each) / BLOCK_SECONDS))
        for each in experiment.settings
    )


def forecast(experiment: Simulation, seed: int, store: Store) -> str:
    new, reused, touched = 0, 0, 0
    for setting in experiment.settings:
        lacking = 0
        for block in blocks_of(experiment, setting, seed):
            count = min(block.size, setting.replicates - block.start)
            if store.path(block).exists():
                reused += count
            elif experiment.precision:
                break
            else:
                lacking += count
        new, touched = new + lacking, touched + bool(lacking)
    if experiment.precision:
        goal = f"simulating to a standard error of {experiment.precision:g}"
        return f"{goal}; reusing up to {reused:,} replicates" if reused else goal
    if not new:
        return f"nothing to simulate; reusing {reused:,} replicates"
    settings = f"{touched:,} of {len(experiment.settings):,} settings"
    return f"simulating {new:,} replicates in {settings}; reusing {reused:,}"


def stored_blocks(experiment: Simulation, seed: int, store: Store) -> Iterator[Block]:
    """Those in the store that the experiment uses, or under `precision` may use."""
    for setting in experiment.settings + _checked(experiment):
        for block in blocks_of(experiment, setting, seed):
            if store.path(block).exists():
                yield block
            elif experiment.precision:
                break


def _checked(experiment: Simulation) -> list[Setting]:
    return [each for check in checks_for(experiment) for each in (check.reduced, check.dense)]


def _blocks(experiment: Simulation, settings: list[Setting], seed: int) -> Iterator[Block]:
    return (block for setting in settings for block in blocks_of(experiment, setting, seed))
