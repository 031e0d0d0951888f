"""Numbers that stand for a gap, such as -99, and must not be analysed as values."""

import json
from collections.abc import Sequence

import numpy as np

from pcalab.tables.cleaning import Where
from pcalab.tables.names import check_patterns, matching
from pcalab.tables.options import ONLY, Codes, Options

# One of these is suspect on its own. The others are common values too, and must be repeated.
_NINES = [99, 999, 9999, 99999, 999.9, 9999.9]
CLASSIC = [-9, -99.9, *_NINES, *np.negative(_NINES)]
_LONG = [10**digits - less for digits in range(2, 8) for less in (1, 2, 3, 4)]
_LONG += [int(digit * length) for digit in "78" for length in range(2, 7)]
CODES = np.array([*CLASSIC, *_LONG, *np.negative(_LONG), 7, 8, 9, -1, -7, -8])
MOST_IN_A_COLUMN, FEWEST_OTHERS, NAMED_COLUMNS = 6, 8, 12


def blank(values: np.ndarray, codes: Codes) -> None:
    for code in codes:
        if not isinstance(code, str):
            # A file of single-precision numbers holds -99.9 only roughly.
            for value in {code, float(np.float32(code))}:
                values[values == value] = np.nan


def handle_codes(values: np.ndarray, names: list[str], options: Options, where: Where) -> None:
    """Blanks the codes given for single columns, and refuses any others that it finds."""
    check_patterns("missing_values", list(options.column_codes), names)
    doubted = np.full(len(names), ONLY not in options.missing_values)
    for pattern, codes in options.column_codes.items():
        for column in matching([pattern], names):
            blank(values[:, column], codes)
            doubted[column] &= ONLY not in codes
    if not (coded := _coded_columns(values, doubted)):
        return
    column = min(coded)
    row = int(np.isin(values[:, column], coded[column]).argmax())
    as_gap, as_value = _advice(values, names, coded, options)
    raise ValueError(
        f"{where(row, column)}: found {values[row, column]:.8g}, far from the column's other "
        f"values, like a code for a gap; if it is one, give missing_values: {as_gap}, and if it is "
        f"a measurement, missing_values: {as_value}"
    )


def _coded_columns(values: np.ndarray, doubted: np.ndarray) -> dict[int, list[float]]:
    coded: dict[int, list[float]] = {}
    for sign, ends in [(-1, np.fmin.reduce(values)), (1, np.fmax.reduce(values))]:
        suspects = np.flatnonzero(np.isin(ends, CODES) & doubted).tolist()
        found = {each: codes for each in suspects if (codes := _codes_at(values[:, each], sign))}
        if found and not (sign > 0 and _may_be_chance(values, len(found))):
            coded |= {each: coded.get(each, []) + codes for each, codes in found.items()}
    return coded


def _codes_at(column: np.ndarray, sign: int) -> list[float]:
    """The codes beyond an empty stretch at the column's upper end, or with sign −1 its lower."""
    opposite = (sign * column < -10) & np.isin(column, CODES)
    levels, counts = np.unique(sign * column[~np.isnan(column) & ~opposite], return_counts=True)
    for size in range(min(MOST_IN_A_COLUMN, len(levels) - 2), 0, -1):
        others, codes = levels[:-size], sign * levels[-size:]
        if counts[:-size].sum() < FEWEST_OTHERS:
            continue
        gap, span, listed = levels[-size] - others[-1], np.ptp(others), np.isin(codes, CODES)
        repeats = counts[-size:][listed].sum()
        if abs(codes[-1]) < 10:
            apart = repeats >= 5 and _are_off_a_scale(codes, sign * others, counts[:-size])
        else:
            # A few levels, such as prices, can lie far apart; a smooth spread cannot.
            room = span / 2 if len(others) > 12 else 2 * span
            apart = repeats >= 3 and gap > max(room, abs(codes[0]) / 4)
        # A negative code is less likely to be real, unless it is a small one among other negatives.
        doubt = 1 if sign < 0 and (codes[0] < -9 or others[-1] <= 0) else 3
        if apart or (listed.all() and np.isin(codes, CLASSIC).any() and gap > doubt * span):
            return codes.tolist()
    return []


def _are_off_a_scale(codes: np.ndarray, levels: np.ndarray, counts: np.ndarray) -> bool:
    """As 8 or −1 is off a rating from 1 to 5. Counts look like a scale, but are mostly zero."""
    low, high = levels.min(), levels.max()
    if low not in (0, 1) or not np.array_equal(np.sort(levels), np.arange(low, high + 1)):
        return False
    if codes[0] < 0:
        # A scale from −3 to 3 may leave out its 0.
        return bool(codes[0] < low - 1 and not np.array_equal(-codes, np.sort(levels)))
    is_count = low == 0 and high > 1 and 2 * counts[0] > counts.sum()
    return bool(not is_count and (codes[0] > high + 2 or (low, high, codes[0]) == (1, 7, 9)))


def _may_be_chance(values: np.ndarray, coded: int) -> bool:
    """Counts have stray large values, and among many columns a few of those look like codes."""
    sample = values[:, :: 1 + values.shape[1] // 2000]
    levels = (np.unique(column[~np.isnan(column)]) for column in sample.T)
    strays = np.mean([len(each) > 2 and each[-1] - each[-2] > np.ptp(each[:-1]) for each in levels])
    counts = values.shape[1] > 200 and np.nanmin(sample) == 0 and not np.any(sample % 1 > 0)
    return bool(coded < values.shape[1] * (strays / 10 + counts / 100))


def _advice(
    values: np.ndarray, names: list[str], coded: dict[int, list[float]], options: Options
) -> tuple[str, str]:
    """What `missing_values` should become if they are codes, and what if they are not."""
    known = list(options.missing_values)
    codes = sorted({code for codes in coded.values() for code in codes})
    holding = np.flatnonzero(np.isin(values, codes).any(axis=0)).tolist()
    ordinary = {
        each for each in holding if each not in coded and _are_ordinary(values[:, each], codes)
    }
    if not ordinary and not options.column_codes:
        return _written([*known, *codes]), _written([*known, ONLY])

    # Blanking them everywhere would take real values from other columns.
    def by_column(columns: list[int], added: Sequence[float | str]) -> str:
        given = dict(options.column_codes or ({"*": tuple(known)} if known else {}))
        for name in (names[each] for each in columns[:NAMED_COLUMNS]):
            given[name] = (*given.get(name, ()), *added)
        pairs = [
            f"{json.dumps(name, ensure_ascii=False)}: {_written(its)}"
            for name, its in given.items()
        ]
        return f"{{{', '.join(pairs + ['…'] * (len(columns) > NAMED_COLUMNS))}}}"

    blanked = [each for each in holding if each not in ordinary]
    return by_column(blanked, codes), by_column([min(coded)], [ONLY])


def _are_ordinary(column: np.ndarray, codes: list[float]) -> bool:
    """Whether one of these codes is among the column's other values, or right beside them."""
    is_code = np.isin(column, codes)
    others = column[~is_code & ~np.isnan(column)]
    if not len(others):
        return True
    reach = max(1, np.ptp(others) / 4)
    return bool(
        np.any(np.abs(column[is_code] - column[is_code].clip(others.min(), others.max())) <= reach)
    )


def _written(codes: Sequence[float | str]) -> str:
    words = ", ".join(code if isinstance(code, str) else f"{code:.8g}" for code in codes)
    return f"[{words}]" if len(codes) > 1 else "none" if words == ONLY else words
