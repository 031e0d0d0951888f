"""Which columns are variables, and which name the rows. A name only supports what values show."""

import re
from collections import Counter
from enum import StrEnum

import numpy as np

from pcalab.tables.cells import Cells
from pcalab.tables.meaning.gap_codes import SCALE_LEVELS
from pcalab.tables.meaning.header import YEARS
from pcalab.tables.numerals import DATE, NEARLY_A_NUMBER, NUMERAL, UNDETECTED, matches

_ENDING = r"(?!.*(per|to)[\W_])(.*[\W_])?"
_HINTS = {
    "nameless": r"|\.\.\.1|unnamed: \d+(\.\d+)?|level_0|row ?names?",
    "counter": r"(?-i:X|V1)",
    "variable": r"(?-i:[xyz]\d*)",
    "postcode": rf"{_ENDING}(zip|plz|(zip|post|postal)[ _]?code|fips)",
    "id": rf"{_ENDING}u?id|id([\W_]\D+|no|nr|num)"
    r"|(subj(ect)?|participant|respondent|patient)([\W_]?(no|nr|num|number|code)\.?)?",
    "clock": r"(time|t|ts|epoch|period|week|month|day|hour)([\W_]+(m?s|sec|min|h|days?|utc)\W*)?",
    "year": rf"{_ENDING}(year|yr|jahr|année|año)",
    "date": rf"{_ENDING}(dat(e|um)|date_?time|time_?stamp)",
    "stamp": rf"{_ENDING}time",
    "serial": rf"#|index|idx|row|{_ENDING}(no|nr|num|number|code|key|case|obs|observation|record"
    r"|sample|student|person|seqn?)\.?",
    "ending": r".*(id|no|nr)",
    "group": "label|class|group|batch|condition|treatment|phenotype|sex",
}
HINTS = re.compile("|".join(f"(?P<{hint}>{words})" for hint, words in _HINTS.items()), re.I)
# How far the parts of a date count before they start again.
CALENDAR, TURNS = {"month": 12, "day": 31, "hour": 24}, (4, 7, 12, 24, 31, 52, 53, 60, 365, 366)
# Columns that a program adds beside the measurements, after those that give the program away.
BOOKKEEPING = {
    "Geneid": "Chr|Start|End|Strand|Length",
    "ResponseId": r"Status|Progress|Duration \(in seconds\)|Finished|Location(Lat|Long)itude",
    "IID PAT MAT": "FID|PAT|MAT|SEX|PHENOTYPE",
}
GAP_LIKE = rf"{UNDETECTED}|(?i:^\W+$|^dk$|miss|refus|know|answer|skip|applicable)"
FRACTION, PADDED = r"^\W*\d+[.,]\d", r"^0\d{3,}$"
# Times as numbers: years, and seconds since 1970.
FIRST_NAMED_YEAR, FIRST_SECOND = 1000, 1e8
# No measurement keeps to a pattern for 20 rows, or for 8 if its name agrees; 4 are the fewest.
LONG_PATTERN, SHORT_PATTERN, FEWEST = 20, 8, 4
# Steps are even if they differ by at most this share.
EVEN = 0.01
# Identifiers may start from 100 and span a tenth of that, or be codes of five digits or more.
OFFSET, NARROW_SPAN, LONG_CODE = 100, 0.1, 10_000
# A column has at most so many words for a gap. Words below this share of it are strays.
MOST_GAP_WORDS, STRAY_SHARE = 5, 0.1
# In a wide table, only so many columns at the left and at the right may be no variables.
LEFT_COLUMNS, RIGHT_COLUMNS = 500, 20
SAMPLED, MOSTLY, DISTINCT_LABELS, LONGEST_LABEL = 200, 0.7, 0.9, 60


class Role(StrEnum):
    VARIABLE = "variable"
    EMPTY = "empty"
    TEXT = "text"
    DATE = "date"
    INDEX = "index"
    IDENTIFIER = "identifier"
    BOOKKEEPING = "bookkeeping"
    # Its name says that it is no variable, and its values do not tell.
    UNSURE = "unsure"


