"""Numbers that stand for a gap, such as -99, and must not be analysed as values."""

import re
from collections import Counter
from collections.abc import Iterator
from math import inf

import numpy as np

from pcalab.tables.cells import extremes, row_chunks

# How codes tend to be spelt, which lowers the evidence needed: -9, 99 or 999.9; 8, 97 or 777.
NINES = re.compile(r"-9|-?99+(\.9+)?")
CODE_LIKE = re.compile(r"-?(9+[5-9]|(\d)\2+|[7-9])(\.9+)?|-1")
MOST_CODES, FEWEST_OTHERS = 6, 5
# The empty stretch between a code and the rest of its column, in ranges of the rest.
APART, FAR, VERY_FAR = 0.5, 3, 10
# The same in the widest step within the rest, since a few levels such as doses may lie far apart.
STEPS, STEPS_IF_SPELT = 12, 2.5
# A rating scale has up to this many levels, and a digit from 7 up that is off it must come 5 times.
SCALE_LEVELS, FIRST_DIGIT, REPEATS_OFF_A_SCALE = 11, 7, 5
# Among many columns of counts some look coded by chance, so a code must come twice as often there,
# or be in this share of them.
MANY_COLUMNS, SHARE_OF_MANY = 50, 0.05
# Values at the end of a column with their counts, and the count that would make them codes.
Candidate = tuple[dict[float, int], float]


def coded_columns(values: np.ndarray) -> dict[int, set[float]]:
    """The columns that seem to hold codes, and those codes."""
    ends, candidates = extremes(values), []
    (low, high), is_whole = ends, np.all(ends % 1 == 0, axis=0)
    are_counts = len(low) > MANY_COLUMNS and np.fmin.reduce(low) == 0 and is_whole.all()
    widely = max(3, SHARE_OF_MANY * len(low) * (len(low) > MANY_COLUMNS))
    # Only a column whose end is repeated, shared or spelt in nines needs a closer look.
    repeats = sum(np.array([(rows == end).sum(0) for end in ends]) for rows in row_chunks(values))
    _, kind, shared = np.unique(ends, return_inverse=True, return_counts=True)
    likely = (shared[kind] >= widely) & ((ends < 0) | (ends > 10)) | (repeats > 1)
    likely |= (abs(ends) >= 9) & (np.log10(abs(ends) // 1 + 1) % 1 == 0)
    likely &= ~(is_whole & (low >= 0) & (high < FIRST_DIGIT)) & ((ends > 0) | (not are_counts))
    for column in np.flatnonzero(likely.any(axis=0)).tolist():
        levels, counts = np.unique(values[~np.isnan(values[:, column]), column], return_counts=True)
        for sign in np.array([-1, 1])[likely[:, column]]:
            found = _outer_values(sign * levels[::sign], counts[::sign], sign)
            candidates += [(column, *each) for each in found]
    # A code counts as repeated if it stands apart in several columns.
    columns = Counter(code for _, code in {(c, code) for c, its, _ in candidates for code in its})
    coded: dict[int, set[float]] = {}
    for column, codes, needed in candidates:
        is_shared = any(columns[code] >= widely and not 0 <= code < 10 for code in codes)
        if is_shared or max(codes.values()) >= needed * (2 if are_counts else 1):
            coded.setdefault(column, set()).update(codes)
    return coded


def _outer_values(levels: np.ndarray, counts: np.ndarray, sign: int) -> Iterator[Candidate]:
    """Among the last of these rising levels, which are the values times `sign`."""
    # A code at the other end would hide how far these are from the rest.
    while len(levels) > 3 and levels[1] - levels[0] > FAR * (levels[-2] - levels[1]):
        levels, counts = levels[1:], counts[1:]
    for size in range(1, min(MOST_CODES, len(levels) - 2) + 1):
        rest, codes = sign * levels[:-size], sign * levels[-size:]
        is_apart = abs(codes[0] - rest[-1]) > APART / 2 * abs(rest[-1] - rest[0])
        if (is_apart or codes[0] < 0 <= rest[-1]) and counts[:-size].sum() >= FEWEST_OTHERS:
            if (needed := _repeats_needed(codes, rest, counts)) == inf:
                continue
            yield dict(zip(codes.tolist(), counts[-size:], strict=True)), needed


def _repeats_needed(codes: np.ndarray, rest: np.ndarray, counts: np.ndarray) -> float:
    """For these to be codes. The rest runs towards them, they run on, and `counts` covers both."""
    gap, span, step = abs(codes[0] - rest[-1]), abs(rest[-1] - rest[0]), abs(np.diff(rest)).max()
    written = [f"{code:.6g}" for code in codes]
    is_spelt = all(map(CODE_LIKE.fullmatch, written))
    is_scale = step == 1 and len(rest) <= SCALE_LEVELS and rest.min() in (0, 1)
    if all(map(NINES.fullmatch, written)) and gap > (1 if codes[0] < -9 else FAR) * span:
        return 1
    # The only negative values, unless a scale from -2 to 2 or a design goes on below 0.
    if codes[0] < 0 <= rest[-1] and codes[-1] != -rest[0] and np.ptp(counts) > 0:
        is_alone = len(codes) == 1 and (codes[0] % 1 == 0 or gap > APART * span)
        if is_alone or (gap > 1 and CODE_LIKE.fullmatch(written[-1]) and not np.any(codes % 1)):
            return 2
    is_clear = is_spelt and gap > max(STEPS_IF_SPELT * step, abs(codes[0]) / 4)
    if is_clear and gap > (APART if abs(codes[0]) > 10 else FAR) * span:
        return 3
    # Counts look like a scale, but are mostly zero.
    are_counts = rest[0] == 0 and len(rest) > 2 and 2 * counts[0] > counts.sum()
    is_off = gap > 2 or (rest[0], rest[-1], *codes) == (1, 7, 9)
    if is_scale and is_spelt and is_off and not are_counts:
        return REPEATS_OFF_A_SCALE
    if codes[0] == 1 or (codes[0] == 0 and 2 * counts[-1] > counts.sum()):
        return inf  # a share that is often 1, or an amount that is mostly 0
    is_far = gap > max((FAR if codes[0] else 1) * span, STEPS * step) and np.ptp(codes) <= step
    is_plain = is_scale or len(rest) >= FEWEST_OTHERS or abs(codes[0]) > VERY_FAR * abs(rest).max()
    return (2 if gap > VERY_FAR * span else 3) if is_far and is_plain else inf


def are_ordinary(column: np.ndarray, codes: list[float]) -> bool:
    """Whether one of these codes is among the column's other values, or right beside them."""
    is_code = np.isin(column, codes)
    if not len(rest := column[~is_code & ~np.isnan(column)]):
        return True
    distances = abs(column[is_code] - column[is_code].clip(rest.min(), rest.max()))
    return bool(distances.min() <= max(1, APART / 2 * np.ptp(rest)))
