"""Numbers as people write them."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

GAPS = ["", ".", "NA", "N/A", "#N/A", "NaN", "<NA>", "NULL", "n.a."]
SPACES = " '’\xa0\u202f"


def _pattern(decimal: str, thousands: str) -> str:
    grouped = (
        rf"[1-9][0-9]{{0,2}}(?:(?:[{thousands}{SPACES}][0-9]{{3}})+|(?:,[0-9]{{2}})+,[0-9]{{3}})"
    )
    digits = rf"(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return rf"^[-+−–]?(?:{digits})(?:[eE][-+−]?[0-9]+)?$"


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
# A number with a currency before it, or a percent sign, currency or unit after it.
WITH_UNIT = re.compile(r"([-−]?)([$€£¥]?) ?([-−]?[\d.,' ]*\d)( ?[%$€£¥]| [^\W\d]\S{0,9}| ?°[CF]?)?")
_EITHER = re.compile("|".join(PATTERNS.values()))
_GAP_WORDS = {gap.casefold() for gap in GAPS}


def tidy(text: str) -> str:
    """One spelling for each letter and space, and no control characters."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    text = re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b]", "", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def is_gap(cell: str) -> bool:
    return cell.casefold() in _GAP_WORDS


def looks_numeric(cell: str) -> bool:
    found = WITH_UNIT.fullmatch(cell)
    return bool(_EITHER.match(found[3] if found else cell))


class NumberReader:
    """Reads cells in bulk. The first that tell the decimal mark settle it for the whole file."""

    def __init__(self, mark: str | None, delimiter: str, gaps: Iterable[str] = ()) -> None:
        self.mark, self._delimiter = mark, delimiter
        spellings = (str, str.lower, str.upper, str.title)
        self._gaps = pa.array([spell(gap) for gap in (*GAPS, *gaps) for spell in spellings])
        # A cell such as 1,234, read before anything told which mark it has.
        self.doubtful: str | None = None

    def read(self, cells: pa.Array, expect_words: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The values, NaN where there is none, and which cells hold a word instead."""
        cells = pc.utf8_trim_whitespace(cells)
        cells = pc.if_else(pc.is_in(cells, self._gaps), None, cells)
        if self.mark is None:
            self._settle_mark(cells)
        mark = self.mark or "."
        if not expect_words and (values := _plain_numbers(cells, mark)) is not None:
            return values, np.zeros(len(values), dtype=bool)
        cells = pc.utf8_normalize(cells, "NFKC")
        fits = pc.match_substring_regex(cells, PATTERNS[mark])
        grouping = f"[{SPACES}+{',' if mark == '.' else '.'}]"
        digits = pc.replace_substring_regex(pc.if_else(fits, cells, None), grouping, "")
        digits = pc.replace_substring_regex(pc.replace_substring(digits, ",", "."), "[−–]", "-")
        values = _floats(digits)
        words = _mask(pc.invert(fits)) | np.isinf(values)
        return np.where(words, np.nan, values), words

    def _settle_mark(self, cells: pa.Array) -> None:
        marked = cells.filter(pc.or_(*(pc.match_substring(cells, mark) for mark in PATTERNS)))
        point, comma = (_mask(pc.match_substring_regex(marked, each)) for each in PATTERNS.values())
        if (point != comma).any():
            self.mark = "." if point.sum() >= comma.sum() else ","
        if not self.doubtful and self._delimiter != "," and self.mark is None:
            either = [
                each
                for each in marked.filter(point)[:1000].to_pylist()
                if "," in each or self._delimiter == ";"
            ]
            self.doubtful = either[0] if either else None

    def check_no_doubt(self) -> None:
        if self.doubtful and self.mark != ".":
            raise ValueError(
                f"cannot tell whether {self.doubtful!r} has a decimal mark or a thousands "
                "separator; say which the decimal mark is, with decimal: '.' or decimal: ','"
            )


def _plain_numbers(cells: pa.Array, mark: str) -> np.ndarray | None:
    """For the usual block of plain numbers, which needs no pattern matched against each cell."""
    if mark == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        values = _floats(cells)
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(values).any() else values


def _floats(cells: pa.Array) -> np.ndarray:
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _mask(booleans: pa.Array) -> np.ndarray:
    return booleans.fill_null(False).to_numpy(zero_copy_only=False)
