"""Where one sample component goes when its population eigenvalue stands apart."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from pcalab.theory import marchenko_pastur
from pcalab.theory.spectrum import Spectrum


class Limit(NamedTuple):
    eigenvalue: float
    overlap: float
    # m times the variance of the sample eigenvalue, for Gaussian data.
    scaled_variance: float


def threshold(gamma: float) -> float:
    """A spike at or below this, over noise of variance 1, leaves no trace."""
    return 1 + sqrt(gamma)


def over_white_noise(spike: float, gamma: float, noise: float = 1.0) -> Limit:
    """The spiked model (Baik, Ben Arous and Péché; Paul), as n and p grow together."""
    if spike <= noise * threshold(gamma):
        return Limit(noise * marchenko_pastur.edges(gamma)[1], 0.0, 0.0)
    ratio = noise / (spike - noise)
    return _limit(spike, gamma * ratio, gamma * ratio**2)


def among_others(spectrum: Spectrum, component: int, m: int) -> Limit | None:
    """Bai and Yao's limit, with the other eigenvalues as the bulk; None if one is too close.

    To first order in 1/m these are Lawley's bias and Anderson's overlap for fixed p.
    """
    pulls = _pulls(spectrum, component)
    if pulls is None:
        return None
    pull, counts = pulls
    t, q = float(counts @ pull) / m, float(counts @ pull**2) / m
    # A single close neighbour does not average out the way a bulk does.
    if (pull * (1 + pull)).max(initial=0) / m > 0.05 or q > 0.8 or t < -0.5:
        return None
    return _limit(spectrum.eigenvalue(component), t, q)


def anderson_sine_squared(spectrum: Spectrum, component: int, m: int) -> float | None:
    """E sin²θ ≈ Σⱼ λₖλⱼ/(λₖ − λⱼ)² / m for Gaussian data and fixed p; None under a tie."""
    pulls = _pulls(spectrum, component)
    return None if pulls is None else float(pulls[1] @ (pulls[0] * (1 + pulls[0]))) / m


def mixing_share(spectrum: Spectrum, component: int) -> float:
    """The error of a spike's direction towards the other spikes, over that towards the noise."""
    own = spectrum.eigenvalue(component)
    others = spectrum.levels != own
    terms = spectrum.counts[others] * spectrum.levels[others] / (own - spectrum.levels[others]) ** 2
    return float(terms[:-1].sum() / terms[-1])


def _pulls(spectrum: Spectrum, component: int) -> tuple[np.ndarray, np.ndarray] | None:
    """λⱼ/(λₖ − λⱼ) for each other level j, and its multiplicity."""
    if spectrum.multiplicity(component) > 1:
        return None
    own = spectrum.eigenvalue(component)
    others = spectrum.levels != own
    return spectrum.levels[others] / (own - spectrum.levels[others]), spectrum.counts[others]


def _limit(spike: float, t: float, q: float) -> Limit:
    return Limit(spike * (1 + t), (1 - q) / (1 + t), 2 * spike**2 * (1 - q))
