from pathlib import Path

import numpy as np

from pcalab import simulate
from pcalab.study.config import entry_from

AWKWARD = Path(__file__).parent / "data/awkward"
# The table that most of those files hold.
A = [[2, 1, 0], [4, 3, 4], [6, 2, 5], [8, 7, 1], [10, 7, 5]]
# Chance passes this once in 150,000 comparisons.
STANDARD_ERRORS = 4.5


def rng(seed=0):
    return np.random.default_rng(seed)


def assert_mean(values, expected):
    error = values.std(axis=0, ddof=1) / np.sqrt(len(values))
    assert np.all(np.abs(values.mean(axis=0) - expected) <= STANDARD_ERRORS * error + 1e-12)


def simulation(kind, **keys):
    return entry_from("test", {"kind": kind, **keys}, 0, "test", Path.cwd()).simulation


def row(result, statistic, component=None):
    rows = result.summary[result.summary.statistic == statistic]
    if component:
        rows = rows[rows.component == component]
    assert len(rows) == 1
    return rows.iloc[0]


def spiked(n, p, spikes, seed=0):
    directions = np.linalg.qr(rng(99).standard_normal((p, len(spikes))))[0]
    generator = rng(seed)
    signal = generator.standard_normal((n, len(spikes))) * np.sqrt(np.array(spikes) - 1)
    return generator.standard_normal((n, p)) + signal @ directions.T


def calibrated(**keys):
    return simulate("calibration", **({"samples": 120, "dimension": 20, "replicates": 150} | keys))


def assert_at_most(found, bound):
    assert found.estimate <= bound + 2 * found.mcse


def assert_at_least(found, bound):
    assert found.estimate >= bound - 2 * found.mcse


def is_stable(components):
    return components.verdict.isin(["direction", "subspace"])


def assert_seldom(happened, bound):
    assert np.mean(happened) <= bound + 2 * np.sqrt(bound * (1 - bound) / len(happened))
