"""The keys that say what to make of a simulation's replicates: summaries, figures and tables."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    model_validator,
)

from pcalab.config.data import Names
from pcalab.config.keys import Axis, Config, Number, Text, Title, Whole, listed, spelt, suggestion

WORDS = ("mean", "sd", "rmse", "frequencies", "reduction")
MAX_DISPLAYS, MAX_LEVELS = 50, 200
# The files that a simulation writes anyway.
TAKEN_TABLES = ("summary", "methods", "timings")


class SummaryConfig(Config):
    short_schema: ClassVar = {"enum": list(WORDS)}

    name: Literal["mean", "sd", "rmse", "frequencies", "reduction"] | None = None
    quantile: Annotated[
        Axis[Annotated[Number, Field(gt=0, lt=1)]], Field(max_length=MAX_LEVELS)
    ] = []
    cdf: Annotated[Axis[Number], Field(max_length=MAX_LEVELS)] = []

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return given
        if spelt(given) not in WORDS:
            choices = [*WORDS, "{quantile: [0.5]}", "{cdf: [0, 1]}"]
            close = "{quantile: [0.5]}" if spelt(given) == "median" else spelt(given)
            raise ValueError(f"found {str(given)[:40]!r}; {suggestion(close, choices)}")
        return {"name": spelt(given)}

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.choices:
            raise ValueError("found nothing; give one such as mean, or {quantile: [0.5]}")
        return self

    @property
    def choices(self) -> list[tuple[str, list[float]]]:
        """Each summary's name, and its levels."""
        levelled = [(name, getattr(self, name)) for name in ("quantile", "cdf")]
        return [(self.name, [])] if self.name else [each for each in levelled if each[1]]


def _summaries_tag(given: Any) -> str:
    by_measure = isinstance(given, dict) and not set(map(spelt, given)) <= {"quantile", "cdf"}
    return "<by measure>" if by_measure else "<all>"


Summaries = Annotated[
    Annotated[Axis[SummaryConfig], Tag("<all>")]
    | Annotated[dict[Text, Axis[SummaryConfig]], Tag("<by measure>")],
    Discriminator(_summaries_tag),
]
Error = Annotated[Number, Field(gt=0)]
Precision = Annotated[
    Annotated[Error, Tag("<headline>")]
    | Annotated[dict[Text, Error], Field(min_length=1), Tag("<by statistic>")],
    Discriminator(lambda given: "<by statistic>" if isinstance(given, dict) else "<headline>"),
]


def _log_axes(given: Any) -> list[str]:
    words = {True: "x", False: "", "both": "xy"}
    axes = [letter for each in listed(given) for letter in words.get(each, str(each).lower())]
    if not set(axes) <= {"x", "y"}:
        raise ValueError(f"found {given!r}; use x, y, [x, y] or false")
    return axes


class FigureConfig(Config):
    x: Text | None = Field(None, description="a column; by default the one that varies most")
    y: Annotated[Names, Field(min_length=1)] = Field(description="a statistic, or several")
    color: Text | None = Field(None, description="a column; by default the method")
    panel: Names = Field([], description="columns; whatever else varies also gets panels")
    log: (
        Annotated[list[str], BeforeValidator(_log_axes, json_schema_input_type=str | bool | list)]
        | None
    ) = Field(None, description="the logarithmic axes: x, y, [x, y] or false")
    width: Annotated[Number, Field(ge=2.5, le=20)] | None = Field(None, description="in inches")
    xlabel: Title | None = None
    ylabel: Title | None = None
    caption: Annotated[Text, Field(max_length=2000)] | None = None

    @property
    def placed(self) -> list[str]:
        return [each for each in (self.x, self.color, *self.panel) if each]

    @property
    def statistics(self) -> list[str]:
        return self.y


class TableConfig(Config):
    rows: Names = Field([], description="columns; whatever else varies also gets rows")
    columns: Names = Field([], description="columns of the summary to spread out")
    value: Annotated[Names, Field(min_length=1)] = Field(description="a statistic, or several")
    digits: Annotated[Whole, Field(ge=0, le=12)] | None = Field(
        None, description="decimals; by default as many as the errors allow"
    )
    caption: Annotated[Text, Field(max_length=2000)] | None = None

    @property
    def placed(self) -> list[str]:
        return [*self.rows, *self.columns]

    @property
    def statistics(self) -> list[str]:
        return self.value


def _file_names(displays: dict[str, Any]) -> dict[str, Any]:
    folded = [name.casefold() for name in displays]
    for name, display in displays.items():
        if not re.fullmatch(r"[^\W_][\w-]{0,59}", name) or folded.count(name.casefold()) > 1:
            raise ValueError(
                f"the name {name[:80]!r} becomes a file; give each its own, of up to 60 letters, "
                "digits, - and _"
            )
        if isinstance(display, TableConfig) and name.casefold() in TAKEN_TABLES:
            raise ValueError(f"the name {name!r} is taken by a result file; choose another")
        if len(set(display.placed)) < len(display.placed):
            raise ValueError(f"{name}: names a column twice; give each one place")
    return displays


Figures = Annotated[
    dict[Text, FigureConfig], Field(max_length=MAX_DISPLAYS), AfterValidator(_file_names)
]
Tables = Annotated[
    dict[Text, TableConfig], Field(max_length=MAX_DISPLAYS), AfterValidator(_file_names)
]
