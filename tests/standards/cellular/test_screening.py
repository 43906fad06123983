import numpy as np
import pytest

from gnuradio.rfsei.dsp.levels import mean_power
from gnuradio.rfsei.dsp.resample import resample, shift
from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.standards.base import Excerpt
from gnuradio.rfsei.standards.cellular.screening import candidates, quick_size, snippets
from gnuradio.rfsei.standards.lte.sequences import zadoff_chu
from gnuradio.rfsei.standards.nbiot.sequences import COVER


def whitened(samples, starts, window, size):
    """The kernels' spectra, which are zero where a window does not fit."""
    length = window - size if window > size else window // 12
    edge = np.sin(np.pi / 2 * (np.arange(length) + 0.5) / length) ** 2
    taper = np.concatenate([edge, np.ones(window - 2 * len(edge)), edge[::-1]])
    count = min(96, len(samples) // window)
    spread = [samples[i * len(samples) // count :][:window] * taper for i in range(count)]
    levels = np.mean(np.abs(np.fft.fft(spread, 2 * size)[:, ::2]) ** 2, 0)
    spectra = np.zeros((*starts.shape, size), complex)
    for index, start in np.ndenumerate(starts):
        if start + window <= len(samples):
            ramp = np.exp(2j * np.pi * np.fft.fftfreq(size) * (start % 1))
            spectra[index] = np.fft.fft(samples[int(start) :][:window] * taper, 2 * size)[::2] * ramp / np.sqrt(levels)
    return spectra / np.sqrt(1 + np.abs(spectra) ** 2 / 4)


@pytest.mark.parametrize("periods", [1, 3])
def test_the_chirp_screen_matches_numpy(rng, periods):
    samples, chirps = noise(rng, 1001), np.exp(2j * np.pi * rng.random((2, 64)))
    scores, winners = kernels.screen_chirps(samples, kernels.WindowPlan(101, 200, 50.25, 7, periods, 31, 5), chirps)

    spectra = whitened(samples, 50.25 * np.arange(7 * periods).reshape(-1, 7), 101, 200)
    bands = spectra[..., (np.add.outer(31 + 64 * np.arange(5), [0, 1])[..., None] + 2 * np.arange(64)) % 200]
    bands /= np.sqrt(64 * np.sum(np.abs(bands) ** 2, -1, keepdims=True) + 1e-20)
    tones = np.fft.fft(bands[..., None, :] * chirps.conj())
    powers = np.concatenate([np.abs(tones) ** 2, np.abs(tones - np.roll(tones, -1, -1)) ** 2 / 2], -1)
    by_chirp = powers.sum(0).max((2, 4))
    np.testing.assert_allclose(scores, by_chirp.max(2), rtol=5e-3)
    np.testing.assert_allclose(scores, np.take_along_axis(by_chirp, winners[..., None], 2)[..., 0], rtol=5e-3)


@pytest.mark.parametrize("periods", [1, 2, 8])
def test_a_band_that_is_all_chirp_does_not_overflow(rng, periods):
    chirp = zadoff_chu(64)[:1]
    samples = np.tile(np.fft.ifft(chirp[0], 256), periods)
    scores, _ = kernels.screen_chirps(samples, kernels.WindowPlan(256, 512, 256, 1, periods, 0, 1), chirp)
    assert scores[0, 0] == pytest.approx(periods, rel=0.05)


def test_the_repeat_screen_matches_numpy(rng):
    samples = noise(rng, 2833)
    scores, phases = kernels.screen_repeats(samples, kernels.WindowPlan(27, 20, 20.25, 45, 3, 7, 10), COVER)

    steps = np.arange(135).reshape(3, 45, 1, 1) + 2 * np.arange(11)[:, None] + np.arange(2)
    bands = whitened(samples, 20.25 * steps, 27, 20)[..., (7 + 2 * np.arange(10)[:, None] + np.arange(6)) % 20]
    turns = COVER * np.exp(-2j * np.pi * np.outer(np.arange(24), np.arange(11)) / 24)
    powers = np.sum(np.abs(np.einsum("pm,rsmhbk->rhsbpk", turns, bands)) ** 2, (0, 1, 5))
    np.testing.assert_allclose(scores, (powers.max(2) / np.sum(np.abs(bands) ** 2, (0, 2, 3, 5)) - 1) / 10, atol=1e-4)
    np.testing.assert_array_equal(phases, powers.argmax(2))


@pytest.mark.parametrize("rate", [0.4e6, 2.5e6, 7.777e6])
def test_snippets_keep_their_times_and_turn_a_tone_down(rng, rate):
    narrow = resample(noise(rng, 2400), 240e3, 240e3, bandwidth_hz=180e3)
    wide = shift(resample(narrow, 240e3, rate), 50e3, rate)
    excerpt = Excerpt(wide + shift(np.full_like(wide, 10), 83e3, rate), rate, rate)
    rows = snippets(excerpt, np.array([-60, 700, 2300]) / 240e3, 240, 50e3, 240e3)
    assert np.abs(np.correlate(narrow, rows[1])).argmax() == 700
    assert mean_power(rows[1]) < 1.5


@pytest.mark.parametrize(("window", "size", "periods"), [(0, 64, 1), (65, 32, 1), (101, 128, 1), (32, 64, 17)])
def test_sizes_that_do_not_fit_are_refused(rng, window, size, periods):
    with pytest.raises(ValueError, match="must"):
        kernels.screen_chirps(noise(rng, 100), kernels.WindowPlan(window, size, 1, 1, periods, 0, 1), np.ones(64))


def test_candidates_are_apart_in_time_or_frequency_and_time_wraps():
    scores, variants = np.zeros((10, 4)), np.arange(40).reshape(10, 4)
    scores[0, 0], scores[9, 1], scores[9, 3], scores[5, 0], scores[3, 3] = 8, 6, 4, 3, 1
    found = candidates(scores, variants, 2.0, 10.0, np.arange(4.0), (1, 1))
    assert [(each.time_s, each.offset_hz, each.variant, each.strength) for each in found] == [
        (0, 0, 0, 4),
        (9, 3, 39, 2),
        (5, 0, 20, 1.5),
    ]


def test_quick_sizes_stay_near():
    assert [quick_size(2666.7, 0.01), quick_size(1428.6, 0.05), quick_size(263.0, 0.01)] == [2646, 1440, 264]
