"""What some replicates of one setting gave: arrays whose first axis is the replicate.

What was not measured is NaN. One array may stop short, to keep only a few examples.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

Draws = dict[str, np.ndarray]

# Where users' code runs, these stand beside the kind's own measures. `NAMED` and `UNNAMED` start
# the names of users' measures: the key in a dict that was returned, or the function's place.
# A replicate has FAILED if any function did, and is LOST if that left nothing to measure.
FAILED, LOST, WARNED = "!failed", "!lost", "!warned"
CHECKSUM, SECONDS = "!checksum", "!seconds "
NAMED, UNNAMED = "!named ", "!unnamed "
# Texts about the first replicate that failed, and the first that warned.
ERROR, WARNING = "!error", "!warning"


def sliced(draws: Draws, start: int, stop: int) -> Draws:
    return {
        name: values if name in (ERROR, WARNING) else values[start:stop]
        for name, values in draws.items()
    }


def joined(parts: Iterable[Draws], replicates: int) -> Draws:
    """The first `replicates` of them all. Empties the parts, so that nothing is held twice."""
    parts = list(parts)
    sizes = [len(part.get(FAILED, ())) for part in parts]
    draws = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        if name in (ERROR, WARNING):
            draws[name] = next(part[name] for part in parts if name in part)
            continue
        pieces = [
            part.pop(name) if name in part else np.full(size, np.nan)
            for part, size in zip(parts, sizes, strict=True)
        ]
        draws[name] = _concatenated(pieces)[:replicates]
    for note, flags in [(ERROR, FAILED), (WARNING, WARNED)]:
        if note in draws and not draws[flags].any():
            del draws[note]
    return draws


def extended(earlier: list[Draws], more: list[Draws], replicates: int) -> list[Draws]:
    """Each setting's draws so far, if there are any, joined with its further ones."""
    if not earlier:
        return more
    return [joined(pair, replicates) for pair in zip(earlier, more, strict=True)]


def stacked(values: Sequence[Any]) -> np.ndarray:
    """One number or array for each replicate. Vectors of unequal length are filled up with NaN."""
    try:
        return np.array(values, dtype=float)
    except ValueError:
        return _concatenated([np.array([value], dtype=float) for value in values])


def _concatenated(pieces: list[np.ndarray]) -> np.ndarray:
    if len({piece.shape[1:] for piece in pieces}) > 1:
        pieces = [piece[:, None] if piece.ndim == 1 else piece for piece in pieces]
        width = max(piece.shape[1] for piece in pieces)
        pieces = [widened(piece, width) for piece in pieces]
    return np.concatenate(pieces)


def widened(values: np.ndarray, width: int) -> np.ndarray:
    if lacking := width - values.shape[1]:
        return np.pad(values, ((0, 0), (0, lacking)), constant_values=np.nan)
    return values
