"""A table of observations: the numbers that an analysis uses, and an account of the rest."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pcalab.tables import cleaning
from pcalab.tables.cells import Cells
from pcalab.tables.gap_codes import handle_codes
from pcalab.tables.matrix import looks_like_matrix
from pcalab.tables.meaning import columns as meaning
from pcalab.tables.meaning.columns import Role
from pcalab.tables.meaning.margins import trim
from pcalab.tables.names import check_patterns, find_name, matching
from pcalab.tables.options import Options
from pcalab.tables.reading import read_cells


@dataclass
class Account:
    """What was read, for the report."""

    sheet: str | None
    skipped_lines: list[str]
    rows_read: int = 0
    # The column that names the file's rows.
    label_column: str | None = None
    # Reason → names. A reason is a role, `excluded`, `not chosen`, `colour`, `constant` or `row`.
    left_out: dict[str, list[str]] = field(default_factory=dict)
    gaps: int = 0
    # The variables with most gaps, and how many each has.
    gappy: list[tuple[str, int]] = field(default_factory=list)
    rows_dropped: int = 0

    def leave_out(self, reason: str, name: str) -> None:
        self.left_out.setdefault(str(reason), []).append(name)


@dataclass
class Observations:
    values: np.ndarray
    names: list[str]
    # All the file's columns.
    header: list[str]
    account: Account
    # Each row's place among those read, from 0.
    rows: np.ndarray
    # Each row's label, if the file has any, and what the labels are called.
    labels: np.ndarray | None = None
    label_name: str = ""
    # Columns that describe the rows, as text: those with dates, and the one that was asked for.
    annotations: dict[str, np.ndarray] = field(default_factory=dict)
    dates: list[str] = field(default_factory=list)
    wanted: str | None = None

    def keep_rows(self, places: np.ndarray) -> None:
        self.values, self.rows = cleaning.take(self.values, places, axis=0), self.rows[places]
        self.labels = None if self.labels is None else self.labels[places]
        self.annotations = {name: text[places] for name, text in self.annotations.items()}

    def drop_columns(self, dropped: np.ndarray, reason: str) -> None:
        for column in np.flatnonzero(dropped):
            self.account.leave_out(reason, self.names[column])
        kept = np.flatnonzero(~dropped)
        self.values = cleaning.take(self.values, kept, axis=1)
        self.names = [self.names[column] for column in kept]


def read_observations(
    source: Path | list[list[str]], options: Options, wanted: str | None = None
) -> Observations:
    """`wanted` names a column that describes the rows, such as one to colour by."""
    cells = read_cells(source, options)
    trim(cells, excluded=options.exclude)
    if looks_like_matrix(cells):
        raise ValueError(
            "this is square and symmetric, like a covariance or correlation matrix and unlike a "
            "table of observations; give it as matrix:"
        )
    table, where = (_turned if options.transpose else _upright)(cells, options, wanted)
    del cells  # a large table must not be held twice
    table.account.rows_read = len(table.values)
    cleaning.check_values(table.values, where)
    handle_codes(table.values, table.names, options, where)
    cleaning.check_transformable(table.values, options.transform, where)
    _handle_gaps(table, options.missing)
    if len(table.values) < 2:
        raise ValueError("found only one row of numbers; PCA needs at least 2 observations")
    cleaning.transform(table.values, options.transform)
    table.drop_columns(cleaning.constant(table.values), "constant")
    if not table.names:
        raise ValueError("every column of numbers is constant, so there is nothing to analyse")
    return table


def _upright(
    cells: Cells, options: Options, wanted: str | None, further_names: list[str] | None = None
) -> tuple[Observations, cleaning.Where]:
    roles = meaning.roles(cells)
    header = meaning.column_names(cells, roles)
    label = meaning.label_column(cells, roles)
    labels = None if label is None else cells.text(label)
    check_patterns("columns", options.columns, header + (further_names or []))
    if options.exclude:
        check_patterns(
            "exclude",
            options.exclude,
            header + (further_names or [*([] if labels is None else labels)]),
        )
    account = Account(cells.sheet, cells.skipped)
    aside = find_name(wanted, header) if wanted else None
    columns = _chosen_columns(cells, header, roles, options, aside, account)
    names, values = [header[c] for c in columns], cleaning.take(cells.numbers, columns, axis=1)
    table = Observations(values, names, header, account, np.arange(len(values)))
    if label is not None:
        table.labels, table.label_name = labels, cells.names[label]
        account.label_column = header[label]
    table.dates = [name for name, role in zip(header, roles, strict=True) if role == Role.DATE]
    table.wanted = None if aside is None else header[aside]
    for name in filter(None, [*table.dates, table.wanted]):
        table.annotations[name] = cells.text(header.index(name))
    # A name that is no column's may be a row's, such as an outlier's.
    rows = [name for name in options.exclude if not further_names and not matching([name], header)]
    if rows and labels is not None:
        excluded = list(matching(rows, list(labels)))
        account.left_out["row"] = list(labels[excluded])
        table.keep_rows(np.delete(table.rows, excluded))
    lines, word = cells.lines[table.rows], cells.line_word
    return table, lambda row, column: f"{word} {lines[row]}, column {names[column]!r}"


def _turned(
    cells: Cells, options: Options, wanted: str | None
) -> tuple[Observations, cleaning.Where]:
    """A pattern may name the file's columns, which are observations, or its rows."""
    label = meaning.label_column(cells, meaning.roles(cells), least_distinct=0.3)
    names = meaning.distinct(
        [""] * len(cells.numbers) if label is None else list(cells.text(label)), "V"
    )
    file, where = _upright(cells, options, None, names)
    kept = _by_patterns(names, options, file.account)
    values = cleaning.take(file.values, kept, axis=0).T
    table = Observations(
        values, [names[row] for row in kept], [], file.account, np.arange(len(values))
    )
    table.labels = np.array(file.names, object) if any(cells.names) else None
    if table.labels is not None and all(map(meaning.DATE.fullmatch, file.names)):
        table.dates, table.annotations = ["date"], {"date": table.labels}
    return table, lambda row, column: where(kept[column], row)


