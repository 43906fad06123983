from itertools import combinations, product

import numpy as np
import pytest
from excerpts import received
from scipy.special import gammaincc

from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.standards.nr.carrier import Carrier
from gnuradio.rfsei.standards.uplink import lte, nr
from gnuradio.rfsei.standards.uplink.pilots import EXACT_SHARE, EXACT_WORDS, delay_profile
from gnuradio.rfsei.standards.uplink.transmissions import LONGEST_GAP, gamma_tail
from gnuradio.rfsei.standards.uplink.verifier import SCREEN_THRESHOLD


def run_sums(values, length):
    return np.convolve(values, np.ones(length), "valid")


@pytest.mark.parametrize("width", [2, 37, 301])
def test_step_tones_match_numpy(rng, width):
    rows = noise(rng, 3 * width).reshape(3, width)
    steps = rows[:, :-1] * rows[:, 1:].conj()
    powers = np.abs(np.fft.fft(steps, 320)) ** 2
    scores, bins = kernels.step_tones(rows, 320)
    np.testing.assert_allclose(scores, powers.max(1) / np.sum(np.abs(steps) ** 2, 1), rtol=1e-4)
    np.testing.assert_allclose(powers[range(3), bins], powers.max(1), rtol=1e-4)


@pytest.mark.parametrize("width", [14, 37, 301])
def test_strongest_parts_match_numpy(rng, width):
    rows = noise(rng, 20 * width).reshape(20, width)
    for row, rise, first in zip(np.abs(rows) ** 2, *kernels.strongest_parts(rows, 12, 6), strict=True):
        flanks = run_sums(np.pad(row, 6), 6)[[first, first + 18]]
        assert first == run_sums(row, 12).argmax()
        assert rise == pytest.approx(row[first : first + 12].mean() / (flanks.max() / 6), rel=1e-4)


def test_best_runs_match_numpy(rng):
    row, lengths = noise(rng, 701), [2, 36, 300, 701]
    steps = row[:-1] * row[1:].conj() * np.exp(-2j * np.pi * 0.123 * np.arange(700))
    powers = [np.abs(run_sums(steps, length - 1)) ** 2 / length for length in lengths]
    scores, firsts = kernels.best_runs(row, 0.123, lengths)
    assert firsts.tolist() == [each.argmax() for each in powers]
    np.testing.assert_allclose(scores, [each.max() for each in powers], rtol=1e-3)


def test_explained_matches_numpy(rng):
    sequence = lte.FAMILY.sequence(36, 3)
    values = sequence + noise(rng, 36)
    paths = np.abs(np.fft.fft(values * sequence.conj(), 72)) ** 2 / 36
    expected = np.maximum(np.roll(paths, 4 - paths.argmax())[:9] - 1.5, 0).sum() / 2
    assert kernels.explained(values, sequence, 4, 1.5) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("rate", [1.3e6, 2.5e6, 7.777e6])
def test_the_screen_finds_each_numerology_at_any_rate(rng, rate):
    waveforms = [lte.transmit(rng, lte.Grant(n_rb=4, subframes=4, extended=extended)) for extended in (False, True)]
    waveforms.append(nr.transmit(rng, nr.Grant(carrier=Carrier(30_000, 2, 3e9), slots=8)))
    for own, waveform in enumerate(waveforms):
        samples = received(rng, waveform, 10, rate).samples
        scores = (*kernels.screen_prefixes(samples, rate, 1), kernels.screen_prefixes(samples, rate, 2)[0])
        assert np.argmax(scores) == own
        assert scores[own] > 4 * SCREEN_THRESHOLD


@pytest.mark.parametrize("tone", [0, 3])
def test_the_screen_stops_most_noise(rng, tone):
    carrier = tone * np.exp(0.1j * np.arange(4700))
    scores = [kernels.screen_prefixes(noise(rng, 4700) + carrier, 3.84e6, 1)[0] for _ in range(200)]
    assert np.mean(np.greater(scores, SCREEN_THRESHOLD)) < 0.15


@pytest.mark.parametrize("length", [12, 18, 24])
def test_few_wrong_qpsk_words_pass_for_an_exact_match(rng, length):
    """The nearest are those with one or two wrong elements, and those that follow a slope between the quarters."""
    wrong = [np.outer(np.linspace(0.01, 0.99, 99), np.arange(length)) + start for start in np.linspace(0, 1, 9)]
    for places, errors in product(combinations(range(length), 2), product((1, -1), (1, 0, -1))):
        wrong.append(np.zeros((1, length)))
        wrong[-1][0, places] = errors
    quarters = np.rint(np.concatenate(wrong))
    words = 1j ** np.unique((quarters - quarters[:, :1]) % 4, axis=0)
    words = words[np.abs(np.diff(words[:, 1:] / words[:, :-1])).max(1) > 0.1]
    assert delay_profile(words, np.ones(length)).max() < EXACT_SHARE - 0.015
    for power in (0.01, 0.03, 0.06):
        noisy = words + noise(rng, 10 * words.size, power).reshape(10, *words.shape)
        carried = np.sum(delay_profile(noisy, np.ones(length)).max(-1) > EXACT_SHARE) / 10
        assert 16 * (1 + carried) <= EXACT_WORDS


@pytest.mark.parametrize(("count", "total"), [(1, 0.0), (1, 3.0), (2, 25.0), (400, 500.0), (400, 1e6)])
def test_the_gamma_tail_matches_scipy(count, total):
    assert gamma_tail(count, total) == pytest.approx(gammaincc(count, total), rel=1e-9, abs=0)


@pytest.mark.parametrize("slot", [6, 7])
def test_ltes_gaps_together_take_no_more_than_the_allowed_chance(slot):
    assert sum(1 / lte.gap_choices(slot, gap) for gap in range(1, LONGEST_GAP + 1)) <= 1 + 1e-12
