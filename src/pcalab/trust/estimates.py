"""A block of components' true variance and overlap, estimated from the sample's eigenvalues."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from pcalab.trust.fluctuation import Fluctuation
from pcalab.trust.guards import FEWEST_ROWS

# Derived: at its 93% point, aχ² + bχ² with a ≥ b is close to (0.65a + 0.35b)(χ² + χ²).
LARGER_PART = 0.65
# Tuned on ties in 20 rows: an error from m rows' worth is rough, so gaps count 1 + 4/m times less.
CAUTION = 4
# Tuned on smooth spectra: a gap that was picked for its width g overstates the true one, so the
# square of the turn is multiplied by 1 + 3.5/g².
SELECTION = 3.5
# Tuned on coverage: the standard error is too small just where the eigenvalue is.
WIDENING = 1.1
# Tuned on coverage: a sample has mostly missed the long upper tail of skewed scores, or of spells
# of high variance, so the interval reaches up to so much further that way.
FOR_SKEW, FOR_SPELLS = 1.0, 0.5
# Chosen: with fewer degrees of freedom, an interval would have no useful end.
LEAST_FREEDOM = 3
# Only keeps the formulas finite where eigenvalues nearly touch.
LEAST_INFLATION = 0.05


class BlockEstimate(NamedTuple):
    variance: float
    overlap: float
    rows_needed: float


@dataclass(frozen=True)
class Estimator:
    """With R the fluctuation, tₖ = Σⱼ Rₖⱼlⱼ/(lₖ − lⱼ)/ν is the relative bias of eigenvalue k, and
    qₖ = Σⱼ Rₖⱼlₖlⱼ/(lₖ − lⱼ)²/ν how far direction k has turned. With R = 1 these give Dey and Lee's
    estimators for the spiked model.
    """

    variances: np.ndarray
    fluctuation: Fluctuation
    freedom: float

    def inflation_and_turn(self, block: range) -> tuple[np.ndarray, np.ndarray]:
        """1 + t and q of each member, summed over the components outside the block."""
        own, others = self.variances[block, None], self.variances
        gaps = own - others
        gaps[gaps == 0] = 1e-16 * self.variances[0]
        gaps[:, block] = np.inf
        pulls = self.fluctuation.variance[block] * others / gaps / self.freedom
        return np.maximum(1 + pulls.sum(axis=1), LEAST_INFLATION), (pulls * own / gaps).sum(axis=1)

    @cached_property
    def effective_rows(self) -> np.ndarray:
        """For each component, how many independent rows its scores are worth."""
        return (self.freedom + 1) / np.diag(self.fluctuation.inflation.of_products)

    @cached_property
    def gap_statistics(self) -> np.ndarray:
        """Each gap lₖ − lₖ₊₁, over what sampling alone would open between two equal eigenvalues."""
        fluctuation = self.fluctuation
        count = len(fluctuation.variance)
        damping = [np.add(*self.inflation_and_turn(range(k, k + 1)))[0] for k in range(count)]
        scales = 1 / np.sqrt(self.freedom * np.maximum(damping, 1))
        # The variance of Student's t, where the inflation rests on a few batches or subjects.
        roughness = 1 / (1 - 2 / np.maximum(fluctuation.inflation.freedom, 3))
        moves = fluctuation.influence * (
            scales * np.sqrt(fluctuation.inflation.of_influence * roughness)
        )
        # Equal eigenvalues part in two ways: each moves, and their directions mix.
        apart = np.mean(np.square(np.diff(moves, axis=1)), axis=0)
        mixing = np.diag(fluctuation.variance, 1)[: count - 1] * (
            scales[:-1] ** 2 + scales[1:] ** 2
        )
        halves = -np.diff(np.log(self.variances[:count])) / 2
        # The likelihood ratio's measure of a gap: about the log of the ratio, while that is small.
        squared_gaps = 8 * np.log(np.cosh(halves))
        mixing *= 2 * squared_gaps / np.maximum(4 * np.sinh(halves) ** 2, 1e-300)
        smaller, larger = np.sort([apart, mixing], axis=0)
        chance = np.maximum(LARGER_PART * larger + (1 - LARGER_PART) * smaller, 1e-18)
        worth = np.minimum(self.effective_rows[:-1], self.effective_rows[1:])
        return np.sqrt(squared_gaps / chance) / (1 + CAUTION / worth)

    def gap_after(self, after: int) -> float:
        return self.gap_statistics[after - 1] if 0 < after <= len(self.gap_statistics) else np.inf

    def narrower_gap(self, block: range) -> float:
        return max(min(self.gap_after(block.start), self.gap_after(block.stop)), 1e-9)

    def selection(self, block: range) -> float:
        return 1 + SELECTION / self.narrower_gap(block) ** 2

    def of(self, block: range, target: float, crowded: bool) -> BlockEstimate:
        """`crowded`: real components go on below the block, as in a smooth spectrum."""
        inflated, turn = self.inflation_and_turn(block)
        turn *= self.selection(block) if crowded else 1
        overlap, t = float(np.mean(inflated / (inflated + turn))), inflated.mean() - 1
        # The spiked model's overlap, solved for the rows; but never fewer than can be judged.
        needed = 1 + self.freedom * (1 - overlap * (1 + t) + target * t) / (1 - target)
        fewest = FEWEST_ROWS * (self.freedom + 1) / self.effective_rows[block].min()
        needed = max(needed, FEWEST_ROWS, min(fewest, self.freedom + 1))
        return BlockEstimate(float(np.mean(self.variances[block] / inflated)), overlap, needed)

    def intervals(self, block: range) -> tuple[np.ndarray, np.ndarray]:
        """The ends of a 95% interval for each member's true variance."""
        fluctuation, (inflated, turn) = self.fluctuation, self.inflation_and_turn(block)
        variances, overlaps = self.variances[block] / inflated, inflated / (inflated + turn)
        inflation, freedom = (
            fluctuation.inflation.of_influence[block],
            fluctuation.inflation.freedom[block],
        )
        moves = fluctuation.influence[:, block] * np.sqrt(inflation / (overlaps * inflated))
        variance = variances.mean()
        shared = self._reach(moves @ variances / variances.sum(), inflation.mean(), freedom.min())
        # Members may differ without a significant gap, so each keeps its own interval too.
        own = np.array(
            [self._reach(*each) for each in zip(moves.T, inflation, freedom, strict=True)]
        )
        # Beyond two of the standard errors that Gaussian scores would have.
        skewness = np.abs(fluctuation.skewness[block]).max() - 2 * np.sqrt(6 / self.freedom)
        up = 1 + np.clip(2 * skewness, 0, FOR_SKEW)
        up += FOR_SPELLS * fluctuation.inflation.in_spells[block].any()
        low = np.minimum(variance * np.exp(-shared), variances * np.exp(-own))
        return low, np.maximum(variance * np.exp(up * shared), variances * np.exp(own))

    def _reach(self, moves: np.ndarray, inflation: float, most_freedom: float) -> float:
        """Half a 95% interval for the log; heavy tails leave its error few degrees of freedom."""
        squares = np.square(moves) + 1e-30
        # The second term is the mean's error, and all there is for two classes of equal size.
        error = np.sqrt(squares.mean() / self.freedom + 2 * (inflation / self.freedom) ** 2)
        freedom = 2 * self.freedom * squares.mean() ** 2 / (inflation * np.mean(squares**2))
        return min(WIDENING * error * t_reach(min(freedom, most_freedom)), 20)


def t_reach(freedom: float | np.ndarray) -> np.ndarray:
    """Half a 95% interval, in standard errors."""
    return scipy.special.stdtrit(np.maximum(freedom, LEAST_FREEDOM), 0.975)
