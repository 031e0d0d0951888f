"""How figures and findings are laid out for any grid."""

from types import SimpleNamespace

import numpy as np
import pytest
from helpers import STANDARD_ERRORS, row, simulation

from pcalab import simulate
from pcalab.montecarlo import Estimate
from pcalab.report.agreement import agreement
from pcalab.report.factors import Point
from pcalab.report.grid import Grid
from pcalab.report.sweep import NESTED, Look, sweep
from pcalab.report.winners import Standings

SIZE = {"samples": 20, "dimension": 6}


def score(estimate=0, a=0, b=0, c=0, d=0, word=""):
    return estimate


def keep(X, cut=0):
    return cut


def drawn(look=None, **keys):
    built = simulation("custom", **(SIZE | {"measure": score} | keys))
    points = [Point(each, Estimate(place + 1.0, 0.1)) for place, each in enumerate(built.settings)]
    figure = sweep(Grid(built, built.settings), points, "y", look or Look())
    assert set(figure.shown) == set(built.settings)
    assert len({axes.get_ylim() for axes in figure.sheet.axes}) == 1
    return figure


def joined(figure):
    """The x values of each line through points."""
    lines = [line for axes in figure.sheet.axes for line in axes.lines]
    return [
        list(each.get_xdata())
        for each in lines
        if each.get_marker() != "None" and each.get_linestyle() != "None" and each.get_linewidth()
    ]


@pytest.mark.parametrize(
    ("keys", "label", "lines"),
    [
        ({"covariance": {"ar1": [0.9, 0.1, 0.5]}}, "AR(1) correlation", [[0.1, 0.5, 0.9]]),
        (
            {"distribution": ["gaussian", {"student_t": [3, 5, 9]}]},
            "Degrees of freedom",
            [[3, 5, 9]],
        ),
        ({"outliers": [0, 1, 2], "samples": [20, 30]}, "Number of outlying rows", [[0, 1, 2]] * 2),
        ({"covariance": {"spikes": [[9, 2], [9, 3]]}}, "True eigenvalue of spike 2", [[2, 3]]),
        ({"covariance": {"spikes": [[4, 2], [8, 4]]}}, "True eigenvalue of spike 1", [[4, 8]]),
        ({"method": {"function": keep, "cut": [1, 2]}}, "cut", [[1, 2]]),
        (
            {"autocorrelation": [0.9996, 0.9999], "samples": [9, 10, 11]},
            "Sample size n",
            [[9, 10, 11]] * 2,
        ),
        ({"parameters": {"a": [1, 2], "word": ["x", "y", "z"]}}, "a", [[1, 2]] * 3),
        (
            {"settings": [{"samples": [9, 30]}, {"samples": [20, 40], "dimension": 7}]},
            "Sample size n",
            [[9, 30], [20, 40]],
        ),
        (
            {"settings": [{"samples": 9}, {"samples": 30, "dimension": 7}]},
            "Sample size n",
            [[9, 30]],
        ),
    ],
)
def test_the_number_that_varies_is_on_the_x_axis(keys, label, lines):
    figure = drawn(**keys)
    assert figure.sheet.axes[0].get_xlabel() == label and joined(figure) == lines


@pytest.mark.parametrize(
    "keys",
    [
        {"covariance": ["identity", {"ar1": 0.5}, {"spikes": [[3], [4, 2]]}, {"power_law": 1}]},
        {"settings": [{"samples": 9, "covariance": {"ar1": 0.5}}, {"samples": 30}]},
    ],
)
def test_unrelated_models_are_named_and_never_joined(keys):
    figure = drawn(**keys)
    names = [each.get_text() for each in figure.sheet.axes[0].get_yticklabels()]
    assert not joined(figure) and len(set(names)) == len(figure.shown)
    assert any("AR(1) 0.5" in name for name in names)


def test_a_value_with_no_place_on_the_axis_is_a_labelled_level_line():
    figure = drawn(Look(log=["x"]), parameters={"a": [0, 0.1, 1, np.inf, None]})
    labels = figure.sheet.axes[0].get_legend_handles_labels()[1]
    assert joined(figure) == [[0.1, 1]] and figure.sheet.axes[0].get_xscale() == "log"
    assert [each.split()[-1] for each in labels] == ["0", "∞", "none"]


def test_too_many_factors_for_panels_are_nested():
    keys = {"parameters": {name: [1, 2, 3] for name in "abcd"}, "method": [keep, lambda X: 1]}
    figure = drawn(**keys)
    assert figure.note == NESTED and len(figure.sheet.axes) == 1
    values = [set(line.get_ydata()) for line in figure.sheet.axes[0].lines]
    assert values == [set(range(1, 163, 2)), set(range(2, 163, 2))]


