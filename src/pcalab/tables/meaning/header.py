"""Which row is the header."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from pcalab.tables.numerals import is_gap, looks_numeric, tidy
from pcalab.tables.rows import Row

HEAD_ROWS, HEAD_CELLS, JUDGED_COLUMNS = 120, 1_000_000, 200
# What a column of labels is often called.
CORNER = re.compile(
    r"(.*[\W_])?(id|name|date|time|sample|gene|subject|label|country|variable|site)s?", re.I
)


class Heading(NamedTuple):
    names: list[str]
    body: Iterator[Row]
    skipped: list[str]


def heading(rows: Iterator[Row], header: bool | None, triangle: bool = False) -> Heading:
    """Finds the header, if there is one, below any titles."""
    rows = (row for row in rows if any(map(str.strip, row[1])))
    head, size = [], 0
    for line, cells in rows:
        head.append((line, _trimmed(cells)))
        size += len(cells)
        if len(head) >= HEAD_ROWS or (size > HEAD_CELLS and len(head) > 4):
            break
    head = [row for row in head if row[1]]
    if not head:
        raise ValueError("the file is empty")
    margin = min(next(at for at, cell in enumerate(cells) if cell) for _, cells in head)
    judged = [cells[margin : margin + JUDGED_COLUMNS] or [""] for _, cells in head]
    place, start = _header_and_start(judged, header)
    names = [] if place is None else head[place][1]
    lengths = [len(cells) for _, cells in head[start:] if not _is_comment(cells)] or [0]
    usual = max(lengths) if triangle else sorted(lengths)[len(lengths) * 3 // 4]
    if names:
        names = _names(names, usual, head[start:])
    names += [""] * (max(lengths) - len(names) if not names or usual > len(names) else 0)
    skipped = [
        " ".join(filter(None, cells)) for at, (_, cells) in enumerate(head[:start]) if at != place
    ]
    body = (row for row in chain(head[start:], rows) if not _is_comment(row[1]))
    return Heading(names, body, [line for line in skipped if not line.startswith("sep=")])


def _names(cells: list[str], usual: int, body: list[Row]) -> list[str]:
    """The header's cells, lined up with rows of `usual` cells."""
    if cells[0] == "#" and len(cells) > usual:
        return cells[1:]  # as NumPy writes it
    if not cells[0].startswith("# of"):
        cells = [cells[0].lstrip("# ") or cells[0], *cells[1:]]
    if (
        usual == len(cells) + 1
        and cells[0]
        and _starts_with_labels(body)
        and not CORNER.fullmatch(cells[0])
    ):
        return ["", *cells]  # R writes no name above its row labels
    if usual > len(cells) and any(map(looks_numeric, body[0][1][len(cells) :])):
        raise ValueError(
            f"line {body[0][0]} has {len(body[0][1])} cells, but the header has {len(cells)}; "
            "name every column, and put quotes round numbers or text with a separator in them"
        )
    return cells


