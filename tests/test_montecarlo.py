import numpy as np
import pytest
from helpers import STANDARD_ERRORS, rng

from pcalab import montecarlo
from pcalab.montecarlo import Moments

REPEATS = 2000


def test_mean():
    assert montecarlo.mean(np.array([1, 2, 4, 7])) == pytest.approx((3.5, 1.3228757))


@pytest.mark.parametrize(
    "estimator",
    [
        montecarlo.mean,
        lambda values: Moments(values).variance,
        lambda values: Moments(values).sd,
        lambda values: Moments(values).sd_over_mean,
        lambda values: montecarlo.quantiles(values, [0.5])[0],
        lambda values: montecarlo.quantiles(values, [0.95])[0],
        lambda v: montecarlo.log_slope([1, 3, 9], [Moments(x).sd for x in np.split(v, 3)]),
    ],
)
def test_a_standard_error_is_the_spread_over_repeats_of_skewed_data(estimator):
    values, errors = np.array([estimator(row) for row in rng().chisquare(10, (REPEATS, 3000))]).T
    relative_error_of_sd = 1 / np.sqrt(2 * REPEATS)
    assert errors.mean() == pytest.approx(values.std(), rel=STANDARD_ERRORS * relative_error_of_sd)


def test_equal_values_have_no_spread():
    values = np.full(1000, np.sqrt(10))
    assert montecarlo.mean(values) == (np.sqrt(10), 0)
    assert Moments(values).sd == Moments(values).sd_over_mean == (0, 0)


def test_log_slope_of_a_power_law():
    estimates = [montecarlo.Estimate(3 / np.sqrt(x), 0.1) for x in (1, 10, 50)]
    assert montecarlo.log_slope([1, 10, 50], estimates).value == pytest.approx(-0.5)
