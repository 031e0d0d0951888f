import numpy as np
import pytest
from helpers import STANDARD_ERRORS, row

from pcalab import cli, plan, simulate


def dense_overlaps(found, replicates):
    keys = {
        "samples": found.samples,
        "dimension": found.dimension,
        "covariance": {"spikes": [found.spike]},
    }
    return simulate("principal_directions", engine="dense", replicates=replicates, **keys)


def test_the_worked_example(capsys):
    found = plan(dimension=100, spike=3, overlap=0.9)
    assert found.theory == pytest.approx(701)
    assert found.samples == pytest.approx(701, rel=0.01)
    assert plan(dimension=100, explained=3 / 102).samples == found.samples
    cli.main(["plan", "--dimension", "100", "--spike", "3", "--overlap", "0.9"])
    assert capsys.readouterr().out.startswith(f"{found.samples} samples are needed")


def test_small_samples_are_corrected_by_simulation():
    found = plan(dimension=10, spike=20, overlap=0.95)
    assert found.samples > found.theory + 1
    mean = row(dense_overlaps(found, 5000), "overlap_mean")
    assert 0.95 - STANDARD_ERRORS * mean.mcse < mean.estimate
    fewer = simulate(
        "principal_directions",
        samples=found.samples - 1,
        dimension=10,
        covariance={"spikes": [20]},
        replicates=200_000,
    )
    assert row(fewer, "overlap_mean").estimate < 0.95


@pytest.mark.parametrize("given", [{"spike": 4}, {"samples": 150}])
def test_a_stated_probability_is_met(given):
    found = plan(dimension=20, overlap=0.9, probability=0.8, **given)
    reached = (dense_overlaps(found, 3000).replicates.overlap >= 0.9).mean()
    assert abs(reached - 0.8) < STANDARD_ERRORS * np.sqrt(0.8 * 0.2 / 3000)


def test_the_weakest_spike_that_can_be_detected():
    assert plan(dimension=100, samples=401).spike == pytest.approx(1.5)
    spike = plan(dimension=100, samples=401, probability=0.7).spike
    tested = simulate(
        "eigenvalue_spread", samples=401, dimension=100, covariance={"spikes": [spike]}
    )
    power = row(tested, "edge_exceedance")
    assert abs(power.estimate - 0.7) < STANDARD_ERRORS * power.mcse


@pytest.mark.parametrize(
    "keys",
    [
        {"spike": 1},
        {"explained": 0.005},
        {"spike": 3, "overlap": 1},
        {"spike": 3, "probability": 1},
        {"spike": 1.000001},
    ],
)
def test_a_target_that_cannot_be_met_gets_a_plain_answer(keys):
    found = plan(dimension=100, **keys)
    assert found.samples is None and str(found).startswith(("No ", "Out of reach"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "give spike"),
        ({"spike": 3, "explained": 0.1}, "not both"),
        ({"spike": 3, "overlap": 90}, "overlap must be .* 0 to 1"),
        ({"samples": 2.5}, "whole"),
    ],
)
def test_bad_arguments_are_named(keys, message):
    with pytest.raises(ValueError, match=message):
        plan(dimension=100, **keys)