def _trimmed(cells: list[str]) -> list[str]:
    cells = list(map(tidy, cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_comment(cells: list[str]) -> bool:
    return cells[0] == "#" or (cells[0].startswith("#") and not any(map(looks_numeric, cells)))


def _header_and_start(head: list[list[str]], header: bool | None) -> tuple[int | None, int]:
    """The header's place among the first rows, and that of the first row of data."""
    votes: Counter[int] = Counter()
    for cells in head[len(head) // 3 :]:
        for column, cell in enumerate(cells):
            if not is_gap(cell):
                votes[column] += 2 if looks_numeric(cell) else -1
    numeric = [column for column in sorted(votes) if votes[column] > 0]

    def tally(cells: list[str]) -> tuple[int, int]:
        found = [cells[column] for column in numeric if column < len(cells)]
        numbers = sum(map(looks_numeric, found))
        return numbers, sum(not is_gap(cell) for cell in found) - numbers

    def is_data(cells: list[str]) -> bool:
        return tally(cells)[0] > tally(cells)[1] and not _is_comment(cells)

    first_data = next((at for at, cells in enumerate(head) if is_data(cells)), 0)
    if header is False:
        return None, first_data
    filled = [sum(map(bool, cells)) for cells in head]
    usual = sorted(filled)[len(filled) * 2 // 3]
    least = max(min(2, usual), min(usual - 1, 0.7 * usual))
    wide = [at for at, count in enumerate(filled) if count >= least] or [0]
    if not numeric:
        return wide[0], wide[0] + 1
    # A line such as "N, 300" above a fuller row of words is part of the title.
    wordy = [at for at in wide[:30] if tally(head[at])[1] > 1 and not tally(head[at])[0]]
    data = (at for at in wide if is_data(head[at]))
    start = next(
        (at for at in data if not any(at < w <= at + 8 and filled[w] > filled[at] for w in wordy)),
        len(head),
    )
    # Titles are narrow, and a row of units or of group names has repeats or blanks.
    above = [
        at
        for at in wide
        if at < start and tally(head[at])[1] and not head[at][0].startswith("sep=")
    ]
    if above:
        place = max(above, key=lambda at: (_header_likeness(head[at], usual), -at))
        units = [
            at for at in range(place, start) if not tally(head[at])[0] and tally(head[at])[1] > 1
        ]
        return place, max([place, *units]) + 1
    if header or (
        start == first_data and _is_numbered_header(head[start], head[start + 1 :], numeric)
    ):
        return start, start + 1
    # Too few cells for a header, but names rather than a title: blanks above an index, or a fault.
    last = list(filter(None, head[first_data - 1])) if first_data else []
    if (
        len(last) > 1
        and all(cell.isidentifier() for cell in last)
        and tally(head[first_data - 1])[1] > 1
    ):
        return first_data - 1, first_data
    return None, first_data


def _header_likeness(cells: list[str], usual: int) -> tuple[bool, int]:
    names = {cell for cell in cells if cell and cell[0] not in "([-"}
    is_prose = cells[0].startswith("#") or len(names) > usual + 1
    return not is_prose, min(len(names) + (not cells[0]), usual)


def _is_numbered_header(cells: list[str], below: list[list[str]], numeric: list[int]) -> bool:
    """Variables named by years, wavelengths or 0, 1, 2: in order, and unlike the rows below."""

    def values(row: list[str]) -> np.ndarray:
        found = [row[column].replace(",", ".") if column < len(row) else "" for column in numeric]
        return np.array(
            [float(x) if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", x) else np.nan for x in found]
        )

    def in_order(row: np.ndarray) -> bool:
        steps = np.diff(row[~np.isnan(row)])
        return len(steps) > 0 and bool(np.all(steps > 0) or np.all(steps < 0))

    if not below or not in_order(own := values(cells)):
        return False
    rest = np.array([values(row) for row in below])
    whole = bool(np.all(np.isnan(own) | (own == own.round())))
    has_corner = not cells[0] and all(row[0] for row in below)
    # A label unlike all those below it heads their column.
    numbered = [bool(re.search(r"\d", row[0])) for row in (cells, *below)]
    has_corner |= numeric[0] > 0 and bool(
        CORNER.fullmatch(cells[0]) or (all(numbered[1:]) and not numbered[0])
    )
    if has_corner or (whole and np.isnan(own[0]) and not is_gap(cells[numeric[0]])):
        return True
    steps = np.diff(own)
    regular = (
        whole and np.ptp(steps) == 0 and (len(own) > 2 or (steps[0] == 1 and own[0] in (0, 1)))
    )
    years = whole and bool(np.all((own >= 1800) & (own <= 2100)))
    outside = np.any(np.all(~(rest >= own), axis=0) | np.all(~(rest <= own), axis=0))
    unlike = len(own) >= 6 or (whole and np.any(rest % 1 > 0)) or (outside and len(below) > 8)
    alone = np.mean([in_order(row) for row in rest]) < 0.5
    return bool(
        unlike
        and (regular or years or (len(own) >= 8 and alone))
        and not np.any(np.all(np.diff(rest) == steps, axis=1)[:1])
    )


def _starts_with_labels(rows: list[Row]) -> bool:
    firsts = [cells[0] for _, cells in rows]
    return len(set(firsts)) == len(firsts) and (
        not all(map(looks_numeric, firsts)) or all(map(str.isdecimal, firsts))
    )
