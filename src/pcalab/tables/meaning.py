"""What a table's cells mean: which row is the header, and which columns are labels or variables."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pcalab.tables.cells import Cells
from pcalab.tables.numerals import WITH_UNIT, is_gap, looks_numeric, tidy
from pcalab.tables.rows import Row

HEAD_ROWS, HEAD_CELLS, JUDGED_COLUMNS = 120, 1_000_000, 200

TOTAL = re.compile(
    r"(grand |sub|col\w* )?(totals?|sums?|summe|gesamt|means?|averages?|avg|medians?"
    r"|sd|std\.?( dev\.?)?)\W*",
    re.I,
)
SAVED_INDEX = re.compile(
    r"|X|V1|\.\.\.1|#|(?i:unnamed: \d+(\.\d+)?|index|idx|level_0|row ?(names?|number|no)?)"
)
ID = re.compile(
    r"(?i:(.*[\W_])?(id|uid|pid|zip|zipcode|postcode|fips)|id[\W_].*|subj(ect)?|participant|respondent|patient)|.*[a-z](ID|Id)"
)
# These words may also name a measurement, so the values must not repeat.
SERIAL = re.compile(
    r"(.*[\W_])?(no|nr|num|number|code|key|case|obs|observation|record|sample|student|person|entrez\w*)\.?",
    re.I,
)
CLOCK = re.compile(r"(.*[\W_])?(date|datetime|time|timestamp|epoch|t|period|week|day|hour)", re.I)
CALENDAR = {
    r"year|yr|jahr|année|año": (1000, 2200),
    r"month|mo": (1, 12),
    "day": (1, 31),
    "hour": (0, 24),
}
DATE = re.compile(
    r"(\d{4}-\d\d|\d{1,4}[-/.](\d\d?|[A-Za-z]{3})[-/.]\d{1,4}"
    r"|(\d\d? )?[A-Za-z]{3,9}\.?( \d\d?,?)? \d{4})([ T]\d\d?:\d\d.*)?"
)
NEARLY_A_NUMBER = re.compile(r"[^\w]{0,3}[\d.,]+[^\w]{0,3}")
UNSPLIT = re.compile(r"\d[;\t|] ?-?\d")


class Role(StrEnum):
    VARIABLE = "variable"
    EMPTY = "empty"
    TEXT = "text"
    DATE = "date"
    INDEX = "index"
    IDENTIFIER = "identifier"
    # Mostly numbers, with a word among them.
    MIXED = "mixed"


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
    if names and usual == len(names) + 1 and names[0] and _starts_with_labels(head[start:]):
        names = ["", *names]  # R writes no name above its row labels
    if names:
        names[0] = names[0].lstrip("# ") or names[0]
    names += [""] * (max(lengths) - len(names) if not names or usual > len(names) else 0)
    skipped = [
        " ".join(filter(None, cells)) for at, (_, cells) in enumerate(head[:start]) if at != place
    ]
    body = (row for row in chain(head[start:], rows) if not _is_comment(row[1]))
    return Heading(names, body, [line for line in skipped if not line.startswith("sep=")])


def _trimmed(cells: list[str]) -> list[str]:
    cells = list(map(tidy, cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") or (
        cells[0].startswith("#") and not any(map(looks_numeric, cells))
    )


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


def drop_footer(cells: Cells) -> None:
    """Leaves out the notes and totals that end a table."""
    count = len(cells.numbers)
    while count > 1 and len(cells.numbers) - count < 30:
        last, words = cells.numbers[count - 1], cells.row_text(count - 1)
        known = ~np.isnan(last)
        if known.any():
            if not (
                any(map(TOTAL.fullmatch, words[:1])) and not _is_ordinary_label(cells, words[0])
            ):
                break
        elif len(words) > 2 or (words and words[0] in cells.names):
            break
        cells.skipped.append(" ".join(words))
        count -= 1
    if count < len(cells.numbers):
        cells.keep_rows(count)


def _is_ordinary_label(cells: Cells, word: str) -> bool:
    """SD may be South Dakota, and Total may be one of a matrix's variables."""
    return word in cells.names or (
        len(word) == 2 and all(len(each) == 2 for each in cells.row_text(0)[:1])
    )


