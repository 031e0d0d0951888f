import numpy as np
import pandas as pd
import pytest
from browser import chromium, read
from helpers import STANDARD_ERRORS, assert_at_most, calibrated, rng, row, spiked
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy.fft import dct
from sklearn.datasets import load_iris, load_wine

from pcalab import assess, cli, pca
from pcalab.core.rotation import varimax
from pcalab.kinds.analysis.experiment import Analysis
from pcalab.trust import factors
from pcalab.trust.dependence import Dependence
from pcalab.trust.factors import Factors
from pcalab.trust.fluctuation import fluctuation
from pcalab.trust.noise import Flips
from pcalab.trust.peers import horn


def test_iris_and_wine():
    assert list(assess(load_iris().data).components.verdict) == ["direction"] * 4
    wine = assess(load_wine().data, True, row_order="arbitrary").components
    assert list(wine.verdict[:3]) == ["direction"] * 3 and "direction" not in set(wine.verdict[3:])
    assert_allclose(wine.variance_debiased[:3], [4.67, 2.47, 1.42], atol=0.005)


def test_verdicts_go_on_past_ten_while_they_are_stable():
    found = assess(spiked(4000, 60, [*(3 * 1.5 ** np.arange(14))])).components
    assert list(found.verdict) == ["direction"] * 14 and found.above_noise.all()
    tied = assess(spiked(2000, 60, [9] * 13), components=15).components
    assert list(tied.verdict[11:]) == ["subspace"] * 2 + ["noise"] * 2


def test_one_factor_counts_as_one_though_what_it_leaves_is_uneven():
    loadings = np.array([0.9, 0.8, 0.6, 0.3])
    X = rng().normal(size=(600, 1)) * loadings + rng(1).normal(size=(600, 4)) * np.sqrt(
        1 - loadings**2
    )
    found = assess(X, True).components
    assert list(found.verdict) == ["direction"] * 4 and found.above_noise.sum() == 1


def test_a_late_gap_leaves_the_components_before_it_alone():
    X = spiked(600, 8, [9, 3.5])
    X = np.column_stack([X, X.sum(axis=1) + rng(1).normal(0, 0.1, 600)])
    found = assess(X).components
    assert found.verdict[0] == found.verdict[8] == "direction" and not found.above_noise[8]
    assert "subspace" not in set(found.verdict[4:])
    # Nothing before a stable component is put down as noise.
    assert "noise" not in set(found.verdict) and not found.reason.str.contains("noise").any()


def test_an_unresolved_component_gets_the_rows_that_would_resolve_it():
    unresolved = pd.DataFrame(
        [assess(spiked(100, 30, [3.2, 2.9], seed)).components.iloc[0] for seed in range(60)]
    ).query("verdict == 'unresolved' and rows_needed > 0")
    assert len(unresolved) > 10 and (unresolved.rows_needed > 100).all()


def test_a_tie_is_a_subspace():
    found = assess(spiked(1000, 40, [30, 8, 8])).components
    assert list(found.verdict[:4]) == ["direction", "subspace", "subspace", "noise"]
    assert list(found.block[:3]) == [1, 2, 2]


@pytest.mark.parametrize("standardize", [False, True])
def test_a_matrix_gets_the_estimates_of_its_gaussian_table(standardize):
    X = spiked(3000, 30, [9, 4])
    table, matrix = (
        assess(X, standardize).components,
        assess(np.cov(X.T), standardize, samples=3000).components,
    )
    assert list(matrix.verdict[:2]) == list(table.verdict[:2]) == ["direction"] * 2
    for column in ("variance_debiased", "variance_low", "variance_high", "overlap"):
        assert_allclose(matrix[column][:2], table[column][:2], rtol=0.01)


def test_rows_needed_agree_with_the_spiked_model():
    needed = np.array(
        [assess(spiked(400, 100, [3], seed)).components.rows_needed[0] for seed in range(30)]
    )
    assert abs(needed.mean() - 701) < STANDARD_ERRORS * needed.std() / np.sqrt(30)


@given(st.integers(0, 999), st.sampled_from([1e-20, 1, 1e20]), st.booleans())
def test_the_answer_is_fixed_and_ignores_shift_and_unit(seed, unit, standardize):
    X = spiked(60, 8, [12], seed)
    found = assess(X, standardize).components
    assert_frame_equal(found, assess(X, standardize).components, check_exact=True)
    moved = assess((X + 50) * unit, standardize).components
    assert list(moved.verdict) == list(found.verdict)
    assert_allclose(moved.overlap, found.overlap, rtol=1e-6)
    stable = found.dropna(subset="variance_low")
    assert (stable.variance_low <= stable.variance_debiased).all() and (
        stable.variance_debiased <= stable.variance_high
    ).all()


