"""The example studies meet the figures of their papers, or their closed forms."""

import numpy as np
import pytest
from conftest import ROOT
from helpers import STANDARD_ERRORS
from scipy import stats

from pcalab import simulate
from pcalab.config.yaml import parsed

STUDIES = parsed((ROOT / "examples/papers.yaml").read_text("utf-8"), "papers")["experiments"]


@pytest.fixture(autouse=True)
def beside_the_examples(monkeypatch):
    monkeypatch.chdir(ROOT / "examples")


def run(name, statistic, **changes):
    summary = simulate(**(STUDIES[name] | changes)).summary
    return summary[summary.statistic == statistic]


def assert_near(found, expected, their_error=0.0, rounding=0.0):
    gaps = np.abs(found.estimate - expected)
    assert np.all(gaps <= STANDARD_ERRORS * np.hypot(found.mcse, their_error) + rounding), found


def test_johnstones_table():
    sizes = [{"dimension": p, "samples": n} for p, n in [(5, 5), (10, 40), (100, 100)]]
    table = np.ravel(
        [
            [0.000, 0.211, 0.458, 0.901, 0.948],
            [0.003, 0.307, 0.524, 0.918, 0.961],
            [0.007, 0.299, 0.500, 0.903, 0.950],
        ]
    )
    # His figures are from 10,000 replicates.
    errors = np.sqrt(table * (1 - table) / 10_000)
    assert_near(run("johnstone", "largest_cdf", settings=sizes), table, errors, 0.0005)


def test_ledoit_and_wolfs_risks():
    found = run("ledoit-wolf", "loss_mean")
    exact = found.query("method == 'sample'")
    assert_near(exact, exact.theory)
    assert_near(found.query("dispersion == 0.5"), [0.537, 0.272], rounding=0.0005)


def test_johns_test_against_a_loop():
    X = np.random.default_rng(0).standard_normal((40_000, 4, 4))
    S = X.mT @ X
    scaled = 4 * S / np.trace(S, axis1=1, axis2=2)[:, None, None] - np.eye(4)
    size = np.mean(2 * np.sum(scaled**2, axis=(1, 2)) > stats.chi2(9).isf(0.05))
    assert_near(run("sphericity", "rejection_mean", dimension=4), size, np.sqrt(size / 40_000))


def test_lee_zou_and_wrights_shrinkage():
    found = run(
        "lee-zou-wright", "shrinkage_mean", settings=[{"aspect_ratio": 20, "replicates": 40}]
    )
    assert_near(found, [0.51, 0.34], rounding=0.005)


def test_gavish_and_donohos_risk_away_from_the_threshold():
    found = run("gavish-donoho", "squared_error_mean", parameters={"size": 100, "strength": [1, 3]})
    assert_near(found.query("cut > 2.3"), [1, 7 / 3], rounding=1e-12)


def test_zwick_and_velicers_ranking():
    found = run("zwick-velicer", "correct_difference", replicates=40).query("loading == 0.5")
    pooled = found.groupby("method").agg({"estimate": "sum", "mcse": np.linalg.norm})
    assert (pooled.estimate < -STANDARD_ERRORS * pooled.mcse)["kaiser"]
    assert pooled.estimate["kaiser"] < pooled.estimate["map"] < 0


def test_guadagnoli_and_velicers_thresholds_suffice():
    sizes = [(0.8, 100), (0.6, 150), (0.4, 400)]
    settings = [{"covariance": {"factors": 6, "loading": a}, "samples": n} for a, n in sizes]
    found = run("guadagnoli-velicer", "discrepancy_mean", settings=settings, replicates=20)
    assert (found.estimate + STANDARD_ERRORS * found.mcse < 0.01).all()


def test_screening_has_an_optimum_between_its_ends():
    found = run("johnstone-lu", "overlap_mean", replicates=30).dropna(subset="kept")
    best = found.loc[found.estimate.idxmax()]
    for _, end in found.iloc[[0, -1]].iterrows():
        assert best.estimate - end.estimate > STANDARD_ERRORS * np.hypot(best.mcse, end.mcse)


def test_regression_on_all_components_has_the_risk_of_least_squares():
    found = run("regression", "test_error_mean", replicates=300).query("kept == 40")
    assert_near(found, found.noise**2 * (1 + 1 / 60) * (60 - 2) / (60 - 40 - 2))


def test_pauls_limits():
    for name, limit in [("eigenvalue_mean", 35 / 12), ("overlap_mean", 16 / 21)]:
        assert_near(run("paul", name, dimension=10_000, replicates=500), limit)
