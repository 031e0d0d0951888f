"""The verdict on each leading component. docs/trust.md gives the steps and their reasons."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import inf, nan
from typing import NamedTuple

import numpy as np

from pcalab.core.angles import angle_of
from pcalab.trust.estimates import Estimator

STABLE = ("direction", "subspace")
# By definition, a stable verdict claims a true overlap of at least this: 45 degrees.
STABLE_OVERLAP = 0.5
# A gap of so many standard errors parts two blocks. Derived: an exact tie exceeds CUT in 3.4% of
# tables. Tuned: on noise, for the many gaps within it; on weak spikes, for the gap just above it;
# and on real tables, whose spectra have no flat floor and no exact ties.
CUT, CUT_IN_NOISE, CUT_AT_NOISE, CUT_IF_UNEVEN = 2.6, 3.5, 2.3, 2.0
# Tuned on real tables: the estimated overlap that a block needs, and that beside a narrow gap.
NEEDED_OVERLAP, NEEDED_IF_NARROW, NARROW_GAP = 0.55, 0.88, 3.0
# Derived: John's statistic is about N(1, 4) for a flat spectrum; this is 3 sd above its mean.
UNEVEN = 7
# Tuned on real tables: beside a narrower gap, an estimate of the overlap is mostly too low.
ESTIMABLE_GAP = 1.0
# Chosen: a cliff halves the variance, by a gap that no noise opens; and noise may reach so far past
# the Marchenko-Pastur edge.
CLIFF, CLIFF_GAP, PAST_THE_EDGE = 2, 4.5, 1.5

REASONS = {
    "few_rows": "too few rows to judge",
    "too_large": "too many rows and columns to judge",
    "rank": "the matrix has more components than its samples allow",
    "unseen": "some variables are hardly ever known in the same row, so their relation is unknown",
    "outlier": "the row {row} dominates a component",
    "wandering": "the rows count as few, since they are sorted or drift like a random walk",
    "few_groups": "the groups are too few to tell it from chance differences between them",
    "weak": "perhaps more than 45 degrees from the truth",
    "close": "not told apart from a neighbouring component by this many rows",
    "altered": "it turns when the gaps are imputed, or repeated rows are counted once",
    "gaps": "stable only with the help of what was filled into the gaps",
    "zero": "no variance: the variables are linearly dependent",
    "beyond": "beyond the components that are judged",
    "not_noise": "not shown to be real, but too large to be called noise",
}


class Verdict(NamedTuple):
    verdict: str
    # Counted from 1 and shared by the members of a subspace; NaN unless the verdict is stable.
    block: float = nan
    variance_debiased: float = nan
    variance_low: float = nan
    variance_high: float = nan
    overlap: float = nan
    angle: float = nan
    rows_needed: float = nan
    # For `unresolved`: a key of REASONS.
    reason: str = ""


def block_overlap(squared_cosines: np.ndarray, block: range) -> float:
    """The mean cos² between two sets of directions' spans of this block."""
    return float(squared_cosines[block][:, block].sum() / len(block))


def unresolved(reason: str) -> Verdict:
    return Verdict("unresolved", reason=reason)


