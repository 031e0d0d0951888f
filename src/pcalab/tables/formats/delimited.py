"""Text with a delimiter between its cells, split by Arrow's CSV parser."""

import gzip
import re
from collections.abc import Callable, Iterator
from math import inf
from pathlib import Path
from typing import Any, TextIO

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pcalab.tables import options as limits
from pcalab.tables.cells import Cells
from pcalab.tables.formats.blocks import Block
from pcalab.tables.formats.gathering import gather
from pcalab.tables.numerals import NUMERAL, bytes_of, matches
from pcalab.tables.options import Options, check_size
from pcalab.tables.text import decoded

DELIMITERS = [",", ";", "\t", "|", " "]
BLOCK_CHARACTERS, MAX_LINE_CHARACTERS, MAX_QUOTED_CHARACTERS = 2**20, 30_000_000, 5_000_000
# The sniffer sees this much of the text.
SEARCHED_LINES, SAMPLE_LINES, SAMPLE_CHARACTERS = 100, 10, 2000
# The size of the whole file is foreseen once this share of the limit has been read.
FORECAST_AFTER = 0.02
# Control characters, which no table holds.
ROW_END, UNUSED, END_OF_FILE = b"\x1e", b"\x1f", b"\x1a"
LINE_BREAK = b"\n" + ROW_END + b"\n"
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")


def read_text(path: Path, kind: str, options: Options) -> Cells:
    with path.open("rb") as raw:
        content: Any = gzip.GzipFile(fileobj=raw) if kind == ".gz" else raw
        text = decoded(content, options.encoding)
        delimiter = options.delimiter or _delimiter(_sample(text, options))
        text.seek(0)
        size, to_the_end = path.stat().st_size, not options.lines or options.lines.last == inf
        blocks = _blocks(text, delimiter, lambda: raw.tell() / size if to_the_end else 1.0)
        return gather(blocks, options, delimiter)


