"""Sheets joined to a table by name, to describe its rows or to place its variables."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from pcalab.tables.cells import Cells
from pcalab.tables.doubts import InDoubt
from pcalab.tables.formats import read_cells
from pcalab.tables.options import Options
from pcalab.tables.questions import stray_word
from pcalab.tables.text import Readable
from pcalab.tables.trimming import check_lengths, trim_comments

PLANES = {True: ("lon|lng|long|longitude", "lat|latitude"), False: ("x|easting", "y|northing")}


@dataclass(frozen=True)
class Places:
    # (p, 2), NaN for a variable that the file lacks.
    points: np.ndarray
    geographic: bool


def _read_sheet(path: Readable) -> Cells:
    cells = read_cells(path, options := Options(header=True))
    trim_comments(cells, options)
    check_lengths(cells)
    return cells


def sheet_columns(path: Readable, labels: list[str], label_name: str) -> dict[str, pa.Array]:
    """Its columns other than the labels, with a row for each label. A row that it lacks is null."""
    cells = _read_sheet(path)
    key, rows = _joined(cells, labels, "rows", label_name)
    places = pa.array(rows, mask=rows < 0)
    columns = (column for column in range(len(cells.names)) if column != key)
    return {cells.names[column]: cells.column(column).take(places) for column in columns}


def places(path: Readable, names: list[str]) -> Places:
    cells = _read_sheet(path)
    for geographic, patterns in PLANES.items():
        columns = [
            column
            for pattern in patterns
            for column in [
                c
                for c, name in enumerate(cells.names)
                if re.match(rf"({pattern})(?![a-z])", name.lower())
            ][:1]
        ]
        if len(columns) == 2:
            return Places(_points(cells, columns, names, geographic), geographic)
    raise ValueError(
        f"expected columns latitude and longitude, or x and y; found: {', '.join(cells.names[:12])}"
    )


def _points(cells: Cells, columns: list[int], names: list[str], geographic: bool) -> np.ndarray:
    if cells.doubts:
        raise InDoubt(cells.doubts, None)
    for column, bound in zip(columns, (360, 90), strict=True):
        if np.any(cells.words.columns == column):
            raise ValueError(stray_word(cells, [column]))
        if geographic and (beyond := np.flatnonzero(np.abs(cells.numbers[:, column]) > bound)).size:
            found = cells.numbers[beyond[0], column]
            raise ValueError(
                f"{cells.where(beyond[0], column)}: found {found:g}; expected degrees up to "
                f"±{bound}"
            )
    _, rows = _joined(cells, names, "variables")
    points = np.where(rows[:, None] >= 0, cells.numbers[rows][:, columns], np.nan)
    if np.isnan(points).any(axis=1).all():
        raise ValueError("no variable of the table has both coordinates; fill them in")
    return points


def _joined(
    cells: Cells, labels: list[str], what: str, label_name: str = ""
) -> tuple[int, np.ndarray]:
    """The sheet's column that holds most of the labels, and each label's row there, or −1."""
    exact = len(set(map(_key, labels))) < len(set(labels))
    wanted = labels if exact else list(map(_key, labels))
    columns = [
        list(cells.text(column)) if exact else list(map(_key, cells.text(column)))
        for column in range(min(len(cells.names), 50))
    ]
    found = [len(set(wanted).intersection(column)) for column in columns]
    # On a tie, the table's own name for its labels wins, and a saved row index loses.
    merits = [
        (count, name.casefold() == label_name.casefold() != "", bool(name))
        for count, name in zip(found, cells.names, strict=False)
    ]
    key = merits.index(max(merits))
    rivals = [
        c for c, merit in enumerate(merits) if merit == merits[key] and columns[c] != columns[key]
    ]
    if found[key] and rivals:
        raise ValueError(
            f"both {cells.names[key]!r} and {cells.names[rivals[0]]!r} match the table's {what}; "
            "give the right one the name that the table's column of labels has"
        )
    if not found[key]:
        raise ValueError(
            f"no column holds the names of the table's {what}, such as {labels[0]!r}; add one"
        )
    rows: dict[str, int] = {}
    used = set(wanted)
    for row, name in enumerate(columns[key]):
        first = rows.setdefault(name, row)
        if name in used and any(column[first] != column[row] for column in columns):
            raise ValueError(
                f"{cells.where(row, key)}: {cells.text(key)[row]!r} is also on line "
                f"{cells.lines[first]}; keep one"
            )
    return key, np.array([rows.get(label, -1) for label in wanted])


def _key(label: str) -> str:
    """Spreadsheets drop leading zeros, and R turns punctuation into dots and 1h into X1h."""
    label = re.sub(r"^X(?=\d)", "", label)
    return re.sub(r"(?<=\w)[ ._-]+(?=\w)", ".", label.casefold()).lstrip("0")
