"""A set of a file's lines, written as 12-735 or 1,3-."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Lines:
    # Each range's first and last line. The last is infinite if it runs to the end of the file.
    ranges: tuple[tuple[float, float], ...] = ((1, inf),)

    @classmethod
    def parse(cls, text: str) -> Self:
        ranges = []
        for part in text.split(","):
            found = re.fullmatch(r"([0-9]{1,12})(?: ?([-–]) ?([0-9]{1,12})?)?", part.strip())
            first = int(found[1]) if found else 0
            last = first if not found or not found[2] else float(found[3] or inf)
            if not 1 <= first <= last:
                raise ValueError(
                    f"found {text[:40]!r}; expected lines counted from 1, such as 12-735, "
                    "12- for all from there on, or 1,3-40"
                )
            ranges.append((first, last))
        return cls(tuple(sorted(ranges)))

    @classmethod
    def of(cls, lines: Iterable[int]) -> Self:
        ranges: list[tuple[float, float]] = []
        for line in sorted(lines):
            first = ranges.pop()[0] if ranges and ranges[-1][1] >= line - 1 else line
            ranges.append((first, line))
        return cls(tuple(ranges))

    @property
    def last(self) -> float:
        return max(last for _, last in self.ranges)

    def hold(self, lines: np.ndarray | int) -> np.ndarray:
        held = np.zeros(np.shape(lines), dtype=bool)
        for first, last in self.ranges:
            held |= (first <= lines) & (lines <= last)
        return held

    def without(self, lines: Iterable[int]) -> "Lines":
        ranges = self.ranges
        for line in lines:
            parts = [(a, min(b, line - 1)) for a, b in ranges]
            parts += [(max(a, line + 1), b) for a, b in ranges]
            ranges = tuple(sorted((a, b) for a, b in parts if a <= b))
        return Lines(ranges)

    def __str__(self) -> str:
        return ",".join(
            f"{a:.0f}" if a == b else f"{a:.0f}-" if b == inf else f"{a:.0f}-{b:.0f}"
            for a, b in self.ranges
        )