@dataclass(frozen=True)
class Ruling:
    """The verdicts on the first `count` components, of which `real` beat the noise test."""

    estimator: Estimator
    count: int
    real: int
    dimension: int
    standardized: bool
    # The overlap for `rows_needed`.
    target: float = 0.9
    # So many components come before the first that one row dominates; and so many reach up to the
    # last that is stable with no gaps imputed.
    undominated: float = inf
    shown_unfilled: float = inf
    # The overlap of a block with the one that the user is shown, if that is from other numbers.
    agreement: Callable[[range], float] = lambda _: 1.0

    @cached_property
    def verdicts(self) -> list[Verdict]:
        verdicts = [self._unsettled(k) for k in range(self.count)]
        for number, block in enumerate(self.stable_blocks, 1):
            stable = self._estimated(block)._replace(
                verdict="direction" if len(block) == 1 else "subspace", block=number, reason=""
            )
            verdicts[block.start : block.stop] = [stable] * len(block)
            if not self._thin(block.stop + 1):
                ends = self.estimator.intervals(block)
                for k, low, high in zip(block, *ends, strict=True):
                    verdicts[k] = stable._replace(variance_low=low, variance_high=high)
        return verdicts

    @cached_property
    def stable_blocks(self) -> list[range]:
        return [block for block in self._blocks if not self._obstacle(block)]

    @cached_property
    def above_noise(self) -> int:
        """Variance that lies along the columns survives the flips, so only a gap can show it.

        A stable component that is small, or in a standardised table below the mean, lifts no count.
        """
        count, variances = int(min(self.real, self.undominated)), self.estimator.variances
        for block in self.stable_blocks:
            if self.standardized:
                lifts = variances[block.stop - 1] > variances.mean()
            else:
                lifts = block.start <= count or self._is_in_upper_half(block)
            # If only the last is left, there is no floor of noise at all.
            if lifts or 1 < count == block.start == len(variances) - 1:
                count = max(count, block.stop)
        return count

    @cached_property
    def _blocks(self) -> list[range]:
        rank, gaps = len(self.estimator.variances), self.estimator.gap_statistics[: self.count]
        cuts = [0, *(k for k, gap in enumerate(gaps, 1) if gap > self._cut(k))]
        # A last component on its own is a block too, if it is the last of the variables' as well.
        if self.count == rank == cuts[-1] + 1 and rank < self.estimator.freedom:
            cuts.append(rank)
        return [range(*ends) for ends in pairwise(cuts)]

    def _cut(self, after: int) -> float:
        if self._is_uneven:
            return CUT_IF_UNEVEN if after <= self.real else CUT
        return CUT if after < self.real else CUT_AT_NOISE if after == self.real else CUT_IN_NOISE

    def _obstacle(self, block: range) -> str:
        """Why the block is not stable, if it is not."""
        # The very last direction is fixed by all those before it.
        if block.stop > self.real and self.real < len(self.estimator.variances) - 1:
            if reason := self._thin(block.stop):
                return reason
            if len(block) > 1 and not self._ends_at_a_cliff(block):
                return "close"
        ends = (block.start,) if block.stop == self.real else (block.start, block.stop)
        is_narrow = min(map(self.estimator.gap_after, ends)) < NARROW_GAP
        overlap = self.estimator.of(block, self.target, False).overlap
        if overlap < NEEDED_OVERLAP:
            return "weak"
        if is_narrow and overlap < NEEDED_IF_NARROW:
            return "close"
        # A row's own component pushes the later ones down a place, but the last stays last.
        is_last = block.start == len(self.estimator.variances) - 1 > self.undominated
        if block.stop > self.undominated and not is_last:
            return "outlier"
        if block.stop > self.shown_unfilled:
            return "gaps"
        return "altered" if self.agreement(block) < NEEDED_IF_NARROW else ""

    def _unsettled(self, k: int) -> Verdict:
        block = next((block for block in self._blocks if k in block), None)
        reason = self._obstacle(block) if block else "close"
        if k >= self.undominated:
            return unresolved("outlier")
        if k < self.above_noise:
            return self._unresolved_above_noise(k, reason)
        if thin := self._thin(k + 1):
            return unresolved(thin)
        if reason in ("gaps", "altered") or any(k < each.start for each in self.stable_blocks):
            return unresolved(reason)
        return unresolved("not_noise") if self._is_too_large_for_noise(k) else Verdict("noise")

    def _unresolved_above_noise(self, k: int, reason: str) -> Verdict:
        if reason not in ("weak", "close"):
            return unresolved(reason)
        if thin := self._thin(k + 1):
            return unresolved(thin)
        if (gap := self.estimator.narrower_gap(range(k, k + 1))) < ESTIMABLE_GAP:
            return unresolved(reason)
        # It also needs the rows to set it apart, and a gap grows with their root.
        found, apart = self._estimated(range(k, k + 1)), (NARROW_GAP / gap) ** 2
        needed = max(found.rows_needed, np.ceil((self.estimator.freedom + 1) * apart))
        return found._replace(reason=reason, rows_needed=float(needed))

    def _estimated(self, block: range) -> Verdict:
        found = self.estimator.of(block, self.target, self._is_crowded(block))
        overlap = found.overlap * self.agreement(block)
        return Verdict(
            "unresolved",
            variance_debiased=found.variance,
            overlap=overlap,
            angle=float(angle_of(overlap)),
            rows_needed=float(np.ceil(found.rows_needed)),
        )

    def _is_crowded(self, block: range) -> bool:
        return block.stop != self.real

    def _thin(self, stop: int) -> str:
        """What leaves one of so many first components too few effective rows, if anything does."""
        inflation = self.estimator.fluctuation.inflation
        if inflation.has_few_groups[:stop].any():
            return "few_groups"
        return "wandering" if inflation.drifts[:stop].any() else ""

    def _is_in_upper_half(self, block: range) -> bool:
        return 2 * block.stop <= len(self.estimator.variances)

    def _ends_at_a_cliff(self, block: range) -> bool:
        last, following = self.estimator.variances[block.stop - 1 : block.stop + 1]
        is_steep = last > CLIFF * following and self.estimator.gap_after(block.stop) >= CLIFF_GAP
        # A few subjects make a cliff of their own, after one component fewer than they are.
        has_rows = 2 * block.stop <= self.estimator.effective_rows[block].mean()
        return bool(is_steep and has_rows) and self._is_in_upper_half(block)

    def _floor(self, start: int) -> tuple[np.ndarray, int, float]:
        """The eigenvalues from `start` on; how many the population has; their freedom."""
        variances = self.estimator.variances[start:] / self.estimator.variances[0]
        freedom = max(1, self.estimator.freedom - start)
        # Beyond the rank, eigenvalues are zero for want of rows, unless variables are collinear.
        size = self.dimension - start if len(variances) >= freedom else len(variances)
        return variances, size, freedom

    @cached_property
    def _is_uneven(self) -> bool:
        """John's test of what lies below the real components, allowing for tails and dependence."""
        if not self.real or len(self.estimator.variances) < 3:
            return False
        start = min(self.real, self.count - 1, len(self.estimator.variances) - 2)
        variances, size, freedom = self._floor(start)
        spread = size * np.sum(variances**2) / variances.sum() ** 2 - 1
        fluctuation = max(1, self.estimator.fluctuation.variance[start:, start:].mean())
        return bool(freedom * spread / fluctuation - size > UNEVEN)

    def _is_too_large_for_noise(self, k: int) -> bool:
        variances, size, freedom = self._floor(self.above_noise)
        edge = (1 + np.sqrt(size / freedom)) ** 2 * variances.sum() / size
        return bool(variances[k - self.above_noise] > PAST_THE_EDGE * edge)
