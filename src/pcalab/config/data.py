"""The keys of the experiments that take a user's table or matrix, and the reading of it."""

import codecs
import math
from abc import abstractmethod
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from pcalab.config.keys import Config, ExperimentConfig, Text, Whole, listed, spelt
from pcalab.config.matrices import read_covariance
from pcalab.config.sources import Address, Checksum, Source, StationFiles, located
from pcalab.tables.lines import Lines
from pcalab.tables.options import EVERY_COLUMN, ONLY, Options, Pivot
from pcalab.tables.remote import Download, is_address
from pcalab.tables.text import Readable, blaming
from pcalab.tables.uscrn import Stations

if TYPE_CHECKING:
    from pcalab.tables.matrix import Matrix
    from pcalab.tables.table import Table

# Data up to this size is read once before any job, so that a fault in it stops the run at once.
TRIAL_BYTES = 3_000_000
TABLE_ONLY = (
    "transpose",
    "pivot",
    "missing",
    "transform",
    "ddof",
    "metadata",
    "color",
    "row_order",
    "group",
    "robust",
)
DELIMITER_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def _codes(value: Any) -> list[float | str]:
    codes: list[float | str] = []
    for code in [ONLY] if value == "none" else listed(value) or [ONLY]:
        try:
            number = float(str(code).replace("−", "-"))
        except ValueError:
            number = math.nan
        # In a table, Inf is a word.
        codes.append(number if math.isfinite(number) else str(code).strip())
    return codes


def _encoding(name: str) -> str:
    try:
        b"".decode(name)
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(
            f"found {name!r}; use a name such as utf-8, cp1251, gbk or shift_jis"
        ) from None


Missing = Literal["auto", "impute", "drop_rows", "drop_columns", "mean", "forward_fill"]
OneOrMore = str | float | list[str | float]
Names = Annotated[list[Text], BeforeValidator(listed, json_schema_input_type=OneOrMore)]


Codes = Annotated[list[float | str], BeforeValidator(_codes, json_schema_input_type=OneOrMore)]
MissingValues = Annotated[
    Annotated[Codes, Tag("<all>")] | Annotated[dict[Text, Codes], Tag("<by column>")],
    Discriminator(lambda given: "<by column>" if isinstance(given, dict) else "<all>"),
]


def _lines(value: Any) -> str:
    return str(Lines.parse(",".join(map(str, listed(value)))))


LineRanges = Annotated[str, BeforeValidator(_lines, json_schema_input_type=OneOrMore)]


class PivotConfig(Config):
    rows: Annotated[Names, Field(min_length=1)]
    columns: Text
    values: Text


class ReadingConfig(Config):
    columns: Names = Field(
        [],
        description=(
            "the columns to use: names, or patterns such as q*; by default all that hold "
            "measurements"
        ),
    )
    exclude: Names = Field(
        [], description="columns to leave out, by name or pattern; or rows, by label"
    )
    transpose: bool = Field(False, description="the variables are in rows, as genes often are")
    pivot: PivotConfig | None = Field(
        None,
        description="for long format, as in {rows: site, columns: analyte, values: result}",
    )
    lines: LineRanges | None = Field(
        None, description="the lines that hold the table and its header, as in 12-735 or 1,3-"
    )
    keep_lines: LineRanges | None = Field(
        None, description="lines that are observations, though they look like summaries or comments"
    )
    missing: Annotated[Missing, BeforeValidator(spelt)] | None = Field(
        None,
        description=(
            "what to do about gaps: auto, impute, drop_rows, drop_columns, mean or forward_fill; "
            "by default auto for an analysis, and else drop_rows"
        ),
    )
    missing_values: MissingValues | None = Field(
        None,
        description=(
            "codes that mark a gap, such as -99, or by column as in {q*: [8, 9]}; none says "
            "that there are none, and [-99, only] that there are no others"
        ),
    )
    transform: Annotated[Literal["log", "log_cpm"], BeforeValidator(spelt)] | None = Field(
        None, description="log (natural), or log_cpm for counts: log2(1 + counts per million)"
    )
    sheet: Text | None = Field(
        None, description="the sheet of a workbook; by default the first with numbers"
    )
    header: bool | None = Field(
        None, description="whether a row names the columns, if it is judged wrongly"
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="the decimal mark, where the numbers do not tell"
    )
    delimiter: (
        Annotated[
            str,
            BeforeValidator(lambda word: DELIMITER_WORDS.get(str(word), word)),
            Field(min_length=1, max_length=1),
        ]
        | None
    ) = Field(
        None, description="what separates cells, if it is judged wrongly: a character, tab or space"
    )
    encoding: Annotated[str, AfterValidator(_encoding)] | None = Field(
        None,
        description="for text that is neither Unicode nor Western European, such as cp1251 or gbk",
    )

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if self.pivot and self.transpose:
            raise ValueError("transpose: does not go with pivot; swap its rows and columns instead")
        return self

    @property
    def options(self) -> Options:
        given: dict[str, Any] = {
            each.name: getattr(self, each.name, None) for each in fields(Options)
        }
        codes = self.missing_values or {}
        given["missing_values"] = codes if isinstance(codes, dict) else {EVERY_COLUMN: codes}
        given["pivot"] = self.pivot and Pivot(**dict(self.pivot))
        for key in ("lines", "keep_lines"):
            given[key] = given[key] and Lines.parse(given[key])
        return Options(**given)

    def prepared(
        self, source: Readable, aside: dict[str, str] | None = None, judged: bool = False
    ) -> "Table":
        """`aside` has the columns that describe the rows, and their uses, such as `colour`."""
        from pcalab.analysis.prepare import check_several_variables, prepare  # loads PyArrow
        from pcalab.tables.reading import read_table

        with blaming(source):
            table = read_table(source, self.options, aside or {})
            prepare(table, self.options, self.missing, self.transform, judged)
            if not self.columns:
                check_several_variables(table.names, table.account.left_out)
        return table


