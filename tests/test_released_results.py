"""The result files keep the columns, the rows and the theory of release 0.1.0."""

import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from pcalab import simulate

# Written by that release: each study's keys, and what they gave.
RELEASED = json.loads((Path(__file__).parent / "data/released.json").read_text("utf-8"))


@pytest.mark.parametrize("study", RELEASED, ids=lambda study: study["keys"]["kind"])
def test_columns_rows_and_theory(study):
    result = simulate(**study["keys"])
    assert list(result.summary) == study["summary"]
    assert list(result.replicates) == study["replicates"]
    assert len(result.replicates) == study["replicate_rows"]
    for name, expected in study["words"].items():
        assert list(result.summary[name].astype(object).fillna("")) == expected, name
    for name, expected in study["numbers"].items():
        assert_allclose(result.summary[name].fillna(-1), expected, rtol=1e-9, err_msg=name)
