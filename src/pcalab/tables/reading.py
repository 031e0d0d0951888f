"""From a file to a table: what is clear is done and recorded, and what is not becomes a doubt."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from pcalab.tables import questions, trimming
from pcalab.tables.cells import Cells, blank, take
from pcalab.tables.doubts import added
from pcalab.tables.formats import read_cells
from pcalab.tables.matrix import looks_like_matrix
from pcalab.tables.meaning.columns import NUMERIC, label_column, roles
from pcalab.tables.meaning.margins import starts_with_axis
from pcalab.tables.names import check_patterns, distinct, find_name, matching, unmatched
from pcalab.tables.options import EVERY_COLUMN, Options
from pcalab.tables.reshaping import key_columns, pivoted, turned
from pcalab.tables.table import Account, Role, Table
from pcalab.tables.text import Readable

# With `transpose`, the column that names the variables may repeat, as the names of genes do.
DISTINCT_VARIABLE_NAMES = 0.3
# The columns that describe the rows and are no variables, each with its use, such as `colour`.
Aside = dict[str, str]


def read_table(source: Readable, options: Options, aside: Aside) -> Table:
    if options.pivot and (codes := options.missing_values.get(options.pivot.values)):
        others = {k: its for k, its in options.missing_values.items() if k != options.pivot.values}
        options = replace(options, missing_values=added(others, {EVERY_COLUMN: codes}))
    cells = read_cells(source, options)
    doubted = trimming.trim_text(cells, options)
    if looks_like_matrix(cells):
        raise ValueError(
            "this is square and symmetric, like a covariance or correlation matrix and unlike a "
            "table of observations; give it as matrix:"
        )
    doubted += trimming.trim_odd_ends(cells, options)
    cells.doubts += questions.about_rows(cells, doubted, options)
    account = Account(cells.sheet, {}, cells.line_word)
    for each in sorted(cells.skipped):
        account.skipped.setdefault(each.reason, []).append(each)
    if cells.excluded:
        account.left_out["row"] = cells.excluded
    shaped = _pivoted if options.pivot else _transposed if options.transpose else _upright
    table = shaped(cells, options, aside, account)
    del cells  # a large table must not be held twice
    account.rows_read = len(table.values)
    by_column = {key: its for key, its in options.missing_values.items() if key != EVERY_COLUMN}
    check_patterns("missing_values", list(by_column), [*table.names, *table.others])
    for pattern, codes in by_column.items():
        for column in matching([pattern], table.names):
            blank(table.values[:, column], codes)
    table.doubts += questions.about_codes(table, options)
    return table


def _upright(cells: Cells, options: Options, aside: Aside, account: Account) -> Table:
    found = roles(cells)
    label, header = label_column(cells, found), _header(cells, found)
    check_patterns("columns", options.columns, header)
    naming = label_column(cells, found, distinct=0) if label is None and options.exclude else label
    labels = None if naming is None else cells.text(naming)
    if excluded := _excluded_rows(labels, header, options, account):
        cells.drop(excluded)
        labels, found = np.delete(np.asarray(labels), excluded), roles(cells)
    table = _chosen(cells, found, header, options, aside, account)
    if label is not None:
        table.labels, table.label_name = labels, cells.names[label]
        account.label_column = header[label]
    table.doubts += questions.about_long_format(table, options)
    return table


def _transposed(cells: Cells, options: Options, aside: Aside, account: Account) -> Table:
    """A pattern may name the file's columns, which are observations, or its rows."""
    found = roles(cells)
    numeric = [column for column, role in enumerate(found) if role in NUMERIC]
    if starts_with_axis(cells.numbers, numeric):
        found[numeric[0]] = Role.INDEX
    label, header = label_column(cells, found, DISTINCT_VARIABLE_NAMES), _header(cells, found)
    names = distinct([""] * len(cells.lines) if label is None else list(cells.text(label)), "V")
    for key in ("columns", "exclude"):
        check_patterns(key, getattr(options, key), header + names + cells.excluded)
    account.label_column = None if label is None else header[label]
    table = turned(_chosen(cells, found, header, options, {}, account), names, any(cells.names))
    table.doubts += questions.about_observations(trimming.trim_observations(table, options))
    _keep_variables(table, options, aside)
    table.doubts += questions.about_classes(table, options)
    for side in ([header[column] for column in numeric if found[column] in NUMERIC], names):
        questions.keep_all(table.doubts, side, options)
    return table


