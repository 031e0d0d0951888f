import gzip
import re

import numpy as np
import pandas as pd
import pytest
from helpers import rng
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pcalab import read_table
from pcalab.tables import options
from pcalab.tables.dates import as_times
from pcalab.tables.formats import delimited

TABLE = pd.DataFrame(
    (rng().standard_normal((12, 3)) * [1, 30, 4000]).round(2),
    pd.Index([f"São Paulo, {k}" for k in range(12)], name="site"),
    ["Größe", "mass (kg)", "c"],
)
CSV = TABLE.to_csv()
BARE = TABLE.to_csv(index=False)
FORMS = {
    "clean": CSV,
    "semicolons": TABLE.to_csv(sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(decimal=","),
    "tabs and CRLF": TABLE.to_csv(sep="\t").replace("\n", "\r\n"),
    "old Mac lines": CSV.replace("\n", "\r"),
    "spaces": TABLE.to_csv(sep=" ", index=False),
    "padded": BARE.replace(",", " , "),
    "thousands": TABLE.to_csv(float_format="{:,.2f}".format),
    "continental thousands": TABLE.to_csv(
        sep=";", float_format=lambda x: f"{x:_.2f}".replace(".", ",").replace("_", ".")
    ),
    "spaced thousands": TABLE.to_csv(
        sep=";", float_format=lambda x: f"{x:_.2f}".replace(".", ",").replace("_", "\u202f")
    ),
    "a NUL in a label": CSV.replace("São", "S\0ão").replace('"', "").replace(", ", " "),
    "minus sign": CSV.replace("-", "−"),
    "titles": f"Survey of 2024, all sites\nN,12\n\n{CSV}",
    "padded title": f"Survey,,,\n,,,\n{CSV}",
    "comments": f"# made by a program, version 2\n{CSV}# end\n",
    "Excel's sep line": "sep=;\n" + TABLE.to_csv(sep=";"),
    "units row": CSV.replace(",c\n", ",c\n,cm,kg,kg\n"),
    "notes and total": f"{CSV}Total,{','.join(map(str, TABLE.sum().round(1)))}\n\nSource: us\n",
    "empty rows and columns": "".join(f",{line},,\n,,,,,\n" for line in BARE.splitlines()),
    "R's short header": CSV.removeprefix("site,"),
    "R's numbered rows": TABLE.set_axis(range(1, 13)).to_csv()[1:],
    "saved index": TABLE.reset_index().to_csv(),
    "index saved twice": TABLE.reset_index(drop=True).reset_index(names="Unnamed: 0").to_csv(),
    "shuffled index": TABLE.set_axis(rng().permutation(12)).to_csv(),
    "ids, dates and text": TABLE.assign(
        SubjectID=rng().integers(100, 105, 12),
        day=pd.date_range("2024", periods=12),
        stamp=range(20240101, 20240113),
        Year=[2007, 2008] * 6,
        ok=True,
        same=7.5,
    ).to_csv(),
    "percent and currency": TABLE.assign(
        Größe=TABLE.Größe.map("{}%".format), c=TABLE.c.map("${:,}".format)
    ).to_csv(),
}


def assert_is_the_table(frame):
    assert list(frame) == list(TABLE)
    assert_allclose(frame, TABLE, rtol=1e-15)


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_table(read, form, monkeypatch):
    assert_is_the_table(read(FORMS[form]))
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 100)
    assert_is_the_table(read(FORMS[form]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(read, encoding):
    frame = read(CSV, encoding)
    assert_is_the_table(frame)
    assert frame.index.equals(TABLE.index)


def test_another_code_page_can_be_named(read):
    assert list(read("身高,体重\n1,2\n3,5\n4,4", "gbk", encoding="gbk")) == ["身高", "体重"]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t.csv.gz", TABLE.to_csv),
        ("T.XLSX", lambda path: TABLE.to_excel(path, startrow=3, startcol=2, engine="openpyxl")),
        ("t.xlsx", lambda path: TABLE.set_axis(pd.date_range("2024", periods=12)).to_excel(path)),
        ("t.parquet", TABLE.to_parquet),
        ("t.parquet", TABLE.set_axis(rng().normal(size=12)).to_parquet),
        (
            "t.parquet",
            TABLE.assign(
                when=pd.date_range("2024", periods=12), kind=pd.Categorical(list("ab") * 6)
            ).to_parquet,
        ),
    ],
)
def test_binary_formats(tmp_path, name, save):
    save(tmp_path / name)
    assert_is_the_table(read_table(tmp_path / name))


