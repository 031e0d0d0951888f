"""A user's function in a config: {name: spca, function: mine.py:spca, penalty: 0.1}."""

import inspect
import json
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationInfo, model_validator

from pcalab.config.keys import Title, beside_config, listed, spelt, suggestion
from pcalab.sampling.functions import Function
from pcalab.sampling.user_code import Code, load

MAX_VARIANTS = 1000


class FunctionConfig(BaseModel):
    """Any other key is an option for the function; a list of values is an axis, as everywhere."""

    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True)

    short_schema: ClassVar = {"type": "string", "pattern": r"\.py:\w+$"}
    by_position: ClassVar[tuple[str, ...]] = ()

    function: Any = Field(description="file.py:function", json_schema_extra={"type": "string"})
    name: Title | None = Field(None, description="what tables and figures call it")
    _choices: list[Function] = PrivateAttr()

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {"function": given}
        return {
            spelt(key) if spelt(key) in cls.model_fields else str(key): value
            for key, value in given.items()
        }

    @model_validator(mode="after")
    def _find(self, info: ValidationInfo) -> Self:
        name, code = self._code(info)
        # Sorted, so that the order in which they are written changes no label.
        axes = {key: listed(value) for key, value in sorted((self.model_extra or {}).items())}
        if not 1 <= prod(map(len, axes.values())) <= MAX_VARIANTS:
            raise ValueError(
                f"the options' lists must give from 1 to {MAX_VARIANTS:,} combinations"
            )
        self._check_signature(name, code, list(axes))
        oracle, name = getattr(self, "oracle", False), self.name or name
        self._choices = []
        for values in product(*axes.values()):
            options = dict(zip(axes, values, strict=True))
            digest = f"{code.digest} {oracle} {json.dumps(options, default=_identity)}"
            self._choices.append(
                Function(
                    name, digest, name, code, options, oracle=oracle, by_position=self.by_position
                )
            )
        return self

    @property
    def choices(self) -> list[Function]:
        """One for each combination of the options."""
        return self._choices

    def files(self) -> list[Path]:
        script = self._choices[0].code.script
        return script.files if script else []

    def _code(self, info: ValidationInfo) -> tuple[str, Code]:
        given = self.function
        if callable(given):
            inner = getattr(given, "func", given)  # the function within a functools.partial
            return getattr(inner, "__name__", type(inner).__name__), Code(given, _identity(given))
        file, _, name = str(given).rpartition(":")
        if not file.endswith(".py") or not name.isidentifier():
            raise ValueError(f"function: found {str(given)[:60]!r}; expected file.py:function")
        return name, load(beside_config(Path(file), info), name)

    def _check_signature(self, name: str, code: Code, options: list[str]) -> None:
        signature = inspect.signature(code.function)
        try:
            signature.bind_partial(*self.by_position, **dict.fromkeys(options))
        except TypeError as error:
            unknown = [key for key in options if key not in signature.parameters]
            hint = f"; {suggestion(unknown[0], signature.parameters)}" if unknown else ""
            call = f"is called as f({', '.join(self.by_position)}, **options)"
            how = call if self.by_position else "does not take its options"
            raise ValueError(f"{name} {how}: {error}{hint}") from None


class MethodConfig(FunctionConfig):
    oracle: bool = Field(False, description="it may name truth and overlaps")


class SamplerConfig(FunctionConfig):
    by_position = ("samples", "dimension", "rng")

    unchecked: bool = Field(
        False, description="take the covariance as the truth, whatever a trial of the sampler shows"
    )


def names_a_function(given: Any) -> bool:
    if isinstance(given, dict):
        return "function" in map(spelt, given)
    return callable(given) or (isinstance(given, str) and ".py" in given)


def _identity(value: Any) -> str:
    """For what Python passes, which lasts as long as the run; or for a date in YAML."""
    return value.isoformat() if hasattr(value, "isoformat") else f"object {id(value)}"
