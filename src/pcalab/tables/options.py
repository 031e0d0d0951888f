"""What a user can say about a file, and the limit on its size."""

from dataclasses import dataclass, field

MAX_CELLS = 200_000_000
MAX_COLUMNS = 1_000_000
MAX_MATRIX_VARIABLES = 2000

Codes = tuple[float | str, ...]
ONLY = "only"


@dataclass(frozen=True, kw_only=True)
class Format:
    """How the file is written. None leaves it to be worked out."""

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    # With ONLY among them, no further codes are looked for.
    missing_values: Codes = ()


@dataclass(frozen=True, kw_only=True)
class Options(Format):
    """Also which of its cells to analyse, and how to prepare them."""

    columns: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    # Codes that hold for some columns only, by their name or pattern.
    column_codes: dict[str, Codes] = field(default_factory=dict)
    transpose: bool = False
    missing: str = "drop_rows"
    transform: str | None = None


def check_size(cells: float, columns: int) -> None:
    if cells > MAX_CELLS or columns > MAX_COLUMNS:
        raise ValueError(
            f"the table has about {cells:,.0f} cells in {columns:,} columns; the limits are "
            f"{MAX_CELLS:,} cells and {MAX_COLUMNS:,} columns, so save a part of it"
        )
