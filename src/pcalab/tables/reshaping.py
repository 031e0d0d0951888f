"""Tables whose variables are not their columns: transposed ones, and long ones."""

import re

import numpy as np
import pyarrow as pa

from pcalab.tables.names import find_name, no_such_column
from pcalab.tables.numerals import DATE
from pcalab.tables.options import Pivot, check_size
from pcalab.tables.table import Table


def turned(file: Table, names: list[str], has_header: bool) -> Table:
    """`names` are those of the file's rows. Its columns become the observations."""
    columns, locate = file.names, file.locate

    def locate_turned(row: int, name: str | None) -> str:
        return locate(names.index(name), columns[row]) if name else f"column {columns[row]!r}"

    table = Table(file.values.T, names, {}, file.account, locate_turned, doubts=file.doubts)
    table.labels = np.array(columns, object) if has_header else None
    if all(re.match(DATE, name) for name in columns):
        table.dates, table.others = ["date"], {"date": pa.array(columns)}
    return table


def key_columns(pivot: Pivot, header: list[str]) -> tuple[list[int], int, int]:
    places = []
    for name in (*pivot.rows, pivot.columns, pivot.values):
        if (place := find_name(name, header)) is None:
            raise ValueError(f"pivot: {no_such_column(name, header)}")
        if place in places:
            raise ValueError(f"pivot: found {name!r} twice; name a different column for each part")
        places.append(place)
    return places[:-2], places[-2], places[-1]


def pivoted(long: Table, keys: dict[str, np.ndarray]) -> Table:
    """`keys` are the columns that name each value's row, and last the one that names its column."""
    for name, text in keys.items():
        for row in np.flatnonzero(text == "")[:1]:
            raise ValueError(f"{long.locate(row, name)} is empty, but pivot needs it; fill it in")
    *row_keys, column_key = keys
    labels, rows = _levels(
        [" / ".join(each) for each in zip(*map(keys.get, row_keys), strict=True)]
    )
    names, columns = _levels(keys[column_key])
    check_size(len(labels) * len(names), len(names))
    # For each cell of the wide table, the row of the long one that it comes from.
    origins = np.full((len(labels), len(names)), -1)
    origins[rows, columns] = np.arange(len(rows))
    for row in np.flatnonzero(origins[rows, columns] != np.arange(len(rows)))[:1]:
        raise ValueError(
            f"{long.where(row)} and {long.where(origins[rows[row], columns[row]])} both hold "
            f"{names[columns[row]]!r} for {labels[rows[row]]!r}; keep one, or add the column that "
            "tells them apart to the rows of the pivot"
        )
    firsts, others = np.unique(rows, return_index=True)[1], {}
    for name, column in long.others.items():
        # A column that is the same throughout each new row describes it, and is carried along.
        if name not in names and column.take(firsts[rows]).equals(column):
            others[name] = column.take(firsts)
        elif name not in keys:
            long.account.leave_out("pivot", name)

    def locate(row: int, name: str | None) -> str:
        origin = origins[row, names.index(name)] if name else -1
        return long.where(origin, 0) if origin >= 0 else long.where(firsts[row])

    long.account.label_column = label_name = " / ".join(row_keys)
    return Table(
        np.where(origins >= 0, long.values[origins, 0], np.nan),
        names,
        others,
        long.account,
        locate,
        np.array(labels, object),
        label_name,
        [name for name in long.dates if name in others],
        long.doubts,
    )


def _levels(text: list[str] | np.ndarray) -> tuple[list[str], np.ndarray]:
    """In the order of their first appearance, and each cell's place among them."""
    encoded = pa.array(text, pa.string()).dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
