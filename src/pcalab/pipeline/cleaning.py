"""Clears the stored blocks that a study no longer uses."""

from collections.abc import Iterable
from pathlib import Path

from pcalab.pipeline.simulating import stored_blocks
from pcalab.pipeline.specs import Job
from pcalab.simulation.cache import Store
from pcalab.simulation.simulation import Simulation
from pcalab.study.config import Entry


def clear_unused(folder: Path, entries: Iterable[Entry | Job]) -> str:
    store = Store(folder)
    used = {
        store.path(block)
        for entry in entries
        if isinstance(entry.experiment, Simulation)
        for block in stored_blocks(entry.experiment, entry.seed, store)
    }
    unused = [path for path in store.files() if path not in used]
    megabytes = sum(path.stat().st_size for path in unused) / 1e6
    for path in unused:
        path.unlink()
    return f"Removed {len(unused):,} unused blocks ({megabytes:,.1f} MB), and kept {len(used):,}."
