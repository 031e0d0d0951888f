"""Runs the verdicts on tables whose truth is known, beside parallel analysis and the bootstrap."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from pcalab.config.keys import Axis, Number, Whole, spelt
from pcalab.config.simulation import SampleConfig
from pcalab.kinds.calibration.measures import (
    ANALYSING,
    BY_COMPONENT,
    METHODS,
    RATES,
    RATIOS,
    measure,
)
from pcalab.sampling.engines import DENSE
from pcalab.sampling.setting import Setting
from pcalab.simulation.draws import Draws
from pcalab.simulation.experiment import Experiment, following
from pcalab.simulation.statistics import Statistic, mean, ratio, summary_of
from pcalab.tables.options import MAX_MATRIX_VARIABLES
from pcalab.trust import guards
from pcalab.trust.judging import USUALLY_JUDGED, most_judged

Method = Literal["pcalab", "robust", "mean", "forward_fill", "drop_rows"]


class CalibrationConfig(SampleConfig):
    kind = "calibration"

    drift: Axis[Annotated[Number, Field(ge=0, le=1)]] = Field(
        [0.0], description="the share of the variance that comes from random walks"
    )
    volatility: Axis[Annotated[Number, Field(ge=0, le=0.2)]] = Field(
        [0.0],
        description="component 1 is a GARCH(a, 0.98 − a) series with this a; 0.08 suits shares",
    )
    groups: Axis[Annotated[Whole, Field(ge=0)]] = Field(
        [0], description="so many subjects, named in a column, hold half of the variance"
    )
    gaps: Axis[Annotated[Number, Field(ge=0, le=0.35)]] = Field(
        [0.0],
        description="the share of empty cells; more in later columns, and where the first is high",
    )
    method: Axis[Annotated[Method, BeforeValidator(spelt)]] = Field(
        ["pcalab"],
        validate_default=True,
        description="pcalab as by default; robust; or mean, forward_fill or drop_rows for the gaps",
    )


def _prepare(setting: Setting) -> Setting:
    if setting.samples < guards.FEWEST_ROWS or not 2 <= setting.dimension <= MAX_MATRIX_VARIABLES:
        raise ValueError(
            f"samples and dimension: found {setting.samples:,} and {setting.dimension:,}; verdicts "
            f"need at least {guards.FEWEST_ROWS} rows, and 2 to {MAX_MATRIX_VARIABLES:,} variables"
        )
    if setting.groups == 1 or setting.groups > setting.samples // 2:
        raise ValueError(
            f"groups: found {setting.groups:,}; {setting.samples:,} samples allow 2 to "
            f"{setting.samples // 2:,}, or 0 for none"
        )
    followed = following(setting, USUALLY_JUDGED if setting.covariance.form == "table" else 1)
    most = most_judged(setting.samples, setting.rank)
    return replace(setting, components=min(followed.components, most))


def _derive(setting: Setting, draws: Draws) -> Draws:
    return draws | {
        "stable_components": draws["stable"].sum(axis=1),
        **{name: draws[name][:, : setting.components] for name in BY_COMPONENT},
        "horn_keeps": draws["horn_kept"][:, None] > np.arange(setting.components),
    }


def _words(name: str) -> str:
    return name.replace("_", " ").replace("horn", "parallel analysis:")


CALIBRATION = Experiment(
    config=CalibrationConfig,
    prepare=_prepare,
    methods=METHODS,
    measure=measure,
    loaded_late=(ANALYSING,),
    takes_rows=True,
    seconds=lambda setting: 0.004 + 40 * DENSE.seconds(setting),
    derive=_derive,
    measures={
        "stable_components": "number of stable components",
        "horn_kept": "number that parallel analysis keeps",
    },
    unlisted=(*BY_COMPONENT, "horn_keeps"),
    statistics=[
        *(Statistic(f"{name}_rate", f"{_words(name)} rate", mean, name) for name in RATES),
        *(Statistic(name, _words(name), ratio, parts) for name, parts in RATIOS.items()),
        summary_of("intervals", "mean", "number of intervals"),
        Statistic("power", "share called stable", mean, "stable"),
        Statistic("direction_rate", "share called a direction", mean, "direction"),
        Statistic("recovered_rate", "share with an overlap of 0.8 or more", mean, "recovered"),
        summary_of("flagged_components", "mean", "number of components with loading intervals"),
        Statistic("horn_power", "share kept by parallel analysis", mean, "horn_keeps"),
    ],
    headline="wrong_verdict_rate",
)
