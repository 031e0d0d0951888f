"""A study of the user's own: their data, their methods and their measures."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from pcalab.config.functions import FunctionConfig, MethodConfig
from pcalab.config.keys import Axis, spelt
from pcalab.config.simulation import Center, SampleConfig
from pcalab.kinds.eigenvalue_spread.experiment import EIGENVALUE_SPREAD
from pcalab.simulation.experiment import SAMPLE_COLUMNS, Experiment, following


class CustomConfig(SampleConfig):
    kind = "custom"

    generate: Axis[FunctionConfig] = Field(
        [], description="your function that draws the data, in place of covariance and distribution"
    )
    center: Center = [True]
    method: Axis[MethodConfig] = Field(
        [], description="your functions to compare on the same samples; the first is the baseline"
    )
    better: Annotated[Literal["lower", "higher"], BeforeValidator(spelt)] | None = Field(
        None, description="lower or higher: which way the first measure wins, for the finding"
    )


CUSTOM = Experiment(
    config=CustomConfig,
    columns=SAMPLE_COLUMNS,
    prepare=lambda setting: following(setting, otherwise=3),
    checked_by=EIGENVALUE_SPREAD,
)
