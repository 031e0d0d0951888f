"""One replicate's data, and the values that follow from it, each computed when first named."""

import pickle
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from math import sqrt
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pcalab.core.fit import leading_components, principal_variances, signed
from pcalab.core.inputs import NoVariationError, as_table
from pcalab.sampling.functions import Call, Unprovided, Unusable, described
from pcalab.sampling.setting import MAX_WHOLE_MATRIX, Setting
from pcalab.sampling.streams import stream

T = TypeVar("T")

MAX_TRUE_COVARIANCE = 10_000
# What a function may name of a sample. The first three need its rows, and so the dense engine.
ROW_VALUES = ("X", "X_new", "directions")
VALUES = (*ROW_VALUES, "eigenvalues", "overlaps", "truth")


class Fit(NamedTuple):
    """The k leading components, and the (k, k) cosines of true direction i with their j-th."""

    directions: np.ndarray | None
    variances: np.ndarray
    cosines: np.ndarray


class Truth(Mapping[str, np.ndarray]):
    """Read as `truth.covariance` or `truth["covariance"]`. All replicates share it, read-only."""

    NAMES = ("covariance", "eigenvalues", "directions")

    def __init__(self, setting: Setting) -> None:
        self._setting = setting

    @cached_property
    def covariance(self) -> np.ndarray:
        if self._setting.dimension > MAX_TRUE_COVARIANCE:
            raise Unprovided(
                f"truth.covariance is given for up to {MAX_TRUE_COVARIANCE:,} variables; use "
                "truth.eigenvalues and truth.directions"
            )
        return _read_only(self._setting.truth.matrix())

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        spectrum = self._setting.spectrum
        return _read_only(spectrum.levels.repeat(spectrum.counts))

    @cached_property
    def directions(self) -> np.ndarray:
        """All p of them where that is affordable, else those that are followed."""
        p = self._setting.dimension
        whole = p <= MAX_WHOLE_MATRIX
        return _read_only(self._setting.truth.directions(p)) if whole else self.followed

    @cached_property
    def followed(self) -> np.ndarray:
        return _read_only(self._setting.truth.directions(max(1, self._setting.components)))

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self.NAMES:
            raise KeyError(f"{name}; truth has {', '.join(self.NAMES)}")
        return getattr(self, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.NAMES)

    def __len__(self) -> int:
        return len(self.NAMES)

    def __deepcopy__(self, _: Any) -> "Truth":
        return self


truth_of = lru_cache(maxsize=2)(Truth)


class once(cached_property[T]):
    """In Python 3.11, `cached_property` has one lock for all objects, where threads queue."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        value = instance.__dict__[self.attrname] = self.func(instance)
        return value


class Sample(dict[str, Any]):
    """The dense engine's: rows drawn from the setting, through the PCA core."""

    def __init__(self, setting: Setting, truth: Truth, key: str) -> None:
        self.setting, self.true, self.key = setting, truth, key
        self._scale: np.ndarray | None = None

    def __missing__(self, name: str) -> Any:
        self[name] = value = getattr(self, f"_{name}")()
        return value

    def start(self) -> None:
        """Draws it, so that a failure in drawing is told from one in what follows."""
        self["X"]

    @once
    def spectrum(self) -> np.ndarray:
        """As many eigenvalues as the rank allows, descending; those of rounding size are 0."""
        n, p = self._rows.shape
        try:
            values = principal_variances(self._rows)
        except NoVariationError:
            return np.zeros(min(n - 1, p))
        values[values <= (10 * max(min(n, 10**6), p) * _EPSILON) ** 2 * values[0]] = 0
        return values

    @once
    def fit(self) -> Fit:
        return self.fitted(self._rows, self.true.followed)

    def fitted(self, rows: np.ndarray, truth: np.ndarray) -> Fit:
        try:
            directions, variances = leading_components(rows, truth.shape[1])
        except NoVariationError:
            # A few rows of ±1 can all be equal; then any direction is as good as another.
            directions = np.linalg.qr(stream(f"{self.key} any").standard_normal(truth.shape))[0]
            variances = np.zeros(truth.shape[1])
        return Fit(directions, variances, truth.T @ directions)

    @once
    def _rows(self) -> np.ndarray:
        return as_if_centred(self["X"], self.setting.center)

    def _X(self) -> np.ndarray:
        return self._scaled(self.setting.draw(stream(self.key), self.setting.samples))

    def _X_new(self) -> np.ndarray:
        self.start()
        return self._scaled(self.setting.draw(stream(f"{self.key} new"), self.setting.samples))

    def _truth(self) -> Truth:
        return self.true

    def _eigenvalues(self) -> np.ndarray:
        spectrum = self.spectrum
        return spectrum if spectrum[-1] else spectrum[spectrum > 0]

    def _directions(self) -> np.ndarray:
        return signed(leading_components(self._rows, max(1, len(self["eigenvalues"])))[0])

    def _overlaps(self) -> np.ndarray:
        return np.minimum(self.fit.cosines.diagonal() ** 2, 1)

    def _scaled(self, rows: np.ndarray) -> np.ndarray:
        """New rows are scaled as the first ones were. A constant column stays as it is."""
        if not self.setting.standardize:
            return rows
        if self._scale is None:
            known_mean = not self.setting.center
            spread = np.sqrt(np.mean(rows**2, axis=0)) if known_mean else rows.std(axis=0, ddof=1)
            self._scale = np.where(spread > 2 * _EPSILON * np.abs(rows[0]), spread, 1)
        return rows / self._scale


