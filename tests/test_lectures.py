"""examples/lectures.yaml on the lectures' own data, which is not part of this repository."""

import os
import re
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browser import chromium, read
from conftest import ROOT
from numpy.testing import assert_allclose

DATA = Path(os.environ.get("PCALAB_LECTURE_DATA", ROOT.parent / "shared" / "data"))
ARCHIVE = DATA / "uscrn/2015/uscrn-2015-hourly02.tar.xz"

pytestmark = pytest.mark.skipif(
    not ARCHIVE.exists(), reason="set PCALAB_LECTURE_DATA to the lectures' data"
)


@pytest.fixture(scope="module")
def results(module_project, tmp_path_factory):
    mirror = tmp_path_factory.mktemp("mirror")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(mirror / "2015", filter="data")
    for name in ("canada.csv", "SAT_scores.csv"):
        (mirror / name).symlink_to(DATA / name)
    module_project.environment["PCALAB_DOWNLOADS"] = str(mirror / "cache")
    module_project.run("--configfile", "examples/lectures.yaml", "--config", f"mirror={mirror}")
    shutil.rmtree(mirror)
    return module_project.folder / "results-lectures"


@pytest.fixture(scope="module")
def texts(results):
    with chromium() as browser:
        return {path.parent.name: read(browser, path) for path in results.glob("*/report.html")}


def table(results, name):
    return pd.read_csv(results / name, index_col=0)


def test_sat_scores(results, texts):
    assert_allclose(table(results, "sat/directions.csv").PC1, [0.7143, 0.6998], atol=5e-5)
    assert_allclose(table(results, "sat/components.csv").variance, [16353.19, 3060.78], atol=5e-3)
    assert "(596.3, 612.1)" in texts["sat"]
    assert "0.9797 for the component, 0.6751 for Math on Verbal, and 1.44 for" in texts["sat"]


@pytest.mark.parametrize("name", ["sat", "cities"])
def test_every_claim_of_the_geometry_holds(results, name):
    checks = table(results, f"{name}/checks.csv")
    assert len(checks) == 13 and checks.holds.all()


def test_spearman(texts):
    assert re.findall(r"\t0\.\d{4}\t0\.\d{3}\t(0\.\d{3})", texts["spearman"]) == [
        "0.958",
        "0.882",
        "0.803",
        "0.750",
        "0.673",
        "0.646",
    ]


def test_canadian_cities(results, texts):
    assert len(table(results, "cities/scores.csv")) == 247
    assert re.search(r"lng\s+523\.92\s+−59\.84\d*\s+lat\s+−59\.84\d*\s+53\.67", texts["cities"])
    assert_allclose(table(results, "cities/directions.csv").PC1, [0.9922, -0.1243], atol=5e-5)


def test_four_stations(results):
    four = ["AZ_Tucson_11_W", "HI_Hilo_5_S", "NC_Durham_11_W", "NY_Ithaca_13_E"]
    covariance, correlation = (
        table(results, f"temperatures/{name}.csv") for name in ("covariance", "correlation")
    )
    assert_allclose(covariance.loc[four[0], four], [78.62, 14.66, 54.78, 65.02], atol=5e-3)
    assert_allclose(correlation.loc[four[3], four], [0.6257, 0.3496, 0.8789, 1], atol=5e-5)
    assert correlation.abs().max(axis=None) <= 1 + 1e-12


def test_temperature_components(results, texts):
    variances = table(results, "temperatures/components.csv").variance
    assert_allclose(variances[:5], [10507.39, 1031.56, 362.86, 252.36, 171.64], atol=5e-3)
    scores = table(results, "temperatures/scores.csv")
    assert len(scores) == 8760
    assert_allclose(scores.var(ddof=0), variances)
    assert "Neighbouring rows resemble each other" in texts["temperatures"]
    leading = table(results, "temperatures/components.csv")[:2]
    # One year is too few for an interval; as 8,760 independent rows, it would be within 3%.
    assert list(leading.verdict) == ["direction"] * 2 and leading.variance_high.isna().all()
    assert "2,852 cells" in texts["temperatures"]
    assert {"maps", "time", "scores", "scree"} <= {
        path.stem for path in results.glob("temperatures/figures/*.png")
    }


@pytest.mark.parametrize(
    ("component", "highest", "lowest", "ends"),
    [
        ("PC1", "Jamestown Goodridge Northgate", "Mauna Hilo Bodega", [0.1234, 0.0143]),
        ("PC2", "Dillon Lander Lewistown", "Elkins Ithaca Crossville", [0.1440, -0.1315]),
        ("PC3", "Goodridge Jamestown Aberdeen", "Merced Riley Redding", [0.2007, -0.1392]),
    ],
)
def test_temperature_directions(results, component, highest, lowest, ends):
    entries = table(results, "temperatures/directions.csv")[component].sort_values()
    places = [name.split("_")[1] for name in entries.index]
    assert (places[:-4:-1], places[:3]) == (highest.split(), lowest.split())
    assert_allclose(entries.iloc[[-1, 0]], ends, atol=5e-5)


def test_norms(results):
    ratios = pd.read_csv(results / "norms/summary.csv").query("statistic == 'squared_norm_ratio'")
    assert (np.abs(ratios.estimate - np.sqrt(2 / ratios.dimension)) < 4.5 * ratios.mcse).all()
