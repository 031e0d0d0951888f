import numpy as np
import pytest
from helpers import assert_mean, rng, simulation
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import eig_banded, eigh_tridiagonal
from scipy.stats import ks_2samp

from pcalab import simulate
from pcalab.sampling import banded, bartlett, tridiagonal

SHAPES = [
    (10, 2, [3], 2),
    (2, 5, [3], 1),
    (10, 5, None, 3),
    (6, 12, [4], 3),
    (3, 5, [5, 3, 2], 2),
    (30, 10, [6, 3], 4),
    (8, 4, [4, 4], 4),
    (20, 9, [6, 3, 2], 1),
    (110, 100, [2], 1),
]


@pytest.mark.parametrize("kind", ["principal_directions", "eigenvalue_spread"])
@pytest.mark.parametrize(("n", "p", "spikes", "k"), SHAPES)
def test_the_engines_have_one_distribution(kind, n, p, spikes, k):
    keys = {"samples": n, "dimension": p, "components": k}
    keys["covariance"] = {"spikes": spikes} if spikes else "identity"
    dense = simulate(kind, engine="dense", replicates=4000 if p < 50 else 1000, **keys).replicates
    reduced = simulate(kind, replicates=8000, **keys).replicates
    assert set(reduced.engine) == {"reduced"} and set(dense.engine) == {"dense"}

    def columns(frame):
        values = frame.loc[:, "replicate":].drop(columns="replicate").round(9)
        if "component" not in values:
            return values
        # The product tests the joint law of eigenvalue and overlap.
        values["joint"] = values.eigenvalue * values.overlap
        return values.assign(replicate=frame.replicate).pivot(
            index="replicate", columns="component"
        )

    ours, theirs = columns(reduced), columns(dense)
    for name in ours:
        assert ks_2samp(ours[name], theirs[name], method="asymp").pvalue > 1e-5, name


def batch(m, p, spikes, rows, replicates, seed=0):
    factor = banded.draw_factor(rng(seed), m, p, np.array(spikes, dtype=float), rows, replicates)
    return banded.outer_product(factor)


@given(
    st.integers(3, 300), st.integers(3, 300), st.sampled_from([1, 1.5, 4, 1e6]), st.integers(0, 999)
)
def test_vectorised_eigenpairs_match_lapack(m, p, spike, seed):
    diagonal, beside = batch(m, p, [spike], banded.size(m, p, 1), 6, seed)
    values, weights = tridiagonal.leading(diagonal, beside[:-1] ** 2, 3)
    for replicate in range(6):
        expected, vectors = eigh_tridiagonal(diagonal[:, replicate], beside[:-1, replicate])
        assert_allclose(values[replicate], expected[:-4:-1], atol=1e-13 * expected[-1], rtol=1e-12)
        assert_allclose(weights[replicate], vectors[0, :-4:-1] ** 2, atol=1e-9)


@pytest.mark.parametrize(("m", "p"), [(50, 50), (500, 40), (1, 1)])
def test_vectorised_smallest_eigenvalue_matches_lapack(m, p):
    bands = batch(m, p, [2], p, 300)
    found = tridiagonal.smallest(bands[0], bands[1, :-1] ** 2)
    assert_allclose(found, banded.eigenvalues(bands)[:, -1], atol=1e-12 * m)


def test_a_pivot_of_exactly_zero_is_survived():
    values, weights = tridiagonal.leading(np.full((3, 1), 2.0), np.ones((2, 1)), 3)
    assert_allclose(values[0], [2 + np.sqrt(2), 2, 2 - np.sqrt(2)])
    assert_allclose(weights[0], [0.25, 0.5, 0.25])


@pytest.mark.parametrize(("m", "p"), [(100_000, 300), (900, 900), (400, 50_000)])
@pytest.mark.parametrize(("width", "k"), [(1, 1), (1, 3), (1, 20), (2, 2), (5, 5)])
def test_the_corner_gives_the_leading_eigenpairs_to_double_precision(m, p, width, k):
    # Spikes of 1 are the hardest case: their eigenvectors reach furthest.
    whole = batch(m, p, [1] * width, banded.size(m, p, width), 4)
    corner = batch(m, p, [1] * width, banded.corner_size(m, p, width, k), 4)
    assert corner.shape[1] < whole.shape[1]
    values, heads, _ = banded.leading(corner, k)
    for replicate in range(4):
        expected, vectors = eig_banded(whole[:, :, replicate], lower=True)
        assert_allclose(values[replicate], expected[: -k - 1 : -1], rtol=1e-13)
        assert_allclose(heads[replicate] ** 2, vectors[:width, : -k - 1 : -1] ** 2, atol=1e-10)


@pytest.mark.parametrize(("engine", "replicates"), [("reduced", 400_000), ("dense", 20_000)])
def test_small_samples_divide_by_n_minus_one(engine, replicates):
    keys = {"samples": 10, "dimension": 2, "covariance": {"spikes": [3]}, "replicates": replicates}
    found = simulate("principal_directions", engine=engine, **keys).replicates
    assert_mean(found.eigenvalue, 3.1840029762)
    assert_mean(found.overlap, 0.8815848214)


@pytest.mark.parametrize(
    ("m", "p", "spikes"), [(399, 200, [10, 5, 3]), (399, 200, [9, 2.2]), (30, 900, [50, 14])]
)
def test_the_shorter_corner_for_strong_spikes_changes_nothing(m, p, spikes):
    bands = batch(m, p, spikes, banded.size(m, p, len(spikes)), 150)
    values, heads = banded.leading_of_spikes(bands, len(spikes), m, p, spikes[-1])
    expected = banded.leading(bands, len(spikes))
    assert_allclose(values, expected[0], rtol=1e-13)
    assert_allclose(heads**2, expected[1] ** 2, atol=1e-12)


def test_a_million_dimensions_meet_the_limit():
    keys = {"dimension": 10**6, "samples": 2 * 10**6 + 1, "covariance": {"spikes": [3]}}
    found = simulate("principal_directions", replicates=500, **keys).replicates
    assert_mean(found.eigenvalue, 3.75)
    assert_mean(found.overlap, 0.7)


@pytest.mark.parametrize("kind", ["principal_directions", "eigenvalue_spread"])
def test_bartletts_factor_has_the_dense_distribution(kind):
    keys = {"samples": 700, "dimension": 30, "covariance": {"ar1": 0.8}, "components": 1}
    reduced, dense = (
        simulate(kind, engine=engine, replicates=1500, **keys).replicates
        for engine in ("auto", "dense")
    )
    assert set(reduced.engine) == {"reduced"}
    for name in reduced.loc[:, "replicate":]:
        assert ks_2samp(reduced[name], dense[name], method="asymp").pvalue > 1e-5, name


def test_bartletts_stand_in_has_the_right_mean_at_few_rows():
    (setting,) = simulation(
        "eigenvalue_spread", samples=4, covariance={"matrix": [[2, 1], [1, 3]]}
    ).settings
    generator = rng()
    assert_mean(
        np.array([np.cov(bartlett.stand_in(setting, generator).T) for _ in range(5000)]),
        [[2, 1], [1, 3]],
    )
