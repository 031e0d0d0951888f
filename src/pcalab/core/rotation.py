"""Varimax: the rotation within a subspace that makes each loading either large or near zero."""

from itertools import combinations

import numpy as np

from pcalab.core.fit import signed


def varimax(loadings: np.ndarray) -> np.ndarray:
    """With Kaiser's normalisation, ordered by the variance that each column carries.

    Pairs of columns are turned by their best angle in turn; unlike a gradient method, this does not
    stall where symmetric loadings start at a minimum.
    """
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    rotated = loadings / np.where(lengths > 0, lengths, 1)
    for _ in range(500):
        largest = 0.0
        for i, j in combinations(range(rotated.shape[1]), 2):
            pair = rotated[:, i] + 1j * rotated[:, j]
            turn = np.angle(np.sum((pair**2 - np.mean(pair**2)) ** 2)) / 4
            pair *= np.exp(-1j * turn)
            rotated[:, i], rotated[:, j], largest = pair.real, pair.imag, max(largest, abs(turn))
        if largest < 1e-10:
            break
    rotated *= lengths
    return signed(rotated[:, np.argsort(-np.square(rotated).sum(axis=0), kind="stable")])
