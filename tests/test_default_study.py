import re

import pandas as pd
import pytest
from browser import chromium, read
from helpers import STANDARD_ERRORS

FIGURES = {
    "norms": {"samples", "shell", "lengths", "moments", "ratio"},
    "plane": {"fan", "overlap", "angle", "rate", "bias"},
    "transition": {"transition"},
    "ties": {"ties"},
    "spread": {"scree", "histogram", "edges", "tracy-widom"},
    "spikes": {"spikes"},
    "count": {"correct", "error"},
    "spearman": {"scree", "loadings"},
    "canada": {"centring", "regression", "projection", "circle", "contours", "gaussian"},
    "penguins": {"scree", "loadings", "circle", "scores", "reconstruction"},
}


@pytest.fixture(scope="module")
def results(module_project):
    module_project.run()
    return module_project.results


@pytest.fixture(scope="module")
def texts(results):
    with chromium() as browser:
        read(browser, results / "index.html")
        return {path.parent.name: read(browser, path) for path in results.glob("*/report.html")}


def test_the_index_links_to_every_report(results):
    links = re.findall(r'href="([^"]+/report.html)"', (results / "index.html").read_text("utf-8"))
    assert {results / link for link in links} == set(results.glob("*/report.html"))
    assert len(links) >= len(FIGURES)


@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_is_saved_for_slides_and_papers(results, name):
    for suffix in ("png", "pdf"):
        assert FIGURES[name] <= {path.stem for path in results.glob(f"{name}/figures/*.{suffix}")}


def test_simulation_meets_exact_theory(results):
    exact = pd.concat(map(pd.read_csv, results.glob("*/summary.csv"))).query(
        "theory_type == 'exact'"
    )
    exact = exact.dropna(subset="mcse")
    assert len(exact) > 100
    assert ((exact.estimate - exact.theory).abs() <= STANDARD_ERRORS * exact.mcse + 1e-12).all()


def test_pages_keep_their_order(texts):
    parts = ["The question", "The finding", "The maths in brief", "The numbers", "How it was made"]
    for name in FIGURES:
        places = [texts[name].index(f"\n{part}\n") for part in parts]
        assert places == sorted(places)


def test_findings_quote_the_results(results, texts):
    ratio = pd.read_csv(results / "norms/summary.csv").query("statistic == 'norm_ratio'").estimate
    assert f"is {ratio.iloc[0]:.0%} of its mean in 1 dimension" in texts["norms"]
    assert "342 of 344 rows and 4 variables" in texts["penguins"]
    assert re.search(r"Ithaca NY\s+0.63\s+0.35\s+0.88\s+137.3", texts["stations"])
    assert "were checked on this data, and hold" in texts["canada"]
    assert "No standard error exists" in texts["norms-other-laws"]
    assert re.search(r"Classics\s+0.4624\s+0.937\s+0.958", texts["spearman"])
    assert re.search(r"Music\s+0.3558\s+0.721\s+0.646", texts["spearman"])


def test_each_page_that_used_the_reduced_engine_cross_checks_it(results, texts):
    for path in results.glob("*/summary.csv"):
        reduced = "reduced" in set(pd.read_csv(path).engine)
        assert ("The engines agree" in texts[path.parent.name]) == reduced
