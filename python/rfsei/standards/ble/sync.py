"""Find where packets start, and lock to their carriers."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache

import numpy as np

from ...arrays import Bits, Samples
from ...dsp.correlator import Correlator
from ...dsp.fourier import fft
from ...dsp.levels import mean_power
from ...dsp.resample import resample, shift
from ..base import Excerpt
from .link import ADDRESS_BITS, ADVERTISING_ADDRESS, TEST_ADDRESS
from .phy import Phy, modulate
from .sightings import Sighting

OVERSAMPLING = 2
PASSBAND = 1.1  # in symbol rates
NOISE_BANDWIDTH = 1.31  # of that filter
PADDING = 16 * OVERSAMPLING  # silence at both ends, for packets that touch them
FURTHEST_OFFSET = 0.3  # in symbol rates, from the lane's centre
SIMPLE_TERM = 1024
RATE_TOLERANCE = 60e-6
SILENCE = 1e-12
DELAYS = (-2 / 3, -1 / 3, 0.0, 1 / 3, 2 / 3)  # in samples
KNOWN_ADDRESSES = (ADVERTISING_ADDRESS, TEST_ADDRESS)
CODED_SYNC_SYMBOLS = 256
# Scores for a differential peak, then for a coherent fit. Each lets through what could still be decoded.
LEAST_PEAK = {False: 0.22, True: 0.035}  # by whether the PHY is coded
LEAST_FIT = {False: 0.45, True: 0.12}


@dataclass(frozen=True, eq=False)
class Lane:
    """A sighting's samples, filtered to one channel, at two per symbol."""

    samples: Samples
    rate: float
    offset_hz: float
    start_s: float

    @staticmethod
    def cut(excerpt: Excerpt, sighting: Sighting, symbol_rate: float) -> "Lane":
        first, last = (round(time * excerpt.sample_rate) for time in (sighting.start_s, sighting.stop_s))
        rate, silence = (
            _convenient_rate(OVERSAMPLING * symbol_rate, excerpt.sample_rate),
            np.zeros(PADDING, np.complex64),
        )
        band = resample(
            excerpt.samples[first:last], excerpt.sample_rate, rate, sighting.offset_hz, PASSBAND * symbol_rate
        )
        start_s = first / excerpt.sample_rate - PADDING / rate
        return Lane(np.concatenate([silence, band, silence]), rate, sighting.offset_hz, start_s)

    def time_s(self, sample: float) -> float:
        return self.start_s + sample / self.rate

    @cached_property
    def phases(self) -> Samples:
        """The samples at unit size. Sync uses these, because a receiver's gain often steps during a preamble."""
        return self.samples * (1 / (np.abs(self.samples) + SILENCE))

    @cached_property
    def turns(self) -> Samples:
        return _turns(self.phases)


@dataclass(frozen=True, eq=False)
class Lock:
    """A fit of known symbols."""

    symbols: Bits
    start: float  # in the lane's samples
    offset_hz: float  # from the lane's centre
    gain: complex  # the carrier at the start
    noise: float  # per symbol, over the signal's power
    turn_error: float  # the offset's likely error, in radians per symbol
    score: float = 0.0  # the share of the lane's phases that a whole pattern explains


class Patterns:
    """Runs of symbols, all of one length, that a packet may start with."""

    def __init__(self, patterns: list[Bits]) -> None:
        self._patterns = patterns
        self._conjugates = np.conj([modulate(each, OVERSAMPLING, delay=delay) for each in patterns for delay in DELAYS])

    def fit(self, lane: Lane, start: int, least_score: float) -> Lock | None:
        """Find the best pattern, fraction of a sample and frequency. The lane must hold a whole pattern."""
        length = self._conjugates.shape[1]
        span, size = slice(start, start + length), 2 << length.bit_length()
        spectra = fft(lane.phases[span] * self._conjugates, size)
        # Half a symbol rate away, a packet's mirror image would pass for it.
        reach = round(FURTHEST_OFFSET / OVERSAMPLING * size)
        spectra[:, reach:-reach] = 0
        row, column = divmod(int(np.abs(spectra).argmax()), size)
        match = complex(spectra[row, column]) / length
        if abs(match) ** 2 < least_score:
            return None
        pattern, delay = divmod(row, len(DELAYS))
        offset_hz = ((column / size + 0.5) % 1 - 0.5) * lane.rate
        settled = shift(lane.samples[span] * self._conjugates[row], -offset_hz, lane.rate)[length // 4 :]
        power = abs(complex(settled.sum()) / len(settled)) ** 2 + SILENCE
        noise = max(mean_power(settled) / power - 1, 0) / NOISE_BANDWIDTH
        gain = match / abs(match) * math.sqrt(power)
        # The Cramer-Rao bound, and what a wrong modulation index adds.
        turn_error = math.sqrt(6 * noise / (length / OVERSAMPLING) ** 3) + 0.01
        return Lock(self._patterns[pattern], start + DELAYS[delay], offset_hz, gain, noise, turn_error, abs(match) ** 2)


def find_starts(lane: Lane, phy: Phy) -> list[int]:
    """Return the samples at which a known address may start a packet, likeliest first."""
    spacing = OVERSAMPLING * len(_sync_symbols(phy, ADVERTISING_ADDRESS))
    return [peak.lag for peak in _correlator(phy).search(lane.turns).peaks(LEAST_PEAK[phy.coded], spacing // 2)]


def lock_on(lane: Lane, phy: Phy, start: int) -> Lock | None:
    return _known_patterns(phy).fit(lane, start, LEAST_FIT[phy.coded])


def sync_turns(symbols: Bits) -> Samples:
    """What to correlate a lane's turns with. It has no mean, and so ignores tones."""
    swing = _turns(modulate(symbols, OVERSAMPLING)).imag
    return (swing - swing.mean()).astype(np.complex64)


@lru_cache(maxsize=64)
def _convenient_rate(wanted: float, sample_rate: float) -> float:
    """A simple ratio keeps the resampler's blocks short, and the detector's clock takes up the difference."""
    simple = float(Fraction(sample_rate) * Fraction(wanted / sample_rate).limit_denominator(SIMPLE_TERM))
    return simple if abs(simple / wanted - 1) < RATE_TOLERANCE else wanted


def _turns(samples: Samples) -> Samples:
    """The turn over each symbol's time. A carrier offset only rotates it, so one correlation covers all offsets."""
    return samples[OVERSAMPLING:] * samples[:-OVERSAMPLING].conj()


@cache
def _sync_symbols(phy: Phy, address: int) -> Bits:
    count = CODED_SYNC_SYMBOLS if phy.coded else phy.preamble_symbols + ADDRESS_BITS
    return phy.symbols(address, np.zeros(0, np.uint8))[:count]


@cache
def _correlator(phy: Phy) -> Correlator:
    # Uncoded, the test address is the advertising one's complement, and its turns differ only in sign.
    addresses = KNOWN_ADDRESSES if phy.coded else KNOWN_ADDRESSES[:1]
    waveforms = np.array([sync_turns(_sync_symbols(phy, address)) for address in addresses])
    return Correlator(waveforms, OVERSAMPLING * phy.symbol_rate)


@cache
def _known_patterns(phy: Phy) -> Patterns:
    if phy.coded:  # a drifting carrier would not stay coherent through the address
        return Patterns([phy.preamble(ADVERTISING_ADDRESS)])
    return Patterns([_sync_symbols(phy, address) for address in KNOWN_ADDRESSES])
