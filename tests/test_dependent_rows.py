"""Verdicts on series, panels, sorted tables and repeated rows."""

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
from pandas.testing import assert_frame_equal
from scipy.signal import lfilter

from pcalab import analyze, assess
from pcalab.sampling import rows


def slow(generator, shape, phi=0.99):
    shocks = generator.standard_normal(shape)
    shocks[1:] *= np.sqrt(1 - phi**2)
    return lfilter([1], [1, -phi], shocks, axis=0)


INDEPENDENT_SERIES = {
    "walks in noise": lambda g: g.normal(size=(200, 8)).cumsum(0) + g.normal(0, 5, (200, 8)),
    "walks beside noise": lambda g: np.c_[
        g.normal(size=(200, 3)).cumsum(0), g.normal(size=(200, 5))
    ],
    "slow beside noise": lambda g: np.c_[slow(g, (200, 3)), g.normal(size=(200, 5))],
    "slow in noise": lambda g: slow(g, (200, 8)) + g.normal(0, 0.7, (200, 8)),
}


@pytest.mark.parametrize("case", INDEPENDENT_SERIES)
def test_independent_series_get_no_stable_verdict(case):
    found = [assess(INDEPENDENT_SERIES[case](rng(seed)), True).components for seed in range(150)]
    assert_seldom([is_stable(each).any() for each in found], 0.04)
    assert_seldom([each.above_noise.any() for each in found], 0.05)


@pytest.mark.parametrize("standardize", [False, True])
def test_intervals_allow_for_spells_of_high_variance(standardize):
    result = calibrated(
        samples=1000,
        dimension=10,
        covariance={"spikes": [10]},
        volatility=0.08,
        standardize=standardize,
    )
    assert row(result, "intervals_mean").estimate > 0.9
    assert_at_least(row(result, "coverage"), 0.88)
    assert row(result, "bootstrap_coverage").estimate < 0.88


def test_simulated_faults_keep_the_covariance():
    def draws(generator):
        white = generator.standard_normal((3, 300, 1))
        volatile = rows.with_volatility(white[0], np.ones(1), 1, 0.08, generator)
        return [
            rows.with_drift(white[0], white[1], 0.7).var(ddof=1),
            np.mean(rows.with_subjects(white[0], white[2, :10]) ** 2),
            np.mean(volatile**2),
            np.isnan(rows.with_gaps(generator.random((300, 5)), 0.3, generator))[:, 1:].mean()
            / 0.3,
        ]

    assert_mean(np.array([draws(rng(seed)) for seed in range(600)]), 1)


def test_slow_curves_keep_their_level_and_get_no_interval():
    shapes = np.vander(np.linspace(-1, 1, 10), 3, increasing=True).T * [[3], [1], [0.3]]
    curves = [
        slow(rng(s), (360, 3)) @ shapes + rng(s + 99).normal(0, 0.05, (360, 10)) for s in range(40)
    ]
    firsts = pd.DataFrame([assess(each, True).components.iloc[0] for each in curves])
    assert is_stable(firsts).mean() > 0.5 and firsts.variance_low.isna().all()
    # A few days of such a series would say nothing, however small its angle is here.
    assert (firsts.rows_needed.dropna() > 100).all()


def test_a_drifting_factor_does_not_lift_the_noise_behind_it():
    result = calibrated(samples=200, dimension=8, covariance={"spikes": [30]}, drift=0.5)
    assert_at_most(row(result, "too_many_rate"), 0.08)
    assert_at_most(row(result, "wrong_verdict_rate"), 0.08)
    assert row(result, "intervals_mean").estimate < 0.05


@pytest.mark.parametrize(
    ("groups", "samples", "dimension"), [(10, 160, 50), (20, 400, 10), (40, 400, 4)]
)
def test_panels_of_noise_get_no_stable_verdict(groups, samples, dimension):
    result = calibrated(samples=samples, dimension=dimension, groups=groups, standardize=True)
    assert_at_most(row(result, "wrong_verdict_rate"), 0.05)
    assert_at_most(row(result, "too_many_rate"), 0.05)
    assert row(result, "horn_wrong_rate").estimate > 0.5


