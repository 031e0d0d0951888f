"""Tries a user's sampler, since every number on a page rests on what it promises."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import scipy

from pcalab import montecarlo
from pcalab.core.fit import leading_components
from pcalab.sampling.distributions import Sampler
from pcalab.sampling.functions import ReplicateFailure
from pcalab.sampling.setting import Setting

ROWS, CELLS, FEWEST_CALLS = 20_000, 2_000_000, 24
# The chance that one comparison refuses a sound sampler, and the error that is let pass anyway.
LEVEL, SLACK = 1e-7, 0.02
# Squares are cut off here to show an excess, so that one wild draw cannot hide it in the error.
CEILING = 100
# Under heavy tails, draws too rare to be seen can carry this many times the largest one seen.
UNSEEN = 200
# No event is missed that should have come up this often.
MISSED = 25


def check_sampler(settings: list[Setting], covariance_too: bool) -> None:
    """At the smallest and the largest size of the settings that use it. Raises ValueError."""
    by_size = sorted(settings, key=lambda each: (each.dimension, each.samples))
    about_zero = [each for each in by_size if not each.center][:1]
    for setting in dict.fromkeys([by_size[0], by_size[-1], *about_zero]):
        _check_randomness(setting)
        if covariance_too:
            _check_covariance(setting)


def _check_randomness(setting: Setting) -> None:
    """Paired methods, and the seed, rest on the same `rng` giving the same rows."""
    rng, twin = np.random.default_rng(0), np.random.default_rng(0)
    with suppress(ReplicateFailure):
        same = np.allclose(_white(setting, rng), _white(setting, twin), rtol=1e-9, atol=1e-12)
        if not same or _is_unused(rng):
            raise ValueError(
                f"distribution: {setting.distribution.label} must take all its randomness from "
                "rng, as in "
                "rng.standard_normal((samples, dimension)), and none from np.random or a seed of "
                "its own; otherwise samples differ between methods, or repeat between replicates"
            )


def _white(setting: Setting, rng: np.random.Generator) -> np.ndarray:
    assert isinstance(setting.distribution, Sampler)
    return setting.distribution.rows_at(setting, rng, setting.samples)


def _is_unused(rng: np.random.Generator) -> bool:
    """Whether it is still as seed 0 made it."""
    fresh = np.random.default_rng(0)
    return all(
        a.random() == b.random() for a, b in [(rng, fresh), (*rng.spawn(1), *fresh.spawn(1))]
    )


def _check_covariance(setting: Setting) -> None:
    draws = _trial_draws(setting)
    if len(draws) < FEWEST_CALLS // 2 or not np.ptp(draws):
        return  # it fails too often to be judged, which the page will say, or is too sparse
    if draws.shape[1] > 1 and not np.ptp(draws, axis=1).any():
        raise ValueError(
            f"distribution: {setting.distribution.label} gives the same row throughout a sample; "
            "draw an array of shape (samples, dimension)"
        )
    centred = setting.center
    for half in (draws[::2], draws[1::2]) if centred else ():
        # Clipped, or one wild row would move the mean away from all the others.
        half -= np.median(half, axis=(0, 1))
        half -= half.clip(-CEILING, CEILING).mean(axis=(0, 1))
        half /= np.sqrt(1 - half.shape[2] / half.size)
    for where, squares, rarest in _suspects(draws):
        if _differs_from_one(squares, rarest):
            found = f"{'variance' if centred else 'mean square'} is about {squares.mean():.3g}"
            raise ValueError(
                f"distribution: {setting.distribution.label} must give rows of mean 0 and identity "
                f"covariance, but in {setting.dimension:,} dimensions their {found} {where}; "
                "standardise them, and give any structure as covariance:. If they stray from the "
                "truth on purpose, as outliers do, add unchecked: true beside function:"
            )


def _suspects(draws: np.ndarray) -> Iterator[tuple[str, np.ndarray, float]]:
    """Where to look, the squares there, and how large a square may have been missed."""
    yield "in each coordinate, on average", np.mean(draws**2, axis=2), 0
    # In sparse draws, what one coordinate has shown may not have come up in another yet.
    rarest = float(np.ptp(draws**2))
    # These are picked on one half and judged on the other, or luck would convict them.
    first, second = draws[::2].reshape(-1, draws.shape[2]), draws[1::2]
    lowest = int(np.mean(first**2, axis=0).argmin())
    yield f"in coordinate {lowest + 1}", second[..., lowest] ** 2, rarest
    if np.ptp(first, axis=0).any():
        yield "along one direction", (second @ leading_components(first, 1)[0][:, 0]) ** 2, rarest


def _trial_draws(setting: Setting) -> np.ndarray:
    """(calls, rows, columns). It is called as in the study; of a large sample, part is kept."""
    n, p, rng = setting.samples, setting.dimension, np.random.default_rng(0)
    columns = min(p, CELLS // FEWEST_CALLS)
    rows = min(ROWS, CELLS // columns)
    calls = max(FEWEST_CALLS, min(rows // n, max(400, setting.replicates)))
    kept, draws = int(np.clip(rows // calls, 1, n)), []
    for _ in range(calls):
        with suppress(ReplicateFailure):
            draws.append(_white(setting, rng)[rng.choice(n, kept, replace=False), :columns])
    return np.array(draws)


def _differs_from_one(squares: np.ndarray, rarest: float) -> bool:
    """`squares` is (calls, rows). Errors come from the calls, as a call's rows may be dependent."""
    reach = -scipy.special.stdtrit(len(squares) - 1, LEVEL)
    whole, cut = (
        montecarlo.mean(each.mean(axis=1)) for each in (squares, squares.clip(0, CEILING))
    )
    at_least = cut.value - reach * cut.error
    at_most = (
        whole.value
        + reach * whole.error
        + (UNSEEN * np.ptp(squares) + MISSED * rarest) / squares.size
    )
    return bool(at_least > 1 + SLACK or at_most < 1 - SLACK)
