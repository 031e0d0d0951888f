"""Takes out the rows that are no observations. Those in doubt are taken out until it is settled."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pcalab.tables.cells import Cells
from pcalab.tables.doubts import Cure, Doubt, InDoubt
from pcalab.tables.lines import Lines
from pcalab.tables.meaning import margins
from pcalab.tables.meaning.summaries import subtotals
from pcalab.tables.names import matching, unmatched
from pcalab.tables.options import Options
from pcalab.tables.table import Table

# Of several tables in a file, those with this many rows are offered, the largest first.
FEWEST_ROWS, OFFERED_TABLES = 3, 4
SUBTOTAL = "may sum up the rows beside it"


class DoubtedRow(NamedTuple):
    line: int
    label: str
    seems: str


def trim_comments(cells: Cells, options: Options) -> None:
    _take_out(cells, (each for each in margins.comments(cells) if each[1]), options)


def trim_text(cells: Cells, options: Options) -> list[DoubtedRow]:
    """Comments, units and notes."""
    doubted = _take_out(cells, margins.comments(cells), options)
    doubted += _take_out(cells, margins.notes(cells, numeric := _numeric(cells)), options)
    if headers := margins.further_headers(cells, numeric):
        raise InDoubt([_several_tables(cells, headers, options)], options)
    return doubted


def trim_odd_ends(cells: Cells, options: Options) -> list[DoubtedRow]:
    """Summaries and rows of codes."""
    check_lengths(cells)
    numeric, words = _numeric(cells), cells.words
    judged = margins.judged_columns(cells.numbers, numeric)
    odd = list(margins.odd_ends(cells, numeric, judged))
    if not options.pivot:
        odd += [(row, False, SUBTOTAL) for row in subtotals(judged, words.rows, words.text)]
    return _take_out(cells, odd, options)


def check_lengths(cells: Cells) -> None:
    for line in cells.lines[np.isin(cells.lines, list(cells.overlong))][:1]:
        raise ValueError(
            f"line {line} has {cells.overlong[line]} cells, but the "
            f"{'header' if cells.header_line else 'table'} has {len(cells.names)}; name every "
            "column, and put quotes round numbers or text with a separator in them"
        )


def trim_observations(table: Table, options: Options) -> dict[str, str]:
    """The same for a table that was reshaped. Returns what each doubted observation seems to be."""
    labels = [f"V{row + 1}" for row in table.rows] if table.labels is None else list(table.labels)
    rows, judged = np.arange(len(labels)), margins.judged_columns(table.values)
    odd = dict.fromkeys(subtotals(judged, rows, pa.array(labels)), (False, SUBTOTAL))
    for row, is_clear, seems in margins.odd_observations(judged, dict(enumerate(labels))):
        odd[row] = is_clear, seems
    for row, is_named in matching(options.columns, labels).items():
        if is_named:
            odd.pop(row, None)
    for row in (row for row in odd if odd[row][0]):
        table.account.leave_out("summary", labels[row])
    if odd:
        table.keep_rows(np.delete(rows, list(odd)))
    return {labels[row]: seems for row, (is_clear, seems) in odd.items() if not is_clear}


def _numeric(cells: Cells) -> np.ndarray:
    return np.greater(*cells.counts())


def _take_out(cells: Cells, odd: Iterable[margins.OddRow], options: Options) -> list[DoubtedRow]:
    patterns = unmatched(options.exclude, cells.names)
    doubted, skipped, dropped = [], {}, set()
    for row, is_clear, seems in odd:
        line, label = int(cells.lines[row]), cells.label(row)
        if row in dropped or (options.keep_lines and options.keep_lines.hold(line)):
            continue
        dropped.add(row)
        if label and matching(patterns, [label]):
            cells.excluded.append(label)
        elif is_clear:
            skipped[row] = seems
        else:
            doubted.append(DoubtedRow(line, label, seems))
    cells.record(skipped)
    cells.drop(list(dropped))
    if not len(cells.lines):
        raise ValueError("found no rows of numbers")
    return doubted


def _several_tables(cells: Cells, headers: list[int], options: Options) -> Doubt:
    given, lines = options.lines or Lines(), cells.lines
    has_numbers, tables = ~np.isnan(cells.numbers).all(axis=1), []
    for header, stop in pairwise([-1, *headers, len(lines)]):
        rows = header + 1 + np.flatnonzero(has_numbers[header + 1 : stop])
        first = lines[header] if header >= 0 else cells.header_line or lines[0]
        if len(rows) >= FEWEST_ROWS:
            tables.append((len(rows), Lines(((first, lines[rows[-1]]),))))
    cures: dict[str, Cure] = {
        f"for the table of {count:,} rows from {cells.line_word} {part.ranges[0][0]}": {
            "lines": part
        }
        for count, part in sorted(tables, key=lambda table: -table[0])[:OFFERED_TABLES]
    }
    names = [name for name in cells.names if name and not name.isdecimal()]
    if all([*cells.words.in_row(row).values()] == names for row in headers):
        cures["for all as one table"] = {"lines": given.without(lines[headers].tolist())}
    finding = f"{cells.where(headers[0])} is a further header, so the file holds several tables"
    return Doubt(finding if cures else f"{finding}; save one of them alone", cures)
