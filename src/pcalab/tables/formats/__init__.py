"""Opens a file by its format, and gives its cells."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pcalab.tables.cells import Cells, blank
from pcalab.tables.formats import typed
from pcalab.tables.formats.blocks import blocks_of
from pcalab.tables.formats.delimited import read_text
from pcalab.tables.formats.gathering import gather
from pcalab.tables.formats.workbooks import read_workbook
from pcalab.tables.options import EVERY_COLUMN, Options
from pcalab.tables.text import InMemory, NotText, is_web_page

READERS = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".gz"], read_text),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".parquet", ".pq"], typed.read_parquet),
    **dict.fromkeys([".dta", ".sav", ".zsav"], typed.read_survey),
    ".npy": typed.read_npy,
}
# How a file begins whose name does not tell its format, as at an address such as /download?id=7.
SIGNATURES = {
    b"PK\x03\x04": ".xlsx",
    b"\xd0\xcf\x11\xe0": ".xls",
    b"PAR1": ".parquet",
    b"<stata_dta>": ".dta",
    b"$FL": ".sav",
    b"\x93NUMPY": ".npy",
    b"\x1f\x8b": ".gz",
}
# Formats that would pass for text or for a workbook, and be misread.
LOOKALIKES = re.compile(
    r"\.(mtx|jsonl?|ndjson|xml|html?|ya?ml|arff|tex|md|pdf|rtf|docx?|pptx?|odt|numbers|zip|npz"
    r"|tar|tgz|rds|rda|rdata|mat|vcf)"
)


def read_cells(source: Path | Sequence[Sequence[Any]] | InMemory, options: Options) -> Cells:
    if isinstance(source, Path):
        cells = _from_file(source, options)
    elif isinstance(source, InMemory):
        cells = typed.read_frame(source.data, options)
    else:
        cells = gather(blocks_of(source), options)
    blank(cells.numbers, options.missing_values.get(EVERY_COLUMN, []))
    return cells


def _from_file(path: Path, options: Options) -> Cells:
    with path.open("rb") as file:
        start = file.read(200)
    name = path.name.lower()
    suffix, inner = Path(name).suffix, Path(name.removesuffix(".gz")).suffix
    if LOOKALIKES.fullmatch(inner) or (
        suffix == ".gz" and READERS.get(inner, read_text) != read_text
    ):
        raise _unreadable(f"{inner}{'.gz' * (suffix == '.gz')} files")
    if is_web_page(start):
        raise _unreadable("HTML or XML, which this is")
    signed = (kind for signature, kind in SIGNATURES.items() if start.startswith(signature))
    kind = suffix if suffix in READERS else next(signed, ".txt")
    try:
        return READERS[kind](path, kind, options)
    except NotText:
        if suffix in READERS:
            raise
        raise _unreadable(f"{suffix} files" if suffix else "this format") from None


def _unreadable(what: str) -> ValueError:
    return ValueError(
        f"cannot read {what}; save the table as .csv, .xlsx, .xls, .ods, .parquet, .dta, .sav "
        "or .npy"
    )
