"""Numbers and dates as people write them."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

GAPS = ["", ".", "na", "n/a", "#n/a", "nan", "<na>", "null", "n.a."]
SPACES = " '’\xa0\u202f"
# How many cells of a block are looked at to tell the decimal mark, and rows to tell a wrong one.
MARK_SAMPLE, SLIP_SAMPLE = 2000, 50


def _pattern(decimal: str, thousands: str) -> str:
    grouped = (
        rf"[1-9][0-9]{{0,2}}(?:(?:[{thousands}{SPACES}][0-9]{{3}})+|(?:,[0-9]{{2}})+,[0-9]{{3}})"
    )
    digits = rf"(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return rf"^[-+−–]?(?:{digits})(?:[eE][-+−]?[0-9]+)?$"


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
NUMERAL = "|".join(PATTERNS.values())
# A number with a currency before it, or a percent sign, currency or unit after it.
WITH_UNIT = (
    r"^(?P<sign>[-−+]?)(?P<currency>[$€£¥]?)\pZ?(?P<number>[-−]?[\d.,'\pZ]*\d)"
    r"(?P<unit>\pZ?[%$€£¥]|\pZ\pL\S{0,9}|\pZ?°[CF]?|)$"
)
# Such as <0.5, (1,200), 4.9K, 45.2 p, 65.7 ± 0.1 or 1 - Disagree.
NEARLY_A_NUMBER = r"^\W{0,3}[.,]?\d+([.,]\d+)*(\W{0,3}|[kKMB]| \S{1,10}| ([-–=(]|or ).*| ?±.*)$"
UNDETECTED = r"(?i:^[<>]|^(n\.?d\.?|bdl|t|trace)$|lo[dq]$)"
DATE = (
    r"^(\d{4}-\d\d|\d{1,4}[-/.](\d\d?|[A-Za-z]{3})[-/.]\d{1,4}"
    r"|(\d\d? )?[A-Za-z]{3,9}\.?( \d\d?,?)? \d{4})([ T]\d\d?:\d\d.*)?$"
)
_PLAIN = r"^-?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?$"
_SWAP_MARKS = bytes.maketrans(b".,", b",.")


def tidy(text: str) -> str:
    """One spelling for each letter and space, and no control characters."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    text = re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b]", "", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return _mask(pc.match_substring_regex(cells, pattern))


def last_digit(values: np.ndarray) -> np.ndarray:
    """What each number's last printed digit is worth: 0.01 for 2.25, and 1 for 300."""
    scaled = values[..., None] * 10.0 ** np.arange(8)
    is_whole = abs(scaled - scaled.round()) <= 1e-9 * abs(scaled)
    return np.where(is_whole.any(axis=-1), 10.0 ** -is_whole.argmax(axis=-1), 1e-7 * abs(values))


def bytes_of(cells: pa.Array) -> tuple[np.ndarray, bytes]:
    """Where each cell starts and the last ends, and the text of them all."""
    _, offsets, data = cells.buffers()
    offsets = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    return offsets - offsets[0], data[offsets[0] : offsets[-1]].to_pybytes() if data else b""


