"""The columns that tell an experiment's settings apart in its results."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from math import nan
from numbers import Integral, Real
from typing import Any

from pcalab.config.simulation import FAULTS
from pcalab.sampling.setting import CHOICES, Setting
from pcalab.simulation.design import OWN_COLUMNS


@dataclass(frozen=True)
class Column:
    name: str
    read: Callable[[Setting], Any]
    # bool, int, float or str: one that all of the settings' values have.
    type: type
    # For an option: the key that it belongs to, such as `method`, and its name there.
    owner: str = ""
    option: str = ""

    def value(self, setting: Setting) -> Any:
        """NaN where the setting has none."""
        value = self.read(setting)
        if value is None:
            return nan
        if self.type is str and not isinstance(value, str):
            return getattr(value, "__name__", None) or json.dumps(value, default=str)
        return self.type(value)


def columns_of(
    settings: list[Setting],
    always: Collection[str],
    given: Collection[str],
    named: Collection[str] = (),
) -> list[Column]:
    """The kind's own keys, further ones that were given, the parameters, and the options.

    Of those, only the ones that vary or are `named`.
    """

    def column(name: str, read: Callable[[Setting], Any], **more: str) -> Column:
        return Column(name, read, _common_type(list(map(read, settings))), **more)

    def key(name: str) -> Column:
        return column(name, lambda each: getattr(v := getattr(each, name), "label", v))

    def parameter(name: str) -> Column:
        return column(name, lambda each: each.parameters.get(name))

    def option(owner: str, name: str, called: str) -> Column:
        return column(
            called, lambda each: _options(each, owner).get(name), owner=owner, option=name
        )

    further = ["components", *FAULTS, "standardize", "center"]
    if settings[0].generate:
        several = len({each.generate for each in settings}) > 1
        keys = ["generate"] * several + [name for name in further[-2:] if name in given]
    else:
        keys = [*always, *(name for name in further if name in given)]
    found = {name: key(name) for name in keys if name != "method"}
    names = dict.fromkeys(name for each in settings for name in each.parameters)
    found |= {name: parameter(name) for name in names}
    if "method" in (*always, *given):
        found["method"] = key("method")
    varied = [pair for owner in (*CHOICES, "measure") for pair in _varied(settings, owner, named)]
    for owner, name in varied:
        shared = name in (*found, *OWN_COLUMNS) or [each for _, each in varied].count(name) > 1
        called = f"{owner}_{name}" if shared else name
        found[called] = option(owner, name, called)
    return list(found.values())


def _options(setting: Setting, owner: str) -> dict[str, Any]:
    chosen = setting.measures if owner == "measure" else [getattr(setting, owner)]
    options: dict[str, Any] = {}
    for each in filter(None, chosen):
        for name, value in each.options.items():
            options[f"{each.label}_{name}" if name in options else name] = value
    return options


def _varied(settings: list[Setting], owner: str, named: Collection[str]) -> list[tuple[str, str]]:
    values: dict[str, set[str]] = {}
    for setting in settings:
        for name, value in _options(setting, owner).items():
            values.setdefault(name, set()).add(repr(value))
    return [(owner, name) for name, found in values.items() if len(found) > 1 or name in named]


def _common_type(values: list[Any]) -> type:
    present = [value for value in values if value is not None]
    whole = len(present) == len(values)
    if any(isinstance(value, bool) for value in present):
        return bool if all(isinstance(value, bool) for value in values) else str
    if not all(isinstance(value, Real) for value in present):
        return str
    return (
        int
        if whole and all(isinstance(v, Integral) and abs(int(v)) < 2**63 for v in present)
        else float
    )
