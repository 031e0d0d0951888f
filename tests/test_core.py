from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import rng
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import ortho_group
from sklearn.datasets import load_iris

from pcalab import angle, pca, pca_from_covariance, principal_angles
from pcalab.core import routes
from pcalab.core.centring import Table
from pcalab.core.eigen import leading_eigenpairs
from pcalab.core.factor import one_factor_loadings
from pcalab.core.fit import principal_variances, signed

A = np.array([[2, 1, 0], [4, 3, 4], [6, 2, 5], [8, 7, 1], [10, 7, 5]], dtype=float)
SPEARMAN = pd.read_csv(Path(__file__).parents[1] / "data/spearman.csv", index_col=0)


@st.composite
def tables(draw):
    n, p = draw(st.integers(3, 40)), draw(st.integers(2, 40))
    generator = rng(draw(st.integers(0, 2**32)))
    return generator.standard_normal((n, p)) * generator.uniform(0.2, 5, p)


def test_usarrests_matches_r():
    table = pd.read_csv(Path(__file__).parent / "data/usarrests.csv", index_col=0)
    fit = pca(table, standardize=True)
    assert_allclose(fit.variances**0.5, [1.5748782744, 0.9948694148, 0.5971291155, 0.4164493820])
    assert_allclose(fit.directions[:, 0], [0.5358994749, 0.5831836349, 0.2781908746, 0.5434320914])
    assert fit.scores[0, 0] == pytest.approx(0.9756604483)
    assert pca(table, standardize=True, ddof=0).scores[0, 0] == pytest.approx(0.9855658845)


def test_iris_matches_r():
    fit = pca(load_iris().data)
    assert_allclose(fit.variances**0.5, [2.0562688798, 0.4926162278, 0.2796596146, 0.1543861813])
    assert_allclose(fit.directions[:, 0], [0.3613865918, -0.0845225141, 0.8566706059, 0.3582891972])


def test_spearman_matches_r():
    fit = pca_from_covariance(SPEARMAN)
    assert_allclose(fit.variances[[0, 1, 5]], [4.1027706395, 0.6191097102, 0.1389299440])
    assert_allclose(fit.directions[[0, 5], 0], [0.4623613336, 0.3558070777])
    assert_allclose(fit.loadings[[0, 5], 0], [0.9365266218, 0.7206978099])
    factor = [0.9577002761, 0.8819344415, 0.8027052861, 0.7500030856, 0.6732818760, 0.6459471917]
    assert_allclose(one_factor_loadings(SPEARMAN.to_numpy()), factor)


@pytest.mark.parametrize(
    "matrix", [np.eye(4), [[1, 0.5], [0.5, 1]], [[1, 0.8, 0.8], [0.8, 1, 0.4], [0.8, 0.4, 1]]]
)
def test_no_factor_is_claimed_without_a_proper_fit(matrix):
    assert one_factor_loadings(np.array(matrix, dtype=float)) is None


def test_conventions():
    assert_allclose(pca(A, 2).explained, [0.7634, 0.2201], atol=5e-5)
    assert_allclose(pca(A[::-1]).directions[:, 0], [0.7398, 0.6214, 0.2581], atol=5e-5)
    scaled = pca(A, standardize=True)
    assert_allclose(scaled.variances, [2.0786, 0.8765, 0.0449], atol=5e-5)
    assert_allclose(scaled.loadings[:, 0], [0.9848, 0.8943, 0.5559], atol=5e-5)
    wide = pca([[1, 0, 2, 5, 3], [4, 1, 0, 2, 2], [0, 3, 1, 1, 7]])
    assert wide.route == "gram"
    assert_allclose(wide.variances, [13.0473, 5.9527], atol=5e-5)


@given(tables())
def test_agrees_with_the_svd_and_leaves_its_input_alone(X):
    before = X.copy()
    fit = pca(X)
    k = len(fit.variances)
    _, singular, directions = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    assert_allclose(fit.variances, singular[:k] ** 2 / (len(X) - 1), rtol=1e-8)
    assert_allclose(principal_variances(X), fit.variances, rtol=1e-8)
    assert_allclose(fit.directions, signed(directions[:k].T), atol=1e-7)
    assert np.array_equal(X, before)


