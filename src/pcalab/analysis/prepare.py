"""Deals with a table's gaps, transforms it and leaves out what is constant, all in place."""

from dataclasses import replace

import numpy as np

from pcalab.analysis.imputing import one_completion
from pcalab.tables.cells import count_gaps, extremes, row_chunks
from pcalab.tables.doubts import Cure, Doubt, InDoubt, listed
from pcalab.tables.options import Options
from pcalab.tables.table import Table

LARGEST = 1e140
# Gaps may cost this share of the rows, or with `drop_columns` of the variables.
MOST_LOST = 0.5
# So small a share of the rows can go without biasing the rest, and so `auto` drops them.
HARMLESS_LOSS = 0.05
NAMED_GAPPY, MOST_EXCLUDED = 5, 12
SHARING_PASSES = 10


def prepare(
    table: Table, options: Options, missing: str | None, transform: str | None, judged: bool
) -> None:
    """Raises InDoubt with all the table's doubts, if it has any.

    If the table is to be `judged`, its gaps stay known: in `unfilled`, or with `impute` as NaN.
    """
    gaps = count_gaps(table.values)
    table.drop_columns(gaps == len(table.values), "empty")
    if (gaps := gaps[gaps < len(table.values)]).any():
        # A column that never varies must cost no rows.
        is_idle = (gaps > 0) & (np.ptp(extremes(table.values), axis=0) == 0)
        is_idle &= ~np.isin(table.names, [name for doubt in table.doubts for name in doubt.columns])
        table.drop_columns(is_idle, "constant")
        gaps = gaps[~is_idle]
    missing = missing or ("auto" if judged else _cheaper_way(table, gaps, options.transpose))
    if missing == "auto" and gaps.any():
        missing = _automatic_way(table, gaps)
        gaps = count_gaps(table.values)
    if doubts := _with_gap_doubts(table, missing) if gaps.any() else table.doubts:
        raise InDoubt(doubts, options)
    _check_transformable(table, transform)
    if gaps.any():
        if judged and _may_bias(table.values, missing):
            table.unfilled = table.with_values(table.values.copy())
            table.unfilled.keep_rows(np.flatnonzero(~_lost_rows(table.values, "impute")))
        _handle_gaps(table, gaps, missing)
    if len(table.values) < 2:
        raise ValueError("found only one row of numbers; PCA needs at least 2 observations")
    for each in filter(None, (table, table.unfilled)):
        _transform(each.values, transform)
        _check_size_of_numbers(each)
    lowest, highest = extremes(table.values)
    is_constant = highest - lowest <= 1e-13 * np.abs(highest)
    table.drop_columns(is_constant, "constant")
    if not table.names:
        raise ValueError("every column of numbers is constant, so there is nothing to analyse")
    if table.unfilled:
        table.unfilled.keep_columns(np.flatnonzero(~is_constant))
    if missing == "impute" and not judged:
        table.values = one_completion(table.values)


def _check_size_of_numbers(table: Table) -> None:
    lowest, highest = extremes(table.values)
    for column in np.flatnonzero(np.maximum(highest, -lowest) > LARGEST)[:1].tolist():
        row = int(np.nanargmax(np.abs(table.values[:, column])))
        found = table.values[row, column]
        raise ValueError(
            f"{table.where(row, column)}: found {found:g}, which is too large; correct it"
        )


def check_several_variables(names: list[str], left_out: dict[str, list[str]]) -> None:
    if len(names) < 2:
        others = "; ".join(f"{listed(its)} ({reason})" for reason, its in left_out.items())
        raise ValueError(
            f"found only one variable, {names[0]!r}, and PCA needs at least 2"
            + (f". Left out: {others}" if others else "")
        )


def _cheaper_way(table: Table, gaps: np.ndarray, transposed: bool) -> str:
    """A transposed table has few observations and many variables, so those may go instead."""
    if transposed and gaps.any() and np.mean(gaps > 0) <= np.mean(_lost_rows(table.values)):
        return "drop_columns"
    return "drop_rows"


def _automatic_way(table: Table, gaps: np.ndarray) -> str:
    """It leaves out the columns that are more than half empty, if it comes to imputing."""
    is_sparse = gaps > len(table.values) / 2
    if _lost_rows(table.values).mean() <= HARMLESS_LOSS or np.sum(~is_sparse) < 2:
        return "drop_rows"
    if not table.doubts:
        table.drop_columns(is_sparse, "sparse")
    return "impute"


def _may_bias(values: np.ndarray, missing: str) -> bool:
    if missing == "drop_rows":
        is_partial = _lost_rows(values) & ~_lost_rows(values, "impute")
        return bool(is_partial.mean() > HARMLESS_LOSS)
    return missing in ("mean", "forward_fill")


def _lost_rows(values: np.ndarray, missing: str = "drop_rows") -> np.ndarray:
    if missing == "forward_fill":
        return np.arange(len(values)) < np.isnan(values).argmin(axis=0).max(initial=0)
    is_lost = np.all if missing == "impute" else np.any
    return np.concatenate([is_lost(np.isnan(rows), axis=1) for rows in row_chunks(values)])


