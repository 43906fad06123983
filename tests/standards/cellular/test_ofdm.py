import numpy as np
import pytest

from gnuradio.rfsei.dsp.resample import resample, shift
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.standards.cellular.ofdm import Numerology, centred, demodulate, modulate, subtract
from gnuradio.rfsei.standards.cellular.prefix import match_prefixes
from gnuradio.rfsei.standards.coding.qam import random_qam

NUMEROLOGIES = [
    Numerology(15_000, 128),
    Numerology(15_000, 128, extended=True),
    Numerology(15_000, 96),
    Numerology(30_000, 256),
    Numerology(120_000, 256),
]


@pytest.mark.parametrize(
    ("numerology", "prefixes"),
    [
        (Numerology(15_000, 2048), [160, *[144] * 6, 160]),
        (Numerology(15_000, 2048, extended=True), [512] * 8),
        (Numerology(30_000, 4096), [352, *[288] * 13, 352]),
        (Numerology(120_000, 4096), [544, *[288] * 55, 544]),
    ],
)
def test_prefix_lengths_are_the_specifications(numerology, prefixes):
    symbols = np.arange(len(prefixes))
    assert numerology.starts(0) == 0
    assert (numerology.bodies(symbols) - numerology.starts(symbols)).tolist() == prefixes


@pytest.mark.parametrize("half_shift", [False, True])
@pytest.mark.parametrize("numerology", NUMEROLOGIES)
def test_modulation_samples_the_defining_sum_and_demodulation_undoes_it(rng, numerology, half_shift):
    subcarriers, symbols = centred(72, skip_dc=not half_shift), np.arange(3, 20)
    grid = random_qam(rng, 16, (len(symbols), 72))
    samples = modulate(numerology, grid, subcarriers, 3, half_shift)

    times = numerology.starts(3) + np.arange(len(samples))
    rows = np.searchsorted(numerology.starts(symbols), times, "right") - 1
    turns = np.outer(times - numerology.bodies(symbols)[rows], subcarriers + half_shift / 2) / numerology.fft_size
    expected = (grid[rows] * np.exp(2j * np.pi * turns)).sum(1) / np.sqrt(numerology.fft_size)
    np.testing.assert_allclose(samples, expected, atol=1e-4)

    moved = shift(samples, 4321.0, numerology.rate)
    bodies = numerology.bodies(symbols) - numerology.starts(3)
    np.testing.assert_allclose(demodulate(numerology, moved, bodies, subcarriers, 4321.0, half_shift), grid, atol=1e-3)

    subtract(numerology, moved, bodies, subcarriers, 4321.0, grid, half_shift)
    np.testing.assert_allclose(demodulate(numerology, moved, bodies, subcarriers, 4321.0, half_shift), 0, atol=1e-3)


def test_samples_that_could_only_be_changed_in_a_copy_are_refused(rng):
    for samples in noise(rng, 300).astype(complex), noise(rng, 600)[::2]:
        with pytest.raises(ValueError, match="complex64"):
            subtract(NUMEROLOGIES[0], samples, np.array([100.0]), centred(12), 0.0, np.ones(12))


def test_symbols_outside_the_samples_are_zero(rng):
    grid = demodulate(NUMEROLOGIES[0], noise(rng, 300), np.array([-500.0, 100.0, 900.0]), centred(12))
    assert np.abs(grid).sum(1).astype(bool).tolist() == [False, True, False]


@pytest.mark.parametrize("numerology", NUMEROLOGIES)
def test_prefixes_give_timing_and_fractional_frequency(rng, numerology):
    sent = modulate(numerology, random_qam(rng, 4, (80 * numerology.pattern_symbols, 72)), centred(72))
    moved = shift(np.roll(sent, 200), 2.2 * numerology.spacing_hz, numerology.rate)
    match = match_prefixes(numerology, moved + noise(rng, len(sent), 72 / numerology.fft_size))
    assert match.score > 100
    assert abs((match.start - 190) % (numerology.fft_size + numerology.prefix) - 10) < 3
    assert match.frequency_hz == pytest.approx(0.2 * numerology.spacing_hz, rel=0.1)


def test_noise_tones_and_other_spacings_do_not_match(rng):
    hiss = noise(rng, 76800)
    other = modulate(Numerology(30_000, 64), random_qam(rng, 4, (1120, 48)), centred(48))
    narrow = resample(hiss, 1.92e6, 1.92e6, bandwidth_hz=400e3)
    for samples in hiss, narrow, hiss + shift(np.full_like(hiss, 5), 1e5, 1.92e6), other, hiss[:50], 0 * hiss:
        assert match_prefixes(NUMEROLOGIES[0], samples).score < 15
