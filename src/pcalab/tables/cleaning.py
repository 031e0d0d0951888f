"""Checks, fills and transforms a table's numbers, in place."""

from collections.abc import Callable, Sequence

import numpy as np

# Names the cell at a row and column for a message.
Where = Callable[[int, int], str]

LARGEST = 1e140


def take(values: np.ndarray, places: Sequence[int] | np.ndarray, axis: int) -> np.ndarray:
    """Without a copy where the places are one run."""
    if len(places) and np.all(np.diff(places) == 1):
        run = slice(places[0], places[-1] + 1)
        return values[:, run] if axis else values[run]
    return values[:, places] if axis else values[places]


def check_values(values: np.ndarray, where: Where) -> None:
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    for column in np.flatnonzero(np.fmax(highest, -lowest) > LARGEST)[:1].tolist():
        row = int(np.nanargmax(np.abs(values[:, column])))
        raise ValueError(
            f"{where(row, column)}: found {values[row, column]:g}, which is too large; correct it"
        )


def fill_gaps(values: np.ndarray, how: str, gappy: list[tuple[str, int]]) -> np.ndarray:
    """Returns which rows are complete afterwards."""
    gaps = np.isnan(values)
    for place in np.flatnonzero(gaps.any(axis=0)) if how != "drop_rows" else []:
        column, gap = values[:, place], gaps[:, place]
        if how == "mean":
            column[gap] = column[~gap].mean()
        else:
            column[:] = column[np.maximum.accumulate(np.where(gap, 0, np.arange(len(gap))))]
        gap[:] = np.isnan(column)
    complete = ~gaps.any(axis=1)
    if 2 * complete.sum() < len(complete):
        worst = ", ".join(f"{name!r} ({count:,})" for name, count in gappy[:3])
        raise ValueError(
            f"dropping the rows with gaps would leave {complete.sum():,} of {len(complete):,}; "
            f"most gaps are in {worst}. Leave such columns out with exclude:, or fill the gaps "
            "with missing: mean"
            + (" or, for a time series, missing: forward_fill" if how == "drop_rows" else "")
        )
    return complete


def check_transformable(values: np.ndarray, how: str | None, where: Where) -> None:
    if how is None:
        return
    bad = values <= 0 if how == "log" else values < 0
    if bad.any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        needs = "positive numbers; for counts, use log_cpm" if how == "log" else "counts from 0"
        raise ValueError(
            f"{where(int(row), int(column))}: found {values[row, column]:g}, but transform: {how} "
            f"needs {needs}"
        )
    if how == "log_cpm" and (empty := np.flatnonzero(np.all(values == 0, axis=1))).size:
        raise ValueError(
            f"{where(empty[0], 0)}: this observation has no counts at all; leave it out"
        )


def transform(values: np.ndarray, how: str | None) -> None:
    """`log` is natural; `log_cpm` is log₂(1 + counts per million of the row's total)."""
    if how == "log":
        np.log(values, out=values)
    elif how == "log_cpm":
        values *= 1e6 / np.maximum(values.sum(axis=1, keepdims=True), 1e-300)
        values += 1
        np.log2(values, out=values)


def constant(values: np.ndarray) -> np.ndarray:
    """Which columns vary by no more than rounding."""
    lowest, highest = values.min(axis=0), values.max(axis=0)
    return highest - lowest <= 1e-13 * np.abs(highest)
