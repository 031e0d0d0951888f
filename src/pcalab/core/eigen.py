"""The leading eigenpairs of a symmetric matrix, exact to rounding, largest first."""

from collections.abc import Callable
from functools import lru_cache
from math import acosh, log, sqrt

import numpy as np
import scipy

Eigenpairs = tuple[np.ndarray, np.ndarray]
# The matrix times a vector. If the flag is set, single precision will do.
Product = Callable[[np.ndarray, bool], np.ndarray]

# A residual this small, relative to the largest eigenvalue, is what LAPACK leaves too.
TOLERANCE = 2e-14
# Steps weigh no more in a vector than its error before them. Below this error, then, the rounding
# of single precision stays within the tolerance (Simoncini and Szyld 2003).
ROUGH = 1e-7


def suits_lanczos(size: int, count: int) -> bool:
    return count <= (size - 100) // 50


def leading_eigenpairs(matrix: np.ndarray, count: int) -> Eigenpairs:
    size = len(matrix)
    if suits_lanczos(size, count):
        # The matrix is symmetric, so its transpose serves as the Fortran order that BLAS wants.
        fortran, multiply = np.asfortranarray(matrix.T), scipy.linalg.blas.dsymv
        if found := lanczos(
            lambda v, _: multiply(1.0, fortran, v), size, count, patience=size // 3
        ):
            return found
    if count <= size // 8:
        values, vectors, pairs, _, failed = scipy.linalg.lapack.dsyevx(
            matrix.T, range="I", il=size - count + 1, iu=size, lower=1
        )
        if pairs == count and not failed:
            return values[:count][::-1], vectors[:, ::-1]
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def lanczos(product: Product, size: int, count: int, patience: int) -> Eigenpairs | None:
    """Eigenpairs from products with the matrix alone; None once over `patience` more seem due."""
    starts = _starts(size)
    krylov = _Krylov(product, starts[0], count + 2 * patience)
    krylov.extend(count + 8)
    while True:
        values, weights = krylov.ritz_pairs(count + 1)
        residual = krylov.beside[krylov.steps - 1] * np.abs(weights[-1, :count]).max() / values[0]
        if residual <= TOLERANCE and len(values) > count:
            break
        # Chebyshev's bound foretells the steps left.
        gap = values[-2] / max(values[-1], 1e-300) - 1 if len(values) > count else 0
        rate, switch = acosh(1 + 2 * min(max(gap, 1e-12), 1e12)), ROUGH * min(gap, 1)
        left = log(max(residual, TOLERANCE) / TOLERANCE) / rate
        rough = residual <= switch
        due = left if rough else log(residual / max(switch, TOLERANCE)) / rate
        if left > patience or not krylov.extend(min(int(due) + 1, krylov.steps), rough):
            return None
    # A near tie that showed late can give the rough steps weight after all.
    if np.abs(weights[krylov.exact_steps :, :count]).max(initial=0) > 10 * ROUGH:
        return None
    vectors = krylov.basis[: krylov.steps].T @ weights[:, :count]
    if count > 1:
        # One start vector sees one copy of a repeated eigenvalue; a second finds any left out.
        def deflated(v: np.ndarray, rough: bool) -> np.ndarray:
            return product(v, rough) - vectors @ (values[:count] * (v @ vectors))

        rest = _Krylov(deflated, starts[1], 4 + krylov.steps // 4)
        rest.extend(len(rest.basis), rough=values[count - 1] - values[count] > 1e-4 * values[0])
        if rest.ritz_pairs(1)[0][0] > (values[count - 1] + values[count]) / 2:
            return None
    return values[:count], vectors


@lru_cache(maxsize=4)
def _starts(size: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((2, size))


class _Krylov:
    """Lanczos's orthonormal basis, in which the matrix is tridiagonal.

    ARPACK's restarts save memory that a few hundred vectors do not need, at twice the products.
    """

    def __init__(self, product: Product, start: np.ndarray, most_steps: int) -> None:
        self.product, self.steps, self.exact_steps = product, 0, 0
        self.basis = np.empty((most_steps + 1, len(start)))
        self.basis[0] = start / sqrt(start @ start)
        self.diagonal, self.beside = np.zeros((2, most_steps))
        self._exhausted = False

    def extend(self, steps: int, rough: bool = False) -> bool:
        """False if it could not take any."""
        before, basis = self.steps, self.basis
        for step in range(before, min(before + steps, len(self.diagonal))):
            if self._exhausted:
                break
            new, recent = self.product(basis[step], rough), basis[max(0, step - 1) : step + 1]
            weights = recent.dot(new)
            new -= weights.dot(recent)
            # In exact arithmetic the last two vectors would do; rounding brings the others back.
            earlier = basis[: step + 1]
            new -= earlier.dot(new).dot(earlier)
            length = scipy.linalg.blas.dnrm2(new)  # its square could overflow
            self.diagonal[step], self.beside[step], self.steps = weights[-1], length, step + 1
            self._exhausted = length <= 1e-15 * abs(self.diagonal[0])
            np.divide(new, length or 1, out=basis[step + 1])
        if not rough and self.exact_steps == before:
            self.exact_steps = self.steps
        return self.steps > before

    def ritz_pairs(self, count: int) -> Eigenpairs:
        steps = self.steps
        values, weights, _ = scipy.linalg.lapack.dstev(
            self.diagonal[:steps], self.beside[: max(1, steps - 1)]
        )
        return values[::-1][:count], weights[:, ::-1][:, :count]
