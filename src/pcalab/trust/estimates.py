"""A block of components' true variance and overlap, estimated from the sample's eigenvalues."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from pcalab.trust.fluctuation import Fluctuation
from pcalab.trust.guards import FEWEST_ROWS

# The standard error is itself too small just where the eigenvalue is, most of all for skewed data.
WIDENING = 1.1
# A gap narrower than this, in standard errors, may have been cut by luck.
CLEAR_GAP = 4.5
# A gap that was picked for its width overstates the true one, and so understates the turn.
SELECTION = 3.5


class BlockEstimate(NamedTuple):
    variance: float
    overlap: float
    # The mean of tₖ: the share by which the sample eigenvalues are too large.
    bias: float
    low: np.ndarray
    high: np.ndarray

    def rows_for(self, target: float, freedom: int) -> float:
        """The spiked model's overlap, solved for the number of rows."""
        t, c = self.bias, self.overlap
        return max(
            FEWEST_ROWS, np.ceil(1 + freedom * (1 - c * (1 + t) + target * t) / (1 - target))
        )


@dataclass(frozen=True)
class Estimator:
    """With R the fluctuation, tₖ = Σⱼ Rₖⱼlⱼ/(lₖ − lⱼ)/ν is the relative bias of eigenvalue k, and
    qₖ = Σⱼ Rₖⱼlₖlⱼ/(lₖ − lⱼ)²/ν how far direction k has turned. With R = 1 these give Dey and Lee's
    estimators for the spiked model.
    """

    variances: np.ndarray
    fluctuation: Fluctuation
    freedom: int

    def bias_and_turn(self, block: range) -> tuple[np.ndarray, np.ndarray]:
        """t and q of each member, summed over the components outside the block."""
        outside = np.r_[: block.start, block.stop : len(self.variances)]
        own, others = self.variances[block, None], self.variances[outside]
        gaps = own - others
        gaps[gaps == 0] = 1e-16 * self.variances[0]
        pulls = self.fluctuation.variance[block][:, outside] * others / gaps / self.freedom
        return pulls.sum(axis=1), (pulls * own / gaps).sum(axis=1)

    @cached_property
    def gap_statistics(self) -> np.ndarray:
        """Each gap lₖ − lₖ₊₁, over what sampling alone would open between two equal eigenvalues."""
        fluctuation = self.fluctuation
        count = len(fluctuation.variance)
        damping = np.array(
            [1 + np.add(*self.bias_and_turn(range(k, k + 1)))[0] for k in range(count)]
        )
        scales = 1 / np.sqrt(self.freedom * np.maximum(damping, 0.05))
        moves = fluctuation.influence * (scales * np.sqrt(np.diag(fluctuation.inflation)))
        apart = np.mean(np.square(np.diff(moves, axis=1)), axis=0)
        mixing = (
            2 * np.diag(fluctuation.variance, 1)[: count - 1] * (scales[:-1] ** 2 + scales[1:] ** 2)
        )
        # The likelihood ratio's measure of a gap: about the log of the ratio, while that is small.
        gaps = np.sqrt(8 * np.log(np.cosh(np.diff(np.log(self.variances[:count])) / 2)))
        return gaps / np.sqrt(np.maximum(np.maximum(apart, mixing), 1e-18))

    def of(self, block: range, crowded: bool = False) -> BlockEstimate:
        """`crowded`: real components go on below the block, as in a smooth spectrum."""
        t, q = self.bias_and_turn(block)
        above, below = (self.gap_after(end) for end in (block.start, block.stop))
        if crowded:
            q = q * (1 + SELECTION / min(above, below) ** 2)
        inflated = np.maximum(1 + t, 0.05)
        variances, overlaps = self.variances[block] / inflated, inflated / (inflated + q)
        inflation = np.diag(self.fluctuation.inflation)[block]
        moves = self.fluctuation.influence[:, block] * (
            variances * np.sqrt(inflation / (overlaps * inflated))
        )
        variance = float(variances.mean())
        # Members may differ without a significant gap, so each keeps its own interval too.
        shared = self._reach(moves.mean(axis=1) / variance, inflation.mean())
        own = np.array(
            [self._reach(*each) for each in zip((moves / variances).T, inflation, strict=True)]
        )
        # Luck that opens a gap also pushes the eigenvalues beside it, so that side is made longer.
        down, up = (1 + max(0, CLEAR_GAP - gap) for gap in (below, above))
        # Skewed scores warn of a long tail that the sample has mostly missed.
        skewness = np.abs(self.fluctuation.skewness[block]).max() - 2 * np.sqrt(6 / self.freedom)
        up += np.clip(2 * skewness, 0, 1)
        low = np.minimum(variance * np.exp(-down * shared), variances * np.exp(-own))
        if crowded:
            # Near neighbours have lent it variance that the bias leaves out.
            low *= np.sqrt(overlaps.mean())
        high = np.maximum(variance * np.exp(up * shared), variances * np.exp(own))
        return BlockEstimate(variance, float(overlaps.mean()), float(t.mean()), low, high)

    def gap_after(self, after: int) -> float:
        return self.gap_statistics[after - 1] if 0 < after <= len(self.gap_statistics) else np.inf

    def _reach(self, moves: np.ndarray, inflation: float) -> float:
        """Half a 95% interval for the log; heavy tails leave its error few degrees of freedom."""
        squares = np.square(moves)
        if squares.max() < 1e-30:
            return 0.0
        error = np.sqrt(squares.mean() / self.freedom)
        freedom = max(3, 2 * self.freedom * squares.mean() ** 2 / (inflation * np.mean(squares**2)))
        return min(WIDENING * error * scipy.special.stdtrit(freedom, 0.975), 20)
