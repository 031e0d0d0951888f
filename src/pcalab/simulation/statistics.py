"""A statistic: its name, how it is estimated from the replicates, and what theory says of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from pcalab import montecarlo
from pcalab.config.displays import MAX_LEVELS
from pcalab.montecarlo import Estimate
from pcalab.sampling.setting import Setting

UNKNOWN = Estimate(np.nan, np.nan)


class Theory(NamedTuple):
    value: float
    # `stated` is a user's.
    type: Literal["exact", "limit", "stated"]


def exact(value: float) -> Theory | None:
    return Theory(value, "exact") if np.isfinite(value) else None


def limit(value: float) -> Theory:
    return Theory(value, "limit")


class Values:
    """One measure over the replicates. Its statistics share the work of taking moments."""

    def __init__(self, array: np.ndarray) -> None:
        self.array = array

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """NaN if any value is."""
        return float(self.array.min()), float(self.array.max())

    @cached_property
    def moments(self) -> montecarlo.Moments:
        return montecarlo.Moments(self.array)


def mean(values: Values) -> Estimate:
    return values.moments.mean


def sd(values: Values) -> Estimate:
    return values.moments.sd


def rmse(values: Values) -> Estimate:
    return montecarlo.root(montecarlo.Moments(values.array, np.square).mean)


def quantile(values: Values, at: float) -> Estimate:
    return montecarlo.quantiles(values.array, [at])[0]


def cdf(values: Values, at: float) -> Estimate:
    return montecarlo.mean(values.array <= at)


def frequency(values: Values, at: float) -> Estimate:
    return montecarlo.mean(values.array == at)


def ratio(totals: Values, counts: Values) -> Estimate:
    return montecarlo.ratio(totals.array, counts.array)


def difference(values: Values, baseline: Values) -> Estimate:
    return montecarlo.paired_difference(values.array, baseline.array)


def reduction(values: Values, baseline: Values) -> Estimate:
    if difference(values, baseline) == (0, 0) and baseline.array.any():
        return Estimate(0.0, 0.0)
    share = ratio(values, baseline)
    return Estimate(1 - share.value, share.error)


@dataclass(frozen=True)
class Statistic:
    """It has a row for each component if its measure is a vector, and one for each level."""

    name: str
    # In a sentence, as in "the mean overlap".
    label: str
    # Takes the `Values` of each measure in `of`; then the baseline's, if paired; then the level.
    estimator: Callable[..., Estimate]
    of: str | tuple[str, ...]
    # From the setting and the component, which is 1 for a statistic of the whole sample.
    theory: Callable[[Setting, int], Theory | None] | None = None
    # The order of the data's moment that its standard error rests on; 0 if it is bounded.
    moment: float | Callable[[Setting, int], float] = 0
    # One replicate's share in it goes as this power of the measure: 2 for a spread, and 0
    # where that is not known, so that its comparison with theory is the most cautious.
    power: int = 1
    # Its standard error at one replicate where that is known, and the sample's falls short; or 0.
    known_error: Callable[[Setting], float] | None = None
    paired: bool = False
    levels: Callable[[Values], Sequence[float]] | None = None
    # Whether the two engines are compared on it.
    cross_checked: bool = False

    @property
    def measures(self) -> tuple[str, ...]:
        return (self.of,) if isinstance(self.of, str) else self.of

    def order(self, setting: Setting, component: int) -> float:
        return self.moment(setting, component) if callable(self.moment) else self.moment


class Row(NamedTuple):
    """A row of summary.csv. `estimate.error` is NaN where the moment behind it is infinite."""

    name: str
    component: int | None
    estimate: Estimate
    theory: Theory | None = None
    at: float | None = None
    replicates: int = 0
    # For a comparison with theory: the most that one replicate moves the estimate, in standard
    # errors; and the error that the sample itself shows.
    leverage: float = 0.0
    sample_error: float = 0.0


# The summaries that a config may ask of any measure: the estimator, and the label's pattern.
SUMMARIES: dict[str, tuple[Callable[..., Estimate], str]] = {
    "mean": (mean, "mean {}"),
    "sd": (sd, "standard deviation of {}"),
    "rmse": (rmse, "root mean square of {}"),
    "quantile": (quantile, "quantile of {}"),
    "cdf": (cdf, "share with {} ≤ level"),
    "frequencies": (frequency, "share with {} = level"),
    "reduction": (reduction, "reduction in mean {}"),
    "difference": (difference, "difference in mean {}"),
}


def summary_of(
    measure: str, summary: str, label: str = "", at: Sequence[float] = (), **more: Any
) -> Statistic:
    """The statistic MEASURE_SUMMARY. `label` is the measure's."""
    estimator, pattern = SUMMARIES[summary]

    def values_seen(values: Values) -> list[float]:
        if len(seen := np.unique(values.array)) > MAX_LEVELS:
            raise ValueError(
                f"summaries: {measure} takes {len(seen):,} values, too many for frequencies (at "
                f"most {MAX_LEVELS}); use {{quantile: [...]}} or {{cdf: [...]}}"
            )
        return seen.astype(float).tolist()

    return Statistic(
        f"{measure}_{summary}",
        pattern.format(label or measure.replace("_", " ")),
        estimator,
        measure,
        power=2 if summary in ("sd", "rmse") else 1,
        paired=summary in ("reduction", "difference"),
        levels=values_seen if summary == "frequencies" else (lambda _: at) if at else None,
        **more,
    )
