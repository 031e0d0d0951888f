"""Centres and scales a table without losing digits to a large offset."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from pcalab.core.eigen import Product
from pcalab.core.inputs import Names, NoVariationError, column_name, require_finite

CHUNK_CELLS = 2**16
WHOLE_COPY_CELLS = 2**23
ROUGH_CELLS = 2**24


@dataclass(frozen=True)
class Centring:
    """z = (x − mean) / scale, and the sum of squares of all z."""

    mean: np.ndarray
    scale: np.ndarray
    sum_of_squares: float


@dataclass(frozen=True)
class Table:
    """A table with the choices that define its centred form Z."""

    values: np.ndarray
    names: Names
    standardize: bool
    divisor: float

    def centred(self) -> tuple[np.ndarray, Centring]:
        """Z, as a new array."""
        centred, mean, squares = _centred(self.values)
        centring = self._centring(mean, squares)
        if self.standardize:
            centred /= centring.scale
        return centred, centring

    def column_chunks(self) -> tuple[Callable[[], Iterator[np.ndarray]], Centring]:
        """A way to go through Z a few columns at a time, so that a large table is not copied."""
        if self.values.size <= WHOLE_COPY_CELLS:
            centred, centring = self.centred()
            return lambda: iter([centred]), centring
        n, p = self.values.shape
        step = max(4 * CHUNK_CELLS // n, 512)
        parts = [slice(start, start + step) for start in range(0, p, step)]
        moments = [_centred(self.values[:, part])[1:] for part in parts]
        centring = self._centring(*map(np.concatenate, zip(*moments, strict=True)))

        def chunks() -> Iterator[np.ndarray]:
            for part in parts:
                chunk = self.values[:, part] - centring.mean[part]
                yield (
                    np.divide(chunk, centring.scale[part], out=chunk) if self.standardize else chunk
                )

        return chunks, centring

    @np.errstate(invalid="ignore", over="ignore")
    def multiplier(self) -> tuple[Product, Centring]:
        """v ↦ ZᵀZv, in one pass over the table, which is centred only if an offset costs digits."""
        values, (n, p) = self.values, self.values.shape
        offset = np.ones(n) @ values / n
        squares = np.einsum("ij,ij->j", values, values) - n * offset**2
        if values.flags.c_contiguous and np.all(n * offset**2 < squares):
            centring = self._centring(offset, squares)
            scale = centring.scale
        else:
            values, centring = self.centred()
            values, offset, scale = np.ascontiguousarray(values), np.zeros(p), np.ones(p)
        step = max(8, 3 * CHUNK_CELLS // (2 * p))
        chunks = [values[start : start + step] for start in range(0, n, step)]
        # Single precision halves the reading, but takes a copy and needs moderate sizes.
        sizes = np.append(scale**2, centring.sum_of_squares)
        pays = values.size <= ROUGH_CELLS and 1e-20 < sizes.min() <= sizes.max() < 1e20
        singles = cache(lambda: [chunk.astype(np.float32) for chunk in chunks])

        def product(vector: np.ndarray, rough: bool) -> np.ndarray:
            vector = vector / scale
            total, parts = -n * (offset @ vector) * offset, singles() if rough and pays else chunks
            vector = vector.astype(parts[0].dtype, copy=False)
            for chunk in parts:
                total += chunk.dot(vector).dot(chunk)
            return total / scale

        return product, centring

    def triangle(self) -> tuple[np.ndarray, Centring]:
        """A square R with Z's singular values, and with RᵀR = ZᵀZ for tall data, by chunks."""
        n, p = self.values.shape
        pieces: Iterator[np.ndarray]
        if n <= p:
            chunks, centring = self.column_chunks()
            pieces = (chunk.T for chunk in chunks())
        elif self.values.size <= WHOLE_COPY_CELLS:
            centred, centring = self.centred()
            pieces = iter([centred])
        else:
            centring, step = self.cross_product()[1], max(4 * CHUNK_CELLS // p, 4 * p)
            pieces = (
                (self.values[at : at + step] - centring.mean) / centring.scale
                for at in range(0, n, step)
            )
        triangle = np.empty((0, min(n, p)))
        for piece in pieces:
            triangle = np.asarray(np.linalg.qr(np.vstack([triangle, piece]), mode="r"))
        return triangle, centring

    @np.errstate(invalid="ignore", over="ignore")
    def cross_product(self) -> tuple[np.ndarray, Centring]:
        """ZᵀZ in one pass over cache-sized chunks, without forming Z."""
        n, p = self.values.shape
        if self.values.size <= 2 * CHUNK_CELLS:
            centred, centring = self.centred()
            return centred.T @ centred, centring
        first = self.values[0]
        # A shift near the mean makes the correction below too small to cancel any digits.
        shift = first + (self.values[:: max(1, n // 64)] - first).mean(axis=0)
        rows = min(n, max(CHUNK_CELLS // p, 4 * p))
        buffer, ones = np.empty_like(self.values[:rows]), np.ones(rows)
        product, sums = np.zeros((p, p)), np.zeros(p)
        for start in range(0, n, rows):
            chunk = self.values[start : start + rows]
            chunk = np.subtract(chunk, shift, out=buffer[: len(chunk)])
            product += chunk.T @ chunk
            sums += ones[: len(chunk)] @ chunk
        product -= np.outer(sums, sums / n)
        centring = self._centring(shift + sums / n, np.maximum(np.diag(product), 0))
        if self.standardize:
            product /= np.outer(centring.scale, centring.scale)
        return product, centring

    def _centring(self, mean: np.ndarray, squares: np.ndarray) -> Centring:
        total = float(squares.sum())
        if not np.isfinite(total):
            require_finite(self.values, self.names, "X")
            raise ValueError("X has values too large to square (beyond 1e150); rescale them")
        if total < 1e-290 and np.ptp(self.values, axis=0).any():
            raise ValueError("X has values too small to square (below 1e-145); rescale them")
        if not self.standardize:
            if total == 0:
                raise NoVariationError("every column of X is constant: there is no variance")
            return Centring(mean, np.ones_like(mean), total)
        scale = np.sqrt(squares / self.divisor)
        constant = np.flatnonzero(scale <= 2 * np.finfo(float).eps * np.abs(mean))
        if constant.size:
            listed = ", ".join(column_name(column, self.names) for column in constant[:10])
            raise ValueError(
                f"cannot standardise a constant column: column {listed}"
                f"{' and more' if constant.size > 10 else ''}; "
                "leave it out, or use standardize=False"
            )
        return Centring(mean, scale, self.divisor * len(mean))


@np.errstate(invalid="ignore", over="ignore")
def _centred(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A centred copy, the means, and each column's sum of squares."""
    # Taking off a row first leaves a constant column exactly zero.
    centred = values - values[0]
    rest = np.ones(len(values)) @ centred / len(values)
    centred -= rest
    return centred, values[0] + rest, np.einsum("ij,ij->j", centred, centred)
