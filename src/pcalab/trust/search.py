"""The planner's simulations of one spike, and its search for the least that will do."""

from collections.abc import Callable
from math import ceil, inf, sqrt
from typing import NamedTuple

import numpy as np

from pcalab import montecarlo
from pcalab.montecarlo import Estimate
from pcalab.sampling import banded, reduced
from pcalab.sampling.covariances import Covariance
from pcalab.sampling.reduced import Components
from pcalab.sampling.setting import Setting

# Each simulation draws about this many rows of the reduced model: a thirtieth of a second.
ROWS_DRAWN = 500_000


class Goal(NamedTuple):
    """An overlap to reach in p dimensions, on average or with a probability."""

    p: int
    overlap: float
    probability: float | None

    def achieved(self, n: float, spike: float, seed: int = 0) -> Estimate:
        """The mean overlap or, with a probability to meet, the chance of reaching the overlap."""
        overlaps = draw_overlaps(self.p, n, spike, seed)
        return montecarlo.mean(overlaps if self.probability is None else overlaps >= self.overlap)

    def is_met(self, n: float, spike: float) -> bool:
        return self.achieved(n, spike).value >= (self.probability or self.overlap)


def draw(p: int, n: float, spike: float, seed: int = 0) -> Components:
    setting = Setting(
        samples=int(n),
        dimension=p,
        covariance=Covariance.of("spikes", [spike]),
    )
    # Half the usual corner gives five digits, which is more than the simulation can use.
    rows = min(banded.size(setting.m, p, 1), 4 + banded.corner_size(setting.m, p, 1, 1) // 2)
    replicates = int(np.clip(ROWS_DRAWN / rows, 200, 40_000))
    return reduced.components(setting, np.random.default_rng(seed), replicates, rows)


def draw_overlaps(p: int, n: float, spike: float, seed: int = 0) -> np.ndarray:
    return draw(p, n, spike, seed).cosines[:, 0, 0] ** 2


def least(
    suffices: Callable[[float], bool], guess: float, low: float, high: float, whole: bool
) -> float:
    """The least x that suffices, to a fifth of a percent; infinity if `high` does not."""
    x, step, below, above = min(max(guess, low), high), 1.01, 0.0, inf
    while not below or above == inf:
        x = ceil(x) if whole else x
        if suffices(x):
            above, x = x, max(low, min(x / step, x - whole))
        else:
            below, x = x, min(high, x * step)
        if above <= low or below >= high:
            return above
        step **= 3
    while above > 1.002 * below + whole:
        x = round(sqrt(below * above)) if whole else sqrt(below * above)
        below, above = (below, x) if suffices(x) else (x, above)
    return above
