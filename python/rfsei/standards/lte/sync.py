"""From a PSS to a cell's identity and frame timing, and cancelling its sync signals."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Samples
from ...dsp.correlator import Correlator, Peak
from ...dsp.levels import mean_power
from ...native import kernels
from ..cellular.estimation import delay_filter
from ..cellular.ofdm import demodulate
from ..cellular.screening import chance_score
from ..cellular.timing import Timing
from .cell import CENTRE, HALF_FRAME, NORMAL, RATE, SYNC, SYNC_SUBFRAMES, Cell
from .sequences import pss, pss_waveforms, sss, sync_signals

SEARCHED = 8 * HALF_FRAME  # beyond this, a drifting clock would smear the peaks
LAYOUTS = (Cell(0, "fdd"), Cell(0, "tdd"), Cell(0, "fdd", True), Cell(0, "tdd", True))
SYNC_BODIES = np.array([cell.numerology.bodies(cell.sync_symbols) for cell in LAYOUTS])  # [layout, SSS or PSS]
SSS_LEADS = SYNC_BODIES[:, 1] - SYNC_BODIES[:, 0]
SYNC_LEADS = np.append(0, SSS_LEADS)
DELAYS = np.arange(-8, 10.5, 0.5)  # samples from the strongest path at which others are looked for
PATH_DELAYS = tuple((DELAYS / NORMAL.fft_size).tolist())
PEAKS = 4  # tried for each cell
PEAK_DEVIATIONS = 3.8
WORTH_DECODING = 13.0  # noise passes this for one PSS peak in 300
CONVINCING = 28.0


class Sync(NamedTuple):
    cell: Cell
    timing: Timing
    score: float  # exponential with mean 1 for each wrong identity, and at most 124
    residual_hz: float  # what the turn from the SSS to the PSS says is left of the frequency


def find_cells(carrier: Samples, frequency_hz: float) -> Iterator[Sync]:
    """Yield the cells that seem to be on a carrier at that frequency, from its strongest PSS peaks."""
    samples = carrier[:SEARCHED]
    surface = _correlator().search(samples, [frequency_hz], HALF_FRAME)
    threshold = chance_score(max(round(len(samples) / HALF_FRAME), 1), len(CENTRE), PEAK_DEVIATIONS)
    for peak in surface.peaks(threshold, round(DELAYS[-1]), PEAKS):
        sync = identify(samples, peak)
        if sync.score > WORTH_DECODING:
            yield sync


def identify(samples: Samples, peak: Peak, period: int = HALF_FRAME) -> Sync:
    """Match every SSS, in each place that it can have, through the channel that the PSS shows."""
    bodies = np.arange(peak.lag, len(samples) - NORMAL.fft_size // 2, period)
    grid = demodulate(NORMAL, samples, bodies[:, None] - SYNC_LEADS, SYNC, peak.frequency_hz)
    layout, half, group, score, turns, path = _matcher(peak.waveform).identify(grid)
    cell = Cell(3 * group + peak.waveform, LAYOUTS[layout].duplex, LAYOUTS[layout].extended)
    origin = peak.lag + DELAYS[path] - SYNC_BODIES[layout, 1] - half * HALF_FRAME
    timing = Timing(cell.numerology, float(origin), peak.frequency_hz)
    return Sync(cell, timing, score, float(turns * RATE / SSS_LEADS[layout]))


def cancel_sync(carrier: Samples, cell: Cell, timing: Timing) -> tuple[float, float]:
    """Take a cell's PSS and SSS out of the samples. Return their power per element, and that of the rest."""
    subframes = timing.subframes_in_view(len(carrier), SYNC_SUBFRAMES, cell.sync_symbols[:1])
    if not len(subframes):
        return 0.0, 0.0
    sent = sync_signals(cell.pci)[subframes // 5 % 2]
    # A third of all cells share this PSS, so only the SSS shows this cell's own channel.
    observed = timing.read(carrier, subframes, cell.sync_symbols[:1], SYNC)[:, 0] * sent[:, 0]
    channel = _sync_filter().smooth(observed, subframes.tolist())
    timing.cancel(carrier, subframes, cell.sync_symbols, SYNC, sent * channel[:, None])
    return mean_power(channel), mean_power(observed - channel)


@cache
def _sync_filter() -> Any:
    return delay_filter(SYNC, PATH_DELAYS, SYNC)


@cache
def _matcher(sector: int) -> Any:
    return kernels.SssMatcher(_sync_filter(), pss()[sector], sss(sector))


@cache
def _correlator() -> Correlator:
    return Correlator(pss_waveforms(), RATE)
