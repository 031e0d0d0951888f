"""Eigenvalues and cosines of many spiked Gaussian samples at once, from the model in `banded`."""

from typing import NamedTuple

import numpy as np

from pcalab.sampling import banded, bartlett, tridiagonal
from pcalab.sampling.setting import Setting

# A block has a fixed cost worth a few hundred replicates; larger ones leave the processor's cache.
BLOCK_SIZES = 256, 2048


class Components(NamedTuple):
    """The k leading components of R samples."""

    eigenvalues: np.ndarray  # (R, k)
    cosines: np.ndarray  # (R, k, k): true direction i with sample direction j


class Spectra(NamedTuple):
    """The eigenvalues of R samples."""

    leading: np.ndarray  # (R, k)
    smallest: np.ndarray  # (R,), of those that are not zero
    total: np.ndarray  # (R,), their sum
    total_square: np.ndarray  # (R,), the sum of their squares
    nonzero: np.ndarray  # (R,), how many are not zero
    whole: np.ndarray  # (kept, rank), descending, for the first few samples only

    @classmethod
    def of(cls, spectra: np.ndarray, count: int, kept: int) -> "Spectra":
        """From whole spectra, one a row, descending, with exact zeros."""
        nonzero = np.count_nonzero(spectra, axis=1)
        smallest = spectra[np.arange(len(spectra)), nonzero - 1]
        totals = spectra.sum(axis=1), np.square(spectra).sum(axis=1)
        return cls(spectra[:, :count].copy(), smallest, *totals, nonzero, spectra[:kept].copy())


def components(
    setting: Setting, rng: np.random.Generator, replicates: int, rows: int | None = None
) -> Components:
    """`rows` of the model give double precision by default; fewer trade digits for speed."""
    k, m, p, spikes = setting.components, setting.m, setting.dimension, _spikes(setting)
    rows = rows or corner_rows(setting)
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
    k, m, p = setting.components, setting.m, setting.dimension
    if width(setting) > 1:
        return Spectra.of(whole_spectra(setting, rng, replicates), k, kept)
    bands = _bands(setting, rng, replicates)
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


def whole_spectra(setting: Setting, rng: np.random.Generator, replicates: int) -> np.ndarray:
    """(R, rank). The same `rng` gives the samples of `components`."""
    # The eigenvalues are positive; rounding must not make one look zero.
    return np.maximum(banded.eigenvalues(_bands(setting, rng, replicates)), np.finfo(float).tiny)


def _bands(setting: Setting, rng: np.random.Generator, replicates: int) -> np.ndarray:
    m, spikes = setting.m, _spikes(setting)
    rows = max(setting.rank, len(spikes))
    factor = banded.draw_factor(rng, m, setting.dimension, spikes, rows, replicates)
    return banded.inner_product(factor[:, : setting.rank]) / m


def corner_rows(setting: Setting) -> int:
    return banded.corner_size(setting.m, setting.dimension, width(setting), setting.components)


def width(setting: Setting) -> int:
    return len(_spikes(setting))


def cost(setting: Setting, rows: int) -> tuple[float, int]:
    """The rough seconds, and the numbers in memory, of one replicate that uses so many rows."""
    k, bands = setting.components, width(setting)
    seconds = 1e-7 * rows * k if bands == 1 else (3e-5 + 5e-7 * rows) * k + 4e-9 * rows**2 * bands
    return seconds, (bands + 1) * rows + k**2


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