class DataConfig(Config):
    table: Source | None = Field(
        None, description="observations in rows: a file, an address, or NOAA's stations"
    )
    matrix: Source | None = Field(
        None, description="a covariance or correlation matrix: a file, an address, or rows typed in"
    )
    sha256: Checksum | None = Field(
        None, description="the checksum that a downloaded table or matrix must have"
    )
    samples: Annotated[Whole, Field(ge=2, le=10**12)] | None = Field(
        None, description="how many observations a matrix was computed from"
    )
    diagonal: bool | None = Field(
        None,
        description="whether a triangle without names includes its diagonal, if that is in doubt",
    )
    standardize: bool | None = Field(
        None,
        description="give each variable variance 1; by default only for the analysis of a table",
    )
    ddof: Annotated[Whole, Field(ge=0, le=1)] = Field(1, description="variances divide by n - ddof")


class DataExperimentConfig(ReadingConfig, DataConfig, ExperimentConfig):
    standardizes_tables: ClassVar[bool] = False

    @abstractmethod
    def load(self) -> Any:
        """Reads and checks the data. Raises ValueError with a message for the user."""

    @abstractmethod
    def analyse(self) -> Any:
        """The findings, whose `tables()` gives each file's columns."""

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        """`sha256` beside an address belongs to it."""
        keys = {spelt(key): key for key in given} if isinstance(given, dict) else {}
        for name in ("table", "matrix"):
            if name in keys and "sha256" in keys and is_address(str(given[keys[name]])):
                return given | {
                    keys[name]: {"url": given[keys[name]], "sha256": given[keys["sha256"]]}
                }
        return given

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.table is None) == (self.matrix is None):
            raise ValueError(
                "give either table: for observations, or matrix: for covariances or correlations"
            )
        if self.sha256 and not isinstance(self.source, Address):
            raise ValueError("sha256: goes with an address; remove it, as the data is not one")
        if self.table and self.samples:
            raise ValueError("samples: goes with matrix; a table's rows are counted, so remove it")
        if self.matrix and (extra := [key for key in TABLE_ONLY if key in self.model_fields_set]):
            raise ValueError(f"{extra[0]}: goes with table, not with matrix; remove it")
        if self.table and self.diagonal is not None:
            raise ValueError("diagonal: goes with matrix, not with table; remove it")
        for path in self.files():
            with blaming(path):
                path.open("rb").close()
        self.downloads()
        return self

    @property
    def source(self) -> Source:
        return self.table or self.matrix or []

    @property
    def standardized(self) -> bool:
        if self.standardize is None:
            return self.standardizes_tables and self.table is not None
        return self.standardize

    @property
    def outputs(self) -> tuple[str, ...]:
        return (
            "components.csv",
            "directions.csv",
            "loadings.csv",
            *["scores.csv"] * bool(self.table),
        )

    def sources(self) -> list[Source]:
        return [self.source]

    def files(self) -> list[Path]:
        return [source for source in self.sources() if isinstance(source, Path)]

    def all_files(self) -> list[Path]:
        lists = [each.checksums for each in self.sources() if isinstance(each, StationFiles)]
        return self.files() + list(filter(None, lists))

    def try_inputs(self) -> None:
        files = self.files() + [each.path for each in self.downloads()]
        if (
            all(map(Path.exists, files))
            and sum(path.stat().st_size for path in files) < TRIAL_BYTES
        ):
            self.load()

    def downloads(self) -> list[Download | Stations]:
        return [
            each.download for each in self.sources() if isinstance(each, Address | StationFiles)
        ]

    def covariances(self) -> "Matrix":
        """The matrix as given, cut to the chosen variables."""
        source = located(self.source)
        matrix = read_covariance(source, self.options)
        with blaming(source):
            matrix = matrix.chosen(self.options)
            variances = np.diag(matrix.values)
            if self.standardized and not variances.all():
                raise ValueError(
                    f"{matrix.names[variances.argmin()]!r} has no variance, so it cannot be "
                    "standardised; exclude: it"
                )
        return matrix
