"""A user's function in a config: {name: spca, function: mine.py:spca, penalty: 0.1}."""

import inspect
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationInfo, model_validator

from pcalab.config.keys import Title, as_lists, beside_config, spelt, suggestion
from pcalab.sampling.user_code import UserFunction

MAX_VARIANTS = 1000
ARGUMENTS = {"method": ("X", "components", "rng"), "distribution": ("samples", "dimension", "rng")}


class FunctionConfig(BaseModel):
    """Any other key is an option for the function; a list of values is an axis, as everywhere."""

    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True)

    short_schema: ClassVar = {"type": "string", "pattern": r"\.py:\w+$"}

    function: Any = Field(description="file.py:function", json_schema_extra={"type": "string"})
    name: Title | None = Field(None, description="what tables and figures call it")
    _variants: list[tuple[str, UserFunction]] = PrivateAttr()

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
    def _find(self, info: ValidationInfo) -> "FunctionConfig":
        target = self.function
        if not callable(target):
            file, _, name = str(target).rpartition(":")
            if not file.endswith(".py") or not name.isidentifier():
                raise ValueError(f"function: found {str(target)[:60]!r}; expected file.py:function")
            target = beside_config(Path(file), info), name
        # Sorted, so that the order in which they are written changes no label.
        given = {key: as_lists(value) for key, value in sorted((self.model_extra or {}).items())}
        axes = {key: value if isinstance(value, list) else [value] for key, value in given.items()}
        if not 1 <= prod(map(len, axes.values())) <= MAX_VARIANTS:
            raise ValueError(
                f"the options' lists must give from 1 to {MAX_VARIANTS:,} combinations"
            )
        self._variants = []
        for values in product(*axes.values()):
            function = UserFunction.of(target, dict(zip(axes, values, strict=True)))
            varied = ", ".join(
                f"{key}={function.options[key]}" for key in axes if len(axes[key]) > 1
            )
            self._variants.append(
                ((self.name or function.name) + (f" ({varied})" if varied else ""), function)
            )
        return self

    @property
    def variants(self) -> list[tuple[str, UserFunction]]:
        """A label and a function for each combination of the options."""
        return self._variants


class SamplerConfig(FunctionConfig):
    unchecked: bool = Field(
        False, description="take the covariance as the truth, whatever a trial of the sampler shows"
    )


def names_a_function(given: Any) -> bool:
    if isinstance(given, dict):
        return "function" in map(spelt, given)
    return callable(given) or (isinstance(given, str) and ".py" in given)


def check_callable(function: UserFunction, role: Literal["method", "distribution"]) -> None:
    """Loads it, and sees that it takes what it will be given."""
    try:
        signature = inspect.signature(function.load())
        signature.bind(*ARGUMENTS[role], **function.options)
    except TypeError as error:
        unknown = [key for key in function.options if key not in signature.parameters]
        hint = f"; {suggestion(unknown[0], signature.parameters)}" if unknown else ""
        raise ValueError(
            f"{role}: {function.name} is called as f({', '.join(ARGUMENTS[role])}, **options): "
            f"{error}{hint}"
        ) from None
    except ValueError as error:
        raise ValueError(f"{role}: {error}") from None
