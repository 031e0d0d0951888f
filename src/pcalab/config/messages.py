"""Short messages for a config that cannot be used: where, what was found, what would work."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml.constructor import DuplicateKeyError

Model = TypeVar("Model", bound=BaseModel)

SHOWN_PROBLEMS = 5
EXPECTED = {
    "greater_than": "it must be above {gt:,.12g}",
    "greater_than_equal": "it must be at least {ge:,.12g}",
    "less_than": "it must be below {lt:,.12g}",
    "less_than_equal": "it must be at most {le:,.12g}",
    "literal_error": "use {expected}",
    "int_from_float": "expected a whole number",
    "int_type": "expected a whole number",
    "int_parsing_size": "that is far too large",
    "float_type": "expected a number",
    "finite_number": "expected a finite number",
    "list_type": "expected a list in brackets",
    "dict_type": "expected names, each with its keys indented below it",
    "path_type": "expected a file or folder name",
    "string_type": "expected text; put it in quotes",
    "bool_parsing": "use true or false",
    "too_short": "give at least {min_length}",
    "too_long": "give at most {max_length:,}",
}


class ConfigError(ValueError):
    """The study cannot run as written. The message is meant for the user as it stands."""


@contextmanager
def blaming_config(source: str) -> Iterator[None]:
    """A ValueError within is a fault of this part of the config."""
    try:
        yield
    except ConfigError:
        raise
    except ValueError as error:
        raise ConfigError(f"{source}: {error}") from error


def validated(
    model: type[Model], given: Any, source: str, folder: Path, mirror: str | None = None
) -> Model:
    try:
        return model.model_validate(given, context={"folder": folder, "mirror": mirror})
    except ValidationError as error:
        problems = dict.fromkeys(map(_problem, error.errors(include_url=False)[:SHOWN_PROBLEMS]))
        raise ConfigError("\n".join(f"{source}: {problem}" for problem in problems)) from None


def _problem(error: Any) -> str:
    key = ".".join(part for part in error["loc"] if str(part).isidentifier())
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        problem = "is missing; add it"
    else:
        cure = EXPECTED.get(error["type"], "").format(**error.get("ctx", {})) or error["msg"]
        problem = f"found {reprlib.repr(error['input'])}; {cure}"
    return f"{key}: {problem}" if key else problem


def yaml_problem(error: Exception, text: str) -> str:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        return f"not valid YAML: {str(error).splitlines()[0]}"
    line = "".join(text.splitlines()[mark.line : mark.line + 1])
    where = f"line {mark.line + 1} ({line.strip()[:60]})"
    if isinstance(error, DuplicateKeyError):
        return f"{where}: this name or key is repeated; rename or remove one"
    if "\t" in line:
        return f"{where}: YAML does not allow tabs here; indent with spaces"
    return (
        f"{where}: not valid YAML: {getattr(error, 'problem', '')}; check the indentation and "
        "brackets here and just above, and put quotes round text that has a colon"
    )
