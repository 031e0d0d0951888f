"""Numbers that stand for a gap, such as -99, and must not be analysed as values."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from pcalab.tables.cells import extremes, row_chunks
from pcalab.tables.numerals import matches

# How codes tend to be spelt, which lowers the evidence needed: -9, 99 or 999.9; 8, 97 or 777.
NINES, CODE_LIKE = r"^(-9|-?99+(\.9+)?)$", r"^-?(9+[5-9]|66+|7+|8+|9)(\.9+)?$|^-1$"
MOST_CODES, FEWEST_OTHERS = 6, 5
# The empty stretch between a code and the rest of its column, in ranges of the rest.
APART, FAR, VERY_FAR = 0.5, 3, 10
# The same in the widest step within the rest, since a few levels such as doses may lie far apart.
STEPS, STEPS_IF_SPELT = 12, 2.5
# The same as a share of the code itself. Repeats needed: with strong signs, and with weak ones.
OWN_SHARE, FEW, SEVERAL = 0.25, 2, 3
# A rating scale has up to this many levels, and a digit from 7 up that is off it must come 5 times.
SCALE_LEVELS, FIRST_DIGIT, REPEATS_OFF_A_SCALE, BIPOLAR_END = 11, 7, 5, 3
# A code need not repeat if it stands apart in 3 columns or, of over 50, in this share of them.
SHARED_BY, MANY_COLUMNS, SHARE_OF_MANY = 3, 50, 0.05
# Values at one end of a column, and the evidence that they are codes; 1 is enough.
Candidate = tuple[list[float], float]


def coded_columns(values: np.ndarray) -> dict[int, set[float]]:
    """The columns that seem to hold codes, and those codes."""
    (low, high) = ends = extremes(values)
    is_whole, is_wide = np.all(ends % 1 == 0, axis=0), len(low) > MANY_COLUMNS
    # Among many columns of counts some look coded by chance, so twice the evidence is needed.
    are_counts = is_wide and np.fmin.reduce(low) == 0 and is_whole.all()
    widely = max(SHARED_BY, SHARE_OF_MANY * len(low) * is_wide)
    may_share = (low != 0) | (high >= SCALE_LEVELS)
    # Only a column whose end is repeated, shared or spelt like a code needs a closer look.
    repeats = sum(np.array([(rows == end).sum(0) for end in ends]) for rows in row_chunks(values))
    levels, level, shared = np.unique(ends, return_inverse=True, return_counts=True)
    likely = (repeats > 1) | may_share & ((shared >= widely) | _spelt(levels, CODE_LIKE))[level]
    likely &= ~(is_whole & (low >= 0) & (high < FIRST_DIGIT)) & ((ends > 0) | (not are_counts))
    # Where columns go below 0 by different amounts, negative numbers are nothing special.
    is_signed = len(np.unique(low[(low < 0) & (-low <= high)])) > 1
    found = []
    for column in np.flatnonzero(likely.any(axis=0)).tolist():
        levels, counts = np.unique(values[~np.isnan(values[:, column]), column], return_counts=True)
        for sign in np.array([-1, 1])[likely[:, column]]:
            outer = _outer_values(sign * levels[::sign], counts[::sign], sign, is_signed)
            found += [(column, *each) for each in outer]
    columns = Counter(code for _, code in {(c, code) for c, its, _ in found for code in its})
    coded: dict[int, set[float]] = {}
    for column, codes, evidence in found:
        is_shared = may_share[column] and max(map(columns.__getitem__, codes)) >= widely
        if is_shared or evidence >= (2 if are_counts else 1):
            coded.setdefault(column, set()).update(codes)
    return coded


def _outer_values(
    levels: np.ndarray, counts: np.ndarray, sign: int, is_signed: bool
) -> Iterator[Candidate]:
    """Among the last of these rising levels, which are the column's values times `sign`."""
    # A code at the other end would hide how far these are from the rest.
    while len(levels) > 3 and levels[1] - levels[0] > FAR * (levels[-2] - levels[1]):
        levels, counts = levels[1:], counts[1:]
    for size in range(1, min(MOST_CODES, len(levels) - 2) + 1):
        rest, codes = sign * levels[:-size], sign * levels[-size:]
        is_apart = abs(codes[0] - rest[-1]) > APART / 2 * abs(rest[-1] - rest[0])
        is_apart = (is_apart or codes[0] < 0 <= rest[-1]) and counts[:-size].sum() >= FEWEST_OTHERS
        if is_apart and (evidence := _evidence(codes, rest, counts, is_signed)):
            yield codes.tolist(), evidence


