"""Workbooks and the files of statistical programs; and files past the limits."""

import gzip
import shutil
import subprocess
import sys
import uuid
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest
import xlwt
from helpers import rng

from pcalab import read_table
from pcalab.tables.formats import delimited, workbooks

TABLE = pd.DataFrame(rng().normal(50, 9, (80, 3)).round(2), columns=list("abc"))
LABELLED = TABLE.set_axis(pd.Index([f"é{k}" for k in TABLE.index], name="site")).reset_index()


def save_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, values in enumerate([list(LABELLED), *LABELLED.to_numpy().tolist()]):
        for column, value in enumerate(values):
            sheet.write(row + 2, column + 1, value)
    book.save(path)


SAVERS = {
    "xls": save_xls,
    "xlsx": lambda path: LABELLED.to_excel(path, index=False),
    "ods": lambda path: LABELLED.to_excel(path, index=False, startrow=1, engine="odf"),
    "dta": lambda path: LABELLED.to_stata(path, write_index=False, version=118),
    "sav": lambda path: pyreadstat.write_sav(LABELLED, path),
    "parquet": LABELLED.to_parquet,
    "csv.gz": lambda path: LABELLED.to_csv(path, index=False),
}


@pytest.mark.parametrize("suffix", SAVERS)
def test_each_format_by_its_name_or_its_content(tmp_path, suffix):
    SAVERS[suffix](path := tmp_path / f"t.{suffix}")
    for each in (path, shutil.copy(path, tmp_path / "download")):
        frame = read_table(each)
        assert np.array_equal(frame, TABLE) and list(frame.index) == list(LABELLED.site)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ValueError, match=f"t.{suffix}: "):
        read_table(path)


def test_declared_missing_values_are_gaps(tmp_path):
    coded = TABLE.copy()
    coded.iloc[[3, 9], 1] = 50.0, -7.0
    pyreadstat.write_sav(
        coded, tmp_path / "t.sav", missing_ranges={"b": [50, {"lo": -9, "hi": -1}]}
    )
    coded = coded.astype({"b": object})
    coded.iloc[[3, 9], 1] = "a", "b"
    pyreadstat.write_dta(coded, tmp_path / "t.dta", missing_user_values={"b": ["a", "b"]})
    for name in ("t.sav", "t.dta"):
        assert np.array_equal(read_table(tmp_path / name), TABLE.drop([3, 9]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.json", b"[[1,2],\n[3,5],\n[4,4]]", r"\.json files"),
        ("t.mtx.gz", gzip.compress(b"1 1 2\n2 1 4\n"), r"\.mtx\.gz files"),
        ("t.sas7bdat", rng().bytes(5000), r"\.sas7bdat files"),
        ("t.csv.bz2", rng().bytes(5000), r"\.bz2 files"),
        ("t.xls", b"<html><table><tr><td>1", "HTML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_refused_by_name(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"cannot read {message}"):
        read_table(tmp_path / name)


def test_parquet_with_uuids(tmp_path):
    keys = [uuid.UUID(bytes=rng(k).bytes(16)) for k in TABLE.index]
    table = pa.table(TABLE).append_column("key", pa.array([k.bytes for k in keys], pa.uuid()))
    pyarrow.parquet.write_table(table, tmp_path / "t.parquet")
    frame = read_table(tmp_path / "t.parquet")
    assert np.array_equal(frame, TABLE) and list(frame.index) == list(map(str, keys))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in [list(table), *table.to_numpy().tolist()]:
            sheet.append(row)
    return book


def rewritten(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in content for content in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(old, new))


def test_a_hidden_sheet_and_a_wrong_record_of_the_size(tmp_path):
    book = workbook(old=2 * TABLE, data=TABLE)
    book["old"].sheet_state, book.active = "hidden", 1
    book.save(path := tmp_path / "t.xlsx")
    rewritten(path, b'ref="A1:C81"', b'ref="A1"')
    assert np.array_equal(read_table(path), TABLE)
    assert np.array_equal(read_table(path, sheet="old"), 2 * TABLE)


def test_formulas_without_results_far_down_one_sheet(tmp_path):
    book = workbook(plain=TABLE, formulas=TABLE)
    for row in book["formulas"].iter_rows(min_row=70):
        for cell in row:
            cell.value = "=A2+1"
    book.save(path := tmp_path / "t.xlsx")
    assert np.array_equal(read_table(path), TABLE)
    with pytest.raises(ValueError, match="cell A70: its formula has no saved result"):
        read_table(path, sheet="formulas")
    assert np.array_equal(read_table(path, sheet="formulas", lines="1-69"), TABLE[:68])


def test_a_cell_of_a_workbook_is_named_by_its_row(tmp_path):
    book = workbook(data=TABLE)
    book["data"].insert_rows(1, 3)
    book["data"]["A9"] = "#DIV/0!"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match="line 9, column 'a': found '#DIV/0!'"):
        read_table(tmp_path / "t.xlsx")


def test_workbooks_past_the_limit(tmp_path, monkeypatch):
    book = workbook(data=TABLE)
    book["data"]["IV1000000"] = 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match="256000000 cells"):
        read_table(tmp_path / "t.xlsx")
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_MEGABYTES", 0.005)
    with pytest.raises(ValueError, match="unpacks to"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize("block", [40, 2**20])
def test_quoted_cells_keep_their_text_and_later_lines_their_numbers(read, monkeypatch, block):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", block)
    table = TABLE[:20].set_axis([f'one, "{k}"\nand two\n\nthree' for k in range(20)])
    assert read(table.to_csv()).index[7] == 'one, "7" and two three'
    with pytest.raises(ValueError, match="line 82, column 'c': found 'x'"):
        read(table.to_csv() + "last,1,2,x")


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory as Linux does")
@pytest.mark.parametrize(
    ("unit", "message"),
    [(b"1,", "longer than the limit"), (b"\n", "the limits are"), (b"1,2,3\n", "the limits are")],
)
def test_gigabytes_in_a_small_gzip_are_refused_under_a_cap(tmp_path, unit, message):
    part = gzip.compress(unit * (30_000_000 // len(unit)))
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"a,b,c\n") + part * 100)
    code = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9));"
        "import pcalab; pcalab.read_table(sys.argv[1])"
    )
    ran = subprocess.run([sys.executable, "-c", code, tmp_path / "t.csv.gz"], capture_output=True)
    assert message in ran.stderr.decode().splitlines()[-1]
