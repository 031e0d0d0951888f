"""Which method leads in each setting, judged by the paired differences; and that in words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcalab import montecarlo
from pcalab.report import text
from pcalab.report.factors import Factor, grouped
from pcalab.report.results import Results
from pcalab.sampling.setting import Setting

# The chance that any method on the page is wrongly said to trail another.
CHANCE = 0.05
NAMED_WINNERS = 4

# From the best method down: the paired gap to it, if there is one, and over how many replicates.
Gaps = dict[Setting, tuple[montecarlo.Estimate | None, int]]


class Contest(NamedTuple):
    """The methods of one setting. `front` has the best, and those that it does not clearly beat."""

    entrants: list[Setting]
    front: list[Setting]
    all_equal: bool

    @property
    def leaders(self) -> tuple[str, ...]:
        return tuple(each.method.label for each in self.front if each.method)


@dataclass(frozen=True)
class Standings:
    results: Results
    contests: list[Contest]
    # Such as "mean loss", and "lowest".
    label: str
    way: str

    @classmethod
    def of(
        cls, results: Results, measure: str, label: str, higher: bool, squared: bool = False
    ) -> "Standings":
        rankings = []
        for group in results.groups:
            scores = {each: results.values(each, measure) ** (1 + squared) for each in group}
            scores = {s: v if higher else -v for s, v in scores.items() if np.isfinite(v).sum() > 1}
            if len(scores) > 1:
                rankings.append((list(scores), _gaps_to_the_best(scores)))
        sizes = [len(entrants) for entrants, _ in rankings]
        pairs = sum(size * (size - 1) // 2 for size in sizes)
        contests = [_contest(entrants, gaps, pairs) for entrants, gaps in rankings]
        few = max(sizes, default=0) == 2
        way = ("high" if higher else "low") + ("er" if few else "est")
        return cls(results, contests, label, way)

    @property
    def factors(self) -> list[Factor]:
        return self.results.grid.factors(placed=["method"])

    def __bool__(self) -> bool:
        return bool(self.contests)

    def __str__(self) -> str:
        contests, subject = self.contests, f"The {self.label} is {self.way}"
        if all(each.all_equal for each in contests):
            return f"The methods give the same {self.label}, to rounding."
        clear = grouped((each for each in contests if len(each.front) == 1), lambda c: c.leaders)
        clear.sort(key=len, reverse=True)
        parts = [f"with {won[0].leaders[0]}{self._where(won)}" for won in clear[:NAMED_WINNERS]]
        if others := [each for won in clear[NAMED_WINNERS:] for each in won]:
            parts.append(f"with others{self._where(others)}")
        close = [each for each in contests if len(each.front) > 1]
        if not parts:
            leaders = list(dict.fromkeys(name for each in close for name in each.leaders))
            if len(leaders) > min(NAMED_WINNERS, len(close[0].entrants) - 1):
                return f"In no setting does one method clearly have the {self.way} {self.label}."
            return f"{subject} with {' or '.join(leaders)}; the paired errors do not tell which."
        sentence = f"{subject} {_listed(parts, '; ')}."
        if not close:
            return sentence
        if len(clear) == 1 and all(clear[0][0].leaders[0] in each.leaders for each in close):
            return f"{sentence} Elsewhere it is level with another, within the paired errors."
        return f"{sentence} Elsewhere it is too close to call."

    def _where(self, some: list[Contest]) -> str:
        grid, total = self.results.grid, len(self.contests)
        if len(some) == total:
            return (
                ""
                if total == 1
                else " in both settings"
                if total == 2
                else f" in all {total:,} settings"
            )
        inside = [each.entrants[0] for each in some]
        outside = {each.entrants[0] for each in self.contests} - set(inside)
        for factor in self.factors:
            levels = grid.split_in_order(inside, [factor])
            apart = not {grid.value(s, factor) for s in inside} & {
                grid.value(s, factor) for s in outside
            }
            if apart and len(levels) <= 4:
                first, *more = (each[0] for each in levels)
                numeric = isinstance(factor, str) and grid.is_numeric(factor)
                named = grid.describe(first, [factor])
                short = numeric and "=" in named
                words = [
                    grid.written(s, factor) if short else grid.describe(s, [factor]) for s in more
                ]
                return f" {'at' if short else 'for'} {_listed([named, *words])}"
        if len(some) == 1:
            return f" at {grid.describe(inside[0], self.factors)}"
        shared = [each for each in self.factors if len(grid.split(inside, [each])) == 1]
        common = f" (all with {grid.describe(inside[0], shared)})" if shared else ""
        return f" in {len(some):,} of the {total:,} settings{common}"


def _gaps_to_the_best(scores: dict[Setting, np.ndarray]) -> Gaps:
    # A method that fails on the hard samples must not lead for that.
    shared = np.isfinite(list(scores.values())).all(axis=0)
    means = {
        setting: np.mean(its[shared]) if shared.sum() > 1 else np.nanmean(its)
        for setting, its in scores.items()
    }
    order = sorted(scores, key=lambda setting: -means[setting])
    best, gaps = scores[order[0]], {}
    for setting in order:
        both = np.isfinite(best + scores[setting])
        count = int(both.sum())
        gap = montecarlo.paired_difference(best[both], scores[setting][both]) if count > 1 else None
        gaps[setting] = gap, count
    return gaps


def _contest(entrants: list[Setting], gaps: Gaps, pairs: int) -> Contest:
    front = [
        setting
        for setting, (gap, count) in gaps.items()
        if not gap or gap.value <= gap.error * montecarlo.chance_bound(pairs, count, CHANCE)
    ]
    return Contest(entrants, front, all(gap == (0, 0) for gap, _ in gaps.values()))


def gains(results: Results, measure: str, label: str) -> str:
    """The range of the paired differences from the first method, unless they are all 0."""
    grid = results.grid
    points = [
        each for each in results.points(f"{measure}_difference") if (each.component or 1) == 1
    ]
    points.sort(key=lambda each: each.estimate.value)
    if not any(each.estimate.value for each in points):
        return ""
    factors = grid.factors(among=points)
    if len(results.groups[0]) > 2 and len({each.setting.method for each in points}) == 1:
        factors = [*factors, "method"]
    ends = [
        "+" * (each.estimate.value > 0)
        + text.with_error(each.estimate)
        + (f" ({grid.describe(each, factors)})" if factors else "")
        for each in ([points[0], points[-1]] if len(points) > 1 else points)
    ]
    change = f"from {ends[0]} to {ends[1]}" if len(ends) > 1 else ends[0]
    baseline = results.simulation.labels["method"][0]
    return f"Against {baseline} on the same samples, the change in {label} is {change}."


def _listed(words: "list[str] | tuple[str, ...]", between: str = ", ") -> str:
    last = " and " if between == ", " else f"{between}and "
    return words[0] if len(words) == 1 else f"{between.join(words[:-1])}{last}{words[-1]}"
