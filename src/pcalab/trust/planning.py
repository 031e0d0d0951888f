"""How many samples a direction needs, and how weak a direction a sample can find.

The model is Gaussian data with one spike above white noise. Its limit gives a first answer, and
the reduced engine corrects it for the size at hand.
"""

from dataclasses import dataclass
from math import floor, inf, log10, sqrt
from numbers import Real

import numpy as np

from pcalab import montecarlo
from pcalab.core.angles import angle_of
from pcalab.montecarlo import Estimate
from pcalab.theory import spikes
from pcalab.trust.search import Goal, draw, draw_overlaps, least

MAX_SAMPLES, MAX_DIMENSION, MAX_SPIKE = 10**12, 2 * 10**6, 1e8
DEFAULT_OVERLAP, DEFAULT_POWER = 0.9, 0.8


@dataclass(frozen=True)
class Plan:
    """What was asked, with the missing quantity filled in. `str(plan)` says it in words.

    `samples` or `spike` is None where the target cannot be met.
    """

    dimension: int
    samples: int | None
    spike: float | None
    overlap: float | None
    probability: float | None
    text: str
    # What the limit alone gives for the missing quantity.
    theory: float | None = None
    # A fresh simulation of the answer: the mean overlap, or the probability.
    simulated: Estimate | None = None

    @property
    def explained(self) -> float | None:
        return self.spike and self.spike / (self.spike + self.dimension - 1)

    def __str__(self) -> str:
        return self.text


def plan(
    *,
    dimension: int,
    spike: float | None = None,
    explained: float | None = None,
    samples: int | None = None,
    overlap: float | None = None,
    probability: float | None = None,
) -> Plan:
    """Gives the samples for a spike, the weakest spike for some samples, or the overlap for both.

    Args:
        spike: the component's variance, where each other direction has variance 1.
        explained: instead of `spike`, its share of the total variance.
        overlap: the cos² to reach with the true direction; 0.9 when samples are sought.
        probability: reach it with this probability, rather than on average.
    """
    p = int(_checked("dimension", dimension, 2, MAX_DIMENSION, whole=True))
    if explained is not None:
        if spike is not None:
            raise ValueError("give spike or explained, not both")
        share = _checked("explained", explained, 0, 1 - 1e-9)
        spike = share * (p - 1) / (1 - share)
    if spike is not None:
        spike = _checked("spike", spike, 0, MAX_SPIKE * (1e9 if explained else 1))
    if overlap is not None:
        overlap = _checked("overlap", overlap, 0, 1)
    if probability is not None:
        probability = _checked("probability", probability, 0.01, 1)
    if samples is not None:
        samples = int(_checked("samples", samples, 2, MAX_SAMPLES, whole=True))
    elif spike is None:
        raise ValueError(
            "give spike or explained to get the samples needed, or samples to get the weakest spike"
        )
    if obstacle := _obstacle(p, spike, overlap, probability):
        return Plan(p, None, spike, overlap, probability, obstacle)
    if spike is None:
        assert samples
        return (
            _detectable(p, samples, probability)
            if overlap is None
            else _weakest(Goal(p, overlap, probability), samples)
        )
    if samples is None:
        return _samples(
            Goal(p, DEFAULT_OVERLAP if overlap is None else overlap, probability), spike
        )
    return _outcome(p, samples, spike, overlap, probability)


def _checked(name: str, value: object, low: float, high: float, whole: bool = False) -> float:
    fits = isinstance(value, Real) and not isinstance(value, bool) and low <= float(value) <= high
    if not fits or (whole and float(value) % 1):  # type: ignore[arg-type]
        kind = "a whole number" if whole else "a number"
        raise ValueError(f"{name} must be {kind} from {low:,.8g} to {high:,.8g}, not {value!r}")
    return float(value)  # type: ignore[arg-type]


def _obstacle(
    p: int, spike: float | None, overlap: float | None, probability: float | None
) -> str | None:
    if spike is not None and spike <= 1 + 1e-12:
        return (
            "No number of samples finds this direction: it must have more variance than the "
            f"others, that is a spike above 1, or a share above 1/{p:,}."
        )
    if overlap == 1:
        return "No finite sample gives an overlap of exactly 1. Ask for less, such as 0.99."
    if spike is None and overlap is None and probability is not None and probability <= 0.05:
        return "A 5% test goes off that often with no spike at all. Ask for a higher probability."
    if overlap is not None and probability is None and overlap <= 1 / p:
        return f"No sample is needed: a random direction has an overlap of 1/{p:,} on average."
    if probability is not None and 0.995 < probability < 1:
        return "No plan can be confirmed beyond a probability of 0.995. Ask for that, or less."
    if probability == 1:
        return "No finite sample makes it certain. Ask for a lower probability, such as 0.95."
    return None


def _in_words(goal: Goal) -> str:
    how = "on average" if goal.probability is None else f"with probability {goal.probability:g}"
    return (
        f"an overlap of {goal.overlap:g} ({_degrees(goal.overlap)} from the true direction) {how}"
    )


