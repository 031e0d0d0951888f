"""Which rows are statistics of the other rows, such as totals or means."""

import warnings
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pcalab.tables.cells import count_gaps, row_chunks
from pcalab.tables.meaning.vocabulary import IN_SUBTOTAL, named
from pcalab.tables.numerals import last_digit, matches

# A row of totals or means may have something else in some columns, such as a ratio.
LINEAR, PARTIAL_CHANCE = ("sum", "mean"), 1e-7
MOST_ROWS = 15
# How seldom a real row may fit as well: to be left out, to be asked about, and labelled M or SD.
CLEAR_CHANCE, SUSPECT_CHANCE, LABELLED_CHANCE = 1e-5, 1e-4, 0.01
# No evidence: a cell that this share of real rows fits too, or one as coarse as 0, 1 or 0.04.
COMMON, FEWEST_UNITS = 0.2, 5
# A total, or a statistic with its label, may be off by this share, if worked out before rounding.
ROUNDING = 0.02
# Chances come from a sample. In a long table, any other lone statistic needs its label.
SAMPLED_ROWS, LONG_TABLE = 2000, 20_000
NONE, SUSPECT, CLEAR = range(3)


class Match(NamedTuple):
    evidence: int = NONE
    is_named: bool = False
    # The share of the row's numbers that fit the statistic.
    fit: float = 0.0
    statistic: str = ""


def last_summaries(values: np.ndarray, labels: list[str | None]) -> dict[int, tuple[bool, str]]:
    """By place from the end, as `labels` are: whether a row is clearly one, and what it is."""
    edge, tried = values[::-1][: max(0, min(len(labels), len(values) - 2))], {}
    with _quietly():
        for depth in _likely_depths(values, edge, labels):
            known = _statistics(body := values[:-depth])
            tried[depth] = [_match(edge[row], labels[row], body, known) for row in range(depth)]
    # A real row may fit by chance, so the innermost must be clear, or else all must fit.
    blocks = [block for block in reversed(tried.values()) if block[-1].evidence == CLEAR]
    blocks += [
        block
        for block in tried.values()
        if all(each.fit == 1 for each in block)
        and (max(block).evidence == CLEAR or sum(each.is_named for each in block) > 1)
    ]
    found = {
        row: (False, f"{'may be' if each.fit else 'is not'} the {each.statistic} of the others")
        for block in tried.values()
        for row, each in enumerate(block)
        if each.evidence and (each.is_named or all(outer.fit == 1 for outer in block[:row]))
        # Among labels that recur, such as Good and Poor, Average is one more.
        if each.fit or each.statistic != "mean" or None not in labels
    }
    block = blocks[0] if blocks else []
    is_clear = all(each.evidence == CLEAR or each.fit == 1 for each in block)
    for row, each in enumerate(block):
        seems = found[row][1] if row in found else "stands among summaries"
        found[row] = is_clear, f"the {each.statistic} of the others" if is_clear else seems
    return found


def subtotals(values: np.ndarray, rows: np.ndarray, words: pa.Array) -> list[int]:
    """The rows with a word such as Total, if most runs of rows between them add up to one."""
    marked = np.unique(rows[matches(words, IN_SUBTOTAL)]).tolist()
    runs = [(a + 1, b) for a, b in pairwise([-1, *marked, len(values)]) if marked and b > a + 2]

    def add_up(start: int, stop: int) -> bool:
        beside = [values[row] for row in (start - 1, stop) if 0 <= row < len(values)]
        known = _statistics(body := values[start:stop])
        found = [_match(row, name, body, known) for row in beside for name in LINEAR]
        return any(each.evidence == CLEAR and each.is_named for each in found)

    with _quietly():
        fit = [add_up(*run) for run in runs[:MOST_ROWS]]
    return marked if 2 * sum(fit) >= len(fit) > 0 else []


def _quietly() -> warnings.catch_warnings:
    """The statistics of a column that is all gaps are gaps, and no fault."""
    return warnings.catch_warnings(action="ignore", category=RuntimeWarning)


