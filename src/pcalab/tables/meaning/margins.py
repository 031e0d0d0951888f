"""The rows that are no observations: comments, notes, further headers, and odd rows at the ends."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile

import numpy as np

from pcalab.tables.cells import Cells, extremes, take
from pcalab.tables.meaning.header import COMMENT, in_order
from pcalab.tables.meaning.summaries import LONG_TABLE, MOST_ROWS, last_summaries
from pcalab.tables.meaning.vocabulary import TALLY, named
from pcalab.tables.numerals import DATE, NEARLY_A_NUMBER, UNDETECTED, matches

# A row is judged by this many of its numbers, and its label is compared with this many others.
JUDGED_COLUMNS, COMPARED = 10, 200
# A row is out of scale if each number lies this many ranges of the others beyond them or, among
# positive numbers, is this many times as large or as small. It takes so many other rows to tell.
FAR_RANGES, FAR_RATIO, FEWEST_OTHERS = 5, 20, 4
# A header's label is of a kind this rare, or a real row has its whole numbers this seldom.
MOST_HEADER_ROWS, RARE, BY_CHANCE, YEAR = 3, 0.1, 1e-5, r"\d{4}$"
OUT_OF_SCALE, MAY_BE_HEADER = "is far out of scale with the others", "may be a second header"

# A row; whether it is clearly no observation; and what it is, or seems to be.
OddRow = tuple[int, bool, str]


def comments(cells: Cells) -> Iterator[OddRow]:
    rows, words = cells.words.in_column(0)
    marked = rows[matches(words, COMMENT)]
    has_numbers = ~np.isnan(cells.numbers[marked]).all(axis=1)
    is_clear = ~has_numbers | np.isin(marked, rows[matches(words, r"^#(\s|$)")])
    # Where most rows start with #, it is part of their labels, as in #1 or #ff0000.
    for place in np.flatnonzero(~has_numbers | (2 * has_numbers.sum() <= len(cells.lines))):
        yield marked[place], is_clear[place], "a comment" if is_clear[place] else "may be a comment"


def notes(cells: Cells, numeric: np.ndarray) -> Iterator[OddRow]:
    """Words where the numbers should be: units below the header, and notes below the table."""

    def tally(row: int) -> tuple[int, int]:
        """Numbers, among them such as <0.5 or n.d., and words in place of numbers."""
        words = [word for column, word in cells.words.in_row(row).items() if numeric[column]]
        nearly = sum(bool(re.search(f"{NEARLY_A_NUMBER}|{UNDETECTED}", word)) for word in words)
        return nearly + int(np.sum(~np.isnan(cells.numbers[row]))), len(words) - nearly

    def is_usual(row: int) -> bool:
        column = next(iter(cells.words.in_row(row)), 0)
        return _shape(cells.label(row)) in map(_shape, _other_labels(cells, row, column))

    def is_note(row: int) -> bool:
        """The label of a row of gaps is like the other labels, and follows them at once."""
        (numbers, words), label, is_odd = tally(row), cells.label(row), not is_usual(row)
        is_apart = cells.lines[row] > cells.lines[row - 1] + 1
        is_prose = is_odd and numbers <= words and not numeric[0] if numbers else is_odd or is_apart
        return bool(label and label not in cells.names and is_prose)

    def is_header(row: int) -> bool:
        numbers, words = tally(row)
        if words and not numbers:
            return not (re.search(r"\d", cells.label(row)) and is_usual(row))  # as S1 above S2
        is_bare = cells.label(row) != "" and np.isnan(cells.numbers[row]).all()
        return is_bare and _has_odd_label(cells, row, numeric)

    rows = range(len(cells.lines))
    units = list(takewhile(is_header, rows[:-1]))
    yield from ((row, True, "units or a second header") for row in units)
    yield from ((row, True, "a note") for row in takewhile(is_note, rows[: len(units) : -1]))
    depth = max((row + 1 for row in rows[1:MOST_HEADER_ROWS] if is_header(row)), default=0)
    yield from ((row, False, MAY_BE_HEADER) for row in rows[:depth])


def further_headers(cells: Cells, numeric: np.ndarray) -> list[int]:
    """Rows of different names where the others have numbers, or of the header's own years."""
    words = np.bincount(cells.words.rows[numeric[cells.words.columns]])
    rows = np.flatnonzero(words >= max(2, numeric.sum() / 2))
    rows = rows[np.isnan(cells.numbers[rows]).all(axis=1)].tolist()
    names = {row: {w for c, w in cells.words.in_row(row).items() if numeric[c]} for row in rows}
    is_name = {word: not re.match(NEARLY_A_NUMBER, word) for its in names.values() for word in its}
    found = [row for row, its in names.items() if sum(map(is_name.__getitem__, its)) == words[row]]
    years = {c: int(n) for c, n in enumerate(cells.names[:JUDGED_COLUMNS]) if re.match(YEAR, n)}
    if len(years) > 2:
        repeats = np.all(cells.numbers[:, list(years)] == list(years.values()), axis=1)
        found += np.flatnonzero(repeats).tolist()
    return sorted(found)