def _degrees(overlap: float) -> str:
    return f"{angle_of(overlap):.3g} degrees"


def _strength(p: int, spike: float) -> str:
    rounded = round(spike, max(0, 2 - floor(log10(max(spike - 1, 1e-9)))))
    return f"a spike of {rounded:,.12g} ({100 * spike / (spike + p - 1):.3g}% of the variance)"


def _confirmation(found: Estimate, probability: float | None) -> str:
    if not found.error:
        return "Every sample of a fresh simulation met that."
    what = "a mean overlap" if probability is None else "a probability"
    return (
        f"A fresh simulation gives {what} of {found.value:.4f} (standard error {found.error:.1g})."
    )


def _samples(goal: Goal, spike: float) -> Plan:
    (p, overlap, probability), excess = goal, spike - 1
    theory = 1 + p * (1 / excess**2 + overlap / excess) / (1 - overlap)
    n = inf
    if theory <= MAX_SAMPLES:
        n = least(lambda n: goal.is_met(n, spike), theory, 2, MAX_SAMPLES, whole=True)
    if n == inf:
        text = f"Out of reach: {_in_words(goal)} needs more than {MAX_SAMPLES:,} samples."
        return Plan(p, None, spike, overlap, probability, text, theory)
    found = goal.achieved(n, spike, seed=1)
    text = (
        f"{n:,.0f} samples are needed for {_in_words(goal)}, with {p:,} variables and "
        f"{_strength(p, spike)}.\nThe large-sample formula for the mean overlap gives "
        f"{theory:,.0f}. {_confirmation(found, probability)}"
    )
    return Plan(p, int(n), spike, overlap, probability, text, theory, found)


def _weakest(goal: Goal, n: int) -> Plan:
    p, overlap, probability = goal
    gamma = p / (n - 1)
    linear = overlap * gamma
    excess = (linear + sqrt(linear**2 + 4 * (1 - overlap) * gamma)) / (2 * (1 - overlap))
    theory = 1 + excess
    spike = 1 + least(lambda x: goal.is_met(n, 1 + x), excess, 1e-7, MAX_SPIKE, whole=False)
    if spike == inf:
        text = f"Out of reach: {_in_words(goal)} needs a spike above {MAX_SPIKE:,.0f}."
        return Plan(p, n, None, overlap, probability, text, theory)
    found = goal.achieved(n, spike, seed=1)
    text = (
        f"With {n:,} samples of {p:,} variables, {_strength(p, spike)} is the weakest that gives "
        f"{_in_words(goal)}.\nThe large-sample formula for the mean overlap gives "
        f"{theory:,.4g}. {_confirmation(found, probability)}"
    )
    return Plan(p, n, spike, overlap, probability, text, theory, found)


def _detectable(p: int, n: int, probability: float | None) -> Plan:
    """Without a probability the answer is the threshold itself, and the text gives both."""
    threshold, power = spikes.threshold(p / (n - 1)), probability or DEFAULT_POWER
    cut_off = np.quantile(draw(p, n, 1, seed=2).eigenvalues, 0.95)

    def detected(excess: float, seed: int = 0) -> Estimate:
        return montecarlo.mean(draw(p, n, 1 + excess, seed).eigenvalues[:, 0] > cut_off)

    spike = 1 + least(
        lambda excess: detected(excess).value >= power, threshold - 1, 1e-7, 1e12, whole=False
    )
    found = detected(spike - 1, seed=1)
    text = (
        f"With {n:,} samples of {p:,} variables, the threshold is {_strength(p, threshold)}: PCA "
        f"says next to nothing about a weaker one.\nA 5% test on the largest eigenvalue detects "
        f"{_strength(p, spike)} with probability {power:g}. {_confirmation(found, power)}"
    )
    return Plan(
        p, n, spike if probability else threshold, None, probability, text, threshold, found
    )


def _outcome(
    p: int, n: int, spike: float, overlap: float | None, probability: float | None
) -> Plan:
    if overlap is not None and probability is not None:
        raise ValueError(
            "samples, spike, overlap and probability are all given; leave out the one to find"
        )
    overlaps = draw_overlaps(p, n, spike)
    mean, level = montecarlo.mean(overlaps), probability or 0.9
    assured = float(np.quantile(overlaps, 1 - level))
    text = (
        f"With {n:,} samples of {p:,} variables, {_strength(p, spike)} gives a mean overlap of "
        f"{mean.value:.3f} ({_degrees(mean.value)}), and at least {assured:.3f} with probability "
        f"{level:g}."
    )
    if overlap is not None:
        probability = float(np.mean(overlaps >= overlap))
        text += f"\nIt reaches {overlap:g} with probability {probability:.3f}."
    else:
        overlap = mean.value if probability is None else assured
    return Plan(
        p,
        n,
        spike,
        overlap,
        probability,
        text,
        spikes.over_white_noise(spike, p / (n - 1)).overlap,
        mean,
    )