def _likely_depths(values: np.ndarray, edge: np.ndarray, labels: list[str | None]) -> list[int]:
    """How many rows may be summaries: one, all up to a label, or some with a sum or mean."""
    sums = sum(np.nansum(rows, 0) for rows in row_chunks(values)) - np.nancumsum(edge, 0)
    means = sums / (len(values) - count_gaps(values) - np.cumsum(~np.isnan(edge), 0))
    errors = np.fmin(abs(sums[:, None] - edge), abs(means[:, None] - edge))
    fits = np.sum(errors <= last_digit(edge) / 2 + ROUNDING * abs(edge), axis=2)
    likely = np.tril(2 * fits > np.sum(~np.isnan(edge), axis=1)).any(axis=1)
    likely &= np.cumsum(_are_fine(edge).sum(axis=1) > 1) > 0
    likely[:1] |= len(values) <= LONG_TABLE
    return [row + 1 for row in range(len(edge)) if likely[row] or named(labels[row])[0]]


def _statistics(body: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """From one sort, which is faster than NumPy's functions that skip gaps."""
    ordered = np.sort(np.ascontiguousarray(body.T))
    count = np.count_nonzero(known := ~np.isnan(ordered), axis=1)
    total = ordered.sum(axis=1, where=known)
    squares = np.square(ordered - (total / count)[:, None]).sum(axis=1, where=known)
    found = [("sum", total), ("mean", total / count), ("count", count)]
    for share, name in enumerate(["minimum", "quartile", "median", "quartile", "maximum"]):
        place, columns = share * (count - 1) / 4, np.arange(len(count))
        low, high = (ordered[columns, end(place).astype(int)] for end in (np.floor, np.ceil))
        found.append((name, low + place % 1 * (high - low)))
    for variance in (squares / (count - 1), squares / count):
        found += [("standard deviation", np.sqrt(variance)), ("variance", variance)]
        found.append(("standard error", np.sqrt(variance / count)))
    return found


def _match(
    row: np.ndarray, label: str | None, body: np.ndarray, known: list[tuple[str, np.ndarray]]
) -> Match:
    (meant, plainly), digit, size = named(label), last_digit(row), abs(row)
    found = [Match(SUSPECT, True, 0.0, meant) if plainly else Match()]
    for name, statistic in known if label is not None else []:
        slack = np.fmin(ROUNDING * size, np.sqrt(len(body)) * digit) if name == "sum" else 0
        slack = ROUNDING * size if name == meant else slack + 1e-6 * size
        fits = (errors := abs(statistic - row)) <= digit / 2 + slack
        if (fit := fits.sum() / np.sum(~np.isnan(row))) > 0.5 or (name == "sum" and fits.sum() > 1):
            chance = _chance(name, row[fits], errors[fits], body[:, fits])
            by_label = name == meant and ((plainly and fit == 1) or chance < LABELLED_CHANCE)
            is_clear = by_label or (fit == 1 and chance < CLEAR_CHANCE)
            is_likely = chance < (SUSPECT_CHANCE if fit == 1 else PARTIAL_CHANCE * (name in LINEAR))
            evidence = CLEAR if is_clear else SUSPECT if is_likely or name == meant else NONE
            found.append(Match(evidence, name == meant, fit, name))
    return max(found)


def _chance(name: str, row: np.ndarray, errors: np.ndarray, body: np.ndarray) -> float:
    """Roughly how likely a real row is to come as close to this statistic in all these columns."""
    if not (is_fine := _are_fine(row)).any():
        return 1.0
    sample = body[:: 1 + len(body) // SAMPLED_ROWS]
    distances, widths = abs(sample - row), np.maximum(last_digit(row), 2 * errors)
    if (near := distances <= widths / 2).all(axis=1).any():
        return 1.0
    # A column that follows the earlier ones is little new evidence.
    centred = np.nan_to_num(sample - np.nanmean(sample, axis=0))
    triangle = np.linalg.qr(np.vstack([centred, np.zeros((len(row), len(row)))]), mode="r")
    own_share = np.nan_to_num(abs(np.diag(triangle)) / np.linalg.norm(centred, axis=0))
    # A quarter of the rows lie within `reach` on either side, which gives their density there.
    nearest, quarter = np.nanquantile(distances, [0, 0.25], axis=0)
    reach = np.maximum(own_share * quarter, nearest)
    chances = np.maximum(near.mean(axis=0), 0.25 * widths / (2 * reach))
    telling = (chances <= COMMON) & is_fine
    if name in ("minimum", "maximum"):
        telling &= (errors == 0) & (near.sum(axis=0) <= 1)
    # The count is the same in every column, so a second one adds no evidence.
    return float((np.min if name == "count" else np.prod)(chances[telling], initial=1))


def _are_fine(values: np.ndarray) -> np.ndarray:
    return abs(values) >= FEWEST_UNITS * last_digit(values)
