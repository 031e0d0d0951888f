"""Which columns are variables, and which name the rows. A name only supports what values show."""

import re
from collections import Counter

import numpy as np

from pcalab.tables.cells import Cells
from pcalab.tables.meaning.gap_codes import SCALE_LEVELS
from pcalab.tables.meaning.keys import FEWEST, MOSTLY, in_runs, numeric_role
from pcalab.tables.meaning.vocabulary import BOOKKEEPING, GAP_LIKE, hint_of
from pcalab.tables.numerals import DATE, NEARLY_A_NUMBER, NUMERAL, matches
from pcalab.tables.table import Role

FRACTION, PADDED = r"^\W*\d+[.,]\d", r"^0\d{3,}$"
# A column has at most so many words for a gap. Words below this share of it are strays.
MOST_GAP_WORDS, STRAY_SHARE = 5, 0.1
# In a wide table, only so many columns at the left and at the right may be no variables.
LEFT_COLUMNS, RIGHT_COLUMNS = 500, 20
# Words looked at in a column; the share of labels that must differ, and their usual length at most.
SAMPLED, DISTINCT_LABELS, LONGEST_LABEL = 200, 0.9, 60


NUMERIC = (Role.VARIABLE, Role.UNSURE)


def roles(cells: Cells) -> list[Role]:
    """One for each column. A variable may have stray words among its numbers."""
    (numbers, words), names = cells.counts(), cells.names
    judged = [*range(len(names))[:LEFT_COLUMNS], *range(len(names))[-RIGHT_COLUMNS:]]
    hints = {column: hint_of(names[column]) for column in judged}
    added = [its for sign, its in BOOKKEEPING.items() if set(sign.split()).issubset(names)]
    # Nameless columns before the first name are a saved index, however many levels it has.
    first_named = next((column for column, hint in hints.items() if hint != "nameless"), 0)
    first = max(first_named, int(np.argmax(numbers > words)))
    # A word that stands among the numbers of several columns marks a gap.
    strays = (cells.words.in_column(c)[1] for c in np.flatnonzero(numbers * words)[:SAMPLED])
    uses = Counter(word for its in strays for word in its[:SAMPLED].unique().to_pylist())
    found: list[Role] = []
    for column, name in enumerate(names):
        role = Role.VARIABLE if numbers[column] else Role.EMPTY
        if added and re.fullmatch("|".join(added), name):
            role = Role.BOOKKEEPING
        elif column in cells.category_columns:
            role = Role.TEXT
        elif words[column]:
            role = _role_with_words(cells, column, hints.get(column), uses)
        elif numbers[column] and column in hints:
            is_padded = column in cells.written and matches(cells.written[column][:SAMPLED], PADDED)
            hint = hints[column] or ("padded" if np.any(is_padded) else None)
            hint = hint or ("after date" if Role.DATE in found[-2:] else None)
            role = numeric_role(name.lower(), hint, cells.numbers[:, column], column <= first)
        is_index = column < first_named or column in cells.index_columns
        found.append(Role.INDEX if is_index and role in (*NUMERIC, Role.IDENTIFIER) else role)
    return found


def _role_with_words(cells: Cells, column: int, hint: str | None, uses: Counter[str]) -> Role:
    words, values = cells.words.in_column(column)[1], cells.numbers[:, column]
    sample, values = words[:SAMPLED], values[~np.isnan(values)]
    share, is_whole = len(words) / (len(words) + len(values)), not np.any(values % 1)
    if share > 0.5 and matches(sample, DATE).mean() > 0.5:
        return Role.DATE
    if hint in ("id", "postcode") and is_whole:
        return Role.IDENTIFIER
    if not len(levels := np.unique(values)):
        are_amounts = matches(sample, NEARLY_A_NUMBER) & matches(sample, FRACTION)
        return Role.VARIABLE if np.mean(are_amounts | matches(sample, NUMERAL)) > 0.5 else Role.TEXT
    is_shared = np.array([uses[word] > 1 for word in sample.to_pylist()])
    is_stray = matches(sample, f"{NEARLY_A_NUMBER}|{GAP_LIKE}") | is_shared
    kinds = sample.unique()
    if is_stray.mean() >= 0.5 or matches(kinds, NEARLY_A_NUMBER).mean() >= 0.5:
        return Role.VARIABLE
    # Levels such as 4, f and r, or names of which some are numbers; but no ratings with a gap.
    is_category = len(levels) <= min(SCALE_LEVELS, (len(values) + 1) / 2)
    is_rating = levels[-1] >= FEWEST and len(levels) > 2 and np.all(np.diff(levels) == 1)
    is_varied = len(kinds) > MOST_GAP_WORDS
    least = STRAY_SHARE if (is_whole or is_category) and not is_rating else 0.5
    is_text = is_varied and share > least
    is_text |= is_category and share > (MOSTLY if is_rating else least)
    are_serial = len(levels) > SCALE_LEVELS and in_runs(values) and matches(sample, r"\d").all()
    return Role.TEXT if is_text or are_serial else Role.VARIABLE


def label_column(cells: Cells, found: list[Role], distinct: float = DISTINCT_LABELS) -> int | None:
    """The column that best names the rows: one that is no variable, and seldom repeats."""
    order = [Role.IDENTIFIER, Role.TEXT, Role.DATE, Role.INDEX]
    columns = [column for column, role in enumerate(found) if role in order][:RIGHT_COLUMNS]

    def rank(column: int) -> tuple[bool, bool, int]:
        """A postcode tells where a row is from, and names it only for want of anything better."""
        is_later = column != columns[0] or found[column] == Role.INDEX
        return hint_of(cells.names[column]) == "postcode", is_later, order.index(found[column])

    for column in sorted(columns, key=rank):
        labels = cells.column(column, as_written=True)
        length = np.median([len(str(each)) for each in labels[:SAMPLED].to_pylist()])
        if length <= LONGEST_LABEL and len(labels.unique()) >= distinct * len(labels):
            return column
    return None


def class_variables(values: np.ndarray, names: list[str]) -> list[int]:
    """In a transposed table, the first variables if they sort the observations into groups."""
    most, levels = min(SCALE_LEVELS, len(values) / 2), map(np.unique, values.T[:SAMPLED])
    coarse = [1 < len(its) <= most and not np.any(its % 1) for its in levels]
    leading = [*coarse, False].index(False)
    stand_out = sum(coarse) == leading < len(coarse) / 2
    return [each for each in range(leading) if stand_out or hint_of(names[each]) == "group"]