@given(tables(), st.booleans(), st.sampled_from([0, 1]))
def test_scores_are_uncorrelated_with_the_eigenvalues_as_variances(X, standardize, ddof):
    fit = pca(X, standardize=standardize, ddof=ddof)
    assert_allclose(fit.directions.T @ fit.directions, np.eye(len(fit.variances)), atol=1e-8)
    assert_allclose(np.cov(fit.scores.T, ddof=ddof), np.diag(fit.variances), atol=1e-8)
    assert_allclose(fit.reconstruct(fit.scores), X, atol=1e-8)
    assert_allclose(fit.transform(X[1]), fit.scores[1], atol=1e-10)
    assert fit.explained.sum() == pytest.approx(1)


@given(tables())
def test_shift_and_rotation_change_nothing(X):
    rotation = ortho_group.rvs(X.shape[1], random_state=1)
    fit, moved = pca(X), pca(X @ rotation + 1000)
    assert_allclose(moved.variances, fit.variances, rtol=1e-7)
    assert angle(rotation @ moved.directions[:, 0], fit.directions[:, 0]) < 1e-6


@given(tables())
def test_reconstruction_error_is_the_variance_left_out(X):
    fit = pca(X)
    residual = X - fit.reconstruct(fit.scores[:, :1])
    assert np.sum(residual**2) / (len(X) - 1) == pytest.approx(fit.variances[1:].sum())


@given(tables())
def test_variance_along_a_direction_is_that_of_the_projected_points(X):
    direction = np.arange(1.0, X.shape[1] + 1)
    expected = np.var(X @ direction / np.linalg.norm(direction), ddof=1)
    assert pca(X).variance_along(direction) == pytest.approx(expected)
    assert pca_from_covariance(np.cov(X.T)).variance_along(direction) == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(60, 30), (30, 60), (900, 450)])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("offset", [0.3, 7])
def test_all_routes_agree(shape, standardize, offset):
    table = Table(rng().standard_normal(shape) + offset, None, standardize, shape[0] - 1)
    expected = routes.by_svd(table, 4)
    by_lanczos = partial(routes.by_lanczos, patience=1000)
    for route in (routes.by_covariance, routes.by_gram, by_lanczos):
        found = route(table, 4)
        assert_allclose(found.squares, expected.squares, rtol=1e-11)
        assert_allclose(signed(found.directions), signed(expected.directions), atol=1e-9)
        assert found.centring.sum_of_squares == pytest.approx(expected.centring.sum_of_squares)


def test_a_large_table_goes_by_lanczos():
    X = rng().standard_normal((2500, 2500))
    X[:, :2] *= [9, 6]
    fit = pca(X, 2)
    assert fit.route == "lanczos"
    assert_allclose(np.cov(X.T) @ fit.directions, fit.directions * fit.variances, atol=1e-11)


@pytest.mark.parametrize("rest", [np.zeros(490), np.linspace(3, 0, 490)])
@pytest.mark.parametrize("copies", [1, 2, 5, 10])
def test_lanczos_misses_no_copy_of_a_repeated_eigenvalue(copies, rest):
    values = np.r_[[9.0] * copies, np.linspace(8.9, 7, 10 - copies), rest]
    assert_allclose(leading_eigenpairs(np.diag(values), 6)[0], values[:6])


@pytest.mark.parametrize("shape", [(40, 3), (200_000, 3), (5, 40)])
def test_a_large_offset_costs_no_digits(shape):
    X = rng().integers(-5, 5, shape).astype(float)
    assert_allclose(pca(X + 1e9).variances, pca(X).variances, rtol=1e-10)


@pytest.mark.parametrize("n", [4, 300])
def test_a_component_that_squaring_would_lose_is_kept(n):
    left = np.linalg.qr(np.c_[np.ones(n), rng().standard_normal((n, 3))])[0][:, 1:]
    X = left * [1, 1e-3, 1e-9] @ ortho_group.rvs(8, random_state=0)[:3]
    fit = pca(X, 3)
    assert fit.route == "svd"
    assert_allclose(fit.variances * (n - 1), [1, 1e-6, 1e-18], rtol=1e-5)


def test_transform_matches_columns_by_name():
    table = pd.DataFrame(A, columns=list("abc"))
    fit = pca(table)
    assert_allclose(fit.transform(table[["c", "a", "b"]]), fit.scores)
    with pytest.raises(ValueError, match="column 'b'"):
        fit.transform(table[["a", "c"]])


