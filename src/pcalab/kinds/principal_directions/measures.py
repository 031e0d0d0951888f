"""A replicate of `principal_directions`: a method's directions, against the true ones."""

from typing import Any

import numpy as np
import scipy

from pcalab.core.inputs import as_numbers
from pcalab.core.robust import pulled_in, row_weights
from pcalab.sampling import reduced
from pcalab.sampling.engines import BANDED, engine_of
from pcalab.sampling.functions import Function, Unusable, described
from pcalab.sampling.sample import Fit, Sample, as_if_centred
from pcalab.sampling.setting import Setting
from pcalab.simulation.draws import Draws
from pcalab.simulation.experiment import Cost, Shortcut


def pca(sample: Sample) -> Fit:
    return sample.fit


def spatial_sign(sample: Sample) -> Fit:
    center = sample.setting.center
    signs = as_if_centred(spatial_signs(sample["X"], center), center)
    fit = sample.fitted(signs, sample.true.followed)
    return fit._replace(variances=np.full_like(fit.variances, np.nan))


def robust(sample: Sample) -> Fit:
    """As an analysis with `robust: true`, which always estimates the centre."""
    rows, standardize = sample["X"], sample.setting.standardize
    if len(rows) < 3 or not np.ptp(rows, axis=0).all():
        return sample.fit
    rows = pulled_in(rows, row_weights(rows, standardize))
    return sample.fitted(
        rows / rows.std(axis=0, ddof=1) if standardize else rows, sample.true.followed
    )


METHODS = [
    Function.built_in(pca, takes_rows=False),
    Function.built_in(spatial_sign),
    Function.built_in(robust),
]


def measure(sample: Sample, estimate: Any) -> dict[str, Any]:
    if isinstance(estimate, Fit):
        directions, variances, cosines = estimate
        span = cosines
    else:
        truth = sample.true.followed
        directions, variances = _checked(estimate, *truth.shape)
        # A user's directions may be oblique, so their span needs a basis of its own.
        cosines, basis = truth.T @ directions, scipy.linalg.orth(directions)
        span = np.zeros_like(cosines)
        span[:, : basis.shape[1]] = truth.T @ basis
    return {"estimate": directions, "eigenvalue": variances, "cosines": cosines, "span": span}


def collect(setting: Setting, draws: Draws) -> Draws:
    shared = np.square(draws["span"]).sum(axis=(1, 2))
    return {
        "eigenvalue": draws["eigenvalue"],
        "overlap": np.minimum(np.diagonal(draws["cosines"], axis1=1, axis2=2) ** 2, 1),
        "subspace_overlap": np.minimum(shared / setting.components, 1),
    }


def _cost(setting: Setting) -> Cost | None:
    if engine_of(setting) is not BANDED:
        return None
    return Cost(*reduced.cost(setting, reduced.corner_rows(setting)), *reduced.BLOCK_SIZES)


def _draw(setting: Setting, rng: np.random.Generator, size: int, examples: int) -> Draws:
    eigenvalues, cosines = reduced.components(setting, rng, size)
    return collect(setting, {"eigenvalue": eigenvalues, "cosines": cosines, "span": cosines})


SHORTCUT = Shortcut(_cost, _draw)


def spatial_signs(sample: np.ndarray, center: bool = True) -> np.ndarray:
    """Each row's unit vector from 0, or from the spatial median, by Weiszfeld's iteration."""
    centre = np.median(sample, axis=0) * center
    for _ in range(200):
        offsets = sample - centre
        lengths = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        weights = np.divide(
            1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-12 * lengths.max()
        )
        pull = weights @ offsets
        if not center or np.linalg.norm(pull) <= 1e-6 * len(sample) + np.sum(weights == 0):
            break
        centre = centre + pull / weights.sum()
    return offsets * weights[:, None]


def _checked(returned: Any, p: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """(p, k) unit directions and their (k,) variances or NaN, largest variance first."""
    paired = isinstance(returned, tuple) and len(returned) == 2
    given, its_variances = returned if paired else (returned, None)
    directions = _shaped(given, (p, count), "directions", ", one in each column")
    lengths = np.linalg.norm(directions, axis=0)
    if not np.all(np.isfinite(lengths) & (lengths > 0)):
        raise ValueError("a direction is zero or not finite")
    if its_variances is None:
        return directions / lengths, np.full(count, np.nan)
    variances = _shaped(np.ravel(its_variances), (count,), "variances", "")
    if not np.isfinite(variances).all():
        raise ValueError("a variance is not finite")
    order = np.argsort(-variances, kind="stable")
    return (directions / lengths)[:, order], variances[order]


def _shaped(given: Any, shape: tuple[int, ...], what: str, how: str) -> np.ndarray:
    try:
        values = as_numbers(given, what)[0]
    except ValueError:
        values = np.empty(0)
    if values.shape != shape and (*values.shape, 1) != shape:
        raise Unusable(f"expected {what} of shape {shape}{how}; got {described(given)}")
    return values.reshape(shape)
