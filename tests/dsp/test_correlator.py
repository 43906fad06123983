import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from gnuradio.rfsei.dsp.correlator import Correlator
from gnuradio.rfsei.dsp.resample import shift
from gnuradio.rfsei.simulate.channel import noise

LENGTH = 31
FREQUENCIES = np.array([-40, -3, 0, 17]) / 256


def reference(samples, waveforms, frequencies):
    windows = sliding_window_view(samples, LENGTH)
    shifted = waveforms[:, None] * np.exp(2j * np.pi * frequencies[:, None] * np.arange(LENGTH))
    energies = np.sum(abs(windows) ** 2, 1) * np.sum(abs(waveforms) ** 2, 1)[:, None, None]
    return abs(shifted.conj() @ windows.T) ** 2 / energies


@pytest.mark.parametrize("frequencies", [FREQUENCIES, np.arange(-9, 10) * 3 / 256])
@pytest.mark.parametrize("count", [31, 150, 257, 1009])
@pytest.mark.parametrize("period", [0, 7, 300])
def test_scores_match_direct_sums(rng, count, period, frequencies):
    samples, waveforms = noise(rng, count), noise(rng, 2 * LENGTH).reshape(2, -1)
    expected = reference(samples, waveforms, frequencies)
    if period:
        expected = np.stack([expected[..., lag::period].mean(-1) for lag in range(min(period, count - 30))], -1)
    surface = Correlator(waveforms, 1.0).search(samples, frequencies, period)
    np.testing.assert_allclose(surface.scores, expected.max(1), rtol=1e-3)
    np.testing.assert_array_equal(surface.winners, expected.argmax(1))


def test_peaks_give_time_and_frequency_amid_exact_zeros(rng):
    waveform, samples = noise(rng, 64), np.zeros(2000, np.complex64)
    samples[100:164] = shift(waveform, 125e3, 1e6)
    samples[900:964] = 0.1 * shift(waveform, -250e3, 1e6)
    peaks = Correlator(waveform, 1e6).search(samples, [-250e3, 0, 125e3]).peaks(0.5, 64)
    assert {(peak.lag, peak.frequency_hz) for peak in peaks} == {(100, 125e3), (900, -250e3)}


def test_input_shorter_than_the_waveform_has_no_peaks(rng):
    assert Correlator(noise(rng, 64), 1.0).search(noise(rng, 63)).peaks(0.0, 1) == []
