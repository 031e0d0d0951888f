"""Runs the verdicts on tables whose truth is known, beside parallel analysis and the bootstrap."""

from dataclasses import replace

import numpy as np

from pcalab.config.simulation import SampleConfig
from pcalab.kinds.calibration.measures import RATES, RATIOS, measure
from pcalab.sampling.engines import DENSE
from pcalab.sampling.setting import Setting
from pcalab.simulation.draws import Draws
from pcalab.simulation.experiment import Experiment, following
from pcalab.simulation.statistics import Statistic, mean, ratio, summary_of
from pcalab.tables.options import MAX_MATRIX_VARIABLES
from pcalab.trust import guards
from pcalab.trust.verdicts import judged_count


class CalibrationConfig(SampleConfig):
    kind = "calibration"


def _prepare(setting: Setting) -> Setting:
    if setting.samples < guards.FEWEST_ROWS or not 2 <= setting.dimension <= MAX_MATRIX_VARIABLES:
        raise ValueError(
            f"samples and dimension: found {setting.samples:,} and {setting.dimension:,}; verdicts "
            f"need at least {guards.FEWEST_ROWS} rows, and 2 to {MAX_MATRIX_VARIABLES:,} variables"
        )
    followed = following(setting, otherwise=1).components
    return replace(setting, components=min(followed, judged_count(setting.samples, setting.rank)))


def _derive(setting: Setting, draws: Draws) -> Draws:
    return draws | {
        "stable_components": draws["stable"].sum(axis=1),
        "stable": draws["stable"][:, : setting.components],
        "horn_keeps": draws["horn_kept"][:, None] > np.arange(setting.components),
    }


def _words(name: str) -> str:
    return name.replace("_", " ").replace("horn", "parallel analysis:")


CALIBRATION = Experiment(
    config=CalibrationConfig,
    prepare=_prepare,
    measure=measure,
    takes_rows=True,
    seconds=lambda setting: 0.004 + 40 * DENSE.seconds(setting),
    derive=_derive,
    measures={
        "stable_components": "number of stable components",
        "horn_kept": "number that parallel analysis keeps",
    },
    unlisted=("stable", "horn_keeps"),
    statistics=[
        *(Statistic(f"{name}_rate", f"{_words(name)} rate", mean, name) for name in RATES),
        *(Statistic(name, _words(name), ratio, parts) for name, parts in RATIOS.items()),
        summary_of("intervals", "mean", "number of intervals"),
        Statistic("power", "share called stable", mean, "stable"),
        Statistic("horn_power", "share kept by parallel analysis", mean, "horn_keeps"),
    ],
    headline="wrong_verdict_rate",
)