def _loss(values: np.ndarray, missing: str) -> str:
    """What this way with gaps would leave, if that is too little."""
    if missing in ("mean", "impute") or not values.size:
        return ""
    what = "columns" if missing == "drop_columns" else "rows"
    lost = count_gaps(values) > 0 if what == "columns" else _lost_rows(values, missing)
    if lost.mean() <= MOST_LOST and not (lost.any() and np.sum(~lost) < 2):
        return ""
    return f"dropping the {what} with gaps would leave {np.sum(~lost):,} of {len(lost):,}"


def _with_gap_doubts(table: Table, missing: str) -> list[Doubt]:
    if not (loss := _loss(table.values, missing)):
        return table.doubts
    is_sure = ~np.isin(table.names, [name for doubt in table.doubts for name in doubt.columns])
    if table.doubts and not _loss(table.values[:, is_sure], missing):
        return list(map(_filling_gaps, table.doubts))
    gaps = count_gaps(table.values)
    order = np.argsort(-gaps, kind="stable")
    worst = ", ".join(f"{table.names[c]!r} ({gaps[c]:,})" for c in order[:3] if gaps[c])
    cures: dict[str, Cure] = {}
    for count in range(1, min(MOST_EXCLUDED, len(order) - 2) + 1):
        if not _loss(table.values[:, order[count:]], missing):
            cures["to leave the worst out"] = {"exclude": [table.names[c] for c in order[:count]]}
            break
    for case, way in [
        ("to use only complete columns", "drop_columns"),
        ("to use only complete rows", "drop_rows"),
        ("to fill the gaps from the other columns", "impute"),
        ("in a time series", "forward_fill"),
    ]:
        if not _loss(table.values, way):
            cures[case] = {"missing": way}
    return [*table.doubts, Doubt(f"{loss}; most gaps are in {worst}", cures)]


def _filling_gaps(doubt: Doubt) -> Doubt:
    """For cells that would make too many gaps to drop: declaring them must fill them too."""
    cures = {
        case: cure | {"missing": "impute"} if case == doubt.gap_case else cure
        for case, cure in doubt.cures.items()
    }
    return replace(doubt, cures=cures)


def _handle_gaps(table: Table, gaps: np.ndarray, missing: str) -> None:
    account, values = table.account, table.values
    account.gaps, account.missing = int(gaps.sum()), missing
    worst = np.argsort(-gaps, kind="stable")[:NAMED_GAPPY]
    account.gappy = [(table.names[column], int(gaps[column])) for column in worst if gaps[column]]
    if missing == "drop_columns":
        table.drop_columns(gaps > 0, "gaps")
        return
    for place in np.flatnonzero(gaps) if missing in ("mean", "forward_fill") else []:
        column = values[:, place]
        gap = np.isnan(column)
        if missing == "mean":
            column[gap] = column[~gap].mean()
        else:
            column[:] = column[np.maximum.accumulate(np.where(gap, 0, np.arange(len(gap))))]
    lost = _lost_rows(values, "impute" if missing == "impute" else "drop_rows")
    account.rows_dropped = int(lost.sum())
    account.first_dropped = [table.where(row) for row in np.flatnonzero(lost)[:NAMED_GAPPY]]
    table.keep_rows(np.flatnonzero(~lost))


def _check_transformable(table: Table, how: str | None) -> None:
    if how is None:
        return
    values = table.values
    bad = values <= 0 if how == "log" else values < 0
    if bad.any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        needs = "positive numbers; for counts, use log_cpm" if how == "log" else "counts from 0"
        raise ValueError(
            f"{table.where(int(row), int(column))}: found {values[row, column]:g}, but transform: "
            f"{how} needs {needs}"
        )
    if how == "log_cpm" and (empty := np.flatnonzero(np.all(values == 0, axis=1))).size:
        raise ValueError(
            f"{table.where(empty[0])}: this observation has no counts at all; leave it out"
        )


def _transform(values: np.ndarray, how: str | None) -> None:
    """`log` is natural; `log_cpm` is log₂(1 + counts per million of the row's total)."""
    if how == "log":
        np.log(values, out=values)
    elif how == "log_cpm":
        values *= 1e6 / np.maximum(_totals(values)[:, None], 1e-300)
        values += 1
        np.log2(values, out=values)


def _totals(counts: np.ndarray) -> np.ndarray:
    """Each row's. A gap counts for its column's usual share, or a large one would shift the row."""
    if not np.isnan(totals := counts.sum(axis=1)).any():
        return totals
    known = ~np.isnan(counts)
    totals = seen = np.sum(counts, axis=1, where=known)
    sums = np.sum(counts, axis=0, where=known)
    for _ in range(SHARING_PASSES):
        shares = sums / np.maximum(totals @ known, 1e-300)
        totals = seen * shares.sum() / np.maximum(known @ shares, 1e-300)
    return totals
