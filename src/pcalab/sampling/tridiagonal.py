"""Extreme eigenvalues of many symmetric tridiagonal matrices at once.

A batch is `diagonal` (rows, R) and the squared off-diagonal `beside` (rows − 1, R). The loops run
over rows and the arithmetic over the R matrices, so Python's overhead is shared between them.
"""

import numpy as np

MAX_SWEEPS = 200


def leading(diagonal: np.ndarray, beside: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` largest eigenvalues, and each unit eigenvector's first entry squared: (R, count).

    The matrices must be positive semi-definite.
    """
    radius = np.sqrt(beside)
    discs = diagonal.copy()
    discs[1:] += radius
    discs[:-1] += radius
    start = discs.max(axis=0) * (1 + 1e-9)  # Gershgorin's bound
    values, weights = np.empty((2, count, diagonal.shape[1]))
    for above in range(count):
        if above:
            start = _point_in_gap(diagonal, beside, above, values[above - 1])
        values[above], weights[above] = _laguerre(diagonal, beside, start, above)
    return values.T, weights.T


def smallest(diagonal: np.ndarray, beside: np.ndarray) -> np.ndarray:
    """The smallest eigenvalue of each positive definite matrix."""
    return -_laguerre(-diagonal, beside, np.zeros(diagonal.shape[1]), 0)[0]


def _laguerre(
    diagonal: np.ndarray, beside: np.ndarray, x: np.ndarray, above: int
) -> tuple[np.ndarray, np.ndarray]:
    """The next eigenvalue below x, where x has `above` eigenvalues over it.

    All roots of the characteristic polynomial are real, so Laguerre's iteration reaches the
    neighbouring root on the chosen side, monotonically and cubically.
    """
    rows = len(diagonal)
    values, weights = np.empty((2, len(x)))
    active = np.arange(len(x))
    # The first row is left out of the scale because it holds the spike.
    floor = 1e-14 * np.abs(diagonal[1:]).sum(axis=0) / rows
    for _ in range(MAX_SWEEPS):
        g, h, weight, over = _sweep(diagonal, beside, x, counting=above > 0)
        # Rounding can carry x just past the root; then the way back is up.
        down = over <= above if above else g > 0
        root = np.sqrt(np.maximum((rows - 1) * (rows * h - g * g), 0))
        with np.errstate(divide="ignore"):
            step = rows / (g + np.where(down, root, -root))
        # A short step away from the root above is no sign of convergence.
        done = (np.abs(step) <= 1e-14 * np.abs(x) + floor) & (step * g > 0)
        values[active], weights[active] = x, weight
        if done.all():
            return values, weights
        x = np.where(done, x, x - step)
        if done.mean() > 0.4:
            left = np.flatnonzero(~done)
            active, x, floor = active[left], x[left], floor[left]
            diagonal, beside = diagonal.take(left, axis=1), beside.take(left, axis=1)
    raise ArithmeticError("Laguerre's iteration did not converge")


def _sweep(
    diagonal: np.ndarray, beside: np.ndarray, x: np.ndarray, counting: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Σ 1/(x − λ), Σ 1/(x − λ)², 1/q₀′(x), and how many eigenvalues λ exceed x.

    det(x − T) is the product of the pivots qᵢ = x − Tᵢᵢ − Tᵢ₊₁,ᵢ² / qᵢ₊₁, so the sums come from
    `first` = qᵢ′/qᵢ and `second` = −(log qᵢ)″. At an eigenvalue, 1/q₀′ is the squared first entry.
    """
    with np.errstate(all="ignore"):
        pivot, slope = x - diagonal[-1], np.ones_like(x)
        first = 1 / pivot
        square = first * first
        second = square.copy()
        g, h, over = first.copy(), second.copy(), (pivot < 0).astype(np.int32)
        for row in range(len(beside) - 1, -1, -1):
            ratio = beside[row] / pivot
            np.subtract(x, diagonal[row], out=pivot)
            pivot -= ratio
            if row == 0:
                pivot[pivot == 0] = 1e-60  # x is the eigenvalue to the last digit
            np.multiply(ratio, first, out=slope)
            slope += 1
            np.divide(slope, pivot, out=first)
            second += square
            second *= ratio
            second /= pivot
            np.multiply(first, first, out=square)
            second += square
            g += first
            h += second
            if counting:
                over += pivot < 0
    weight = 1 / slope
    if (hit := np.flatnonzero(~np.isfinite(h))).size:
        # A pivot was exactly zero; the next number but a few gives the same answer.
        moved = x[hit] + 4e-16 * (np.abs(x[hit]) + np.abs(diagonal[:, hit]).min(axis=0))
        if not np.all(moved > x[hit]):
            raise ArithmeticError("a tridiagonal matrix is singular or not finite")
        again = _sweep(diagonal[:, hit], beside[:, hit], moved, counting)
        g[hit], h[hit], weight[hit], over[hit] = again
    return g, h, weight, over


def _point_in_gap(
    diagonal: np.ndarray, beside: np.ndarray, above: int, ceiling: np.ndarray
) -> np.ndarray:
    """A point with exactly `above` eigenvalues over it, the lowest of which is `ceiling`."""
    x, active = ceiling.copy(), np.arange(len(ceiling))
    # Eigenvalues near the edge lie about 1/rows² of the way apart, or further.
    distance = ceiling * min(0.5, 8 / len(diagonal) ** 2)
    while active.size:
        x[active] = trial = ceiling[active] - distance[active]
        with np.errstate(divide="ignore"):
            pivot = trial - diagonal[-1]
            over = (pivot < 0).astype(np.int32)
            for row in range(len(beside) - 1, -1, -1):
                pivot = trial - diagonal[row] - beside[row] / pivot
                over += pivot < 0
        left = np.flatnonzero(over > above)
        active, diagonal, beside = active[left], diagonal.take(left, 1), beside.take(left, 1)
        distance /= 4
    return x
