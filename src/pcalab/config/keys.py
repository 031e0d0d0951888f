"""Building blocks of the config's models: strict about meaning, lenient about spelling."""

import difflib
import re
import unicodedata
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import CoreSchema, core_schema

from pcalab.tables.remote import Download
from pcalab.tables.uscrn import Stations

T = TypeVar("T")


def spelt(word: Any) -> Any:
    """`Student-T` and `student_t` are the same word."""
    if not isinstance(word, str):
        return word
    word = re.sub(r"[\s-]+", "_", word.strip().lower())
    return {"colour": "color", "standardise": "standardize"}.get(word, word)


def suggestion(word: Any, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = difflib.get_close_matches(str(word), choices, n=1)
    return f"did you mean {close[0]!r}?" if close else f"use one of: {', '.join(choices)}"


def as_lists(value: Any) -> Any:
    """Tuples, ranges and arrays from Python count as the lists that YAML would give."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range) and len(value) > 10**6:
        raise ValueError(f"found {value}, which is too long")
    return list(value) if isinstance(value, tuple | range) else value


def depth(value: Any) -> int:
    levels = 0
    while isinstance(value := as_lists(value), list) and value and levels < 9:
        levels, value = levels + 1, value[0]
    return levels


@dataclass(frozen=True)
class AxisOf:
    """Marks a list as an axis. One value, itself a list nested `value_depth` deep, will do too."""

    value_depth: int

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self._wrapped, handler(source))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        many = handler(schema)
        return {"anyOf": [many["items"], many]}

    def _wrapped(self, value: Any) -> Any:
        value = as_lists(value)
        if value == []:
            raise ValueError("found an empty list; give at least one value")
        if self.value_depth == 1 and depth(value) == 0:
            return [[value]]
        return value if depth(value) > self.value_depth else [value]


def _number(value: Any) -> Any:
    value = as_lists(value)
    if isinstance(value, bool):
        raise ValueError(f"found {str(value).lower()}; expected a number")
    if isinstance(value, str):
        try:
            return int(value) if value.strip().isdecimal() else float(value)
        except ValueError:
            raise ValueError(
                f"found {value[:40]!r}; expected a number, such as 10000 or 1e4, with no "
                "thousands separator and with a point for decimals"
            ) from None
    return value


def _text(value: Any) -> Any:
    return (
        value
        if isinstance(value, list | dict)
        else unicodedata.normalize("NFC", " ".join(str(value).split()))
    )


def beside_config(path: Path, info: ValidationInfo) -> Path:
    return ((info.context or {}).get("folder", Path()) / path.expanduser()).absolute()


Number = Annotated[float, BeforeValidator(_number), Field(allow_inf_nan=False)]
Whole = Annotated[int, BeforeValidator(_number)]
Seed = Annotated[Whole, Field(ge=0)]
Text = Annotated[str, BeforeValidator(_text)]
Title = Annotated[Text, Field(min_length=1, max_length=300)]
FilePath = Annotated[Path, AfterValidator(beside_config)]
Axis = Annotated[list[T], AxisOf(0)]


class Config(BaseModel):
    """A mapping with known keys. A key without a value is an error, not its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given := cls.from_shorthand(given), dict):
            return given
        keys: dict[str, Any] = {}
        for key, value in given.items():
            if isinstance(key, int | np.integer) and value is None:
                raise ValueError(f"found a stray {key}; write decimals with a point, as in 0.5")
            if spelt(key) not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}; {suggestion(spelt(key), cls.model_fields)}")
            if spelt(key) in keys:
                raise ValueError(f"the key {key!r} is given twice; keep one")
            if value is None:
                raise ValueError(f"{key}: has no value; give one, or remove the key")
            keys[spelt(key)] = value
        return keys

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        return given


def listed(value: Any) -> Any:
    value = as_lists(value)
    return value if isinstance(value, list) else [value]


class ExperimentConfig(Config):
    kind: ClassVar[str]

    title: Title | None = Field(None, description="the heading of its report; by default its name")
    description: Annotated[Text, Field(max_length=5000)] | None = Field(
        None, description="plain text to show under the heading"
    )

    report: FilePath | None = Field(
        None, description="your own .qmd, to render in place of the built-in page"
    )

    @field_validator("report")
    @classmethod
    def _is_a_page(cls, path: Path) -> Path:
        if path.suffix != ".qmd" or not path.is_file():
            raise ValueError(f"found {path}, which is not an existing .qmd file")
        return path

    @property
    @abstractmethod
    def outputs(self) -> tuple[str, ...]:
        """The tables that it always writes beside its report."""

    def files(self) -> list[Path]:
        """The user's files that it reads."""
        return []

    def all_files(self) -> list[Path]:
        """Also those that only say where to find others."""
        return self.files()

    def try_inputs(self) -> None:
        """Raises ValueError for a fault in a user's data or code that is quick to find."""

    def fetch(self) -> None:
        """Downloads what the cache lacks."""
        for each in self.downloads():
            if not each.path.exists():
                each.fetch()

    def downloads(self) -> list[Download | Stations]:
        return []
