"""Angles between directions and between subspaces, in degrees."""

from typing import Any

import numpy as np
import scipy

from pcalab.core.inputs import as_numbers


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each vector along the last axis, at length 1."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    if not np.all(np.isfinite(lengths) & (lengths > 0)):
        raise ValueError("a direction must be finite and not zero")
    return vectors / lengths


def angle(first: Any, second: Any) -> float:
    """The angle between two lines, from 0 to 90: length and sign do not count."""
    u, v = (unit(as_numbers(each, "a direction")[0].squeeze().T) for each in (first, second))
    if u.ndim != 1 or u.shape != v.shape:
        raise ValueError(f"need two vectors of one length; found shapes {u.shape} and {v.shape}")
    cosine = u @ v
    # arccos would lose half the digits of a small angle.
    return float(np.degrees(np.arctan2(np.linalg.norm(v - cosine * u), abs(cosine))))


def angle_of(overlap: Any) -> Any:
    """The angle whose cos² is this overlap, for one or for an array of them."""
    return np.degrees(np.arccos(np.sqrt(overlap)))


def principal_angles(first: Any, second: Any) -> np.ndarray:
    """The angles between the spans of two sets of columns, smallest first."""
    a, b = (as_numbers(each, "a subspace")[0] for each in (first, second))
    radians = scipy.linalg.subspace_angles(a.reshape(len(a), -1), b.reshape(len(b), -1))
    return np.degrees(np.sort(radians))
