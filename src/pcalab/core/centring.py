"""Centres and scales a table without losing digits to a large offset."""

from dataclasses import dataclass

import numpy as np

from pcalab.core.inputs import Names, NoVariationError, column_name, require_finite

CHUNK_CELLS = 2**16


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

    @np.errstate(invalid="ignore", over="ignore")
    def centred(self) -> tuple[np.ndarray, Centring]:
        """Z, as a new array."""
        # Taking off a row first leaves a constant column exactly zero.
        centred = self.values - self.values[0]
        rest = centred.mean(axis=0)
        centred -= rest
        centring = self._centring(self.values[0] + rest, np.einsum("ij,ij->j", centred, centred))
        if self.standardize:
            centred /= centring.scale
        return centred, centring

    @np.errstate(invalid="ignore", over="ignore")
    def cross_product(self) -> tuple[np.ndarray, Centring]:
        """ZᵀZ in one pass over cache-sized chunks, without forming Z."""
        n, p = self.values.shape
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
