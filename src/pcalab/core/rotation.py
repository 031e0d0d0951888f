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


def varimax_turns(rotated: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How `varimax` answers a small change D in loadings that it has rotated already.

    Both are (pairs of columns, p, k). Pair a turns by the angle Σ slopes[a]·D, and each radian of
    that adds turns[a] to the loadings.
    """
    lengths = np.maximum(np.linalg.norm(rotated, axis=1, keepdims=True), 1e-300)
    units, pairs = rotated / lengths, list(combinations(range(rotated.shape[1]), 2))
    gradients, turns = np.zeros((2, len(pairs), *rotated.shape))
    for place, (i, j) in enumerate(pairs):
        # The gradient of Im Σ(z² − mean z²)², which is 0 at the best angle.
        pair = units[:, i] + 1j * units[:, j]
        slope = (pair**2 - np.mean(pair**2)) * pair
        gradients[place, :, i], gradients[place, :, j] = slope.imag, slope.real
        turns[place, :, i], turns[place, :, j] = -rotated[:, j], rotated[:, i]
    gradients -= units * np.sum(gradients * units, axis=2, keepdims=True)
    gradients = (gradients / lengths).reshape(len(pairs), -1)
    stiffness = gradients @ turns.reshape(len(pairs), -1).T
    # Where every rotation is as good as another, the least change turns it without bound.
    stiffness += 1e-12 * np.eye(len(pairs))
    return -np.linalg.solve(stiffness, gradients).reshape(turns.shape), turns
