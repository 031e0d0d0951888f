"""The leading eigenpairs of a symmetric matrix, exact to rounding, largest first."""

from collections.abc import Callable

import numpy as np
import scipy

Eigenpairs = tuple[np.ndarray, np.ndarray]
Product = Callable[[np.ndarray], np.ndarray]


def suits_lanczos(size: int, count: int) -> bool:
    return size >= 400 and count <= size // 50


def leading_eigenpairs(matrix: np.ndarray, count: int) -> Eigenpairs:
    size = len(matrix)
    if suits_lanczos(size, count):
        # The matrix is symmetric, so its transpose serves as the Fortran order that BLAS wants.
        fortran = np.asfortranarray(matrix.T)
        found = lanczos(lambda v: scipy.linalg.blas.dsymv(1.0, fortran, v), size, count)
        if found:
            return found
    if count <= size // 8:
        values, vectors, pairs, _, failed = scipy.linalg.lapack.dsyevr(
            matrix.T, range="I", il=size - count + 1, iu=size
        )
        if pairs == count and not failed:
            return values[:count][::-1], vectors[:, ::-1]
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def lanczos(product: Product, size: int, count: int) -> Eigenpairs | None:
    """Eigenpairs from products with the matrix alone, or None if they cannot be vouched for."""
    arpack = scipy.sparse.linalg
    starts = np.random.default_rng(0).standard_normal((2, size))

    def solve(apply: Product, count: int, start: np.ndarray, tolerance: float) -> Eigenpairs:
        operator = arpack.LinearOperator((size, size), matvec=apply, dtype=float)
        return arpack.eigsh(operator, count, which="LA", v0=start, tol=tolerance, maxiter=300)

    try:
        values, vectors = solve(product, count, starts[0], 0)
        if count > 1:
            # One start vector sees one copy of a repeated eigenvalue; a second finds any left out.
            def deflated(v: np.ndarray) -> np.ndarray:
                return product(v) - vectors @ (values * (v @ vectors))

            if solve(deflated, 1, starts[1], 1e-2)[0][0] > values[0] * (1 + 1e-12):
                return None
    except arpack.ArpackError:
        return None
    return values[::-1], vectors[:, ::-1]
