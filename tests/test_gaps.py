"""Imputing gaps, and the verdicts on a table that has them."""

import numpy as np
import pandas as pd
import pytest
from helpers import (
    assert_at_least,
    assert_at_most,
    assert_mean,
    assert_seldom,
    calibrated,
    is_stable,
    rng,
    row,
    spiked,
)
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from pcalab import analyze, read_table
from pcalab.analysis.imputing import impute
from pcalab.sampling.rows import with_gaps

COVARIANCE = 0.6 * np.eye(5) + 0.4 + np.diag([1.0, 0, 2, 0, 0])


def gappy(n=300, p=6, share=0.15, seed=0):
    values = with_gaps(spiked(n, p, [10], seed), share, rng(seed + 1))
    return pd.DataFrame(values).add_prefix("x")


def test_imputed_tables_have_the_true_mean_and_covariance():
    def moments(seed):
        rows = rng(seed).multivariate_normal(np.arange(5), COVARIANCE, 400)
        stack = impute(with_gaps(rows, 0.3, rng(seed + 999)), 1).stack()
        return [*stack.mean(axis=0), *np.cov(stack.T, ddof=2).ravel()]

    assert_mean(np.array([moments(seed) for seed in range(150)]), [*range(5), *COVARIANCE.ravel()])


def test_a_gap_gets_its_regression_on_the_rest_of_its_row():
    rows = rng().multivariate_normal(np.zeros(5), COVARIANCE, 15_000)
    rows[:50, 4] = np.nan
    expected = rows[:50, :4] @ np.linalg.solve(COVARIANCE[:4, :4], COVARIANCE[:4, 4])
    # Five coefficients from 15,000 rows leave an sd of √(5/15,000) = 0.018.
    assert_allclose(impute(rows, 1).expected[:50, 4], expected, atol=4.5 * 0.018)


@given(st.integers(0, 999), st.integers(3, 40), st.integers(2, 30))
def test_imputing_keeps_what_is_known_and_follows_its_units(seed, n, p):
    values = rng(seed).normal(size=(n, p))
    values[2:][rng(seed + 1).random((n - 2, p)) < 0.4] = np.nan
    values[-1, -1] = np.nan
    stack, known = impute(values, 1).stack(), np.tile(~np.isnan(values), (2, 1))
    assert np.isfinite(stack).all() and np.array_equal(stack[known], np.tile(values, (2, 1))[known])
    assert_allclose((impute(1e6 * values + 7, 1).stack() - 7) / 1e6, stack, atol=1e-5)


@pytest.mark.parametrize(
    "keys",
    [
        {"dimension": 50, "covariance": {"spikes": [6]}, "gaps": 0.2, "standardize": True},
        {"covariance": {"spikes": [6, 6]}, "gaps": 0.3},
        {"covariance": {"spikes": [6, 6]}, "gaps": 0.3, "method": "mean"},
        {"covariance": {"spikes": [10]}, "gaps": 0.2, "method": "forward_fill"},
        {"dimension": 6, "covariance": {"spikes": [6, 3]}, "gaps": 0.12, "method": "drop_rows"},
    ],
)
def test_every_way_with_gaps_is_calibrated(keys):
    result = calibrated(**({"samples": 300, "dimension": 10, "replicates": 100} | keys))
    assert_at_most(row(result, "wrong_verdict_rate"), 0.08)
    assert_at_most(row(result, "too_many_rate"), 0.08)
    assert_at_least(row(result, "coverage"), 0.88)
    assert row(result, "power", 1).estimate > 0.8


def test_rows_with_gaps_count_for_less():
    # No column says anything of the first one's gaps, so only its known half can count.
    table = pd.DataFrame(rng().normal(size=(4000, 3)) * [3, 1, 1]).add_prefix("x")
    whole = analyze(table, standardize=False).components.iloc[0]
    table.iloc[::2, 0] = np.nan
    half = analyze(table, standardize=False).components.iloc[0]
    widths = [np.log(each.variance_high / each.variance_low) for each in (whole, half)]
    assert_allclose(widths[1] / widths[0], np.sqrt(2), rtol=0.1)


def two_forms(first, second, seed=0):
    answers = 0.7 * rng(seed).normal(size=(2000, 1)) + 0.7 * rng(seed + 99).normal(size=(2000, 12))
    answers[:first, :4] = answers[-second:, 4:8] = np.nan
    return rng().permutation(answers)


