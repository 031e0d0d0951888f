"""A column of dates as times, for an axis."""

import warnings

import numpy as np


def as_times(text: np.ndarray) -> np.ndarray | None:
    """datetime64, or plain numbers such as years. None unless most rows have one.

    01/02/2024 is read whichever way puts the rows in order; if that does not decide, None.
    """
    import pandas as pd

    column = pd.Series(text).replace("", None)
    numbers = pd.to_numeric(column, errors="coerce")
    if numbers.count() == column.count() and not numbers.dropna().between(19000101, 21001231).all():
        readings = [numbers]
    else:
        orders = [False] if column.dropna().str.match(r"\d{4}").mean() > 0.5 else [False, True]
        with warnings.catch_warnings(action="ignore"):
            parsed = [pd.to_datetime(column, errors="coerce", utc=True, dayfirst=o) for o in orders]
        readings = [each.dt.tz_localize(None) for each in parsed]
    most = max(len(column) / 2, *(each.count() for each in readings))
    readings = [each for each in readings if each.count() == most]
    if len(readings) == 2 and not readings[0].equals(readings[1]):
        readings = [each for each in readings if each.dropna().is_monotonic_increasing]
        if len(readings) != 1:
            return None
    return readings[0].to_numpy() if readings else None


def suit_an_axis(times: np.ndarray) -> bool:
    """Whether the rows have one time each."""
    return not np.isnan(times).any() and len(np.unique(times)) >= 0.9 * len(times)
