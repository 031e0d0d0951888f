"""What the cells of a covariance or correlation matrix mean: header, labels and entries."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pcalab.tables.files import FileError, read_cells

MAX_VARIABLES = 2000
MAX_MEGABYTES = 120
# What people put where an entry is left out.
BLANKS = {"", "-", "--", "–", "—", ".", "na", "n/a", "nan"}


@dataclass(frozen=True, eq=False)
class Matrix:
    names: list[str]
    values: np.ndarray


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_matrix(path: Path) -> Matrix:
    """A matrix given whole or as either triangle, with or without names."""
    cells, delimiter = read_cells(path, MAX_MEGABYTES)
    try:
        return matrix_from_cells(cells, delimiter)
    except ValueError as error:
        raise FileError(path, str(error)) from None


def matrix_from_cells(cells: list[list[str]], delimiter: str = ",") -> Matrix:
    header, body = _header_and_body(_without_empty_lines(cells))
    labels: list[str] = []
    if _has_labels(header, body):
        labels, body = [row.cells[0] for row in body], [_Row(n, row[1:]) for n, row in body]
    width = max(len(row.cells) for row in body)
    # A header may have a cell above the labels, or start with the first variable, as R's does.
    if labels and header and (not header[0] or len(header) > max(width, len(body))):
        header = header[1:]
    width = max(width, len(header))
    if len(body) > MAX_VARIABLES:
        raise ValueError(f"found {len(body):,} rows; a matrix may have {MAX_VARIABLES:,}")
    if width != len(body) and not (header and not labels and width == len(body) + 1):
        raise ValueError(
            f"found {len(body)} rows and {width} columns of numbers, but a covariance or "
            "correlation matrix is square, with a row and a column for each variable"
        )
    values = _numbers(body, width, delimiter, right_aligned=_is_upper_triangle(body))
    names, values = _aligned(labels, header, values)
    return Matrix(names, _completed(values, names))


def _without_empty_lines(cells: list[list[str]]) -> list[_Row]:
    """Drops empty rows and columns, and the empty cells that end a row."""
    used = sorted({column for row in cells for column, cell in enumerate(row) if cell})
    rows = []
    for line, row in enumerate(cells, 1):
        kept = [row[column] for column in used if column < len(row)]
        while kept and not kept[-1]:
            kept.pop()
        if kept and not kept[0].startswith(("# ", "sep=")):
            rows.append(_Row(line, kept))
    return rows


def _header_and_body(rows: list[_Row]) -> tuple[list[str], list[_Row]]:
    """The body is the rows of entries; titles above the header and notes below are left out."""
    entries = [place for place, row in enumerate(rows) if _holds_entries(row.cells)]
    if not entries:
        raise ValueError("found no numbers; expected a covariance or correlation matrix")
    first, last = entries[0], entries[-1]
    top = rows[first].cells
    if last > first and _is_numbered_header(top, last - first):
        return top, rows[first + 1 : last + 1]
    # Without its diagonal, a triangle has one row that is a label alone.
    if first > 1 and rows[first - 1].cells[0] in rows[first - 2].cells[:2] and top[0]:
        first -= 1
    header = rows[first - 1].cells if first else []
    if last + 1 < len(rows) and rows[last + 1].cells[0] in header[-1:]:
        last += 1
    body = rows[first : last + 1]
    width = max(len(row.cells) for row in body)
    return (header if len(header) >= max(2, width - 1) else []), body


def _holds_entries(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.casefold() not in BLANKS]
    numbers = sum(map(_is_number, filled))
    return numbers > 0 and 2 * numbers >= len(filled) - 1


def _is_numbered_header(cells: list[str], rows_below: int) -> bool:
    """Variables named 1, 2, 3 or 2019, 2020: rising whole numbers, one for each row below."""
    names = cells if cells[0].isdecimal() else cells[1:]
    if len(names) != rows_below or not all(name.rstrip(".").isdecimal() for name in names):
        return False
    return bool(np.all(np.diff([float(name) for name in names]) > 0))


def _has_labels(header: list[str], body: list[_Row]) -> bool:
    firsts = [row.cells[0] for row in body]
    words = [cell for cell in firsts if cell.casefold() not in BLANKS and not _is_number(cell)]
    return 2 * len(words) > len(body) or (bool(header) and firsts == header[-len(firsts) :])


def _is_upper_triangle(body: list[_Row]) -> bool:
    """Typed with nothing in place of the missing cells, so that each row is one shorter."""
    return bool(np.all(np.diff([len(row.cells) for row in body]) == -1))


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands} '’\xa0\u202f]\d{{3}})+|\d+)"
    return re.compile(rf"[-+−–]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


def _is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _PATTERNS.values())


def _decimal_mark(body: list[_Row], delimiter: str) -> str:
    """The mark that the first telling cell uses. 1.234 alone could be either."""
    doubtful = None
    for line, cells in body:
        for cell in cells:
            marks = [mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(cell)]
            if len(marks) == 1:
                return marks[0]
            if marks and ("," in cell or ("." in cell and delimiter == ";")):
                doubtful = doubtful or (line, cell)
    if doubtful and delimiter != ",":
        raise ValueError(
            f"line {doubtful[0]}: cannot tell whether {doubtful[1]!r} has a decimal mark or a "
            "thousands separator; save the numbers without thousands separators, or with one "
            "more decimal"
        )
    return "."


def _numbers(body: list[_Row], width: int, delimiter: str, right_aligned: bool) -> np.ndarray:
    """NaN where an entry is left out."""
    mark = _decimal_mark(body, delimiter)
    plain = str.maketrans({**dict.fromkeys(".,'’ \xa0\u202f"), mark: ".", "−": "-", "–": "-"})
    values = np.full((len(body), width), np.nan)
    for row, (line, cells) in zip(values, body, strict=True):
        start = width - len(cells) if right_aligned else 0
        for column, cell in enumerate(cells, start):
            if _PATTERNS[mark].fullmatch(cell):
                row[column] = float(cell.translate(plain))
            elif cell.casefold() not in BLANKS:
                raise ValueError(
                    f"line {line}, entry {column + 1}: found {cell[:40]!r}; "
                    f"expected a number such as 0{mark}83"
                )
    return values


def _aligned(
    labels: list[str], header: list[str], values: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The variables' names, and a square array with rows and columns in their order."""
    for given in (labels, header):
        if repeated := [name for name in given if name and given.count(name) > 1]:
            raise ValueError(f"the name {repeated[0]!r} is used twice; give each variable its own")
    if len(values) < values.shape[1]:
        raise ValueError(f"found {len(header)} names in the header, but {len(values)} rows")
    rows, columns = [name.casefold() for name in labels], [name.casefold() for name in header]
    if labels and rows != columns and len(set(rows)) == len(rows):
        if sorted(rows) == sorted(columns):
            return labels, values[:, [columns.index(name) for name in rows]]
        # A printed triangle often drops the diagonal, and with it one row and one column.
        if rows[1:] == columns[:-1] != []:
            return labels + header[-1:], np.pad(values, ((0, 1), (1, 0)), constant_values=np.nan)
        if rows[:-1] == columns[1:] != []:
            return header[:1] + labels, np.pad(values, ((1, 0), (0, 1)), constant_values=np.nan)
    names = labels or header + [""] * (len(values) - len(header))
    return [name or f"V{place}" for place, name in enumerate(names, 1)], values


def _completed(values: np.ndarray, names: list[str]) -> np.ndarray:
    """Mirrors a triangle; correlations without a diagonal get their ones."""
    values = np.where(np.isnan(values), values.T, values)
    if np.isnan(np.diag(values)).all() and not np.any(np.abs(values) > 1):
        np.fill_diagonal(values, 1)
    if np.isnan(values).any():
        row, column = np.argwhere(np.isnan(values))[0]
        raise ValueError(
            f"the entry for {names[row]!r} and {names[column]!r} is missing; "
            "give the whole matrix, or one whole triangle"
        )
    return values