def test_variables_that_are_never_seen_together_get_no_verdict():
    assert (
        "hardly ever known in the same row" in analyze(two_forms(1000, 1000)).components.reason[0]
    )
    counts = [analyze(two_forms(880, 880, seed)).about["above_noise"] for seed in range(20)]
    assert min(counts) == 1
    assert_seldom(np.array(counts) > 1, 0.05)


def test_a_gap_in_a_large_count_does_not_shift_its_row():
    def judged(generator):
        rates = np.exp(generator.normal(6, 1.5, 300) + generator.normal(0, 0.1, (30, 300)))
        counts = generator.poisson(rates * generator.uniform(0.5, 2, (30, 1)))
        counts = np.where(generator.random(counts.shape) < 0.1, np.nan, counts)
        return analyze(counts, transform="log_cpm", missing_values="none").components

    assert_seldom([is_stable(judged(rng(seed))).any() for seed in range(25)], 0.05)


def test_the_order_of_rows_and_columns_does_not_change_what_is_imputed():
    table = gappy()
    shuffled = table.sample(frac=1, random_state=0, ignore_index=True).iloc[:, ::-1]
    assert_allclose(analyze(shuffled).components.variance, analyze(table).components.variance)


def test_a_wide_table_with_gaps_may_be_sorted_by_class():
    values = np.outer(np.repeat([-1, 1], 10), rng().normal(size=500)) + rng(1).normal(
        size=(20, 500)
    )
    table = pd.DataFrame(values).mask(rng(2).random(values.shape) < 0.05).add_prefix("g")
    found = analyze(pd.concat([table, pd.Series(np.repeat(["a", "b"], 10), name="kind")], axis=1))
    assert found.about["sorted_by"] == ["kind"] and found.components.verdict[0] == "direction"


def test_imputing_makes_no_component_of_noise():
    result = calibrated(samples=400, dimension=12, gaps=0.3, replicates=100)
    assert_at_most(row(result, "wrong_verdict_rate"), 0.02)


def test_a_direction_that_filling_with_means_turns_is_not_stable():
    table = pd.DataFrame(rng().normal(size=(2000, 1)) * 3 + rng(1).normal(size=(2000, 4)))
    table = table.mask(rng(2).random(table.shape) < [0, 0, 0.8, 0.8]).add_prefix("x")
    filled, imputed = (analyze(table, missing=way, standardize=False) for way in ("mean", "impute"))
    assert imputed.components.verdict[0] == "direction"
    assert imputed.components.variance_low[0] < 37 < imputed.components.variance_high[0]
    assert filled.components.verdict[0] == "unresolved" and "gaps" in filled.components.reason[0]


@pytest.mark.parametrize(
    ("holed", "missing", "rows"), [(15, "drop_rows", 285), (16, "impute", 300)]
)
def test_auto_drops_at_most_one_row_in_twenty(holed, missing, rows):
    table = gappy(share=0)
    table.iloc[100 : 100 + holed, 2] = np.nan
    found = analyze(table)
    assert (found.about["missing"], len(found.scores)) == (missing, rows)


def test_auto_leaves_out_what_is_more_than_half_empty():
    table = gappy().assign(rare=[1.5, 2.5, np.nan, np.nan, np.nan] * 60)
    table.iloc[7] = np.nan
    found = analyze(table)
    assert found.about["left_out"] == {"sparse": ["rare"]} and found.about["rows_dropped"] == 1
    assert_frame_equal(found.components, analyze(table.drop(columns="rare")).components)
    assert len(analyze(table, missing="impute").directions) == 7


def test_gaps_are_imputed_after_the_transform():
    logs = gappy()
    assert_frame_equal(
        analyze(np.exp(logs / 4), transform="log").components, analyze(logs).components
    )


def test_read_table_drops_rows_unless_asked_to_impute(tmp_path):
    (table := gappy(share=0.05)).to_csv(tmp_path / "t.csv", index=False)
    assert len(read_table(tmp_path / "t.csv")) == len(table.dropna())
    completed = read_table(tmp_path / "t.csv", missing="impute")
    assert completed.notna().all(axis=None)
    assert_allclose(completed.where(table.notna()), table)


def test_imputing_may_refine_the_verdicts_but_not_go_beyond_them():
    shapes = np.vander(np.linspace(-1, 1, 8), 2, increasing=True).T * [[3], [0.3]]
    curves = rng().normal(size=(500, 2)) @ shapes + rng(1).normal(0, 0.03, (500, 8))
    found = analyze(np.where(rng(2).random(curves.shape) < 0.3, np.nan, curves)).components
    assert found.verdict[0] == "direction" and "filled into the gaps" in str(found.reason[1])
