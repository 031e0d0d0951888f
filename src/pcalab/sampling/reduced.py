"""The reduced engine: the dense engine's law, exactly, without drawing the data.

It serves Gaussian data: identity or spiked covariance here, through the model in `banded`, and any
other through `bartlett`, where there are many more rows than columns.
"""

import numpy as np

from pcalab.sampling import banded, bartlett, tridiagonal
from pcalab.sampling.setting import Components, Setting, Spectra


def applies(setting: Setting) -> bool:
    gaussian = setting.is_plain and setting.distribution.is_gaussian
    return gaussian and (setting.covariance.spikes is not None or bartlett.pays(setting))


def components(
    setting: Setting, rng: np.random.Generator, replicates: int, rows: int | None = None
) -> Components:
    """`rows` of the model give double precision by default; fewer trade digits for speed."""
    k, m, p, spikes = setting.components, setting.m, setting.dimension, _spikes(setting)
    rows = rows or banded.corner_size(m, p, len(spikes), k)
    factor = banded.draw_factor(rng, m, p, spikes, rows, replicates)
    if len(spikes) == 1:
        diagonal, below = np.square(factor, out=factor)
        beside = diagonal[:-1] * below[:-1]
        diagonal[1:] += below[:-1]
        values, weights = tridiagonal.leading(diagonal, beside, k)
        heads = np.sqrt(weights)[:, None, :]
    else:
        weakest = setting.spectrum.eigenvalue(k)
        values, heads = banded.leading_of_spikes(banded.outer_product(factor), k, m, p, weakest)
    return Components(values / m, _with_noise_directions(heads, p, rng))


def spectra(setting: Setting, rng: np.random.Generator, replicates: int, kept: int) -> Spectra:
    k, m, p, spikes = setting.components, setting.m, setting.dimension, _spikes(setting)
    rows = max(setting.rank, len(spikes))
    factor = banded.draw_factor(rng, m, p, spikes, rows, replicates)[:, : setting.rank]
    bands = banded.inner_product(factor) / m
    if len(spikes) > 1:
        # The eigenvalues are positive; rounding must not make one look zero.
        return Spectra.of(np.maximum(banded.eigenvalues(bands), np.finfo(float).tiny), k, kept)
    diagonal, beside = bands[0], bands[1, :-1] ** 2
    corner = banded.corner_size(m, p, 1, k)
    return Spectra(
        leading=tridiagonal.leading(diagonal[:corner], beside[: corner - 1], k)[0],
        smallest=tridiagonal.smallest(diagonal, beside),
        total=diagonal.sum(axis=0),
        total_square=np.einsum("ij,ij->j", diagonal, diagonal) + 2 * beside.sum(axis=0),
        nonzero=np.full(replicates, setting.rank),
        whole=banded.eigenvalues(bands[:, :, :kept]),
    )


def width(setting: Setting) -> int:
    return len(_spikes(setting))


def seconds(setting: Setting, rows: int) -> float:
    """A rough cost of one replicate that uses so many rows, for sizing blocks and jobs."""
    if width(setting) == 1:
        return 1e-7 * rows * setting.components
    return (3e-5 + 5e-7 * rows) * setting.components + 4e-9 * rows**2 * width(setting)


def _spikes(setting: Setting) -> np.ndarray:
    """The identity is one spike of 1."""
    spikes = setting.covariance.values
    return spikes if len(spikes) else np.ones(1)


def _with_noise_directions(heads: np.ndarray, p: int, rng: np.random.Generator) -> np.ndarray:
    """Extends the cosines with r spike directions (R, r, k) to those with k true directions.

    The model keeps only the spikes' coordinates. Any rotation of the other p − r leaves the law
    unchanged, so the further true directions are a uniformly random frame among them.
    """
    replicates, r, k = heads.shape
    if k <= r:
        return heads[:, :k]
    # The sample directions' remainders span s dimensions, where their coordinates are `tails`.
    s = min(k, p - r)
    squares, axes = np.linalg.eigh(np.eye(k) - heads.mT @ heads)
    tails = (axes * np.sqrt(np.maximum(squares, 0))[:, None, :]).mT[:, -s:]
    # The top of a random (p − r)×s frame: Gaussian rows, with Bartlett's factor for the rest.
    rest = bartlett.triangle(rng, p - k, s, replicates)
    top = rng.standard_normal((replicates, k - r, s))
    frame, triangle = np.linalg.qr(np.concatenate([top, rest], axis=1))
    frame *= np.sign(np.diagonal(triangle, axis1=1, axis2=2))[:, None, :]
    return np.concatenate([heads, frame[:, : k - r] @ tails], axis=1)
