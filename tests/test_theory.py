import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad, trapezoid

from pcalab.theory import exact, marchenko_pastur, norms, spikes, tracy_widom
from pcalab.theory.spectrum import Spectrum


@pytest.mark.parametrize(
    ("d", "mean", "sd"),
    [
        (1, 0.79788456080287, 0.602810274989),
        (10, 3.0843277597999, 0.697798158587),
        (100, 9.9750316395511, 0.706217947914),
        (10**9, 31622.776593778, 0.707106781098),
    ],
)
def test_chi_moments(d, mean, sd):
    assert_allclose(
        [(d - norms.chi_variance(d)) ** 0.5, norms.chi_variance(d) ** 0.5], [mean, sd], rtol=1e-10
    )


def test_chi_density_has_that_mean():
    assert quad(lambda x: x * norms.chi_density(x, 1000), 25, 40)[0] == pytest.approx(31.614872)


@pytest.mark.parametrize(
    ("gamma", "x", "cdf"), [(0.25, 1, 0.5533900813), (1, 1, 0.6089977810), (2, 2, 0.7880021076)]
)
def test_marchenko_pastur(gamma, x, cdf):
    low, high = marchenko_pastur.edges(gamma)
    zero = max(0, 1 - 1 / gamma)
    assert zero + quad(marchenko_pastur.density, low, x, (gamma,))[0] == pytest.approx(cdf)
    assert zero + quad(marchenko_pastur.density, low, high, (gamma,))[0] == pytest.approx(1)


def test_tracy_widom_and_its_constants():
    expected = [0.007567678599, 0.274320197909, 0.83190806620295, 0.989597571085]
    assert_allclose(tracy_widom.cdf([-4, -2, 0, 2]), expected, atol=1e-10)
    assert tracy_widom.cdf(tracy_widom.QUANTILE_95) == pytest.approx(0.95, abs=1e-9)
    s = np.linspace(-9, 9, 361)
    cdf = tracy_widom.cdf(s)
    mean = 9 - trapezoid(cdf, s)
    second_moment = 81 - trapezoid(2 * s * cdf, s) + 0.05**2 / 6  # Euler-Maclaurin's end term
    assert mean == pytest.approx(tracy_widom.MEAN)
    assert second_moment - mean**2 == pytest.approx(tracy_widom.SD**2)
    assert_allclose(np.array(tracy_widom.centre_and_scale(99, 20)) * 99, [205.65272386, 9.88199213])


def test_spiked_model():
    assert_allclose(spikes.over_white_noise(3, 0.5), [3.75, 0.7, 15.75])
    assert_allclose(spikes.over_white_noise(20, 2, noise=4), [30, 7 / 12, 43.75 * 16])
    assert_allclose(spikes.over_white_noise(1.5, 0.5), [2.9142135624, 0, 0])


def test_spike_above_a_bulk_of_two_levels():
    spectrum = Spectrum.of(np.r_[6, [2] * 100, [1] * 100])
    assert_allclose(spikes.among_others(spectrum, 1, 400), [7.05, 0.7893617021, 66.78])
    assert spikes.among_others(spectrum, 2, 400) is None


def test_anderson_and_lawley():
    spectrum, m = Spectrum.of(np.array([4.0, 2, 1])), 10**7
    for k, sine, bias in [(1, 22 / 9, 16 / 3), (2, 4, -2), (3, 22 / 9, -10 / 3)]:
        found = spikes.among_others(spectrum, k, m)
        assert m * spikes.anderson_sine_squared(spectrum, k, m) == pytest.approx(sine)
        assert m * (1 - found.overlap) == pytest.approx(sine)
        assert m * (found.eigenvalue - spectrum.eigenvalue(k)) == pytest.approx(bias)


def test_exact_moments_in_the_plane():
    moments = exact.plane_moments(3, 1, 9)
    assert_allclose(moments.eigenvalue_means, [3.1840029762, 0.8159970238])
    assert moments.eigenvalue_sds[0] ** 2 == pytest.approx(1.9264851667)
    assert moments.overlap_mean == pytest.approx(0.8815848214)
    assert exact.plane_moments(1, 1, 9).eigenvalue_means[0] == pytest.approx(1.4063492063)
    assert exact.random_angle_quantile(0.95, 2) == pytest.approx(0.95 * 90)
