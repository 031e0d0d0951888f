"""From rows of text to cells: the header, then the numbers and the words below it."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcalab.tables.cells import Cells, Skipped, Words
from pcalab.tables.doubts import Doubt
from pcalab.tables.formats.blocks import Block, joined
from pcalab.tables.meaning.header import aligned_names, find_header
from pcalab.tables.numerals import NUMERAL, WITH_UNIT, NumberReader, bytes_of, matches
from pcalab.tables.options import Options, check_size

# The header is looked for in this much of the file, and in five rows at least.
HEAD_ROWS, HEAD_CELLS, HEAD_COLUMNS = 120, 250_000, 24
MOST_WRITTEN_COLUMNS = 8


def gather(blocks: Iterator[Block], options: Options, delimiter: str | None = None) -> Cells:
    """Reads the body a block at a time, so that its text is never all in memory."""
    reader = NumberReader(options.decimal, options.gap_words)
    blocks, first = _wanted(blocks, options), []
    for block in blocks:
        first.append(block)
        count = sum(len(each.lines) for each in first)
        if count >= (5 if sum(len(each.cells) for each in first) > HEAD_CELLS else HEAD_ROWS):
            break
    if not first:
        raise ValueError(
            f"lines: {options.lines} hold nothing" if options.lines else "the file is empty"
        )
    head = joined(first)
    del first
    names, place, start = _heading(head, reader, options.header)
    body = chain([head.filter(np.arange(len(head.lines)) >= start)], blocks)
    header_line = None if place is None else int(head.lines[place])
    titles = [
        Skipped(
            int(head.lines[row]), "a title", " ".join(filter(None, head.row(row, HEAD_COLUMNS)))
        )
        for row in range(start)
        if row != place
    ]
    del head
    cells = _body(body, names, reader)
    cells.header_line, cells.skipped = header_line, titles
    read_units(cells, reader)
    cells.mark = reader.mark or "."
    cells.doubts += _decimal_doubts(cells, reader, delimiter)
    return cells


def _wanted(blocks: Iterator[Block], options: Options) -> Iterator[Block]:
    """Without the empty rows, and those outside `lines`."""
    for block in blocks:
        offsets, text = bytes_of(block.cells)
        if b" " in text or b"\t" in text or not text.isascii():
            offsets, _ = bytes_of(pc.utf8_trim_whitespace(block.cells))
        kept = offsets[block.ends] > offsets[block.starts]
        if options.lines:
            kept &= options.lines.hold(block.lines)
        if kept.any():
            yield block.filter(kept)
        if options.lines and block.lines.max(initial=0) >= options.lines.last:
            return


def _heading(
    head: Block, reader: NumberReader, header: bool | None
) -> tuple[list[str], int | None, int]:
    """The names, the header's place among these rows, and that of the first row below it."""
    firsts, lengths = head.used_columns()
    top = head.filter(np.arange(len(lengths)) < HEAD_ROWS)
    columns = np.arange(firsts.min(), min(firsts.min() + HEAD_COLUMNS, lengths.max()))
    place, start = find_header(top.columns(columns).fill_null(""), len(columns), reader, header)
    if place is None:
        return [""] * lengths[start:].max(), None, start
    below = slice(start, HEAD_ROWS)
    names = aligned_names(head.row(place), lengths[below], head.columns(np.array([0]))[below])
    # Remarks may stand beyond the last name; numbers there are a fault.
    beyond = top.columns(np.arange(len(names), min(lengths.max(), len(names) + HEAD_COLUMNS)))
    if len(beyond) and np.median(lengths) > len(names) and not matches(beyond, NUMERAL).any():
        names += [""] * (lengths.max() - len(names))
    return names, place, start


