import numpy as np
import pytest
from helpers import STANDARD_ERRORS, A, assert_mean, rng, simulation
from numpy.testing import assert_allclose
from scipy.linalg import toeplitz
from scipy.stats import kstest

from pcalab import simulate
from pcalab.sampling.covariances import Covariance, Directions
from pcalab.sampling.distributions import DISTRIBUTIONS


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
        ("factors", (2, 0.5), 6, np.kron(np.eye(2), np.full((3, 3), 0.25)) + 0.75 * np.eye(6)),
        ("table", A, 3, np.cov(np.transpose(A))),
        ("spikes", [5, 10], 8, [10, 5, 1, 1, 1, 1, 1, 1]),
        ("eigenvalues", [1, 4, 0, 2], 4, [4, 2, 1, 0]),
        ("power_law", 1.5, 300, np.arange(1, 301) ** -1.5),
    ],
)
@pytest.mark.parametrize("directions", ["random", "cosine", "axes"])
def test_root_spectrum_directions_and_diagonal_describe_one_matrix(
    form, value, p, expected, directions
):
    population = Covariance.of(form, value, directions=Directions(directions)).population(p)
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
    flat = Covariance.of("spikes", [4], directions=Directions("cosine"))
    assert_allclose(flat.population(25).directions(1), 0.2)
    population = Covariance.of("spikes", [4, 2], support=4).population(9)
    directions = population.directions(6)
    assert np.all(directions[:4, :2] != 0) and np.all(directions[4:, :2] == 0)
    assert_allclose(
        covariance_matrix(population) @ directions, directions * [4, 2, 1, 1, 1, 1], atol=1e-12
    )


@pytest.mark.parametrize(
    ("law", "kurtosis", "product_of_squares"),
    [
        (DISTRIBUTIONS["gaussian"](), 3, 1),
        (DISTRIBUTIONS["uniform"](), 1.8, 1),
        (DISTRIBUTIONS["rademacher"](), 1, 1),
        (DISTRIBUTIONS["laplace"](), 6, 1),
        (DISTRIBUTIONS["student_t"](10), 4, 1),
        (DISTRIBUTIONS["multivariate_t"](10), 4, 4 / 3),
    ],
)
def test_distributions_have_their_moments(law, kurtosis, product_of_squares):
    x = law.white(rng(), (400_000, 2))
    assert_mean(x, 0)
    assert_mean(x**2, 1)
    assert_mean(x**4, kurtosis)
    assert_mean(x.prod(axis=1) ** 2, product_of_squares)


def sampled(count, **keys):
    given = {"samples": 2, "dimension": 3, "covariance": {"spikes": [3]}} | keys
    (setting,) = simulation("eigenvalue_spread", **given).settings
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


def first_sample(kind="custom", **keys):
    """What a measure is given in the first replicate."""
    seen = []

    def keep(X, truth):
        seen.append((X, truth))
        return 0

    simulate(kind, measure=keep, replicates=2, **({"samples": 9} | keys))
    return seen[0]


@pytest.mark.parametrize(
    ("form", "p"), [({"spikes": [4, 2]}, 400), ({"power_law": 1}, 400), ({"power_law": 1}, 200)]
)
def test_random_directions_are_like_a_uniform_draw_and_fixed_by_the_seed(form, p):
    def leading(**keys):
        return first_sample(**({"dimension": p, "covariance": form} | keys))[1].directions[:, :2]

    for direction in leading().T:
        assert kstest(direction * np.sqrt(p), "norm").pvalue > 1e-5
    assert_allclose(leading(), leading(samples=20, distribution="uniform"))
    for other in (leading(seed=1), leading(covariance=form | {"directions": {"random": 1}})):
        assert np.abs(leading().T @ other).max() < STANDARD_ERRORS / np.sqrt(p)


def test_gaussian_rows_have_the_covariance_of_a_large_scrambled_basis():
    setting, x = sampled(40_000, dimension=300, covariance={"power_law": 1})
    assert_mean((x @ setting.truth.directions(4)) ** 2, [1, 1 / 2, 1 / 3, 1 / 4])


def test_a_constant_guess_no_longer_finds_the_default_spike():
    def ones(X, components, rng):
        return np.ones(X.shape[1])

    covariance = {"spikes": [4], "directions": ["random", "cosine"]}
    keys = {"samples": 9, "dimension": 200, "replicates": 2}
    summary = simulate("principal_directions", covariance=covariance, method=ones, **keys).summary
    overlaps = summary.query("statistic == 'overlap_mean'").set_index("directions").estimate
    assert overlaps["random"] < STANDARD_ERRORS**2 / 200 and overlaps["cosine"] == pytest.approx(1)


@pytest.mark.parametrize(
    "text", ["name;a;b\nx;0,5;2\ny;0,5;2\nz;0,5;-2\nw;0,5;-2", "1 1 1 1\n1 1 -1 -1"]
)
def test_directions_from_a_file(tmp_path, text):
    (tmp_path / "v.csv").write_text(text)
    truth = first_sample(covariance={"spikes": [5, 3], "directions": tmp_path / "v.csv"})[1]
    assert_allclose(truth.directions[:, :2].T, [[0.5] * 4, [0.5, 0.5, -0.5, -0.5]], atol=1e-12)
    assert_allclose(
        truth.covariance @ truth.directions, truth.directions * [5, 3, 1, 1], atol=1e-12
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,1\n1,0\n1,0", "right angles"),
        ("1\n2\n3", "has 1 directions"),
        ("1,0\n0,\n0,1", "every cell"),
    ],
)
def test_a_file_of_directions_that_cannot_serve(tmp_path, text, message):
    (tmp_path / "v.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        first_sample(covariance={"spikes": [5, 3], "directions": tmp_path / "v.csv"})


def test_a_tables_covariance_and_its_rows(tmp_path):
    path, values = tmp_path / "t.csv", rng().integers(9, size=(30, 3)) + np.array([0.5, 50, 9])
    path.write_text("a,b,c,unwanted\n" + "\n".join(f"{a},{b},{c},{a * b}" for a, b, c in values))
    covariance = {"table": path, "exclude": "unwanted"}
    assert_allclose(first_sample(covariance=covariance)[1].covariance, np.cov(values.T))
    X, truth = first_sample(covariance=covariance, distribution="resample")
    assert set(map(tuple, X)) <= set(map(tuple, values))
    assert_allclose(truth.covariance, np.cov(values.T, ddof=0))
    keys = {"samples": 40_000, "distribution": "resample", "center": False}
    assert_mean(first_sample(covariance=covariance, **keys)[0] ** 2, np.diag(truth.covariance))
    with pytest.raises(ValueError, match="resample draws the rows of a table"):
        first_sample(dimension=3, distribution="resample")


@pytest.mark.parametrize("returned", [np.diag([4.0, 1, 1]), [1, 4, 1], {"spikes": [4]}])
def test_a_covariance_function_is_called_once_for_each_setting(returned):
    calls = []

    def mine(dimension, scale):
        calls.append((dimension, scale))
        return returned

    result = simulate(
        "eigenvalue_spread",
        samples=[9, 20],
        dimension=3,
        covariance={"function": mine, "scale": [1, 2]},
        replicates=5,
    )
    assert calls == [(3, 1), (3, 2)]
    assert set(result.summary.true_eigenvalue.dropna().round(9)) == {4}
    assert set(result.summary.engine) == {"reduced" if isinstance(returned, dict) else "dense"}
    assert set(result.summary.scale) == {1, 2}
