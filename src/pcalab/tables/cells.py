"""The body of a file as one block of numbers, with its header and its words beside it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcalab.tables.doubts import Doubt
from pcalab.tables.numerals import matches, tidy
from pcalab.tables.options import Codes

# Passes over a large table take this many cells at a time, to need little memory of their own.
CELLS_AT_ONCE, NARROW = 2**16, 32
# A row is known by this many of its words.
SHOWN_WORDS = 10


class Skipped(NamedTuple):
    """A line that is no observation."""

    line: int
    reason: str
    text: str


@dataclass(frozen=True)
class Words:
    """The cells that are neither numbers nor gaps, in reading order."""

    rows: np.ndarray
    columns: np.ndarray
    text: pa.Array

    def filter(self, kept: np.ndarray) -> "Words":
        return Words(self.rows[kept], self.columns[kept], self.text.filter(kept))

    def in_row(self, row: int) -> dict[int, str]:
        words = map(tidy, self.text[span := self.span(row)].to_pylist())
        return dict(zip(self.columns[span].tolist(), words, strict=True))

    def in_column(self, column: int) -> tuple[np.ndarray, pa.Array]:
        order, columns = self._by_column
        start, stop = np.searchsorted(columns, np.array([column, column + 1], columns.dtype))
        return self.rows[order[start:stop]], self.text.take(order[start:stop])

    def unique_in(self, rows: Iterable[int]) -> dict[int, str | None]:
        """Each row's first word that no other row has: "" if it has no words, None if all recur."""
        own = {row: self.text[self.span(row)][:SHOWN_WORDS].to_pylist() for row in rows}
        wanted = pa.array({word for its in own.values() for word in its}, self.text.type)
        found = self.filter(pc.is_in(self.text, wanted).to_numpy(zero_copy_only=False))
        places = pc.index_in(found.text, wanted).to_numpy()
        alone = {w for k, w in enumerate(wanted.to_pylist()) if not np.ptp(found.rows[places == k])}
        return {
            row: next((tidy(word) for word in its if word in alone), None) if its else ""
            for row, its in own.items()
        }

    def span(self, row: int) -> slice:
        return slice(*np.searchsorted(self.rows, np.array([row, row + 1], self.rows.dtype)))

    @cached_property
    def _by_column(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.columns, kind="stable")
        return order, self.columns[order]


@dataclass
class Cells:
    # "" where the header has none, and everywhere if there is no header.
    names: list[str]
    # NaN for a gap, and for a word.
    numbers: np.ndarray
    words: Words
    # Each row's place in the file, and what such a place is called.
    lines: np.ndarray
    line_word: str = "line"
    header_line: int | None = None
    # Columns of labels as they were written, since there 007 is no number and NA no gap.
    written: dict[int, pa.Array] = field(default_factory=dict)
    # Columns that the file itself declares to be its row index, or categories.
    index_columns: tuple[int, ...] = ()
    category_columns: tuple[int, ...] = ()
    # The lines that have more cells than the table has columns, and how many each has.
    overlong: dict[int, int] = field(default_factory=dict)
    # The columns with a unit such as %, and the lines on which a number lacks it.
    unitless: dict[int, tuple[str, np.ndarray]] = field(default_factory=dict)
    sheet: str | None = None
    mark: str = "."
    skipped: list[Skipped] = field(default_factory=list)
    # The labels of the odd rows that the user has excluded.
    excluded: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def counts(self) -> tuple[np.ndarray, np.ndarray]:
        """How many numbers each column has, and how many words."""
        count, width = self.numbers.shape
        return count - count_gaps(self.numbers), np.bincount(self.words.columns, minlength=width)

    def column(self, column: int, as_written: bool = False) -> pa.Array:
        """As numbers if it holds nothing else, or else as text. Gaps are null."""
        if as_written and column in self.written:
            return self.written[column]
        values = pa.array(np.ascontiguousarray(self.numbers[:, column]), from_pandas=True)
        rows, words = self.words.in_column(column)
        if not len(rows):
            return values
        is_word = np.zeros(len(values), dtype=bool)
        is_word[rows] = True
        return pc.replace_with_mask(_as_strings(values), pa.array(is_word), words.cast(pa.string()))

    def text(self, column: int) -> np.ndarray:
        return as_text(self.column(column, as_written=True))

    def label(self, row: int) -> str:
        """The row's first word."""
        return "".join(map(tidy, self.words.text[self.words.span(row)][:1].to_pylist()))

    def where(self, row: int, column: int | None = None) -> str:
        line = f"{self.line_word} {self.lines[row]}"
        return line if column is None else f"{line}, column {self.names[column] or column + 1!r}"

    def record(self, reasons: dict[int, str]) -> None:
        """Notes why each of these rows is about to be dropped."""
        for row, reason in reasons.items():
            text = " ".join(list(self.words.in_row(row).values())[:SHOWN_WORDS])
            self.skipped.append(Skipped(int(self.lines[row]), reason, text))

    def drop(self, rows: Sequence[int] | np.ndarray) -> None:
        if not len(rows):
            return
        kept = np.ones(len(self.lines), dtype=bool)
        kept[rows] = False
        self.numbers, self.lines = take(self.numbers, np.flatnonzero(kept), 0), self.lines[kept]
        words = self.words.filter(kept[self.words.rows])
        self.words = Words(np.cumsum(kept)[words.rows] - 1, words.columns, words.text)
        self.written = {column: text.filter(kept) for column, text in self.written.items()}


