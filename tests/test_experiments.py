import numpy as np
import pandas as pd
import pytest
from helpers import STANDARD_ERRORS, row
from pandas.testing import assert_frame_equal

from pcalab import simulate

COVARIANCES = [
    "identity",
    {"spikes": [5, 2], "support": 3},
    {"eigenvalues": [4, 2, 1, 0]},
    {"ar1": 0.7},
    {"equicorrelation": 0.3},
    {"power_law": 1},
    {"matrix": np.eye(4) + 1},
]
LAWS = ["gaussian", "uniform", "rademacher", "laplace", {"student_t": 12}, {"multivariate_t": 12}]
KINDS = {
    "norm_concentration": {"replicates": 40_000},
    "principal_directions": {"samples": 7, "replicates": 600},
    "eigenvalue_spread": {"samples": [3, 7], "replicates": 1000},
}


@pytest.mark.parametrize("kind", KINDS)
def test_exact_theory_holds_for_every_covariance_and_distribution(kind):
    summary = simulate(
        kind, dimension=4, covariance=COVARIANCES, distribution=LAWS, **KINDS[kind]
    ).summary
    assert len(summary.groupby(["covariance", "distribution"])) == len(COVARIANCES) * len(LAWS)
    assert summary[["estimate", "mcse"]].notna().all(axis=None)
    exact = summary[summary.theory_type == "exact"]
    assert len(exact) > 30
    off = (exact.estimate - exact.theory).abs() > STANDARD_ERRORS * exact.mcse + 1e-12
    assert exact[off].empty, exact[off].to_string()


def test_norm_theory_matches_reference_values():
    def variance(**keys):
        result = simulate("norm_concentration", dimension=10, replicates=2, **keys)
        return row(result, "squared_norm_variance").theory

    assert variance() == 20
    assert variance(distribution="uniform") == pytest.approx(8)
    assert variance(distribution="laplace") == 50
    assert variance(covariance={"ar1": 0.5}) == pytest.approx(31.555557251)


def test_no_standard_error_where_its_moment_is_infinite():
    result = simulate("norm_concentration", dimension=5, distribution={"student_t": 5})
    assert np.isnan(row(result, "squared_norm_variance").mcse)
    assert row(result, "squared_norm_variance").theory == pytest.approx(40)
    assert row(result, "squared_norm_mean").mcse > 0
    heavier = simulate("norm_concentration", dimension=5, distribution={"student_t": 3})
    assert np.isnan(row(heavier, "squared_norm_variance").theory)


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        (
            "principal_directions",
            {"dimension": 10**5, "aspect_ratio": 2, "covariance": {"spikes": [5]}},
        ),
        (
            "principal_directions",
            {
                "dimension": 20,
                "samples": 10**6,
                "covariance": {"spikes": [5, 4.5]},
                "components": 1,
            },
        ),
        (
            "principal_directions",
            {"dimension": 3, "samples": 10**6, "covariance": {"spikes": [4, 2]}},
        ),
        (
            "principal_directions",
            {"dimension": 4000, "samples": 8000, "covariance": {"spikes": [9, 9]}},
        ),
        ("eigenvalue_spread", {"dimension": 500, "samples": 1000}),
    ],
)
def test_limits_are_met_at_large_sizes(kind, keys):
    summary = simulate(kind, replicates=400, **keys).summary
    limits = summary[summary.theory_type == "limit"]
    # It converges more slowly than its Monte-Carlo error shrinks.
    slow = limits.statistic == "smallest_mean"
    assert (~slow).sum() >= 3
    gap = (limits.estimate - limits.theory).abs()
    assert (gap <= STANDARD_ERRORS * limits.mcse + 1e-12)[~slow].all(), limits.to_string()
    assert (gap <= 0.04 * limits.theory)[slow].all()


def test_theory_uses_gamma_of_p_over_n_minus_one():
    keys = {"samples": 401, "dimension": 200, "replicates": 2}
    result = simulate("principal_directions", covariance={"spikes": [3]}, **keys)
    assert row(result, "eigenvalue_mean").theory == pytest.approx(3.75)
    assert row(result, "overlap_mean").theory == pytest.approx(0.7)
    hidden = simulate("principal_directions", covariance={"spikes": [1.5]}, **keys)
    assert row(hidden, "overlap_mean").theory == 0


@pytest.mark.parametrize("distribution", [{"multivariate_t": 9}, {"student_t": 4}])
def test_no_limit_is_given_where_its_assumptions_fail(distribution):
    keys = {"samples": 60, "dimension": 30, "covariance": {"spikes": [4]}, "replicates": 2}
    for kind in ("principal_directions", "eigenvalue_spread"):
        assert "limit" not in set(
            simulate(kind, distribution=distribution, **keys).summary.theory_type
        )


def test_rows_that_are_all_equal_do_not_stop_a_run():
    keys = {"samples": 2, "dimension": 2, "distribution": "rademacher", "replicates": 2000}
    directions = simulate("principal_directions", **keys)
    assert (directions.replicates.eigenvalue == 0).any()
    mean = row(simulate("eigenvalue_spread", **keys), "eigenvalue_mean")
    assert abs(mean.estimate - 1) < STANDARD_ERRORS * mean.mcse


def test_the_tables_have_their_documented_columns():
    result = simulate("principal_directions", samples=[9, 20], dimension=4, replicates=10)
    assert list(result.summary) == [
        *("samples", "dimension", "aspect_ratio", "covariance", "distribution", "components"),
        *("component", "true_eigenvalue", "statistic", "estimate", "mcse", "theory"),
        *("theory_type", "replicates", "engine"),
    ]
    assert len(result.replicates) == 2 * 10 * 3
    means = result.replicates.groupby(["samples", "component"]).overlap.mean()
    summarised = result.summary[result.summary.statistic == "overlap_mean"].estimate
    assert list(means) == pytest.approx(list(summarised))


@pytest.mark.parametrize("engine", ["dense", "reduced"])
def test_draws_depend_on_the_seed_and_the_setting_alone(engine):
    def overlaps(**keys):
        keys = {
            "samples": 150,
            "dimension": 140,
            "covariance": {"spikes": [3]},
            "replicates": 40,
        } | keys
        frame = simulate("principal_directions", engine=engine, **keys).replicates
        return frame[(frame.samples == 150) & (frame.component == 1)].overlap.to_numpy()

    first = overlaps(cores=1)
    assert len(set(first)) == 40
    assert np.array_equal(first, overlaps(cores=4))
    assert np.array_equal(first, overlaps(samples=[10, 150]))
    assert np.array_equal(first, overlaps(replicates=300)[:40])
    assert np.allclose(first, overlaps(components=2), atol=1e-10)
    assert not set(first) & set(overlaps(seed=1))


def test_a_covariance_file_equals_the_matrix_typed_in(tmp_path):
    (tmp_path / "cov.csv").write_text("a;b\n2,5;1\n1;2\n")
    frames = [
        simulate("principal_directions", samples=9, covariance=covariance, replicates=5).replicates
        for covariance in (
            {"file": tmp_path / "cov.csv"},
            {"matrix": pd.DataFrame([[2.5, 1], [1, 2]])},
        )
    ]
    assert_frame_equal(*(frame.drop(columns="covariance") for frame in frames))


def test_no_limit_is_given_for_a_norm_that_never_concentrates():
    keys = {"dimension": 1000, "covariance": {"equicorrelation": 0.3}, "replicates": 2}
    assert np.isnan(row(simulate("norm_concentration", **keys), "norm_ratio").theory)
