"""The `covariance` and `distribution` keys."""

from collections.abc import Mapping
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    PlainValidator,
    Tag,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from pcalab.config.data import ReadingConfig
from pcalab.config.functions import FunctionConfig, SamplerConfig, names_a_function
from pcalab.config.keys import (
    Axis,
    AxisOf,
    Config,
    FilePath,
    Number,
    Whole,
    as_lists,
    beside_config,
    listed,
    spelt,
    suggestion,
)
from pcalab.config.matrices import read_covariance, read_directions
from pcalab.config.messages import validated
from pcalab.core.fit import pca_from_covariance
from pcalab.sampling.covariances import RANDOM, WITH_DIRECTIONS, Covariance, Directions
from pcalab.sampling.distributions import DISTRIBUTIONS, Distribution
from pcalab.sampling.functions import described
from pcalab.tables.options import MAX_MATRIX_VARIABLES

Spikes = Annotated[
    list[Annotated[Number, Field(ge=1, le=1e8)]], Field(min_length=1, max_length=100)
]
Eigenvalues = Annotated[list[Annotated[Number, Field(ge=0, le=1e30)]], Field(min_length=1)]
Row = Annotated[
    list[Annotated[Number, Field(ge=-1e30, le=1e30)]], Field(max_length=MAX_MATRIX_VARIABLES)
]
Rows = Annotated[
    list[Row], Field(min_length=1, max_length=MAX_MATRIX_VARIABLES), BeforeValidator(as_lists)
]

EXAMPLES = {
    "spikes": "[10, 5]",
    "eigenvalues": "[4, 2, 1]",
    "ar1": "0.9",
    "equicorrelation": "0.3",
    "power_law": "1.0",
    "factors": "3, loading: 0.6",
    "matrix": "[[2, 1], [1, 2]]",
    "file": "cov.csv",
} | {name: "5" for name, law in DISTRIBUTIONS.items() if law.bounds}
PLAIN_DISTRIBUTIONS = [name for name, law in DISTRIBUTIONS.items() if not law.bounds]
# The keys that go beside a form, and the forms that take each.
BESIDE = {"support": ("spikes",), "directions": WITH_DIRECTIONS, "loading": ("factors",)}


def _directions(given: Any, info: ValidationInfo) -> list[Directions | Path]:
    found: list[Directions | Path] = []
    for each in listed(given):
        if isinstance(each, dict) and list(map(spelt, each)) == ["random"]:
            numbers = listed(*each.values())
            if not numbers or not all(type(k) is int and k >= 0 for k in numbers):
                raise ValueError("random: expected whole numbers, as in {random: [1, 2, 3]}")
            found += [Directions("random", f"random {k}", k) for k in numbers]
        elif spelt(each) in ("random", "cosine", "axes"):
            found.append(Directions(spelt(each), spelt(each)))
        elif isinstance(each, str | Path) and Path(each).suffix:
            found.append(beside_config(Path(each), info))
        else:
            raise ValueError(
                f"found {str(each)[:40]!r}; use random, {{random: [1, 2, 3]}}, cosine, axes, or a "
                "file with a direction in each column"
            )
    return found


class _OneForm(Config):
    """A plain word, or a mapping with one form and its parameter."""

    @property
    def form(self) -> str:
        return min(self.model_fields_set - BESIDE.keys())

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if len(forms := sorted(self.model_fields_set - BESIDE.keys())) != 1:
            raise ValueError(
                f"found {' and '.join(forms) or 'no form'}; give exactly one, "
                "and put several in a list: [{...}, {...}]"
            )
        return self

    @classmethod
    def _from_word(cls, given: Any, words: list[str]) -> Any:
        if isinstance(given, dict):
            return given
        if isinstance(given, list):
            raise ValueError(
                "found a list in a list; a matrix is written {matrix: [[2, 1], [1, 2]]}"
            )
        word, forms = spelt(given), [form for form in cls.model_fields if form in EXAMPLES]
        if word in words:
            return {"name": word}
        if word in forms:
            raise ValueError(f"{word} needs a value, as in {{{word}: {EXAMPLES[word]}}}")
        choices = words + [f"{{{form}: {EXAMPLES[form]}}}" for form in forms]
        raise ValueError(f"found {str(given)[:40]!r}; {suggestion(word, choices)}")


