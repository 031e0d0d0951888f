"""What a file leaves in doubt, and the options that settle it, written as keys or as flags."""

import json
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pcalab.tables.options import EVERY_COLUMN, ONLY, Options

# Options by their key. A list or mapping adds to what the user has given already.
Cure = dict[str, Any]


@dataclass
class Doubt:
    finding: str
    # By the case in which each is right, such as "if it marks a gap". The likeliest is first.
    cures: dict[str, Cure] = field(default_factory=dict)
    # The variables that it is about, and the case in which cells of theirs become gaps.
    columns: list[str] = field(default_factory=list)
    gap_case: str = ""


class InDoubt(ValueError):
    """One line for each doubt. Without `given`, the file takes no options, so none are offered."""

    def __init__(self, doubts: list[Doubt], given: Options | None) -> None:
        super().__init__(doubts, given)
        self.doubts, self.given, self.file = doubts, given, ""

    def __str__(self) -> str:
        return self.message(as_flags=False)

    def message(self, as_flags: bool) -> str:
        if self.given is None:
            return "\n".join(f"{self.file}: {doubt.finding}" for doubt in self.doubts)
        given, written = self.given, _flag if as_flags else _key

        def pasted(*cures: Cure) -> list[str]:
            return [written(key, value) for key, value in _merged(given, cures).items()]

        lines = []
        for doubt in self.doubts:
            offers = [
                f"{case}, give {(' ' if as_flags else ' with ').join(pasted(cure))}"
                for case, cure in doubt.cures.items()
            ]
            offered = f"; {', and '.join(offers)}" if offers else ""
            lines.append(f"{self.file}: {doubt.finding}{offered}")
        likeliest = [next(iter(doubt.cures.values())) for doubt in self.doubts if doubt.cures]
        if len(likeliest) > 1:
            lines.append("To take the first answer to each, give:")
            lines.append("    " + (" " if as_flags else "\n    ").join(pasted(*likeliest)))
        return "\n".join(lines)


def added(old: Any, new: Any) -> Any:
    """Lists and mappings are joined; any other value is replaced."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: added(old.get(key), value) for key, value in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        return list(dict.fromkeys(old + new))
    return new


def listed(names: Iterable[object], most: int = 4) -> str:
    shown = [repr(name[:40]) if isinstance(name, str) else f"{name:.8g}" for name in names]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def _merged(given: Options, cures: Iterable[Cure]) -> Cure:
    """Each key's whole new value, so that it can be pasted over the old one."""
    merged: Cure = {}
    for cure in cures:
        for key, value in cure.items():
            if key == "columns" and not given.columns:
                value = [EVERY_COLUMN, *value]
            merged[key] = added(merged.get(key, getattr(given, key, None)), value)
    if list(merged.get("missing_values", ())) == [EVERY_COLUMN]:
        merged["missing_values"] = merged["missing_values"][EVERY_COLUMN]
    return merged


def _key(key: str, value: Any) -> str:
    return f"{key}: {_yaml(value)}"


def _flag(key: str, value: Any) -> str:
    name = key.replace("_", "-")
    if isinstance(value, bool):
        return f"--{'' if value else 'no-'}{name}"
    if key in ("missing_values", "pivot"):
        text = _yaml(value)
        words = [f"[{text}]" if text.startswith('"') else text]
    else:
        words = list(map(str, value if isinstance(value, list) else [value]))
    # After a space, a word such as -x would be taken for a flag.
    if any(re.match(r"-(?![\d.]+$)", word) for word in words):
        return " ".join(f"--{name}={shlex.quote(word)}" for word in words)
    return f"--{name} {shlex.join(words)}" if words != [","] else f"--{name} ','"


def _yaml(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{_yaml(key)}: {_yaml(its)}" for key, its in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        if len(value) == 1 and value != ["none"]:
            return "none" if value == [ONLY] else _yaml(value[0])
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, str):
        plain = re.fullmatch(r"(?!(?i:true|false|null)$)[^\W\d]\w*", value)
        return value if plain else json.dumps(value, ensure_ascii=False)
    return str(value).lower()
