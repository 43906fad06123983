"""Detect OFDM of a given numerology by its cyclic prefixes, knowing nothing of what it carries."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ...arrays import Floats, Integers, Samples
from ...dsp.fourier import fft, ifft
from ...dsp.levels import mean_power
from ...native import kernels
from .ofdm import Numerology


@dataclass(frozen=True)
class PrefixMatch:
    score: float  # exponential with mean 1 at each timing in noise; the best timing passes 15 about once in 10^4
    start: int  # the sample at which a half millisecond begins; a weak signal's may be whole symbols out
    frequency_hz: float  # of the subcarriers, modulo their spacing; half a spacing out for a half-shifted signal
    coherence: float  # S / (S + N) over the samples' band, for a signal that is always on


def match_prefixes(numerology: Numerology, samples: Samples) -> PrefixMatch:
    """Find the timing at which samples, at the numerology's rate, best repeat one symbol's body later."""
    matches = Repetition(numerology, samples).matches(numerology, 0.0, 1)
    return matches[0] if matches else PrefixMatch(0.0, 0, 0.0, 0.0)


class Repetition:
    """How samples repeat one symbol's body later, folded over a millisecond. It serves both lengths of prefix."""

    def __init__(self, numerology: Numerology, samples: Samples) -> None:
        size, period = numerology.fft_size, round(2 * numerology.pattern_samples)
        folded, count = kernels.fold_products(samples, size, period), max(len(samples) - size, 0)
        periods, rest = divmod(count, period)
        # A tone repeats everywhere, and not only in the prefixes.
        mean = folded.sum() / max(count, 1)
        folded -= mean * periods
        folded[:rest] -= mean
        self._spectrum = fft(folded)
        # The prefixes recur twice in a millisecond, so the odd bins measure the noise, whatever its colour.
        reach = min(24 * numerology.pattern_symbols, period // 2) // 2 * 2
        self._noise = mean_power(self._spectrum[np.arange(1 - reach, reach, 2)].astype(complex))
        self._energy = mean_power(samples) * len(samples)

    def matches(self, numerology: Numerology, threshold: float, limit: int) -> list[PrefixMatch]:
        """Return the best timings that score above the threshold, each clear of the others' prefixes."""
        duty = numerology.pattern_symbols * numerology.prefix / numerology.pattern_samples
        share = duty * (1 - duty)
        if not (self._noise > 0 and self._energy > 0):
            return []
        sums = ifft(self._spectrum * _comb(numerology))[: len(self._spectrum) // 2]
        sizes = np.abs(sums).astype(float)
        # Taking out the mean leaves a share of each peak at every other timing.
        floor = max(np.sqrt(threshold * self._noise * share), 1.5 * duty / (1 - duty) * sizes.max())
        matches: list[PrefixMatch] = []
        while len(matches) < limit and sizes[start := int(sizes.argmax())] > floor:
            size = float(sizes[start])
            frequency_hz = float(np.angle(sums[start])) / (2 * np.pi) * numerology.spacing_hz
            coherence = min(size / (self._energy * share), 1.0)
            matches.append(PrefixMatch(size**2 / (self._noise * share), start, frequency_hz, coherence))
            if len(matches) < limit:
                sizes[misalignment(numerology, np.arange(len(sizes)) - start) <= numerology.prefix] = 0
        return matches


def misalignment(numerology: Numerology, lags: float | Floats | Integers) -> Floats:
    """Return how far each lag is from a whole number of symbols."""
    symbol = numerology.pattern_samples / numerology.pattern_symbols
    return np.abs((lags + symbol / 2) % symbol - symbol / 2)


@cache
def _comb(numerology: Numerology) -> Samples:
    """Return the conjugate spectrum of a millisecond that is 1 in the prefixes."""
    symbols = np.arange(2 * numerology.pattern_symbols)
    mask = np.zeros(round(2 * numerology.pattern_samples), np.float32)
    for start, body in zip(numerology.starts(symbols), numerology.bodies(symbols), strict=True):
        mask[round(start) : round(body)] = 1
    return fft(mask).conj()
