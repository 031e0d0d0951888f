"""From a table or a matrix to the evidence on its components, and from that to a judgement."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import groupby
from math import inf, nan
from typing import Self

import numpy as np

from pcalab.trust import guards, noise
from pcalab.trust.dependence import Dependence
from pcalab.trust.estimates import Estimator
from pcalab.trust.factors import Factors
from pcalab.trust.fluctuation import fluctuation
from pcalab.trust.verdicts import NARROW_GAP, STABLE, Ruling, Verdict, block_overlap, unresolved

# Chosen for speed: so many components are judged, and more while they are stable, up to the second.
USUALLY_JUDGED, MOST_JUDGED = 10, 50


@dataclass(frozen=True)
class Judgement:
    verdicts: list[Verdict]
    # How many leading components stand above noise; None if that was not tested.
    above_noise: int | None = None
    # Whether the count stopped at the most that can be judged, or at a row that dominates.
    may_be_more: bool = False
    # The row that dominates a component, from 0.
    outlier: int | None = None
    # For each judged component, how many rows dependence makes worth one.
    inflation: list[float] = field(default_factory=list)
    # Whether a stable component's scores are large in spells.
    has_spells: bool = False

    @classmethod
    def withheld(cls, reason: str, samples: int, rank: int) -> Self:
        return cls([unresolved(reason)] * min(USUALLY_JUDGED, most_judged(samples, rank)))

    def without_intervals(self) -> Self:
        bare = [each._replace(variance_low=nan, variance_high=nan) for each in self.verdicts]
        return replace(self, verdicts=bare)

    @property
    def stable_blocks(self) -> list[range]:
        stable = [k for k, each in enumerate(self.verdicts) if each.verdict in STABLE]
        blocks = (list(members) for _, members in groupby(stable, lambda k: self.verdicts[k].block))
        return [range(members[0], members[-1] + 1) for members in blocks]


def most_judged(samples: float, rank: int) -> int:
    return min(MOST_JUDGED, rank, max(2, int(samples // 2)))


def obstacle(samples: int, dimension: int) -> str:
    """Why a table of this shape cannot be judged, if it cannot: a key of REASONS."""
    if samples < guards.FEWEST_ROWS:
        return "few_rows"
    return "too_large" if min(samples, dimension) > guards.MAX_RANK else ""


@dataclass(frozen=True)
class Evidence:
    """All that the verdicts and the loadings' intervals rest on. It is as large as the table."""

    factors: Factors
    ruling: Ruling
    outlier: int | None = None

    @classmethod
    def of_table(cls, values: np.ndarray, standardize: bool, dependence: Dependence) -> Self:
        factors = Factors.of_table(values, standardize)
        real = noise.above_noise(factors, most_judged(len(values), factors.rank), dependence)
        ruling = _ruling(factors, real, dependence)
        undominated, outlier = guards.dominating_row(factors, ruling.count) or (inf, None)
        return cls(factors, replace(ruling, undominated=undominated), outlier)

    @classmethod
    def of_matrix(cls, factors: Factors) -> Self:
        """As if the rows behind the matrix were independent and Gaussian."""
        real = noise.GaussianNoise(factors).count(most_judged(factors.samples, factors.rank))
        return cls(factors, _ruling(factors, real, Dependence()))

    def completed(self, factors: Factors, dependence: Dependence) -> Self:
        """For the same table with its gaps imputed. Imputing makes up structure of its own, so it
        may only refine what this evidence has shown.
        """
        # Uneven gaps leave patterns among the means, which imputing clears away.
        real = noise.GaussianNoise(factors).count(min(self.ruling.real, factors.freedom - 1))
        shown, ruling = self.ruling, _ruling(factors, real, dependence)
        last = max((block.stop for block in shown.stable_blocks), default=0)
        ruling = replace(ruling, undominated=shown.undominated, shown_unfilled=last)
        return replace(self, factors=factors, ruling=ruling)

    def judgement(
        self, target: float, shown: Callable[[int], np.ndarray] | None = None
    ) -> Judgement:
        """`shown` gives so many of the directions that the user sees, if they are not these."""
        ruling = replace(self.ruling, target=target)
        if shown:
            cosines = np.zeros((ruling.count, ruling.count))
            directions = shown(ruling.count)
            cosines[:, : directions.shape[1]] = (
                self.factors.directions[:, : ruling.count].T @ directions
            )
            squares = np.square(cosines)
            ruling = replace(ruling, agreement=lambda b: min(1, block_overlap(squares, b)))
        verdicts, estimator = ruling.verdicts, ruling.estimator
        # Past the usual number, the first that is not stable is the last to be listed.
        unstable = (k for k, each in enumerate(verdicts, 1) if each.verdict not in STABLE)
        count = next((k for k in unstable if k >= USUALLY_JUDGED), len(verdicts))
        # Standardised variables have no more variance than their number.
        limit = self.factors.dimension if self.factors.standardized else inf
        listed = [
            v._replace(variance_high=np.minimum(v.variance_high, limit)) for v in verdicts[:count]
        ]
        most = most_judged(self.factors.samples, self.factors.rank)
        is_dominated = ruling.undominated < count
        stable = [k for k, each in enumerate(listed) if each.verdict in STABLE]
        return Judgement(
            listed,
            ruling.above_noise,
            is_dominated or ruling.above_noise == most < self.factors.rank - 1,
            self.outlier if is_dominated else None,
            list(np.diag(estimator.fluctuation.inflation.of_products)[:count]),
            bool(estimator.fluctuation.inflation.in_spells[stable].any()),
        )


def _ruling(factors: Factors, real: int, dependence: Dependence) -> Ruling:
    most = most_judged(factors.samples, factors.rank)
    # No block can end beyond the last gap that Gaussian rows would show.
    gaps = -np.diff(np.log(factors.variances[: most + 1])) * np.sqrt(factors.freedom) / 2
    last_gap = int(np.flatnonzero(gaps > NARROW_GAP).max(initial=0)) + 1
    count = min(most, USUALLY_JUDGED)
    while True:
        # One more than is judged, for the gap below the last.
        found = fluctuation(factors, min(count + 1, factors.rank), dependence)
        estimator = Estimator(factors.variances, found, factors.freedom)
        ruling = Ruling(estimator, count, real, factors.dimension, factors.standardized)
        stable = sum(map(len, ruling.stable_blocks))
        # Go on while all are stable, or if a subspace may end where the noise begins.
        ends_at_noise = count < real <= last_gap and gaps[real - 1] == gaps[stable:].max()
        further = min(most, last_gap + 1, real + 1 if ends_at_noise else 2 * count)
        if further <= count or not (stable == count or ends_at_noise):
            return ruling
        count = further
