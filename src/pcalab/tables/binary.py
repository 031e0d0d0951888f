"""The cells of NumPy and Parquet files, which hold their numbers as numbers."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from pcalab.tables.cells import Cells
from pcalab.tables.numerals import NumberReader, tidy
from pcalab.tables.options import check_size


def from_npy(path: Path, reader: NumberReader) -> Cells:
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
    return Cells([""] * numbers.shape[1], numbers, reader, np.arange(1, len(numbers) + 1), "row")


def from_parquet(path: Path, reader: NumberReader) -> Cells:
    import pyarrow.parquet  # slow to load, and most files are text

    file = pyarrow.parquet.ParquetFile(path)
    schema, count = file.schema_arrow, file.metadata.num_rows
    check_size(count * len(schema), len(schema))
    if not count * len(schema):
        raise ValueError("found no rows of numbers")
    numbers = np.empty((count, len(schema)), order="F")
    rows, columns, words = [np.zeros(0, int)], [np.zeros(0, int)], []
    step, saved = max(1, 4_000_000 // count), schema.names
    for start in range(0, len(saved), step):
        for place, column in enumerate(file.read(saved[start : start + step]).columns, start):
            kind = column.type
            if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
                numbers[:, place] = column.cast(pa.float64(), safe=False).to_numpy()
                continue
            text = _as_strings(column)
            numbers[:, place], is_word = reader.read(text)
            rows.append(np.flatnonzero(is_word))
            columns.append(np.full(len(rows[-1]), place))
            words.append(text.filter(is_word))
    index, described = (
        (schema.pandas_metadata or {}).get(key, []) for key in ("index_columns", "columns")
    )
    return Cells(
        ["" if name.startswith("__index_level_") else tidy(name) for name in saved],
        numbers,
        reader,
        np.arange(1, count + 1),
        "row",
        word_rows=np.concatenate(rows),
        word_columns=np.concatenate(columns),
        words=pa.chunked_array(words, pa.string()),
        category_columns=tuple(
            saved.index(each["name"])
            for each in described
            if each["pandas_type"] == "categorical" and each["name"] in saved
        ),
        index_columns=tuple(saved.index(name) for name in index if isinstance(name, str)),
    )


def _as_strings(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        return pa.array([type(value).__name__ for value in column.to_pylist()])
    return column.cast(pa.string()).combine_chunks()
