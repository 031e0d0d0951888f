"""Gaussian samples with far more rows than columns, without drawing the rows."""

from math import sqrt

import numpy as np

from pcalab.sampling.setting import Setting

MAX_DIMENSION = 2000


def pays(setting: Setting) -> bool:
    n, p = setting.samples, setting.dimension
    return n >= 10 * p and n * p > 20_000 and p <= MAX_DIMENSION


def triangle(rng: np.random.Generator, freedom: int, p: int, *batch: int) -> np.ndarray:
    """An upper triangular R whose RᵀR has the law of XᵀX for `freedom` rows of white noise."""
    steps = np.arange(min(freedom, p))
    factor = np.triu(rng.standard_normal((*batch, len(steps), p)))
    factor[..., steps, steps] = np.sqrt(rng.chisquare(freedom - steps, (*batch, len(steps))))
    return factor


def stand_in(setting: Setting, rng: np.random.Generator) -> np.ndarray:
    """A few rows of mean 0 whose sample covariance has the law of the setting's."""
    rows = setting.population.colour(triangle(rng, setting.m, setting.dimension))
    return np.vstack([rows, -rows]) * sqrt((2 * len(rows) - 1) / (2 * setting.m))
