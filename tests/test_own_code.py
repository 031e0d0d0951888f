import re

import numpy as np
import pandas as pd
import pytest
from browser import chromium, read
from conftest import ROOT
from helpers import STANDARD_ERRORS, rng, row
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from pcalab import pca, simulate
from pcalab.kinds.principal_directions.measures import spatial_signs
from pcalab.sampling.rows import with_autocorrelation

KEYS = {"samples": 30, "dimension": 6, "covariance": {"spikes": [6, 3]}, "replicates": 200}
CODE = """
from helper import LIMIT
import pcalab

def picky(X, components, rng, sign=1):
    if X[0, 0] > LIMIT:
        raise RuntimeError("too <b>large</b>")
    return sign * pcalab.pca(X, components).directions
"""
STUDY = f"""
experiments:
  mine: {{kind: principal_directions, {str(KEYS)[1:-1]},
    method: [pca, {{name: "=a_b", function: "my code.py:picky"}}]}}
"""


def compare(*methods, **keys):
    return simulate("principal_directions", method=list(methods), **(KEYS | keys))


def test_methods_get_the_same_samples_whatever_they_do_to_them():
    def greedy(X, components, rng):
        fit = pca(X, components)
        X[:] = rng.standard_normal(X.shape)
        return -3 * fit.directions, fit.variances

    together, alone = compare(greedy, "pca"), compare("pca", engine="dense")
    by_method = dict(list(together.replicates.groupby("method", observed=True)))
    for frame in by_method.values():
        for column in ("eigenvalue", "overlap", "subspace_overlap"):
            assert_allclose(frame[column], alone.replicates[column], atol=1e-12)
    assert row(together, "subspace_overlap_difference").mcse < 1e-12
    assert together.summary.query("method == 'greedy'").theory.isna().all()


def test_oblique_directions_are_judged_by_their_span():
    def oblique(X, components, rng):
        return pca(X, components).directions @ [[1, 1], [0, 0.1]]

    result = compare("pca", oblique)
    assert abs(row(result, "subspace_overlap_difference").estimate) < 1e-12
    assert row(result, "overlap_difference", 2).estimate < -0.3


def test_a_failure_is_counted_and_not_drawn_again():
    variances = iter([1, 2, None, 4, 7])

    def flaky(X, components, rng):
        return np.ones((6, 1)), [float(next(variances, 0))]

    result = compare(flaky, components=1, replicates=5)
    mean = row(result, "eigenvalue_mean")
    assert (mean.estimate, mean.replicates, mean.failures) == (3.5, 4, 1)
    assert mean.mcse == pytest.approx(1.3229, abs=5e-5)
    assert list(result.replicates.replicate) == [1, 2, 4, 5]
    assert "TypeError" in result.errors["flaky"]


@pytest.mark.parametrize("returned", [np.ones((2, 6)), None, "words"])
def test_an_answer_of_the_wrong_form_is_explained_before_the_run(returned):
    with pytest.raises(ValueError, match=r"method: bad: expected directions of shape \(6, 2\)"):
        compare("pca", {"name": "bad", "function": lambda X, components, rng: returned})


def test_an_answer_that_is_unusable_on_some_samples_is_a_failure():
    def bad(X, components, rng):
        return None if X[0, 0] < 0 else np.eye(6, 2) * (X[0, 1] > 0)

    result = compare("pca", bad)
    rate = row(result, "failure_rate")
    assert abs(rate.estimate - 0.75) < STANDARD_ERRORS * rate.mcse and "bad" in result.errors


def test_directions_are_put_in_the_order_of_their_variances():
    def ascending(X, components, rng):
        values, vectors = np.linalg.eigh(np.cov(X.T))
        return vectors[:, -components:], values[-components:]

    result = compare("pca", ascending)
    differences = result.summary[result.summary.statistic.str.endswith("difference")]
    # Exactly, since rounding is no finding.
    assert len(differences) == 3 and not differences[["estimate", "mcse"]].any(axis=None)


