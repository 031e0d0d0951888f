"""PCA of a covariance or correlation matrix that a user brings."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from pcalab.core.fit import pca_from_covariance
from pcalab.core.result import PCA
from pcalab.experiments.keys import Experiment, FilePath, Whole, as_lists
from pcalab.experiments.matrices import read_covariance
from pcalab.tables.matrix import Matrix
from pcalab.tables.options import MAX_MATRIX_VARIABLES


def _path_or_rows(value: Any) -> Any:
    if isinstance(value := as_lists(value), str | Path):
        return value
    rows: Any = value if isinstance(value, list) and len(value) <= MAX_MATRIX_VARIABLES else [None]
    if all(
        isinstance(row, list) and not any(isinstance(x, list | dict) for x in row) for row in rows
    ):
        return [["" if cell is None else str(cell) for cell in row] for row in rows]
    raise ValueError("expected a file name, or rows typed in as [[2, 1], [1, 2]]")


class Analysis(Experiment):
    kind = "analysis"
    outputs = ("components.csv", "directions.csv", "loadings.csv")

    matrix: Annotated[FilePath | list[list[str]], BeforeValidator(_path_or_rows)]
    samples: Annotated[Whole, Field(ge=2)] | None = None
    standardize: bool = False
    components: Annotated[Whole, Field(ge=1)] | None = None

    @model_validator(mode="after")
    def _usable(self) -> Self:
        try:
            size = len(self.analysed.names)
        except ValueError as error:
            raise ValueError(f"matrix: {error}") from None
        if self.components and self.components > size:
            raise ValueError(f"components: found {self.components}, but there are only {size}")
        return self

    def files(self) -> list[Path]:
        return [self.matrix] if isinstance(self.matrix, Path) else []

    @cached_property
    def analysed(self) -> Matrix:
        """The matrix as given, or its correlations under `standardize`."""
        given = read_covariance(self.matrix)
        if not self.standardize:
            return given
        spread = np.sqrt(np.diag(given.values))
        if not spread.all():
            raise ValueError(f"cannot standardise {given.names[spread.argmin()]!r}: no variance")
        return Matrix(given.names, given.values / np.outer(spread, spread))

    @cached_property
    def fit(self) -> PCA:
        """All components; `components` only limits what is written."""
        return pca_from_covariance(self.analysed.values)

    def tables(self) -> dict[str, dict[str, Any]]:
        """The columns of each of `outputs`."""
        fit, kept = self.fit, self.components or len(self.fit.variances)

        def by_variable(values: np.ndarray) -> dict[str, Any]:
            columns = {f"PC{k}": column for k, column in enumerate(values.T[:kept], 1)}
            return {"variable": self.analysed.names, **columns}

        return {
            "components.csv": {
                "component": np.arange(1, kept + 1),
                "variance": fit.variances[:kept],
                "explained": fit.explained[:kept],
            },
            "directions.csv": by_variable(fit.directions),
            "loadings.csv": by_variable(fit.loadings),
        }