class Generated(Sample):
    """From a user's `generate`."""

    def __init__(self, setting: Setting, truth: Truth, key: str, generate: Call) -> None:
        super().__init__(setting, truth, key)
        self._generate = generate

    def start(self) -> None:
        self.update(self._generated(self.key))

    @once
    def _rows(self) -> np.ndarray:
        return as_if_centred(self._table(self["X"]), self.setting.center)

    @once
    def checksum(self) -> float:
        """To see that it is the same when it is generated again, for a further method."""
        rows = self["X"]
        is_numeric = isinstance(rows, np.ndarray) and rows.dtype.kind in "fiu"
        return float(rows.sum()) if is_numeric else np.nan

    def _generated(self, key: str) -> dict[str, Any]:
        returned = self._generate({}, key)
        values = dict(returned) if isinstance(returned, dict) else {"X": returned}
        if values.get("X") is None or isinstance(returned, tuple):
            found = (
                f"the keys {list(values)}" if isinstance(returned, dict) else described(returned)
            )
            raise Unusable(f'expected X, or a dict such as {{"X": X, "truth": truth}}; got {found}')
        if reserved := values.keys() & {"rng", "estimate"}:
            raise Unusable(f"the name {reserved.pop()!r} is taken; return it under another")
        for name in values.keys() & self.setting.parameters.keys():
            if not np.array_equal(values[name], self.setting.parameters[name]):
                raise Unprovided(
                    f"it returns {name!r}, with another value than the parameter of that name; "
                    "return it under another"
                )
        if self.setting.standardize:
            for name in [name for name in ("X", "X_new") if name in values]:
                values[name] = self._scaled(self._table(values[name]))
        return values

    def _table(self, rows: Any) -> np.ndarray:
        if np.ndim(rows) != 2 or len(rows) < 2:
            raise Unusable(f"PCA needs X to be a table of 2 or more rows; got {described(rows)}")
        return as_table(rows, "X")[0]

    def _X_new(self) -> Any:
        again = self._generated(f"{self.key} new")
        if pickle.dumps(again.get("truth")) != pickle.dumps(self.get("truth")):
            raise Unprovided(
                "X_new cannot be drawn, as generate gives another truth on each call; return "
                "X_new from generate, beside X"
            )
        return again["X"]

    def _overlaps(self) -> np.ndarray:
        truth = self.get("truth")
        given = truth.get("directions") if isinstance(truth, Mapping) else None
        if given is None or len(given) != self._rows.shape[1]:
            raise Unprovided(
                'overlaps need generate to return {"X": X, "truth": {"directions": V}}, with a '
                "direction in each column of V"
            )
        n, p = self._rows.shape
        columns = np.reshape(given, (p, -1))[:, : min(n - 1, p)]
        columns = columns / np.linalg.norm(columns, axis=0)
        return np.minimum(self.fitted(self._rows, columns).cosines.diagonal() ** 2, 1)


_EPSILON = np.finfo(float).eps


def as_if_centred(rows: np.ndarray, center: bool) -> np.ndarray:
    """Rows whose sample covariance is that of `rows` or, about a known mean of 0, is XᵀX/n.

    For the latter one row is added, which puts back just what taking off the mean removes.
    """
    return rows if center else np.vstack([rows, -rows.sum(axis=0) / (1 + sqrt(len(rows) + 1))])


def _read_only(values: np.ndarray) -> np.ndarray:
    values = values.view()
    values.flags.writeable = False
    return values
