"""The banded model of a Gaussian sample covariance with r spikes.

m·S has the law of T = BBᵀ, where B is lower triangular with r subdiagonals: B[i, i]² ~ χ²(m − i),
B[i + r, i]² ~ χ²(p − r − i), N(0, 1) between them, and row i < r is multiplied by √spike. The true
directions are the first r coordinates (Dumitriu and Edelman 2002; Bloemendal and Virág 2013, 2016).

A batch of R matrices is held as bands[d, i, replicate] = matrix[i + d, i].
"""

from math import ceil, log, pi, sqrt

import numpy as np
import scipy

from pcalab.theory import tracy_widom

# Cutting off an eigenvector's entries of this size changes the rest by their square.
NEGLIGIBLE = 1e-8


def size(m: int, p: int, width: int) -> int:
    return min(p, m + width)


def corner_size(m: int, p: int, width: int, count: int) -> int:
    """Rows enough for the `count` leading eigenpairs to double precision.

    In units of min(m, p)^⅓ rows, the k-th eigenvector oscillates up to the k-th zero of the Airy
    function and then dies off like it, more slowly in a wider band.
    """
    airy_zero = (3 * pi * (4 * count - 1) / 8) ** (2 / 3)
    rows = (airy_zero + 2.6 + 9.1 * width ** (2 / 3)) * min(m, p) ** (1 / 3)
    return min(size(m, p, width), ceil(rows) + width)


def draw_factor(
    rng: np.random.Generator, m: int, p: int, spikes: np.ndarray, rows: int, replicates: int
) -> np.ndarray:
    """The first `rows` columns of B. Each band has its own stream, so more rows only add to it."""
    width, columns = len(spikes), min(rows, m, p)
    factor = np.zeros((width + 1, rows, replicates))
    for offset, stream in enumerate(rng.spawn(width + 1)):
        length = max(0, min(columns, p - offset))
        band = factor[offset, :length]
        if 0 < offset < width:
            stream.standard_normal(out=band)
        else:
            freedom = (p - width if offset else m) - np.arange(length)
            # Row by row, since one shape at a time is faster than an array of them.
            for row, shape in zip(band, (freedom / 2).tolist(), strict=True):
                stream.standard_gamma(shape, out=row)
            np.sqrt(np.multiply(band, 2, out=band), out=band)
        factor[offset, : width - offset] *= np.sqrt(spikes[offset:, None])
    return factor


def outer_product(factor: np.ndarray) -> np.ndarray:
    """BBᵀ, cut to as many rows as `factor` has columns."""
    bands, rows, _ = factor.shape
    product = np.zeros_like(factor)
    for offset in range(min(bands, rows)):
        for back in range(min(bands, rows) - offset):
            kept = slice(rows - offset - back)
            product[offset, back : rows - offset] += (
                factor[back, kept] * factor[back + offset, kept]
            )
    return product


def inner_product(factor: np.ndarray) -> np.ndarray:
    """BᵀB: the same non-zero eigenvalues as BBᵀ, and no zero ones."""
    bands, columns, _ = factor.shape
    product = np.zeros_like(factor)
    for offset in range(min(bands, columns)):
        for down in range(bands - offset):
            kept = slice(columns - offset)
            product[offset, kept] += factor[down + offset, kept] * factor[down, offset:]
    return product


def eigenvalues(bands: np.ndarray) -> np.ndarray:
    """(R, rows), descending."""
    matrices = np.moveaxis(bands[: bands.shape[1]], 2, 0)
    values = [scipy.linalg.eigvals_banded(one, lower=True, check_finite=False) for one in matrices]
    return np.reshape(values, (len(matrices), bands.shape[1]))[:, ::-1]


def leading(bands: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The largest eigenvalues (R, count), their eigenvectors' first r entries (R, r, count), and
    the largest of those eigenvectors' last r entries (R,).

    The vectors come from inverse iteration: LAPACK's own would cost rows³ for each matrix.
    """
    lapack = scipy.linalg.lapack
    width, rows, replicates = bands.shape[0] - 1, bands.shape[1], bands.shape[2]
    values, (heads, tails) = np.empty((replicates, count)), np.empty((2, replicates, width, count))
    general = np.zeros((3 * width + 1, rows), order="F")
    start = np.random.default_rng(0).standard_normal((rows,))
    for replicate, lower in enumerate(np.moveaxis(bands, 2, 0)):
        values[replicate] = lapack.dsbevx(
            lower[:rows],
            0,
            0,
            rows - count + 1,
            rows,
            compute_v=0,
            range=2,
            lower=1,
            overwrite_ab=0,
        )[0][:count][::-1]
        general[2 * width :] = lower
        for offset in range(1, width + 1):
            general[2 * width - offset, offset:] = lower[offset, : rows - offset]
        for column, value in enumerate(values[replicate]):
            # Just off the eigenvalue, so that no pivot is exactly zero.
            general[2 * width] = lower[0] - value * (1 + 1e-13)
            lu, pivots, _ = lapack.dgbtrf(general, width, width)
            vector: np.ndarray = start
            for _ in range(3):
                vector = lapack.dgbtrs(lu, width, width, vector, pivots)[0]
            vector /= sqrt(vector @ vector)
            heads[replicate, :, column], tails[replicate, :, column] = (
                vector[:width],
                vector[-width:],
            )
    return values, heads, np.abs(tails).max(axis=(1, 2))


def leading_of_spikes(
    bands: np.ndarray, count: int, m: int, p: int, weakest: float
) -> tuple[np.ndarray, np.ndarray]:
    """Like `leading`, but tries a smaller corner first if the `weakest` followed spike is strong.

    Its eigenvector then shrinks by √γ/(spike − 1) in every r rows. A replicate is done again in
    full unless the vector has died out and the eigenvalue stands well clear of the noise.
    """
    width, rows = bands.shape[0] - 1, bands.shape[1]
    decay = log(max((weakest - 1) / sqrt(p / m), 1.0001))
    short = min(rows, width * ceil(3 - log(NEGLIGIBLE) / decay))
    values, heads, tails = leading(bands[:, :short], count)
    centre, scale = tracy_widom.centre_and_scale(m, p)
    again = (short < rows) & ((tails > NEGLIGIBLE) | (values[:, -1] / m < centre + 10 * scale))
    values[again], heads[again], _ = leading(bands[:, :, again], count)
    return values, heads
