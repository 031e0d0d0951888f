"""Building blocks of the config's models: strict about meaning, lenient about spelling."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

T = TypeVar("T")


def spelt(word: Any) -> Any:
    """`Student-T` and `student_t` are the same word."""
    return re.sub(r"[\s-]+", "_", word.strip().lower()) if isinstance(word, str) else word


def suggestion(word: Any, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = difflib.get_close_matches(str(word), choices, n=1)
    return f"did you mean {close[0]!r}?" if close else f"use one of: {', '.join(choices)}"


def as_lists(value: Any) -> Any:
    """Tuples, ranges and arrays from Python count as the lists that YAML would give."""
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


def axis_of(value_depth: int) -> BeforeValidator:
    """One value, itself a list nested `value_depth` deep, is an axis of length one."""

    def wrap(value: Any) -> Any:
        value = as_lists(value)
        if value == []:
            raise ValueError("found an empty list; give at least one value")
        if value_depth == 1 and depth(value) == 0:
            return [[value]]
        return value if depth(value) > value_depth else [value]

    return BeforeValidator(wrap)


def _number(value: Any) -> Any:
    value = as_lists(value)
    if isinstance(value, bool):
        raise ValueError(f"found {str(value).lower()}; expected a number")
    if isinstance(value, str):
        try:
            return int(value) if value.strip().isdecimal() else float(value)
        except ValueError:
            raise ValueError(
                f"found {value[:40]!r}; expected a number such as 10000, 1e4 or 0.5, "
                "or several in brackets: [10, 100]"
            ) from None
    return value


def _text(value: Any) -> Any:
    return " ".join(str(value).split()) if not isinstance(value, list | dict) else value


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return ((info.context or {}).get("folder", Path()) / path.expanduser()).absolute()


Number = Annotated[float, BeforeValidator(_number), Field(allow_inf_nan=False)]
Whole = Annotated[int, BeforeValidator(_number)]
Seed = Annotated[Whole, Field(ge=0)]
Title = Annotated[str, BeforeValidator(_text), Field(min_length=1, max_length=300)]
FilePath = Annotated[Path, AfterValidator(_beside_config)]
Axis = Annotated[list[T], axis_of(0)]


class Keys(BaseModel):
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


class Experiment(Keys):
    kind: ClassVar[str]
    # The tables that it writes beside its report.
    outputs: ClassVar[tuple[str, ...]]

    title: Title | None = None
    description: Annotated[str, BeforeValidator(_text), Field(max_length=5000)] | None = None

    def files(self) -> list[Path]:
        """The user's files that it reads."""
        return []