def test_methods_share_the_samples_of_a_sampler_that_spawns():
    def copy(X, components, rng):
        rng.spawn(2)
        return pca(X, components).directions

    result = compare(
        "pca", copy, distribution=lambda n, p, rng: rng.spawn(1)[0].normal(size=(n, p))
    )
    assert row(result, "overlap_difference", 1).mcse == 0 and not result.errors


def test_a_samplers_numbers_depend_on_neither_its_name_nor_its_other_values():
    def draw(samples, dimension, rng, shape):
        return rng.standard_t(shape, (samples, dimension)) / np.sqrt(shape / (shape - 2))

    def overlaps(**sampler):
        found = compare("pca", distribution={"function": draw, **sampler}, replicates=5).replicates
        return list(found.overlap[:10])

    assert overlaps(shape=9) == overlaps(shape=9, name="new") == overlaps(shape=[9.0, 20])


def test_paired_differences_use_the_replicates_that_both_have():
    def picky(X, components, rng):
        return pca(X[: 10 if X[0, 0] < 0 else 0], components).directions

    result = compare("spatial_sign", picky, components=1)
    wide = result.replicates.pivot(index="replicate", columns="method", values="overlap").dropna()
    found, gains = row(result, "overlap_difference"), wide.picky - wide.spatial_sign
    assert 50 < len(wide) < 150
    assert_allclose([found.estimate, found.mcse], [gains.mean(), gains.sem()])


def test_precision_runs_a_method_once_on_each_sample():
    seen = []

    def counted(X, components, rng):
        seen.append(X[0, 0])
        return pca(X, components).directions

    used = row(compare(counted, precision=0.02, replicates=5000), "overlap_mean", 1).replicates
    assert len(seen) == len(set(seen)) == used < 5000


def test_spatial_signs_point_away_from_the_spatial_median():
    X = rng().standard_t(2, (50, 3)) + 10
    median = minimize(lambda centre: np.linalg.norm(X - centre, axis=1).sum(), X.mean(axis=0)).x
    assert_allclose(
        spatial_signs(X),
        (X - median) / np.linalg.norm(X - median, axis=1, keepdims=True),
        atol=1e-4,
    )


@pytest.mark.parametrize("kind", ["norm_concentration", "eigenvalue_spread"])
def test_a_sampler_is_given_the_covariance_and_its_options_are_axes(kind):
    def scaled(samples, dimension, rng, factor):
        return factor * rng.standard_normal((samples, dimension))

    keys = {"samples": 9} if kind == "eigenvalue_spread" else {}
    result = simulate(
        kind,
        covariance={"eigenvalues": [5, 1]},
        distribution={"function": scaled, "factor": [1, 2], "unchecked": True},
        **keys,
    )
    means = result.summary[result.summary.statistic.isin(["squared_norm_mean", "eigenvalue_mean"])]
    assert list(means.distribution) == ["scaled (factor=1)", "scaled (factor=2)"]
    expected = np.array([1, 4]) * (3 if keys else 6)
    assert np.all(np.abs(means.estimate - expected) < STANDARD_ERRORS * means.mcse)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda n, p, rng: rng.uniform(-1, 1, (n, p)), r"0\.33\d* in each coordinate"),
        (lambda n, p, rng: rng.standard_t(5, (n, p)), r"1\.[67]\d* in each coordinate"),
        (lambda n, p, rng: rng.standard_cauchy((n, p)), "in each coordinate"),
        (lambda n, p, rng: rng.normal(size=(n, p)) * (np.arange(p) != 6), "0 in coordinate 7"),
        (
            lambda n, p, rng: 0.8 * rng.normal(size=(n, p)) + 0.6 * rng.normal(size=(n, 1)),
            "along one direction",
        ),
    ],
)
def test_a_sampler_with_another_covariance_is_refused(draw, message):
    with pytest.raises(ValueError, match=f"must give rows of .* variance is about .*{message}"):
        simulate("principal_directions", samples=50, dimension=100, distribution=draw)


