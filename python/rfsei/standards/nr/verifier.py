"""Prove NR cells: find a block anywhere in the excerpt, then read every cell on that block's frequency.

Correlating at every time and frequency would take seconds. A busy carrier gives away its timing by its cyclic
prefixes, and a quiet one its blocks by their outline, so only those places are searched.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from heapq import merge
from itertools import islice

from ...dsp.resample import has_only_factors
from ..base import Excerpt, Verdict
from ..cellular.ofdm import Numerology
from ..cellular.prefix import match_prefixes
from ..cellular.rates import working_rate
from . import ssb
from .band import SEARCH_REACH, Band, Sighting
from .block import synchronise
from .bursts import find_bursts, spectrogram
from .cells import CONVINCING_SCORE, read_cells
from .loaded import search_symbols

SPACINGS_BY_RANGE = ((30_000, 15_000), (120_000,))  # those of one range share a rate, so the widest is first
# Subcarriers of a block that must be in view. The lowest lets a radio of 2.4 MS/s read a strong cell.
LEAST_IN_VIEW = {15_000: 150, 30_000: 150, 120_000: 200}
SMALLEST_FFT, FFT_MULTIPLE = 320, 64
OVERHANG = 1.15  # the search reaches a little beyond the detected width

PREFIX_THRESHOLD = 9.0
RIVAL_SHARE = 0.25  # of the best spacing's score; sparse pilots at one spacing look a little like prefixes at another
BUSY_THRESHOLD = 200.0  # so much is sent that a search on its timing misses little, and bursts are mostly data
BURST_THRESHOLD, BURST_SIGHTINGS = 14.0, 2

# Effort goes by an excerpt's area, in seconds times hertz.
SYMBOL_SEARCH_AREA = 400_000  # but one period is searched whatever the width
AREA_PER_BURST = 25_000
FEWEST_BURSTS, MOST_BURSTS = 2, 12
MOST_SIGHTINGS = 10  # followed in each period
MOST_CONVINCING = 64  # with those that only a clear block may follow; a strong cell's data can outrank its faded PSS
MOST_FREQUENCIES = 8


def applies(excerpt: Excerpt) -> bool:
    return any(_fits(excerpt, spacing_hz) for spacing_hz in LEAST_IN_VIEW)


def verify(excerpt: Excerpt) -> Verdict:
    width_hz = min(OVERHANG * excerpt.bandwidth_hz, excerpt.sample_rate)
    return Verdict.merge(verdict for bands in _ranges(excerpt, width_hz) for verdict in _Search(bands).run())


def verify_at(excerpt: Excerpt, offset_hz: float) -> Verdict:
    """Read the blocks at that offset, and search only if there are none."""
    width_hz = ssb.WIDTH * SPACINGS_BY_RANGE[0][0]
    if excerpt.bandwidth_hz > 2 * width_hz:
        known = excerpt.verify_part(partial(_read_at, offset_hz=0.0), offset_hz, width_hz)
    else:
        known = _read_at(excerpt, offset_hz)
    return known if known.findings else verify(excerpt)


def _read_at(excerpt: Excerpt, offset_hz: float) -> Verdict:
    width_hz = min(2 * abs(offset_hz) + ssb.WIDTH * SPACINGS_BY_RANGE[0][0], excerpt.sample_rate)
    verdicts = (read_cells(band, offset_hz) for bands in _ranges(excerpt, width_hz) for band in bands)
    return next((verdict for verdict in verdicts if verdict.findings), Verdict())


def _ranges(excerpt: Excerpt, width_hz: float) -> Iterator[list[Band]]:
    """Yield the bands of each range's spacings that fit the excerpt."""
    for spacings in SPACINGS_BY_RANGE:
        if fitting := [spacing_hz for spacing_hz in spacings if _fits(excerpt, spacing_hz)]:
            rate = _rate(excerpt.sample_rate, width_hz, fitting[0])
            samples = excerpt.samples.view() if rate == excerpt.sample_rate else excerpt.resampled(rate)
            samples.flags.writeable = rate != excerpt.sample_rate  # the caller's must stay as they are
            yield [
                Band(samples, Numerology(spacing_hz, rate // spacing_hz), width_hz, excerpt.share)
                for spacing_hz in fitting
            ]


class _Search:
    """The search at the spacings of one range. A frequency is settled once blocks have been read on it."""

    def __init__(self, bands: list[Band]) -> None:
        self._bands, self._samples = bands, bands[0].samples
        self._rate, self._width_hz = bands[0].numerology.rate, bands[0].width_hz
        self._settled_hz: list[float] = []
        self._verdicts: list[Verdict] = []

    def run(self) -> list[Verdict]:
        busy = self._search_symbols()
        affordable = int(self._area(len(self._samples)) / AREA_PER_BURST)
        self._search_bursts(FEWEST_BURSTS if busy else min(FEWEST_BURSTS + affordable, MOST_BURSTS))
        return self._verdicts

    def _search_symbols(self) -> bool:
        """Search period by period, so that a drifting clock does no harm. Return whether the band is busy."""
        period, busy = round(ssb.PERIOD_S * self._rate), False
        for first in range(0, len(self._samples), period):
            last = min(first + period + round(2 * self._bands[-1].symbol), len(self._samples))
            matches = [match_prefixes(band.numerology, self._samples[first:last]) for band in self._bands]
            best = max(match.score for match in matches)
            busy |= best > BUSY_THRESHOLD
            for band, match in zip(self._bands, matches, strict=True):
                if match.score > max(PREFIX_THRESHOLD, RIVAL_SHARE * best):
                    self._follow(band, search_symbols(band, first, last, match))
            if self._settled_hz or self._area(last + period // 2) > SYMBOL_SEARCH_AREA:
                break
        return busy

    def _search_bursts(self, count: int) -> None:
        picture = spectrogram(self._bands[0])
        bursts = merge(*(find_bursts(band, picture) for band in self._bands), key=lambda burst: -burst.score)
        for burst in islice((burst for burst in bursts if self._is_open(burst.band, burst.frequency_hz)), count):
            found = burst.band.find_pss(burst.span, burst.frequency_hz, BURST_THRESHOLD, BURST_SIGHTINGS, SEARCH_REACH)
            self._follow(burst.band, found)

    def _follow(self, band: Band, sightings: Iterable[Sighting]) -> None:
        unsettled = (sighting for sighting in sightings if self._is_open(band, sighting.frequency_hz))
        for rank, sighting in enumerate(islice(unsettled, MOST_CONVINCING)):
            if len(self._verdicts) == MOST_FREQUENCIES or (rank >= MOST_SIGHTINGS and self._settled_hz):
                return
            if (block := synchronise(band, sighting)) and (rank < MOST_SIGHTINGS or block.score > CONVINCING_SCORE):
                verdict = read_cells(band, block.frequency_hz, block)
                self._verdicts.append(verdict)
                if verdict.findings or verdict.stage:
                    self._settled_hz.append(block.frequency_hz)

    def _is_open(self, band: Band, frequency_hz: float) -> bool:
        sync_hz = ssb.SYNC_LENGTH * band.numerology.spacing_hz
        return all(abs(frequency_hz - settled_hz) > sync_hz for settled_hz in self._settled_hz)

    def _area(self, samples: int) -> float:
        return samples / self._rate * self._width_hz


def _rate(sample_rate: float, width_hz: float, spacing_hz: int) -> int:
    """Keep a rate that already suits the spacing, rather than raise it to make room for a filter."""
    size, rest = divmod(sample_rate, spacing_hz)
    suits = not rest and size >= SMALLEST_FFT and size % FFT_MULTIPLE == 0 and has_only_factors(int(size))
    lowest = working_rate(width_hz, spacing_hz, SMALLEST_FFT)
    return min(lowest, int(sample_rate)) if suits else lowest


def _fits(excerpt: Excerpt, spacing_hz: int) -> bool:
    in_view_hz = min(OVERHANG * excerpt.bandwidth_hz, excerpt.sample_rate)
    return in_view_hz >= LEAST_IN_VIEW[spacing_hz] * spacing_hz and excerpt.duration_s * spacing_hz >= ssb.SYMBOLS
