"""Pulling far rows in."""

import numpy as np
import pandas as pd
import pytest
from browser import chromium, read
from helpers import assert_at_least, assert_at_most, calibrated, rng, row, spiked
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pcalab import analyze, cli, simulate
from pcalab.core.robust import row_weights

FAULTS = [{"distribution": {"multivariate_t": 5}}, {"outliers": 4}]
SHAPE = {"samples": 160, "dimension": 50, "replicates": 80}


@pytest.mark.parametrize("fault", FAULTS)
def test_it_finds_a_spike_that_far_rows_hide(fault):
    keys = SHAPE | fault | {"covariance": {"spikes": [4]}}
    result = calibrated(**keys, method="robust")
    assert_at_least(row(result, "power", 1), 0.9)
    assert_at_most(row(result, "wrong_verdict_rate"), 0.05)
    assert row(calibrated(**keys), "power", 1).estimate < 0.4
    assert_at_most(row(calibrated(**SHAPE, **fault, method="robust"), "wrong_verdict_rate"), 0.05)


@pytest.mark.parametrize(("fault", "gain"), [*zip(FAULTS, [0.05, 0.4], strict=True), ({}, -0.005)])
def test_as_a_method_it_gains_with_far_rows_and_loses_nothing_without(fault, gain):
    keys = SHAPE | fault | {"covariance": {"spikes": [4]}, "method": ["pca", "robust"]}
    assert_at_least(row(simulate("principal_directions", **keys), "overlap_difference"), gain)


@given(st.integers(0, 999), st.integers(8, 60), st.integers(2, 80), st.booleans())
def test_weights_ignore_shift_unit_and_order(seed, n, p, standardize):
    X = rng(seed).standard_t(3, (n, p))
    weights = row_weights(X, standardize)
    assert np.all((weights > 0) & (weights <= 1)) and np.median(weights) == 1
    assert_allclose(row_weights(1e5 * X[::-1] + 3, standardize)[::-1], weights, rtol=1e-6)


def test_a_cluster_is_kept_and_a_lone_row_is_not():
    X = rng().normal(size=(200, 30))
    X[:25, :10] += 4
    X[99, 10:20] += 4
    weights = row_weights(X, False)
    assert weights[:25].min() > 0.85 and weights[99] < 0.65


def test_the_page_suggests_it_labels_it_and_names_the_rows(tmp_path):
    table = pd.DataFrame(spiked(160, 30, [6])).add_prefix("x").rename(index="r{}".format)
    table.to_csv(tmp_path / "clean.csv")
    table.iloc[[17, 80]] *= 10
    table.to_csv(tmp_path / "t.csv")
    runs = {"clean": ["clean.csv"], "plain": ["t.csv"], "robust": ["t.csv", "--robust"]}
    with chromium() as browser:
        texts = {}
        for name, (file, *flags) in runs.items():
            cli.main(["analyze", str(tmp_path / file), *flags, "-o", str(tmp_path / name)])
            texts[name] = read(browser, tmp_path / name / "report.html")
    assert "robust: true" in texts["plain"] and "obust" not in texts["clean"]
    assert "Robust analysis" in texts["robust"] and "Component 1 is stable" in texts["robust"]
    assert "r17 (to" in texts["robust"] and "along another direction" in texts["robust"]
    weights = pd.read_csv(tmp_path / "robust/rows.csv", index_col=0).weight
    assert set(weights.nsmallest(2).index) == {"r17", "r80"}
    assert pd.read_csv(tmp_path / "robust/components.csv").variance_low.isna().all()
    assert "weight" not in analyze(table).rows
