"""What a user can say about a file, and the limit on its size."""

from dataclasses import dataclass, field

from pcalab.tables.lines import Lines

MAX_CELLS = 200_000_000
MAX_COLUMNS = 1_000_000
MAX_MATRIX_VARIABLES = 2000

# Among the codes for gaps, ONLY says that there are no others to look for.
ONLY = "only"
EVERY_COLUMN = "*"
Codes = list[float | str]


@dataclass(frozen=True)
class Pivot:
    """The columns of a long table that name each value's row and column, and that hold it."""

    rows: list[str]
    columns: str
    values: str


@dataclass(frozen=True, kw_only=True)
class Options:
    """Named as the keys of a config. None leaves it to be worked out."""

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    lines: Lines | None = None
    keep_lines: Lines | None = None
    diagonal: bool | None = None
    # By the name or pattern of the columns that they hold for.
    missing_values: dict[str, Codes] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    transpose: bool = False
    pivot: Pivot | None = None

    @property
    def gap_words(self) -> list[str]:
        """These mark a gap in every column, since no variable can hold a word."""
        codes = (code for codes in self.missing_values.values() for code in codes)
        return [code for code in codes if isinstance(code, str) and code != ONLY]


def check_size(cells: float, columns: int) -> None:
    if cells > MAX_CELLS or columns > MAX_COLUMNS:
        raise ValueError(
            f"the table has about {cells:,.0f} cells in {columns:,} columns; the limits are "
            f"{MAX_CELLS:,} cells and {MAX_COLUMNS:,} columns, so save a part of it"
        )