@pytest.mark.parametrize(
    "draw",
    [
        lambda n, p, rng: rng.standard_t(2.2, (n, p)) / np.sqrt(11),
        lambda n, p, rng: ((rng.random((n, p)) < 0.01) - 0.01) / np.sqrt(0.0099),
        lambda n, p, rng: ((rng.random((n, p)) < 1e-4) - 1e-4) / np.sqrt(1e-4 - 1e-8),
        lambda n, p, rng: rng.normal(size=(n, p)) * np.sqrt(0.5 / rng.chisquare(2.5, (n, 1))),
        lambda n, p, rng: with_autocorrelation(rng.normal(size=(n, p)), 0.95),
        lambda n, p, rng: rng.choice([-1.0, 1.0], (n, p)),
    ],
)
@pytest.mark.parametrize(("samples", "dimension"), [(5, 2), (40, 300)])
def test_a_sound_sampler_passes_however_heavy_its_tails(draw, samples, dimension):
    keys = {"samples": samples, "dimension": dimension, "replicates": 3}
    assert simulate("eigenvalue_spread", distribution=draw, **keys).summary.failures.max() == 0


def test_a_sampler_must_use_the_generator_that_it_is_given():
    keys, own = {"samples": 10, "dimension": 3, "replicates": 5}, rng()
    for draw in (
        lambda n, p, _: own.normal(size=(n, p)),
        lambda n, p, _: rng().normal(size=(n, p)),
    ):
        with pytest.raises(ValueError, match="all its randomness from rng"):
            simulate(
                "eigenvalue_spread", distribution={"function": draw, "unchecked": True}, **keys
            )
    with pytest.raises(ValueError, match="the same row throughout"):
        simulate(
            "eigenvalue_spread",
            distribution=lambda n, p, rng: np.tile(rng.normal(size=p), (n, 1)),
            **keys,
        )
    child = simulate(
        "eigenvalue_spread",
        distribution=lambda n, p, rng: rng.spawn(1)[0].normal(size=(n, p)),
        **keys,
    )
    assert child.replicates.largest.nunique() == 5


def test_a_samplers_mean_matters_to_norms_alone():
    keys = {"dimension": 5, "distribution": lambda n, p, rng: rng.exponential(size=(n, p))}
    found = row(simulate("eigenvalue_spread", samples=20, **keys), "eigenvalue_mean")
    assert abs(found.estimate - 1) < STANDARD_ERRORS * found.mcse
    with pytest.raises(ValueError, match="mean square is about"):
        simulate("norm_concentration", **keys)


def test_the_order_of_options_changes_nothing():
    def method(X, components, rng, a, b):
        return pca(X[a:b], components).directions

    one, other = (
        compare({"function": method, **options}, replicates=3).summary
        for options in ({"a": [0, 1], "b": [9, 20]}, {"b": [9, 20], "a": [0, 1]})
    )
    pd.testing.assert_frame_equal(one, other)


