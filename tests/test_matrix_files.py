import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pcalab.config.matrices import read_covariance

EXPECTED = [[1, 0.83, -0.5], [0.83, 1, -0.25], [-0.5, -0.25, 1]]
WHOLE = ",Français,b,c\nFrançais,1,0.83,-0.5\nb,0.83,1,-0.25\nc,-0.5,-0.25,1\n"
NAMED = {
    "whole": WHOLE,
    "semicolons": WHOLE.replace(",", ";").replace(".", ","),
    "tabs": WHOLE.replace(",", "\t").replace("\n", "\r\n"),
    "spaces": WHOLE.replace(",", "   "),
    "minus sign": WHOLE.replace("-", "−"),
    "R's short header": WHOLE[1:],
    "corner": "test" + WHOLE,
    "titles and notes": f"Table 1, of 1904\n\n{WHOLE}\nSource: Spearman\n",
    "empty rows and columns": ",,,,,\n" + "".join(f",{line},\n,,,,,\n" for line in WHOLE.split()),
    "header only": "Français,b,c\n1,.83,-.5\n.83,1,-.25\n-.5,-.25,1",
    "labels only": WHOLE.split("\n", 1)[1],
    "columns reordered": ",c,Français,B\nFrançais,-.5,1,.83\nb,-.25,.83,1\nc,1,-.5,-.25",
    "lower": ",Français,b,c\nFrançais,1\nb,.83,1\nc,-.5,-.25,1",
    "upper": ",Français,b,c\nFrançais,1,.83,-.5\nb,,1,-.25\nc,,,1",
    "upper, typed": "Français b c\nFrançais 1 .83 -.5\nb 1 -.25\nc 1",
    "lower, dashes": "Variable,1,2,3\nFrançais,—\nb,.83,—\nc,-.5,-.25,—",
    "lower, blank diagonal": ",Français,b,c\nFrançais,,,\nb,.83,,\nc,-.5,-.25,",
    "upper, blank diagonal": ",Français,b,c\nFrançais,,.83,-.5\nb,,,-.25\nc,,,",
    "upper, no diagonal": ",b,c\nFrançais,.83,-.5\nb,,-.25",
    "lower, no last column": ",Français,b\nFrançais,—\nb,.83,—\nc,-.5,-.25",
    "lower, no last number": ",1,2\nFrançais\nb,.83\nc,-.5,-.25",
    "lower, no diagonal": ",Français,b\nb,.83,\nc,-.5,-.25",
}


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "m.csv").write_bytes(text.encode(encoding))
    return read_covariance(tmp_path / "m.csv")


@pytest.mark.parametrize("form", NAMED)
def test_forms_of_one_matrix(tmp_path, form):
    matrix = read(tmp_path, NAMED[form])
    assert_allclose(matrix.values, EXPECTED)
    assert matrix.names == ["Français", "b", "c"]


@pytest.mark.parametrize(("first", "name"), [("", "1"), ("1. a\n", "1. a")])
def test_a_journal_triangle_with_numbered_columns(tmp_path, first, name):
    matrix = read(tmp_path, f"Variable,1,2\n{first}2. b,.83\n3. c,-.5,-.25\nM,4,5\nSD,1,2")
    assert_allclose(matrix.values, EXPECTED)
    assert (matrix.names, matrix.summaries) == ([name, "2. b", "3. c"], ("M", "SD"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(tmp_path, encoding):
    assert read(tmp_path, WHOLE, encoding).names[0] == "Français"


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("m.csv", lambda frame, path: frame.to_csv(path)),
        ("m.csv", lambda frame, path: frame.to_csv(path, index=False)),
        ("m.csv.gz", lambda frame, path: frame.to_csv(path, index=False, header=False)),
        ("m.xlsx", lambda frame, path: frame.to_excel(path, startrow=2, startcol=1)),
        (
            "m.parquet",
            lambda frame, path: (
                frame.rename(index=str, columns="x{}".format).set_axis(list("abc")).to_parquet(path)
            ),
        ),
        ("m.npy", lambda frame, path: np.save(path, frame)),
        ("m.txt", lambda frame, path: np.savetxt(path, frame, header="made by numpy")),
        ("m.txt", lambda _, path: path.write_text("1\n.83 1\n-.5 -.25 1")),
    ],
)
def test_matrices_saved_by_programs(tmp_path, name, save):
    save(pd.DataFrame(EXPECTED), tmp_path / name)
    assert_allclose(read_covariance(tmp_path / name).values, EXPECTED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WHOLE.replace("0.83,1", "0.83**,1"), r"line 3, column 'Français': found '0.83\*\*'"),
        (WHOLE.replace("0.83,1", "0.38,1"), "not symmetric.*'Français'.*'b'"),
        (WHOLE.replace("0.83", ""), "'Français' and 'b' is missing"),
        (WHOLE.replace("c", "b"), "'b' is used twice"),
        ("a,b\n1,2\n3,4\n5,7", "3 rows and 2 columns.*table:"),
        ("a;b\n2.500;1.200\n1.200;3.400", "cannot tell whether '2.500'"),
        ("", "empty"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=f"m.csv: .*{message}"):
        read(tmp_path, text)
