"""Opens a file by its kind."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pcalab.tables.binary import from_npy, from_parquet
from pcalab.tables.cells import Cells, gathered
from pcalab.tables.gap_codes import blank
from pcalab.tables.meaning.header import heading
from pcalab.tables.numerals import NumberReader
from pcalab.tables.options import ONLY, Format, check_size
from pcalab.tables.rows import Rows, as_text, delimited_rows, workbook_rows

UNSUPPORTED = {
    ".xls",
    ".ods",
    ".sav",
    ".dta",
    ".rds",
    ".rdata",
    ".mat",
    ".npz",
    ".zip",
    ".json",
    ".pdf",
    ".h5",
}


def read_cells(
    source: Path | Sequence[Sequence[Any]], format_: Format, triangle: bool = False
) -> Cells:
    """From a file, or from rows typed into a config."""
    if not isinstance(source, Path):
        typed = ((line, list(map(as_text, row))) for line, row in enumerate(source, 1))
        return _from_rows(Rows(typed), format_, triangle)
    suffix = source.suffix.lower()
    if suffix in UNSUPPORTED:
        raise ValueError(f"cannot read {suffix} files; save it as .csv, .xlsx, .parquet or .npy")
    with source.open("rb") as raw:
        if suffix == ".npy":
            return _with_codes_as_gaps(from_npy(source, _reader(format_, ",")), format_)
        if suffix in (".parquet", ".pq"):
            return _with_codes_as_gaps(from_parquet(source, _reader(format_, ",")), format_)
        if suffix in (".xlsx", ".xlsm"):
            return _from_rows(workbook_rows(raw, format_), format_, triangle)
        return _from_rows(delimited_rows(raw, source, format_), format_, triangle)


def _from_rows(source: Rows, format_: Format, triangle: bool) -> Cells:
    names, body, skipped = heading(source.rows, format_.header, triangle)
    check_size(0, len(names))
    cells = gathered(source, body, names, _reader(format_, source.delimiter))
    cells.skipped = skipped
    return _with_codes_as_gaps(cells, format_)


def _reader(format_: Format, delimiter: str) -> NumberReader:
    words = [code for code in format_.missing_values if isinstance(code, str) and code != ONLY]
    return NumberReader(format_.decimal, delimiter, words)


def _with_codes_as_gaps(cells: Cells, format_: Format) -> Cells:
    blank(cells.numbers, format_.missing_values)
    return cells
