"""A population's eigenvalues."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Distinct eigenvalues, descending, and how often each occurs: a million ones cost nothing."""

    levels: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, rest: float = 0.0, rest_count: int = 0) -> Self:
        """`values`, and `rest_count` more eigenvalues equal to `rest`."""
        levels, places = np.unique(np.append(values, rest), return_inverse=True)
        counts = np.bincount(places, np.append(np.ones(len(values)), rest_count)).astype(int)
        return cls(levels[counts > 0][::-1], counts[counts > 0][::-1])

    @property
    def dimension(self) -> int:
        return int(self.counts.sum())

    @property
    def rank(self) -> int:
        return int(self.counts[self.levels > 0].sum())

    @property
    def is_white(self) -> bool:
        return len(self.levels) == 1

    @property
    def noise(self) -> float | None:
        """The noise variance, if this is white noise, alone or under a few spikes."""
        p = self.dimension
        spiked = p >= 20 and self.counts[-1] >= 0.9 * p and self.levels[-1] > 0
        return float(self.levels[-1]) if self.is_white or spiked else None

    def trace(self, power: int = 1) -> float:
        return float(self.counts @ self.levels**power)

    def level_of(self, components: int | np.ndarray) -> np.ndarray:
        """The index into `levels` of each component, counted from 1."""
        return np.searchsorted(np.cumsum(self.counts), components)

    def eigenvalue(self, component: int) -> float:
        return float(self.levels[self.level_of(component)])

    def multiplicity(self, component: int) -> int:
        return int(self.counts[self.level_of(component)])

    def has_gap_after(self, component: int) -> bool:
        return bool(self.level_of(component) != self.level_of(component + 1))