NUMERIC = (Role.VARIABLE, Role.UNSURE)


def hint_of(name: str) -> str | None:
    found = HINTS.fullmatch(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name))
    return found.lastgroup if found else None


def roles(cells: Cells) -> list[Role]:
    """One for each column. A variable may have stray words among its numbers."""
    (numbers, words), names = cells.counts(), cells.names
    judged = [*range(len(names))[:LEFT_COLUMNS], *range(len(names))[-RIGHT_COLUMNS:]]
    hints = {column: hint_of(names[column]) for column in judged}
    added = [its for sign, its in BOOKKEEPING.items() if set(sign.split()).issubset(names)]
    # Nameless columns before the first name are a saved index, however many levels it has.
    first_named = next((column for column, hint in hints.items() if hint != "nameless"), 0)
    first = max(first_named, int(np.argmax(numbers > words)))
    # A word that stands among the numbers of several columns marks a gap.
    strays = (cells.words.in_column(c)[1] for c in np.flatnonzero(numbers * words)[:SAMPLED])
    uses = Counter(word for its in strays for word in its[:SAMPLED].unique().to_pylist())
    found: list[Role] = []
    for column, name in enumerate(names):
        role = Role.VARIABLE if numbers[column] else Role.EMPTY
        if added and re.fullmatch("|".join(added), name):
            role = Role.BOOKKEEPING
        elif column in cells.category_columns:
            role = Role.TEXT
        elif words[column]:
            role = _role_with_words(cells, column, hints.get(column), uses)
        elif numbers[column] and column in hints:
            is_padded = column in cells.written and matches(cells.written[column][:SAMPLED], PADDED)
            hint = hints[column] or ("padded" if np.any(is_padded) else None)
            hint = hint or ("after date" if Role.DATE in found[-2:] else None)
            role = _numeric_role(name.lower(), hint, cells.numbers[:, column], column <= first)
        is_index = column < first_named or column in cells.index_columns
        found.append(Role.INDEX if is_index and role in (*NUMERIC, Role.IDENTIFIER) else role)
    return found


def _role_with_words(cells: Cells, column: int, hint: str | None, uses: Counter[str]) -> Role:
    words, values = cells.words.in_column(column)[1], cells.numbers[:, column]
    sample, values = words[:SAMPLED], values[~np.isnan(values)]
    share, is_whole = len(words) / (len(words) + len(values)), not np.any(values % 1)
    if share > 0.5 and matches(sample, DATE).mean() > 0.5:
        return Role.DATE
    if hint in ("id", "postcode") and is_whole:
        return Role.IDENTIFIER
    if not len(levels := np.unique(values)):
        are_amounts = matches(sample, NEARLY_A_NUMBER) & matches(sample, FRACTION)
        return Role.VARIABLE if np.mean(are_amounts | matches(sample, NUMERAL)) > 0.5 else Role.TEXT
    is_shared = np.array([uses[word] > 1 for word in sample.to_pylist()])
    if np.mean(matches(sample, f"{NEARLY_A_NUMBER}|{GAP_LIKE}") | is_shared) >= 0.5:
        return Role.VARIABLE
    # Levels such as 4, f and r, or names of which some are numbers; but no ratings with a gap.
    is_category = len(levels) <= min(SCALE_LEVELS, (len(values) + 1) / 2)
    is_rating = levels[-1] >= FEWEST and len(levels) > 2 and np.all(np.diff(levels) == 1)
    is_text = is_category or len(sample.unique()) > MOST_GAP_WORDS
    least = STRAY_SHARE if (is_whole or is_category) and not is_rating else 0.5
    are_serial = len(levels) > SCALE_LEVELS and _in_runs(values) and matches(sample, r"\d").all()
    return Role.TEXT if (is_text and share > least) or are_serial else Role.VARIABLE


