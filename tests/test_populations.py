import numpy as np
import pytest
from helpers import assert_mean, rng
from numpy.testing import assert_allclose
from scipy.linalg import toeplitz

from pcalab import simulate
from pcalab.kinds.eigenvalue_spread.experiment import EigenvalueSpread
from pcalab.sampling.covariances import Covariance
from pcalab.sampling.distributions import Distribution


def covariance_matrix(population):
    root = population.colour(np.eye(population.dimension))
    assert_allclose(root, root.T, atol=1e-9)
    return root @ root


@pytest.mark.parametrize(
    ("form", "value", "p", "expected"),
    [
        ("identity", (), 4, np.eye(4)),
        ("ar1", 0.9, 30, toeplitz(0.9 ** np.arange(30))),
        ("ar1", -0.5, 7, toeplitz((-0.5) ** np.arange(7))),
        ("ar1", 0.9999, 40, toeplitz(0.9999 ** np.arange(40))),
        ("ar1", 0, 3, np.eye(3)),
        ("ar1", 0.5, 1, np.eye(1)),
        ("ar1", 0.99, 1501, toeplitz(0.99 ** np.arange(1501))),
        ("equicorrelation", 0.3, 6, 0.7 * np.eye(6) + 0.3),
        ("equicorrelation", -0.2, 6, 1.2 * np.eye(6) - 0.2),
        ("matrix", [[2, 1], [1, 2]], 2, np.array([[2, 1], [1, 2]])),
        ("matrix", np.ones((3, 3)), 3, np.ones((3, 3))),
        ("spikes", [5, 10], 8, [10, 5, 1, 1, 1, 1, 1, 1]),
        ("eigenvalues", [1, 4, 0, 2], 4, [4, 2, 1, 0]),
        ("power_law", 1.5, 300, np.arange(1, 301) ** -1.5),
    ],
)
def test_root_spectrum_directions_and_diagonal_describe_one_matrix(form, value, p, expected):
    population = Covariance.of(form, value).population(p)
    matrix, spectrum = covariance_matrix(population), population.spectrum
    values = np.repeat(spectrum.levels, spectrum.counts)
    assert_allclose(matrix if np.ndim(expected) == 2 else values, expected, atol=1e-9)
    assert_allclose(values, np.linalg.eigvalsh(matrix)[::-1], atol=1e-8)
    assert_allclose(population.diagonal(), np.diag(matrix), atol=1e-9)
    k = min(p, 6)
    directions = population.directions(k)
    assert_allclose(directions.T @ directions, np.eye(k), atol=1e-9)
    assert_allclose(matrix @ directions, directions * values[:k], atol=1e-8)


def test_spikes_are_spread_over_their_support():
    assert_allclose(Covariance.of("spikes", [4]).population(25).directions(1), 0.2)
    population = Covariance.of("spikes", [4, 2], support=4).population(9)
    directions = population.directions(6)
    assert np.all(directions[:4, :2] != 0) and np.all(directions[4:, :2] == 0)
    assert_allclose(
        covariance_matrix(population) @ directions, directions * [4, 2, 1, 1, 1, 1], atol=1e-12
    )


@pytest.mark.parametrize(
    ("law", "kurtosis", "product_of_squares"),
    [
        (Distribution("gaussian"), 3, 1),
        (Distribution("uniform"), 1.8, 1),
        (Distribution("rademacher"), 1, 1),
        (Distribution("laplace"), 6, 1),
        (Distribution("student_t", 10), 4, 1),
        (Distribution("multivariate_t", 10), 4, 4 / 3),
    ],
)
def test_distributions_have_their_moments(law, kurtosis, product_of_squares):
    x = law.draw(rng(), 400_000, 2)
    assert_mean(x, 0)
    assert_mean(x**2, 1)
    assert_mean(x**4, kurtosis)
    assert_mean(x.prod(axis=1) ** 2, product_of_squares)


def sampled(count, **keys):
    given = {"samples": 2, "dimension": 3, "covariance": {"spikes": [3]}} | keys
    (setting,) = EigenvalueSpread(**given).settings
    return setting, setting.draw(rng(), count)


@pytest.mark.parametrize(
    "keys",
    [
        {"distribution": {"poisson": 2}},
        {"column_scales": 3},
        {"distribution": {"poisson": 2}, "column_scales": 3},
    ],
)
def test_the_truth_is_the_covariance_of_what_is_drawn(keys):
    setting, x = sampled(300_000, **keys)
    assert_mean(x[:, :, None] * x[:, None, :], covariance_matrix(setting.truth))


def test_dependent_rows_keep_their_covariance_from_the_first_row_on():
    setting, _ = sampled(2, autocorrelation=0.8)
    generator = rng()
    pairs = np.array([setting.draw(generator, 2) for _ in range(20_000)])
    covariance = covariance_matrix(setting.truth)
    for first, second, factor in [(0, 0, 1), (1, 1, 1), (0, 1, 0.8)]:
        assert_mean(pairs[:, first, :, None] * pairs[:, second, None, :], factor * covariance)


def test_outliers_are_rows_times_ten_and_get_no_theory():
    (_, plain), (setting, spoilt) = sampled(50, samples=50), sampled(50, samples=50, outliers=2)
    assert sorted(np.round(spoilt[:, 0] / plain[:, 0], 9)) == [1] * 48 + [10] * 2
    summary = simulate(
        "eigenvalue_spread", samples=50, dimension=3, outliers=[0, 2], replicates=5
    ).summary
    assert list(summary.groupby("outliers").theory.count() > 0) == [True, False]
    assert setting.engine == "dense"
