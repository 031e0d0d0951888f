"""Data frames, and NumPy, Parquet, Stata and SPSS files, which hold their numbers as numbers."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from pcalab.tables.cells import Cells, Words
from pcalab.tables.formats.gathering import read_units
from pcalab.tables.numerals import NumberReader, tidy
from pcalab.tables.options import Options, check_size

PARQUET_CELLS_AT_ONCE = 4_000_000


def read_npy(path: Path, kind: str, options: Options) -> Cells:
    try:
        mapped = np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise ValueError(
            f"this is not a plain NumPy array ({error}); save it with np.save"
        ) from None
    if mapped.ndim != 2 or mapped.dtype.kind not in "fiub" or not mapped.size:
        raise ValueError(
            f"found {mapped.dtype} in shape {mapped.shape}; expected a 2-D array of numbers"
        )
    check_size(mapped.size, mapped.shape[1])
    numbers = np.load(path).astype(float, copy=False)
    none = Words(np.zeros(0, int), np.zeros(0, int), pa.array([], pa.large_string()))
    cells = Cells([""] * numbers.shape[1], numbers, none, np.arange(1, len(numbers) + 1), "row")
    return _within_lines(cells, options)


def read_parquet(path: Path, kind: str, options: Options) -> Cells:
    import pyarrow.parquet  # slow to load, and most files are text

    file = pyarrow.parquet.ParquetFile(path)
    schema, count = file.schema_arrow, file.metadata.num_rows
    step, saved = max(1, PARQUET_CELLS_AT_ONCE // max(count, 1)), schema.names
    parts = (file.read(saved[start : start + step]) for start in range(0, len(saved), step))
    names = ["" if name.startswith("__index_level_") else name for name in saved]
    columns = enumerate(each for part in parts for each in part.columns)
    cells = _from_columns(names, _room(count, len(names)), columns, options)
    index, described = (
        (schema.pandas_metadata or {}).get(key, []) for key in ("index_columns", "columns")
    )
    cells.index_columns = tuple(saved.index(name) for name in index if name in saved)
    cells.category_columns = tuple(
        saved.index(each["name"])
        for each in described
        if each["pandas_type"] == "categorical" and each["name"] in saved
    )
    return cells


def read_survey(path: Path, kind: str, options: Options) -> Cells:
    """Stata's and SPSS's files. The values that they declare missing arrive as gaps."""
    import pyreadstat  # slow to load, and most files are text

    read = pyreadstat.read_dta if kind == ".dta" else pyreadstat.read_sav
    try:
        _, about = read(path, metadataonly=True)
        check_size((about.number_rows or 0) * len(about.column_names), len(about.column_names))
        frame, _ = read(path, encoding=options.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        program = "Stata" if kind == ".dta" else "SPSS"
        raise ValueError(
            f"cannot read this as a file of {program} ({error}); save it again"
        ) from None
    return read_frame(frame, options)


def read_frame(data: Any, options: Options) -> Cells:
    """Its index is read as its first columns, unless that only counts the rows."""
    import pandas as pd

    frame = pd.DataFrame(data.to_pandas() if hasattr(data, "to_pandas") else data, copy=False)
    index = frame.index.set_names(range(frame.index.nlevels)).to_frame()
    if frame.index.names == [None] and frame.index.equals(pd.RangeIndex(len(frame))):
        index = index.iloc[:, :0]
    first, is_counted = index.shape[1], isinstance(frame.columns, pd.RangeIndex)
    names = [
        *frame.index.names[:first],
        *([None] * frame.shape[1] if is_counted else frame.columns),
    ]
    numbers = _room(len(frame), len(names))
    is_number = np.array([dtype.kind in "fiu" for dtype in frame.dtypes], bool)
    chosen = frame.iloc[:, is_number].to_numpy(float, na_value=np.nan)
    numbers[:, first + np.flatnonzero(is_number)] = chosen
    others = {place: index.iloc[:, place] for place in range(first)}
    others |= {first + place: frame.iloc[:, place] for place in np.flatnonzero(~is_number).tolist()}
    columns = ((place, _as_arrow(column)) for place, column in others.items())
    cells = _from_columns(list(map(_name, names)), numbers, columns, options)
    cells.index_columns = tuple(range(first))
    cells.category_columns = tuple(p for p, column in others.items() if column.dtype == "category")
    return cells


def _name(label: Any) -> str:
    parts = label if isinstance(label, tuple) else [] if label is None else [label]
    return " ".join(map(str, parts))


def _as_arrow(column: Any) -> pa.ChunkedArray:
    as_it_is = column.dtype.kind in "fiuM"
    return pa.table({"": column if as_it_is else column.astype("string")})[0]


def _room(rows: int, columns: int) -> np.ndarray:
    check_size(rows * columns, columns)
    if not rows * columns:
        raise ValueError("found no rows of numbers")
    return np.empty((rows, columns), order="F")


def _from_columns(
    names: list[str],
    numbers: np.ndarray,
    columns: Iterable[tuple[int, pa.ChunkedArray]],
    options: Options,
) -> Cells:
    """`columns` are those that `numbers` still lacks, with their places."""
    reader = NumberReader(options.decimal, options.gap_words)
    places, words, written = [np.zeros(0, int)], [pa.array([], pa.large_string())], {}
    for place, column in columns:
        kind = column.type
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            numbers[:, place] = column.cast(pa.float64(), safe=False).to_numpy()
            continue
        text = written[place] = _as_strings(column).fill_null("")
        numbers[:, place], rows = reader.read(text)
        places.append(rows * len(names) + place)
        words.append(text.take(rows).cast(pa.large_string()))
    order = np.argsort(flat := np.concatenate(places))
    found = Words(*np.divmod(flat[order], len(names)), pa.concat_arrays(words).take(order))
    cells = Cells(list(map(tidy, names)), numbers, found, np.arange(1, len(numbers) + 1), "row")
    cells.written = written
    read_units(cells, reader)
    return _within_lines(cells, options)


def _as_strings(column: pa.ChunkedArray) -> pa.Array:
    try:
        return column.cast(pa.string()).combine_chunks()
    except pa.ArrowException:
        # Such as a UUID, a list or bytes.
        return pa.array(
            [None if each is None else str(each) for each in column.to_pylist()], pa.string()
        )


def _within_lines(cells: Cells, options: Options) -> Cells:
    if options.lines:
        cells.drop(np.flatnonzero(~options.lines.hold(cells.lines)))
        if not len(cells.lines):
            raise ValueError(f"lines: {options.lines} hold nothing")
    return cells