def _numeric_role(name: str, hint: str | None, values: np.ndarray, leads: bool) -> Role:
    """`leads` says that no column of numbers comes before it."""
    head = values[:LONG_PATTERN].tolist()
    looks_measured = head[0] % 1 > 0 or (head[0] < YEARS[0] and len(set(head)) < len(head))
    if looks_measured and not leads and not hint:
        return Role.VARIABLE
    values = values[known := np.flatnonzero(~np.isnan(values))]
    if not (steps := np.diff(values) / np.diff(known)).any():
        return Role.DATE if hint == "year" else Role.VARIABLE
    is_even, is_whole = np.ptp(steps) <= EVEN * abs(steps[0]), not np.any(values % 1)
    # A time that only rises may still be a result that the table was sorted by.
    is_time = is_even or (values.min() == 0 and (np.all(steps >= 0) or np.all(steps <= 0)))
    is_time &= len(values) >= FEWEST and hint in ("clock", "year")
    if is_time or _are_dates(hint, values, is_whole):
        return Role.DATE
    is_axis = is_even and leads and hint not in ("nameless", "variable")
    is_axis |= is_even and steps[0] == 1 and is_whole and (leads or name != "")
    needed = 2 if hint == "counter" and values[0] in (0, 1) and steps[0] == 1 else LONG_PATTERN
    if is_axis and len(values) >= (needed if name else SHORT_PATTERN):
        return Role.INDEX if hint or not name or steps[0] == 1 else Role.UNSURE
    if hint == "padded" or (hint == "date" and values.min() >= YEARS[0]):
        return Role.UNSURE
    if not is_whole:
        return Role.VARIABLE
    is_named = 0 <= values.min() <= values.max() <= CALENDAR.get(name, -1)
    if (is_named or hint == "after date") and _count_round(name, values, is_named):
        return Role.DATE
    return _identifier_role("id" if is_named else hint, values, leads and not is_named)


def _count_round(name: str, values: np.ndarray, is_named: bool) -> bool:
    """Months, days or hours count up and start again or, in shuffled rows, fill their range."""
    steps, low, span = np.diff(values), values.min(), np.ptp(values)
    falls, step = steps < 0, steps.max()
    if len(values) < SHORT_PATTERN or span <= 1:
        return False
    if is_named:
        return falls.mean() <= STRAY_SHARE or span >= MOSTLY * (CALENDAR[name] - 1)
    in_turn = low in (0, 1) and np.where(falls, values[1:] == low, np.isin(steps, (0, step))).all()
    is_full_turn = falls.any() and span + step in TURNS
    return bool(in_turn and span > step and (is_full_turn or name == "mo"))


