"""A table as one block of numbers, with its header and its words beside it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from pcalab.tables.numerals import NumberReader, tidy
from pcalab.tables.options import MAX_CELLS, check_size
from pcalab.tables.rows import Row, Rows

CHUNK_CELLS = 100_000


@dataclass
class Cells:
    """The body of a table, below its header."""

    # "" where the header has none, and everywhere if there is no header.
    names: list[str]
    # NaN for a gap, and for a word.
    numbers: np.ndarray
    reader: NumberReader
    # Each row's place in the file, and what such a place is called.
    lines: np.ndarray
    line_word: str = "line"
    # The cells that are neither numbers nor gaps: their rows, their columns and their text.
    word_rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    word_columns: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    words: pa.ChunkedArray = field(default_factory=lambda: pa.chunked_array([], pa.string()))
    # The first column as it was written, since labels such as 007 or NA are not numbers or gaps.
    first_column: pa.ChunkedArray | None = None
    # Columns that the file itself declares to be its row index, or categories.
    index_columns: tuple[int, ...] = ()
    category_columns: tuple[int, ...] = ()
    sheet: str | None = None
    # Titles, notes and totals that are no part of the table.
    skipped: list[str] = field(default_factory=list)

    def words_in(self, column: int) -> tuple[np.ndarray, list[str]]:
        places = np.flatnonzero(self.word_columns == column)
        return self.word_rows[places], list(map(tidy, self.words.take(places).to_pylist()))

    def text(self, column: int) -> np.ndarray:
        """A whole column as text, "" for a gap."""
        if column == 0 and self.first_column is not None:
            return np.array(list(map(tidy, self.first_column.to_pylist())), object)
        values = self.numbers[:, column]
        text = np.full(len(values), "", object)
        known = ~np.isnan(values)
        text[known] = [f"{value:.15g}" for value in values[known].tolist()]
        rows, words = self.words_in(column)
        text[rows] = words
        return text

    def row_text(self, row: int) -> list[str]:
        return list(map(tidy, self.words.filter(self.word_rows == row).to_pylist()))

    def where(self, row: int, column: int) -> str:
        name = repr(self.names[column]) if self.names[column] else column + 1
        return f"{self.line_word} {self.lines[row]}, column {name}"

    def keep_rows(self, start: int, stop: int) -> None:
        kept = (start <= self.word_rows) & (self.word_rows < stop)
        self.numbers, self.lines = self.numbers[start:stop], self.lines[start:stop]
        self.word_rows, self.word_columns = self.word_rows[kept] - start, self.word_columns[kept]
        if self.first_column is not None:
            self.first_column = self.first_column[start:stop]
        self.words = self.words.filter(kept)


def gathered(source: Rows, body: Iterator[Row], names: list[str], reader: NumberReader) -> Cells:
    """Reads the body a chunk at a time, so that its text is never all in memory."""
    width = len(names)
    numbers, lines, firsts, places, words = np.empty((0, width)), [], [], [np.zeros(0, int)], []
    wordy, count = np.zeros(width, dtype=bool), 0
    for chunk, text in _chunks(body, width):
        flat = pa.array(text, pa.string())
        values, is_word = np.empty(len(flat)), np.empty(len(flat), dtype=bool)
        # Columns that had words before take the slow way, so that the others can take the fast one.
        for expect_words in (False, True):
            chosen = np.tile(wordy == expect_words, len(chunk))
            values[chosen], is_word[chosen] = reader.read(flat.filter(chosen), expect_words)
        wordy[:] = is_word.reshape(-1, width).any(axis=0)
        # Growing in place, where joining blocks at the end would hold the table twice.
        numbers.resize((count + len(chunk), width), refcheck=False)
        numbers[count:] = values.reshape(-1, width)
        lines.append(np.array(chunk))
        firsts.append(flat.take(np.arange(0, len(flat), width)))
        places.append(np.flatnonzero(is_word) + count * width)
        words.append(flat.filter(is_word))
        count += len(chunk)
        # A forecast is rough, so only a clear excess is refused before it is reached.
        forecast = count * width / source.share_read()
        check_size(forecast if forecast > 1.2 * MAX_CELLS else count * width, width)
    if not count:
        raise ValueError("found no rows of numbers")
    reader.check_no_doubt()
    rows, columns = np.divmod(np.concatenate(places), width)
    return Cells(
        names,
        numbers,
        reader,
        np.concatenate(lines),
        word_rows=rows,
        word_columns=columns,
        words=pa.chunked_array(words),
        first_column=pa.chunked_array(firsts),
        sheet=source.sheet,
    )


def _chunks(body: Iterator[Row], width: int) -> Iterator[tuple[list[int], list[str]]]:
    """Line numbers, and exactly `width` cells for each in one list."""
    lines: list[int] = []
    text: list[str] = []
    for line, cells in body:
        if len(cells) != width:
            if any(cell.strip() for cell in cells[width:]):
                raise ValueError(
                    f"line {line} has {len(cells)} cells, but the table has {width} columns; look "
                    "for a decimal comma, or text with a separator in it, and put it in quotes"
                )
            cells = (cells + [""] * width)[:width]
        lines.append(line)
        text += cells
        if len(text) >= CHUNK_CELLS:
            yield lines, text
            lines, text = [], []
    if lines:
        yield lines, text
