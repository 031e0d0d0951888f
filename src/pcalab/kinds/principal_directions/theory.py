"""What theory says of the angles of sample directions, and of their span."""

from math import acos, degrees, sqrt

from pcalab.sampling.setting import Setting
from pcalab.simulation import expectations
from pcalab.simulation.statistics import Theory, exact, limit
from pcalab.theory import spikes
from pcalab.theory.exact import random_angle_quantile

# Anderson's formula is the first term of an expansion in the squared sine.
MAX_SINE_SQUARED = 0.25


def anderson(setting: Setting, component: int) -> Theory | None:
    if not setting.distribution.is_gaussian or setting.m < setting.dimension:
        return None
    value = spikes.anderson_sine_squared(setting.spectrum, component, setting.m)
    return limit(sqrt(value)) if value is not None and value <= MAX_SINE_SQUARED else None


def angle(level: float, setting: Setting, component: int) -> Theory | None:
    """The quantile of the angle at this level."""
    spectrum = setting.spectrum
    if spectrum.is_white and setting.distribution.is_spherical:
        return exact(random_angle_quantile(level, setting.dimension))
    # Only in many dimensions does the angle gather at one value.
    gathers = level == 0.5 and setting.dimension >= expectations.UNIVERSAL_DIMENSION
    if gathers and expectations.noise(setting) and expectations.stands_alone(setting, component):
        found = expectations.component_limit(setting, component)
        if found and spectrum.multiplicity(component) == 1:
            return limit(degrees(acos(sqrt(found.overlap))))
    return None


def subspace(setting: Setting, _: int) -> Theory | None:
    k, spectrum = setting.components, setting.spectrum
    if k == setting.dimension:
        return exact(1.0)
    if k == 1 or spectrum.is_white:
        each = expectations.overlap(setting, 1)
        return each and each._replace(value=k * each.value)
    noise = expectations.noise(setting)
    # Only spikes that mix with each other, or with none, leave the subspace as the model has it.
    if not noise or (
        spectrum.eigenvalue(k + 1) > noise and not expectations.stands_alone(setting, k)
    ):
        return None
    total = 0.0
    for component in range(1, k + 1):
        found = spikes.over_white_noise(spectrum.eigenvalue(component), setting.gamma, noise)
        # A tie cut by the k-th place keeps only its share of the overlap.
        level = spectrum.level_of(component)
        followed = k - spectrum.counts[:level].sum()
        total += found.overlap * min(1, followed / spectrum.counts[level])
    return limit(total / k)
