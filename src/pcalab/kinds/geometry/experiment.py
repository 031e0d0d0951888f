"""The geometry of PCA for two variables, with each of its claims checked on the data."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pcalab.analysis.decomposition import Columns, Decomposition
from pcalab.config.data import DataExperimentConfig
from pcalab.config.sources import located
from pcalab.core.angles import angle
from pcalab.core.fit import correlation_of, covariance_matrix, pca_from_covariance

if TYPE_CHECKING:
    from pcalab.tables.matrix import Matrix
    from pcalab.tables.table import Account, Table

STAND_IN_POINTS, GAUSSIAN_DRAWS = 200, 100_000
# The XXᵀ route is checked on at most this many rows.
GRAM_ROWS = 1000
ELLIPSE_SHARES = (0.5, 0.9, 0.99)


class Check(NamedTuple):
    """One number by two routes."""

    claim: str
    found: float
    expected: float
    tolerance: float

    @property
    def holds(self) -> bool:
        return abs(self.found - self.expected) <= self.tolerance


@dataclass(frozen=True)
class Findings:
    pca: Decomposition
    covariance: np.ndarray
    # The rows as analysed, centred; for a matrix, simulated ones with exactly its covariance.
    points: np.ndarray
    divisor: int
    # The rows as given.
    raw: np.ndarray | None
    gaussian: np.ndarray
    checks: list[Check]
    account: "Account | None"

    def tables(self) -> dict[str, Columns]:
        checks = {
            name: [getattr(check, name) for check in self.checks]
            for name in (*Check._fields, "holds")
        }
        return self.pca.tables() | {"checks.csv": checks}


class Geometry(DataExperimentConfig):
    kind = "geometry"

    def load(self) -> "Matrix | Table":
        data = self.covariances() if self.matrix else self.prepared(located(self.source))
        if len(data.names) != 2:
            raise ValueError(
                f"geometry takes two variables, but found {len(data.names):,} "
                f"({', '.join(data.names[:8])}); "
                "choose two with columns:, or use kind: analysis"
            )
        if self.table and len(data.values) < 3:
            raise ValueError("table: found 2 rows, but two components need at least 3")
        if self.matrix and not np.diag(data.values).all():
            raise ValueError("matrix: found a variance of 0; both variables must vary")
        return data

    def analyse(self) -> Findings:
        from pcalab.tables.matrix import Matrix  # loads PyArrow

        data, rng = self.load(), np.random.default_rng(0)
        if isinstance(data, Matrix):
            pca = Decomposition.of_matrix(data, 2, self.standardized)
            covariance = correlation_of(data.values) if self.standardized else data.values
            raw, account, divisor = None, None, STAND_IN_POINTS - 1
            noise = rng.standard_normal((STAND_IN_POINTS, 2))
            points = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(divisor) @ pca.loadings.T
        else:
            pca = Decomposition.of_table(data, 2, self.standardized, self.ddof)
            raw, account, divisor = data.values, data.account, len(data.values) - self.ddof
            points = (raw - pca.mean) / (
                raw.std(axis=0, ddof=self.ddof) if self.standardized else 1
            )
            covariance = covariance_matrix(points, self.ddof)
        gaussian = rng.multivariate_normal(
            [0, 0], covariance, GAUSSIAN_DRAWS, method="eigh", check_valid="ignore"
        )
        checks = _checks(pca, covariance, points, divisor, gaussian)
        return Findings(pca, covariance, points, divisor, raw, gaussian[:600], checks, account)


def unit_vectors(turns: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(turns), np.sin(turns)])


def ellipse_radius(share: float) -> float:
    """In standard deviations, of the contour that holds this share of a Gaussian in the plane."""
    return float(np.sqrt(-2 * np.log1p(-share)))


def _checks(
    pca: Decomposition, S: np.ndarray, X: np.ndarray, divisor: int, gaussian: np.ndarray
) -> list[Check]:
    (first, second), (v1, v2) = pca.variances, pca.directions.T
    rounding = 1e-8 * first
    circle = unit_vectors(np.linspace(0, np.pi, 100_000, endpoint=False))
    form = np.einsum("ij,jk,ik->i", circle, S, circle)
    diagonal, scores = np.full(2, np.sqrt(0.5)), X @ pca.directions
    sample = X[:GRAM_ROWS] - X[:GRAM_ROWS].mean(axis=0)
    gram_values, gram_vectors = np.linalg.eigh(sample @ sample.T)
    small = pca_from_covariance(sample.T @ sample)
    checks = [
        Check(
            "centred",
            np.abs(X.mean(axis=0)).max(),
            0,
            1e-8 * np.sqrt(first) + 1e-14 * np.abs(0 if pca.mean is None else pca.mean).max(),
        ),
        Check(
            "quadratic_form",
            np.sum((X @ diagonal) ** 2) / divisor,
            diagonal @ S @ diagonal,
            rounding,
        ),
        Check("maximum", form.max(), first, rounding),
        Check("minimum", form.min(), second, rounding),
        Check("lagrange", float(np.linalg.norm(S @ v1 - first * v1)), 0, rounding),
        Check("right_angle", angle(v1, v2), 90, 1e-6),
        Check("score_variance", np.sum(scores[:, 0] ** 2) / divisor, first, rounding),
        Check("uncorrelated", scores[:, 0] @ scores[:, 1] / divisor, 0, rounding),
        Check(
            "residual", np.sum((X - np.outer(scores[:, 0], v1)) ** 2) / divisor, second, rounding
        ),
        Check("gram_value", gram_values[-1] / divisor, small.variances[0] / divisor, rounding),
    ]
    if second < first * (1 - 1e-6):
        coarse = form[::100]
        peaks = np.sum((coarse > np.roll(coarse, 1)) & (coarse >= np.roll(coarse, -1)))
        checks.append(Check("one_peak", float(peaks), 1, 0))
        checks.append(
            Check(
                "gram_scores", angle(gram_vectors[:, -1], sample @ small.directions[:, 0]), 0, 1e-5
            )
        )
    if second > 1e-12 * first:
        distances = np.sum((gaussian @ pca.directions) ** 2 / pca.variances, axis=1)
        error = np.sqrt(0.9 * 0.1 / GAUSSIAN_DRAWS)
        checks.append(
            Check("ellipse", float(np.mean(distances <= ellipse_radius(0.9) ** 2)), 0.9, 4 * error)
        )
    return checks
