"""Detect OFDM of a given numerology by its cyclic prefixes, knowing nothing of what it carries."""

import cmath
from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask, Samples
from ...dsp.fourier import fft, ifft
from ...dsp.levels import mean_power
from ...native import kernels
from .ofdm import Numerology


class PrefixMatch(NamedTuple):
    score: float  # exponential with mean 1 at each timing in noise; the best timing passes 15 about once in 10^4
    start: int  # the sample at which a half millisecond begins; a weak signal's may be whole symbols out
    frequency_hz: float  # of the subcarriers, modulo their spacing; half a spacing out for a half-shifted signal

    def bodies(self, numerology: Numerology, latest: float) -> Floats:
        """Return where the prefixes end, from the first sample to the latest."""
        patterns = int(latest / numerology.pattern_samples) + 1
        symbols = np.arange(-numerology.pattern_symbols, patterns * numerology.pattern_symbols)
        bodies = self.start + numerology.bodies(symbols)
        return bodies[(bodies >= 0) & (bodies <= latest)]


def match_prefixes(numerology: Numerology, samples: Samples) -> PrefixMatch:
    """Find the timing at which samples, at the numerology's rate, best repeat one symbol's body later."""
    matches = Repetition(numerology, samples).matches(numerology, 0.0, 1)
    return matches[0] if matches else PrefixMatch(0.0, 0, 0.0)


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

    def matches(self, numerology: Numerology, threshold: float, limit: int) -> list[PrefixMatch]:
        """Return the best timings that score above the threshold, each clear of the others' prefixes."""
        duty = numerology.pattern_symbols * numerology.prefix / numerology.pattern_samples
        share = duty * (1 - duty)
        if not self._noise > 0:
            return []
        sums = ifft(self._spectrum * _comb(numerology))[: len(self._spectrum) // 2]
        sizes = np.abs(sums)
        # Taking out the mean leaves a share of each peak at every other timing.
        floor = max((threshold * self._noise * share) ** 0.5, 1.5 * duty / (1 - duty) * float(sizes.max()))
        matches: list[PrefixMatch] = []
        while len(matches) < limit and sizes[start := int(sizes.argmax())] > floor:
            size = float(sizes[start])
            frequency_hz = cmath.phase(sums[start]) / (2 * np.pi) * numerology.spacing_hz
            matches.append(PrefixMatch(size**2 / (self._noise * share), start, frequency_hz))
            if len(matches) < limit:
                sizes *= _clear(numerology)[len(sizes) - start :][: len(sizes)]
        return matches


@cache
def _clear(numerology: Numerology) -> Mask:
    """Say which lags, up to half a millisecond either way, are over a prefix from a whole number of symbols."""
    symbol, reach = numerology.pattern_samples / numerology.pattern_symbols, round(2 * numerology.pattern_samples) // 2
    return np.abs((np.arange(-reach, reach) + symbol / 2) % symbol - symbol / 2) > numerology.prefix


@cache
def _comb(numerology: Numerology) -> Samples:
    """Return the conjugate spectrum of a millisecond that is 1 in the prefixes."""
    symbols = np.arange(2 * numerology.pattern_symbols)
    mask = np.zeros(round(2 * numerology.pattern_samples), np.float32)
    for start, body in zip(numerology.starts(symbols), numerology.bodies(symbols), strict=True):
        mask[round(start) : round(body)] = 1
    return fft(mask).conj()
