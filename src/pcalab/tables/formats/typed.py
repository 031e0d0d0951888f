"""NumPy, Parquet, Stata and SPSS files, which hold their numbers as numbers."""

from collections.abc import Iterable
from pathlib import Path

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
    cells = _from_columns(names, count, (each for part in parts for each in part.columns), options)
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
    columns = (pa.chunked_array([pa.array(frame[name], from_pandas=True)]) for name in frame)
    return _from_columns(about.column_names, len(frame), columns, options)


def _from_columns(
    names: list[str], count: int, columns: Iterable[pa.ChunkedArray], options: Options
) -> Cells:
    check_size(count * len(names), len(names))
    if not count * len(names):
        raise ValueError("found no rows of numbers")
    reader = NumberReader(options.decimal, options.gap_words)
    numbers = np.empty((count, len(names)), order="F")
    places, words, written = [np.zeros(0, int)], [pa.array([], pa.large_string())], {}
    for place, column in enumerate(columns):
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
    cells = Cells(list(map(tidy, names)), numbers, found, np.arange(1, count + 1), "row")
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
