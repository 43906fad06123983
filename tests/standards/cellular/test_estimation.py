import numpy as np
import pytest

from gnuradio.rfsei.dsp.levels import mean_power
from gnuradio.rfsei.dsp.resample import shift
from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.standards.cellular.estimation import delay_filter
from gnuradio.rfsei.standards.cellular.tones import without_tones


def responses(delays, subcarriers):
    return np.exp(-2j * np.pi * np.outer(delays, subcarriers))


def wiener(gains, level, steering, target):
    """Return the smoothed gains, and the noise that is left in them."""
    size, length = gains.shape[1], np.mean(np.sum(np.abs(steering) ** 2, 1))
    excess = np.maximum(np.mean(np.abs(gains @ steering.conj().T) ** 2, 0) / length - level, 0)
    scale = max(size * (mean_power(gains) - level), excess.max()) / (length * np.sum(excess**2))
    weighted = steering.conj().T * excess**2 * scale
    weights = np.linalg.solve(weighted @ steering + level * np.eye(size), weighted @ target)
    return gains @ weights, level * np.sum(np.abs(weights) ** 2) / target.shape[1]


@pytest.mark.parametrize(("rows", "size", "wanted"), [(1, 9, 1), (3, 15, 21), (17, 10, 8)])
def test_smoothing_matches_numpy(rng, rows, size, wanted):
    steering, target = (responses(np.linspace(-0.3, 0.3, 19), np.arange(count)) for count in (size, wanted))
    observed = noise(rng, 2 * rows).reshape(rows, 2) @ steering[[4, 11]] + noise(rng, rows * size, 0.1).reshape(
        rows, -1
    )
    projection = np.linalg.svd(steering.T)[0][:, :-2].conj()
    kernel, kept = kernels.DelayFilter(projection, steering, target), observed @ projection

    level = (size * mean_power(observed) - (size - 2) * mean_power(kept)) / 2
    across, left = wiener(kept, level, steering @ projection, target)
    np.testing.assert_allclose(kernel.smooth(observed, None), across, atol=1e-3)

    subframes = np.sort(rng.permutation(2 * rows)[:rows]) - 5
    count = 2 * np.ptp(subframes) + 2
    dopplers = responses(np.arange(count) / count, subframes)
    expected = wiener(across.T, left, dopplers, dopplers)[0].T
    np.testing.assert_allclose(kernel.smooth(observed, subframes.tolist()), expected, atol=1e-3)


@pytest.mark.parametrize(("doppler_hz", "most_error"), [(0, 0.02), (300, 0.04)])
def test_smoothing_finds_a_channel_at_0_db(rng, doppler_hz, most_error):
    subcarriers, subframes, delays = np.arange(72), np.arange(32), np.linspace(-0.06, 0.08, 29)
    channel = responses(0.03, subcarriers) * np.cos(2 * np.pi * doppler_hz * subframes / 1e3)[:, None]
    observed = channel[:, ::3] + noise(rng, 32 * 24).reshape(32, 24)
    kernel = delay_filter(subcarriers[::3], tuple(delays), subcarriers)
    assert mean_power(kernel.smooth(observed, subframes.tolist()) - channel) < most_error
    assert delays[kernel.strongest_path(observed)] == pytest.approx(0.03)


@pytest.mark.parametrize("rows", [1, 9])
def test_the_residual_frequency_is_that_of_rows_with_any_phase(rng, rows):
    times_s = np.array([0, 0.3, 0.5, 0.8]) * 1e-3
    gains = np.outer(noise(rng, rows), np.exp(2j * np.pi * -730 * times_s))
    assert kernels.residual_frequency(gains, times_s, 2000) == pytest.approx(-730)


def test_tables_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="must"):
        kernels.DelayFilter(np.ones((4, 2)), np.ones((3, 5)), np.ones((3, 4)))
    with pytest.raises(ValueError, match="must"):
        delay_filter(np.arange(12), (0.0,), np.arange(12)).smooth(np.ones((2, 12)), [3, 1])


@pytest.mark.parametrize("count", [1, 6, 11])
def test_pulses_are_weighted_as_in_numpy(rng, count):
    grid = noise(rng, count * 13).reshape(count, 13) * 3.0 ** rng.integers(4, size=(count, 1))
    powers = np.mean(np.abs(grid) ** 2, 1, keepdims=True)
    np.testing.assert_allclose(kernels.without_pulses(grid), grid * np.minimum(3 * np.median(powers) / powers, 1), 1e-5)


@pytest.mark.parametrize("tone_hz", [0.0, -41e3])
def test_a_steady_tone_is_notched_and_a_brief_one_is_not(rng, tone_hz):
    hiss = noise(rng, 9600)
    tone = shift(np.full_like(hiss, 3), tone_hz, 480e3)
    assert mean_power(without_tones(hiss + tone, 480e3, 180e3) - hiss) < 0.02
    brief = hiss + tone * (np.arange(9600) < 4000)
    assert without_tones(brief, 480e3, 180e3) is brief