def test_a_workbook_opens_at_its_first_sheet_of_numbers(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"read me": ["a", "b"]}).to_excel(book, sheet_name="Notes", index=False)
        TABLE.to_excel(book, sheet_name="Data")
        (2 * TABLE).to_excel(book, sheet_name="Double")
    assert_is_the_table(read_table(tmp_path / "t.xlsx"))
    assert_is_the_table(read_table(tmp_path / "t.xlsx", sheet="double") / 2)


def test_no_header(read, tmp_path):
    np.save(tmp_path / "t.npy", TABLE)
    for frame in (
        read(TABLE.to_csv(header=False)),
        read(TABLE.to_csv(header=False, index=False)),
        read_table(tmp_path / "t.npy"),
    ):
        assert list(frame) == ["V1", "V2", "V3"]
        assert_allclose(frame, TABLE)


@pytest.mark.parametrize("names", [[0, 1, 2], [2019, 2020, 2022], [400, 450, 500]])
@pytest.mark.parametrize("index", [True, False])
def test_numbers_as_names(read, names, index):
    frame = read(TABLE.set_axis(names, axis=1).to_csv(index=index))
    assert list(frame) == list(map(str, names))
    assert_allclose(frame, TABLE)


@given(
    st.integers(0, 2**32),
    st.integers(6, 30),
    st.integers(2, 5),
    st.sampled_from(",;\t "),
    st.booleans(),
    st.booleans(),
)
def test_random_tables_survive_saving(tmp_path_factory, seed, n, p, separator, header, comma):
    table = pd.DataFrame(rng(seed).normal(0, 50, (n, p)).round(2)).add_prefix("v")
    path = tmp_path_factory.mktemp("t") / "t.txt"
    table.to_csv(path, sep=separator, header=header, index=False, decimal="," if comma else ".")
    assert np.array_equal(read_table(path), table)


def test_measurements_that_only_resemble_labels_are_kept(read):
    text = "x,time,day_length,lipid,number\n1,3.5,11,4,2\n2,1.5,12,9,2\n3,2.5,14,5,3\n4,9,13,7,1"
    assert list(read(text)) == ["x", "time", "day_length", "lipid", "number"]
    assert list(read("year,a\n2001,4\n2002,3\n2004,9", columns=["a", "Year"])) == ["a", "year"]


BODY = "1,1.5,2\n4,2.5,1\n2,4.1,4\n9,5,1\n"
LABELLED = "".join(f"P{k},{line}\n" for k, line in enumerate(BODY.split()))


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (f"sample,0,6,24\n{LABELLED}", ["0", "6", "24"], 4),
        ("# a b c\n" + BODY.replace(",", " "), list("abc"), 4),
        (f"# of rooms,b,c\n{BODY}", ["# of rooms", "b", "c"], 4),
        (
            f"id,a,b,Total\n{LABELLED}TOTAL (n=4),16,13.1,8\nMean,4,3.28,2\nMax,9,5,4",
            ["a", "b", "Total"],
            4,
        ),
        (f"id,a,b,c\nTotal,16,13.1,8\n{LABELLED}", list("abc"), 4),
        (f"a,b,c\n{BODY}16,13.1,8", list("abc"), 4),
        (f"state,a,b,c\n{LABELLED}SD,7,7,3", list("abc"), 5),
        (f"name,a,b,c\n{LABELLED}# 5,7,7,3", list("abc"), 4),
        ("rank,a,b\n#1,4,2\n#2,1.5,3\n#3,7,7", list("ab"), 3),
        (
            f"cost_per_student,sales_to_date,update_time\n{BODY}",
            ["cost_per_student", "sales_to_date", "update_time"],
            4,
        ),
        ("time,cell_number\n10.1,40\n10.4,900\n10.9,7\n11.2,300", ["time", "cell_number"], 4),
        (
            "Time (s),CASEID,Datum,a,b\n0,101,45001,3,1\n0.5,102,45007,2,4\n1,103,45003,8,2\n"
            "4,104,45001,5,5",
            ["a", "b"],
            4,
        ),
        (",,a,b\n1,0.5,3,1\n1,1.5,2,9\n2,0.5,8,4", ["a", "b"], 3),
        (
            "Geneid,Start,Length,a,b\nG1,100,801,5,9\nG2,20,501,30,12\nG3,5,6,7,44\n__no_feature,,,90,80",
            ["a", "b"],
            3,
        ),
    ],
)
def test_what_counts_as_data(read, text, names, rows):
    frame = read(text)
    assert (list(frame), len(frame)) == (names, rows)


