"""The rows of a delimited text file or a workbook, as lists of text."""

import csv
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import clevercsv

from pcalab.tables.options import Format, check_size
from pcalab.tables.text import decoded

DELIMITERS = [",", ";", "\t", "|", " "]
_NUMBER = r"[-+−]?[\d.'’\xa0\u202f]*,\d+"
# What is within a cell is no evidence of what is between cells, so the sniffer does not see it:
# NULs, runs of spaces, words, and numbers with a decimal comma.
CELL_CONTENTS = [
    ("\0", ""),
    (" +", " "),
    (r"[^\W\d]+(?: [^\W\d]+)*", "a"),
    (rf"(?<=[;\t|])(?:-?\d+ )*{_NUMBER}(?![^;\t|])|^(?:-?\d+ )*{_NUMBER}(?=[;\t|])", "0"),
    (rf"(?<=\d ){_NUMBER}(?![^ ])|(?<![^ ]){_NUMBER}(?= [-−]?\d)", "0"),
]

# A line number, and the cells on that line.
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Rows:
    rows: Iterator[Row]
    delimiter: str = ","
    sheet: str | None = None
    # How much of the file the rows so far have taken, to foresee its size.
    share_read: Callable[[], float] = lambda: 1.0


def delimited_rows(raw: BinaryIO, path: Path, format_: Format) -> Rows:
    text = decoded(raw, path.suffix.lower() == ".gz", format_.encoding)
    head = text.readlines(100_000)
    head += text.readlines(1)
    delimiter = format_.delimiter or _delimiter(head)
    reader = csv.reader(chain(head, text), delimiter=delimiter, skipinitialspace=True, strict=True)

    swallowed = re.compile(rf"({re.escape(delimiter)}-?[\d.]+){{2}}\n")

    def rows() -> Iterator[Row]:
        line = 1
        try:
            for cells in reader:
                if reader.line_num > line and any(swallowed.search(cell) for cell in cells):
                    raise csv.Error("a quoted cell runs on over rows of numbers")
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise ValueError(f"line {line}: {error}; look for a stray quotation mark") from None

    size = path.stat().st_size
    return Rows(rows(), delimiter, share_read=lambda: 1.0 if raw.closed else raw.tell() / size)


def _delimiter(lines: list[str]) -> str:
    """Judged on the line with most numbers, since titles and triangles make the others uneven."""
    sample = re.sub(r'"[^"]*"', "0", "\n".join(line[:4000].strip(" \n") for line in lines[:200]))
    shape = max(
        sample.split("\n")[::-1], key=lambda line: (len(re.findall(r"\d+", line)), len(line))
    )
    for content, stand_in in CELL_CONTENTS:
        shape = re.sub(content, stand_in, shape)
    dialect = clevercsv.Detector().detect(shape, delimiters=DELIMITERS, method="consistency")
    if dialect is None:
        raise ValueError(
            "cannot tell what separates the cells; give it as delimiter: ';' or the like"
        )
    return dialect.delimiter or ","


def workbook_rows(raw: BinaryIO, format_: Format) -> Rows:
    """The named sheet, or else the first that holds numbers."""
    import openpyxl  # slow to load, and most files are text

    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(raw, read_only=True, data_only=True).worksheets
    except (zipfile.BadZipFile, KeyError, SyntaxError):
        raise ValueError("this is not an Excel workbook; save it again as .xlsx or .csv") from None
    if format_.sheet is None:
        sheet = max(sheets, key=_holds_numbers)
    elif named := [each for each in sheets if each.title.casefold() == format_.sheet.casefold()]:
        sheet = named[0]
    else:
        titles = ", ".join(each.title for each in sheets)
        raise ValueError(f"sheet: found no {format_.sheet!r}; use one of: {titles}")
    written = openpyxl.load_workbook(raw, read_only=True)[sheet.title]
    for saved, typed in zip(
        sheet.iter_rows(max_row=60), written.iter_rows(max_row=60), strict=False
    ):
        for value, cell in zip(saved, typed, strict=False):
            if cell.data_type == "f" and value.value is None and value.data_type == "n":
                raise ValueError(
                    f"cell {cell.coordinate}: its formula has no saved result; open the workbook "
                    "and save it again"
                )
    # Programs often record the used range wrongly.
    sheet.reset_dimensions()

    def rows() -> Iterator[Row]:
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            check_size(line * len(values), len(values))
            yield line, list(map(as_text, values))

    return Rows(rows(), sheet=sheet.title if len(sheets) > 1 else None)


def as_text(value: Any) -> str:
    return "" if value is None else str(value).removesuffix(" 00:00:00")


def _holds_numbers(sheet: Any) -> bool:
    rows = sheet.iter_rows(max_row=60, values_only=True)
    return sum(sum(type(value) in (int, float) for value in row) > 1 for row in rows) > 1
