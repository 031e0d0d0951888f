"""Which factors tell a simulation's estimates apart, and how to group and order them by those."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from pcalab.montecarlo import Estimate
from pcalab.sampling.setting import CHOICES, Setting
from pcalab.simulation.design import SIZES
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Row, Theory


class Point(NamedTuple):
    """An estimate, and where it stands."""

    setting: Setting
    estimate: Estimate
    theory: Theory | None = None
    component: int | None = None
    at: float | None = None
    # Its label, where several statistics stand together.
    statistic: str = ""
    # The range of single replicates.
    band: tuple[float, float] | None = None
    worked: int = 0

    @classmethod
    def of(cls, setting: Setting, row: Row, statistic: str = "") -> "Point":
        place = row.component, row.at, statistic
        return cls(setting, row.estimate, row.theory, *place, worked=row.replicates)

    def in_units(self, unit: float) -> "Point":
        estimate = Estimate(self.estimate.value / unit, self.estimate.error / unit)
        theory = self.theory and self.theory._replace(value=self.theory.value / unit)
        return self._replace(estimate=estimate, theory=theory)


def points_of(rows: Mapping[Setting, list[Row]], labels: Mapping[str, str]) -> list[Point]:
    """The rows of the statistics that `labels` names, one statistic after another."""
    return [
        Point.of(setting, row, label)
        for name, label in labels.items()
        for setting, its in rows.items()
        for row in its
        if row.name == name
    ]


class Rest(NamedTuple):
    """A choice such as the covariance, apart from the options that have a place of their own."""

    key: str
    without: frozenset[str]


T = TypeVar("T")
Item = TypeVar("Item", Setting, Point)
Factor = str | Rest
OF_POINTS = ("statistic", "component", "at")
# These mostly follow from the others, and then tell nothing apart.
MINOR = ("components", "engine", "replicates")


class Factors:
    def __init__(self, simulation: Simulation, settings: list[Setting]) -> None:
        self.settings, self._simulation = settings, simulation
        self._columns = {column.name: column for column in simulation.shown_columns}
        self._choices = [key for key in CHOICES if getattr(settings[0], key)]
        # One function at several values of its options is told by those alone; so are factors.
        self._by_options = [key for key in self._choices if self._is_one_family(key)]
        self._of_all: dict[tuple[str | None, ...], list[Factor]] = {}
        self._is_generated = bool(settings[0].generate)

    def value(self, item: Setting | Point, factor: Factor) -> Any:
        """None where it has none."""
        setting = item.setting if isinstance(item, Point) else item
        if isinstance(factor, Rest):
            kept = [name for name in self._options(factor.key) if name not in factor.without]
            return getattr(setting, factor.key).family, *(self.value(item, name) for name in kept)
        if column := self._columns.get(factor):
            value = column.value(setting)
        elif factor in OF_POINTS:
            return getattr(item, factor, None)
        elif factor == "true_eigenvalue":
            value = setting.true_eigenvalue(getattr(item, "component", None))
        else:
            value = getattr(getattr(setting, factor), "label", getattr(setting, factor))
        return None if value != value else value

    def owner(self, factor: Factor) -> str:
        """The key that it is part of, or its own name."""
        if isinstance(factor, Rest):
            return factor.key
        return getattr(self._columns.get(factor), "owner", "") or factor

    def is_numeric(self, name: str) -> bool:
        if column := self._columns.get(name):
            return column.type in (int, float)
        return name in ("component", "at", "true_eigenvalue", "replicates")

    def factors(
        self, x: str | None = None, placed: Sequence[str] = (), among: Sequence[Any] = ()
    ) -> list[Factor]:
        """What else there is to tell apart, beside x and the `placed` factors.

        Unrelated models always differ by a factor. A number that merely moves with x is none.
        """
        if not among:
            if (x, *placed) not in self._of_all:
                self._of_all[x, *placed] = self.factors(x, placed, self.settings)
            return self._of_all[x, *placed]
        items, along = among, [x] if x else []
        chosen: list[Factor] = list(placed)
        for key in self._choices:
            if key not in (x, *placed, *self._by_options):
                factor = self._rest(key, [*along, *placed], items)
                chosen += [factor] if self._count([factor], items) > 1 else []
        for name in self._candidates(items):
            if name in (x, *chosen) or self.owner(name) in (x, *placed):
                continue
            lines, split = (self._count([*chosen, *more], items) for more in ([], [name]))
            points, all_told = (self._count([*chosen, *along, *m], items) for m in ([], [name]))
            moves_with_x = points == all_told and (name in MINOR or split == all_told)
            if split > lines and not (moves_with_x and (self.is_numeric(name) or name in MINOR)):
                chosen.append(name)
        order = ["samples", *SIZES, *self._columns]
        return sorted(chosen[len(placed) :], key=lambda each: _place(each, order))

    def main_axis(self, items: Sequence[Any], never: Sequence[str] = ()) -> str | None:
        """The number with the longest sweep; of two as long, one that the config gives."""
        names = [*self._columns, "at", "component"]
        names.sort(key=lambda name: name in SIZES and name not in self._simulation.given)
        lengths = {}
        for name in (each for each in names if self.is_numeric(each) and each not in never):
            having = [each for each in items if self.value(each, name) is not None]
            if self._count([name], having) < 2:
                continue
            length = max(self._count([name], line) for line in self.lines(having, name))
            # The others would be drawn as level lines, which must not outnumber the sweep.
            lacking = [each for each in items if self.value(each, name) is None]
            owner = self.owner(name)
            others = self._count([owner], lacking) if owner in CHOICES else bool(lacking)
            lengths[name] = length if not others or length > others + 1 else 1
        best = max(lengths, key=lambda name: lengths[name], default=None)
        return best if best and lengths[best] > 1 else None

    def lines(self, items: Sequence[Item], x: str) -> list[list[Item]]:
        """Those that differ in x alone, in order of x."""
        return [self.ordered(line, [x]) for line in self.split(items, self.factors(x, among=items))]

    def sweeps(self, items: Sequence[Item], x: str) -> list[list[Item]]:
        return [line for line in self.lines(items, x) if self._count([x], line) > 1]

    def split(self, items: Sequence[Item], factors: Sequence[Factor]) -> list[list[Item]]:
        return grouped(items, lambda item: self.key(item, factors))

    def split_in_order(self, items: Sequence[Item], factors: Sequence[Factor]) -> list[list[Item]]:
        return self.split(self.ordered(items, factors), factors)

    def key(self, item: Setting | Point, factors: Sequence[Factor]) -> tuple[Any, ...]:
        return tuple(self.value(item, factor) for factor in factors)

    def ordered(self, items: Sequence[Item], factors: Sequence[Factor]) -> list[Item]:
        """Numbers by their size, and all else as it first comes."""
        ranks: list[dict[Any, float]] = []
        for factor in factors:
            values = list(dict.fromkeys(self.value(item, factor) for item in items))
            if isinstance(factor, str) and self.is_numeric(factor):
                values.sort(key=lambda value: (value is None, value))
            ranks.append({value: place for place, value in enumerate(values)})
        return sorted(items, key=lambda item: list(map(dict.get, ranks, self.key(item, factors))))

    def _is_one_family(self, key: str) -> bool:
        chosen = [getattr(each, key) for each in self.settings]
        first = getattr(chosen[0], "function", None) or chosen[0]
        has_options = getattr(first, "is_users", False) or getattr(first, "from_function", False)
        has_options = has_options or getattr(first, "form", "") == "factors"
        told = self._count(self._options(key), self.settings) == self._count([key], self.settings)
        return has_options and told and len({each.family for each in chosen}) == 1

    def _options(self, key: str) -> list[str]:
        return [name for name, column in self._columns.items() if column.owner == key]

    def _rest(self, key: str, placed: list[str], items: Sequence[Any]) -> Factor:
        if not (own := [name for name in self._options(key) if name in placed]):
            return key
        family = Rest(key, frozenset(self._options(key)))
        count = self._count([family, *own], items)
        moving = [
            name
            for name in self._options(key)
            if self.is_numeric(name) and count == self._count([family, *own, name], items)
            if count == self._count([family, name], items)
        ]
        return Rest(key, frozenset([*own, *moving]))

    def _candidates(self, items: Sequence[Any]) -> list[str]:
        plain = [
            name
            for name, column in self._columns.items()
            if name not in CHOICES or name not in self._choices
            if column.owner not in CHOICES or column.owner in self._by_options
            if name not in MINOR or self._is_generated or column.owner
        ]
        derived = [name for name in SIZES if name not in self._simulation.given]
        plain.sort(key=lambda n: (self.is_numeric(n), n in derived, self._count([n], items)))
        minor = [name for name in MINOR if name not in plain]
        counts_differ = self._simulation.has_several_counts
        return [
            *OF_POINTS,
            *plain,
            *(name for name in minor if name != "replicates" or counts_differ),
        ]

    def _count(self, factors: Sequence[Factor], items: Sequence[Any]) -> int:
        return len({self.key(item, factors) for item in items})


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def spread(items: Sequence[T], most: int) -> list[T]:
    """All of them, or `most` at even steps from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(place * (len(items) - 1) / (most - 1))] for place in range(most)]


def _place(factor: Factor, order: list[str]) -> int:
    name = factor.key if isinstance(factor, Rest) else factor
    return order.index(name) if name in order else len(order)
