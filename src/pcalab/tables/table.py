"""A table as it was read: its numbers with their gaps, its other columns, and an account."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pyarrow as pa

from pcalab.tables.cells import Skipped, as_text, take
from pcalab.tables.doubts import Doubt


class Role(StrEnum):
    VARIABLE = "variable"
    EMPTY = "empty"
    TEXT = "text"
    DATE = "date"
    INDEX = "index"
    IDENTIFIER = "identifier"
    BOOKKEEPING = "bookkeeping"
    # Its name or its values hint that it is no variable, but do not settle it.
    UNSURE = "unsure"


@dataclass
class Account:
    """What was done with the file, for the report."""

    sheet: str | None
    # The lines that are no observations, by reason.
    skipped: dict[str, list[Skipped]]
    line_word: str
    rows_read: int = 0
    # The column that names the file's rows.
    label_column: str | None = None
    # Reason → names. A reason is a role, `excluded`, `not chosen`, `colour`, `group`, `constant`,
    # `gaps`, `sparse`, `summary`, `pivot` or `row`.
    left_out: dict[str, list[str]] = field(default_factory=dict)
    gaps: int = 0
    # The variables with most gaps, and how many each has.
    gappy: list[tuple[str, int]] = field(default_factory=list)
    # What was done about the gaps; how many rows that cost, and where the first of them are.
    missing: str = ""
    rows_dropped: int = 0
    first_dropped: list[str] = field(default_factory=list)

    def leave_out(self, reason: str, name: str) -> None:
        self.left_out.setdefault(str(reason), []).append(name)


@dataclass
class Table:
    # Observations in rows, with NaN for a gap.
    values: np.ndarray
    names: list[str]
    # The columns that are no variables, as numbers or as text.
    others: dict[str, pa.Array]
    account: Account
    # Names the place in the file of a row from `rows`, and of a variable there if one is given.
    locate: Callable[[int, str | None], str]
    # Each row's label, if the file has any, and what the labels are called.
    labels: np.ndarray | None = None
    label_name: str = ""
    # Which of `others` hold dates.
    dates: list[str] = field(default_factory=list)
    # The numbers must not be used while there are any.
    doubts: list[Doubt] = field(default_factory=list)
    # The columns of a sheet that was joined to it.
    metadata: dict[str, pa.Array] = field(default_factory=dict)
    # The same table with its gaps, if filling or dropping them may have biased this one.
    unfilled: "Table | None" = None
    # Each row's place among those read, from 0.
    rows: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.rows = np.arange(len(self.values))

    @classmethod
    def of_numbers(cls, values: np.ndarray) -> "Table":
        names = [f"V{column}" for column in range(1, values.shape[1] + 1)]
        return cls(values, names, {}, Account(None, {}, "row"), lambda row, _: f"row {row + 1}")

    @property
    def described(self) -> dict[str, pa.Array]:
        """All that is known of the rows, apart from the variables."""
        return self.others | {k: its for k, its in self.metadata.items() if k not in self.others}

    def where(self, row: int, column: int | None = None) -> str:
        return self.locate(self.rows[row], None if column is None else self.names[column])

    def text(self, name: str) -> np.ndarray:
        return as_text(self.described[name])

    def columns(self, places: list[int] | np.ndarray) -> np.ndarray:
        return take(self.values, places, axis=1)

    def with_values(self, values: np.ndarray) -> "Table":
        other = copy(self)
        other.values = values
        return other

    def keep_rows(self, places: np.ndarray) -> None:
        self.values, self.rows = take(self.values, places, axis=0), self.rows[places]
        self.labels = None if self.labels is None else self.labels[places]
        self.others = {name: column.take(places) for name, column in self.others.items()}

    def keep_columns(self, places: list[int] | np.ndarray) -> None:
        self.values = self.columns(places)
        self.names = [self.names[column] for column in places]

    def drop_columns(self, dropped: np.ndarray, reason: str) -> None:
        for column in np.flatnonzero(dropped):
            self.account.leave_out(reason, self.names[column])
        if dropped.any():
            self.keep_columns(np.flatnonzero(~dropped))
