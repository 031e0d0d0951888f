"""Random streams, each named by a text that says all that it may depend on."""

import hashlib
import json
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence


def stream(key: str) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(_HashedSeed(key)))  # type: ignore[arg-type]


def as_key(values: Any) -> str:
    """The same text for the same values, in any order of their names, and for 2 as for 2.0."""
    written = json.dumps(
        values, default=lambda each: getattr(each, "__name__", type(each).__name__)
    )
    return json.dumps(json.loads(written, parse_float=_whole_if_possible), sort_keys=True)


def _whole_if_possible(text: str) -> float:
    return int(value) if (value := float(text)).is_integer() else value


class _HashedSeed(ISpawnableSeedSequence):
    """Several times as quick to set up as NumPy's SeedSequence, which every replicate pays for."""

    def __init__(self, key: str) -> None:
        self._key, self._children = key, 0

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> np.ndarray:
        size = n_words * np.dtype(dtype).itemsize
        return np.frombuffer(hashlib.shake_256(self._key.encode()).digest(size), dtype)

    def spawn(self, n_children: int) -> list[Any]:
        first, self._children = self._children, self._children + n_children
        return [_HashedSeed(f"{self._key}/{child}") for child in range(first, self._children)]
