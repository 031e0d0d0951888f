"""Estimators of principal directions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pcalab.core.fit import leading_components
from pcalab.core.inputs import as_numbers
from pcalab.sampling.user_code import UserFunction

BUILT_IN = ("pca", "spatial_sign")


@dataclass(frozen=True)
class Method:
    """A built-in one by its name, or a user's function."""

    label: str = "pca"
    function: UserFunction | None = None

    @property
    def is_pca(self) -> bool:
        return self.label == "pca" and self.function is None

    def fit(
        self, sample: np.ndarray, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """(p, k) unit directions, and their (k,) variances or NaN. `rng` itself is not advanced."""
        if self.function:
            with self.function.calling() as function:
                return _checked(function(sample, count, rng.spawn(1)[0]), sample.shape[1], count)
        if self.label == "spatial_sign":
            return leading_components(spatial_signs(sample), count)[0], np.full(count, np.nan)
        return leading_components(sample, count)


def spatial_signs(sample: np.ndarray) -> np.ndarray:
    """Each row's unit vector from the spatial median, which Weiszfeld's iteration finds."""
    centre = np.median(sample, axis=0)
    for _ in range(200):
        offsets = sample - centre
        lengths = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        weights = np.divide(
            1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-12 * lengths.max()
        )
        pull = weights @ offsets
        if np.linalg.norm(pull) <= 1e-6 * len(sample) + np.sum(weights == 0):
            break
        centre = centre + pull / weights.sum()
    return offsets * weights[:, None]


def _checked(returned: Any, p: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    paired = isinstance(returned, tuple) and len(returned) == 2
    given, variances = returned if paired else (returned, None)
    directions = as_numbers(given, "the directions")[0]
    directions = directions[:, None] if directions.shape == (p,) else directions
    if directions.shape != (p, count):
        raise ValueError(
            f"expected directions of shape ({p}, {count}), one in each column; got "
            f"{directions.shape}"
        )
    lengths = np.linalg.norm(directions, axis=0)
    if not np.all(np.isfinite(lengths) & (lengths > 0)):
        raise ValueError("a direction is zero or not finite")
    if variances is None:
        return directions / lengths, np.full(count, np.nan)
    variances = as_numbers(variances, "the variances")[0].ravel()
    if variances.shape != (count,) or not np.isfinite(variances).all():
        raise ValueError(f"expected {count} finite variances; got shape {variances.shape}")
    return directions / lengths, variances
