"""A column of dates as times, for an axis."""

import warnings

import numpy as np


def as_times(text: np.ndarray) -> np.ndarray | None:
    """datetime64, or plain numbers such as years. None unless the rows have one time each.

    01/02/2024 is read whichever way puts the rows in order; if that does not decide, None.
    """
    import pandas as pd

    column = pd.Series(text)
    numbers = pd.to_numeric(column, errors="coerce")
    if numbers.notna().all() and not numbers.between(19000101, 21001231).all():
        readings = [numbers]
    else:
        orders = [False] if column.str.match(r"\d{4}").all() else [False, True]
        with warnings.catch_warnings(action="ignore"):
            readings = [
                pd.to_datetime(column, errors="coerce", utc=True, dayfirst=order).dt.tz_localize(
                    None
                )
                for order in orders
            ]
    readings = [
        each for each in readings if each.notna().all() and each.nunique() >= 0.9 * len(each)
    ]
    if len(readings) == 2 and not readings[0].equals(readings[1]):
        readings = [each for each in readings if each.is_monotonic_increasing]
        if len(readings) != 1:
            return None
    return readings[0].to_numpy() if readings else None