def _by_patterns(names: list[str], options: Options, account: Account) -> list[int]:
    chosen, excluded = matching(options.columns, names), matching(options.exclude, names)
    for place, name in enumerate(names):
        if place in excluded or (chosen and place not in chosen):
            account.leave_out("excluded" if place in excluded else "not chosen", name)
    kept = [place for place in chosen or range(len(names)) if place not in excluded]
    if not kept:
        raise ValueError("exclude: leaves nothing to analyse")
    return kept


def _chosen_columns(
    cells: Cells,
    names: list[str],
    roles: list[Role],
    options: Options,
    aside: int | None,
    account: Account,
) -> list[int]:
    outright = {place for place, named in matching(options.columns, names).items() if named}
    wordy, columns = set(np.unique(cells.word_columns).tolist()), []
    for column in _by_patterns(names, options, account):
        role = roles[column]
        if column == aside and column not in outright:
            account.leave_out("colour", names[column])
        elif role == Role.MIXED or (column in outright and column in wordy):
            cure = (
                ", list it under missing_values: if it marks a gap, or leave the column out with "
                "exclude:"
            )
            raise meaning.stray_word(cells, column, cure)
        elif role == Role.VARIABLE or (column in outright and role != Role.EMPTY):
            columns.append(column)
        elif cells.names[column] or role != Role.EMPTY:
            account.leave_out(role, names[column])
    if not columns:
        listed = ", ".join(repr(name[:40]) for name in names[:6])
        raise ValueError(
            f"found no column of numbers to analyse among {listed}; if the cells were split "
            "wrongly, give delimiter: or decimal:"
        )
    return columns


def _handle_gaps(table: Observations, how: str) -> None:
    account, gaps = table.account, np.isnan(table.values).sum(axis=0)
    table.drop_columns(gaps == len(table.values), Role.EMPTY)
    gaps = gaps[gaps < len(table.values)]
    account.gaps = int(gaps.sum())
    worst = np.argsort(-gaps, kind="stable")[:5]
    account.gappy = [(table.names[column], int(gaps[column])) for column in worst if gaps[column]]
    if account.gaps:
        table.keep_rows(np.flatnonzero(cleaning.fill_gaps(table.values, how, account.gappy)))
        account.rows_dropped = account.rows_read - len(table.rows)
