"""A covariance as the user names it, before it has a dimension."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from pcalab.sampling import bases
from pcalab.sampling.autoregressive import AutoregressivePopulation
from pcalab.sampling.populations import EigenPopulation, MatrixPopulation, Population

MAX_DISTINCT_EIGENVALUES = 2_000_000
# The forms that give eigenvalues alone, and so take `directions`.
WITH_DIRECTIONS = ("spikes", "eigenvalues", "power_law")
# Up to this dimension, all p random directions are drawn and held as a matrix.
WHOLE_RANDOM_BASIS = 256


class Directions(NamedTuple):
    """`random`, which has a number, `cosine`, `axes`, or a `file` with its columns."""

    form: str = "random"
    label: str = "random"
    number: int = 0
    columns: np.ndarray | None = None

    @property
    def key(self) -> str:
        return f"{self.form} {self.number} {'' if self.columns is None else _digest(self.columns)}"


RANDOM = Directions()


@dataclass(frozen=True)
class Covariance:
    """`form` is a config key. Covariances of one `family` differ in their `options` alone."""

    form: str
    digest: str
    label: str
    family: str = field(compare=False)
    options: dict[str, Any] = field(compare=False)
    values: np.ndarray = field(compare=False, repr=False)
    support: int | None = None
    directions: Directions = field(default=RANDOM, compare=False, repr=False)
    # With the dimension, it fixes random directions.
    seed: int = 0
    from_function: bool = False

    @classmethod
    def of(
        cls,
        form: str,
        value: Any = (),
        support: int | None = None,
        directions: Directions = RANDOM,
        label: str = "",
    ) -> Self:
        """The value of `factors` is their number and their loading; that of `table`, its rows."""
        values = np.array(value, dtype=float) + 0.0  # adding zero turns −0 into 0
        if form in ("spikes", "eigenvalues"):
            values = np.sort(values)[::-1]
        digest = _digest(values, f"{form} {support} {directions.key}")
        options = _options(form, values)
        label = label or _label(form, values)
        family = f"{form} {len(options)}" if options else label
        if support:
            label, options["support"] = f"{label}, support: {support}", support
        if form in WITH_DIRECTIONS:
            options["directions"] = directions.label
            label += "" if directions.key == RANDOM.key else f", directions: {directions.label}"
        return cls(form, digest, label, family, options, values, support, directions)

    @property
    def key(self) -> str:
        return self.digest

    @property
    def spikes(self) -> np.ndarray | None:
        """The spikes over unit noise (none for the identity), or None for any other form."""
        return self.values if self.form in ("identity", "spikes") else None

    @property
    def takes_directions(self) -> bool:
        return self.form in WITH_DIRECTIONS

    @property
    def planted(self) -> int:
        """The number of its spikes or factors."""
        if self.form == "factors":
            return int(self.values[0])
        return len(self.values) if self.form == "spikes" else 0

    @property
    def fixed_dimension(self) -> int | None:
        if self.form in ("eigenvalues", "matrix", "table"):
            return self.values.shape[-1]
        columns = self.directions.columns
        return None if columns is None else len(columns)

    def check_dimension(self, p: int) -> None:
        found = f"dimension: found {p:,}, but covariance {{{self.label}}}"
        if self.fixed_dimension not in (None, p):
            raise ValueError(
                f"{found} has {self.fixed_dimension} variables; use that, or leave dimension out"
            )
        if self.form in ("ar1", "power_law") and p > MAX_DISTINCT_EIGENVALUES:
            raise ValueError(f"{found} allows at most {MAX_DISTINCT_EIGENVALUES:,}")
        needed = self.support or (len(self.values) if self.form == "spikes" else 1)
        if p < needed:
            raise ValueError(f"{found} needs at least {needed}")
        if self.form == "factors" and (p % self.values[0] or p < 2 * self.values[0]):
            raise ValueError(
                f"{found} needs equal groups of 2 or more variables; use a multiple of "
                f"{self.values[0]:g}"
            )
        if self.form == "equicorrelation" and 1 + (p - 1) * self.values < 0:
            raise ValueError(
                f"covariance.equicorrelation: found {self.values}, but in {p} dimensions it must "
                f"be at least {-1 / (p - 1):.4g}"
            )
        if (columns := self.directions.columns) is not None:
            needed = len(self.values) if self.form == "spikes" else p
            if len(columns) != p or columns.shape[1] < needed:
                raise ValueError(
                    f"covariance.directions: {self.directions.label} has {columns.shape[1]} "
                    f"directions of {len(columns)} variables; {needed} of {p} are needed"
                )

    def population(self, p: int) -> Population:
        return _population(self, p)


@lru_cache(maxsize=2)
def _population(covariance: Covariance, p: int) -> Population:
    values = covariance.values
    match covariance.form:
        case "matrix":
            return MatrixPopulation(values)
        case "table":
            return MatrixPopulation(np.atleast_2d(np.cov(values, rowvar=False)))
        case "ar1":
            return AutoregressivePopulation(p, float(values))
        case "equicorrelation":
            first = np.array([1 + (p - 1) * values])
            return EigenPopulation(p, bases.Cosines(p), first, rest=1 - float(values))
        case "factors":
            count, shared = int(values[0]), values[1] ** 2
            groups = bases.Uniform(p, "factors", np.eye(count).repeat(p // count, axis=0))
            leading = np.full(count, 1 + (p // count - 1) * shared)
            return EigenPopulation(p, groups, leading, rest=1 - shared)
        case "power_law":
            values = np.arange(1, p + 1) ** -float(values)
    return EigenPopulation(p, _basis(covariance, covariance.support or p), values)


def _basis(covariance: Covariance, size: int) -> bases.Basis:
    directions = covariance.directions
    if directions.form == "axes" or covariance.form == "identity":
        return bases.Axes(size)
    if directions.form == "cosine":
        return bases.Cosines(size)
    key = f"directions {covariance.seed} {directions.number} {size}"
    if covariance.form == "spikes" or size <= WHOLE_RANDOM_BASIS or directions.form == "file":
        return bases.Uniform(size, key, directions.columns)
    return bases.Scrambled(size, key)


def _options(form: str, values: np.ndarray) -> dict[str, Any]:
    if form == "factors":
        return {"factors": int(values[0]), "loading": float(values[1])}
    if form in ("spikes", "eigenvalues") and len(values) <= 100:
        return {f"{form[:-1]}_{k}": value for k, value in enumerate(values.tolist(), 1)}
    return {} if values.ndim else {form: float(values)}


def _label(form: str, values: np.ndarray) -> str:
    if form == "identity":
        return form
    if form == "factors":
        return f"factors: {values[0]:g}, loading: {_written(values[1])}"
    if values.size > 9:
        return f"{form}: {' × '.join(map(str, values.shape))} values #{_digest(values)[:6]}"
    return f"{form}: {_written(values)}"


def _written(values: np.ndarray) -> str:
    return f"[{', '.join(map(_written, values))}]" if values.ndim else f"{values:.12g}"


def _digest(values: np.ndarray, words: str = "") -> str:
    content = f"{words} {values.shape} ".encode() + values.astype("<f8").tobytes()
    return hashlib.sha256(content).hexdigest()
