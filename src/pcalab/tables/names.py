"""Finds the columns that a user names, outright or by pattern."""

import fnmatch
import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches


def find_name(wanted: str, names: list[str]) -> int | None:
    """The place of a name, in its own letter case or else in any."""
    if wanted in names:
        return names.index(wanted)
    folded = wanted.casefold()
    return next((place for place, name in enumerate(names) if name.casefold() == folded), None)


def matching(patterns: Sequence[str], names: list[str]) -> dict[int, bool]:
    """The places that the patterns match, in their order, and whether each was named outright."""
    found: dict[int, bool] = {}
    places = {name: place for place, name in enumerate(names)} if patterns else {}
    for pattern in _separate(patterns, names):
        place = places[pattern] if pattern in places else find_name(pattern, names)
        if place is not None:
            found[place] = True
            continue
        matches = re.compile(fnmatch.translate(pattern), re.IGNORECASE).match
        for place in (place for place, name in enumerate(names) if matches(name)):
            found.setdefault(place, False)
    return found


def check_patterns(key: str, patterns: Sequence[str], names: list[str]) -> None:
    for pattern in unmatched(_separate(patterns, names), names):
        raise ValueError(f"{key}: {no_such_column(pattern, names)}")


def no_such_column(wanted: str, names: list[str]) -> str:
    if close := get_close_matches(wanted, names[:20_000], n=1):
        return f"found no column {wanted!r}; did you mean {close[0]!r}?"
    listed = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
    return f"found no column {wanted!r}; there are: {listed}"


def _separate(patterns: Sequence[str], names: list[str]) -> list[str]:
    """`a, b` typed without brackets is two names, unless a column is called so."""
    parts = []
    for pattern in patterns:
        whole = "," not in pattern or find_name(pattern, names) is not None
        parts += (
            [pattern] if whole else [part.strip() for part in pattern.split(",") if part.strip()]
        )
    return parts


def unmatched(patterns: Sequence[str], names: list[str]) -> list[str]:
    """The patterns of which some part matches no name."""
    known = set(names) if patterns else set()
    return [
        pattern
        for pattern in patterns
        if not all(part in known or matching([part], names) for part in _separate([pattern], names))
    ]


def distinct(names: list[str], stem: str) -> list[str]:
    """Numbers the names that are blank, and those that repeat."""
    if len(taken := set(names)) == len(names) and "" not in taken:
        return names
    seen: Counter[str] = Counter()
    result = []
    for place, name in enumerate(names, 1):
        name = new = name or f"{stem}{place}"
        seen[name] += 1
        while seen[name] > 1 and (new := f"{name} ({seen[name]})") in taken:
            seen[name] += 1
        result.append(new)
    return result
