"""Which row is the header."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcalab.tables.meaning.vocabulary import CORNER
from pcalab.tables.numerals import NUMERAL, WITH_UNIT, NumberReader, matches

# Not #N/A or #DIV/0!, which a spreadsheet puts in a cell.
COMMENT = r"^#($|[^A-Z]|[A-Z/0]*[^A-Z/0!?])"
# A row that fills less than this share of the usual row is a title.
NARROW = 0.7
# A row such as "N, 300" is part of the title if a fuller row of words follows within this many.
TITLE_ROWS = 8
# This many numbers in a row are not in order by chance.
LONG_ORDER = 8
YEARS = (1800, 2100)


def find_header(
    head: pa.Array, width: int, reader: NumberReader, header: bool | None
) -> tuple[int | None, int]:
    """The header's place among the first rows, and that of the first row of the body."""
    head = pc.utf8_trim_whitespace(head)
    text = head.to_numpy(zero_copy_only=False).reshape(-1, width)
    is_number, lower = matches(head, NUMERAL).reshape(text.shape), slice(len(text) // 3, None)
    is_word = ~reader.are_gaps(head).reshape(text.shape) & ~is_number
    # Above a column of plain numbers, "400 nm" is a name.
    has_unit = is_word.copy()
    has_unit[is_word] = matches(head.filter(is_word.ravel()), WITH_UNIT)
    is_number |= has_unit & (has_unit[lower].mean(axis=0) > 0.5)
    is_word &= ~is_number
    numeric = 2 * is_number[lower].sum(axis=0) > is_word[lower].sum(axis=0)
    numbers, words = is_number[:, numeric].sum(axis=1), is_word[:, numeric].sum(axis=1)
    is_comment = matches(pa.array(text[:, 0]), COMMENT) & ((words > 0) | (text[:, 0] == "#"))
    is_data = (numbers > words) & ~is_comment
    first = int(is_data.argmax())
    if header is False:
        return None, first

    filled = (text != "").sum(axis=1)
    usual = int(np.quantile(filled[~is_comment | is_comment.all()], 2 / 3, method="higher"))
    is_wide = filled >= max(min(2, usual), min(usual - 1, NARROW * usual))
    if not numeric.any():
        return int(is_wide.argmax()), int(is_wide.argmax()) + 1
    fullness = filled * (is_wide & (numbers == 0) & (words > 1))
    rows = np.flatnonzero(is_data & is_wide).tolist()
    starts = (row for row in rows if fullness[row : row + TITLE_ROWS + 1].max() <= filled[row])
    start = next(starts, len(text))

    def likeness(row: int) -> tuple[bool, int]:
        """A row of units or of groups has repeats and brackets; prose has too many words."""
        names = {cell for cell in text[row] if cell and cell[0] not in "([-"}
        is_prose = is_comment[row] or len(names) > usual + 1
        return not is_prose, min(len(names) + (not text[row, 0]), usual)

    if above := np.flatnonzero((is_wide & (words > 0))[:start]).tolist():
        place = max(above, key=likeness)
    elif start < len(text) and (header or _numbers_name(text[start:], numeric, is_word[start])):
        place = start
    elif first and words[first - 1] > 1 and "".join(text[first - 1]).isidentifier():
        place = first - 1  # too few names: blanks above an index, or a fault
    else:
        return None, first
    return place, place + 1


def _numbers_name(text: np.ndarray, numeric: np.ndarray, is_word: np.ndarray) -> bool:
    """Whether the first row names the variables by numbers: years, wavelengths, or 0, 1, 2."""
    cells = pa.array(text[:, numeric].ravel(), pa.string())
    values = NumberReader(None).read(cells)[0].reshape(len(text), -1)
    own, below, (corner, *labels) = values[0], values[1:], text[:, 0]
    if labels and ((not corner and all(labels)) or (not numeric[0] and CORNER.fullmatch(corner))):
        return len(set(text[0, numeric])) == len(own)
    if not labels or not in_order(own):
        return False
    has_digit = [bool(re.search(r"\d", label)) for label in text[:, 0]]
    whole, steps = not np.any(own % 1 > 0), np.diff(own)
    if (all(has_digit[1:]) and not has_digit[0]) or (whole and is_word[numeric.argmax()]):
        return True
    even = whole and np.ptp(steps) == 0 and (len(own) > 2 or list(own) in ([0, 1], [1, 2]))
    years = whole and YEARS[0] <= own.min() <= own.max() <= YEARS[1]
    alone = len(own) >= LONG_ORDER and np.mean([in_order(row) for row in below]) < 0.5
    apart = len(below) > LONG_ORDER and np.any(~(below >= own).any(0) | ~(below <= own).any(0))
    unlike = alone or apart or (whole and np.any(below % 1 > 0))
    return bool((even or years or alone) and unlike and np.any(np.diff(below[0]) != steps))


def in_order(row: np.ndarray) -> bool:
    steps = np.diff(row[~np.isnan(row)])
    return len(steps) > 0 and bool(np.all(steps > 0) or np.all(steps < 0))


def aligned_names(names: list[str], lengths: np.ndarray, labels: pa.Array) -> list[str]:
    """The header's cells, lined up with the rows below: their lengths, and their first cells."""
    is_row = ~matches(labels, COMMENT)
    usual = int(np.quantile(lengths[is_row], 0.75, method="higher")) if is_row.any() else 0
    if names[0] == "#" and len(names) > usual:
        return names[1:]  # as NumPy writes it
    if not names[0].startswith("# of"):
        names = [names[0].lstrip("# ") or names[0], *names[1:]]
    labels = labels.filter(is_row)
    are_labels = len(labels.filter(~matches(labels, r"^-?\d*[.,]\d+$")).unique()) == len(labels)
    if usual == len(names) + 1 and are_labels and names[0] and not CORNER.fullmatch(names[0]):
        return ["", *names]  # R writes no name above its row labels
    return names
