from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browser import chromium, read
from helpers import AWKWARD, rng
from numpy.testing import assert_allclose

from pcalab import analyze, cli
from pcalab.core import centring
from pcalab.core.fit import pca, principal_variances
from pcalab.kinds.geometry import experiment as geometry
from pcalab.study.config import experiment_from

ARRESTS = Path(__file__).parent / "data/usarrests.csv"
NAMES = ["<b>x</b>", "$x$", "=1+1", "{{< env HOME >}}", "温度 é", "_a|b"]


def findings(folder=Path(), kind="analysis", **keys):
    return experiment_from({"kind": kind, **keys}, "test", folder).analyse()


def test_usarrests_matches_factominer():
    tables = {
        name: pd.DataFrame(columns)
        for name, columns in findings(table=ARRESTS, ddof=0).tables().items()
    }
    assert_allclose(
        tables["contributions.csv"].iloc[0, 1:].astype(float),
        [28.71882472, 17.48752362, 11.64397746, 42.14967419],
    )
    assert_allclose(
        tables["cos2.csv"].iloc[0, 1:].astype(float),
        [0.7122962318, 0.1730854148, 0.0415181364, 0.0731002169],
    )
    assert tables["scores.csv"].iloc[0, :2].tolist() == ["Alabama", pytest.approx(0.9855658845)]
    alabama = tables["rows.csv"].iloc[0]
    assert_allclose(
        [alabama.distance, alabama.contribution_PC1, alabama.cos2_PC1],
        [1.574, 0.783, 0.392],
        atol=5e-4,
    )


def test_a_table_and_its_covariance_matrix_give_one_answer():
    covariance = pd.read_csv(ARRESTS, index_col=0).cov()
    for standardize in (True, False):
        table, matrix = (
            findings(standardize=standardize, **keys).pca
            for keys in ({"table": ARRESTS}, {"matrix": covariance})
        )
        assert_allclose(table.loadings, matrix.loadings, rtol=1e-8)
        assert_allclose(table.correlations, matrix.correlations, rtol=1e-8)


@pytest.mark.parametrize("shape", [(3000, 8), (8, 3000)])
def test_a_large_table_gives_the_same_in_chunks(monkeypatch, shape):
    X = rng().standard_normal(shape) + 1e6
    X[-1], X[:, -1] = X[0], X[:, 0]  # rank-deficient, so that the SVD is needed too
    X[-1] = X[0]
    whole = pca(X, 3, standardize=True), principal_variances(X, True)
    monkeypatch.setattr(centring, "WHOLE_COPY_CELLS", 100)
    monkeypatch.setattr(centring, "CHUNK_CELLS", 100)
    assert_allclose(pca(X, 3, standardize=True).directions, whole[0].directions, atol=1e-8)
    assert_allclose(principal_variances(X, True), whole[1], atol=1e-8)


@pytest.fixture
def samples(tmp_path):
    (tmp_path / "t.csv").write_text("gene,S-1,S-2,007\ng1,1,5,2\ng2,4,4,9\ng3,0,2,1\ng4,3,3,1")
    return tmp_path


def test_a_sample_sheet_is_joined_by_label(samples):
    (samples / "m.csv").write_text("batch;sample;group\n1;7;b\n1;s.1;a\n1;other;c")
    name, values = findings(samples, table="t.csv", transpose=True, metadata="m.csv").colour
    assert (name, list(values)) == ("group", ["a", "", "b"])


def test_labels_that_r_began_with_x_are_joined():
    found = findings(AWKWARD, table="x_prefix.csv", metadata="x_prefix_meta.csv")
    assert list(found.colour[1]) == list("tttcc")


def test_a_sheet_is_not_joined_by_its_saved_index(tmp_path):
    (tmp_path / "t.csv").write_text("id,a,b\n1,1.5,2\n2,2.5,1\n3,4.1,4")
    (tmp_path / "m.csv").write_text(",id,group\n1,3,x\n2,2,y\n3,1,y")
    assert list(
        findings(tmp_path, table="t.csv", metadata="m.csv", color="group").colour[1]
    ) == list("yyx")


@pytest.mark.parametrize(
    ("sheet", "keys", "message"),
    [
        ("id,group\nx,a\ny,b", {"metadata": "m.csv"}, "no column holds.*'g1'"),
        ("id,group\ng1,a\ng1,b", {"metadata": "m.csv"}, "'g1' is also on line 2"),
        ("id,group\ng1,a\ng2,b", {"metadata": "m.csv", "color": "grup"}, "did you mean 'group'"),
        ("", {"color": "group"}, "color: found no column 'group'"),
        ("name,a,b\nS-1,1,2", {"coordinates": "m.csv"}, "latitude and longitude"),
        (
            "name,lat,lon\nS-1,120,2\nS-2,1,2",
            {"coordinates": "m.csv"},
            "line 2, column 'lat': found 120",
        ),
        ("", {"components": 9}, "from 1 to 3"),
        ("", {"matrix": [[1]]}, "either table: .* or matrix:"),
        ("", {"kind": "geometry"}, "two variables, but found 3"),
    ],
)
def test_faults_are_named(samples, sheet, keys, message):
    (samples / "m.csv").write_text(sheet)
    with pytest.raises(ValueError, match=message):
        findings(samples, table="t.csv", **keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"table": ARRESTS, "columns": ["Murder", "Assault"]},
        {"table": ARRESTS, "columns": ["Murder", "Rape"], "standardize": True, "ddof": 0},
        {"matrix": [[2, -1], [-1, 3]]},
        {"matrix": [[2, 0], [0, 2]]},
        {"matrix": [[1, 2], [2, 4]]},
    ],
)
def test_the_claims_of_the_geometry_hold(keys):
    checks = findings(kind="geometry", **keys).checks
    assert len(checks) >= 11
    assert [check for check in checks if not check.holds] == []


