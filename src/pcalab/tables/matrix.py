"""A covariance or correlation matrix, given whole or as either triangle."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from pcalab.tables.cells import Cells
from pcalab.tables.doubts import Doubt, InDoubt, added
from pcalab.tables.formats import read_cells
from pcalab.tables.meaning.vocabulary import named
from pcalab.tables.names import check_patterns, distinct, matching
from pcalab.tables.numerals import matches
from pcalab.tables.options import EVERY_COLUMN, MAX_MATRIX_VARIABLES, Options
from pcalab.tables.questions import about_rows, stray_word
from pcalab.tables.text import InMemory
from pcalab.tables.trimming import check_lengths, trim_text

# What printed triangles have on their diagonal, or in place of the other half.
DASHES = ["-", "--", "–", "—"]


@dataclass(frozen=True, eq=False)
class Matrix:
    names: list[str]
    values: np.ndarray
    # The labels of the rows below it that were left out, such as M and SD.
    summaries: tuple[str, ...] = ()

    def chosen(self, options: Options) -> "Matrix":
        for key in ("columns", "exclude"):
            check_patterns(key, getattr(options, key), self.names)
        excluded = matching(options.exclude, self.names)
        wanted = matching(options.columns, self.names) or range(len(self.names))
        if not (kept := [place for place in wanted if place not in excluded]):
            raise ValueError("exclude: leaves nothing to analyse")
        names = [self.names[place] for place in kept]
        return replace(self, names=names, values=self.values[np.ix_(kept, kept)])


def looks_like_matrix(cells: Cells) -> bool:
    count, width = cells.numbers.shape
    if not (1 < count <= MAX_MATRIX_VARIABLES and count <= width <= count + 3):
        return False
    without_dashes = cells.words.filter(~matches(cells.words.text, f"^({'|'.join(DASHES)})$"))
    try:
        values = matrix_from(replace(cells, words=without_dashes), diagonal=True).values
    except ValueError:
        return False
    return np.allclose(values, values.T, rtol=1e-3, atol=0)


def read_matrix(
    source: Path | Sequence[Sequence[Any]] | InMemory, given: Options | None = None
) -> Matrix:
    """Without `given`, the user has no options to settle a doubt with."""
    options = given or Options()
    options = replace(options, missing_values=added(options.missing_values, {EVERY_COLUMN: DASHES}))
    try:
        cells = read_cells(source, options)
        if doubts := cells.doubts + about_rows(cells, trim_text(cells, options), options):
            raise InDoubt(doubts, given)
        check_lengths(cells)
        return matrix_from(cells, options.diagonal)
    except InDoubt as error:
        raise InDoubt(error.doubts, given) from None


def matrix_from(cells: Cells, diagonal: bool | None) -> Matrix:
    # Journals print means and standard deviations below the rows that make it square.
    summaries: tuple[str, ...] = ()
    while (last := len(cells.lines) - 1) >= len(cells.names) - 1 and named(cells.label(last))[0]:
        summaries = cells.label(last), *summaries
        cells.drop([last])
    labels, columns = _labels_and_columns(cells)
    header, values = [cells.names[column] for column in columns], cells.numbers[:, columns]
    if len(labels) == len(columns) + 1 > 1 and labels[0] and np.isnan(values[0]).all():
        # A lower triangle without its diagonal has nothing in its last column, so that is cut off.
        header.append(str(len(labels)) if header[0].rstrip(".").isdecimal() else labels[-1])
        values = np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan)
    if len(values) != len(header):
        raise ValueError(
            f"found {len(cells.numbers):,} rows and {len(columns):,} columns of numbers, but a "
            "covariance or correlation matrix is square; if the rows are observations, give the "
            "file as table:"
        )
    if len(columns) > MAX_MATRIX_VARIABLES:
        raise ValueError(
            f"found {len(columns):,} variables; a matrix may have {MAX_MATRIX_VARIABLES:,}"
        )
    names, values = _aligned(labels, header, _right_aligned(values))
    if not labels and not any(header) and _lacks_diagonal(values, diagonal):
        is_lower = np.isnan(values[0, -1])
        values = np.pad(
            values, [(1, 0), (0, 1)] if is_lower else [(0, 1), (1, 0)], constant_values=np.nan
        )
        names = distinct([""] * len(values), "V")
    return Matrix(names, _completed(values, names), summaries)


def _lacks_diagonal(values: np.ndarray, diagonal: bool | None) -> bool:
    """Whether a triangle without names holds only the correlations beside the diagonal."""
    if diagonal is not None:
        return not diagonal and bool(np.isnan(values).any())
    whole = np.where(np.isnan(values), values.T, values)
    is_triangle = np.isnan(values).sum() == len(values) * (len(values) - 1) // 2 > 0
    if not is_triangle or not np.all(abs(whole) <= 1) or np.any(np.diag(whole) == 1):
        return False
    if np.linalg.eigvalsh(whole)[0] < -1e-8:
        return True
    size = len(values)
    finding = (
        f"this triangle may be the covariances of {size} variables, or the correlations of "
        f"{size + 1} without their diagonal; write the whole matrix"
    )
    cures = {"or for correlations": {"diagonal": False}, "for covariances": {"diagonal": True}}
    raise InDoubt([Doubt(finding, cures)], None)


def _labels_and_columns(cells: Cells) -> tuple[list[str], list[int]]:
    count, width = cells.numbers.shape
    numbers, words = cells.counts()
    texts = [column for column in range(width) if words[column] > numbers[column]]
    used = [column for column in range(width) if column not in texts and numbers[column]]
    # Variables may be named by numbers, in the first column as in the header.
    if not texts and len(used) > 1 and any(cells.names):
        first = list(cells.text(used[0]))
        if first == cells.names[-count:] or (len(used) == count + 1 and not cells.names[used[0]]):
            texts = [used.pop(0)]
    labels = list(cells.text(texts[0])) if texts else []
    for column in used:
        if words[column]:
            raise ValueError(stray_word(cells, [column]))
    # Without its diagonal, a triangle has one column with a name and nothing else.
    bare = [c for c in range(width) if cells.names[c] and c not in texts and c not in used]
    return labels, sorted(used + bare[: max(0, count - len(used))])


def _right_aligned(values: np.ndarray) -> np.ndarray:
    """An upper triangle typed with nothing in place of the missing cells leans the wrong way."""
    size = len(values)
    leaning = np.tri(size, dtype=bool)[::-1]
    if size == 1 or not np.array_equal(~np.isnan(values), leaning):
        return values
    upper = np.full_like(values, np.nan)
    upper[np.triu_indices(size)] = values[leaning]
    return upper


def _aligned(
    labels: list[str], header: list[str], values: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The variables' names, and a square array with rows and columns in their order."""
    rows, columns = [name.casefold() for name in labels], [name.casefold() for name in header]
    for given in (labels, header):
        if repeated := [name for name, uses in Counter(given).items() if name and uses > 1]:
            raise ValueError(f"the name {repeated[0]!r} is used twice; give each variable its own")
    numbered = [re.match(r"(\d+)[.)] ", name) for name in labels]
    if all(numbered) and all(name.rstrip(".").isdecimal() for name in header):
        # As journals print it: "2. Anxiety" in the rows, and 2 alone in the header.
        rows, columns = (
            [found[1] for found in numbered if found],
            [name.rstrip(".") for name in header],
        )
    if labels and rows != columns and len(set(rows)) == len(rows):
        if sorted(rows) == sorted(columns):
            return labels, values[:, [columns.index(name) for name in rows]]
        # A printed triangle often drops the diagonal, and with it one row and one column.
        if rows[1:] == columns[:-1] != []:
            return labels + header[-1:], np.pad(values, ((0, 1), (1, 0)), constant_values=np.nan)
        if rows[:-1] == columns[1:] != []:
            return header[:1] + labels, np.pad(values, ((1, 0), (0, 1)), constant_values=np.nan)
    return distinct(labels or header, "V"), values


def _completed(values: np.ndarray, names: list[str]) -> np.ndarray:
    """Mirrors a triangle; correlations without a diagonal get their ones."""
    values = np.where(np.isnan(values), values.T, values)
    if np.isnan(np.diag(values)).all() and not np.any(np.abs(values) > 1):
        np.fill_diagonal(values, 1)
    if np.isnan(values).any():
        row, column = np.argwhere(np.isnan(values))[0]
        raise ValueError(
            f"the entry for {names[row]!r} and {names[column]!r} is missing; "
            "give the whole matrix, or one whole triangle"
        )
    return values
