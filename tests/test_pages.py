"""Pages for awkward grids and awkward text."""

import json

import pandas as pd
import pytest
from browser import chromium, read
from helpers import rng

from pcalab.montecarlo import Estimate
from pcalab.report import text

NAMES = ["<b>x</b>", "$x$", "=1+1", "{{< env HOME >}}", "温度 é", "a|b @c *d*"]
TITLE = " ".join(NAMES) + ' "q" \\'
MATRIX = [["", *NAMES], *([name, *[0.5] * place, 1] for place, name in enumerate(NAMES))]
OUTLIER = [["name", "a", "b", 2019]] + [
    [f"r{k}", a, 500 if k == 7 else b, c]
    for k, (a, b, c) in enumerate(rng().random((40, 3)).tolist())
]
CODE = f"""
def draw(rng, columns=1, word=""): return rng.normal(size=(3, columns))
def pick(X, shift=0): return X[0, 0] / 9 + shift
def score(estimate): return dict.fromkeys({NAMES}, estimate)
def broken(X): return X.men()
def first(X): return X[:, 0]
"""
STUDY = f"""
title: {json.dumps(TITLE)}
experiments:
  text: {{kind: analysis, title: {json.dumps(TITLE)}, matrix: {json.dumps(MATRIX)}}}
  two-variables: {{kind: analysis, table: data/penguins.csv, columns: bill*}}
  round: {{kind: geometry, matrix: [[2, 0], [0, 2]]}}
  flat: {{kind: geometry, matrix: [[1, 2], [2, 4]]}}
  calibration: {{kind: calibration, samples: 40, covariance: {{eigenvalues: [9, 1]}}, precision: 1}}
  faulty: {{kind: principal_directions, samples: [30, 40], dimension: 9, outliers: [0, 1]}}
  outlier: {{kind: analysis, table: {json.dumps(OUTLIER)},
    missing_values: {{"*": -1, 2019: none}}}}
  norms-1: {{kind: norm_concentration, dimension: 50}}
  norms-constant: {{kind: norm_concentration, dimension: [1, 5], distribution: rademacher}}
  directions-1: {{kind: principal_directions, samples: 2, dimension: 2, replicates: 2}}
  spread-1: {{kind: eigenvalue_spread, samples: 100, dimension: 1e6, replicates: 50}}
  directions-4: &four
    kind: principal_directions
    samples: [20, 80]
    aspect_ratio: [0.25, 1.5]
    covariance: [identity, {{spikes: [[2], [50, 4]]}}, {{ar1: 0.7}}]
    distribution: [gaussian, {{multivariate_t: 3}}]
    replicates: 30
  spread-4: {{<<: *four, kind: eigenvalue_spread}}
  close: {{kind: principal_directions, samples: [20, 40], dimension: 3, components: 1,
    autocorrelation: [0.9996, 0.9999], replicates: 20}}
  norms-tails: {{kind: norm_concentration, dimension: 9,
    distribution: {{multivariate_t: [3, 5, 9]}}}}
  own-text:
    kind: custom
    parameters: {{columns: [1, 2], word: {json.dumps(NAMES)}}}
    generate: mine.py:draw
    method: [{{function: mine.py:pick, name: {json.dumps(TITLE)}}},
      {{function: mine.py:pick, name: _b, shift: 1}}]
    measure: mine.py:score
    replicates: 20
    tables: {{t: {{rows: word, columns: method, value: {json.dumps(NAMES[2] + "_mean")},
      caption: {json.dumps(TITLE)}}}}}
  own-equal: {{kind: custom, generate: mine.py:draw, measure: mine.py:score, replicates: 20,
    method: {{function: mine.py:pick, shift: [0, 1e-16]}}}}
  own-broken: {{kind: custom, generate: mine.py:draw, measure: mine.py:score, replicates: 20,
    method: [mine.py:broken, mine.py:pick]}}
  own-plain: {{kind: custom, generate: mine.py:draw, measure: mine.py:first, replicates: 20}}
  one-rule: {{kind: component_count, samples: 20, dimension: 4, method: kaiser, replicates: 20}}
"""