def take(values: np.ndarray, places: Sequence[int] | np.ndarray, axis: int) -> np.ndarray:
    """Without a copy where the places rise in even steps."""
    if len(steps := np.diff(places)) and steps[0] > 0 and np.all(steps == steps[0]):
        run = slice(places[0], places[-1] + 1, steps[0])
        return values[:, run] if axis else values[run]
    return values[:, places] if axis else values[places]


def blank(values: np.ndarray, codes: Codes) -> None:
    for code in codes:
        if not isinstance(code, str):
            # A file of single-precision numbers holds -99.9 only roughly.
            for value in {code, float(np.float32(code))}:
                values[values == value] = np.nan


def row_chunks(values: np.ndarray) -> Iterator[np.ndarray]:
    """NumPy is slow to run down the columns of narrow rows, so those come column by column."""
    return map(np.asfortranarray if values.shape[1] < NARROW else np.asarray, _chunks(values))


def _chunks(values: np.ndarray) -> Iterator[np.ndarray]:
    step = 1 + CELLS_AT_ONCE // max(1, values.shape[1])
    return (values[start : start + step] for start in range(0, len(values), step))


def extremes(values: np.ndarray) -> np.ndarray:
    """Each column's lowest value and, in a second row, its highest."""
    low = high = np.full(values.shape[1], np.nan)
    for rows in row_chunks(values):
        low, high = np.fmin(low, np.fmin.reduce(rows)), np.fmax(high, np.fmax.reduce(rows))
    return np.array([low, high])


def count_gaps(values: np.ndarray) -> np.ndarray:
    """In each column."""
    counts = np.zeros(values.shape[1], int)
    for gaps in filter(np.any, map(np.isnan, _chunks(values))):
        counts += np.bincount(np.flatnonzero(gaps) % len(counts), minlength=len(counts))
    return counts


def as_text(column: pa.Array) -> np.ndarray:
    """Python's strings, with "" for a gap."""
    strings = _as_strings(column).fill_null("")
    text = strings.to_numpy(zero_copy_only=False, writable=True)
    untidy = matches(strings, r"[^ -~]|  |^ | $")
    text[untidy] = list(map(tidy, text[untidy]))
    return text


def _as_strings(column: pa.Array) -> pa.Array:
    if not pa.types.is_floating(column.type):
        return column
    # Arrow would write a long identifier as 1.2345678901e+10.
    whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))
    integers = pc.if_else(whole, column, None).cast(pa.int64(), safe=False)
    return pc.coalesce(integers.cast(pa.string()), column.cast(pa.string()))
