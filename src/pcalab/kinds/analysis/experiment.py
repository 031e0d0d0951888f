"""PCA of a table or a matrix that a user brings."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field

from pcalab.analysis.decomposition import Decomposition
from pcalab.config.data import DataExperimentConfig, Names
from pcalab.config.keys import Number, Text, Whole, spelt
from pcalab.config.sources import Source, StationFiles, located
from pcalab.core.factor import one_factor_loadings
from pcalab.core.fit import correlation_of, covariance_matrix
from pcalab.core.inputs import component_count
from pcalab.core.rotation import varimax
from pcalab.kinds.analysis.findings import Findings
from pcalab.tables import names as naming
from pcalab.tables.dates import as_times, suit_an_axis
from pcalab.tables.text import blaming
from pcalab.trust.assessment import default_components
from pcalab.trust.guards import persistence
from pcalab.trust.verdicts import judge_matrix, judge_table

if TYPE_CHECKING:
    from pcalab.tables.joins import Places
    from pcalab.tables.matrix import Matrix
    from pcalab.tables.table import Table

MAX_WRITTEN_CELLS = 50_000_000
# Covariances are computed between at most this many variables, and tabulated for at most this many.
MAX_COMPARED, MAX_TABULATED = 300, 8


class Data(NamedTuple):
    names: list[str]
    kept: int
    highlighted: list[int]
    places: "Places | None"
    matrix: "Matrix | None" = None
    table: "Table | None" = None
    colour: tuple[str, np.ndarray] | None = None


class Analysis(DataExperimentConfig):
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

    row_order: Annotated[Literal["sequence", "arbitrary"], BeforeValidator(spelt)] = Field(
        "sequence",
        description=(
            "sequence allows neighbouring rows to be dependent; arbitrary says that they are not"
        ),
    )
    target_overlap: Annotated[Number, Field(gt=0, lt=1)] = Field(
        0.9, description="the overlap with the true direction for which the rows needed are given"
    )
    rotation: Annotated[Literal["varimax"], BeforeValidator(spelt)] | None = Field(
        None, description="varimax: rotate each stable subspace, so that its loadings can be read"
    )

    def sources(self) -> list[Source]:
        return [each for each in (self.source, self.metadata, self.coordinates) if each]

    def load(self) -> Data:
        from pcalab.analysis.prepare import check_several_variables  # loads PyArrow

        if self.matrix:
            matrix = self.covariances()
            check_several_variables(matrix.names, {})
            size = len(matrix.names)
            kept = component_count(self.components, size, f"the matrix has {size} variables")
            return Data(
                matrix.names,
                kept,
                self._highlighted(matrix.names),
                self._places(matrix.names),
                matrix,
            )
        table = self.prepared(located(self.source), self.color)
        names = table.names
        check_several_variables(names, table.account.left_out)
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
        findings = self._of_table(data, data.table) if data.table else self._of_matrix(data)
        return replace(findings, rotated=self._rotated(findings)) if self.rotation else findings

    def _of_matrix(self, data: Data) -> Findings:
        assert data.matrix
        pca = Decomposition.of_matrix(data.matrix, data.kept, self.standardized)
        given, compared = data.matrix.values, _compared(pca, data.highlighted)
        analysed = correlation_of(given) if self.standardized else given
        factor = one_factor_loadings(analysed) if len(compared) == len(given) else None
        if factor is not None and factor @ pca.directions[:, 0] < 0:
            factor = -factor
        judgement = (
            judge_matrix(analysed, self.samples, self.target_overlap) if self.samples else None
        )
        return Findings(
            pca,
            judgement,
            compared,
            given[np.ix_(compared, compared)],
            data.highlighted,
            data.places,
            factor=factor,
            matrix_summaries=data.matrix.summaries,
        )

    def _of_table(self, data: Data, table: "Table") -> Findings:
        dates = [t for name in table.dates if (t := as_times(table.text(name))) is not None]
        dependent = self.row_order == "sequence"
        order = _telling_order(table.values, dates) if dependent else None
        judged = table.values if order is None else table.values[order]
        judgement = judge_table(judged, self.standardized, dependent, self.target_overlap)
        if order is not None and judgement.outlier is not None:
            judgement = replace(judgement, outlier=int(order[judgement.outlier]))
        pca = Decomposition.of_table(table, data.kept, self.standardized, self.ddof)
        compared = _compared(pca, data.highlighted)
        return Findings(
            pca,
            judgement,
            compared,
            covariance_matrix(table.columns(compared), self.ddof),
            data.highlighted,
            data.places,
            table.account,
            data.colour,
            next(filter(suit_an_axis, dates), None),
            order is not None,
            "" if judgement.outlier is None else _outlying_variable(table, pca, judgement.outlier),
        )

    def _rotated(self, findings: Findings) -> dict[range, np.ndarray]:
        """Each stable subspace; without one, the components asked for, or else the stable ones."""
        kept, blocks = (
            findings.pca.kept,
            findings.judgement.stable_blocks if findings.judgement else [],
        )
        chosen = [block for block in blocks if len(block) > 1 and block.stop <= kept]
        stable = sum(map(len, blocks)) if blocks and blocks[-1].stop == sum(map(len, blocks)) else 0
        chosen = chosen or [range(self.components or min(stable, kept))]
        return {
            block: varimax(findings.pca.loadings[:, block]) for block in chosen if len(block) > 1
        }

    def _kept(self, n: int, p: int) -> int:
        if self.components is None:
            return default_components(n, p)
        most = min(n - 1, p, MAX_WRITTEN_CELLS // max(n, p))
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

    def _colour(self, table: "Table") -> tuple[str, np.ndarray] | None:
        from pcalab.tables.joins import sheet_column  # loads PyArrow

        others = list(table.others)
        if self.color and (place := naming.find_name(self.color, others)) is not None:
            return others[place], table.text(others[place])
        if not self.metadata:
            if self.color and self.transpose:
                raise ValueError(
                    "color: with transpose, the groups come from a sheet; give it as metadata:"
                )
            if self.color:
                raise ValueError(
                    f"color: {naming.no_such_column(self.color, others + table.names)}"
                )
            return None
        if table.labels is None:
            raise ValueError(
                "metadata: the table has no column of row labels to join it by; add one"
            )
        with blaming(sheet := located(self.metadata)):
            return sheet_column(sheet, list(table.labels), table.label_name, self.color)


def _telling_order(values: np.ndarray, dates: list[np.ndarray]) -> np.ndarray | None:
    """The rows by one of their dates, if they are then more dependent than as they stand."""
    if not dates:
        return None
    orders = (np.argsort(times, kind="stable") for times in dates)
    order = max(orders, key=lambda each: abs(persistence(values, each)))
    return order if abs(persistence(values, order)) > abs(persistence(values)) + 0.05 else None


def _outlying_variable(table: "Table", pca: Decomposition, row: int) -> str:
    return table.names[np.argmax(np.abs(table.values[row] - pca.mean) / pca.scale)]


def _compared(pca: Decomposition, highlighted: list[int]) -> np.ndarray:
    """All the variables or, of very many, those that weigh most in the first components."""
    if len(pca.names) <= MAX_COMPARED:
        return np.arange(len(pca.names))
    weights = np.square(pca.loadings[:, :3]).sum(axis=1)
    weights[highlighted] = np.inf
    return np.sort(np.argsort(-weights, kind="stable")[:100])
