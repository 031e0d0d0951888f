"""The notes and the summary rows at a table's ends, which are no observations."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from pcalab.tables.cells import Cells
from pcalab.tables.names import matching

TOTAL = r"(grand |sub|col\w* )?(totals?|sums?|summe|gesamt|means?|averages?|avg)"
SUMMARY = re.compile(
    rf"({TOTAL}|all|medians?|m|sd|std?\.? ?(dev\w*\.?)?|standard dev\w*"
    r"|var\w*|min\w*|max\w*|n|count)\W*(\(.*\))?",
    re.I,
)
# The tallies of unassigned reads that HTSeq and STAR put among the genes.
UNASSIGNED = re.compile(
    r"__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)|N_(unmapped|multimapping|noFeature|ambiguous)"
)
MOST_ROWS, JUDGED_COLUMNS = 30, 20


def trim(cells: Cells, is_matrix: bool = False, excluded: Sequence[str] = ()) -> None:
    """A row with a summary's label must also have a summary's values, or else it is refused."""
    start, stop = 0, len(cells.numbers)
    while stop > max(1, len(cells.numbers) - MOST_ROWS) and _is_note(cells, stop - 1):
        stop -= 1
    last = stop
    while stop > max(2, last - MOST_ROWS) and _label(cells, stop - 1, SUMMARY, UNASSIGNED):
        stop -= 1
    while start < min(stop - 2, MOST_ROWS) and _label(cells, start, SUMMARY, UNASSIGNED):
        start += 1
    if not is_matrix:
        body = cells.numbers[start:stop, :JUDGED_COLUMNS]
        if stop == last and _sums_up(body):
            stop -= 1
        # Labelled rows that turn out to be ordinary ones, such as the state SD, join the body.
        while (
            stop < last
            and _label(cells, stop, SUMMARY)
            and _is_ordinary(cells, stop, body, excluded)
        ):
            stop += 1
        while start and _is_ordinary(cells, start - 1, body, excluded):
            start -= 1
    for row in (*range(start), *range(stop, len(cells.numbers))):
        cells.skipped.append(
            " ".join(cells.row_text(row)) or f"{cells.line_word} {cells.lines[row]}"
        )
    cells.keep_rows(start, stop)


def _label(cells: Cells, row: int, *patterns: re.Pattern[str]) -> bool:
    """A matrix's variable may be called Total; then the header names it too."""
    words = cells.row_text(row)[:1]
    square = abs(len(cells.numbers) - len(cells.names)) <= 3 and _names_rows(cells)
    return (
        bool(words)
        and any(each.fullmatch(words[0]) for each in patterns)
        and not (square and words[0] in cells.names)
        and not _recurs(cells, row)
    )


def _recurs(cells: Cells, row: int) -> bool:
    """A label that other rows have too names a group, such as M for male."""
    column = cells.word_columns[np.argmax(cells.word_rows == row)]
    return cells.words_in(column)[1].count(cells.row_text(row)[0]) > 1


def _names_rows(cells: Cells) -> bool:
    return any(word in cells.names for word in cells.row_text(min(1, len(cells.numbers) - 1))[:1])


def _is_note(cells: Cells, row: int) -> bool:
    """Text without numbers, unless it is just the label of a row of gaps."""
    words = cells.row_text(row)
    if not np.isnan(cells.numbers[row]).all() or not 0 < len(words) < 3 or words[0] in cells.names:
        return False
    column = cells.word_columns[np.argmax(cells.word_rows == row)]
    among_labels = 2 * np.sum(cells.word_columns == column) > len(cells.numbers)
    return not among_labels or bool(re.search(r"[:*†.`]|( \S+){2}", words[0]))


def _sums_up(body: np.ndarray) -> bool:
    """Whether the last row is the sum of the others."""
    if len(body) < 5 or (known := ~np.isnan(body[-1]) & (body[-1] != 0)).sum() < 2:
        return False
    columns = (body[:, place] for place in np.flatnonzero(known))
    return all(np.isclose(np.nansum(each[:-1]), each[-1], rtol=1e-4, atol=0) for each in columns)


def _is_ordinary(cells: Cells, row: int, body: np.ndarray, excluded: Sequence[str]) -> bool:
    label, values = cells.row_text(row)[0], cells.numbers[row, :JUDGED_COLUMNS]
    if UNASSIGNED.fullmatch(label):
        return False
    with warnings.catch_warnings(action="ignore"):
        summaries = [
            f(body, axis=0) for f in (np.nansum, np.nanmean, np.nanmedian, np.nanmin, np.nanmax)
        ]
        summaries += [f(body, axis=0, ddof=ddof) for f in (np.nanstd, np.nanvar) for ddof in (0, 1)]
    summaries.append(np.sum(~np.isnan(body), axis=0))
    known = ~np.isnan(values)
    fits = np.isclose(summaries, values, rtol=0.02, atol=0.006)[:, known]
    if not known.any() or fits.mean(axis=1).max() > 0.6:
        return False
    if re.match(rf"{TOTAL}\b", label, re.I) and not matching(excluded, [label]):
        raise ValueError(
            f"{cells.line_word} {cells.lines[row]}: {label!r} is not the sum or mean of the other "
            f"rows; if it is a summary all the same, give exclude: {label}, and if not, rename it"
        )
    return True
