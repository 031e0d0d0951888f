"""What a simulation draws, and what it concludes from that."""

from typing import Literal, NamedTuple

import numpy as np

from pcalab.montecarlo import Estimate
from pcalab.sampling.setting import Setting

# Arrays whose first axis is the replicate. One may stop short, to keep only a few examples.
Draws = dict[str, np.ndarray]


class Theory(NamedTuple):
    value: float
    type: Literal["exact", "limit"]


class Statistic(NamedTuple):
    """`estimate.error` is NaN where the moment behind it is infinite."""

    name: str
    component: int | None
    estimate: Estimate
    theory: Theory | None


def exact(value: float) -> Theory | None:
    return Theory(value, "exact") if np.isfinite(value) else None


def limit(value: float) -> Theory:
    return Theory(value, "limit")


def failures(setting: Setting, statistics: list[Statistic]) -> int:
    rates = (each.estimate.value for each in statistics if each.name == "failure_rate")
    return round(next(rates, 0) * setting.replicates)


def only(draws: Draws, chosen: np.ndarray | slice) -> Draws:
    """Some of the replicates that worked."""
    return {
        name: values[chosen] for name, values in draws.items() if name not in ("failed", "error")
    }
