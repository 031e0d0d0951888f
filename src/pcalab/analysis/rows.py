"""Which rows are judged, in what order, and how they hang together."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcalab.core.fit import pca
from pcalab.tables.dates import as_times
from pcalab.tables.meaning.vocabulary import SUBJECT, hint_of
from pcalab.tables.numerals import DATE
from pcalab.tables.table import Role, Table
from pcalab.trust.dependence import (
    FEWEST_GROUPS,
    Dependence,
    drift,
    group_means,
    likeness,
)
from pcalab.trust.guards import distinct_rows

NO_GROUP = "none"
# Chosen: subjects repeat if they are at most this share of the rows.
REPEATING = 0.95
# Chosen: classes are at most so many, with at least so many rows each; and so many leading
# components are looked at for drift within them.
MOST_CLASSES, FEWEST_IN_CLASS, LEADING = 9, 3, 3
# Chosen: the file's order is kept if its neighbours are more alike than the dates' by this much.
MORE_ALIKE = 0.01
# Orders and groups are compared on about so many cells.
COMPARED_CELLS = 2_000_000


@dataclass(frozen=True)
class Arrangement:
    """What the page says of it."""

    # The column that names repeated subjects, and how many there are. "" is the labels' beginning.
    group: str | None = None
    groups: int = 0
    # The columns of classes by which the rows are merely sorted.
    sorted_by: list[str] = field(default_factory=list)
    by_date: bool = False
    copies: int = 0


def arranged(
    table: Table, filled: np.ndarray, in_sequence: bool, group: str | None
) -> tuple[np.ndarray | slice, Dependence, Arrangement]:
    """The rows to judge, in their order. `filled` is its values, with no gaps."""
    distinct = distinct_rows(table.values)
    rows = np.arange(len(filled)) if distinct is None else distinct
    copies, some = len(filled) - len(rows), _some_columns(filled)
    name, groups = _groups(table, some, group)
    dates = [each[rows] for each in times_of(table) if len(np.unique(each)) > 1]
    sorted_by: list[str] = []
    order = classes = None
    if in_sequence and not any(map(_are_in_order, dates)):
        order = _date_order(some[rows], dates, always=groups is not None)
        if order is None:
            sorted_by, classes = _classes(table, filled, some)
    rows = rows if order is None else rows[order]
    groups, classes = (
        None if each is None else np.unique(each[rows], return_inverse=True)[1]
        for each in (groups, classes)
    )
    count = 0 if groups is None else int(groups.max()) + 1
    return (
        rows if copies or order is not None else slice(None),
        Dependence(in_sequence, groups, classes),
        Arrangement(name, count, sorted_by, order is not None, copies),
    )


def times_of(table: Table) -> list[np.ndarray]:
    return [times for name in table.dates if (times := as_times(table.text(name))) is not None]


def _some_columns(values: np.ndarray) -> np.ndarray:
    some = values[:, :: -(-values.shape[1] // (2 + COMPARED_CELLS // len(values)))]
    return (some - some.mean(axis=0)) / np.maximum(some.std(axis=0), 1e-300)


def _codes(column: pa.Array) -> np.ndarray:
    """Its values numbered from 0. Each blank is a value of its own."""
    if not pa.types.is_floating(column.type):
        column = pc.utf8_lower(pc.utf8_trim_whitespace(column))
        column = pc.if_else(pc.equal(column, ""), None, column)
    codes = column.dictionary_encode().indices.fill_null(-1).to_numpy().astype(int)
    codes[codes < 0] = codes.max() + 1 + np.arange(np.sum(codes < 0))
    return codes


def _groups(
    table: Table, some: np.ndarray, given: str | None
) -> tuple[str | None, np.ndarray | None]:
    """Of several columns that may name subjects, the one whose rows are most alike."""
    if given:
        return (None, None) if given == NO_GROUP else (given, _codes(table.described[given]))

    def inflation(found: tuple[str, np.ndarray]) -> float:
        alike, partners = likeness(some, found[1])
        return partners * float(np.mean(np.square(np.maximum(alike, 0))))

    return max(_subjects(table), key=inflation, default=(None, None))


def _subjects(table: Table) -> Iterator[tuple[str, np.ndarray]]:
    left_out, dates = table.account.left_out, [_codes(table.others[name]) for name in table.dates]
    numbered = [*left_out.get(Role.IDENTIFIER, []), *left_out.get(Role.INDEX, [])]
    for name, column in (table.described | _stems(table)).items():
        is_label = (
            not pa.types.is_floating(column.type) or name in numbered or hint_of(name) == "id"
        )
        if name in table.dates or not (is_label or SUBJECT.fullmatch(name)):
            continue
        sizes = np.bincount(codes := _codes(column))
        if not 1 < len(sizes) <= REPEATING * len(codes):
            continue
        are_many = len(sizes) > MOST_CLASSES and len(codes) ** 2 >= FEWEST_GROUPS * sizes @ sizes
        if (
            (are_many and name not in left_out.get("colour", []))
            # By the column's name, or by their own, as in mouse1 and mouse2.
            or SUBJECT.fullmatch(name or re.sub(r"[\W_]*\d+[\W_]+$", "", column[0].as_py()))
            or any(_is_panel(codes, each) for each in dates)
        ):
            yield name, codes


def _is_panel(codes: np.ndarray, dates: np.ndarray) -> bool:
    """Whether dates repeat, but none within a group."""
    count = dates.max() + 1
    return bool(2 * count <= len(dates) == len(np.unique(codes * count + dates)))


def _stems(table: Table) -> dict[str, pa.Array]:
    """The labels without their final number, as liver_ of liver_2, under the name ""."""
    first = None if table.labels is None else table.labels[0]
    if table.labels is None or not isinstance(first, str) or re.match(DATE, first):
        return {}
    return {"": pc.utf8_rtrim(pa.array(table.labels.astype(str)), "0123456789")}


def _are_in_order(times: np.ndarray) -> bool:
    times = times[~np.isnan(times)]
    return bool(np.all(times[1:] >= times[:-1]) or np.all(times[1:] <= times[:-1]))


def _date_order(some: np.ndarray, dates: list[np.ndarray], always: bool) -> np.ndarray | None:
    def persistence(order: np.ndarray | slice) -> float:
        rows = some[order]
        return float(np.mean(np.square(np.mean(rows[1:] * rows[:-1], axis=0))))

    order = max(
        (np.argsort(times, kind="stable") for times in dates), key=persistence, default=None
    )
    if order is None or always or persistence(slice(None)) < persistence(order) + MORE_ALIKE:
        return order
    return None


def _classes(
    table: Table, filled: np.ndarray, some: np.ndarray
) -> tuple[list[str], np.ndarray | None]:
    """The columns that change only a few times, and the runs between their changes, if nothing
    drifts within those.
    """
    described = table.described | _stems(table)
    columns = {name: _codes(its) for name, its in described.items() if name not in table.dates}
    if len(table.names) < len(filled):
        steady = np.flatnonzero(np.sum(filled[1:] != filled[:-1], axis=0) < MOST_CLASSES)
        columns |= {table.names[place]: filled[:, place] for place in steady}
    names: list[str] = []
    changes = np.zeros(len(filled), bool)
    for name, column in columns.items():
        joint = changes | np.append(False, column[1:] != column[:-1])
        shortest = np.bincount(joint.cumsum()).min()
        if changes.sum() < joint.sum() < MOST_CLASSES and shortest >= FEWEST_IN_CLASS:
            names, changes = [*names, name], joint
    if not names:
        return [], None
    runs = changes.cumsum()
    within = some - group_means(some, runs)
    if within.any() and drift(pca(within, min(LEADING, *within.shape)).scores).any():
        return [], None
    return names, runs
