"""Verdicts on published tables, most of which are not part of this repository."""

import pytest
from conftest import ROOT
from helpers import is_stable
from sklearn.datasets import load_wine
from test_lectures import DATA

from pcalab import analyze

FIELDS = DATA / "fields"
needs_data = pytest.mark.skipif(not FIELDS.exists(), reason="set PCALAB_LECTURE_DATA to the data")


def test_the_penguins_and_the_wines_need_no_row_order():
    assert list(analyze(ROOT / "data/penguins.csv").components.verdict) == ["direction"] * 4
    wines = analyze(load_wine(as_frame=True).frame, color="target").components
    assert list(wines.verdict[:3]) == ["direction"] * 3 and wines.above_noise.sum() == 3


@needs_data
@pytest.mark.parametrize(
    ("name", "keys", "about"),
    [
        ("liver_cerebellum_8.csv", {"standardize": False}, {"sorted_by": ["y"]}),
        ("tecator.csv", {}, {"copies": 22}),
        ("munnell_by_year.csv", {}, {"group": "STATE", "groups": 48}),
        ("bfi.csv", {}, {"missing": "impute", "rows_dropped": 0}),
        ("FedYieldCurve.csv", {}, {"sorted_by": []}),
    ],
)
def test_the_first_component_is_a_direction(name, keys, about):
    found = analyze(FIELDS / name, **keys)
    assert found.components.verdict[0] == "direction"
    assert about.items() <= found.about.items()


@needs_data
def test_three_abilities_stand_above_noise():
    found = analyze(FIELDS / "hs1939.csv").components
    assert found.above_noise.sum() == 3 and found.verdict[0] == "direction"


@needs_data
def test_share_prices_get_no_stable_verdict():
    assert not is_stable(analyze(FIELDS / "sp20_prices.csv.gz").components).any()