def odd_ends(cells: Cells, numeric: np.ndarray, judged: np.ndarray) -> Iterator[OddRow]:
    """Tallies, summaries and rows of codes, at the top and at the bottom."""
    rows = range(len(cells.lines))
    labels = cells.words.unique_in({*rows[:MOST_ROWS], *rows[-MOST_ROWS:]})
    yield from ((r, True, "unassigned reads") for r in labels if TALLY.fullmatch(labels[r] or ""))
    for row, is_clear, seems in odd_observations(judged, labels):
        is_codes = seems == OUT_OF_SCALE and _has_odd_label(cells, row, numeric)
        yield (row, True, "codes or a second header") if is_codes else (row, is_clear, seems)
    for row in (*rows[:MOST_HEADER_ROWS], *rows[-MOST_HEADER_ROWS:]):
        if np.argmin(numeric) in cells.words.in_row(row) and _has_odd_label(cells, row, numeric):
            yield row, False, "has a label unlike the others, as a row of codes has"
    if _starts_with_whole_numbers(cells.numbers[:COMPARED, :COMPARED]):
        yield 0, False, f"has whole numbers above fractions, and {MAY_BE_HEADER}"


def odd_observations(values: np.ndarray, labels: Mapping[int, str | None]) -> Iterator[OddRow]:
    """Those at either end that are summaries or out of scale. None is a label that recurs."""
    ends = range(len(values))[::-1][:MOST_ROWS], range(len(values))[:MOST_ROWS]
    for rows, opposite in (ends, ends[::-1]) if values.size else ():
        beyond = len([*takewhile(lambda row: named(labels[row])[0], opposite)])
        body = (values if rows[0] else values[::-1])[beyond:]
        summaries = last_summaries(body, [labels[row] for row in rows])
        yield from ((rows[depth], *its) for depth, its in summaries.items())
        depths = range(0 if summaries else min(MOST_HEADER_ROWS, len(body) - FEWEST_OTHERS), 0, -1)
        far = next((k for k in depths if _are_out_of_scale(body[-k:], body[:-k])), 0)
        yield from ((row, False, OUT_OF_SCALE) for row in rows[:far])


def judged_columns(values: np.ndarray, numeric: np.ndarray | bool = True) -> np.ndarray:
    """A column that counts the rows has no statistics, and one that stands still tells nothing."""
    steps = np.diff(values[1:-1][:MOST_ROWS], axis=0)
    is_dull = np.all(steps == 1, axis=0) | np.all(steps == 0, axis=0)
    columns = np.flatnonzero(numeric & ~(is_dull & (len(steps) > FEWEST_OTHERS)))
    return take(values, columns[:: 1 + len(columns) // JUDGED_COLUMNS], axis=1)


def starts_with_axis(numbers: np.ndarray, columns: list[int]) -> bool:
    """Whether the first of these is in order, and smooth or out of scale, as wavelengths are."""
    values = numbers[:COMPARED, columns].T
    if len(values) <= 2 or not in_order(values[0]):
        return False
    steps = abs(np.diff(values[0]))
    is_smooth = len(steps) > MOST_ROWS and np.ptp(steps) < steps.min()
    return is_smooth or _are_out_of_scale(values[:1], values[1:])


def _are_out_of_scale(rows: np.ndarray, body: np.ndarray) -> bool:
    low, high = extremes(body[::-1][:: 1 + len(body) // LONG_TABLE])
    is_far = np.fmax(low - rows, rows - high) > FAR_RANGES * (high - low)
    is_far |= (low > 0) & (rows > 0) & ((FAR_RATIO * rows < low) | (rows > FAR_RATIO * high))
    judged = ~np.isnan(rows) & (high > low)
    return bool(np.all(judged.sum(axis=1) > 1) and is_far[judged].all())


def _starts_with_whole_numbers(values: np.ndarray) -> bool:
    """As years or replicates are, and unlike a baseline of 0 or 100."""
    own, are_whole = values[0, (known := ~np.isnan(values[0]))], ~(values[:, known] % 1 > 0)
    is_alone = are_whole[0].all() and not are_whole[1:].all(axis=1).any()
    return is_alone and own.all() and len(set(own)) > 1 and are_whole.mean(0).prod() < BY_CHANCE


def _has_odd_label(cells: Cells, row: int, numeric: np.ndarray) -> bool:
    """It is blank, or ends in a colon, or is no date, unlike nearly all the others."""
    column = int(np.argmin(numeric))
    labels = [cells.words.in_row(row).get(column, ""), *_other_labels(cells, row, column)]
    marks = np.array([(not each, each.endswith(":"), not re.match(DATE, each)) for each in labels])
    return len(labels) > 1 and any(marks[0] & (marks[1:].mean(axis=0) < RARE))


def _other_labels(cells: Cells, row: int, column: int) -> list[str]:
    """From the rows further in."""
    rows, words = cells.words.in_column(column)
    others = words.filter(rows < row if 2 * row >= len(cells.lines) else rows > row)[:COMPARED]
    return others.to_pylist() if 2 * len(rows) > len(cells.lines) else [""]


def _shape(label: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", label))