def roles(cells: Cells) -> list[Role]:
    """One for each column. Columns whose cells all carry one unit are turned into numbers."""
    count, width = cells.numbers.shape
    step = max(1, 4_000_000 // width)
    gaps = sum(np.isnan(cells.numbers[at : at + step]).sum(axis=0) for at in range(0, count, step))
    numbers = count - np.asarray(gaps)
    words = np.bincount(cells.word_columns, minlength=width)
    first = int(np.argmax(numbers + words > 0))
    found = []
    for column, name in enumerate(cells.names):
        if column in cells.index_columns:
            dated = words[column] and _role_with_words(cells, column, 0) == Role.DATE
            found.append(Role.DATE if dated else Role.INDEX)
        elif words[column]:
            found.append(_role_with_words(cells, column, numbers[column]))
        elif not numbers[column]:
            found.append(Role.EMPTY)
        elif name or column == first:
            found.append(
                _numeric_role(name, cells.numbers[:, column], column == first, any(cells.names))
            )
        else:
            found.append(Role.VARIABLE)
    return found


def _role_with_words(cells: Cells, column: int, numbers: int) -> Role:
    places = np.flatnonzero(cells.word_columns == column)
    sample = list(map(tidy, cells.words.take(places[:200]).to_pylist()))

    def share(test: Callable[[str], object]) -> float:
        return sum(map(bool, map(test, sample))) / len(sample)

    if ID.fullmatch(cells.names[column]):
        return Role.IDENTIFIER
    if numbers >= len(places):
        return Role.MIXED
    if share(DATE.fullmatch) > 0.5:
        return Role.DATE
    if share(looks_numeric) > 0.5:
        return _without_unit(cells, column)
    if share(UNSPLIT.search) > 0.5 and not cells.names[column]:
        raise ValueError(
            f"found cells such as {sample[0][:40]!r}; say what separates them with delimiter:"
        )
    # Numbers among <0.5 and (3.1), or among many a "n.d.", are still a variable.
    nearly = share(NEARLY_A_NUMBER.fullmatch) > 0.5 and numbers > 0
    coded = len(set(sample)) <= 2 and 4 * numbers >= len(places) > 3
    return Role.MIXED if nearly or coded else Role.TEXT


def _without_unit(cells: Cells, column: int) -> Role:
    """Reads a column such as 12%, 15% or $3, $4; cells without its usual unit stay words."""
    rows, words = cells.words_in(column)
    matches = [WITH_UNIT.fullmatch(word) for word in words]
    units = [(found[2], (found[4] or "").strip()) if found else None for found in matches]
    unit, uses = Counter(units).most_common(1)[0]
    if 2 * uses <= len(words):
        return Role.TEXT
    bare = [
        found[1] + found[3] if found and its == unit else "?"
        for found, its in zip(matches, units, strict=True)
    ]
    cells.numbers[rows, column], left = cells.reader.read(pa.array(bare))
    cells.reader.check_no_doubt()
    cells.word_columns[np.flatnonzero(cells.word_columns == column)[~left]] = -1
    return Role.MIXED if left.any() else Role.VARIABLE


def _are_dates(values: np.ndarray) -> bool:
    """Written as 20241231."""
    year, month, day = values // 10_000, values // 100 % 100, values % 100
    valid = (abs(year - 2000) <= 100) & np.isin(month, range(1, 13)) & np.isin(day, range(1, 32))
    return len(values) > 3 and bool(valid.all())


def _numeric_role(name: str, values: np.ndarray, is_first: bool, has_header: bool) -> Role:
    if 19000101 <= values[0] <= 21001231 and _are_dates(values[~np.isnan(values)]):
        return Role.DATE
    dated = CLOCK.fullmatch(name) or any(re.search(word, name, re.I) for word in CALENDAR)
    if not (
        is_first
        or dated
        or ID.fullmatch(name)
        or SERIAL.fullmatch(name)
        or SAVED_INDEX.fullmatch(name)
    ):
        return Role.VARIABLE
    values = values[~np.isnan(values)]
    whole, steps = bool(np.all(values % 1 == 0)), np.diff(values)
    rising = len(values) > 3 and bool(np.all(steps > 0))
    if CLOCK.fullmatch(name) and (rising or "date" in name.lower() or "stamp" in name.lower()):
        return Role.DATE
    if not whole:
        return Role.VARIABLE
    for word, (low, high) in CALENDAR.items():
        if (
            re.fullmatch(rf"(.*[\W_])?({word})" if low > 1 else word, name, re.I)
            and low <= values.min() <= values.max() <= high
        ):
            return Role.DATE
    distinct = len(np.unique(values)) == len(values)
    if ID.fullmatch(name) or (SERIAL.fullmatch(name) and distinct):
        return Role.IDENTIFIER
    counting = bool(np.all(steps == 1)) and values[0] in (0, 1)
    if has_header and SAVED_INDEX.fullmatch(name):
        is_index = counting if name in ("X", "V1") else distinct or (is_first and not name)
        return Role.INDEX if is_index else Role.VARIABLE
    # A short run of 1, 2, 3 may well be the x of a textbook example.
    return (
        Role.INDEX
        if is_first and counting and len(values) >= (20 if has_header else 8)
        else Role.VARIABLE
    )


def label_column(cells: Cells, found: list[Role], least_distinct: float = 0.9) -> int | None:
    """The column that best names the rows: one that is no variable, and seldom repeats."""
    order = [Role.IDENTIFIER, Role.TEXT, Role.DATE, Role.INDEX]
    candidates = [column for column, role in enumerate(found) if role in order][:12]
    leading = candidates[:1] if candidates and found[candidates[0]] != Role.INDEX else []
    for column in leading + sorted(candidates, key=lambda column: order.index(found[column])):
        text = cells.text(column)
        if (
            len(set(text)) >= least_distinct * len(text)
            and np.median([len(each) for each in text[:200]]) <= 60
        ):
            return column
    return None


def column_names(cells: Cells, found: list[Role]) -> list[str]:
    """Variables without a name are V1, V2 and so on; other such columns go by their place."""
    variables = np.cumsum([role in (Role.VARIABLE, Role.MIXED) for role in found])
    fallback = [
        f"V{count}" if role in (Role.VARIABLE, Role.MIXED) else f"column {place}"
        for place, (role, count) in enumerate(zip(found, variables, strict=True), 1)
    ]
    return distinct([name or other for name, other in zip(cells.names, fallback, strict=True)], "V")


def distinct(names: list[str], stem: str) -> list[str]:
    """Numbers the names that are blank, and those that repeat."""
    seen: Counter[str] = Counter()
    taken, result = set(names), []
    for place, name in enumerate(names, 1):
        name = new = name or f"{stem}{place}"
        seen[name] += 1
        while seen[name] > 1 and (new := f"{name} ({seen[name]})") in taken:
            seen[name] += 1
        result.append(new)
    return result


def stray_word(cells: Cells, column: int, cure: str = "") -> ValueError:
    rows, words = cells.words_in(column)
    more = f" (and {len(rows) - 1:,} more)" if len(rows) > 1 else ""
    return ValueError(
        f"{cells.where(rows[0], column)}: found {words[0][:40]!r}{more} where a number such as "
        f"1{cells.reader.mark or '.'}5 was expected; correct it{cure}"
    )
