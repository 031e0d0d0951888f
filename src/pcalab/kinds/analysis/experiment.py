"""PCA of a table or a matrix that a user brings."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field

from pcalab.config.data import DataExperimentConfig, Names
from pcalab.config.keys import Number, Text, Whole, spelt
from pcalab.config.sources import Source, StationFiles, located
from pcalab.tables import names as naming
from pcalab.tables.dates import suit_an_axis
from pcalab.tables.text import Readable, blaming

# The analysis itself is imported where it is used, since planning a run needs no PyArrow.
if TYPE_CHECKING:
    from pcalab.analysis.analyze import Choices
    from pcalab.analysis.findings import Findings
    from pcalab.tables.joins import Places
    from pcalab.tables.matrix import Matrix
    from pcalab.tables.table import Table

# Covariances are tabulated for at most this many variables, and so many groups get a colour each.
MAX_TABULATED = FEW_GROUPS = 8


class Data(NamedTuple):
    numbers: "Table | Matrix"
    choices: "Choices"
    places: "Places | None"
    colour: tuple[str, np.ndarray] | None


class Analysis(DataExperimentConfig):
    kind = "analysis"
    standardizes_tables = True

    components: Annotated[Whole, Field(ge=1)] | None = Field(
        None,
        description="how many to keep; by default all of up to 30, else 10 or all above noise",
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
    group: Text | None = Field(
        None,
        description=(
            "the column that names repeated subjects, or none; by default an identifier, or a "
            "label with many values, that repeats"
        ),
    )
    robust: bool = Field(
        False, description="pull far rows in first, and report on the table so weighted"
    )
    target_overlap: Annotated[Number, Field(gt=0, lt=1)] = Field(
        0.9, description="the overlap with the true direction for which the rows needed are given"
    )
    rotation: Annotated[Literal["varimax"], BeforeValidator(spelt)] | None = Field(
        None, description="varimax: rotate the components asked for, or else each stable subspace"
    )

    def sources(self) -> list[Source]:
        return [each for each in (self.source, self.metadata, self.coordinates) if each]

    def load(self) -> Data:
        from pcalab.analysis.analyze import Choices, check_components
        from pcalab.analysis.prepare import check_several_variables

        table = None if self.matrix else self._table()
        numbers = table or self.covariances()
        check_several_variables(numbers.names, table.account.left_out if table else {})
        keys = (
            "ddof",
            "components",
            "samples",
            "row_order",
            "robust",
            "rotation",
            "target_overlap",
        )
        choices = Choices(
            **{key: getattr(self, key) for key in keys},
            standardize=self.standardized,
            group=self._group(table) if table else None,
            highlighted=self._highlighted(numbers.names),
        )
        check_components(numbers, choices)
        colour = self._colour(table) if table else None
        return Data(numbers, choices, self._places(numbers.names), colour)

    def analyse(self, for_page: bool = True) -> "Findings":
        from pcalab.analysis.analyze import analyze, robust_would_help
        from pcalab.analysis.rows import times_of
        from pcalab.tables.table import Table

        numbers, choices, places, colour = self.load()
        findings = analyze(numbers, choices)
        page: dict[str, Any] = {
            "highlighted": choices.highlighted,
            "places": places,
            "colour": colour,
        }
        if for_page and isinstance(numbers, Table):
            page["times"] = next(filter(suit_an_axis, times_of(numbers)), None)
            page["robust_would_help"] = robust_would_help(numbers, choices, findings)
        return replace(findings, **page)

    def _table(self) -> "Table":
        from pcalab.tables.joins import sheet_columns

        uses = {self.color: "colour", self.group: "group"}
        aside = {name: use for name, use in uses.items() if name}
        table = self.prepared(located(self.source), aside, judged=True)
        if not self.metadata:
            return table
        whole = table.unfilled or table
        if whole.labels is None:
            raise ValueError(
                "metadata: the table has no column of row labels to join it by; add one"
            )
        with blaming(sheet := located(self.metadata)):
            for each in filter(None, (table, table.unfilled)):
                each.metadata = sheet_columns(sheet, list(np.asarray(each.labels)), each.label_name)
        return table

    def _group(self, table: "Table") -> str | None:
        from pcalab.analysis.rows import NO_GROUP

        if self.group is None or self.group.casefold() == NO_GROUP:
            return self.group and NO_GROUP
        name = self._describing("group", self.group, table)
        if len(table.described[name].unique()) < 2:
            raise ValueError(f"group: {name!r} is the same in every row; name the subjects' column")
        return name

    def _describing(self, key: str, wanted: str, table: "Table") -> str:
        names = list(table.described)
        if (place := naming.find_name(wanted, names)) is not None:
            return names[place]
        if self.transpose and not self.metadata:
            raise ValueError(
                f"{key}: with transpose, the groups come from a sheet; give it as metadata:"
            )
        others = [] if self.metadata else table.names
        raise ValueError(f"{key}: {naming.no_such_column(wanted, names + others)}")

    def _highlighted(self, names: list[str]) -> list[int]:
        naming.check_patterns("highlight", self.highlight, names)
        return list(naming.matching(self.highlight, names))[:MAX_TABULATED]

    def _places(self, names: list[str]) -> "Places | None":
        from pcalab.tables.joins import places

        sheet: Readable
        if self.coordinates:
            sheet = located(self.coordinates)
        elif isinstance(self.table, StationFiles) and not self.transpose:
            sheet = self.table.download.coordinates
        else:
            return None
        with blaming(sheet):
            return places(sheet, names)

    def _colour(self, table: "Table") -> tuple[str, np.ndarray] | None:
        """By default, the metadata's first column that forms a few groups."""
        names = (
            name for name in table.metadata if 2 <= len({*table.text(name)} - {""}) <= FEW_GROUPS
        )
        name = self._describing("color", self.color, table) if self.color else next(names, None)
        return None if name is None else (name, table.text(name))
