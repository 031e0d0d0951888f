"""Finds numbers that stand for a gap, such as -99, so that they are not analysed as values."""

from collections.abc import Callable, Sequence

import numpy as np

# One of these is suspect on its own. The others are common values too, and must be repeated.
CLASSIC = [-9, -99, -999, -9999, -99999, -99.9, -999.9, 99, 999, 9999, 99999]
_LONG = [10**digits - less for digits in range(2, 8) for less in (1, 2, 3, 4)]
_LONG += [int(digit * length) for digit in "78" for length in range(2, 7)]
CODES = np.array([*CLASSIC, *_LONG, *np.negative(_LONG), 7, 8, 9, -1, -7, -8])
MOST_IN_A_COLUMN, FEWEST_OTHERS = 4, 8


def check_for_codes(
    values: np.ndarray, where: Callable[[int, int], str], known: Sequence[float | str]
) -> None:
    """`known` codes are gaps already, and are only repeated in the advice."""
    coded: dict[int, list[float]] = {}
    for sign, ends in [(-1, np.fmin.reduce(values)), (1, np.fmax.reduce(values))]:
        suspects = np.flatnonzero(np.isin(ends, CODES)).tolist()
        found = {each: codes for each in suspects if (codes := _codes_at(values[:, each], sign))}
        if found and not (sign > 0 and _may_be_chance(values, len(found))):
            coded |= {each: coded.get(each, []) + codes for each, codes in found.items()}
    if not coded:
        return
    column, codes = min(coded), sorted({code for codes in coded.values() for code in codes})
    row = int(np.isin(values[:, column], coded[column]).argmax())
    raise ValueError(
        f"{where(row, column)}: found {values[row, column]:.8g}, far from the column's other "
        "values, like a code for a gap; if it is one, give "
        f"missing_values: {_written([*known, *codes])}, and if it is a measurement, "
        f"missing_values: {_written([*known, 'none'])}"
    )


def _codes_at(column: np.ndarray, sign: int) -> list[float]:
    """The codes beyond an empty stretch at the column's upper end, or with sign −1 its lower."""
    opposite = (sign * column < -10) & np.isin(column, CODES)
    levels, counts = np.unique(sign * column[~np.isnan(column) & ~opposite], return_counts=True)
    for size in range(min(MOST_IN_A_COLUMN, len(levels) - 2), 0, -1):
        others, codes = levels[:-size], sign * levels[-size:]
        if counts[:-size].sum() < FEWEST_OTHERS or not np.isin(codes, CODES).all():
            continue
        gap, span, repeats = levels[-size] - others[-1], np.ptp(others), counts[-size:].sum()
        if abs(codes[0]) < 10:
            # Off a rating scale, as 8 is from 1 to 5.
            apart = repeats >= 5 and gap > 1 and levels[-1] > 0 and np.all(np.diff(others) == 1)
        else:
            apart = repeats >= 3 and gap > max(span / 2, abs(codes[0]) / 4)
        # A negative code is less likely to be real, unless it is a small one among other negatives.
        doubt = 1 if sign < 0 and (codes[0] < -9 or others[-1] <= 0) else 3
        if apart or (np.isin(codes, CLASSIC).any() and gap > doubt * span):
            return codes.tolist()
    return []


def _may_be_chance(values: np.ndarray, coded: int) -> bool:
    """Counts have stray large values, and among many columns a few of those look like codes."""
    sample = values[:, :: 1 + values.shape[1] // 2000]
    levels = (np.unique(column[~np.isnan(column)]) for column in sample.T)
    strays = np.mean([len(each) > 2 and each[-1] - each[-2] > np.ptp(each[:-1]) for each in levels])
    counts = values.shape[1] > 200 and np.nanmin(sample) == 0 and not np.any(sample % 1 > 0)
    return bool(coded < values.shape[1] * (strays / 10 + counts / 100))


def _written(codes: Sequence[float | str]) -> str:
    words = ", ".join(code if isinstance(code, str) else f"{code:.8g}" for code in codes)
    return words if len(codes) == 1 else f"[{words}]"
