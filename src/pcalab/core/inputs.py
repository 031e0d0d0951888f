"""Turns arguments into float arrays, or says what is wrong with them."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

Names = tuple[Any, ...] | None

# Asymmetry and negative eigenvalues below this share of the matrix's scale are rounding.
MATRIX_TOLERANCE = 1e-6


class NoVariationError(ValueError):
    """Every variable is constant, so no direction has any variance."""


def as_numbers(data: Any, what: str) -> tuple[np.ndarray, Names]:
    """A float64 array, and the column names if `data` is a data frame."""
    names = tuple(data.columns) if hasattr(data, "columns") else None
    if hasattr(data, "iloc") and names is not None:
        for name, dtype in zip(names, data.dtypes, strict=True):
            if dtype.kind not in "fiub":
                raise ValueError(
                    f"column {name!r} of {what} holds {dtype} values, not numbers; "
                    "leave it out or convert it"
                )
        return data.to_numpy(dtype=float, na_value=np.nan), names
    if hasattr(data, "toarray"):
        raise ValueError(
            f"{what} is a sparse matrix, which centring would fill; pass its .toarray()"
        )
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(float), np.nan)
    try:
        array = np.asarray(data)
        if array.dtype.kind not in "fiubO":
            raise TypeError(f"found {array.dtype} values")
        return array.astype(float, copy=False), names
    except (TypeError, ValueError) as error:
        raise ValueError(f"{what} must be a rectangular array of real numbers: {error}") from None


def as_table(data: Any, what: str) -> tuple[np.ndarray, Names]:
    table, names = as_numbers(data, what)
    if table.ndim != 2 or table.shape[1] == 0:
        raise ValueError(f"{what} must be a table of rows and columns, but has shape {table.shape}")
    return table, names


def as_covariance(data: Any, given: Sequence[Any] | None) -> tuple[np.ndarray, Names]:
    """A finite, square and exactly symmetric matrix."""
    matrix, names = as_table(data, "the matrix")
    names = names if given is None else tuple(given)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"a covariance matrix is square, but this has {matrix.shape[0]} rows and "
            f"{matrix.shape[1]} columns"
        )
    require_finite(matrix, names, "the matrix")
    spread = np.sqrt(np.abs(np.diag(matrix)))
    excess = np.abs(matrix - matrix.T) - MATRIX_TOLERANCE * np.outer(spread, spread)
    if excess.max() > 0:
        i, j = divmod(int(excess.argmax()), len(matrix))
        first, second = column_name(i, names), column_name(j, names)
        raise ValueError(
            f"the matrix is not symmetric: row {first}, column {second} is {matrix[i, j]:.10g}, "
            f"but row {second}, column {first} is {matrix[j, i]:.10g}; make them equal"
        )
    return (matrix + matrix.T) / 2, names


def require_finite(table: np.ndarray, names: Names, what: str) -> None:
    bad = ~np.isfinite(table)
    if bad.any():
        row, column = divmod(int(bad.argmax()), table.shape[1])
        found = "a missing value (NaN)" if np.isnan(table[row, column]) else "an infinite value"
        raise ValueError(
            f"{what} has {found} in row {row + 1}, column {column_name(column, names)} "
            f"({bad.sum():,} of {bad.size:,} cells are not finite); drop or fill them first"
        )


def component_count(components: Any, most: int, why: str) -> int:
    if components is None:
        return most
    whole = isinstance(components, Integral) and not isinstance(components, bool)
    if not whole or not 1 <= components <= most:
        raise ValueError(
            f"components must be a whole number from 1 to {most} ({why}), not {components!r}"
        )
    return int(components)


def column_name(index: int, names: Sequence[Any] | None) -> str:
    """The column's name, or its place counted from 1."""
    return repr(names[index]) if names else str(index + 1)