def _sample(text: TextIO, options: Options) -> list[str]:
    """A few of the first lines: some with many digits and their header, but no titles or notes."""
    lines = _whole_lines(text).split("\n")
    if options.lines:
        wanted = options.lines.hold(np.arange(1, len(lines) + 1))
        lines = [lines[place] for place in np.flatnonzero(wanted)] or lines
    lines = [line[:SAMPLE_CHARACTERS] for line in lines[:SEARCHED_LINES]]
    digits = np.array([len(line) - len(line.translate(_WITHOUT_DIGITS)) for line in lines])
    usual = np.quantile(digits[digits > 0], 0.75) if digits.any() else 0
    rows = np.flatnonzero(digits >= usual * 2 / 3)
    count = min(SAMPLE_LINES, SAMPLE_CHARACTERS // max(1, *(len(lines[row]) for row in rows)))
    if count < 2:
        return [lines[rows[-1]][: SAMPLE_CHARACTERS // 4]]
    header = np.flatnonzero(digits[: rows[0]] < usual / 3)[-1:]
    return [lines[row] for row in (*header, *rows[-count:]) if lines[row].strip()]


def _delimiter(sample: list[str]) -> str:
    if len(sample) > 1 and all(re.fullmatch(r'"(?=.*[,;\t])([^"]|"")*"', line) for line in sample):
        raise ValueError(
            "each line is wrapped in quotes, and so is one cell; split it with a spreadsheet's "
            "Text to Columns, and save it again"
        )
    # In "1,5 2,5" the commas belong to the numbers.
    words = [word for line in sample for word in line.split(" ") if "," in word]
    is_decimal = any(line.count(",") > 1 for line in sample) and all(
        re.match(rf"(?!.*,$)(?:{NUMERAL})", w) for w in words
    )
    candidates = [each for each in DELIMITERS if each != "," or not is_decimal]
    dialect = clevercsv.Detector().detect("\n".join(sample).replace("\0", ""), candidates)
    return dialect.delimiter or "," if dialect else ","


def _whole_lines(text: TextIO) -> str:
    start, rest = text.read(BLOCK_CHARACTERS), text.readline(MAX_LINE_CHARACTERS)
    if len(rest) == MAX_LINE_CHARACTERS:
        raise ValueError(
            f"a line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters; save a part "
            "of the table"
        )
    return start + rest + "\n" * (bool(start) and not (rest or start).endswith("\n"))


def _blocks(text: TextIO, delimiter: str, share_read: Callable[[], float]) -> Iterator[Block]:
    """`unfinished` is a row whose quoted cell goes on in the next part of the text."""
    line, count, unfinished = 1, 0, ""
    while len(unfinished) < MAX_QUOTED_CHARACTERS and (part := _whole_lines(text)):
        part = unfinished + part
        cells = _split(part, delimiter)
        ends = np.flatnonzero(cells.is_null().to_numpy(zero_copy_only=False))
        size = ends[-1] + 1 if len(ends) else 0
        is_finished, cells = size == len(cells), cells[:size]
        # Each row starts one line after the last, and later by the line breaks within its cells.
        lines = line + np.arange(len(ends) + 1)
        if '"' in part and b"\n" in bytes_of(cells)[1]:
            breaks = pc.count_substring(cells, ROW_END).fill_null(0).to_numpy()
            lines[1:] += np.cumsum(breaks)[ends]
            for old, new in [(LINE_BREAK, ROW_END), ("\n", delimiter), (ROW_END, "\n")]:
                cells = pc.replace_substring(cells, old, new)
            numbers = rf"(\x{{{ord(delimiter):x}}}-?[\d.]+){{2}}\n"
            for place in np.flatnonzero((breaks > 0) & matches(cells, numbers))[:1]:
                raise _stray_quote(
                    lines[np.searchsorted(ends, place)], "runs on over rows of numbers"
                )
        unfinished = "" if is_finished else part.split("\n", lines[-1] - line)[-1]
        block, line = Block(cells, lines[:-1], ends), lines[-1]
        count += block.lengths.clip(1).sum()
        foreseen = count / share_read() if count > FORECAST_AFTER * limits.MAX_CELLS else count
        check_size(foreseen, block.lengths.max(initial=0))
        yield block
    if unfinished:
        raise _stray_quote(line, "is never closed")


def _split(text: str, delimiter: str) -> pa.Array:
    """All the cells, with a null after each row.

    The parser is given one cell to a line. Rows may then differ in length, and it builds one
    array, not one for each column, which for a wide table takes ten times as long.
    """
    data, mark = text.encode(), delimiter.encode()
    for control in {ROW_END, UNUSED, END_OF_FILE} - {mark}:
        data = data.replace(control, b"") if control in data else data
    data = data.replace(b"\n", LINE_BREAK)
    if b'"' in data and delimiter != " " and mark + b' "' in data:
        # The parser sees a quote only at the very start of a cell.
        data = re.sub(b"(?<=" + re.escape(mark) + b') "(?!")', b'"', data)
    if len(mark) > 1:
        data, mark = data.replace(mark, UNUSED), UNUSED
    codes = np.frombuffer(data, np.uint8)
    # Turns each delimiter into a line break, several times as fast as `replace` would.
    codes = codes + (codes == mark[0]) * np.uint8((ord("\n") - mark[0]) % 256)
    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(codes)),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=["cell"]),
        # A run of spaces is one delimiter.
        pyarrow.csv.ParseOptions(
            delimiter=UNUSED.decode(),
            newlines_in_values=b'"' in data,
            ignore_empty_lines=delimiter == " ",
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types={"cell": pa.string()},
            null_values=[ROW_END],
            strings_can_be_null=True,
        ),
    )
    return table["cell"].combine_chunks()


def _stray_quote(line: int, fault: str) -> ValueError:
    return ValueError(f"line {line}: a quoted cell {fault}; look for a stray quotation mark")