@pytest.mark.parametrize("change", [rng().shuffle, lambda X: X.__setitem__((5, 1), 40)])
def test_scores_never_come_from_data_changed_after_the_fit(change):
    small, large = A.copy(), rng().standard_normal((100_000, 3))
    small_fit, large_fit = pca(small), pca(large)
    small[:] = 0
    change(large)
    assert_allclose(small_fit.scores, pca(A).scores)
    with pytest.raises(ValueError, match="changed after the fit"):
        _ = large_fit.scores


def test_angles():
    v = np.ones(3) / np.sqrt(3)
    assert angle(v, v) == pytest.approx(0, abs=1e-12) == angle(v, -v)
    assert angle([1, 0], [-3, 3]) == pytest.approx(45)
    assert angle([1, 0], [1, 1e-12]) == pytest.approx(np.degrees(1e-12), rel=1e-9, abs=0)
    tilted = [[1, 0], [0, np.sqrt(3)], [0, 1]]
    assert_allclose(principal_angles(np.eye(3)[:, :2], tilted), [0, 30], atol=1e-6)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: pca(np.where(A == 3, np.nan, A)), r"NaN.*row 2, column 2"),
        (lambda: pca(np.where(A == 3, np.inf, A).T), "infinite"),
        (lambda: pca(np.ma.masked_equal(A, 3)), "missing"),
        (lambda: pca(pd.DataFrame({"a": [1, 2], "b": pd.array([1, None])})), "column 'b'"),
        (lambda: pca(pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})), "column 'b'.*not numbers"),
        (lambda: pca(A * 1j), "real numbers"),
        (lambda: pca(A[:1]), "single row"),
        (lambda: pca(A[0]), "shape"),
        (lambda: pca(A, 4), "from 1 to 3"),
        (lambda: pca(A * 1e200), "too large"),
        (lambda: pca(np.ones((3, 2))), "constant"),
        (lambda: pca([[1, 2, 0.1], [2, 1, 0.1], [4, 6, 0.1]], standardize=True), "constant.*3"),
        (lambda: pca([[1, 0.3], [2, 0.1 + 0.2], [4, 0.3]], standardize=True), "constant.*2"),
        (lambda: pca(A, 1).variance_along([1, 0, 0]), "all components"),
        (lambda: pca_from_covariance([[1, 0.5], [0.4, 1]]), "not symmetric.*0.5.*0.4"),
        (lambda: pca_from_covariance([[1, 0.9, 0.9], [0.9, 1, -0.2], [0.9, -0.2, 1]]), "-0.3767"),
        (lambda: pca_from_covariance([[1e12, 0, 0], [0, 1, 2], [0, 2, 1]]), "semi-definite"),
        (lambda: pca_from_covariance(A), "square"),
        (lambda: pca_from_covariance(np.eye(2)).scores, "no rows"),
        (lambda: angle([0, 0], [1, 0]), "zero"),
    ],
)
def test_errors_name_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize(("spike", "route"), [(1, "gram"), (30, "lanczos")])
def test_lanczos_gives_up_where_no_gap_shows(spike, route):
    X = rng().standard_normal((600, 2400))
    X[:, 0] *= spike**0.5
    fit = pca(X, 1)
    assert fit.route == route
    assert_allclose(fit.variances, np.linalg.eigvalsh(np.cov(X.T))[-1], rtol=1e-12)


@pytest.mark.parametrize("scale", [1e-120, 1e-81, 1e76, 1e140])
@pytest.mark.parametrize("size", [200, 500])
def test_lanczos_works_at_any_scale(size, scale):
    X = rng().standard_normal((size, size))
    X[:, 0] *= 10
    assert_allclose(pca(X * scale, 1).variances, pca(X).variances[0] * scale**2, rtol=1e-12)


@pytest.mark.parametrize("split", [0.3, 1e-4, 1e-7, 1e-9, 1e-11])
@pytest.mark.parametrize("count", [1, 2])
def test_single_precision_never_shows_in_lanczos(split, count):
    left, right = (np.linalg.qr(rng(k).standard_normal((600, 500)))[0] for k in (1, 2))
    left = np.linalg.qr(left - left.mean(axis=0))[0]
    squares = np.r_[3, 3 * (1 - split), np.linspace(1.2, 0, 498)]
    X = left * np.sqrt(599 * squares) @ right.T
    fit = pca(X, count)
    assert_allclose(fit.variances, squares[:count], rtol=1e-13)
    assert np.linalg.norm(np.cov(X.T) @ fit.directions - fit.loadings * fit.variances**0.5) < 3e-13