@pytest.mark.parametrize("last", ["M", "N", "All", "Max"])
@pytest.mark.parametrize("seed", range(10))
def test_a_sorted_survey_keeps_every_row(read, seed, last):
    answers = pd.DataFrame(rng(seed).integers(1, 6, (40, 3))).add_prefix("q")
    answers.insert(0, "group", ["F"] * 20 + [last] * 20)
    for table in (answers, answers[::-1]):
        assert len(read(table.to_csv(index=False))) == 40


def test_rows_can_be_excluded_by_label(read):
    frame = read(f"firm,a,b,c\n{LABELLED}Total,263,20,101", exclude=["Total", "P1"])
    assert list(frame.index) == ["P0", "P2", "P3"]


def test_a_formula_without_a_result_is_refused(tmp_path):
    TABLE.assign(d="=B2*2").to_excel(tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match="cell E2: its formula"):
        read_table(tmp_path / "t.xlsx")


def test_labels_stay_as_written(read):
    assert list(read("id,a,b\n007,1,2\nNA,3,1\n010,4,4\n11,0,0").index) == [
        "007",
        "NA",
        "010",
        "11",
    ]


GAPPY = "a,b\n1,10\nNA,20\n4,\n7,50\n3,30\n"


def test_gaps(read):
    assert read(GAPPY).to_numpy().tolist() == [[1, 10], [7, 50], [3, 30]]
    assert read(GAPPY, missing="mean").loc[1:2].to_numpy().tolist() == [[3.75, 20], [4, 27.5]]
    assert read(GAPPY, missing="forward_fill").loc[1:2].to_numpy().tolist() == [[1, 20], [4, 20]]
    assert (
        len(
            read(
                GAPPY.replace("NA", "?").replace("50", "-99"),
                missing_values=["?", -99],
                missing="mean",
            )
        )
        == 5
    )


def test_a_questionnaire(read):
    answers = pd.DataFrame(rng().integers(1, 6, (300, 25))).add_prefix("q")
    coded = answers.mask(rng(1).random(answers.shape) < 0.01, -99)
    text = coded.set_axis(pd.RangeIndex(1001, 1301, name="id")).to_csv()
    with pytest.raises(ValueError, match=r"found -99.*missing_values: -99"):
        read(text)
    assert np.array_equal(read(text, missing_values=-99), answers[(coded > 0).all(axis=1)])
    assert read(text, missing_values="none", columns="q1*", exclude="q1, q19").shape == (300, 9)


@pytest.mark.parametrize("code", [99, 999])
def test_a_high_code_in_one_item_of_a_questionnaire(read, code):
    answers = pd.DataFrame(rng().integers(1, 6, (100, 25))).add_prefix("q")
    answers.loc[[3, 40], "q2"] = code
    with pytest.raises(ValueError, match=f"q2.*missing_values: {code}"):
        read(answers.to_csv(index=False))
    assert read(answers.to_csv(index=False), missing_values=code).shape == (98, 25)


