import numpy as np
import pytest

from gnuradio.rfsei.dsp.levels import mean_power
from gnuradio.rfsei.dsp.resample import resample, shift

RATES = [(61.44e6, 1.92e6), (56e6, 1.92e6), (2.048e6, 1.92e6), (8e6, 20e6), (222222, 48e3), (20e6, 20e6)]
RATES += [(61.44e6, 0.48e6), (2_345_678.9, 1.92e6), (2_345_678.9, 4.8e6), (37e6, 1e6)]


def tone(frequency_hz, rate, count):
    return np.exp(2j * np.pi * frequency_hz / rate * np.arange(count))


@pytest.mark.parametrize(("rate", "new_rate"), RATES)
@pytest.mark.parametrize("place", [-0.44, 0.013, 0.3])
def test_a_tone_keeps_its_level_time_and_phase(rate, new_rate, place):
    offset_hz, tone_hz = 0.0371 * rate, place * min(rate, new_rate)
    out = resample(tone(offset_hz + tone_hz, rate, 100_003), rate, new_rate, offset_hz)
    assert len(out) == np.ceil(100_003 * new_rate / rate)
    np.testing.assert_allclose(out[300:-300], tone(tone_hz, new_rate, len(out))[300:-300], atol=2e-3)


@pytest.mark.parametrize(("rate", "new_rate"), RATES)
def test_a_neighbour_is_60_db_down(rate, new_rate):
    bandwidth_hz = 0.4 * min(rate, new_rate)
    out = resample(tone(0.77 * bandwidth_hz, rate, 100_003), rate, new_rate, 0.0, bandwidth_hz)
    assert mean_power(out[300:-300]) < 1e-6


def test_shift_does_not_drift():
    np.testing.assert_allclose(shift(np.ones(1_000_003), 1234.5, 1e4), tone(1234.5, 1e4, 1_000_003), atol=1e-5)


def test_no_samples_give_no_samples():
    assert len(resample(np.zeros(0, np.complex64), 2e6, 1e6)) == 0


@pytest.mark.parametrize(("rate", "new_rate"), [(61.44e6, 1.92e6), (56e6, 0.24e6)])
def test_nothing_aliases_into_a_steeply_decimated_band(rate, new_rate):
    for tone_hz in np.linspace(new_rate, rate / 2, 157):
        assert mean_power(resample(tone(tone_hz, rate, 80_000), rate, new_rate)[100:-100]) < 2e-8


@pytest.mark.parametrize(("rate", "new_rate"), RATES)
def test_an_offset_is_taken_off_up_to_both_ends(rate, new_rate):
    samples, offset_hz = tone(0.1 * new_rate, rate, 10_007), 0.013 * new_rate
    out = resample(samples + (3 - 2j), rate, new_rate, offset_hz, dc=3 - 2j)
    np.testing.assert_allclose(out, resample(samples, rate, new_rate, offset_hz), atol=1e-5)