def test_a_declared_figure_has_its_axes_panels_and_width(tmp_path):
    look = Look(x="a", color="word", panel=["b"], log=["y"], width=6.5)
    sheet = drawn(look, parameters={"a": [1, 2], "b": [1, 2, 3], "word": ["x", "y"]}).sheet
    sheet.cut_up(tmp_path, "f")
    assert [title.replace("\xa0", " ") for title in sheet.titles] == ["b = 1", "b = 2", "b = 3"]
    assert sheet.axes[0].get_yscale() == "log" and sheet.figure.get_figwidth() == pytest.approx(6.5)


def standings(shifts, seed=0, noise=0.05, fails=False):
    """Each method is a shared standard normal, plus its shift at `a`, plus noise of its own."""
    methods = {"function": keep, "cut": list(range(len(shifts[0])))}
    keys = {"parameters": {"a": list(range(len(shifts)))}, "method": methods, "measure": score}
    built, rng, values = simulation("custom", **SIZE, **keys), np.random.default_rng(seed), {}
    for group, its in zip(built.groups, shifts, strict=True):
        shared = rng.standard_normal(100)
        for setting, shift in zip(group.settings, its, strict=True):
            values[setting] = shared + shift + noise * rng.standard_normal(100)
        values[setting][fails & (shared > 0)] = np.nan
    results = SimpleNamespace(
        groups=[group.settings for group in built.groups],
        grid=Grid(built, built.settings),
        values=lambda setting, _: values[setting],
    )
    return Standings.of(results, "score", "mean loss", higher=False)


def test_the_finding_says_who_wins_where_by_the_paired_errors():
    # Each mean has an error of 0.1, so only pairing can show these gaps.
    found = str(standings([[0, 0.1, 0.1], [0, 0.1, 0.1], [0.1, 0.1, 0], [0, 0, 0.1]]))
    assert found.replace("\xa0", " ").startswith(
        "The mean loss is lowest with keep (cut=0) at a = 0 and 1; and with keep (cut=2) at a = 2. "
        "Elsewhere it is too close to call"
    )


def test_a_method_does_not_win_by_failing_on_the_hard_samples():
    found = standings([[0, 0.1]], fails=True)
    assert found.contests[0].leaders == ("keep (cut=0)",)


def test_equal_methods_seldom_get_a_winner():
    pages = [standings([[0] * 3] * 4, seed).contests for seed in range(200)]
    share = np.mean([any(len(each.front) < 3 for each in page) for page in pages])
    assert share < 0.05 + STANDARD_ERRORS * np.sqrt(0.05 * 0.95 / 200)


@pytest.mark.parametrize("replicates", [100, 1000])
def test_chance_seldom_makes_a_page_of_norms_differ_from_theory(replicates):
    laws = ["gaussian", "laplace", {"student_t": 9}, {"multivariate_t": 5}]
    keys = {"dimension": [1, 2, 10], "distribution": laws, "replicates": replicates, "cores": 1}
    alarms = 0
    for seed in range(5000, 5300):
        rows = simulate("norm_concentration", seed=seed, **keys)._tally.rows
        labels = {each.name: "" for found in rows.values() for each in found}
        alarms += agreement(rows, labels, "exact").beyond > 0
    # At 1 in 1,000, more than 4 in 300 has a chance of 1 in 60,000.
    assert alarms <= 4


def test_errors_of_the_norms_spread_cover_under_heavy_tails():
    keys = {"dimension": 10, "distribution": {"multivariate_t": 5}, "cores": 1}
    rows = [row(simulate("norm_concentration", seed=s, **keys), "norm_ratio") for s in range(600)]
    covered = np.mean([abs(each.estimate - each.theory) < 1.96 * each.mcse for each in rows])
    assert covered > 0.95 - STANDARD_ERRORS * np.sqrt(0.05 * 0.95 / 600)


@pytest.mark.parametrize("covariance", ["identity", {"ar1": 0.6}])
def test_known_errors_are_those_of_the_sample_where_the_tails_let_it_show_them(covariance):
    keys = {"dimension": 12, "distribution": {"multivariate_t": 28}, "replicates": 400_000}
    result = simulate("norm_concentration", covariance=covariance, **keys)
    lengths = result.replicates.norm.to_numpy().reshape(400, -1)
    spread = (lengths.std(axis=1, ddof=1) / lengths.mean(axis=1)).std(ddof=1) / np.sqrt(400)
    assert abs(row(result, "norm_ratio").mcse / spread - 1) < STANDARD_ERRORS / np.sqrt(2 * 399)
