"""A setting's draws under the names of their measures."""

from dataclasses import dataclass, field

import numpy as np

from pcalab.sampling.setting import Setting
from pcalab.simulation import draws as kept
from pcalab.simulation.draws import Draws
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Values


@dataclass
class Measures:
    """Of the replicates that worked: (R,), or (R, k) by component. NaN where one gave none."""

    # Which of the setting's replicates those are, unless it is all.
    worked: np.ndarray | None
    count: int
    own: Draws
    users: Draws
    _values: dict[tuple[str, int], Values] = field(default_factory=dict)

    @classmethod
    def of(cls, simulation: Simulation, setting: Setting, draws: Draws) -> "Measures":
        lost = draws.get(kept.LOST)
        worked = ~lost if lost is not None and lost.any() else None
        own, users = {}, {}
        for key, values in draws.items():
            if key.startswith("!") and not key.startswith((kept.NAMED, kept.UNNAMED)):
                continue
            values = values if worked is None else values[worked[: len(values)]]
            if not key.startswith("!"):
                own[key] = values
                continue
            name = key.partition(" ")[2]
            name = setting.functions[name].label if key.startswith(kept.UNNAMED) else name
            if name in users:
                raise ValueError(f"measure: two are called {name!r}; give one another name:")
            users[name] = kept.widened(values, 1) if values.shape[1:] == (0,) else values
        own = simulation.experiment.derive(setting, own) if own else {}
        columns = [each.name for each in simulation.columns]
        if taken := users.keys() & {
            *own,
            *columns,
            "engine",
            "replicate",
            "replicates",
            "component",
        }:
            raise ValueError(
                f"measure: the name {taken.pop()!r} is taken by a column of the results; rename it"
            )
        return cls(worked, setting.replicates if worked is None else int(worked.sum()), own, users)

    def __contains__(self, name: str) -> bool:
        return name in self.own or name in self.users

    def __getitem__(self, name: str) -> np.ndarray:
        return self.own[name] if name in self.own else self.users[name]

    def width(self, name: str) -> int:
        """The number of components, or 0 for a measure of the whole sample."""
        return self[name].shape[1] if self[name].ndim == 2 else 0

    def column(self, name: str, component: int) -> np.ndarray:
        if component > max(1, self.width(name)):
            return np.full(self.count, np.nan)
        return self[name][:, component - 1] if self.width(name) else self[name]

    def values(self, name: str, component: int) -> Values:
        if (name, component) not in self._values:
            found = Values(self.column(name, component))
            if self.count and np.isnan(found.extremes[0]):
                found = Values(found.array[~np.isnan(found.array)])
            self._values[name, component] = found
        return self._values[name, component]

    def with_failures(self, name: str, component: int) -> np.ndarray:
        """A value for every replicate, so that two methods' line up."""
        if self.worked is None:
            return self.column(name, component)
        whole = np.full(len(self.worked), np.nan)
        whole[self.worked] = self.column(name, component)
        return whole