@pytest.mark.parametrize("shape", [(900, 40), (40, 900)])
def test_a_large_table_gets_the_same_answer_in_single_precision(monkeypatch, shape):
    X = spiked(*shape, [400, 150])
    expected = assess(X, True).components
    monkeypatch.setattr(factors, "WHOLE_COPY_CELLS", 0)
    monkeypatch.setattr(factors, "CHUNK_CELLS", 3000)
    found = assess(X, True).components
    assert list(found.verdict[:2]) == list(expected.verdict[:2])
    assert_allclose(
        found[["overlap", "variance_low"]][:2], expected[["overlap", "variance_low"]][:2], rtol=1e-4
    )


def test_dependent_rows_count_for_less_by_bartletts_factor():
    noise = rng().standard_normal((40_000, 2)) * [3, 1]
    series = pd.DataFrame(noise).ewm(alpha=0.2, adjust=False).mean().to_numpy()
    inflation = fluctuation(Factors.of_table(series, False), 2, Dependence(True)).inflation
    # The sum over 4,000 lags has an sd of about 0.3 here, on top of the factor for 0.8.
    assert_allclose(
        inflation.of_products[0, 1], (1 + 0.64) / (1 - 0.64), atol=STANDARD_ERRORS * 0.3
    )


@pytest.mark.parametrize("kind", ["cells", "groups", "waves"])
@pytest.mark.parametrize("shape", [(200, 5), (100, 60), (20, 300)])
def test_the_ceiling_that_spares_draws_lies_above_them(kind, shape):
    X = np.cumsum(rng().standard_t(4, shape), axis=0) * 0.1 + spiked(*shape, [9])
    found, n, generator = Factors.of_table(X, False), len(X), rng()
    test = Flips(
        found, found.scores, np.full(n, n**-0.5), np.arange(n) // 4 if kind == "groups" else None
    )
    if kind == "waves":
        test = Flips(found, dct(found.scores, axis=0, norm="ortho"), np.eye(n)[0])
    for k in range(3):
        assert max(test.draw(k, generator) for _ in range(60)) < test.ceilings(3)[k]


@pytest.mark.parametrize(
    ("X", "reason"),
    [
        (np.cumsum(rng().standard_normal((500, 20)), axis=0), "random walk"),
        (rng().standard_normal((5, 50)), "too few rows"),
    ],
)
def test_verdicts_are_withheld_with_the_reason(X, reason):
    found = assess(X).components
    assert set(found.verdict) == {"unresolved"} and reason in found.reason[0]
    assert found.variance_low.isna().all()


def test_a_tied_plane_along_the_columns_is_a_subspace():
    X = rng().standard_normal((2000, 10)) * np.sqrt([20, 20] + [1] * 8)
    assert list(assess(X).components.verdict[:2]) == ["subspace"] * 2


def test_shares_of_a_whole_are_not_above_noise_for_that():
    found = [assess(rng(seed).dirichlet([9] * 6, 300)).components for seed in range(40)]
    assert np.mean([set(each.verdict) == {"noise"} for each in found]) > 0.8 - 2 * np.sqrt(
        0.16 / 40
    )
    assert "linearly dependent" in found[0].reason[5]


def test_intervals_allow_for_the_long_tail_of_skewed_counts():
    rate = np.exp(1 + 0.8**2 / 2)
    truth = rate + 10 * rate**2 * np.expm1(0.8**2)
    tables = (
        rng(seed).poisson(np.exp(1 + 0.8 * rng(seed + 999).normal(size=(100, 1)) * np.ones(10)))
        for seed in range(250)
    )
    firsts = pd.DataFrame([assess(X).components.iloc[0] for X in tables]).dropna(
        subset="variance_low"
    )
    assert (
        len(firsts) > 100
        and ((firsts.variance_low <= truth) & (truth <= firsts.variance_high)).mean() >= 0.88
    )


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("n", [8, 20])
def test_intervals_hold_for_two_classes_of_equal_size(n, standardize):
    effects = 1.4 * rng(99).normal(size=300)
    covariance = np.outer(effects, effects) + np.eye(300)
    scales = np.sqrt(np.diag(covariance)) if standardize else np.ones(300)
    truth = np.linalg.eigvalsh(covariance / np.outer(scales, scales))[-1]
    tables = (
        np.outer(np.resize([-1, 1], n), effects) + rng(s).normal(size=(n, 300)) for s in range(40)
    )
    firsts = pd.DataFrame(
        [assess(X, standardize, row_order="arbitrary").components.iloc[0] for X in tables]
    )
    assert ((firsts.variance_low < truth) & (truth < firsts.variance_high)).mean() >= 0.88
    assert not standardize or firsts.variance_high.max() <= 300


def test_rating_scales_that_repeat_by_chance_are_judged():
    answers = np.clip(
        np.round(rng().normal(3, 0.8, (600, 1)) + rng(1).normal(0, 0.7, (600, 4))), 1, 5
    )
    assert assess(answers).components.verdict[0] == "direction"


