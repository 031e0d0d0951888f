"""Rows of text, of any lengths, as they come from a text file or a workbook."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcalab.tables.numerals import bytes_of, tidy

BLOCK_CELLS = 100_000


@dataclass(frozen=True)
class Block:
    # The cells of some rows, one after the other. A null closes each row.
    cells: pa.Array
    # Each row's line in the file, and the place of its null.
    lines: np.ndarray
    ends: np.ndarray

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.ends, prepend=-1) - 1

    @property
    def starts(self) -> np.ndarray:
        return self.ends - self.lengths

    def filter(self, kept: np.ndarray) -> "Block":
        if kept.all():
            return self
        cells = self.cells.filter(np.repeat(kept, self.lengths + 1))
        return Block(cells, self.lines[kept], np.cumsum(self.lengths[kept] + 1) - 1)

    def row(self, row: int, most: int | None = None) -> list[str]:
        cells = self.cells[self.ends[row] - self.lengths[row] : self.ends[row]]
        return list(map(tidy, cells[:most].to_pylist()))

    def columns(self, columns: np.ndarray) -> pa.Array:
        """These cells of each row in turn; null where a row is too short."""
        places = np.minimum(self.starts[:, None] + columns, self.ends[:, None])
        return self.cells.take(places.ravel())

    def of_width(self, width: int) -> pa.Array:
        """The cells, with each row cut or padded to this many before its null."""
        if np.all(self.lengths == width):
            return self.cells
        return self.columns(np.append(np.arange(width), self.lengths.max()))

    def used_columns(self) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the first column that is not blank, and the one after the last."""
        offsets, _ = bytes_of(pc.utf8_trim_whitespace(self.cells))
        first = np.searchsorted(offsets, offsets[self.starts], "right") - 1
        return first - self.starts, np.searchsorted(offsets, offsets[self.ends]) - self.starts


def joined(blocks: Sequence[Block]) -> Block:
    lengths = np.concatenate([block.lengths for block in blocks])
    return Block(
        pa.concat_arrays([block.cells for block in blocks]),
        np.concatenate([block.lines for block in blocks]),
        np.cumsum(lengths + 1) - 1,
    )


def blocks_of(rows: Iterable[Sequence[Any]]) -> Iterator[Block]:
    cells: list[str | None] = []
    lines, ends = [], []
    for line, row in enumerate(rows, 1):
        cells += [*map(_as_text, row), None]
        lines.append(line)
        ends.append(len(cells) - 1)
        if len(cells) >= BLOCK_CELLS:
            yield Block(pa.array(cells, pa.string()), np.array(lines), np.array(ends))
            cells, lines, ends = [], [], []
    if lines:
        yield Block(pa.array(cells, pa.string()), np.array(lines), np.array(ends))


def _as_text(value: Any) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    # A workbook's error, such as #DIV/0!, has its text as `value`.
    return "" if value is None else str(getattr(value, "value", value)).removesuffix(" 00:00:00")