def _are_dates(hint: str | None, values: np.ndarray, is_whole: bool) -> bool:
    low, high = values.min(), values.max()
    if hint in ("date", "stamp", "clock") and low > FIRST_SECOND:
        return True
    if hint == "date" and low >= YEARS[0]:  # as 2020.25, or with a month in some pair of digits
        months = (np.isin(values // 100**pair % 100, range(1, 13)).all() for pair in range(4))
        return high <= YEARS[1] or any(months)
    if not is_whole or low < FIRST_NAMED_YEAR or (len(values) < FEWEST and not hint):
        return False
    if high <= YEARS[1]:  # years follow each other, in the rows or as the levels of a panel
        levels, counts = np.unique(values, return_counts=True)
        in_turn = np.ptp(counts) == 0 or bool(np.all(np.diff(values) >= 0))
        return hint == "year" or (low >= YEARS[0] and in_turn and not np.diff(levels, 2).any())
    # As 202412, 20241231 or, with its time cut off, 202412312359.
    dates = values * 100 + 1 if high < 1e6 else values // 100 ** (len(f"{high:.0f}") // 2 - 4)
    parts = [(dates // 10_000, YEARS), (dates // 100 % 100, (1, 12)), (dates % 100, (1, 31))]
    return all(first <= part.min() and part.max() <= last for part, (first, last) in parts)


def _identifier_role(hint: str | None, values: np.ndarray, leads: bool) -> Role:
    """Measurements that crowd a narrow range repeat, some often and the outer ones seldom."""
    levels, counts = np.unique(values, return_counts=True)
    low, span, steps = levels[0], np.ptp(levels), np.diff(values)
    is_distinct, is_equal, rises = counts.max() == 1, np.ptp(counts) == 0, np.all(steps >= 0)
    is_many = (is_long := len(values) >= LONG_PATTERN) and len(levels) > SCALE_LEVELS
    is_code = low >= LONG_CODE and len(f"{low:.0f}") == len(f"{levels[-1]:.0f}")
    is_serial = is_distinct and (len(values) ** 2 > LONG_PATTERN * span or np.all(steps == 1))
    if hint in ("id", "postcode") and levels[-1] > 2:
        is_grouped = np.count_nonzero(steps) < len(levels) <= len(values) - SHORT_PATTERN
        in_runs = rises or (is_many and (_in_runs(values) or is_grouped or counts.min() > 1))
        is_numbered = (is_long and is_equal) or (len(levels) > SAMPLED and low <= 1)
        is_numbered |= low >= OFFSET and (leads or span < NARROW_SPAN * low)
        is_numbered |= leads and len(levels) >= DISTINCT_LABELS * len(values)
        return Role.IDENTIFIER if in_runs or is_numbered or is_code or is_serial else Role.UNSURE
    if hint in ("serial", "ending") and is_distinct and (is_code or is_serial or leads):
        is_sure = is_serial or rises or (is_code and hint == "serial")
        return Role.IDENTIFIER if is_sure else Role.UNSURE
    is_numbered = is_many and is_equal and span < 2 * len(levels)
    numbers_groups = is_numbered and not 1 < low < OFFSET
    numbers_groups |= low == 1 and steps.max() == 1 and span >= LONG_PATTERN
    if (numbers_groups and leads and rises) or (is_numbered and is_distinct and low > span):
        return Role.IDENTIFIER
    # Case numbers in order; but the table may be sorted by a price.
    return Role.UNSURE if is_many and leads and rises and is_distinct and is_code else Role.VARIABLE


def _in_runs(values: np.ndarray) -> bool:
    return bool(np.isin(np.diff(values), (0, 1)).mean() > MOSTLY)


def label_column(cells: Cells, found: list[Role], distinct: float = DISTINCT_LABELS) -> int | None:
    """The column that best names the rows: one that is no variable, and seldom repeats."""
    order = [Role.IDENTIFIER, Role.TEXT, Role.DATE, Role.INDEX]
    columns = [column for column, role in enumerate(found) if role in order][:RIGHT_COLUMNS]

    def rank(column: int) -> tuple[bool, bool, int]:
        """A postcode tells where a row is from, and names it only for want of anything better."""
        is_later = column != columns[0] or found[column] == Role.INDEX
        return hint_of(cells.names[column]) == "postcode", is_later, order.index(found[column])

    for column in sorted(columns, key=rank):
        labels = cells.column(column, as_written=True)
        length = np.median([len(str(each)) for each in labels[:SAMPLED].to_pylist()])
        if length <= LONGEST_LABEL and len(labels.unique()) >= distinct * len(labels):
            return column
    return None


def class_variables(values: np.ndarray, names: list[str]) -> list[int]:
    """In a transposed table, the first variables if they sort the observations into groups."""
    most, levels = min(SCALE_LEVELS, len(values) / 2), map(np.unique, values.T[:SAMPLED])
    coarse = [1 < len(its) <= most and not np.any(its % 1) for its in levels]
    leading = [*coarse, False].index(False)
    stand_out = sum(coarse) == leading < len(coarse) / 2
    return [each for each in range(leading) if stand_out or hint_of(names[each]) == "group"]