class NumberReader:
    """Reads cells in bulk. The first that tell the decimal mark settle it for the whole file."""

    def __init__(self, mark: str | None, gap_words: Iterable[str] = ()) -> None:
        self.mark = mark
        self._gaps = pa.array([*GAPS, *map(str.lower, gap_words)])
        # A cell such as 1,234, by the mark in it, read before anything told what that mark means.
        self.ambiguous: dict[str, str] = {}

    def are_gaps(self, cells: pa.Array) -> np.ndarray:
        return _mask(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(cells)), self._gaps))

    def read(
        self, cells: pa.Array, plain_columns: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The values, NaN where there is none, and the places of the cells that hold words.

        Plain numbers such as -1.5 are converted many times as fast as the rest. `plain_columns`
        says for which cells of a row that is worth trying, and is kept up to date.
        """
        offsets, text = bytes_of(cells)
        if b" " in text:
            offsets, text = bytes_of(cells := pc.utf8_trim_whitespace(cells))
        for part in (cells[: MARK_SAMPLE // 4], cells):
            if self.mark is None and (b"." in text or b"," in text):
                self._settle_mark(part)
        plain_columns = np.ones(1, dtype=bool) if plain_columns is None else plain_columns
        filled = offsets[1:] > offsets[:-1]
        last_bytes = np.frombuffer(text or b" ", np.uint8).take(offsets[1:] - 1)
        ends_in_digit = filled & (last_bytes >= ord("0")) & (last_bytes <= ord("9"))
        plain = ends_in_digit.reshape(-1, len(plain_columns)) & plain_columns
        text = text.translate(_SWAP_MARKS) if self.mark == "," else text
        try:
            values = _floats(_masked(offsets, text, plain))
        except pa.ArrowInvalid:
            fits = matches(_masked(offsets, text, plain), _PLAIN).reshape(plain.shape)
            plain_columns &= (fits == plain).all(axis=0)
            values = _floats(_masked(offsets, text, plain := fits))
        if not len(others := np.flatnonzero(filled & ~plain.ravel())):
            return values, others
        kinds = cells.take(others).dictionary_encode()
        kind_values, kind_is_word = self._read_any(kinds.dictionary)
        values[others] = kind_values[kinds.indices]
        words = others[kind_is_word[kinds.indices]]
        is_grouped = matches(kinds.dictionary, r"^-?\d{1,3}[.,]\d{3}$") & (abs(kind_values) >= 1000)
        if is_grouped.any():
            slips = _slips(values.reshape(plain.shape), others[is_grouped[kinds.indices]])
            values[slips] = np.nan
            words = np.sort(np.append(words, slips))
        return values, words

    def _read_any(self, cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        cells = pc.utf8_trim_whitespace(cells)
        if not bytes_of(cells)[1].isascii():
            # Full-width digits become ordinary ones; a footnote's ² must not.
            unusual = matches(cells, r"[^ -~]") & ~matches(cells, r"\p{No}")
            usual = pc.utf8_normalize(cells.filter(unusual), "NFKC")
            cells = pc.replace_with_mask(cells, pa.array(unusual), usual)
        is_gap = self.are_gaps(cells)
        fits = matches(cells, PATTERNS[self.mark or "."]) & ~is_gap
        digits = cells.filter(fits)
        digits = pc.replace_substring_regex(
            digits, f"[{SPACES}+{'.' if self.mark == ',' else ','}]", ""
        )
        digits = pc.replace_substring_regex(pc.replace_substring(digits, ",", "."), "[−–]", "-")
        values = np.full(len(cells), np.nan)
        values[fits] = _floats(digits)
        return values, ~fits & ~is_gap

    def _settle_mark(self, cells: pa.Array) -> None:
        offsets, text = bytes_of(cells)
        marks = np.flatnonzero(np.frombuffer(text.replace(b",", b"."), np.uint8) == ord("."))
        marks = marks[:: 1 + len(marks) // MARK_SAMPLE]
        marked = pc.utf8_trim_whitespace(cells.take(np.searchsorted(offsets, marks, "right") - 1))
        point, comma = (matches(marked, pattern) for pattern in PATTERNS.values())
        if (point != comma).any():
            self.mark = "." if point.sum() >= comma.sum() else ","
        for cell in marked.filter(point)[:100].to_pylist() if self.mark is None else []:
            self.ambiguous.setdefault("," if "," in cell else ".", cell)


def _slips(values: np.ndarray, grouped: np.ndarray) -> np.ndarray:
    """Of the places of cells such as 6,319, those among numbers such as 2.251."""
    columns, column = np.unique(grouped % values.shape[1], return_inverse=True)
    sample = values[:SLIP_SAMPLE, columns]
    are_alike = (last_digit(sample) == 0.001) & (abs(sample) < 1000)
    return grouped[(are_alike.mean(axis=0) > 0.5)[column]]


def _masked(offsets: np.ndarray, text: bytes, kept: np.ndarray) -> pa.Array:
    """The cells, with all but those kept made null. No text is copied."""
    buffers = np.packbits(kept, axis=None, bitorder="little"), offsets, text
    return pa.Array.from_buffers(pa.string(), kept.size, list(map(pa.py_buffer, buffers)))


def _floats(cells: pa.Array) -> np.ndarray:
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _mask(booleans: pa.Array) -> np.ndarray:
    return booleans.fill_null(False).to_numpy(zero_copy_only=False, writable=True)
