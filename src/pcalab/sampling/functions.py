"""The functions of an experiment, and the one rule: each is given what its parameters name."""

import copy
import difflib
import inspect
import reprlib
import traceback
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import Any, Self

import numpy as np

from pcalab.sampling.streams import as_key, stream
from pcalab.sampling.user_code import Code

_Parameter = inspect.Parameter
_IMMUTABLE = {int, float, bool, str, type(None), np.float64, np.int64}


class Unusable(ValueError):
    """A function returned something of the wrong type or shape, which no other sample will mend."""


class Unprovided(ValueError):
    """A function names a value that nothing provides."""


class ReplicateFailure(Exception):
    """A user's function failed on one sample. The text ends in a traceback."""

    def __init__(self, role: str, error: BaseException) -> None:
        report = traceback.TracebackException.from_exception(error)
        package = str(Path(__file__).parents[1])
        report.stack[:] = [each for each in report.stack if not each.filename.startswith(package)]
        message = str(error).strip().partition("\n")[0]
        self.role, self.cause = role, type(error).__name__
        ours = isinstance(error, Unusable | Unprovided)
        first = message if ours else f"{self.cause}: {message}"
        super().__init__(first if ours else f"{first}\n\n{''.join(report.format())}")
        frames = report.stack[:1] if not ours else []
        self.brief = first + "".join(f" ({Path(f.filename).name}, line {f.lineno})" for f in frames)


@dataclass(frozen=True)
class Function:
    """With one value for each of its options. `family` is its label without them."""

    label: str
    # All that its results depend on, but for the values that it is given.
    digest: str
    family: str = field(compare=False)
    code: Code = field(compare=False)
    options: dict[str, Any] = field(default_factory=dict, compare=False)
    # A built-in method is given the whole `Sample`, and says whether it needs the rows of it.
    is_users: bool = True
    takes_rows: bool = False
    # Whether a method may name the truth.
    oracle: bool = False
    # The values that its first parameters get, whatever those are called.
    by_position: tuple[str, ...] = ()

    @classmethod
    def built_in(cls, function: Callable[..., Any], takes_rows: bool = True) -> Self:
        name = function.__name__
        return cls(name, name, name, Code(function, name), is_users=False, takes_rows=takes_rows)

    @property
    def key(self) -> str:
        """For random streams, which neither a new name nor an edit may change."""
        return as_key(self.options)

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.code.function)

    @cached_property
    def wants(self) -> dict[str, bool]:
        """The names of the values that it takes beside its options, and whether it needs each."""
        if not self.is_users:
            return {"X": True} if self.takes_rows else {}
        named = [
            each
            for each in list(self.signature.parameters.values())[len(self.by_position) :]
            if each.kind not in (_Parameter.VAR_KEYWORD, _Parameter.VAR_POSITIONAL)
            and each.name not in self.options
        ]
        needed = {each.name: each.default is _Parameter.empty for each in named}
        # Functions that are called by position keep their defaults.
        return dict.fromkeys(self.by_position, True) | {
            name: needs for name, needs in needed.items() if needs or not self.by_position
        }

    def arguments(self, keys: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
        """What it takes of a setting. Its own defaults give way to `keys`, but not to `options`."""
        return {
            name: options[name] if needs and name in options else keys[name]
            for name, needs in self.wants.items()
            if name in keys or (needs and name in options)
        }

    def check_provided(self, offered: Collection[str], withheld: Collection[str] = ()) -> None:
        for name, needs in self.wants.items():
            if needs and name not in offered:
                close = difflib.get_close_matches(name, offered, n=1)
                hint = f"Did you mean {close[0]!r}? " if close else ""
                if name in ("truth", "overlaps") and name in withheld:
                    hint = "A method is told the truth only if it has oracle: true. "
                raise Unprovided(
                    f"its parameter {name!r} is not provided. {hint}It may name its own options "
                    f"and: {', '.join(offered)}"
                )


class Call:
    """A user's function at one setting, ready for one replicate after another."""

    def __init__(
        self,
        function: Function,
        role: str,
        keys: Mapping[str, Any],
        options: Mapping[str, Any],
        offered: Collection[str] = (),
        withheld: Collection[str] = (),
    ) -> None:
        """`keys` and `options` are the setting's.

        A replicate computes the `offered` values on demand, and never gives the `withheld`.
        """
        self.function, self.role, self.seconds = function, role, 0.0
        self._fixed = function.arguments(keys, options) | function.options
        self._known = [*keys, *options]
        self._offered, self._withheld = offered, withheld
        self._varying = [name for name in function.wants if name not in (*withheld, "rng")]
        self._needed = {name for name, needs in function.wants.items() if needs}
        parameters = function.signature.parameters.values()
        only = [each.name for each in parameters if each.kind is _Parameter.POSITIONAL_ONLY]
        self._positions = function.by_position or tuple(only)
        # Methods share their random numbers, as they share their samples; so do measures.
        self._stream = role.split()[0] if "rng" in function.wants else None

    def __call__(self, values: Mapping[str, Any], key: str) -> Any:
        """`key` names the replicate. The function gets copies, which it may overwrite."""
        given = self._fixed.copy()
        for name in self._varying:
            if name in values or name in self._offered:
                given[name] = values[name]
        for name, value in given.items():
            if type(value) not in _IMMUTABLE:
                given[name] = _copy(name, value)
        if self._stream:
            given["rng"] = values.get("rng") or stream(f"{key} {self._stream}")
        if not self._needed <= given.keys():
            names = dict.fromkeys([*self._offered, *map(str, values), *self._known, "rng"])
            listed = [name for name in names if name not in self._withheld and name.isidentifier()]
            self.function.check_provided(listed, self._withheld)
        positional = [given.pop(name) for name in self._positions if name in given]
        if script := self.function.code.script:
            script.enter()
        start = perf_counter()
        try:
            return self.function.code.function(*positional, **given)
        finally:
            self.seconds = perf_counter() - start


def described(value: Any) -> str:
    """For a message about what a function returned."""
    if value is None:
        return "None (is a return missing?)"
    shape = getattr(value, "shape", None)
    return (
        f"an array of shape {shape}"
        if shape
        else f"the {type(value).__name__} {reprlib.repr(value)}"
    )


def _copy(name: str, value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    # An estimate may be any object, such as a fitted model, and only its own measures see it.
    return value if name == "estimate" else copy.deepcopy(value)
