"""The PCA of a user's data, with names on it, as `analysis` and `geometry` report it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pcalab.core.fit import correlation_of, pca, pca_from_covariance, principal_variances
from pcalab.core.result import PCA
from pcalab.trust.factors import chunks

if TYPE_CHECKING:
    from pcalab.tables.matrix import Matrix
    from pcalab.tables.table import Table

# Past this many components, only the leading ones are computed.
WHOLE_SPECTRUM = 3000
Columns = dict[str, Any]


@dataclass(frozen=True)
class Decomposition:
    """k components. All but `mean` and `scale` is on the scale that was analysed."""

    names: list[str]
    # All the eigenvalues, or the first few of very many.
    spectrum: np.ndarray
    total_variance: float
    directions: np.ndarray
    variable_variances: np.ndarray
    route: str
    # From a table only.
    mean: np.ndarray | None = None
    scale: np.ndarray | None = None
    scores: np.ndarray | None = None
    # Each row's squared distance from the centre.
    squared_distances: np.ndarray | None = None
    labels: np.ndarray | None = None
    label_name: str = "row"

    @classmethod
    def of_matrix(cls, matrix: "Matrix", components: int, standardize: bool) -> Self:
        values = correlation_of(matrix.values) if standardize else matrix.values
        fit = pca_from_covariance(values)
        directions = fit.directions[:, :components]
        return cls(
            matrix.names, fit.variances, fit.total_variance, directions, np.diag(values), fit.route
        )

    @classmethod
    def of_table(
        cls,
        table: "Table",
        components: int,
        standardize: bool,
        ddof: int,
        fitted: np.ndarray | None = None,
    ) -> Self:
        """`fitted` are other rows to decompose, such as weighted ones; the table's are scored."""
        fitted = table.values if fitted is None else fitted
        n, p = table.values.shape
        ddof *= len(fitted) // n
        fit = pca(fitted, components, standardize, ddof)
        spectrum = fit.variances
        if components < min(n - 1, p) <= WHOLE_SPECTRUM:
            spectrum = np.append(
                spectrum, principal_variances(fitted, standardize, ddof)[components:]
            )
        distances, squares = _sums_of_squares(table.values, fit)
        if fitted is not table.values:
            squares = _sums_of_squares(fitted, fit)[1]
        labels = table.rows + 1 if table.labels is None else table.labels
        return cls(
            table.names,
            spectrum,
            fit.total_variance,
            fit.directions,
            squares / (len(fitted) - ddof),
            fit.route,
            fit.mean,
            fit.scale,
            fit.scores if fitted is table.values else fit.transform(table.values),
            distances,
            labels,
            table.label_name or "row",
        )

    @property
    def kept(self) -> int:
        return self.directions.shape[1]

    @property
    def variances(self) -> np.ndarray:
        return self.spectrum[: self.kept]

    @property
    def explained(self) -> np.ndarray:
        """For the whole of `spectrum`."""
        return self.spectrum / self.total_variance

    @property
    def loadings(self) -> np.ndarray:
        return self.directions * np.sqrt(self.variances)

    @property
    def correlations(self) -> np.ndarray:
        """Of each variable with each component. Their squares are the cos²."""
        spread = np.sqrt(self.variable_variances)[:, None]
        return np.divide(
            self.loadings, spread, out=np.zeros_like(self.directions), where=spread > 0
        )

    def by_variable(self, values: np.ndarray, stem: str = "PC") -> Columns:
        return {"variable": self.names, **numbered(values, stem)}

    def by_row(self, columns: Columns) -> Columns:
        name = "row" if self.label_name in columns else self.label_name
        return {name: self.labels, **columns}

    def components(self) -> Columns:
        return {
            "component": np.arange(1, self.kept + 1),
            "variance": self.variances,
            "explained": self.explained[: self.kept],
        }

    def tables(self) -> dict[str, Columns]:
        tables = {
            "components.csv": self.components(),
            "directions.csv": self.by_variable(self.directions),
            "loadings.csv": self.by_variable(self.loadings),
        }
        if self.scores is not None:
            tables["scores.csv"] = self.by_row(numbered(self.scores))
        return tables


def _sums_of_squares(values: np.ndarray, fit: PCA) -> tuple[np.ndarray, np.ndarray]:
    """Of each row and of each column, as analysed."""
    rows, columns = np.empty(len(values)), np.zeros(values.shape[1])
    for part in chunks(*values.shape):
        squares = np.square((values[part] - fit.mean) / fit.scale)
        rows[part] = squares.sum(axis=1)
        columns += squares.sum(axis=0)
    return rows, columns


def numbered(values: np.ndarray, stem: str = "PC") -> Columns:
    return {f"{stem}{k}": column for k, column in enumerate(values.T, 1)}
