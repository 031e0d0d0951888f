"""PCA of a table or a matrix that a user brings."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np
from pydantic import Field

from pcalab.core.factor import one_factor_loadings
from pcalab.core.fit import covariance_matrix
from pcalab.core.inputs import component_count
from pcalab.experiments.data_keys import DataExperiment, Names
from pcalab.experiments.decomposition import Columns, Decomposition, correlation_of, numbered
from pcalab.experiments.keys import Text, Whole
from pcalab.experiments.sources import Source, StationFiles, located
from pcalab.tables import names as naming
from pcalab.tables.cleaning import take
from pcalab.tables.dates import as_times
from pcalab.tables.text import blaming

if TYPE_CHECKING:
    from pcalab.tables.joins import Places
    from pcalab.tables.matrix import Matrix
    from pcalab.tables.observations import Account, Observations

# By default all components are kept where there are few, and else this many.
FEW_COMPONENTS, USUAL_COMPONENTS = 30, 10
MAX_WRITTEN_CELLS = 50_000_000
# Covariances are computed between at most this many variables, and tabulated for at most this many.
MAX_COMPARED, MAX_TABULATED = 300, 8


class Data(NamedTuple):
    names: list[str]
    kept: int
    highlighted: list[int]
    places: "Places | None"
    matrix: "Matrix | None" = None
    table: "Observations | None" = None
    colour: tuple[str, np.ndarray] | None = None


@dataclass(frozen=True)
class Findings:
    pca: Decomposition
    # Some or all of the variables, and their covariances before any standardising.
    compared: np.ndarray
    covariance: np.ndarray
    highlighted: list[int]
    places: "Places | None"
    account: "Account | None" = None
    colour: tuple[str, np.ndarray] | None = None
    times: np.ndarray | None = None
    factor: np.ndarray | None = None

    def tables(self) -> dict[str, Columns]:
        pca = self.pca
        tables = pca.tables()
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


class Analysis(DataExperiment):
    kind = "analysis"
    standardizes_tables = True

    components: Annotated[Whole, Field(ge=1)] | None = Field(
        None, description="how many to keep; by default all of up to 30, else 10"
    )
    color: Text | None = Field(
        None, description="a column of the table or of the metadata to colour the scores by"
    )
    metadata: Source | None = Field(
        None, description="a sheet that describes the rows, joined to them by their labels"
    )
    coordinates: Source | None = Field(
        None,
        description=(
            "a sheet with each variable's name, latitude and longitude (or x and y), for maps"
        ),
    )
    highlight: Annotated[Names, Field(max_length=MAX_TABULATED)] = Field(
        [], description="up to 8 variables whose covariances are tabulated"
    )

    def sources(self) -> list[Source]:
        return [each for each in (self.source, self.metadata, self.coordinates) if each]

    def load(self) -> Data:
        if self.matrix:
            matrix = self.covariances()
            size = len(matrix.names)
            kept = component_count(self.components, size, f"the matrix has {size} variables")
            return Data(
                matrix.names,
                kept,
                self._highlighted(matrix.names),
                self._places(matrix.names),
                matrix,
            )
        table = self.observations(located(self.source), self.color)
        names = table.names
        return Data(
            names,
            self._kept(*table.values.shape),
            self._highlighted(names),
            self._places(names),
            None,
            table,
            self._colour(table),
        )

    def analyse(self) -> Findings:
        data = self.load()
        if data.matrix:
            pca = Decomposition.of_matrix(data.matrix, data.kept, self.standardized)
            compared = _compared(pca, data.highlighted)
            covariance = data.matrix.values[np.ix_(compared, compared)]
            factor = None
            if len(compared) == len(pca.names):
                factor = one_factor_loadings(
                    correlation_of(covariance) if self.standardized else covariance
                )
            if factor is not None and factor @ pca.directions[:, 0] < 0:
                factor = -factor
            return Findings(pca, compared, covariance, data.highlighted, data.places, factor=factor)
        assert data.table
        table = data.table
        pca = Decomposition.of_table(table, data.kept, self.standardized, self.ddof)
        compared = _compared(pca, data.highlighted)
        times = next(
            (t for name in table.dates if (t := as_times(table.annotations[name])) is not None),
            None,
        )
        covariance = covariance_matrix(take(table.values, compared, axis=1), self.ddof)
        return Findings(
            pca,
            compared,
            covariance,
            data.highlighted,
            data.places,
            table.account,
            data.colour,
            times,
        )

    def _kept(self, n: int, p: int) -> int:
        rank = min(n - 1, p)
        if self.components is None:
            return rank if rank <= FEW_COMPONENTS and n * p < 10**7 else min(rank, USUAL_COMPONENTS)
        most = min(rank, MAX_WRITTEN_CELLS // max(n, p))
        return component_count(self.components, most, f"{n:,} rows and {p:,} variables are used")

    def _highlighted(self, names: list[str]) -> list[int]:
        naming.check_patterns("highlight", self.highlight, names)
        return list(naming.matching(self.highlight, names))[:MAX_TABULATED]

    def _places(self, names: list[str]) -> "Places | None":
        from pcalab.tables.joins import places  # loads PyArrow

        sheet: Path | list[list[str]]
        if self.coordinates:
            sheet = located(self.coordinates)
        elif isinstance(self.table, StationFiles) and not self.transpose:
            sheet = self.table.download.coordinates
        else:
            return None
        with blaming(sheet):
            return places(sheet, names)

    def _colour(self, table: "Observations") -> tuple[str, np.ndarray] | None:
        from pcalab.tables.joins import sheet_column  # loads PyArrow

        if table.wanted is not None:
            return table.wanted, table.annotations[table.wanted]
        if not self.metadata:
            if self.color:
                raise ValueError(f"color: {naming.no_such_column(self.color, table.header)}")
            return None
        if table.labels is None:
            raise ValueError(
                "metadata: the table has no column of row labels to join it by; add one"
            )
        with blaming(sheet := located(self.metadata)):
            return sheet_column(sheet, list(table.labels), self.color)


def _compared(pca: Decomposition, highlighted: list[int]) -> np.ndarray:
    """All the variables or, of very many, those that weigh most in the first components."""
    if len(pca.names) <= MAX_COMPARED:
        return np.arange(len(pca.names))
    weights = np.square(pca.loadings[:, :3]).sum(axis=1)
    weights[highlighted] = np.inf
    return np.sort(np.argsort(-weights, kind="stable")[:100])
