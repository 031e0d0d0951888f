"""The result files keep the columns, the rows and the theory of release 0.1.0."""

import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from pcalab import simulate
from pcalab.sampling.covariances import WITH_DIRECTIONS

# Written by that release: each study's keys, and what they gave.
RELEASED = json.loads((Path(__file__).parent / "data/released.json").read_text("utf-8"))


def as_released(keys):
    """With the changelog's step, as the directions were then cosine waves."""
    given = keys["covariance"] if isinstance(keys["covariance"], list) else [keys["covariance"]]
    step = {"directions": "cosine"}
    return keys | {
        "covariance": [each | step if set(each) & set(WITH_DIRECTIONS) else each for each in given]
    }


@pytest.mark.parametrize("study", RELEASED, ids=lambda study: study["keys"]["kind"])
def test_columns_rows_and_theory(study):
    result = simulate(**as_released(study["keys"]))
    added = [name for name in result.summary if name not in study["summary"]]
    # Options that vary have gained columns.
    assert set(added) <= {"spike_1", "spike_2"}
    assert list(result.summary.drop(columns=added)) == study["summary"]
    assert [name for name in result.replicates if name in study["replicates"]] == study[
        "replicates"
    ]
    result.summary["covariance"] = result.summary.covariance.str.removesuffix(
        ", directions: cosine"
    )
    summary = result.summary[result.summary.statistic.isin(study["words"]["statistic"])]
    assert len(result.replicates) == study["replicate_rows"]
    for name, expected in study["words"].items():
        assert list(summary[name].astype(object).fillna("")) == expected, name
    for name, expected in study["numbers"].items():
        assert_allclose(summary[name].fillna(-1), expected, rtol=1e-9, err_msg=name)