def test_an_outlying_row_is_named():
    table = pd.DataFrame(spiked(100, 10, [200])).rename(index="row {}".format)
    table.iloc[17] += 18 * pca(table).directions[:, 5]
    found = assess(table)
    assert found.outlier == "row 17" and "row 17" in found.components.reason[1]
    assert list(found.components.verdict[:2]) == ["direction", "unresolved"]


def test_parallel_analysis_allows_for_the_scale():
    kept = [
        horn(10 * rng(seed).standard_normal((100, 4)), False, rng(seed + 500))
        for seed in range(200)
    ]
    assert np.mean(np.array(kept) > 0) < 0.05 + STANDARD_ERRORS * np.sqrt(0.05 * 0.95 / 200)


def test_varimax_matches_r_and_finds_simple_structure():
    loadings = pca(load_iris().data, 2, standardize=True).loadings
    assert_allclose(varimax(loadings)[:, 0], [0.959401, -0.142541, 0.943572, 0.931903], atol=1e-5)
    assert_allclose(
        varimax(np.array([[2, 2], [2, 2], [1, -1], [1, -1]]) / np.sqrt(2)),
        [[2, 0], [2, 0], [0, 1], [0, 1]],
        atol=1e-12,
    )


@pytest.mark.parametrize(
    "keys",
    [
        {"covariance": {"spikes": [8, 8]}},
        {"covariance": {"spikes": [100, 4]}, "standardize": True},
        {"covariance": {"spikes": [6]}, "autocorrelation": 0.5},
        {"covariance": {"spikes": [12], "directions": "cosine"}, "distribution": {"poisson": 5}},
        {"covariance": {"spikes": [12]}, "distribution": {"poisson": 5}, "standardize": True},
        {"covariance": {"spikes": [6]}, "column_scales": 3},
    ],
)
def test_verdicts_intervals_and_overlaps_are_calibrated(keys):
    result = calibrated(**keys)
    assert_at_most(row(result, "wrong_verdict_rate"), 0.08)
    assert row(result, "power", 1).estimate > 0.6
    assert row(result, "coverage").estimate >= 0.88
    assert abs(row(result, "overlap_error").estimate) <= 0.05


@pytest.mark.parametrize(
    "keys", [{"autocorrelation": 0.9}, {"outliers": 1}, {"distribution": {"multivariate_t": 5}}]
)
def test_noise_that_fools_parallel_analysis_gets_no_stable_verdict(keys):
    result = calibrated(dimension=50, replicates=60, **keys)
    assert_at_most(row(result, "wrong_verdict_rate"), 0.02)
    assert row(result, "horn_wrong_rate").estimate > 0.8


def test_power_and_white_noise():
    assert row(
        calibrated(samples=200, dimension=100, covariance={"spikes": [3]}, replicates=80), "power"
    ).estimate >= 0.85 - 2 * np.sqrt(0.85 * 0.15 / 80)
    assert row(calibrated(), "all_noise_rate").estimate >= 0.8


def test_the_page_leads_with_the_verdicts_and_rotates_a_subspace(tmp_path):
    groups = np.repeat(np.eye(3), 4, axis=1) * [[3], [1.5], [1.5]]
    X = rng().standard_normal((2000, 3)) @ groups + rng(1).standard_normal((2000, 12))
    np.save(tmp_path / "t.npy", X)
    cli.main(
        [
            "analyze",
            str(tmp_path / "t.npy"),
            "--no-standardize",
            "--rotation",
            "varimax",
            "-o",
            str(tmp_path),
        ]
    )
    with chromium() as browser:
        text = read(browser, tmp_path / "report.html")
    assert (
        "Component 1 is stable. Components 2 and 3 are real, but only their plane is stable" in text
    )
    written = pd.read_csv(tmp_path / "components.csv")
    assert_frame_equal(
        written.drop(columns="reason"),
        assess(X).components.drop(columns="reason"),
        check_dtype=False,
    )
    rotated = pd.read_csv(tmp_path / "rotated_loadings.csv", index_col=0).abs()
    assert list(rotated) == ["RC2", "RC3"] and rotated.min(axis=1).max() < 0.2


@pytest.mark.parametrize(
    ("row_order", "verdict"), [("sequence", "unresolved"), ("arbitrary", "direction")]
)
@pytest.mark.parametrize(
    "dates",
    [lambda days: days, lambda days: days.where(days != days[9]), lambda days: days[::5].repeat(5)],
    ids=["daily", "one blank", "five rows a date"],
)
def test_a_shuffled_series_is_judged_by_its_dates(tmp_path, dates, row_order, verdict):
    days = pd.date_range("2020-01-01", periods=500, name="Date")
    walks = pd.DataFrame(rng().standard_normal((500, 6)).cumsum(axis=0), days).add_prefix("s")
    walks.index = dates(walks.index)
    walks.sample(frac=1, random_state=0).to_csv(tmp_path / "t.csv")
    findings = Analysis(table=tmp_path / "t.csv", row_order=row_order).analyse()
    assert findings.judgement.verdicts[0].verdict == verdict
