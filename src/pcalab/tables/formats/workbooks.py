"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from pcalab.tables.cells import Cells
from pcalab.tables.formats.blocks import blocks_of
from pcalab.tables.formats.gathering import HEAD_ROWS, gather
from pcalab.tables.options import Options

# A sheet is unpacked whole, at some 40 bytes a cell.
MAX_UNPACKED_MEGABYTES = 2000
# A cell with a formula and no result. One whose result is empty text has t="str".
UNSAVED_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(path: Path, kind: str, options: Options) -> Cells:
    import python_calamine as calamine  # most files are text

    try:
        _check_unpacked_size(path)
        # An open file is known by its content, but then an .ods file's own faults are not told.
        with (
            path.open("rb") as file,
            calamine.load_workbook(path if kind == ".ods" else file) as book,
        ):
            sheet = _chosen_sheet(book, options.sheet)
            several = len(book.sheet_names) > 1
        _check_formulas(path, sheet.name, options)
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"cannot read this as a workbook ({error}); if it opens in a spreadsheet, copy the "
            "table alone to a new one, or save it as .csv"
        ) from None
    cells = gather(blocks_of(_rows(sheet)), options)
    cells.sheet = sheet.name if several else None
    return cells


def _check_unpacked_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            megabytes = max((part.file_size for part in archive.infolist()), default=0) / 1e6
        if megabytes > MAX_UNPACKED_MEGABYTES:
            raise ValueError(
                f"the workbook unpacks to {megabytes:,.0f} MB, and the limit is "
                f"{MAX_UNPACKED_MEGABYTES:,} MB; save a part of it, or save it as .csv"
            )


def _chosen_sheet(book: Any, wanted: str | None) -> Any:
    """The named sheet, or else the first visible one that holds numbers."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    else:
        names = [each.name for each in sheets if each.name.casefold() == wanted.casefold()]
    if not names:
        titles = ", ".join(each.name for each in sheets)
        found = "visible sheet" if wanted is None else repr(wanted)
        raise ValueError(f"sheet: found no {found}; use one of: {titles}")
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        rows = islice(sheet.iter_rows(), HEAD_ROWS + (sheet.start or (0, 0))[0])
        if sum(sum(type(value) in (int, float) for value in row) > 1 for row in rows) > 1:
            return sheet
    return book.get_sheet_by_name(names[0], load_merged_cells=False)


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """From the sheet's first row, so that lines are numbered as the spreadsheet numbers them."""
    return sheet.iter_rows(preserve_errors=True) if sheet.height else iter([])


def _check_formulas(path: Path, sheet: str, options: Options) -> None:
    """A program that writes formulas leaves no results, and Calamine reads those cells as blank."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if (part := _part_of(archive, sheet)) is None:
            return
        with archive.open(part) as xml:
            text = b""
            while more := xml.read(2**20):
                text = text[text.rfind(b"<c ") :] + more
                for found in UNSAVED_FORMULA.finditer(text) if b"<f" in text else []:
                    if not options.lines or options.lines.hold(int(found[2])):
                        raise ValueError(
                            f"cell {(found[1] + found[2]).decode()}: its formula has no saved "
                            "result; open the workbook in a spreadsheet and save it again"
                        )


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str | None:
    """Where an .xlsx file keeps this sheet."""
    index, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not {index, links} <= set(archive.namelist()):
        return None
    entries = ElementTree.fromstring(archive.read(index)).iterfind(".//{*}sheet")
    keys = [
        v
        for each in entries
        if each.get("name") == sheet
        for k, v in each.items()
        if k.endswith("}id")
    ]
    targets = ElementTree.fromstring(archive.read(links))
    parts = (
        "xl/" + each.get("Target", "").removeprefix("/xl/")
        for each in targets
        if each.get("Id") in keys
    )
    return next((part for part in parts if part in archive.namelist()), None)