def _body(blocks: Iterator[Block], names: list[str], reader: NumberReader) -> Cells:
    width, count = len(names), 0
    numbers, lines, overlong = np.empty((0, width)), [], dict[int, int]()
    plain_columns = np.ones(width + 1, dtype=bool)
    word_rows, word_columns, words = [], [], []
    written: dict[int, list[pa.Array]] = {}
    for block in (each for each in blocks if len(each.lines)):
        check_size((count + len(block.lines)) * width, width)
        if block.lengths.max() > width:
            used = block.used_columns()[1]
            overlong |= dict(zip(block.lines[used > width], used[used > width], strict=True))
        text = block.of_width(width)
        values, places = reader.read(text, plain_columns)
        rows, columns = np.divmod(places.astype(np.int32), width + 1)
        word_rows.append(count + rows)
        word_columns.append(columns)
        words.append(pc.utf8_trim_whitespace(text.take(places)).cast(pa.large_string()))
        if not count:
            wordy = np.flatnonzero(2 * np.bincount(columns) > len(block.lines))
            written = {
                column: []
                for column in [0, min(1, width - 1), *wordy[:MOST_WRITTEN_COLUMNS].tolist()]
            }
        for column, parts in written.items():
            parts.append(block.columns(np.array([column])))
        # Growing in place, where joining blocks at the end would hold the table twice.
        numbers.resize((count + len(block.lines), width), refcheck=False)
        numbers[count:] = values.reshape(-1, width + 1)[:, :width]
        lines.append(block.lines)
        count += len(block.lines)
    if not count:
        raise ValueError("found no rows of numbers")
    return Cells(
        names,
        numbers,
        Words(np.concatenate(word_rows), np.concatenate(word_columns), pa.concat_arrays(words)),
        np.concatenate(lines),
        written={column: pa.concat_arrays(parts) for column, parts in written.items()},
        overlong=overlong,
    )


def read_units(cells: Cells, reader: NumberReader) -> None:
    """Makes numbers of 12% or $3, where most of the column has that same unit."""
    words = cells.words
    if not len(places := np.flatnonzero(matches(words.text, WITH_UNIT))):
        return
    sign, currency, number, unit = pc.extract_regex(
        words.text.take(places).cast(pa.string()), WITH_UNIT
    ).flatten()
    units = pc.binary_join_element_wise(currency, pc.utf8_trim_whitespace(unit), "")
    columns = words.columns[places].astype(int)
    pairs = columns * len(places) + units.dictionary_encode().indices.to_numpy()
    _, pair, uses = np.unique(pairs, return_inverse=True, return_counts=True)
    bare, wordy = cells.counts()
    usual = 2 * uses[pair] > (bare + wordy)[columns]
    mixed = np.flatnonzero(usual & (bare[columns] > 0))
    for column, first in zip(*np.unique(columns[mixed], return_index=True), strict=True):
        if unit := units[mixed[first]].as_py():
            cells.unitless[int(column)] = unit, cells.lines[abs(cells.numbers[:, column]) > 0]
    values, _ = reader.read(pc.binary_join_element_wise(sign, number, "").filter(usual))
    read = places[usual][~np.isnan(values)]
    cells.numbers[words.rows[read], words.columns[read]] = values[~np.isnan(values)]
    cells.words = words.filter(~np.isin(np.arange(len(words.rows)), read))


def _decimal_doubts(cells: Cells, reader: NumberReader, delimiter: str | None) -> list[Doubt]:
    """Unless something tells otherwise, 1.234 has a decimal point; 1,234 in a CSV file has not."""
    if delimiter is None or reader.mark == ".":
        return []
    with_comma, with_point = reader.ambiguous.get(","), reader.ambiguous.get(".")
    if reader.mark is None:
        with_comma = with_comma if delimiter != "," else None
        if delimiter != ";" and not (with_point and _mixes_thousands(cells.numbers)):
            with_point = None
    if not (cell := with_comma or with_point):
        return []
    finding = f"cannot tell whether {cell!r} has a decimal mark or a thousands separator"
    cures = {"if decimals follow a comma": {"decimal": ","}, "if a point": {"decimal": "."}}
    return [Doubt(finding, cures)]


def _mixes_thousands(numbers: np.ndarray) -> bool:
    """Whether 1.020 stands among whole numbers such as 987, and so is likely to mean 1020."""
    for column in numbers[: HEAD_CELLS // HEAD_COLUMNS, :HEAD_COLUMNS].T:
        whole, broken = column[(column % 1 == 0) & (column != 0)], column[column % 1 > 0]
        if len(whole) and len(broken) and np.median(abs(whole)) > 5 * np.median(abs(broken)):
            return True
    return False
