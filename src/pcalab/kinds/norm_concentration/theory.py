"""What theory says of a vector's length, and of the errors of its estimates."""

from collections.abc import Callable
from functools import lru_cache
from math import comb, exp, isfinite, lgamma, log, sqrt

from pcalab.sampling.setting import Setting
from pcalab.simulation.statistics import Theory, exact, limit
from pcalab.theory import norms

# With a moment of this order, a sample shows its own errors well enough.
LIGHT_TAILS = 30


def of(name: str) -> Callable[[Setting, int], Theory | None]:
    return lambda setting, _: _values(setting).get(name)


def error_of(name: str) -> Callable[[Setting], float]:
    return lambda setting: _errors(setting).get(name, 0.0)


@lru_cache(maxsize=2)
def _values(setting: Setting) -> dict[str, Theory | None]:
    mean, variance = setting.spectrum.trace(), setting.distribution.squared_norm_variance(setting)
    return {
        "squared_norm_mean": exact(mean),
        "squared_norm_variance": exact(variance),
        "squared_norm_second_moment": exact(variance + mean**2),
        "squared_norm_ratio": exact(sqrt(variance) / mean),
        **_norm_theory(setting, mean, variance),
    }


def _norm_theory(setting: Setting, mean: float, variance: float) -> dict[str, Theory | None]:
    """For the norm, given the mean and variance of its square."""
    law, d = setting.distribution, setting.dimension
    if variance == 0:
        kind, norm_variance = exact, 0.0
    elif setting.spectrum.is_white and law.is_spherical:
        shrink = law.stretch_moment(1) ** 2
        kind, norm_variance = exact, mean / d * (d * (1 - shrink) + shrink * norms.chi_variance(d))
    elif (
        law.follows_gaussian_limits
        and setting.spectrum.levels[0] <= mean / 10
        and variance <= mean**2 / 4
    ):
        # The delta method, which needs a square that concentrates: no direction may dominate.
        kind, norm_variance = limit, variance / (4 * mean)
    else:
        return {}
    centre, spread = sqrt(mean - norm_variance), sqrt(norm_variance)
    return {"norm_mean": kind(centre), "norm_sd": kind(spread), "norm_ratio": kind(spread / centre)}


@lru_cache(maxsize=2)
def _errors(setting: Setting) -> dict[str, float]:
    """The standard errors of spreads, at one replicate, under a spherical law with heavy tails.

    Much of such an error is due to draws that are too rare to be in the sample. The length is
    that of a Gaussian vector, taken to be a scaled chi, times a factor with known moments.
    """
    law, spectrum = setting.distribution, setting.spectrum
    if not law.is_spherical or law.has_moment(LIGHT_TAILS):
        return {}
    half = spectrum.trace() ** 2 / spectrum.trace(2) / 2
    moments = [
        law.stretch_moment(k) * exp(lgamma(half + k / 2) - lgamma(half) - k / 2 * log(half))
        for k in range(9)
    ]
    unit = sqrt(spectrum.trace())
    sd, ratio, _ = _delta_errors(moments[:5])
    _, square_ratio, square_variance = _delta_errors(moments[::2])
    errors = {
        "norm_sd": sd * unit,
        "norm_ratio": ratio,
        "squared_norm_variance": square_variance * unit**4,
        "squared_norm_second_moment": sqrt(max(moments[8] - moments[4] ** 2, 0)) * unit**4,
        "squared_norm_ratio": square_ratio,
    }
    return {name: error for name, error in errors.items() if isfinite(error)}


def _delta_errors(raw: list[float]) -> tuple[float, float, float]:
    """Of the sd, of sd / mean and of the variance, from the raw moments 0 to 4."""
    mean = raw[1]
    variance, third, fourth = (
        sum(comb(k, j) * raw[j] * (-mean) ** (k - j) for j in range(k + 1)) for k in (2, 3, 4)
    )
    of_variance = fourth - variance**2
    of_sd = of_variance / (4 * variance)
    of_ratio = (of_sd + variance**2 / mean**2 - third / mean) / mean**2
    return abs(of_sd) ** 0.5, abs(of_ratio) ** 0.5, abs(of_variance) ** 0.5
