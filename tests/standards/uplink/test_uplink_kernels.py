from itertools import combinations, product

import numpy as np
import pytest
from excerpts import received
from scipy.special import gammaincc

from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.standards.cellular.ofdm import Numerology
from gnuradio.rfsei.standards.nr.carrier import Carrier
from gnuradio.rfsei.standards.uplink import lte, nr
from gnuradio.rfsei.standards.uplink.pilots import find_pilots
from gnuradio.rfsei.standards.uplink.transmissions import LONGEST_GAP, gamma_tail, join
from gnuradio.rfsei.standards.uplink.verifier import SCREEN_THRESHOLD

EXACT_SHARE, EXACT_WORDS = 0.95, 32  # what the finder counts on, for a tabled sequence


@pytest.mark.parametrize(("width", "size"), [(2, 4), (37, 64), (101, 160), (301, 512)])
def test_tone_scores_match_numpy(rng, width, size):
    rows = noise(rng, 11 * width).reshape(11, width)
    steps = rows[:, :-1] * rows[:, 1:].conj()
    expected = np.max(np.abs(np.fft.fft(steps, size)) ** 2, 1) / np.sum(np.abs(steps) ** 2, 1)
    np.testing.assert_allclose(kernels.tone_scores(rows), expected, rtol=1e-4)


def test_best_shares_match_numpy(rng):
    sequence, rows = lte.FAMILY.sequence(36, 3), noise(rng, 108).reshape(3, 36)
    expected = np.max(np.abs(np.fft.fft(rows * sequence.conj(), 144)) ** 2, 1) / np.sum(36 * np.abs(rows) ** 2, 1)
    np.testing.assert_allclose(kernels.best_shares(rows, sequence), expected, rtol=1e-4)


@pytest.mark.parametrize(("length", "number"), [(12, 4), (18, 29), (24, 0), (30, 17), (72, 41), (600, 8)])
def test_a_pilot_is_found_and_measured_beside_a_stronger_one(rng, length, number):
    grid = noise(rng, 3 * 901, 0.01).reshape(3, 901)
    grid[1, 11:155] += 2 * nr.FAMILY.sequence(144, 5)
    grid[1, 203:][:length] += nr.FAMILY.sequence(length, number) * np.exp(2j * np.pi * np.arange(length) / 3)
    other, own = sorted(find_pilots(nr.FAMILY, grid))
    assert (other[:4], own[:4]) == ((1, 11, 144, 5), (1, 203, length, number))
    assert (own.delay, own.power) == pytest.approx((1 / 3, 1), rel=0.1)
    assert own.noise == pytest.approx(0.01, rel=0.7)


def test_an_exact_match_is_as_surprising_as_its_words_are_few():
    (pilot,) = find_pilots(nr.FAMILY, np.pad(nr.FAMILY.sequence(12, 9), 7)[None])
    assert 4 * 12 * np.exp(-pilot.surprise) == pytest.approx(EXACT_WORDS / 4**12)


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
    assert kernels.best_shares(words, np.ones(length)).max() < EXACT_SHARE - 0.015
    for power in (0.01, 0.03, 0.06):
        noisy = words + noise(rng, 10 * words.size, power).reshape(10, *words.shape)
        carried = np.sum(kernels.best_shares(noisy.reshape(-1, length), np.ones(length)) > EXACT_SHARE) / 10
        assert 16 * (1 + carried) <= EXACT_WORDS


@pytest.mark.parametrize(("count", "total"), [(1, 0.0), (1, 3.0), (2, 25.0), (400, 500.0), (400, 1e6)])
def test_the_gamma_tail_matches_scipy(count, total):
    assert gamma_tail(count, total) == pytest.approx(gammaincc(count, total), rel=1e-9, abs=0)


@pytest.mark.parametrize("slot", [6, 7])
def test_ltes_gaps_together_take_no_more_than_the_allowed_chance(slot):
    assert sum(1 / lte.gap_choices(slot, gap) for gap in range(1, LONGEST_GAP + 1)) <= 1 + 1e-12


@pytest.mark.parametrize(("between", "is_nr"), [(0.1, True), (0.75, False)])
def test_a_comb_whose_sequence_is_also_between_its_teeth_is_not_nr(rng, between, is_nr):
    grid = np.pad(noise(rng, 14 * 120).reshape(14, 120), 8)
    for symbol in (10, 19):
        grid[symbol, 8:-8] = np.outer(2**0.5 * nr.FAMILY.sequence(60, 0), [1, between]).ravel()
    grid += noise(rng, grid.size, 0.01).reshape(grid.shape)
    (transmission,) = join(
        nr.FAMILY, grid, 0, [pilot for pilot in find_pilots(nr.FAMILY, grid[:, ::2]) if pilot.length == 60]
    )
    assert bool(nr.UPLINK.judge(Numerology(15_000, 256), transmission, [], 2e-7)) == is_nr
