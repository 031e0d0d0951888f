"""How tightly the length of a random vector gathers round its mean as the dimension grows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pcalab.config.simulation import SimulationConfig
from pcalab.kinds.norm_concentration import measures, theory
from pcalab.montecarlo import Estimate, Moments
from pcalab.simulation.experiment import Experiment
from pcalab.simulation.statistics import Statistic, Values, mean, sd

LABELS = {"squared_norm": "squared length", "norm": "length"}


class NormConfig(SimulationConfig):
    kind = "norm_concentration"


def _statistic(
    of: str, summary: str, label: str, estimator: Callable[[Values], Estimate], power: int
) -> Statistic:
    name = f"{of}_{summary}"
    return Statistic(
        name,
        f"{label} of the {LABELS[of]}",
        estimator,
        of,
        theory.of(name),
        moment=power * (4 if of == "squared_norm" else 2),
        power=power,
        known_error=theory.error_of(name),
    )


def _second_moment(values: Values) -> Estimate:
    return Moments(values.array, np.square).mean


NORM_CONCENTRATION = Experiment(
    config=NormConfig,
    columns=("dimension", "covariance", "distribution"),
    prepare=lambda setting: replace(setting, components=1),
    measure=measures.measure,
    takes_rows=True,
    shortcut=measures.SHORTCUT,
    example="point",
    examples_kept=measures.points_kept,
    derive=lambda _, draws: draws | {"norm": np.sqrt(draws["squared_norm"])},
    measures=LABELS,
    statistics=[
        _statistic("squared_norm", "mean", "mean", mean, 1),
        _statistic("squared_norm", "variance", "variance", lambda v: v.moments.variance, 2),
        _statistic("squared_norm", "second_moment", "second moment", _second_moment, 2),
        _statistic("squared_norm", "ratio", "relative spread", lambda v: v.moments.sd_over_mean, 2),
        _statistic("norm", "mean", "mean", mean, 1),
        _statistic("norm", "sd", "standard deviation", sd, 2),
        _statistic("norm", "ratio", "relative spread", lambda v: v.moments.sd_over_mean, 2),
    ],
    headline="norm_ratio",
)
