"""Which columns are variables, and which name the rows."""

import re
from collections import Counter
from collections.abc import Callable
from enum import StrEnum

import numpy as np
import pyarrow as pa

from pcalab.tables.cells import Cells
from pcalab.tables.numerals import WITH_UNIT, looks_numeric, tidy

SAVED_INDEX = re.compile(
    r"X|V1|\.\.\.1|#|(?i:unnamed: \d+(\.\d+)?|index|idx|level_0|row ?(names?|number|no)?)"
)
POSTAL = re.compile(r"(?i:(.*[\W_])?(zip|plz|(zip|post|postal)[ _]?code|fips))")
ID = re.compile(
    r"(?i:(.*[\W_])?(id|uid|pid)|id[\W_].*|subj(ect)?|participant|respondent|patient)"
    rf"|.*[a-z](ID|Id)|{POSTAL.pattern}"
)
# These words may also name a measurement, so the values must look like serial numbers too.
SERIAL = re.compile(
    r"(.*[\W_])?(no|nr|num|number|code|key|case|obs|observation|record|sample|student|person"
    r"|seqn?|\w+id)\.?",
    re.I,
)
CLOCK = re.compile(
    r"(time|t|epoch|period|week|day|hour)([\W_]+(m?s|sec|min|h|days?|utc)\W*)?", re.I
)
STAMP = re.compile(r"(.*[\W_])?(date|datum|datetime|timestamp|time)", re.I)
CALENDAR = {
    re.compile(r"((?!.*per).*[\W_])?(year|yr|jahr|année|año)", re.I): (1000, 2200),
    re.compile("month|mo", re.I): (1, 12),
    re.compile("day", re.I): (1, 31),
    re.compile("hour", re.I): (0, 24),
}
# Columns that a program adds beside the measurements, by a column that gives the program away.
BOOKKEEPING = {
    "Geneid": {"Chr", "Start", "End", "Strand", "Length"},
    "ResponseId": {
        "Status",
        "Progress",
        "Duration (in seconds)",
        "Finished",
        "LocationLatitude",
        "LocationLongitude",
    },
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
    BOOKKEEPING = "bookkeeping"
    # Mostly numbers, with a word among them.
    MIXED = "mixed"


def roles(cells: Cells) -> list[Role]:
    """One for each column. Columns whose cells all carry one unit are turned into numbers."""
    count, width = cells.numbers.shape
    step = max(1, 4_000_000 // width)
    gaps = sum(np.isnan(cells.numbers[at : at + step]).sum(axis=0) for at in range(0, count, step))
    numbers = count - np.asarray(gaps)
    words = np.bincount(cells.word_columns, minlength=width)
    first = int(np.argmax(numbers + words > 0))
    added = {name for sign, names in BOOKKEEPING.items() if sign in cells.names for name in names}
    # Unnamed columns before the first name are a saved index, however many levels it has.
    first_named = next((column for column, name in enumerate(cells.names) if name), 0)
    found = []
    for column, name in enumerate(cells.names):
        if name in added:
            found.append(Role.BOOKKEEPING)
        elif column in cells.category_columns:
            found.append(Role.TEXT)
        elif column in cells.index_columns or (
            column < first_named and numbers[column] > words[column]
        ):
            dated = words[column] and _role_with_words(cells, column, 0) == Role.DATE
            found.append(Role.DATE if dated else Role.INDEX)
        elif words[column]:
            found.append(_role_with_words(cells, column, numbers[column]))
        elif not numbers[column]:
            found.append(Role.EMPTY)
        else:
            found.append(_numeric_role(name, cells.numbers[:, column], column == first))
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
    return Role.MIXED if nearly or (column and 3 * numbers >= len(places)) else Role.TEXT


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


def _numeric_role(name: str, values: np.ndarray, is_first: bool) -> Role:
    if 19000101 <= values[0] <= 21001231 and _are_dates(values[~np.isnan(values)]):
        return Role.DATE
    # Under a name, 20 steps of exactly 1 are no measurement; fewer may be an example's x.
    counts_up = len(values) >= (20 if name else 8) and values[1] - values[0] == 1
    if counts_up and (name or is_first) and np.all(np.diff(values) == 1) and not _is_clock(name):
        return Role.INDEX
    patterns = (ID, SERIAL, SAVED_INDEX, CLOCK, STAMP, *CALENDAR)
    if not name or not any(pattern.fullmatch(name) for pattern in patterns):
        return Role.VARIABLE
    values = values[~np.isnan(values)]
    if _holds_times(name, values):
        return Role.DATE
    if np.any(values % 1):
        return Role.VARIABLE
    distinct = len(np.unique(values)) == len(values)
    dense, rising = np.ptp(values) < 2 * len(values), np.all(np.diff(values) > 0)
    serial = (
        distinct
        and "per" not in name
        and ((dense and len(values) >= 10) or (rising and (dense or is_first)))
    )
    if ID.fullmatch(name) or (SERIAL.fullmatch(name) and serial):
        return Role.IDENTIFIER
    counting = np.array_equal(values, np.arange(len(values)) + (values[0] == 1))
    if SAVED_INDEX.fullmatch(name) and (counting if name in ("X", "V1") else distinct):
        return Role.INDEX
    return Role.VARIABLE


def _is_clock(name: str) -> bool:
    return any(pattern.fullmatch(name) for pattern in (CLOCK, *CALENDAR))


def _holds_times(name: str, values: np.ndarray) -> bool:
    low, high, whole = values.min(), values.max(), not np.any(values % 1)
    if any(
        word.fullmatch(name) and whole and a <= low <= high <= b
        for word, (a, b) in CALENDAR.items()
    ):
        return True
    # Seconds since 1970, or a spreadsheet's days since 1900.
    is_date = re.search("dat(e|um)", name, re.I) and "to_date" not in name.lower().replace(" ", "_")
    if STAMP.fullmatch(name) and (low > 1e8 or (is_date and 15_000 < low <= high < 60_000)):
        return True
    # A time that only rises may still be a result that the table was sorted by.
    steps = np.diff(values)
    ordered = len(values) > 3 and bool(np.all(steps >= 0) or np.all(steps <= 0))
    return bool(
        _is_clock(name) and ordered and (low == 0 or np.ptp(steps) <= 0.01 * abs(steps.mean()))
    )


def label_column(cells: Cells, found: list[Role], least_distinct: float = 0.9) -> int | None:
    """The column that best names the rows: one that is no variable, and seldom repeats."""
    order = [Role.IDENTIFIER, Role.TEXT, Role.DATE, Role.INDEX]
    candidates = [column for column, role in enumerate(found) if role in order][:12]
    leading = candidates[:1] if candidates and found[candidates[0]] != Role.INDEX else []
    ranked = leading + sorted(candidates, key=lambda column: order.index(found[column]))
    # A postcode tells where a row is from, and names it only for want of anything better.
    for column in sorted(ranked, key=lambda column: bool(POSTAL.fullmatch(cells.names[column]))):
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
