"""A covariance as the user names it, before it has a dimension."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

import numpy as np

from pcalab.sampling.autoregressive import AutoregressivePopulation
from pcalab.sampling.populations import CosinePopulation, MatrixPopulation, Population

MAX_DISTINCT_EIGENVALUES = 2_000_000


@dataclass(frozen=True)
class Covariance:
    """`form` is a config key; `key` identifies the numbers, however they were written."""

    form: str
    key: str
    label: str
    values: np.ndarray = field(compare=False, repr=False)
    support: int | None = None

    @classmethod
    def of(
        cls, form: str, value: Any = (), support: int | None = None, file: str | None = None
    ) -> Self:
        values = np.array(value, dtype=float) + 0.0  # adding zero turns −0 into 0
        if values.ndim == 1:
            values = np.sort(values)[::-1]
        content = f"{form} {support} ".encode() + values.astype("<f8").tobytes()
        key = hashlib.sha256(content).hexdigest()
        if file:
            label = f"file: {file}"
        elif form == "identity":
            label = form
        elif values.size > 9:
            label = f"{form}: {' × '.join(map(str, values.shape))} values #{key[:6]}"
        else:
            label = f"{form}: {_written(values)}"
        return cls(form, key, label + (f", support: {support}" if support else ""), values, support)

    @property
    def spikes(self) -> np.ndarray | None:
        """The spikes over unit noise (none for the identity), or None for any other form."""
        return self.values if self.form in ("identity", "spikes") else None

    @property
    def fixed_dimension(self) -> int | None:
        return len(self.values) if self.form in ("eigenvalues", "matrix") else None

    def check_dimension(self, p: int) -> None:
        if self.fixed_dimension not in (None, p):
            raise ValueError(
                f"dimension: found {p}, but covariance {{{self.label}}} has "
                f"{self.fixed_dimension} variables; use that, or leave dimension out"
            )
        if self.form in ("ar1", "power_law") and p > MAX_DISTINCT_EIGENVALUES:
            raise ValueError(
                f"dimension: found {p:,}, but {self.form} allows at most "
                f"{MAX_DISTINCT_EIGENVALUES:,}"
            )
        needed = self.support or (len(self.values) if self.form == "spikes" else 1)
        if p < needed:
            raise ValueError(
                f"dimension: found {p}, but covariance {{{self.label}}} needs at least {needed}"
            )
        if self.form == "equicorrelation" and 1 + (p - 1) * self.values < 0:
            raise ValueError(
                f"covariance.equicorrelation: found {self.values}, but in {p} dimensions it must "
                f"be at least {-1 / (p - 1):.4g}"
            )

    def population(self, p: int) -> Population:
        return _population(self, p)


@lru_cache(maxsize=2)
def _population(covariance: Covariance, p: int) -> Population:
    values = covariance.values
    match covariance.form:
        case "matrix":
            return MatrixPopulation(values)
        case "ar1":
            return AutoregressivePopulation(p, float(values))
        case "equicorrelation":
            return CosinePopulation(p, np.array([1 + (p - 1) * values]), rest=1 - float(values))
        case "power_law":
            return CosinePopulation(p, np.arange(1, p + 1) ** -float(values))
    return CosinePopulation(p, values, support=covariance.support)


def _written(values: np.ndarray) -> str:
    return f"[{', '.join(map(_written, values))}]" if values.ndim else f"{values:.12g}"