def _pivoted(cells: Cells, options: Options, aside: Aside, account: Account) -> Table:
    """Patterns name the columns and rows of the wide table."""
    assert options.pivot
    header = _header(cells, found := roles(cells))
    rows, columns, values = key_columns(options.pivot, header)
    only_values = replace(options, columns=[header[values]], exclude=[])
    long = _chosen(cells, found, header, only_values, {}, replace(account, left_out={}))
    long.account = account
    keys = {header[column]: cells.text(column) for column in (*rows, columns)}
    table = pivoted(long, keys)
    check_patterns("columns", options.columns, [*table.names, *np.asarray(table.labels)])
    if excluded := _excluded_rows(table.labels, table.names + header, options, account):
        table.keep_rows(np.delete(table.rows, excluded))
    table.doubts += questions.about_observations(trimming.trim_observations(table, options))
    _keep_variables(table, options, aside)
    return table


def _chosen(
    cells: Cells,
    found: list[Role],
    header: list[str],
    options: Options,
    aside: Aside,
    account: Account,
) -> Table:
    """The columns to analyse as the table's variables, and all the rest as its other columns."""
    outright = {place for place, named in matching(options.columns, header).items() if named}
    uses, columns = _uses(aside, header), []
    for column in _by_patterns(header, options, account):
        role = found[column]
        if column in uses and column not in outright:
            account.leave_out(uses[column], header[column])
        elif role in NUMERIC or (column in outright and role != Role.EMPTY):
            columns.append(column)
        elif cells.names[column] or role != Role.EMPTY:
            account.leave_out(role, header[column])
    questions.check_split(cells, found, header, options, has_numbers=bool(columns))
    rest = sorted({*range(len(header))} - ({*columns} - {*uses}))
    lines, word = cells.lines, cells.line_word
    unsure = [header[c] for c in columns if found[c] == Role.UNSURE and c not in outright]
    return Table(
        take(cells.numbers, columns, axis=1),
        [header[column] for column in columns],
        {header[column]: cells.column(column) for column in rest},
        account,
        lambda row, name: f"{word} {lines[row]}" + (f", column {name!r}" if name else ""),
        dates=[header[column] for column in rest if found[column] == Role.DATE],
        doubts=[
            *cells.doubts,
            *questions.about_words(cells, header, columns, options),
            *questions.about_units(cells, header, columns),
            *questions.about_roles(unsure),
        ],
    )


def _keep_variables(table: Table, options: Options, aside: Aside) -> None:
    kept = _by_patterns(table.names, options, table.account)
    uses = _uses(aside, table.names)
    for place, use in uses.items():
        table.others[table.names[place]] = pa.array(table.values[:, place].copy(), from_pandas=True)
        table.account.leave_out(use, table.names[place])
    table.keep_columns([each for each in kept if each not in uses])


def _uses(aside: Aside, names: list[str]) -> dict[int, str]:
    places = {find_name(name, names): use for name, use in aside.items()}
    return {place: use for place, use in places.items() if place is not None}


def _by_patterns(names: list[str], options: Options, account: Account) -> list[int]:
    chosen, excluded = matching(options.columns, names), matching(options.exclude, names)
    for place, name in enumerate(names):
        if place in excluded or (chosen and place not in chosen):
            account.leave_out("excluded" if place in excluded else "not chosen", name)
    kept = [place for place in chosen or range(len(names)) if place not in excluded]
    if not kept:
        raise ValueError("exclude: leaves nothing to analyse")
    return kept


def _excluded_rows(
    labels: np.ndarray | None, columns: list[str], options: Options, account: Account
) -> list[int]:
    """A name in `exclude` that is no column's may be a row's, such as an outlier's."""
    if not (patterns := unmatched(options.exclude, columns)):
        return []
    names = [] if labels is None else list(labels)
    check_patterns("exclude", patterns, columns + names + account.left_out.get("row", []))
    levels = list(dict.fromkeys(names))
    wanted = {levels[place] for place in matching(patterns, levels)}
    rows = [row for row, name in enumerate(names) if name in wanted]
    account.left_out.setdefault("row", []).extend(names[row] for row in rows)
    return rows


def _header(cells: Cells, found: list[Role]) -> list[str]:
    """Variables without a name are V1, V2 and so on; other such columns go by their place."""
    names, variables = list(cells.names), 0
    for place, role in enumerate(found):
        variables += role in NUMERIC
        names[place] = names[place] or (
            f"V{variables}" if role in NUMERIC else f"column {place + 1}"
        )
    return distinct(names, "V")
