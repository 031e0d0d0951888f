"""Clears the stored blocks that a study no longer uses."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pcalab.pipeline.simulating import checked_groups
from pcalab.pipeline.specs import Job
from pcalab.simulation.cache import Cache
from pcalab.study.config import Entry


def clear_unused(folder: Path, entries: Iterable[Entry | Job]) -> str:
    cache = Cache(folder)
    used = {
        path
        for simulation in filter(None, (entry.simulation for entry in entries))
        for group in simulation.groups + checked_groups(simulation)
        for path in cache.files_of(group)
    }
    unused = [path for path in cache.files() if path not in used]
    megabytes = sum(path.stat().st_size for path in unused) / 1e6
    for path in unused:
        path.unlink()
        with suppress(OSError):  # unless it is empty
            path.parent.rmdir()
    return f"Removed {len(unused):,} unused blocks ({megabytes:,.1f} MB), and kept {len(used):,}."
