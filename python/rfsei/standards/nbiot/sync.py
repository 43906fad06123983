"""From an NPSS to a cell's identity and frame numbers, and cancelling its NSSS."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Integers, Mask, Samples, inner
from ...dsp.correlator import Correlator, Peak
from ...dsp.levels import mean_power
from ...native import kernels
from ..cellular.estimation import delay_filter
from ..cellular.screening import chance_score, rare_sum
from ..cellular.timing import FRAME_S, SUBFRAMES, Timing
from .cell import LTE_PILOT_SYMBOLS, NPSS_SUBFRAME, NSSS_SUBFRAME, NUMEROLOGY, RATE, SUBCARRIERS, SYMBOLS
from .mib import REPEATS
from .sequences import SHIFTS, match_nsss, npss, npss_waveform, nsss

FRAME = round(FRAME_S * RATE)  # samples
ELEMENTS = len(SYMBOLS) * len(SUBCARRIERS)
NPSS_START = float(NUMEROLOGY.starts(2 * NUMEROLOGY.pattern_symbols * NPSS_SUBFRAME + SYMBOLS[0]))  # in a frame
SYMBOL_TIMES_S = (NUMEROLOGY.bodies(SYMBOLS) / RATE).tolist()
PEAKS = 2  # tried for each cell
FREQUENCY_REACH_HZ = 700.0
DELAYS = np.linspace(-1.5, 1.5, 25)  # samples from the timing, at which paths are looked for
PATH_DELAYS = tuple((DELAYS / NUMEROLOGY.fft_size).tolist())
# The NSSS's score, in multiples of what noise reaches for one NPSS peak in 300.
WORTH_DECODING = 1.0
CONVINCING = 2.0
NSSS_DEVIATIONS = 4.5
GAP_EVIDENCE = 5.0
# In band, LTE's pilots take the NSSS's place in the other symbols (TS 36.211 10.2.7.2).
WHOLE_SYMBOLS = np.array([symbol not in LTE_PILOT_SYMBOLS for symbol in SYMBOLS])


class Sync(NamedTuple):
    pci: int
    timing: Timing
    score: float
    nsss_subframes: Integers
    shifts: Integers  # of each NSSS

    def frame_numbers(self, subframes: Integers) -> Integers:
        """Return the SFN modulo 8, each from the nearest NSSS, since a recording may have gaps or loop."""
        frames = subframes[:, None] // SUBFRAMES - self.nsss_subframes // SUBFRAMES
        nearest = np.abs(frames - 0.5).argmin(1)
        return (2 * self.shifts[nearest] + frames[np.arange(len(frames)), nearest]) % REPEATS

    def holds_nsss(self, subframes: Integers) -> Mask:
        return (subframes - self.nsss_subframes[0]) % (2 * SUBFRAMES) == 0


def find_timings(carrier: Samples) -> Iterator[Timing]:
    """Yield the timings of the strongest NPSS peaks on a carrier near 0 Hz."""
    surface = _correlator().search(carrier, period=FRAME)
    threshold = chance_score(max(len(carrier) // FRAME, 1), ELEMENTS * 1.2, 3.0)
    for peak in surface.peaks(threshold, FRAME // SUBFRAMES, PEAKS):
        yield _refined(carrier, peak)


def identify(carrier: Samples, timing: Timing, excluded: list[int]) -> Sync | None:
    """Return the cell whose NSSS matches best in either the odd or the even frames, or None if none is in view."""
    subframes = timing.subframes_in_view(len(carrier), (NSSS_SUBFRAME,), SYMBOLS)
    grid = timing.read(carrier, subframes, SYMBOLS, SUBCARRIERS)
    received = np.array([*map(kernels.without_pulses, grid)], np.complex64).reshape(-1, ELEMENTS)
    energies = inner(received, received).real + np.float32(1e-30)
    # [frame, PCI, shift], exponential with mean 1 for each wrong sequence
    scores = np.square(np.abs(match_nsss(received))) / energies[:, None, None]
    scores[:, excluded] = 0
    syncs = []
    for parity in range(min(len(subframes), 2)):
        own = scores[parity::2]
        totals = own.max(2).sum(0) / (rare_sum(len(own), NSSS_DEVIATIONS) + len(own) * np.log(SHIFTS) / 2)
        pci = int(totals.argmax())
        syncs.append(Sync(pci, timing, float(totals[pci]), subframes[parity::2], _shifts(own[:, pci])))
    return max(syncs, key=lambda sync: sync.score, default=None)


def cancel_nsss(carrier: Samples, sync: Sync) -> tuple[float, float]:
    """Take a cell's NSSS out of the samples. Return its power per element, and that of the rest."""
    elements, sent = (sync.nsss_subframes, SYMBOLS, SUBCARRIERS), nsss(sync.pci, sync.shifts)
    observed = sync.timing.read(carrier, *elements) * sent.conj()
    channel = _sync_filter().smooth(observed.mean(1), None)[:, None]
    sync.timing.cancel(carrier, *elements, sent * channel)
    clear = observed[:, WHOLE_SYMBOLS]
    channel = _sync_filter().smooth(clear.mean(1), None)[:, None]
    return mean_power(channel), mean_power(clear - channel)


def _shifts(scores: Floats) -> Integers:
    """Choose from scores[NSSS, shift]. The shift goes up by one each time, unless the scores clearly say otherwise."""
    rows = np.arange(len(scores))
    sequences = (np.arange(SHIFTS)[:, None] + rows) % SHIFTS
    expected = sequences[scores[rows, sequences].sum(1).argmax()]
    return np.where(scores.max(1) > scores[rows, expected] + GAP_EVIDENCE, scores.argmax(1), expected)


def _refined(carrier: Samples, peak: Peak) -> Timing:
    timing = Timing(NUMEROLOGY, peak.lag - NPSS_START, peak.frequency_hz, half_shift=True)
    subframes = SUBFRAMES * np.arange((len(carrier) - peak.lag) // FRAME + 1) + NPSS_SUBFRAME
    received = timing.read(carrier, subframes, SYMBOLS, SUBCARRIERS)
    observed = kernels.without_pulses(received).reshape(received.shape) * npss().conj()
    frequency_hz = kernels.residual_frequency(observed.sum(2), SYMBOL_TIMES_S, FREQUENCY_REACH_HZ)
    return timing.corrected(float(DELAYS[_sync_filter().strongest_path(observed.sum(1))]), frequency_hz)


@cache
def _sync_filter() -> Any:
    return delay_filter(SUBCARRIERS, PATH_DELAYS, SUBCARRIERS)


@cache
def _correlator() -> Correlator:
    return Correlator(npss_waveform(NUMEROLOGY), RATE)