@pytest.mark.parametrize(
    "codes",
    [
        [98],
        [77, 88],
        [-99, -98],
        [997, 998, 999],
        [8, 9],
        [-1],
        [-8, 98],
        [-9, -2],
        [66, 77, 88, 99],
        [995, 999],
        [999.9],
    ],
)
def test_every_code_of_a_survey_is_found(read, codes):
    answers = pd.DataFrame(rng().integers(1, 6, (300, 8))).add_prefix("q")
    gaps = rng(1).random(answers.shape) < 0.05
    text = answers.mask(gaps, rng(2).choice(codes, answers.shape)).to_csv(index=False)
    advice = re.escape(str(codes if len(codes) > 1 else codes[0]))
    with pytest.raises(ValueError, match=f"give missing_values: {advice}, and"):
        read(text)
    if len(codes) > 1 and codes[-1] != -2:
        with pytest.raises(ValueError, match=rf"{advice}, and .*\[{codes[0]}, only\]"):
            read(text, missing_values=codes[0])
        assert codes[1] in read(text, missing_values=[codes[0], "only"]).to_numpy()
    assert np.array_equal(read(text, missing_values=codes), answers[~gaps.any(axis=1)])


@pytest.mark.parametrize(
    "levels",
    [
        [4, 6, 8],
        [1, 3, 5, 7, 9],
        [-3, -2, -1, 1, 2, 3],
        [92, 94, 98],
        [-1, 0, 1],
        [0, 99],
        [19, 29, 49, 99],
        [3, 4, 5, 6, 8],
        [0, 1, 2, 3, 4, 5, 7],
        [0] * 12 + [1, 2, 3, 4, 5, 8],
    ],
)
def test_real_levels_are_no_codes(read, levels):
    table = pd.DataFrame(rng().choice(levels, (200, 3))).add_prefix("q")
    assert np.array_equal(read(table.to_csv(index=False)), table)


def test_the_word_none_marks_a_gap_only_when_it_is_listed(read):
    text = "a,b\n1,2\n3,none\n4,1\n2,7"
    assert len(read(text, missing_values=["none"])) == 3
    with pytest.raises(ValueError, match="found 'none'"):
        read(text, missing_values="none")


def test_a_code_in_one_column_is_a_value_in_another(read):
    table = pd.DataFrame({"item": np.tile([1, 2, 3, 4, 5, 8, 9], 22), "nps": np.arange(154) % 11})
    text = table.to_csv(index=False)
    with pytest.raises(ValueError, match=re.escape("{item: [8, 9]}, and")):
        read(text)
    assert np.array_equal(read(text, missing_values={"it*": [8, 9]}), table[table.item < 8])
    assert np.array_equal(read(text, missing_values={"item": "none"}), table)
    with pytest.raises(ValueError, match="'item': found 8"):
        read(text, missing_values={"nps": "none"})
    with pytest.raises(ValueError, match="missing_values: found no column 'iten'"):
        read(text, missing_values={"iten": 8})


def test_a_high_code_among_measurements_but_not_among_sparse_counts(read):
    people = pd.DataFrame(rng().normal([40, 170], 10, (100, 2)).round(), columns=["age", "height"])
    people.loc[7, "age"] = 999
    with pytest.raises(ValueError, match=r"line 9, column 'age'.*missing_values: 999"):
        read(people.to_csv(index=False))
    counts = pd.DataFrame(rng().poisson(1, (30, 60))).add_prefix("gene")
    counts.iloc[4] = np.arange(70, 130)
    assert np.array_equal(read(counts.to_csv(index=False)), counts)


def test_a_postcode_does_not_name_the_rows(read):
    table = TABLE.reset_index(drop=True)
    table.insert(0, "respondent", [f"r{k}" for k in range(12)])
    table.insert(0, "zip", rng().integers(10_000, 99_000, 12))
    frame = read(table.to_csv(index=False))
    assert frame.index.name == "respondent" and list(frame) == list(TABLE)


