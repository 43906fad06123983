"""Find LTE carriers anywhere in a band.

Correlating with the PSS at every time and frequency would take seconds. A screen that tests half a megahertz at
once finds its rough place, and the correlator then searches only there.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from ...arrays import Samples
from ...dsp.correlator import Correlator, Peak
from ...native import kernels
from ..base import Excerpt
from ..cellular.ofdm import BASE_SPACING_HZ
from ..cellular.screening import SCREENED, Candidate, candidates, quick_size, rare_sum, snippets
from .cell import HALF_FRAME, NORMAL, RATE
from .sequences import pss_waveforms, zadoff_chu
from .sync import SEARCHED, WORTH_DECODING, identify

HALF_FRAME_S = HALF_FRAME / RATE
SYMBOL_S = 1 / BASE_SPACING_HZ
STEPS = 140  # windows in half a frame: two for each symbol
BAND = 64  # subcarriers, and half subcarriers from one band to the next
APART = (2, 2)  # steps and bands over which one PSS shows
DEVIATIONS = 4.9  # noise gives about one candidate in 20 MHz

SNIPPET = 960  # samples, which hold the PSS and every place that the SSS can have
PSS_PLACE = 640  # in a snippet
SLACK = 56  # samples by which the screen's time may be out
COARSE_HZ = 7500.0 * np.arange(-48, 49)
FINE_HZ = 1875.0 * np.arange(-2, 3)
# A Zadoff-Chu sequence matches almost as well a few subcarriers off and a little late, so the SSS has to choose.
ALIASES = 3


def screen(excerpt: Excerpt) -> Iterator[Candidate]:
    """Yield the places where a PSS may be, likeliest first. A candidate's variant is N_ID^(2)."""
    rate = excerpt.sample_rate
    samples = excerpt.samples[: round(SEARCHED / RATE * rate)]
    size = quick_size(2 * rate * SYMBOL_S, tolerance=0.01)
    periods = math.ceil(len(samples) / rate / HALF_FRAME_S - 0.01)
    reach = round(min(SCREENED * excerpt.bandwidth_hz / rate, 0.499) * size / BAND)
    centres = BAND * np.arange(-reach, reach + 1)
    step, first_bin = rate * HALF_FRAME_S / STEPS, (centres[0] - BAND) % size
    plan = kernels.WindowPlan(size // 2, size, step, STEPS, periods, first_bin, len(centres))
    scores, sectors = kernels.screen_chirps(samples, plan, zadoff_chu(BAND))
    threshold = rare_sum(periods, DEVIATIONS) / BAND
    return candidates(scores, sectors, threshold, HALF_FRAME_S, centres * rate / size, APART)


def locate(excerpt: Excerpt, candidate: Candidate) -> float | None:
    """Return the offset of the carrier whose PSS and SSS match best near a candidate, if any do."""
    times_s = np.arange(candidate.time_s, min(excerpt.duration_s, SEARCHED / RATE), HALF_FRAME_S)
    rows = snippets(excerpt, times_s - PSS_PLACE / RATE, SNIPPET, candidate.offset_hz, RATE)
    syncs = [identify(rows.ravel(), peak, SNIPPET) for peak in _pss_peaks(rows, candidate.variant)]
    best = max(syncs, key=lambda sync: sync.score, default=None)
    if best and best.score > WORTH_DECODING:
        return candidate.offset_hz + best.timing.frequency_hz + best.residual_hz
    return None


def _pss_peaks(rows: Samples, sector: int) -> Iterator[Peak]:
    first, lags = PSS_PLACE - SLACK, 2 * SLACK
    period = lags + NORMAL.fft_size
    around = rows[:, first : first + period].ravel()
    coarse = _correlator(sector).search(around, COARSE_HZ, period)
    coarse.scores[:, lags:] = 0
    for peak in coarse.peaks(0.7 * coarse.scores.max(), 1, ALIASES):
        fine = _correlator(sector).search(around, peak.frequency_hz + FINE_HZ, period)
        yield Peak(sector, first + peak.lag, float(fine.frequencies_hz[fine.winners[0, peak.lag]]), peak.score)


@cache
def _correlator(sector: int) -> Correlator:
    return Correlator(pss_waveforms()[sector], RATE)