class CovarianceConfig(_OneForm):
    short_schema: ClassVar = {"const": "identity"}

    name: Literal["identity"] = "identity"
    spikes: Annotated[list[Spikes], AxisOf(1)] = []
    support: Axis[Annotated[Whole, Field(ge=1)]] = []
    directions: Annotated[
        Any, PlainValidator(_directions, json_schema_input_type=str | dict | list)
    ] = []
    eigenvalues: Annotated[list[Eigenvalues], AxisOf(1)] = []
    ar1: Axis[Annotated[Number, Field(ge=-0.9999, le=0.9999)]] = []
    equicorrelation: Axis[Annotated[Number, Field(gt=-1, lt=1)]] = []
    power_law: Axis[Annotated[Number, Field(ge=0, le=10)]] = []
    factors: Axis[Annotated[Whole, Field(ge=1, le=100)]] = []
    loading: Axis[Annotated[Number, Field(gt=0, lt=1)]] = []
    matrix: Annotated[list[Rows], AxisOf(2)] = []
    file: Axis[FilePath] = []

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        return cls._from_word(given, ["identity"])

    @model_validator(mode="after")
    def _usable(self) -> Self:
        for key, forms in BESIDE.items():
            if getattr(self, key) and self.form not in forms:
                raise ValueError(f"{key} goes with {' or '.join(forms)} only, not with {self.form}")
        if self.factors and not self.loading:
            raise ValueError("factors need a loading, as in {factors: 3, loading: 0.6}")
        if self.support and min(self.support) < (most := max(map(len, self.spikes))):
            raise ValueError(f"support: found {min(self.support)}; {most} spikes need {most}")
        if self.support and self.files():
            raise ValueError("support: does not go with a file of directions; put zeros in that")
        if not all(map(any, self.eigenvalues)):
            raise ValueError("eigenvalues: all are zero; at least one must be positive")
        for rows in self.matrix:
            pca_from_covariance(rows, 1)
        self.choices  # noqa: B018 (reads the files, so that their faults are reported here)
        return self

    def files(self) -> list[Path]:
        return [each for each in (*self.file, *self.directions) if isinstance(each, Path)]

    @cached_property
    def choices(self) -> list[Covariance]:
        if self.form == "name":
            return [Covariance.of("identity")]
        if self.form == "file":
            return [
                Covariance.of("matrix", read_covariance(path).values, label=f"file: {path.name}")
                for path in self.file
            ]
        values = product(self.factors, self.loading) if self.factors else getattr(self, self.form)
        directions = [
            Directions("file", each.name, columns=read_directions(each))
            if isinstance(each, Path)
            else each
            for each in self.directions
        ]
        supports: list[int | None] = list(self.support) or [None]
        points = product(values, supports, directions or [RANDOM])
        return [Covariance.of(self.form, *point) for point in points]


class TableCovarianceConfig(ReadingConfig):
    table: Axis[FilePath] = Field(description="a table, whose covariance is the population's")

    @field_validator("table", mode="before")
    @classmethod
    def _is_a_file(cls, given: Any) -> Any:
        if hasattr(given, "shape"):
            raise ValueError('expected a file; for a data frame, give {"matrix": frame.cov()}')
        return given

    @model_validator(mode="after")
    def _readable(self) -> Self:
        self.choices  # noqa: B018 (reads the files, so that their faults are reported here)
        return self

    def files(self) -> list[Path]:
        return self.table

    @cached_property
    def choices(self) -> list[Covariance]:
        found = []
        for path in self.table:
            values = self.prepared(path).values
            if values.shape[1] > MAX_MATRIX_VARIABLES:
                raise ValueError(
                    f"{path}: found {values.shape[1]:,} variables, but a covariance may have "
                    f"{MAX_MATRIX_VARIABLES:,}; choose some with columns:"
                )
            found.append(Covariance.of("table", values, label=f"table: {path.name}"))
        return found


def covariance_from(returned: Any, folder: Path) -> Covariance:
    """What a user's function returned: a matrix, eigenvalues, or a mapping as in the config."""
    if not isinstance(returned, Mapping | str):
        try:
            values = np.array(returned, dtype=float)
        except (TypeError, ValueError):
            values = np.array(0)
        if values.ndim not in (1, 2):
            raise ValueError(
                "expected a matrix, a list of eigenvalues, or a mapping such as "
                f'{{"spikes": [4]}}; got {described(returned)}'
            )
        returned = {"eigenvalues" if values.ndim == 1 else "matrix": values}
    choices = validated(CovarianceConfig, returned, "what it returned", folder).choices
    if len(choices) > 1:
        raise ValueError(
            f"it returned {len(choices)} covariances; sweep one of its options instead"
        )
    return choices[0]


class _DistributionForms(_OneForm):
    short_schema: ClassVar = {"enum": PLAIN_DISTRIBUTIONS}

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        word = "gaussian" if spelt(given) == "normal" else given
        return cls._from_word(word, PLAIN_DISTRIBUTIONS)

    @property
    def choices(self) -> list[Distribution]:
        value = getattr(self, self.form)
        if self.form == "name":
            return [DISTRIBUTIONS[value]()]
        return list(map(DISTRIBUTIONS[self.form], value))


def _distribution_fields() -> dict[str, Any]:
    axis: Any = Axis
    literal: Any = Literal
    return {"name": (literal[tuple(PLAIN_DISTRIBUTIONS)], "gaussian")} | {
        name: (axis[Annotated[Number, Field(**law.bounds)]], [])
        for name, law in DISTRIBUTIONS.items()
        if law.bounds
    }


DistributionConfig: Any = create_model(
    "DistributionConfig", __base__=_DistributionForms, **_distribution_fields()
)


def _tag(given: Any) -> str:
    return "<function>" if names_a_function(given) else "<built-in>"


def _covariance_tag(given: Any) -> str:
    return (
        "<table>"
        if isinstance(given, dict) and "table" in map(spelt, given) and not names_a_function(given)
        else _tag(given)
    )


Covariances = Annotated[
    Annotated[CovarianceConfig, Tag("<built-in>")]
    | Annotated[TableCovarianceConfig, Tag("<table>")]
    | Annotated[FunctionConfig, Tag("<function>")],
    Discriminator(_covariance_tag),
]
Distributions = Annotated[
    Annotated[DistributionConfig, Tag("<built-in>")] | Annotated[SamplerConfig, Tag("<function>")],
    Discriminator(_tag),
]
