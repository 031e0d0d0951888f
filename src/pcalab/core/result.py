"""The result of a PCA."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pcalab.core.angles import unit
from pcalab.core.centring import CHUNK_CELLS
from pcalab.core.inputs import Names, as_numbers, require_finite


class KeptRows:
    """The fitted table, held until its scores are asked for.

    Copying a large table would cost a fifth of the fit, so it is held by reference, with a
    sample of its rows to tell whether it was changed meanwhile.
    """

    def __init__(self, values: np.ndarray, divisor: float) -> None:
        self.values = values.copy() if values.size <= 4 * CHUNK_CELLS else values
        self.divisor = divisor
        self._step = max(16, len(values) // 64)
        self._sample = values[:: self._step].copy()

    def gave(self, scores: np.ndarray, variances: np.ndarray) -> bool:
        found = np.einsum("ij,ij->j", scores, scores) / self.divisor
        return np.array_equal(self._sample, self.values[:: self._step]) and np.allclose(
            found, variances, rtol=1e-6, atol=1e-12 * variances[0]
        )


@dataclass(frozen=True, eq=False)
class PCA:
    """k components of p variables.

    Attributes:
        variances: (k,) eigenvalues of the covariance matrix, descending.
        directions: (p, k) unit eigenvectors, each with its largest-magnitude entry positive.
        total_variance: the sum over all components, kept or not.
        mean, scale: (p,) what is taken off and divided by; 0 and 1 for a fit from a matrix.
        variables: the column names, if the input had any.
        route: how it was computed: covariance, gram, lanczos or svd.
    """

    variances: np.ndarray
    directions: np.ndarray = field(repr=False)
    total_variance: float
    mean: np.ndarray = field(repr=False)
    scale: np.ndarray = field(repr=False)
    variables: Names = field(repr=False)
    route: str
    _rows: KeptRows | None = field(default=None, repr=False)

    @property
    def explained(self) -> np.ndarray:
        """(k,) shares of the total variance."""
        return self.variances / self.total_variance

    @property
    def loadings(self) -> np.ndarray:
        """(p, k) directions times √variance: correlations with the variables, if standardised."""
        return self.directions * np.sqrt(self.variances)

    @cached_property
    def scores(self) -> np.ndarray:
        """(n, k) coordinates of the fitted rows, computed on first use."""
        if self._rows is None:
            raise ValueError("a fit from a matrix has no rows to score; use transform(rows)")
        scores = self._project(self._rows.values)
        if not self._rows.gave(scores, self.variances):
            raise ValueError(
                "X was changed after the fit; read scores before changing it, or fit a copy"
            )
        return scores

    def transform(self, rows: Any) -> np.ndarray:
        """Scores of one row or many. A data frame's columns are matched by name."""
        if self.variables and hasattr(rows, "loc"):
            rows = self._in_fitted_order(rows)
        values, names = self._shaped(rows, len(self.mean), "rows")
        require_finite(np.atleast_2d(values), names, "rows")
        scores = self._project(np.atleast_2d(values))
        return scores[0] if values.ndim == 1 else scores

    def reconstruct(self, scores: Any) -> np.ndarray:
        """Rows in the original units, from scores on the first few components or all of them."""
        values, _ = as_numbers(scores, "scores")
        if values.ndim not in (1, 2) or values.shape[-1] > len(self.variances):
            raise ValueError(
                f"scores must have at most {len(self.variances)} columns, one for each "
                f"component, but have shape {values.shape}"
            )
        return values @ self.directions[:, : values.shape[-1]].T * self.scale + self.mean

    def variance_along(self, direction: Any) -> Any:
        """uᵀSu for u = direction / ‖direction‖; an array of them for one direction a row."""
        if self.explained.sum() < 1 - 1e-9:
            raise ValueError("the variance along a direction needs a fit with all components")
        values, _ = self._shaped(direction, len(self.mean), "direction")
        return (unit(values) @ self.directions) ** 2 @ self.variances

    def _in_fitted_order(self, rows: Any) -> Any:
        wanted, found = list(self.variables or ()), list(rows.keys())
        if missing := set(wanted) - set(found):
            raise ValueError(f"rows lack the fitted column {min(missing, key=wanted.index)!r}")
        return rows if found == wanted else rows[wanted]

    def _project(self, values: np.ndarray) -> np.ndarray:
        weights = self.directions / self.scale[:, None]
        scores = np.empty((len(values), weights.shape[1]))
        step = max(CHUNK_CELLS // len(weights), min(256, 2**21 // len(weights)), 1)
        for start in range(0, len(values), step):
            rows = slice(start, start + step)
            np.matmul(values[rows] - self.mean, weights, out=scores[rows])
        return scores

    @staticmethod
    def _shaped(data: Any, columns: int, what: str) -> tuple[np.ndarray, Names]:
        values, names = as_numbers(data, what)
        if values.ndim not in (1, 2) or values.shape[-1] != columns:
            raise ValueError(f"{what} must have {columns} columns; found shape {values.shape}")
        return values, names
