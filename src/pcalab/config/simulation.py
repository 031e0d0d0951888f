"""The keys of the Monte-Carlo experiments."""

import keyword
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    ValidationInfo,
    field_validator,
    model_validator,
)

from pcalab.config.displays import Figures, Precision, Summaries, Tables
from pcalab.config.functions import FunctionConfig, MethodConfig, names_a_function
from pcalab.config.keys import Axis, ExperimentConfig, Number, Seed, Whole, spelt
from pcalab.config.messages import validated
from pcalab.config.populations import Covariances, Distributions
from pcalab.sampling.functions import Function
from pcalab.sampling.setting import REAL_FAULTS

MAX_DIMENSION, MAX_SAMPLES, MAX_COMPONENTS = 10_000_000, 1_000_000_000, 100
MAX_SETTINGS, MAX_ROWS_PER_SETTING = 10_000, 5_000_000
PRECISION_CAP = 1_000_000

FAULTS = ("autocorrelation", "outliers", "column_scales", *REAL_FAULTS)
# What a user's `generate` replaces.
POPULATION = ("covariance", "distribution", *FAULTS)
# The keys that are axes of the grid. The last changes fastest.
AXES = (
    *("generate", "covariance", "distribution", "engine", "replicates", "standardize", "center"),
    *(*FAULTS, "components", "dimension", "aspect_ratio", "samples"),
)

Center = Annotated[
    Axis[bool], Field(description="false takes the mean as known to be 0, and divides by n")
]


def methods(built_in: Sequence[Function], own: type[MethodConfig] = MethodConfig) -> Any:
    """The type of a `method` key that takes these names, or users' functions."""
    literal: Any = Literal
    axis: Any = Axis
    return axis[
        Annotated[
            Annotated[
                literal[tuple(each.label for each in built_in)],
                BeforeValidator(spelt),
                Tag("<built-in>"),
            ]
            | Annotated[own, Tag("<function>")],
            Discriminator(
                lambda given: (
                    "<function>"
                    if names_a_function(given) or isinstance(given, dict)
                    else "<built-in>"
                )
            ),
        ]
    ]


class SimulationConfig(ExperimentConfig):
    dimension: Axis[Annotated[Whole, Field(ge=1, le=MAX_DIMENSION)]] = Field(
        [], description="p, the number of variables; a covariance may fix it"
    )
    covariance: Axis[Covariances] = Field(
        "identity", validate_default=True, description="the population's covariance; see below"
    )
    distribution: Axis[Distributions] = Field(
        "gaussian", validate_default=True, description="the distribution of a row; see below"
    )
    replicates: Axis[Annotated[Whole, Field(ge=2, le=MAX_ROWS_PER_SETTING)]] = Field(
        [1000],
        description=(
            "how often each setting is simulated; with precision, the cap (1,000,000 unless given)"
        ),
    )
    precision: Precision | None = Field(
        None,
        description=(
            "simulate until the headline statistic has this standard error, or those named, as in "
            "{loss_mean: 0.001}"
        ),
    )
    engine: Axis[Annotated[Literal["auto", "dense", "reduced"], BeforeValidator(spelt)]] = Field(
        ["auto"],
        description=(
            "dense draws every sample; reduced is an exact shortcut, which auto takes where it "
            "applies"
        ),
    )
    seed: Seed | None = Field(None, description="a seed for this experiment alone")
    settings: Annotated[Axis[Any], Field(max_length=MAX_SETTINGS)] = Field(
        [], description="settings that are listed, not crossed; each is crossed with the other keys"
    )
    parameters: dict[str, Axis[Any]] = Field(
        {}, description="values of your own, which your functions may name"
    )
    measure: Axis[FunctionConfig] = Field(
        [], description="your function that scores a replicate, or several"
    )
    summaries: Summaries = Field(
        [],
        description=(
            "a list, or one for each measure, of mean, sd, rmse, frequencies, reduction, "
            "{quantile: [...]} and {cdf: [...]}"
        ),
    )
    theory: FunctionConfig | None = Field(
        None, description="your function that gives the values that statistics should have"
    )
    figures: Figures = Field(
        {}, description="figures by name, each with y and perhaps x, color, panel, log and width"
    )
    tables: Tables = Field(
        {}, description="tables by name, each with value and perhaps rows, columns and digits"
    )

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        keys = set(map(spelt, given))
        return (
            given | {"replicates": PRECISION_CAP}
            if "precision" in keys and "replicates" not in keys
            else given
        )

    @field_validator("settings")
    @classmethod
    def _entries(cls, entries: list[Any], info: ValidationInfo) -> list[Self]:
        """Each is checked as a config of the same kind, with the keys that it gives."""
        folder, found = (info.context or {}).get("folder", Path()), []
        for place, entry in enumerate(entries, 1):
            if not isinstance(entry, dict):
                raise ValueError(
                    f"entry {place}: expected keys, as in {{samples: 50, dimension: 9}}"
                )
            keys = {key: value for key, value in entry.items() if spelt(key) in cls.model_fields}
            if whole := [key for key in keys if spelt(key) not in (*AXES, "parameters")]:
                raise ValueError(
                    f"entry {place}: {whole[0]} is the same for all settings; move it outside"
                )
            if own := {str(key): value for key, value in entry.items() if key not in keys}:
                keys["parameters"] = own | dict(keys.get("parameters") or {})
            found.append(validated(cls, keys, f"entry {place}", folder))
        return found

    @field_validator("parameters")
    @classmethod
    def _can_be_named(cls, parameters: dict[str, Any]) -> dict[str, Any]:
        for name in parameters:
            if not name.isidentifier() or keyword.iskeyword(name):
                raise ValueError(
                    f"no function can have a parameter called {name[:60]!r}; use letters, digits "
                    "and _, and no word of Python's own"
                )
        return parameters

    @model_validator(mode="after")
    def _one_theory(self) -> Self:
        if self.theory and len(self.theory.choices) > 1:
            raise ValueError("theory: its options take one value each; a list needs [[1, 2]]")
        return self

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("summary.csv", "replicates.parquet")

    def files(self) -> list[Path]:
        values = [each for _, value in self for each in (value if type(value) is list else [value])]
        found = [path for each in values if hasattr(each, "files") for path in each.files()]
        return list(dict.fromkeys(found))


class SampleConfig(SimulationConfig):
    """For samples of n rows and p columns."""

    samples: Axis[Annotated[Whole, Field(ge=2, le=MAX_SAMPLES)]] = Field(
        [], description="n, the rows of one sample; give two of samples, dimension and aspect_ratio"
    )
    aspect_ratio: Axis[Annotated[Number, Field(ge=1e-9, le=1e7)]] = Field([], description="p / n")
    components: Axis[Annotated[Whole, Field(ge=1, le=MAX_COMPONENTS)]] = Field(
        [],
        description=(
            "how many to follow; by default the number of spikes or factors, else up to 3 "
            "directions or 1 eigenvalue. For component_count, the true number"
        ),
    )
    autocorrelation: Axis[Annotated[Number, Field(ge=-0.9999, le=0.9999)]] = Field(
        [0.0], description="the correlation of each row with the one before, as in AR(1)"
    )
    outliers: Axis[Annotated[Whole, Field(ge=0)]] = Field(
        [0], description="how many rows are multiplied by 10"
    )
    column_scales: Axis[Annotated[Number, Field(ge=1, le=1e6)]] = Field(
        [1.0],
        description=(
            "the first column is multiplied by this and the last by 1, in even ratios between"
        ),
    )
    standardize: Axis[bool] = Field(
        [False], description="correlation PCA, scored against the population's correlation"
    )