@pytest.mark.parametrize(
    ("code", "method", "message"),
    [
        ("def f(:", "mine.py:f", "mine.py, line 1"),
        ("", "gone.py:f", "gone.py: cannot read"),
        ("", "mine.py", "expected file.py:function"),
        ("def g(): pass", "mine.py:f", "defines no function 'f'"),
        ("import no_such_module", "mine.py:f", "ModuleNotFoundError"),
        ("def f(X): pass", "mine.py:f", r"called as f\(X, components, rng"),
        (
            "def f(X, k, rng, penalty=1): pass",
            {"function": "mine.py:f", "penalti": 2},
            "did you mean 'penalty'",
        ),
        ("def f(X, k, rng): pass", {"function": "mine.py:f", "name": "pca"}, "name 'pca' is taken"),
        ("", "spatial", "use 'pca', 'spatial_sign' or 'robust'"),
    ],
)
def test_faults_in_naming_a_function(tmp_path, monkeypatch, code, method, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(ValueError, match=f"method: .*{message}"):
        compare(method)


def test_the_workflow_shows_failures_and_follows_the_code(project):
    project.configure(STUDY)
    project.configure(CODE, "my code.py")
    project.configure("LIMIT = 2", "helper.py")
    project.run()
    failed = project.summary().failures.max()
    with chromium() as browser:
        text = read(browser, project.results / "mine/report.html")
    assert (
        failed > 0 and f"{200 - failed} of 200" in text and "RuntimeError: too <b>large</b>" in text
    )
    assert np.load(project.results / "mine/failures/1-a_b.npy")[0, 0] > 2
    assert 'my code.py", line 7' in project.page("mine/failures/1-a_b.txt")
    assert r"=a\_b $-$ pca" in project.page("mine/methods.tex")
    assert f"[{200 - failed} of 200 worked]" in project.page("mine/methods.tex")
    assert "failed in your code are left out" in project.page("index.html")
    assert set(project.summary().method) == {"pca", "'=a_b"}

    project.configure("LIMIT = 9", "helper.py")
    assert "simulating 200 replicates in 1 of 2 settings" in project.run("results/mine/summary.csv")
    assert project.summary().failures.max() == 0 and not list(
        project.results.glob("mine/failures/*")
    )


def test_code_that_always_fails_or_breaks_its_contract_is_shown(project):
    project.configure(
        "def no(X, k, rng): raise KeyError('one')\n"
        "def wide(n, p, rng): return 3 * rng.normal(size=(n, p))",
        "f.py",
    )
    size = "samples: 30, dimension: 4, replicates: 9"
    project.configure(
        f"experiments:\n  mine: {{kind: principal_directions, {size}, method: 'f.py:no'}}\n"
        f"  other: {{kind: eigenvalue_spread, {size}, distribution: {{function: 'f.py:wide'}}}}"
    )
    assert re.search(r"'other': .* variance is about (8\.9|9)", project.run(succeeds=False))
    project.edit("config.yaml", "wide'", "wide', unchecked: true")
    output = project.run("--keep-going", succeeds=False)
    assert "every replicate failed; no failed with KeyError: 'one'" in output
    assert "f.py" in project.page("mine/failures/1-no.txt")
    with chromium() as browser:
        assert "wide were not checked" in read(browser, project.results / "other/report.html")


def test_a_report_of_ones_own(project):
    project.configure(
        "experiments:\n  mine: "
        f"{{kind: principal_directions, {str(KEYS)[1:-1]}, report: page/mine.qmd}}"
    )
    page = (
        "---\ntitle: My page\n---\n<< finding >> "
        "$x^2$\n\n![Fan](figures/fan.png){fig-alt=fan width=300}\n\n{{< include _part.qmd >}}\n"
    )
    project.configure(page, "page/mine.qmd")
    project.configure("First words", "page/_part.qmd")
    project.run()
    with chromium() as browser:
        text = read(browser, project.results / "mine/report.html")
    assert "My page" in text and "the first sample direction" in text and "First words" in text
    project.configure("Second words", "page/_part.qmd")
    assert "summarise" not in project.run()
    assert "Second words" in project.page()
    project.configure("<< nothing >>", "page/mine.qmd")
    assert "mine.qmd: 'nothing' is undefined" in project.run(succeeds=False)


def test_the_worked_example(project):
    assert len((ROOT / "examples/robust.py").read_text().splitlines()) < 40
    project.run("--configfile", "examples/robust.yaml")
    summary = pd.read_csv(project.folder / "results-robust/heavy-tails/summary.csv")
    gains = summary.query("statistic == 'overlap_difference'")
    heavy = gains.distribution != "gaussian"
    assert len(gains) == 24 and (gains.estimate > STANDARD_ERRORS * gains.mcse)[heavy].all()
    assert (gains.estimate < 0)[~heavy].all()
