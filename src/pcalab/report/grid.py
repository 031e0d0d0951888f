"""A simulation's grid in words: the names of its factors, and of their levels."""

from collections.abc import Iterable, Sequence
from typing import Any

from pcalab.report import wording
from pcalab.report.factors import Factor, Factors, Item, Point, Rest
from pcalab.sampling.setting import CHOICES, Setting
from pcalab.simulation.design import SIZES
from pcalab.simulation.simulation import Simulation


class Grid(Factors):
    def __init__(self, simulation: Simulation, settings: list[Setting]) -> None:
        super().__init__(simulation, settings)
        self._digits: dict[str, int] = {}

    def groups(self, items: Sequence[Item], x: str) -> dict[str, list[Item]]:
        """The `lines` along x, by their names."""
        factors = self.factors(x, among=items)
        return {self.describe(line[0], factors): line for line in self.lines(items, x)}

    def describe(self, item: Setting | Point, factors: Iterable[Factor] | None = None) -> str:
        """By default: its size, and whatever else varies in the grid."""
        if factors is None:
            sizes = [name for name in SIZES[:2] if name in self._columns]
            factors = sizes + [name for name in self.factors() if name not in SIZES]
        return ", ".join(filter(None, (self._phrase(item, factor) for factor in factors)))

    def levels(self, items: Sequence[Any], factor: Factor) -> list[str]:
        return list(dict.fromkeys(self._phrase(item, factor) for item in items))

    def parameters(self) -> dict[str, list[str]]:
        """The values of the user's own, and of the options that stand for their functions."""
        names = dict.fromkeys(name for each in self.settings for name in each.parameters)
        names |= dict.fromkeys(name for key in self._by_options for name in self._options(key))
        return {
            name: list(dict.fromkeys(self.written(each, name) for each in self.settings))
            for name in names
        }

    def choices(self, settings: list[Setting], key: str) -> list[str]:
        """The levels of the covariance, say; or the name alone, if `parameters` has the rest."""
        if key in self._by_options and self._options(key):
            return [wording.choice(getattr(settings[0], key), whole=False)]
        return self.levels(settings, key)

    def written(self, item: Setting | Point, factor: Factor) -> str:
        """Its value, for under a heading that names the factor."""
        if isinstance(factor, Rest) or factor in self._choices:
            return self._phrase(item, factor)
        return wording.written(self.value(item, factor), self._digits_for(factor))

    def axis_label(self, factor: Factor) -> str:
        return self._names(factor)[0]

    def heading(self, factor: Factor) -> str:
        return self._names(factor)[1]

    def table_factors(self) -> tuple[list[Factor] | None, list[Factor]]:
        """What names each row of a table, and what names each group of rows."""
        sizes: list[Factor] = [
            name for name in self.factors() if self.owner(name) in (*SIZES, "method")
        ]
        others = [name for name in self.factors() if name not in sizes]
        return (sizes, others) if sizes else (others or None, [])

    def _names(self, factor: Factor) -> tuple[str, str]:
        name = factor.key if isinstance(factor, Rest) else factor
        if name == "dimension" and self.settings[0].samples == 1 and not self._is_generated:
            return "Dimension d", "d"
        return (name.replace("_", " "),) * 2 if self._is_users(name) else wording.names(name)

    def _is_users(self, name: str) -> bool:
        """Whether a user chose the name, so that it need not mean what ours does."""
        column = self._columns.get(name)
        if not column or name in (*SIZES, *CHOICES, "standardize", "center"):
            return False
        return self._is_generated or column.owner in ("method", "measure")

    def _phrase(self, item: Setting | Point, factor: Factor) -> str:
        setting = item.setting if isinstance(item, Point) else item
        if isinstance(factor, Rest):
            chosen = getattr(setting, factor.key)
            if not self.describe(item, factor.without):
                return wording.choice(chosen)
            kept = [name for name in self._options(factor.key) if name not in factor.without]
            options = self.describe(item, kept)
            return wording.choice(chosen, whole=False) + (f" ({options})" if options else "")
        if factor in self._choices:
            return wording.choice(getattr(setting, factor))
        value = self.value(item, factor)
        if (value is None and not self._is_null(setting, factor)) or factor == "statistic":
            return value or ""
        ours, text = "" if self._is_users(factor) else factor, self.written(item, factor)
        if (ours, value) in wording.PHRASES:
            return wording.PHRASES[ours, value]
        if ours in wording.PATTERNS:
            return wording.PATTERNS[ours].format(text)
        # With no-break spaces, so that a title wraps between factors.
        return f"{self.heading(factor)}\xa0=\xa0{text}"

    def _is_null(self, setting: Setting, name: str) -> bool:
        """Whether the config gives it the value null, as against not giving it."""
        column = self._columns.get(name)
        chosen = getattr(setting, column.owner, None) if column and column.owner else None
        given = chosen.options if chosen else setting.parameters
        return (column.option or name) in given if column else False

    def _digits_for(self, name: str) -> int:
        """Enough to tell its values apart."""
        if name not in self._digits:
            values = (
                {self.value(each, name) for each in self.settings} if name in self._columns else ()
            )
            fewest = 4 if values else 12
            self._digits[name] = next(
                (
                    d
                    for d in range(fewest, 17)
                    if len({wording.written(v, d) for v in values}) == len(values)
                ),
                17,
            )
        return self._digits[name]