def _evidence(codes: np.ndarray, rest: np.ndarray, counts: np.ndarray, is_signed: bool) -> float:
    """Their repeats, over those needed. `rest` runs towards the codes, and `counts` covers both."""
    steps = abs(np.diff(rest))
    gap, span, step = abs(codes[0] - rest[-1]), abs(rest[-1] - rest[0]), steps.max()
    spelt = _spelt(codes, CODE_LIKE)
    repeats = (sum if spelt.all() else max)(counts[len(rest) :])
    is_scale = step == 1 and len(rest) <= SCALE_LEVELS and rest.min() in (0, 1)
    # The only negative values, unless a design goes on below 0, or a scale such as -3 to 3.
    is_below = codes[0] < 0 <= rest[-1] and codes[-1] != -rest[0] and np.ptp(counts) > 0
    is_next = gap <= STEPS_IF_SPELT * step and -codes[0] >= steps.min()
    is_bipolar = gap == 1 and rest[0] <= BIPOLAR_END and 2 * counts[len(rest) - 1] < counts.sum()
    is_below &= not (is_bipolar or (is_signed and is_next and not (is_scale and rest[-1] == 1)))
    room = span if is_below or codes[0] < -SCALE_LEVELS else FAR * span
    if spelt.all() and gap > room and _spelt(codes, NINES).any():
        return repeats
    is_alone = len(codes) == 1 and (codes[0] % 1 == 0 or gap > APART * span)
    are_several = gap > 1 and (spelt[-1] or is_scale) and not np.any(codes % 1)
    if is_below and (is_alone or are_several):
        return repeats / FEW
    room = (APART if abs(codes[0]) >= SCALE_LEVELS else FAR) * span
    if spelt.all() and gap > max(room, STEPS_IF_SPELT * step, OWN_SHARE * abs(codes[0])):
        return repeats / SEVERAL
    # Counts look like a scale, but are mostly zero.
    are_counts = rest[0] == 0 and len(rest) > 2 and 2 * counts[0] > counts.sum()
    is_off = gap > 2 or (rest[0], rest[-1], *codes) == (1, 7, 9)
    if is_scale and spelt.all() and is_off and not are_counts:
        return repeats / REPEATS_OFF_A_SCALE
    if codes[0] == 1 or (codes[0] == 0 and 2 * counts[-1] > counts.sum()):
        return 0  # a share that is often 1, or an amount that is mostly 0
    is_far = gap > max((FAR if codes[0] else 1) * span, STEPS * step) and np.ptp(codes) <= step
    is_plain = is_scale or len(rest) >= FEWEST_OTHERS or abs(codes[0]) > VERY_FAR * abs(rest).max()
    return repeats / (FEW if gap > VERY_FAR * span else SEVERAL) if is_far and is_plain else 0


def _spelt(numbers: np.ndarray, pattern: str) -> np.ndarray:
    # In single precision, since a file of such numbers holds -99.9 only roughly.
    return matches(pa.array(numbers).cast(pa.float32(), safe=False).cast(pa.string()), pattern)


def are_ordinary(column: np.ndarray, codes: list[float]) -> bool:
    """Whether one of these codes is among the column's other values, or right beside them."""
    is_code = np.isin(column, codes)
    if not len(rest := column[~is_code & ~np.isnan(column)]):
        return True
    distances = abs(column[is_code] - column[is_code].clip(rest.min(), rest.max()))
    return bool(distances.min() <= max(1, APART / 2 * np.ptp(rest)))