def test_intervals_allow_for_subjects_who_differ_in_their_spread():
    def covers(generator):
        who = generator.permutation(np.arange(1500) % 30)
        X = generator.normal(size=(1500, 4))
        X[:, 0] *= np.sqrt(generator.uniform(2, 30, 30))[who]
        first = assess(X, group=who).components.iloc[0]
        return first.variance_low < 16 < first.variance_high

    assert_seldom([not covers(rng(seed)) for seed in range(100)], 0.08)


@pytest.mark.parametrize("subjects", [8, 10])
def test_the_span_of_a_few_subjects_is_no_subspace(subjects):
    def judged(generator):
        who = generator.permutation(np.arange(160) % subjects)
        X = 3 * generator.normal(size=(subjects, 50))[who] + generator.normal(size=(160, 50))
        return assess(X, True, group=who).components

    assert_seldom([is_stable(judged(rng(seed))).any() for seed in range(60)], 0.04)


def test_a_factor_in_a_panel_is_found_and_covered():
    result = calibrated(samples=400, dimension=10, groups=20, covariance={"spikes": [12]})
    assert_at_least(row(result, "power", 1), 0.95)
    assert_at_least(row(result, "coverage"), 0.88)
    assert_at_least(row(result, "loading_coverage"), 0.92)


def panel(subjects=12, **columns):
    who = rng(1).permutation(np.arange(240) % subjects)
    values = 2 * rng().normal(size=(subjects, 12))[who] + rng(2).normal(size=(240, 12))
    frame = pd.DataFrame(values).add_prefix("x")
    return frame.assign(**{name: [label(each) for each in who] for name, label in columns.items()})


@pytest.mark.parametrize(
    ("table", "keys", "group"),
    [
        (panel(subject_id=lambda k: 100 + k), {}, "subject_id"),
        (panel(plot="p{}".format), {}, "plot"),
        (panel(plot="p{}".format), {"exclude": "plot"}, "plot"),
        (panel(plot="p{}".format).set_index("plot"), {}, "plot"),
        (panel(4, Mouse="m{}".format), {}, "Mouse"),
        (panel(cage=float), {"group": "CAGE"}, "cage"),
        (
            panel(plot="p{}".format).assign(shift=[f"s{k % 11}" for k in range(240)]).iloc[:, ::-1],
            {},
            "plot",
        ),
        (panel(plot="p{}".format), {"group": "none"}, None),
        (panel(plot="p{}".format), {"color": "plot"}, None),
        (panel(4, species="s{}".format), {}, None),
        (panel(120, country=lambda k: f"c{k}" if k < 15 else "home"), {}, None),
    ],
)
def test_the_group_is_an_identifier_or_a_label_with_many_values(table, keys, group):
    found = analyze(table, **keys)
    assert found.about["group"] == group and len(found.directions) == 12
    if "country" not in table:
        assert is_stable(found.components).any() == (group is None)


def test_a_few_subjects_are_known_by_their_labels_or_their_dates():
    who = np.arange(48) // 6
    table = pd.DataFrame(
        3 * rng().normal(size=(8, 30))[who] + rng(1).normal(size=(48, 30))
    ).add_prefix("x")
    replicates = table.set_axis([f"mouse{k + 1}_{row % 6}" for row, k in enumerate(who)])
    firms = table.assign(firm=np.array(list("ABCDEFGH"))[who], year=2001 + np.arange(48) % 6)
    for found in map(analyze, (replicates, firms)):
        assert found.about["groups"] == 8 and not is_stable(found.components).any()
    assert not analyze(table.set_axis([f"mouse_{row}" for row in range(48)])).about["groups"]
    days = pd.DataFrame(rng().normal(size=(400, 3)), pd.date_range("2020", periods=400).astype(str))
    assert not analyze(days).about["groups"]


def test_a_group_may_come_from_the_metadata_or_be_given_to_assess():
    table = panel(donor="d{}".format).rename(index="s{}".format)
    numbers, expected = table.drop(columns="donor"), analyze(table).components
    assert_frame_equal(analyze(numbers, metadata=table[["donor"]][::-1]).components, expected)
    assert_frame_equal(assess(table, True, group="donor").components, expected)
    assert_frame_equal(assess(numbers, True, group=list(table.donor)).components, expected)


