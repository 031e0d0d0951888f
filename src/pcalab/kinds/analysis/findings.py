"""What an `analysis` finds, and the tables that it writes."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from pcalab.analysis.decomposition import Columns, Decomposition, numbered
from pcalab.core.fit import correlation_of
from pcalab.trust.assessment import component_columns
from pcalab.trust.verdicts import Judgement

if TYPE_CHECKING:
    from pcalab.tables.joins import Places
    from pcalab.tables.table import Account


@dataclass(frozen=True)
class Findings:
    pca: Decomposition
    judgement: Judgement | None
    # Some or all of the variables, and their covariances before any standardising.
    compared: np.ndarray
    covariance: np.ndarray
    highlighted: list[int]
    places: "Places | None"
    account: "Account | None" = None
    colour: tuple[str, np.ndarray] | None = None
    times: np.ndarray | None = None
    judged_by_date: bool = False
    # Where the row that dominates a component is furthest from the mean, as analysed.
    outlying_variable: str = ""
    factor: np.ndarray | None = None
    # The labels of the rows below a matrix that were left out.
    matrix_summaries: tuple[str, ...] = ()
    # Varimax loadings, by the components that were rotated together.
    rotated: dict[range, np.ndarray] = field(default_factory=dict)

    @property
    def outlier(self) -> str:
        """The row that dominates a component, as the user knows it."""
        row = self.judgement.outlier if self.judgement else None
        if row is None or self.pca.labels is None:
            return ""
        label = self.pca.labels[row]
        return f"“{label}”" if isinstance(label, str) else f"numbered {label}"

    def tables(self) -> dict[str, Columns]:
        pca = self.pca
        tables = pca.tables()
        tables["components.csv"] = component_columns(
            pca.variances, pca.explained[: pca.kept], self.judgement, self.outlier
        )
        if self.rotated:
            rotated = {
                f"RC{k + 1}": column
                for block, values in self.rotated.items()
                for k, column in zip(block, values.T, strict=True)
            }
            tables["rotated_loadings.csv"] = {"variable": pca.names, **rotated}
        tables["contributions.csv"] = pca.by_variable(100 * pca.directions**2)
        tables["cos2.csv"] = pca.by_variable(pca.correlations**2)
        if pca.scores is not None and pca.squared_distances is not None:
            squares = pca.scores[:, :2] ** 2
            tables["rows.csv"] = pca.by_row(
                {
                    "distance": np.sqrt(pca.squared_distances),
                    **numbered(
                        100 * squares / np.maximum(squares.sum(axis=0), 1e-300), "contribution_PC"
                    ),
                    **numbered(
                        squares / np.maximum(pca.squared_distances, 1e-300)[:, None], "cos2_PC"
                    ),
                }
            )
        if len(self.compared) == len(pca.names):
            corner = "" if "variable" in pca.names else "variable"
            for name, values in [
                ("covariance", self.covariance),
                ("correlation", correlation_of(self.covariance)),
            ]:
                tables[f"{name}.csv"] = {
                    corner: pca.names,
                    **dict(zip(pca.names, values, strict=True)),
                }
        return tables