def test_counts_with_genes_in_rows(read):
    counts = pd.DataFrame(
        rng().poisson(rng().lognormal(2, 2, (18_000, 1)), (18_000, 12))
    ).add_prefix("s")
    counts.index = pd.Index([f"G{k}" for k in counts.index], name="gene")
    frame = read(
        counts.assign(Length=np.arange(18_000) + 50).to_csv(sep="\t"),
        transpose=True,
        transform="log_cpm",
        exclude="length",
    )
    expected = np.log2(1 + 1e6 * counts / counts.sum())[counts.any(axis=1)].T
    assert len(frame.attrs["left_out"]["constant"]) == 18_000 - expected.shape[1] > 0
    assert list(frame) == list(expected) and list(frame.index) == list(expected.index)
    assert_allclose(frame, expected)


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("a,b\n1,2\n3,<5\n4,6", {}, "line 3, column 'b': found '<5'"),
        ("a,b\n1,2\n3,4\n\n4,-", {}, "line 5, column 'b': found '-'"),
        ("a,b\n1,x\n3,4\n4,6\n5,5", {}, "line 2, column 'b': found 'x'"),
        ("a,b\n1,2\n3,(4)\n4,(6)", {}, r"line 3, column 'b': found '\(4\)'"),
        ("a,b\n1,2\n3,inf\n4,6", {}, "line 3, column 'b': found 'inf'"),
        ("a,b\n1,2%\n3,4%\n4,6 kg", {}, "line 4, column 'b': found '6 kg'"),
        ("a;b\n1,5;2,5\n3,5;4.5\n4;6", {}, "line 3, column 'b': found '4.5'"),
        ("a;b\n1.200;2.300\n3.400;1.500\n4;6", {}, "cannot tell whether '1.200'"),
        ("a,b\n1,2\n3,4\n5,6\n7,8\n3,4,5\n1,1", {}, "line 6 has 3 cells"),
        ('a,b\n1,2\n"3,4\n5,6', {}, "line 3: .*quotation mark"),
        ("a,b\n1,\n2,\n3,4\n5,\n6,7", {}, r"leave 2 of 5.*'b' \(3\).*missing: impute"),
        ("a,b\n1,0.5\n0.5,1", {}, "give it as matrix:"),
        (",a,b,c\na,1\nb,.5,1\nc,.2,.3,1", {}, "give it as matrix:"),
        ("a,b\nx,y\nz,w", {}, "no column of numbers"),
        (f"firm,a,b,c\n{LABELLED}Total,263,20,101", {}, "line 6: 'Total' is not the sum"),
        ('site,a,b\nN,1,2\n",2,1\n",4,4\nS,5,1', {}, "line 3: .*quotation mark"),
        ("a,b\n1,5,2,7\n2,5,1,2\n4,1,3,3", {}, "line 2 has 4 cells, but the header has 2"),
        ("name,pop,area\nA,1,200,35\nB,2,450,41\nC,3,100,22", {}, "line 2 has 4 cells"),
        ("a,b\n1,ND\n2,<LOD\n4,n.d.\n3,0.4\n5,0.7", {}, "column 'b': found 'ND'"),
        ("a,b\n1,2", {}, "only one row"),
        ("a,b\n", {}, "no rows"),
        (GAPPY, {"columns": "aa"}, "columns: found no column 'aa'; did you mean 'a'"),
        ("a,b\n1,2\n0,4\n3,3", {"transform": "log"}, "line 3, column 'a': found 0.*log_cpm"),
    ],
)
def test_faults_are_named(read, text, keys, message):
    with pytest.raises(ValueError, match=f"t.csv: .*{message}"):
        read(text, **keys)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.npy", "t.csv.gz", "t.xls"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    (tmp_path / name).write_text(CSV, encoding="utf-8")
    with pytest.raises(ValueError, match=name):
        read_table(tmp_path / name)


def test_a_table_past_the_limit_is_refused_from_its_first_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "MAX_CELLS", 1_000_000)
    # The fault at the end is never reached.
    text = pd.DataFrame(rng().random((300_000, 10))).to_csv(index=False, float_format="%.3f") + '"'
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(text.encode(), 1))
    with pytest.raises(ValueError, match=r"about [23],\d+,\d+ cells"):
        read_table(tmp_path / "t.csv.gz")


@pytest.mark.parametrize(
    ("dates", "last"),
    [
        (["2024-01-02", "2024-01-13"], "2024-01-13"),
        (["30/01/2024", "01/02/2024"], "2024-02-01"),
        (["01/12/2024", "01/13/2024"], "2024-01-13"),
        (["20240101", "20240201"], "2024-02-01"),
        (["01/01/2024", "02/01/2024"], None),
    ],
)
def test_dates_are_read_only_one_way_or_not_at_all(dates, last):
    times = as_times(np.array(dates, object))
    assert (None if times is None else str(times[-1])[:10]) == last