@pytest.mark.parametrize(
    ("group", "message"), [("plots", "group: .*'plot'"), ("site", "same in every row")]
)
def test_faults_in_a_group_are_named(group, message):
    with pytest.raises(ValueError, match=message):
        analyze(panel(plot="p{}".format).assign(site="A"), group=group)


def classes():
    kind = np.repeat([0, 1, 2], 50)
    centres = np.array([[4.0] * 6, [0] * 6, [-3, -3, -3, 1, 1, 1]])
    return pd.DataFrame(centres[kind] + rng().normal(size=(150, 6))).add_prefix("x"), kind


@pytest.mark.parametrize("how", ["label", "colour", "names"])
def test_being_sorted_by_class_is_not_dependence(how):
    table, kind = classes()
    shuffled = analyze(table.sample(frac=1, random_state=0, ignore_index=True)).components
    words = np.array(["liver", "lung", "skin"])[kind]
    found = {
        "label": lambda: analyze(table.assign(tissue=words)),
        "colour": lambda: analyze(table.assign(tissue=kind), color="tissue"),
        "names": lambda: analyze(table.set_axis([f"{w}_{k}" for k, w in enumerate(words)])),
    }[how]().components
    assert list(found.verdict[:2]) == list(shuffled.verdict[:2]) == ["direction"] * 2
    assert np.allclose(found.variance_high[:2], shuffled.variance_high[:2], rtol=0.1)


@pytest.mark.parametrize("dated", [False, True])
def test_a_label_does_not_excuse_drift(dated):
    def judged(seed):
        steps = rng(seed).normal(size=(200, 8)).cumsum(0) + rng(seed + 99).normal(
            0, 5 * dated, (200, 8)
        )
        table = (
            pd.DataFrame(steps)
            .add_prefix("x")
            .assign(phase=np.repeat(list("abcdefgh"[: 2 + 6 * dated]), 200 // (2 + 6 * dated)))
        )
        return analyze(table.assign(day=pd.date_range("2020", periods=200)) if dated else table)

    assert not any(judged(seed).about["sorted_by"] for seed in range(15))


def test_a_few_drifting_columns_are_seen_through_their_dates():
    table = pd.DataFrame(INDEPENDENT_SERIES["walks beside noise"](rng(1))).add_prefix("x")
    table["date"] = pd.date_range("2020", periods=200)
    shuffled = analyze(table.sample(frac=1, random_state=0, ignore_index=True))
    assert shuffled.about["by_date"]
    assert_frame_equal(shuffled.components, analyze(table).components)


@pytest.mark.parametrize("repeat", [lambda X: np.tile(X, (2, 1)), lambda X: X.repeat(3, axis=0)])
@pytest.mark.parametrize("X", [spiked(60, 20, [12]), rng().integers(5, size=(100, 25))])
def test_repeated_rows_are_judged_once(X, repeat):
    columns = ["verdict", "variance_low", "overlap", "above_noise"]
    assert_frame_equal(assess(repeat(X)).components[columns], assess(X).components[columns])


def test_a_component_that_copies_make_is_not_stable():
    X = spiked(200, 10, [6])
    far = X[:6] + 2 * rng(5).normal(size=10)
    found = assess(np.vstack([X, far.repeat(15, axis=0)]), row_order="arbitrary").components
    assert found.verdict[0] == "unresolved" and "repeated rows" in found.reason[0]


def test_rows_that_are_common_are_no_copies():
    X = np.abs(spiked(400, 8, [9])) * (rng(1).random((400, 1)) < 0.6)
    counts = rng().poisson(0.3 * rng(1).gamma(1, size=(2000, 1)) * np.ones(12))
    assert analyze(X).about["copies"] == analyze(counts, missing_values="none").about["copies"] == 0


def test_a_rare_value_does_not_sort_the_table():
    assert not analyze(np.c_[spiked(60, 4, [9]), np.eye(60)[20]]).about["sorted_by"]