@pytest.fixture(scope="module")
def texts(module_project):
    module_project.configure(STUDY)
    module_project.configure(CODE, "mine.py")
    module_project.run()
    with chromium() as browser:
        return {
            path.parent.name: read(browser, path) for path in module_project.results.rglob("*.html")
        }


def test_users_text_stays_text(module_project, texts):
    for name in ("results", "text"):
        assert texts[name].startswith(TITLE)
        assert texts[name].count(TITLE) >= 3
    for name in NAMES:
        assert f"\n{name}\t" in texts["text"]
    written = pd.read_csv(module_project.results / "text/loadings.csv").variable
    assert list(written) == [name.replace("=", "'=") for name in NAMES]


def test_a_users_names_and_values_stay_text_in_a_study(module_project, texts):
    assert f"is lower with {TITLE} in all 12 settings" in texts["own-text"]
    for name in NAMES:
        assert f"\t{name}\t" in texts["own-text"]
    table = pd.read_csv(module_project.results / "own-text/t.csv")
    assert list(table.word[:6]) == [name.replace("=", "'=") for name in NAMES]
    assert list(table["columns"]) == [1] * 6 + [2] * 6
    assert "'=1+1_mean" in set(module_project.summary("own-text").statistic)
    assert r"\$x\$" in module_project.page("own-text/t.tex")


def test_a_method_that_never_works_is_named(texts):
    assert "no results for broken, which failed throughout" in texts["own-broken"]
    assert "may bias this" not in texts["own-broken"]


def test_rounding_is_no_finding(texts):
    assert "to rounding" in texts["own-equal"] and "Against pick" not in texts["own-equal"]


def test_close_values_are_told_apart(texts):
    assert "row correlation 0.9996" in texts["close"] and "correlation 0.9999" in texts["close"]


def test_a_page_says_which_directions_were_used(texts):
    assert "True directions: drawn at random" in texts["directions-4"]
    assert "True directions" not in texts["faulty"]


def test_a_page_says_when_it_shows_part_of_the_grid(texts):
    assert "of the 32 settings" in texts["directions-4"]
    assert "Shown:" not in texts["norms-1"]
    assert "smaller copy" in texts["spread-1"]


def test_a_finding_speaks_of_every_line_of_the_grid(module_project, texts):
    summary = module_project.summary("faulty").query("component == 1")
    for angle in summary.query("statistic == 'angle_median' and samples == 40").estimate:
        assert f"{angle:.0f}°" in texts["results"]
    assert "regime" not in texts["faulty"]


def test_an_outlier_is_named_with_its_variable(texts):
    assert "the row “r7” dominates" in texts["outlier"]
    assert "furthest out in b." in texts["outlier"] and "named by name." in texts["outlier"]
    assert 'missing_values: {"*": -1, "2019": none}' in texts["outlier"]


def test_a_page_says_when_simulation_and_theory_differ(project):
    project.configure("experiments:\n  a: {kind: eigenvalue_spread, samples: 9, dimension: 4}")
    project.edit(
        "src/pcalab/sampling/reduced.py",
        "setting.rank]) / m",
        "setting.rank]) / (m + 1)",
    )
    project.run()
    page = (project.results / "a/report.html").read_text("utf-8")
    assert "Simulation and exact theory differ" in page
    assert "The engines disagree" in page


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (text.with_error(Estimate(0.69754, 0.00099)), "0.6975 ± 0.0010"),
        (text.with_error(Estimate(-12345.6, 78)), "−12,346 ± 78"),
        (text.with_error(Estimate(1.234e-9, 5e-11)), "1.23×10⁻⁹ ± 5×10⁻¹¹"),
        (text.with_error(Estimate(0.5, float("nan"))), "0.5"),
        (text.number(1000), "1,000"),
        (text.number(0.99996), "1"),
        (text.percent(0.9996), "99.96%"),
    ],
)
def test_numbers(written, expected):
    assert written.replace("\xa0", " ") == expected
