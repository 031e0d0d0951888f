"""Users' own studies: the one rule, summaries, and what is refused."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from helpers import STANDARD_ERRORS, assert_mean, row
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

from pcalab import simulate

SMALL = {"samples": 8, "dimension": 3, "replicates": 50}


def custom(**keys):
    return simulate("custom", **(SMALL | keys))


def generated(**keys):
    return simulate("custom", **({"generate": normal, "replicates": 50} | keys))


def normal(rng):
    return rng.standard_normal((8, 3))


def corner(X):
    return X[0, 0]


def half(X):
    return X[0, 0] / 2 + 1


def value(estimate):
    return estimate


def assert_near(found, expected):
    assert np.all(np.abs(found.estimate - expected) <= STANDARD_ERRORS * found.mcse), found


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(("n", "p"), [(12, 4), (4, 9)])
def test_the_named_values_are_those_of_the_sample(n, p, center, standardize):
    def gaps(X, eigenvalues, directions, overlaps, truth, samples, dimension):
        Z = X - X.mean(axis=0) * center
        S = Z.T @ Z / (samples - center)
        assert X.shape == (samples, dimension) and len(eigenvalues) == min(n - center, p)
        assert_allclose(eigenvalues, np.linalg.eigvalsh(S)[::-1][: len(eigenvalues)])
        assert_allclose(directions * eigenvalues @ directions.T, S, atol=1e-12)
        assert_allclose(overlaps, np.sum(truth.directions[:, :2] * directions[:, :2], axis=0) ** 2)
        assert_allclose(
            truth["covariance"] @ truth.directions, truth.directions * truth.eigenvalues, atol=1e-12
        )
        assert (
            np.allclose(np.diag(S), 1) == np.allclose(np.diag(truth.covariance), 1) == standardize
        )
        return 0

    keys = {"samples": n, "dimension": p, "center": center, "standardize": standardize}
    assert custom(measure=gaps, covariance={"spikes": [5, 3]}, **keys).errors == {}


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize(
    "keys",
    [
        {"covariance": {"spikes": [4]}},
        {"covariance": {"spikes": [6, 3]}, "dimension": 14},
        {"covariance": {"ar1": 0.6}, "samples": 3000, "dimension": 7},
    ],
)
def test_eigenvalues_and_overlaps_alone_get_the_reduced_engine(keys, center):
    def joint(eigenvalues, overlaps):
        return {
            "both": eigenvalues[0] * overlaps[0],
            "last": eigenvalues[-1],
            "rank": len(eigenvalues),
        }

    reduced, dense = (
        custom(measure=joint, engine=engine, center=center, replicates=1000, **keys).replicates
        for engine in ("auto", "dense")
    )
    assert set(reduced.engine) == {"reduced"} and set(reduced["rank"]) == set(dense["rank"])
    for name in ("both", "last"):
        assert stats.ks_2samp(reduced[name], dense[name]).pvalue > 1e-5


@pytest.mark.parametrize("kind", ["principal_directions", "eigenvalue_spread"])
@pytest.mark.parametrize("engine", ["dense", "reduced"])
def test_exact_theory_holds_with_a_known_mean(kind, engine):
    keys = {"samples": 3, "dimension": 2, "covariance": {"spikes": [3]}, "replicates": 5000}
    summary = simulate(kind, center=[True, False], engine=engine, **keys).summary
    exact = summary.query("theory_type == 'exact' and mcse > 0")
    assert_near(exact, exact.theory)
    assert exact.groupby("center").theory.sum().nunique() == 2


def test_each_function_is_called_exactly_as_often_as_asked():
    calls = []

    def counted(name, returned):
        return {"name": name, "function": lambda rng: calls.append(name) or returned}

    methods = [counted("a", 1), counted("b", 2)]
    generated(
        generate=counted("data", 0), method=methods, measure=counted("score", 3), replicates=2
    )
    assert calls == ["data", "a", "score", "b", "score"] * 2
    calls.clear()
    custom(measure=lambda eigenvalues: calls.append(1) or 0, replicates=3)
    assert len(calls) == 3


def test_numbers_depend_on_the_seed_and_the_datas_parameters_alone():
    def draw(size, rng):
        return rng.random(size)

    def jitter(X, rng, unused_by_the_data=0):
        return X[0] + rng.random()

    def first(**keys):
        given = {"generate": draw, "parameters": {"size": 3}, "method": jitter, "measure": value}
        return list(generated(**(given | keys)).replicates.value[:20])

    assert len(set(first())) == 20
    assert first() == first(replicates=20) == first(parameters={"size": [3, 4]})
    assert first() == first(generate={"function": draw, "name": "renamed"})
    assert first() == first(parameters={"size": 3, "unused_by_the_data": [1, 2]})
    assert first() == first(method=[{"function": jitter, "name": "renamed"}, lambda X: 0])
    assert not set(first()) & {*first(seed=1), *first(parameters={"size": 4})}


def test_no_function_can_change_what_another_is_given():
    def draw(rng):
        return {"X": normal(rng), "truth": {"list": [1]}}

    def greedy(X, truth):
        first = X[0, 0]
        X[:], truth["list"][0] = 0, 7
        return first

    def same(estimate, X, truth):
        return estimate == X[0, 0] and truth == {"list": [1]}

    methods = [{"function": greedy, "oracle": True}, corner]
    assert generated(generate=draw, method=methods, measure=same).replicates.same.all()


def test_another_functions_option_does_not_override_a_default():
    def spread(dimension, share):
        return np.full(dimension, share)

    def method(X, share=7):
        return share

    def both(estimate, share):
        return [estimate, share]

    found = custom(covariance={"function": spread, "share": 2}, method=method, measure=both)
    assert list(found.summary.estimate[:2]) == [7, 2]


def test_a_default_gives_way_to_the_config_but_not_to_ours():
    def method(X, components=1, center=False, cut=0):
        return [components, center]

    def all_three(estimate, cut=-1):
        return [*estimate, cut]

    for keys, expected in [({}, [1, 0, -1]), ({"components": 2, "center": True}, [2, 1, -1])]:
        assert (
            list(custom(method=method, measure=all_three, **keys).summary.estimate[:3]) == expected
        )
    assert custom(method={"function": method, "cut": 5}, measure=all_three).summary.estimate[2] == 5


def test_a_measure_that_fails_costs_no_other_its_replicate():
    def low(X):
        return {"low": np.nan if X[0, 0] > 0 else X[0, 0], "all": X[0, 0]}

    def picky(eigenvalues):
        return 1 / int(eigenvalues[0] < 1.5)

    plain = simulate("eigenvalue_spread", engine="dense", **SMALL)
    result = simulate("eigenvalue_spread", measure=[picky, low], **SMALL)
    frame = result.replicates
    assert_allclose(frame.largest, plain.replicates.largest)
    counts = [row(result, f"{name}_mean").replicates for name in ("all", "low", "picky")]
    assert counts == [50, (frame["all"] <= 0).sum(), (frame.largest < 1.5).sum()]
    assert row(result, "all_mean").failures == frame[["low", "picky"]].isna().any(axis=1).sum()


def test_each_file_has_its_own_helpers_and_follows_their_edits(tmp_path):
    code = (
        "import sys, utils\nsys.path.insert(0, __file__[:-6] + 'src')\nimport deep\n"
        "def f(X):\n    import late\n    return [utils.K, deep.K, late.K]"
    )
    for value_, folder in enumerate("ab"):
        (tmp_path / folder / "src").mkdir(parents=True)
        (tmp_path / folder / "est.py").write_text(code)
        for name in ("utils", "late", "src/deep"):
            (tmp_path / folder / f"{name}.py").write_text(f"K = {value_}")

    def found():
        methods = [{"function": f"{tmp_path / name}/est.py:f", "name": name} for name in "ab"]
        summary = custom(method=methods, measure=value).summary
        return list(summary.query("statistic == 'value_mean'").estimate)

    assert found() == [0, 0, 0, 1, 1, 1]
    (tmp_path / "a/src/deep.py").write_text("K = 7")
    assert found() == [0, 7, 0, 1, 1, 1]


def test_numpys_global_generator_is_warned_of():
    assert "np.random" in custom(measure=lambda X: np.random.random()).warnings[0]  # noqa: NPY002


def test_a_series_keeps_its_names():
    summary = custom(measure=lambda X: pd.Series({"a": 1, "b": 2})).summary
    assert list(summary.statistic[:2]) == ["a_mean", "b_mean"]


def test_overlaps_with_the_truth_that_generate_returns():
    def draw(rng):
        return {"X": rng.standard_normal((3, 5)), "truth": {"directions": 2 * np.eye(5)}}

    def gaps(overlaps, directions):
        return overlaps - np.diagonal(directions) ** 2

    found = generated(generate=draw, measure=gaps).replicates
    assert set(found.component) == {1, 2}
    assert_allclose(found.gaps, 0, atol=1e-12)


def test_a_new_sample_is_fresh_and_shared_by_the_methods():
    def pair(X, X_new):
        return {"product": X[0, 0] * X_new[0, 0], "square": X_new[0, 0] ** 2}

    keys = {"method": [corner, half], "measure": pair, "replicates": 2000}
    for result in (custom(**keys), generated(**keys)):
        assert row(result, "square_difference").estimate == 0
        first = result.replicates.query("method == 'corner'")
        assert_mean(first[["product", "square"]].to_numpy(), [0, 1])


def test_summaries_meet_their_closed_forms():
    summaries = ["mean", "sd", "rmse", "reduction", {"quantile": [0.1, 0.5]}, {"cdf": [0, 1]}]
    keys = {"method": [half, lambda X: X[0, 0] + 0.25], "measure": value, "replicates": 5000}
    summary = custom(summaries=summaries, **keys).summary.query("method != 'half'")
    law = stats.norm(0.25)
    expected = {
        "value_mean": 0.25,
        "value_sd": 1,
        "value_rmse": np.hypot(1, 0.25),
        "value_reduction": 0.75,
        "value_quantile": law.ppf([0.1, 0.5]),
        "value_cdf": law.cdf([0, 1]),
        "value_difference": -0.75,
    }
    assert set(summary.statistic) == {*expected, "failure_rate"}
    for name, values in expected.items():
        assert_near(summary[summary.statistic == name], values)
    assert list(summary["at"].dropna()) == [0.1, 0.5, 0, 1]


def test_each_summarys_error_is_the_spread_of_its_estimates_over_seeds():
    keys = {"method": [half, corner], "measure": value, "replicates": 200}
    keys["summaries"] = ["mean", "sd", "rmse", "reduction", {"quantile": 0.3}, {"cdf": 0.5}]
    runs = [generated(seed=seed, **keys).summary.query("mcse > 0") for seed in range(150)]
    estimates, errors = (np.array([run[name] for run in runs]) for name in ("estimate", "mcse"))
    ratios = estimates.std(axis=0, ddof=1) / np.sqrt(np.mean(errors**2, axis=0))
    assert np.all(np.abs(ratios - 1) < STANDARD_ERRORS / np.sqrt(2 * 149)), ratios


def test_frequencies_vectors_and_measures_that_are_sometimes_absent():
    def several(X):
        positive = X[0][X[0] > 0]
        return {
            "count": len(positive),
            "sizes": positive,
            "first": X[0, 0] if X[0, 0] > 0 else None,
        }

    result = custom(measure=several, summaries={"count": "frequencies"}, replicates=4000)
    by_name = dict(list(result.summary.groupby("statistic")))
    assert list(by_name["count_frequencies"]["at"]) == [0, 1, 2, 3]
    assert_near(by_name["count_frequencies"], stats.binom(3, 0.5).pmf(range(4)))
    assert list(by_name["sizes_mean"].component) == [1, 2, 3]
    for name, shares in [("sizes_mean", [7 / 8, 1 / 2, 1 / 8]), ("first_mean", 1 / 2)]:
        assert_near(by_name[name], np.sqrt(2 / np.pi))
        assert_allclose(by_name[name].replicates / 4000, shares, atol=STANDARD_ERRORS / 126)
    assert len(result.replicates) == 3 * 4000


def test_a_value_that_only_another_setting_gave_has_frequency_zero():
    result = custom(dimension=[3, 2], measure=lambda X: {"p": X.shape[1]}, summaries="frequencies")
    found = result.summary.dropna(subset="at")[["dimension", "at", "estimate"]]
    assert found.to_numpy().tolist() == [[3, 2, 0], [3, 3, 1], [2, 2, 1], [2, 3, 0]]


def test_settings_are_listed_and_crossed_with_the_keys_outside():
    def sizes(X, weight):
        return {"cells": X.size * weight}

    settings = [{"dimension": [2, 3], "weight": 10}, {"samples": 5, "replicates": 4}]
    keys = {
        "settings": settings,
        "parameters": {"weight": 1},
        "distribution": ["uniform", "laplace"],
    }
    found = custom(measure=sizes, **keys).summary.query("statistic == 'cells_mean'")
    assert list(found.estimate) == [160, 240, 160, 240, 15, 15]
    assert list(found.replicates) == [50] * 4 + [4] * 2


def test_options_that_vary_get_columns_of_their_own():
    def method(X, samples, cut, ar1):
        return cut

    summary = custom(
        covariance=[{"ar1": [0.2, 0.4]}, {"spikes": [[5, 2], [5, 3]]}],
        distribution={"multivariate_t": [5, 9]},
        method={"function": method, "cut": [1, 2.5], "ar1": ["a", "b"], "samples": 1},
        measure=value,
        replicates=2,
    ).summary
    options = ["covariance_ar1", "spike_2", "multivariate_t", "method_ar1", "cut"]
    assert list(summary)[6:11] == options and "spike_1" not in summary
    means = summary.query("statistic == 'value_mean'")
    assert (means.estimate == means.cut).all() and means.spike_2.isna().mean() == 0.5


def test_measures_and_summaries_add_to_a_built_in_kind():
    def again(estimate, truth):
        return np.sum(estimate * truth.directions[:, :1], axis=0) ** 2

    keys = SMALL | {"covariance": {"spikes": [3]}, "method": ["pca", "spatial_sign"]}
    plain = simulate("principal_directions", **keys)
    more = simulate("principal_directions", measure=again, summaries={"angle": "sd"}, **keys)
    assert_allclose(more.replicates.again, plain.replicates.overlap)
    new = {"again_mean", "again_difference", "angle_sd", "failure_rate"}
    kept = more.summary.loc[~more.summary.statistic.isin(new), list(plain.summary)]
    assert set(more.summary.statistic) == {*plain.summary.statistic, *new}
    assert_frame_equal(kept.reset_index(drop=True), plain.summary)
    norms = simulate("norm_concentration", dimension=4, measure=lambda X: {"sum": np.sum(X**2)})
    assert_allclose(norms.replicates["sum"], norms.replicates.squared_norm)


def test_precision_names_its_statistic():
    keys = {"method": [corner, half], "measure": value, "replicates": 10**5}
    found = row(custom(precision={"value_difference": 0.02}, **keys), "value_difference")
    assert found.mcse <= 0.02 and 500 < found.replicates < 1000


def test_theory_by_number_by_component_and_by_level():
    def scores(X):
        return {"one": X[0, 0], "two": X[0, :2]}

    def theory(dimension, truth):
        return {"one_cdf": {1: 0.84}, "two_mean": [dimension, truth.eigenvalues[0]], "one_mean": 0}

    summary = custom(
        measure=scores, summaries={"one": ["mean", {"cdf": [0, 1]}]}, theory=theory
    ).summary
    assert list(summary.theory.fillna(-1)) == [0, -1, 0.84, 3, 1, -1]


def test_failures_warnings_and_times_are_counted_for_each_function():
    def fussy(X):
        if X[0, 0] > 0:
            warnings.warn("a large corner", stacklevel=1)
        return np.nan if X[0, 1] > 1 else X[0, 0]

    result = custom(method=[corner, fussy], measure=[value, lambda X: {"a": X[0, 0], "b": X[0, 1]}])
    plain = result.replicates.query("method == 'corner'")
    counts = result.summary.groupby("method")[["failures", "warnings"]].max()
    assert counts.to_numpy().tolist() == [[0, 0], [(plain.b > 1).sum(), (plain.a > 0).sum()]]
    assert result.warnings == ["UserWarning: a large corner"] and "NaN" in result.errors["value"]
    assert set(result.timings.function) == {"corner", "fussy", "value", "<lambda>"}


def test_a_table_is_spread_as_declared():
    tables = {"t": {"rows": "at", "columns": "dimension", "value": "corner_cdf", "digits": 2}}
    result = custom(
        samples=[4, 9], dimension=[2, 3], measure=corner, summaries={"cdf": [1, 0]}, tables=tables
    )
    table = result.tables["t"]
    assert list(table) == ["samples", "at", "p = 2", "p = 3"]
    wide = result.summary.dropna(subset="at").pivot(
        index=["samples", "at"], columns="dimension", values="estimate"
    )
    assert_allclose(table, wide.round(2).reset_index())


def test_partials_and_callable_objects_will_do():
    class Scaled:
        def __call__(self, X, /, *, samples):
            return samples

    def shifted(X, shift):
        return shift

    summary = custom(method=[partial(shifted, shift=5), Scaled()], measure=value).summary
    means = summary.query("statistic == 'value_mean'")
    assert dict(zip(means.method, means.estimate, strict=True)) == {"shifted": 5, "Scaled": 8}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "measure: is missing"),
        (
            {"measure": lambda eigenvalue: 1},
            "'eigenvalue' is not provided. Did you mean 'eigenvalues'",
        ),
        (
            {"measure": value},
            "'estimate' is not provided. .*X, X_new, directions.*samples, dimension",
        ),
        ({"measure": value, "method": lambda truth: 1}, "method: .*oracle: true"),
        ({"measure": value, "method": lambda overlaps: 1}, "method: .*oracle: true"),
        ({"measure": value, "method": lambda X_new: 1}, "'X_new' is not provided"),
        ({"measure": {"function": corner, "cut": 1}}, "corner does not take its options"),
        ({"measure": corner, "parameters": {"cut": 1}}, "cut: no function names it"),
        ({"measure": corner, "settings": [{"dimenson": 4}]}, "Did you mean 'dimension'"),
        ({"measure": corner, "settings": [{"seed": 4}]}, "entry 1: seed .* move it outside"),
        ({"measure": corner, "settings": [{}, {"samples": 1}]}, "entry 2: samples: found 1"),
        ({"measure": lambda at: 1, "parameters": {"at": 1}}, "the name 'at' is taken"),
        ({"measure": lambda outliers: 1, "parameters": {"outliers": 1}}, "move it out of"),
        ({"measure": lambda X: None}, "expected a number.*is a return missing"),
        ({"measure": lambda X: X}, r"expected a number.*shape \(8, 3\)"),
        ({"measure": lambda X: (1, 2)}, "expected a number.*the tuple"),
        ({"measure": lambda X: {"a": "yes"}}, "got the str 'yes' for 'a'"),
        ({"measure": lambda X: {"samples": 1}}, "'samples' is taken by a column"),
        ({"measure": [corner, lambda X: {"corner": 1}]}, "two are called 'corner'"),
        ({"measure": lambda X: np.ones(999), "replicates": 10**6}, "the limit is 100,000,000"),
        ({"measure": lambda X: {"a": None, "b": []}}, "gave None, or an empty list"),
        ({"measure": lambda X: 1 / 0}, "every replicate failed; .* ZeroDivisionError"),
        ({"measure": corner, "summaries": "median"}, "quantile"),
        ({"measure": corner, "summaries": "reduction"}, "give two or more"),
        ({"measure": corner, "summaries": {"corners": "sd"}}, "did you mean 'corner'"),
        ({"measure": corner, "summaries": "frequencies", "replicates": 300}, "too many for"),
        ({"measure": corner, "precision": {"corner": 1}}, "did you mean 'corner_mean'"),
        ({"measure": corner, "figures": {"f": {"y": "corner_sd"}}}, "figures.f: .*no statistic"),
        ({"measure": corner, "figures": {"f": {"x": "n", "y": "corner_mean"}}}, "no column 'n'"),
        ({"measure": corner, "figures": {"../f": {"y": "corner_mean"}}}, "becomes a file"),
        ({"measure": corner, "tables": {"Summary": {"value": "corner_mean"}}}, "is taken"),
        ({"measure": corner, "theory": lambda: {"corner": 0}}, "theory: .*no statistic 'corner'"),
        ({"measure": corner, "theory": lambda: 0}, "theory: .*expected a dict"),
        ({"measure": corner, "engine": "reduced"}, "corner takes X, which needs real samples"),
        (
            {"measure": corner, "covariance": lambda: -np.eye(3)},
            "covariance: .*negative eigenvalue",
        ),
        ({"measure": corner, "covariance": lambda p: 1}, "covariance: .*'p' is not provided"),
        ({"measure": corner, "covariance": {"factors": 2, "loading": 0.5}}, "a multiple of 2"),
    ],
)
def test_mistakes_are_explained(keys, message):
    with pytest.raises(ValueError, match=message):
        custom(**keys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"generate": lambda rng: (normal(rng), 1)}, "generate: .*expected X, or a dict"),
        ({"generate": lambda rng: {"x": 1}}, r"got the keys \['x'\]"),
        ({"generate": lambda: np.random.random((8, 3))}, "draws from np.random"),  # noqa: NPY002
        ({"measure": lambda truth: 1}, "'truth' is not provided. .*X"),
        ({"measure": lambda overlaps: 1}, "overlaps need generate to return"),
        ({"covariance": {"ar1": 0.5}}, "covariance: does not go with generate"),
        ({"samples": 5}, "samples: no function names it, so it would change nothing. The"),
        ({"generate": lambda k: {"X": 0, "k": 5}, "parameters": {"k": 1}}, "another value than"),
        (
            {"method": lambda X: None, "measure": lambda estimate: -estimate},
            "method: .*a return missing",
        ),
        (
            {"generate": lambda rng: {"X": 0, "truth": rng.random()}, "measure": lambda X_new: 1},
            "return X_new from generate",
        ),
    ],
)
def test_mistakes_with_generate_are_explained(keys, message):
    with pytest.raises(ValueError, match=message):
        generated(**({"measure": corner} | keys))
