"""Columns of numbers that only place a row: dates, indexes and identifiers."""

import numpy as np

from pcalab.tables.meaning.gap_codes import SCALE_LEVELS
from pcalab.tables.meaning.header import YEARS
from pcalab.tables.table import Role

# How far the parts of a date count before they start again.
CALENDAR, TURNS = {"month": 12, "day": 31, "hour": 24}, (4, 7, 12, 24, 31, 52, 53, 60, 365, 366)
# Times as numbers: years, and seconds since 1970.
FIRST_NAMED_YEAR, FIRST_SECOND = 1000, 1e8
# No measurement keeps to a pattern for 20 rows, or for 8 if its name agrees; 4 are the fewest.
LONG_PATTERN, SHORT_PATTERN, FEWEST = 20, 8, 4
# Steps are even if they differ by at most this share.
EVEN = 0.01
# Identifiers may start from 100 and span a tenth of that, or be codes of five digits or more.
OFFSET, NARROW_SPAN, LONG_CODE = 100, 0.1, 10_000
# Shares of the rows, and so many distinct whole numbers that few measurements from 1 have them.
MOSTLY, SELDOM, NEARLY_ALL, MANY_LEVELS = 0.7, 0.1, 0.9, 200


def numeric_role(name: str, hint: str | None, values: np.ndarray, leads: bool) -> Role:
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
        return falls.mean() <= SELDOM or span >= MOSTLY * (CALENDAR[name] - 1)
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
        is_ordered = rises or (is_many and (in_runs(values) or is_grouped or counts.min() > 1))
        is_numbered = (is_long and is_equal) or (len(levels) > MANY_LEVELS and low <= 1)
        is_numbered |= low >= OFFSET and (leads or span < NARROW_SPAN * low)
        is_numbered |= leads and len(levels) >= NEARLY_ALL * len(values)
        return Role.IDENTIFIER if is_ordered or is_numbered or is_code or is_serial else Role.UNSURE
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


def in_runs(values: np.ndarray) -> bool:
    return bool(np.isin(np.diff(values), (0, 1)).mean() > MOSTLY)
