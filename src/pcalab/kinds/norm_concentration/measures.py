"""A replicate of `norm_concentration`: one vector's squared length, and its first coordinates."""

from typing import Any

import numpy as np

from pcalab.sampling.sample import Sample
from pcalab.sampling.setting import Setting
from pcalab.simulation.draws import Draws
from pcalab.simulation.experiment import Cost, Shortcut

CHUNK_CELLS = 2**15


def points_kept(setting: Setting) -> int:
    return 1000


def measure(sample: Sample, estimate: None) -> dict[str, Any]:
    (vector,) = sample["X"]
    return {"squared_norm": vector @ vector, "point": np.append(vector[:2], 0)[:2]}


def _cost(setting: Setting) -> Cost:
    return Cost(seconds=1e-7 + 8e-9 * setting.dimension, cells=3)


def _draw(setting: Setting, rng: np.random.Generator, size: int, examples: int) -> Draws:
    """Draws real vectors: sampling χ² would assume what the experiment is meant to show."""
    squares, points = np.empty(size), np.zeros((examples, 2))
    # A few dozen rows at least, where they fit, so that a full covariance is applied in bulk.
    step = max(1, CHUNK_CELLS // setting.dimension, min(64, 2**17 // setting.dimension))
    for first in range(0, size, step):
        vectors = setting.draw(rng, min(step, size - first))
        squares[first : first + step] = np.einsum("ij,ij->i", vectors, vectors)
        kept = points[first : first + step]
        kept[:, : setting.dimension] = vectors[: len(kept), :2]
    return {"squared_norm": squares, "point": points}


SHORTCUT = Shortcut(_cost, _draw)
