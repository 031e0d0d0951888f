"""How many components stand above noise, by comparison with tables that have no correlations.

Components are taken off one at a time, and the next must beat what is left, with its signs flipped
at random. Flipping cells keeps each row's and column's size, which allows for heavy tails and
unequal variances. A subject's cells in one column flip together. Flipping the cosine waves of a
series keeps each column's autocorrelation, and is exact for random walks.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import scipy

from pcalab.core.eigen import leading_eigenpairs
from pcalab.sampling import bartlett
from pcalab.trust.dependence import Dependence, group_sums
from pcalab.trust.factors import MOST_LEVERAGE, Factors, chunks

# Derived: the eigenvalue must beat all but one of them, which is a test at 5%. Chosen: a bar that
# is set from fewer aims a little lower.
DRAWS, LEVEL = 39, 0.04
# Chosen for speed: the draws stop once a further one has only this chance to be higher.
SURE = 1e-3
# Chosen for speed: a larger table gets fewer draws, and their mean and spread set the bar.
FEWEST_DRAWS, WORK = 4, 1.5e10
# Tuned on noise, for the largest eigenvalue's long upper tail: how much further that bar is put
# than for a normal law; and the two margins of the level that spares all draws.
SKEW_MARGIN, ROW_MARGIN, CEILING_MARGIN = 1.2, 1.2, 1.05


def above_noise(factors: Factors, most: int, dependence: Dependence) -> int:
    rows = len(factors.scores)
    count = Flips(factors, factors.scores, np.full(rows, rows**-0.5), dependence.groups).count(most)
    if dependence.in_sequence and count:
        scores = dependence.unsorted(factors.scores)
        if scores is not factors.scores:
            # The flips need them uncorrelated again.
            scores = np.linalg.qr(scores)[0] * factors.freedom**0.5
        waves = scipy.fft.dct(scores, axis=0, norm="ortho")
        count = Flips(factors, waves, np.eye(1, rows)[0]).count(count)
    return count


class NoiseTest(ABC):
    def __init__(self, factors: Factors) -> None:
        self.directions, self.freedom = factors.directions, factors.freedom
        # In units of the first eigenvalue, so that no square overflows.
        self.variances = factors.variances / factors.variances[0]
        # Where variables are linearly dependent, as shares of a whole are, so must the noise be.
        lacking = factors.rank < factors.dimension <= factors.freedom
        self.barred = (
            scipy.linalg.null_space(factors.directions.T) if lacking else self.directions[:, :0]
        )

    @abstractmethod
    def draw(self, k: int, rng: np.random.Generator) -> float:
        """The largest eigenvalue of noise like what is left after k components."""

    def ceilings(self, count: int) -> np.ndarray:
        """For each k, a level that no draw comes near."""
        return np.full(count, np.inf)

    def count(self, most: int) -> int:
        most, rng = min(most, len(self.variances) - 1), np.random.default_rng(0)
        ceilings = self.ceilings(most)
        for k in range(most):
            if self.variances[k] > ceilings[k]:
                continue
            beats, found = self._against_draws(k, rng)
            if not beats:
                return k
            # Less is left after further components, so their draws would be lower still.
            ceilings = np.minimum(ceilings, _bar(found, SURE))
        return most

    def _against_draws(self, k: int, rng: np.random.Generator) -> tuple[bool, np.ndarray]:
        observed, n, p = self.variances[k], min(self.freedom, 10**6), len(self.directions)
        draws = int(np.clip(WORK / (n * p * (min(n, p) + 200)), FEWEST_DRAWS, DRAWS))
        found = np.empty(0)
        for _ in range(draws):
            found = np.append(found, self.draw(k, rng))
            # A draw may be the table itself, to single precision.
            if np.sum(found >= observed * (1 - 1e-5)) > (draws == DRAWS):
                return False, found
            if len(found) >= FEWEST_DRAWS and observed > _bar(found, SURE):
                return True, found
        return draws == DRAWS or observed > _bar(found, LEVEL), found

    def _top(self, product: np.ndarray, used: np.ndarray, k: int) -> float:
        """Its largest eigenvalue, once it has the rank and total variance of what is left."""
        product -= used @ (used.T @ product)
        product -= (product @ used) @ used.T
        largest = leading_eigenpairs(product, 1)[0][0]
        return largest / max(np.trace(product), 1e-300) * self.variances[k:].sum()

    def _used_directions(self, k: int) -> np.ndarray:
        return np.hstack([self.directions[:, :k], self.barred])


class GaussianNoise(NoiseTest):
    """For a matrix, whose rows are not known."""

    def draw(self, k: int, rng: np.random.Generator) -> float:
        left = np.square(self.directions[:, k:]) @ self.variances[k:]
        triangle = bartlett.triangle(rng, self.freedom - k, len(left)) * np.sqrt(left)
        used = self._used_directions(k)
        triangle -= triangle @ used @ used.T
        return self._top(triangle @ triangle.T, np.zeros((len(triangle), 0)), k)


class Flips(NoiseTest):
    """`scores` are the factors' own or their waves, and `constant` is a mean in the same terms."""

    def __init__(
        self,
        factors: Factors,
        scores: np.ndarray,
        constant: np.ndarray,
        groups: np.ndarray | None = None,
    ) -> None:
        super().__init__(factors)
        self.scores, self.constant, self.groups = scores, constant, groups
        self._left: tuple[int, np.ndarray] | None = None

    def ceilings(self, count: int) -> np.ndarray:
        """With random signs, a matrix has about its largest column's norm plus its row's."""
        k, weights = np.arange(count), np.tri(len(self.variances), count) * self.variances[:, None]
        longest_column = np.max(
            [
                (np.square(self.directions[part]) @ weights).max(0)
                for part in chunks(*self.directions.shape)
            ],
            axis=0,
        )
        longest_row = np.zeros(count)
        for part in chunks(*self.scores.shape):
            lengths = (
                np.square(self.scores[part]) @ weights / self._kept(part, count)[:, :count] ** 2
            )
            longest_row = np.maximum(longest_row, lengths.max(axis=0))
        longest_row *= 1 if self.groups is None else np.bincount(self.groups).max()
        norms = np.sqrt(longest_column) + ROW_MARGIN * np.sqrt(longest_row / self.freedom)
        kept = (1 - (k + self.barred.shape[1]) / len(self.directions)) * (1 - k / self.freedom)
        return CEILING_MARGIN * norms**2 / kept

    def draw(self, k: int, rng: np.random.Generator) -> float:
        left = self._left_after(k)
        signs = self._signs(rng)
        along = np.column_stack([self.constant, self.scores[:, :k] / np.sqrt(self.freedom)])
        across = self._used_directions(k)
        if len(left) < left.shape[1]:
            left, signs, along, across = left.T, signs.T, across, along
        product, lost = 0.0, 0.0
        for part in chunks(*left.shape):
            flipped = left[part] * signs[part]
            product += (flipped.T @ flipped).astype(float)
            lost += along[part].astype(flipped.dtype).T @ flipped
        return self._top(product - np.transpose(lost) @ lost, across, k)

    @cached_property
    def _units(self) -> int:
        return len(self.scores) if self.groups is None else int(self.groups.max()) + 1

    def _signs(self, rng: np.random.Generator) -> np.ndarray:
        size = self._units * len(self.directions)
        bits = np.unpackbits(np.frombuffer(rng.bytes(size // 8 + 1), np.uint8), count=size)
        signs = bits.view(np.int8).reshape(self._units, -1)
        signs *= 2
        signs -= 1
        return signs if self.groups is None else signs[self.groups]

    def _kept(self, rows: slice, count: int) -> np.ndarray:
        """(rows, count + 1): the share of its own noise that a row keeps after 0, 1, … components.

        They take most from the largest rows, which the draws must get back.
        """
        leverage = np.square(self.scores[rows, :count]).cumsum(axis=1) / self.freedom
        return np.maximum(1 - np.pad(leverage, ((0, 0), (1, 0))), 1 - MOST_LEVERAGE)

    def _lost_between(self, groups: np.ndarray, k: int) -> np.ndarray:
        """What centring and k components have taken from each group's mean, in the same way."""
        sizes = np.bincount(groups)[:, None]
        means = group_sums(self.scores, groups) / sizes
        leverage = sizes * (1 + np.square(means[:, :k]).sum(axis=1, keepdims=True)) / len(groups)
        return means[:, k:] * (1 / np.sqrt(1 - np.minimum(leverage, MOST_LEVERAGE)) - 1)

    def _left_after(self, k: int) -> np.ndarray:
        if self._left is None or self._left[0] != k:
            shape = (len(self.scores), len(self.directions))
            left = self._left[1] if self._left else np.empty(shape, np.float32)
            roots = np.sqrt(self.variances[k:] / self.variances[k], dtype=np.float32)
            across = self.directions[:, k:].astype(np.float32, copy=False).T
            between = None if self.groups is None else self._lost_between(self.groups, k)
            for part in chunks(len(left), len(roots)):
                restored = self.scores[part, k:] / self._kept(part, k)[:, k:]
                if between is not None:
                    restored += between[np.asarray(self.groups)[part]]
                np.matmul(restored.astype(np.float32) * roots, across, out=left[part])
            self._left = k, left
        return self._left[1]


def _bar(found: np.ndarray, level: float) -> float:
    """What a further draw would pass with about this chance."""
    count = len(found)
    reach = -scipy.special.stdtrit(count - 1, level) * np.sqrt(1 + 1 / count)
    return float(found.mean() + SKEW_MARGIN * reach * found.std(ddof=1))
