"""Intervals and flags for single loadings."""

import numpy as np
import pandas as pd
import pytest
from helpers import assert_at_least, assert_at_most, assert_seldom, calibrated, rng, row, spiked
from numpy.testing import assert_allclose
from scipy.stats import false_discovery_control, norm

from pcalab import analyze
from pcalab.core.rotation import varimax, varimax_turns
from pcalab.trust import factors
from pcalab.trust.loadings import _discoveries


def on(support, spike):
    return {"spikes": [spike], "support": support, "directions": "cosine"}


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(
    ("keys", "power"),
    [
        ({"samples": 160, "dimension": 50, "covariance": on(15, 4)}, 0.78),
        ({"samples": 2000, "dimension": 8, "covariance": on(4, 4)}, 0.9),
        ({"samples": 50, "dimension": 400, "covariance": on(40, 60), "replicates": 40}, 0.78),
        ({"samples": 300, "dimension": 12, "covariance": {"factors": 3, "loading": 0.7}}, 0.9),
    ],
)
def test_coverage_false_discoveries_and_power(keys, power, standardize):
    result = calibrated(**({"replicates": 80} | keys), standardize=standardize)
    assert row(result, "flagged_components_mean").estimate > 0.9
    assert_at_least(row(result, "loading_coverage"), 0.92)
    assert row(result, "loading_coverage").estimate < 0.99
    assert_at_most(row(result, "false_discovery_rate"), 0.05)
    assert_at_least(row(result, "loading_power"), power)


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("spikes", [[9, 4], [7, 7]], ids=["directions", "rotated"])
def test_the_errors_are_the_jackknifes(standardize, spikes):
    X = spiked(3000, 6, spikes) * (1 if standardize else 3)
    keys = {"rotation": "varimax", "components": 2} if spikes[0] == spikes[1] else {}

    def correlations(rows):
        covariance = np.corrcoef(rows.T) if standardize else np.cov(rows.T)
        values, vectors = np.linalg.eigh(covariance)
        loadings = (vectors * np.sqrt(values))[:, :-3:-1]
        loadings = varimax(loadings) if keys else loadings
        return np.abs(loadings / np.sqrt(np.diag(covariance))[:, None]).T.ravel()

    left_out = np.array([correlations(np.delete(X, row, axis=0)) for row in range(len(X))])
    found = analyze(X, standardize=standardize, row_order="arbitrary", **keys).loading_intervals[
        :12
    ]
    assert_allclose(found.correlation.abs(), left_out.mean(axis=0), atol=2e-3)
    # They are widened by up to a tenth for the choice of the gap.
    ratios = (found.high - found.low) / (2 * 1.96 * np.sqrt(len(X)) * left_out.std(axis=0))
    assert ratios.between(0.97, 1.12).all()


def test_varimax_answers_a_small_change_as_foretold():
    rotated, change = varimax(rng().normal(size=(9, 3))), 1e-6 * rng(1).normal(size=(9, 3))
    slopes, turns = varimax_turns(rotated)
    foretold = change + np.tensordot(np.tensordot(slopes, change, 2), turns, 1)
    assert_allclose(varimax(rotated + change) - rotated, foretold, atol=1e-9)


def test_flags_are_benjamini_and_hochbergs():
    z = rng().normal(np.repeat([0, 3], [80, 20]))[:, None]
    chances = 2 * norm.sf(np.abs(z))
    expected = false_discovery_control(chances) <= 0.05
    assert 5 < expected.sum() < 25 and np.array_equal(_discoveries(chances), expected)


@pytest.mark.parametrize("scale", [3, 10, 1000])
def test_a_variable_that_is_the_component_loads_on_it(scale):
    tables = (rng(seed).normal(size=(60, 5)) * [scale, 1, 1, 1, 1] for seed in range(30))
    firsts = pd.DataFrame([analyze(X, standardize=False).loading_intervals.iloc[0] for X in tables])
    assert firsts.significant.all() and (firsts.low > 0.8).all()
    assert_seldom(firsts.high < 1, 0.05)


def test_the_table_goes_by_component_with_the_signs_of_the_loadings():
    table = pd.DataFrame(spiked(500, 7, [20, 6]), columns=list("gfedcba"))
    found = analyze(table, standardize=False)
    intervals = found.loading_intervals
    assert list(intervals) == ["variable", "component", "correlation", "low", "high", "significant"]
    assert list(intervals.variable) == list("gfedcba") * 2
    assert list(intervals.component) == [1] * 7 + [2] * 7
    plain = [table[name].corr(found.scores[f"PC{k}"]) for k in (1, 2) for name in table]
    assert_allclose(intervals.correlation, plain, atol=0.01)
    assert (
        (intervals.low < intervals.correlation) & (intervals.correlation < intervals.high)
    ).all()


def test_only_what_is_stable_gets_intervals():
    tie = spiked(500, 10, [6, 6])
    assert analyze(tie, standardize=False).loading_intervals.empty
    assert len(analyze(tie, standardize=False, rotation="varimax").loading_intervals) == 20
    noise = analyze(rng().normal(size=(100, 10)), rotation="varimax", components=3)
    assert noise.loading_intervals.empty and noise.rotated_loadings.shape == (10, 4)


def test_a_matrix_gets_the_intervals_of_its_gaussian_table():
    X = spiked(4000, 8, [9, 4])
    table = analyze(X, standardize=False).loading_intervals
    matrix = analyze(matrix=np.cov(X.T), samples=4000).loading_intervals
    assert_allclose(matrix.high - matrix.low, table.high - table.low, rtol=0.15)


@pytest.mark.parametrize("shape", [(900, 40), (60, 900)])
def test_a_large_table_gets_the_same_intervals_in_pieces(monkeypatch, shape):
    X, keys = spiked(*shape, [400, 400]), {"standardize": False, "rotation": "varimax"}
    expected = analyze(X, **keys).loading_intervals
    monkeypatch.setattr(factors, "WHOLE_COPY_CELLS", 0)
    monkeypatch.setattr(factors, "CHUNK_CELLS", 3000)
    assert len(expected) == 2 * shape[1]
    assert_allclose(analyze(X, **keys).loading_intervals.low, expected.low, atol=1e-3)


def test_the_components_asked_for_are_rotated_together():
    found = analyze(
        spiked(2000, 12, [30, 8, 8]), standardize=False, rotation="varimax", components=3
    )
    assert list(found.components.verdict) == ["direction", "subspace", "subspace"]
    assert list(found.rotated_loadings) == ["variable", "RC1", "RC2", "RC3"]
    assert len(found.loading_intervals) == 36
