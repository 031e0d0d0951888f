"""What the Snakemake rules call. Nothing here imports Snakemake."""

import atexit
import gc


def collect_garbage_seldom() -> None:
    """For a process of ours. Searching all the libraries' objects takes a fifth of a small job."""
    gc.set_threshold(5000, 20, 100)
    atexit.register(gc.freeze)
