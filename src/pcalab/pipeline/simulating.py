"""The job that fills the cache with a share of an experiment's blocks, and what it will cost."""

from itertools import islice
from math import ceil

from pcalab.config.messages import blaming_config
from pcalab.pipeline.specs import Job
from pcalab.simulation.blocks import BLOCK_SECONDS, FEWEST_FOR_PRECISION, Group, one_blas_thread
from pcalab.simulation.cache import Cache
from pcalab.simulation.cross_check import checks_for
from pcalab.simulation.progress import Progress
from pcalab.simulation.run import Run
from pcalab.simulation.simulation import Simulation

# Until it has run, a setting under `precision` is taken to have this standard deviation.
TYPICAL_SD = 0.15


def simulate(job: Job, part: int, parts: int) -> None:
    """`part` counts from 1. Under `precision`, one job takes a group's blocks in order."""
    simulation = job.simulation
    assert simulation
    precision = simulation.config.precision
    fixed = checked_groups(simulation) + ([] if precision else simulation.groups)
    blocks = (block for group in fixed for block in group.blocks())
    share = list(islice(blocks, part - 1, None, parts))
    seconds = None if precision else sum(block.seconds for block in share)
    progress = Progress(f"{job.name}, part {part} of {parts}", seconds)
    with progress, one_blas_thread(), blaming_config(job.source):
        run = Run(simulation, lambda blocks: progress.over(blocks, job.cache.fetch(blocks)))
        for _ in run.fetch(share):
            pass
        for group in simulation.groups[part - 1 :: parts] if precision else ():
            run.settled(group)
    job.folder.receipt(part, parts).touch()


def estimated_seconds(simulation: Simulation) -> float:
    precision, enough = simulation.config.precision, float("inf")
    if precision:
        least = min(precision.values()) if isinstance(precision, dict) else precision
        enough = FEWEST_FOR_PRECISION + (TYPICAL_SD / least) ** 2
    groups = simulation.groups + checked_groups(simulation)
    return sum(group.seconds * min(group.replicates, enough) for group in groups)


def most_parts(simulation: Simulation) -> int:
    if simulation.config.precision:
        return len(simulation.groups)
    return sum(
        min(group.replicates, ceil(group.replicates * group.seconds / BLOCK_SECONDS))
        for group in simulation.groups
    )


def forecast(simulation: Simulation, cache: Cache) -> str:
    kept = [cache.count(group, each) for group in simulation.groups for each in group.settings]
    lacking = [
        each.replicates - count for each, count in zip(simulation.settings, kept, strict=True)
    ]
    if precision := simulation.config.precision:
        errors = precision.values() if isinstance(precision, dict) else [precision]
        goal = f"simulating to a standard error of {' and '.join(f'{each:g}' for each in errors)}"
        return f"{goal}; reusing up to {sum(kept):,} replicates" if any(kept) else goal
    if not any(lacking):
        return f"nothing to simulate; reusing {sum(kept):,} replicates"
    settings = f"{sum(map(bool, lacking)):,} of {len(lacking):,} settings"
    return f"simulating {sum(lacking):,} replicates in {settings}; reusing {sum(kept):,}"


def checked_groups(simulation: Simulation) -> list[Group]:
    return [group for check in checks_for(simulation) for group in (check.reduced, check.dense)]
