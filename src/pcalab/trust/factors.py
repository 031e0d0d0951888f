"""A centred table as Z = Y·diag(√l)·Vᵀ, which is all that the verdicts look at."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcalab.core import routes
from pcalab.core.centring import WHOLE_COPY_CELLS, Table
from pcalab.core.fit import pca, pca_from_covariance

# Rows that stand in for the unknown ones behind a matrix.
STAND_IN_ROWS = 4000
CHUNK_CELLS = 2**20
# Chosen: what a row leaves over is corrected for its leverage up to this.
MOST_LEVERAGE = 0.75


@dataclass(frozen=True)
class Factors:
    """The r components that are not zero. A large table's are in single precision."""

    # How many rows they are worth, which need not be how many the scores have.
    samples: int
    variances: np.ndarray  # l, (r,)
    scores: np.ndarray  # Y, (rows, r), each column of variance 1
    directions: np.ndarray  # V, (p, r)
    standardized: bool
    # If the rows are several completions of one table, stacked: how many each has.
    rows_each: int | None = None

    @classmethod
    def of_table(cls, values: np.ndarray, standardize: bool) -> Self:
        n, p = values.shape
        large = values.size > WHOLE_COPY_CELLS
        if large and n <= p:
            return cls._of_wide_table(values, standardize)
        fit = pca(values, standardize=standardize)
        rank = _rank(fit.variances, (100 * max(n, p) * np.finfo(float).eps) ** 2)
        variances = fit.variances[:rank]
        scores = np.empty((n, rank), np.float32 if large else float, order="F")
        for rows in chunks(n, p):
            scores[rows] = fit.transform(values[rows])[:, :rank] / np.sqrt(variances)
        return cls(n, variances, scores, fit.directions[:, :rank].astype(scores.dtype), standardize)

    @classmethod
    def of_stack(cls, stack: np.ndarray, standardize: bool, rows_each: int) -> Self:
        """Several completions of one table, one below the other."""
        factors = cls.of_table(stack, standardize)
        lost = 1 if standardize else (len(stack) - 1) / (len(stack) * (1 - 1 / rows_each))
        return replace(
            factors, samples=rows_each, variances=factors.variances * lost, rows_each=rows_each
        )

    @classmethod
    def _of_wide_table(cls, values: np.ndarray, standardize: bool) -> Self:
        """`pca` would hold all the directions in double precision, several times over."""
        n, p = values.shape
        columns, _ = Table(values, None, standardize, n - 1).column_chunks()
        squares, vectors = (each[..., ::-1] for each in np.linalg.eigh(routes.gram(columns())))
        rank = _rank(squares[: n - 1], 1e-12)
        weights, directions, start = (
            vectors[:, :rank] / np.sqrt(squares[:rank]),
            np.empty((p, rank), np.float32),
            0,
        )
        for chunk in columns():
            directions[start : start + chunk.shape[1]] = chunk.T @ weights
            start += chunk.shape[1]
        scores = (vectors[:, :rank] * np.sqrt(n - 1)).astype(np.float32)
        return cls(n, squares[:rank] / (n - 1), scores, directions, standardize)

    @classmethod
    def of_matrix(cls, matrix: np.ndarray, samples: int, standardized: bool) -> Self:
        """Given its covariance, a Gaussian sample's scores are a random orthogonal frame."""
        fit = pca_from_covariance(matrix)
        rank = _rank(fit.variances, 10 * len(matrix) * np.finfo(float).eps)
        noise = np.random.default_rng(0).standard_normal((STAND_IN_ROWS, rank))
        scores = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(STAND_IN_ROWS - 1)
        return cls(samples, fit.variances[:rank], scores, fit.directions[:, :rank], standardized)

    @property
    def rank(self) -> int:
        return len(self.variances)

    @property
    def dimension(self) -> int:
        return len(self.directions)

    @property
    def freedom(self) -> int:
        return self.samples - 1

    def tile(self, rows: slice, columns: slice) -> np.ndarray:
        """Part of Z."""
        roots = np.sqrt(self.variances).astype(self.scores.dtype)
        return (self.scores[rows] * roots) @ self.directions[columns].T


def chunks(length: int, cells_each: int) -> list[slice]:
    step = max(1, CHUNK_CELLS // cells_each)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def _rank(variances: np.ndarray, floor: float) -> int:
    return int(np.sum(variances > floor * variances[0]))
