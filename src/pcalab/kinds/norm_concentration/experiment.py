"""How tightly the length of a random vector gathers round its mean as the dimension grows."""

from collections.abc import Iterator
from math import sqrt
from typing import Any

import numpy as np
from pydantic import Field

from pcalab import montecarlo
from pcalab.config.keys import Axis
from pcalab.montecarlo import Estimate
from pcalab.sampling.setting import Setting
from pcalab.simulation.simulation import DIMENSION, Dimension, Simulation
from pcalab.simulation.statistics import Draws, Theory, exact, limit
from pcalab.theory import norms

KEPT_POINTS = 1000
CHUNK_CELLS = 2**15


class NormConcentration(Simulation):
    kind = "norm_concentration"
    headline = "norm_ratio"
    parameters = ("dimension", "covariance", "distribution")

    dimension: Axis[Dimension] = Field([], description=DIMENSION)

    def axes(self) -> list[list[Any]]:
        return [list(self.dimension) or [None]]

    def setting(self, common: dict[str, Any], *values: Any) -> Setting:
        if common["engine"] == "reduced":
            raise ValueError("engine: found reduced, but norms always draw real vectors; use auto")
        dimension = values[0] or common["covariance"].fixed_dimension
        if not dimension:
            raise ValueError("dimension: is missing; give one or several, as in [2, 10, 100]")
        setting = Setting(**{**common, "engine": "dense"}, dimension=dimension)
        setting.check()
        return setting

    def seconds(self, setting: Setting) -> float:
        return 1e-7 + 8e-9 * setting.dimension

    def cells(self, setting: Setting) -> int:
        return 3

    def block(self, setting: Setting, rng: np.random.Generator, start: int, size: int) -> Draws:
        """Draws real vectors: sampling χ² would assume what the experiment is meant to show."""
        squares, points = np.empty(size), np.zeros((np.clip(KEPT_POINTS - start, 0, size), 2))
        # A few dozen rows at least, where they fit, so that a full covariance is applied in bulk.
        step = max(1, CHUNK_CELLS // setting.dimension, min(64, 2**17 // setting.dimension))
        for first in range(0, size, step):
            vectors = setting.draw(rng, min(step, size - first))
            squares[first : first + step] = np.einsum("ij,ij->i", vectors, vectors)
            kept = points[first : first + step]
            kept[:, : setting.dimension] = vectors[: len(kept), :2]
        return {"squared_norm": squares, "point": points}

    def replicate_columns(self, draws: Draws) -> Draws:
        return {"squared_norm": draws["squared_norm"], "norm": np.sqrt(draws["squared_norm"])}

    def estimates(self, setting: Setting, draws: Draws) -> Iterator[tuple[str, None, Estimate]]:
        values = draws["squared_norm"]
        squares, lengths = montecarlo.Moments(values), montecarlo.Moments(values, np.sqrt)
        yield "squared_norm_mean", None, squares.mean
        yield "squared_norm_variance", None, squares.variance
        yield "squared_norm_second_moment", None, montecarlo.Moments(values, np.square).mean
        yield "squared_norm_ratio", None, squares.sd_over_mean
        yield "norm_mean", None, lengths.mean
        yield "norm_sd", None, lengths.sd
        yield "norm_ratio", None, lengths.sd_over_mean

    def moments_needed(self, setting: Setting, component: int | None) -> dict[str, float]:
        return {
            "squared_norm_mean": 4,
            "squared_norm_variance": 8,
            "squared_norm_second_moment": 8,
            "squared_norm_ratio": 8,
            "norm_sd": 4,
            "norm_ratio": 4,
        }

    def theory(self, setting: Setting, component: int | None) -> dict[str, Theory | None]:
        mean, variance = setting.spectrum.trace(), setting.squared_norm_variance()
        return {
            "squared_norm_mean": exact(mean),
            "squared_norm_variance": exact(variance),
            "squared_norm_second_moment": exact(variance + mean**2),
            "squared_norm_ratio": exact(sqrt(variance) / mean),
            **_norm_theory(setting, mean, variance),
        }


def _norm_theory(setting: Setting, mean: float, variance: float) -> dict[str, Theory | None]:
    """For the norm, given the mean and variance of its square."""
    law, d = setting.distribution, setting.dimension
    if variance == 0:
        kind, norm_variance = exact, 0.0
    elif setting.spectrum.is_white and law.is_spherical:
        shrink = law.mean_stretch**2
        kind, norm_variance = exact, mean / d * (d * (1 - shrink) + shrink * norms.chi_variance(d))
    elif (
        law.follows_gaussian_limits
        and setting.spectrum.levels[0] <= mean / 10
        and variance <= mean**2 / 4
    ):
        # The delta method, which needs a square that concentrates: no direction may dominate.
        kind, norm_variance = limit, variance / (4 * mean)
    else:
        return {}
    centre, spread = sqrt(mean - norm_variance), sqrt(norm_variance)
    return {"norm_mean": kind(centre), "norm_sd": kind(spread), "norm_ratio": kind(spread / centre)}