def test_the_geometry_notices_a_wrong_decomposition(monkeypatch):
    of_table = geometry.Decomposition.of_table
    monkeypatch.setattr(
        geometry.Decomposition, "of_table", lambda table, k, scale, _: of_table(table, k, scale, 0)
    )
    checks = findings(kind="geometry", table=ARRESTS, columns=["Murder", "Rape"]).checks
    assert {"maximum", "lagrange", "score_variance"} <= {
        check.claim for check in checks if not check.holds
    }


def test_the_command_writes_a_page_where_names_stay_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(rng().integers(1, 9, (10, 6)), [f"@row {k}" for k in range(10)], NAMES)
    table.iloc[0, 0] = -99
    table.assign(group=NAMES[1:] * 2, when=pd.date_range("2024", periods=10)).to_csv("my data.csv")
    pd.DataFrame({"name": NAMES, "Latitude": range(40, 46), "Longitude": range(177, 183)}).to_csv(
        "places.csv"
    )
    flags = "--missing_values -99,-98 --colour group --standardize false --coordinates places.csv"
    cli.main(["analyze", "my data.csv", *flags.split()])
    assert capsys.readouterr().out.strip() == str(Path("my data-pca/report.html"))
    with chromium() as browser:
        text = read(browser, tmp_path / "my data-pca/report.html")
    assert all(
        name in text
        for name in [*NAMES, "Each was imputed", "not standardised", "over time", "on a map"]
    )
    for path in (tmp_path / "my data-pca").glob("*.csv"):
        cells = pd.read_csv(path, header=None, dtype=str).stack().dropna()
        assert not cells.str.match("[=@]").any()


def test_the_command_speaks_of_flags_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.csv").write_text("1,0.5\n0.5,1")
    with pytest.raises(SystemExit, match=r"^m.csv: .*give it as --matrix$"):
        cli.main(["analyze", "m.csv"])
    assert [path.name for path in tmp_path.iterdir()] == ["m.csv"]


def test_a_result_is_not_overwritten_by_its_own_analysis(tmp_path):
    cli.main(["analyze", str(ARRESTS), "-o", str(tmp_path)])
    scores = np.loadtxt(tmp_path / "scores.csv", delimiter=",", skiprows=1, usecols=1)
    with pytest.raises(SystemExit, match="both an input and a result"):
        cli.main(["analyze", str(tmp_path / "scores.csv"), "-o", str(tmp_path)])
    assert_allclose(pd.read_csv(tmp_path / "scores.csv").PC1, scores)


def test_python_gives_the_frames_that_the_command_writes(tmp_path, monkeypatch):
    cli.main(["analyze", str(ARRESTS), "--rotation", "varimax", "-o", str(tmp_path / "out")])
    monkeypatch.chdir(tmp_path)
    frame = pd.read_csv(ARRESTS)
    for table in (ARRESTS, frame, frame.set_index(frame.columns[0]), frame.convert_dtypes()):
        found = analyze(table, rotation="varimax")
        files = list(tmp_path.glob("out/*.csv"))
        assert {*vars(found)} == {"about", *(path.stem for path in files)}
        for path in files:
            written, given = pd.read_csv(path), getattr(found, path.stem)
            assert_allclose(
                given.select_dtypes("number"), written[given.select_dtypes("number").columns]
            )
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_data_frame_is_read_as_its_file_would_be_and_is_not_changed():
    frame = pd.DataFrame(np.exp(rng().normal(size=(30, 3))), columns=["a", 2, ("c", "d")])
    frame = frame.assign(
        kind=pd.Categorical([1, 2] * 15),
        when=pd.date_range("2020", periods=30),
        mixed=["x", 1, None] * 10,
        typed=[str(each) for each in rng(1).random(30)],
    ).set_axis(pd.MultiIndex.from_product([list("abc"), range(10)]))
    frame.iloc[3, 0] = -99
    before = frame.copy()
    found = analyze(frame, transform="log", missing_values=-99)
    assert list(found.directions.variable) == ["a", "2", "c d", "typed"] and len(found.scores) == 29
    pd.testing.assert_frame_equal(frame, before)
    with pytest.raises(ValueError, match=r"the data frame: row 4, column 'a': found -99"):
        analyze(frame, transform="log")
    with pytest.raises(ValueError, match="analyze: unknown key 'standardise_it'"):
        analyze(frame, standardise_it=True)
