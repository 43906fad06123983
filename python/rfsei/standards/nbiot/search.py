"""Find NB-IoT carriers anywhere in a band, also inside another carrier.

The NPSS repeats one symbol eleven times, which a screen can see without knowing the frequency. The correlator then
searches only around what the screen found.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from ...arrays import Floats, Integers, Samples
from ...dsp.correlator import Correlator
from ...dsp.resample import resample
from ...native import kernels
from ..base import Excerpt
from ..cellular.ofdm import BASE_SPACING_HZ, Numerology
from ..cellular.screening import SCREENED, Candidate, candidates, chance_score, quick_size, rare_sum, snippets, wrapped
from ..cellular.timing import FRAME_S
from .sequences import COVER, npss_waveform

SEARCHED_S = 0.08
LEAST_SCREENED = 0.95  # of that; a sliver of one more frame would cost as much as a whole one
LOWEST_RATE = 252e3  # that is screened; in less, every band would hold most of the same bins
STEPS = 280  # windows in a frame: two for each symbol
SYMBOL_S = 2 * FRAME_S / STEPS  # with its prefix
OVERLAP = 1 / 3  # of a step, by which windows fade into each other; hard edges would let a strong neighbour in
BAND = 6  # bins, which are twice the symbol rate apart
BAND_STEP = 2
PHASES = 24
APART = (2 * len(COVER), 2)  # steps and bands over which one NPSS shows
OVERHANG_HZ = 50e3
CLEAR = 0.3
LEVEL_STRIDE = 19  # windows between those that measure a band's level
SCREEN_DEVIATIONS = 4.3  # noise gives a few candidates in 20 MHz

COARSE = Numerology(BASE_SPACING_HZ, 16)
SNIPPET = 240  # samples
NPSS_PLACE = 26  # in a snippet, and as far as the screen's time may be out
FREQUENCIES_HZ = np.add.outer(np.arange(-4, 5) / SYMBOL_S, (-350, 0, 350)).ravel()
MATCH_DEVIATIONS = 4.5
LEAST_MATCH = 0.4  # of the screen's score; other signals that repeat reach less
SHARPNESS = 3.3  # of the match over those at other lags; a clean NPSS has about 7


def screen(excerpt: Excerpt) -> Iterator[Candidate]:
    """Yield the places where an NPSS may be, likeliest first. A candidate's variant is its turn per symbol."""
    samples, rate = excerpt.samples[: round(SEARCHED_S * excerpt.sample_rate)], max(excerpt.sample_rate, LOWEST_RATE)
    if rate > excerpt.sample_rate:
        samples = resample(samples, excerpt.sample_rate, rate)
    size = quick_size(rate * SYMBOL_S / 2, tolerance=0.05)
    periods = math.ceil(LEAST_SCREENED * len(samples) / rate / FRAME_S)
    reach = (SCREENED * excerpt.bandwidth_hz + OVERHANG_HZ) * size / rate  # bins
    firsts = np.arange(0, size, BAND_STEP) - (size + BAND - 1) // 2
    firsts = firsts[np.abs(firsts + (BAND - 1) / 2) <= reach]
    window, step = round((1 + OVERLAP) * size), rate * FRAME_S / STEPS
    plan = kernels.WindowPlan(window, size, step, STEPS, periods, firsts[0] % size, len(firsts))
    scores, phases = kernels.screen_repeats(samples, plan, COVER)
    # Adding the symbols in phase leaves a sum of one exponential for each bin, half symbol and frame.
    terms = 2 * BAND * max(math.floor(len(samples) / rate / FRAME_S + 0.01), 1)
    threshold = (rare_sum(terms, SCREEN_DEVIATIONS) / terms - 1) / (len(COVER) - 1)
    if len(clear := np.flatnonzero(scores.max(0) > CLEAR)):
        # A strong NPSS's skirts repeat just as it does, so clear scores are ranked by their bands' levels too.
        levels = _levels(samples, size, firsts)
        scores[:, clear] -= np.maximum(scores[:, clear] - CLEAR, 0) * (1 - levels[clear] / levels.max())
    offsets_hz = (firsts + (BAND - 1) / 2) * rate / size
    return candidates(scores, phases, threshold, FRAME_S, offsets_hz, APART)


def locate(excerpt: Excerpt, candidate: Candidate) -> float | None:
    """Return the offset at which the NPSS matches best near a candidate, if it does."""
    times_s = np.arange(candidate.time_s, min(excerpt.duration_s, SEARCHED_S), FRAME_S)
    # The NPSS leaves out the highest subcarrier.
    centre_hz = candidate.offset_hz + BASE_SPACING_HZ / 2
    starts_s = times_s - NPSS_PLACE / COARSE.rate
    rows = snippets(excerpt, starts_s, SNIPPET, centre_hz, COARSE.rate)
    # That turn gives the frequency modulo the symbol rate.
    nearest_hz = wrapped(candidate.variant / (PHASES * SYMBOL_S) - centre_hz, 1 / SYMBOL_S)
    surface = _correlator().search(rows.ravel(), nearest_hz + FREQUENCIES_HZ, SNIPPET)
    surface.scores[:, 2 * NPSS_PLACE :] = 0
    chance = chance_score(len(rows), len(COVER) * COARSE.fft_size, MATCH_DEVIATIONS)
    around = float(surface.scores[:, : 2 * NPSS_PLACE].mean())
    peaks = surface.peaks(max(chance, LEAST_MATCH * candidate.score, SHARPNESS * around), 0, 1)
    return centre_hz + peaks[0].frequency_hz if peaks else None


def _levels(samples: Samples, size: int, firsts: Integers) -> Floats:
    """Return the summed magnitudes of each band, given its first bin."""
    windows = samples[: len(samples) // size * size].reshape(-1, size)[::LEVEL_STRIDE]
    levels = np.sqrt(kernels.frame_powers(windows, size, 1)).sum(0)
    return levels.take(size // 2 + firsts[:, None] + np.arange(BAND), mode="wrap").sum(1) + 1e-30


@cache
def _correlator() -> Correlator:
    return Correlator(npss_waveform(COARSE), COARSE.rate)
