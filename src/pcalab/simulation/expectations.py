"""Which theory holds for one sample component in a given setting, and what it says."""

from functools import lru_cache
from math import sqrt

from pcalab.sampling.setting import Setting
from pcalab.simulation.statistics import Theory, exact, limit
from pcalab.theory import exact as exact_laws
from pcalab.theory import spikes, tracy_widom

# Below this dimension, the limits depend on the data's kurtosis and hold for Gaussian data only.
UNIVERSAL_DIMENSION = 20
MAX_MIXING = 0.25


def noise(setting: Setting) -> float | None:
    """The noise variance, where the spiked model and the laws of the edges apply."""
    return bulk_noise(setting) if setting.distribution.has_moment(4) else None


def bulk_noise(setting: Setting) -> float | None:
    """The same for the Marchenko-Pastur density alone, which needs no fourth moment."""
    applies = setting.distribution.has_independent_coordinates and setting.dimension > 1
    return setting.spectrum.noise if applies and setting.has_theory else None


def is_hidden(setting: Setting, component: int) -> bool:
    """Whether the spiked model applies and puts this component among the noise."""
    level = noise(setting)
    eigenvalue = setting.spectrum.eigenvalue(component)
    return level is not None and eigenvalue <= level * spikes.threshold(setting.gamma)


def stands_alone(setting: Setting, component: int) -> bool:
    """Whether the spiked model may leave the other spikes out, as it does."""
    return (
        is_hidden(setting, component)
        or spikes.mixing_share(setting.spectrum, component) <= MAX_MIXING
    )


@lru_cache(maxsize=128)
def component_limit(setting: Setting, component: int) -> spikes.Limit | None:
    law, spectrum = setting.distribution, setting.spectrum
    if not law.is_gaussian and setting.dimension < UNIVERSAL_DIMENSION:
        return None
    if (level := noise(setting)) and stands_alone(setting, component):
        # The limit is for the first few components, not for those deep in the bulk.
        if is_hidden(setting, component) and component > max(1, setting.rank / 10):
            return None
        return spikes.over_white_noise(spectrum.eigenvalue(component), setting.gamma, level)
    if law.follows_gaussian_limits and spectrum.eigenvalue(component) > 0:
        return spikes.among_others(spectrum, component, setting.m)
    return None


def overlap(setting: Setting, component: int) -> Theory | None:
    spectrum, law = setting.spectrum, setting.distribution
    if not setting.has_theory:
        return None
    if spectrum.is_white:
        # Rows of ±1 can tie sample eigenvalues, and then the solver breaks the symmetry.
        return (exact if law.is_continuous else limit)(1 / setting.dimension)
    if plane := _plane(setting):
        return exact(plane.overlap_mean)
    found = component_limit(setting, component)
    return found and limit(found.overlap / spectrum.multiplicity(component))


def eigenvalue_mean(setting: Setting, component: int) -> Theory | None:
    return _eigenvalue(setting, component)[0]


def eigenvalue_sd(setting: Setting, component: int) -> Theory | None:
    return _eigenvalue(setting, component)[1]


def _eigenvalue(setting: Setting, component: int) -> tuple[Theory | None, Theory | None]:
    """The mean and the standard deviation of the sample eigenvalue."""
    if plane := _plane(setting):
        k = component - 1
        return exact(plane.eigenvalue_means[k]), exact(plane.eigenvalue_sds[k])
    if setting.dimension == 1:
        return exact(setting.spectrum.trace()), None
    found = component_limit(setting, component)
    if found is None:
        return None, None
    if setting.spectrum.is_white and component == 1:
        centre, scale = tracy_widom_scaling(setting)
        return limit(centre + scale * tracy_widom.MEAN), limit(scale * tracy_widom.SD)
    alone = setting.spectrum.multiplicity(component) == 1
    if not alone and not is_hidden(setting, component):
        # Tied eigenvalues repel each other by far more than the limit's bias.
        return None, None
    if setting.distribution.is_gaussian and found.scaled_variance > 0:
        return limit(found.eigenvalue), limit(sqrt(found.scaled_variance / setting.m))
    return limit(found.eigenvalue), None


def tracy_widom_scaling(setting: Setting) -> tuple[float, float]:
    """For white noise of the population's noise variance or, without one, its mean variance."""
    level = setting.spectrum.noise or setting.spectrum.trace() / setting.dimension
    centre, scale = tracy_widom.centre_and_scale(setting.m, setting.dimension)
    return level * centre, level * scale


@lru_cache(maxsize=8)
def _plane(setting: Setting) -> exact_laws.PlaneMoments | None:
    if setting.dimension != 2 or not setting.distribution.is_gaussian:
        return None
    first, second = (setting.spectrum.eigenvalue(k) for k in (1, 2))
    return exact_laws.plane_moments(first, second, setting.m)
