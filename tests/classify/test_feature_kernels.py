import numpy as np
import pytest

from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.simulate.channel import noise

KERNEL_MARGIN = 3  # samples that must follow a run


@pytest.mark.parametrize(("step", "longest_run"), [(0.6, 4), (7.3, 100), (12.0, 8), (41.7, 33)])
@pytest.mark.parametrize("count", [0, 2, 501, 3000])
def test_moments_match_numpy(rng, count, step, longest_run):
    samples, lags, points, laps = noise(rng, count), (0, 5, 490, 10_000), 9, 4
    length = max(min(int(step), longest_run), 1)
    sums, products = np.zeros((4, points)), np.zeros((len(lags), points), complex)
    for run in range(points * laps):
        places = int(run * step) + np.arange(length)
        if places[-1] + KERNEL_MARGIN < count:
            sums[:, run % points] += [np.sum(np.abs(samples[places]) ** power) for power in (0, 1, 2, 4)]
        for row, lag in enumerate(lags):
            if places[-1] + lag + KERNEL_MARGIN < count:
                products[row, run % points] += np.vdot(samples[places], samples[places + lag])
    moments = kernels.sum_moments(samples, lags, step, laps * points, length, points)
    np.testing.assert_allclose(moments[0], sums, rtol=1e-5)
    np.testing.assert_allclose(moments[1], products, atol=1e-4)


@pytest.mark.parametrize("length", [0, 37, 64, 101])
def test_the_power_spectrum_matches_numpy(rng, length):
    samples = noise(rng, length)
    expected = np.abs(np.fft.fft(np.pad(samples, (0, 64)), 64)) ** 2
    np.testing.assert_allclose(kernels.power_spectrum(samples, 64), expected, atol=1e-3)


@pytest.mark.parametrize("length", [1, 7, 256, 257, 1366, 2048, 5000])
def test_quantiles_match_numpy(rng, length):
    values = rng.standard_normal(length, np.float32).round(2)
    np.testing.assert_array_equal(kernels.quantiles(values, length), np.sort(values))
    np.testing.assert_array_equal(kernels.quantiles(values, 2), np.sort(values)[[length // 4, 3 * length // 4]])


@pytest.mark.parametrize("step", [0, -1, np.nan, np.inf])
def test_a_step_that_goes_nowhere_is_refused(step):
    with pytest.raises(ValueError, match="positive step"):
        kernels.sum_moments(np.zeros(10, np.complex64), [], step, 4, 1, 4)
