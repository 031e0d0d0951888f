"""The one model of a Monte-Carlo experiment. Each kind, `custom` among them, is an instance."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pcalab.sampling.engines import engine_of
from pcalab.sampling.functions import Function
from pcalab.sampling.sample import Sample
from pcalab.sampling.setting import Setting
from pcalab.simulation.draws import Draws

if TYPE_CHECKING:
    from pcalab.config.simulation import SimulationConfig
    from pcalab.simulation.statistics import Statistic

SAMPLE_COLUMNS = ("samples", "dimension", "aspect_ratio", "covariance", "distribution")


class Cost(NamedTuple):
    """Of one replicate by a shortcut. It sizes the blocks, so changing it changes the draws."""

    seconds: float
    # Roughly how many numbers it holds in memory.
    cells: int
    # The sizes of block that pay.
    least: int = 1
    most: int = 2**14


class Shortcut(NamedTuple):
    """A vectorised route to a whole block, for settings that call no code of a user's."""

    # None where it does not apply.
    cost: Callable[[Setting], Cost | None]
    # From a stream, the number of replicates, and how many examples to keep.
    draw: Callable[[Setting, np.random.Generator, int, int], Draws]


@dataclass(frozen=True, kw_only=True, eq=False)
class Experiment:
    """A replicate is a sample, which each method turns into an estimate, which is measured."""

    config: "type[SimulationConfig]"
    # The keys that are always columns of its results.
    columns: tuple[str, ...] = (*SAMPLE_COLUMNS, "components")
    # Fills in `components` if that is 0, and raises ValueError for a setting that it cannot run.
    prepare: Callable[[Setting], Setting]

    methods: Sequence[Function] = ()
    # From a sample and a method's estimate. It may add the `estimate` that users' measures get.
    measure: Callable[[Sample, Any], dict[str, Any]] | None = None
    # Whether `measure` needs the sample's rows, and so the dense engine.
    takes_rows: bool = False
    # Turns what `measure` gave for a block into what is kept.
    collect: Callable[[Setting, Draws], Draws] = lambda _, draws: draws
    shortcut: Shortcut | None = None
    # A rough cost of one replicate and method, without the shortcut.
    seconds: Callable[[Setting], float] = lambda setting: engine_of(setting).seconds(setting)
    # A measure that is kept only for so many of the first replicates, for the figures.
    example: str = ""
    examples_kept: Callable[[Setting], int] = lambda _: 0

    # Turns what is kept into all of its measures, in the order of replicates.parquet.
    derive: Callable[[Setting, Draws], Draws] = lambda _, draws: draws
    # The measures that `summaries` may name, with their labels; and those that no file lists.
    measures: Mapping[str, str] = field(default_factory=dict)
    unlisted: tuple[str, ...] = ()
    statistics: "Sequence[Statistic]" = ()
    # The statistic that a plain `precision` bounds; by default the first.
    headline: str = ""
    # The measure on which methods are compared; by default the first.
    compared: str = ""
    # Modules that compute its draws, and are imported only when they do.
    loaded_late: tuple[str, ...] = ()
    # The kind that compares the engines for it, if it has no statistics of its own to do so on.
    checked_by: "Experiment | None" = None

    @property
    def modules(self) -> set[str]:
        """Those whose code computes its draws."""
        functions = [each.code.function for each in self.methods]
        functions += [self.collect, self.examples_kept, *(self.shortcut or ())]
        return {
            *(each.__module__ for each in (*functions, self.measure) if each),
            *self.loaded_late,
        }


def following(setting: Setting, otherwise: int) -> Setting:
    """With the number of spikes or factors as its components, unless they are given."""
    count = setting.components or min(setting.covariance.planted or otherwise, setting.rank)
    return replace(setting, components=count)
