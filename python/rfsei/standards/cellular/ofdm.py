"""The OFDM of LTE, NB-IoT and NR (TS 36.211 6.12, TS 38.211 5.3.1), at any FFT size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Integers, Samples
from ...dsp.fourier import ifft
from ...native import kernels

BASE_SPACING_HZ = 15_000
RB_SUBCARRIERS = 12  # in a resource block
PATTERN_S = 0.5e-3  # the lengths of the prefixes repeat this often, at every spacing


@dataclass(frozen=True)
class Numerology:
    """Symbols are numbered from the start of a subframe. Places are in samples, and need not be whole."""

    spacing_hz: int
    fft_size: int
    extended: bool = False

    @cached_property
    def rate(self) -> float:
        return float(self.spacing_hz * self.fft_size)

    @cached_property
    def prefix(self) -> float:
        """The length of all prefixes but the first of each half millisecond."""
        return self.fft_size * (512 if self.extended else 144) / 2048

    @cached_property
    def pattern_symbols(self) -> int:
        return (6 if self.extended else 7) * self.spacing_hz // BASE_SPACING_HZ

    @cached_property
    def pattern_samples(self) -> float:
        return self.rate / round(1 / PATTERN_S)

    @cached_property
    def first_bodies(self) -> Floats:
        """The `bodies` of two subframes."""
        return self.bodies(np.arange(4 * self.pattern_symbols))

    def bodies(self, symbols: int | Integers) -> Floats:
        """Return where each symbol's prefix ends."""
        symbol = self.fft_size + self.prefix
        longer = self.pattern_samples - self.pattern_symbols * symbol  # is the first prefix of each pattern
        return np.add(symbols * symbol + symbols // self.pattern_symbols * longer, longer + self.prefix)

    def starts(self, symbols: int | Integers) -> Floats:
        """Return where each symbol's prefix begins."""
        return self.bodies(symbols - 1) + self.fft_size


def centred(count: int, skip_dc: bool = False) -> Integers:
    """Number `count` subcarriers around 0 Hz. LTE's downlink skips the middle one."""
    subcarriers = np.arange(count) - count // 2
    return subcarriers + (subcarriers >= 0) if skip_dc else subcarriers


def phasors(turns: Floats) -> Samples:
    """Return exp(j 2 pi turns) in single precision, which is several times faster than np.exp."""
    angles = (2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
    values = np.empty(angles.shape, np.complex64)
    values.real, values.imag = np.cos(angles), np.sin(angles)
    return values


def modulate(
    numerology: Numerology, grid: Samples, subcarriers: Integers, first_symbol: int = 0, half_shift: bool = False
) -> Samples:
    """Turn grid[symbol, subcarrier] into samples, from the first symbol's prefix on. The transform is unitary.

    `half_shift` raises every subcarrier by half a spacing, with the phase starting anew in each symbol.
    """
    size = numerology.fft_size
    symbols = first_symbol + np.arange(len(grid) + 1)
    origin = numerology.starts(first_symbol)
    edges = np.ceil(numerology.starts(symbols) - origin).astype(int)
    exact = numerology.bodies(symbols[:-1]) - origin
    bodies = np.ceil(exact).astype(int)
    if np.any(bodies != exact):
        grid = grid * phasors(np.outer(bodies - exact, subcarriers + half_shift / 2) / size)
    spectra = np.zeros((len(grid), size), np.complex64)
    spectra[:, subcarriers] = grid
    waves = ifft(spectra, exponent=-0.5)
    if half_shift:
        waves *= phasors(np.arange(size) / (2 * size))
    samples = np.empty(edges[-1], np.complex64)
    for wave, start, body, end in zip(waves, edges[:-1].tolist(), bodies.tolist(), edges[1:].tolist(), strict=True):
        samples[start:body] = -wave[start - body :] if half_shift else wave[start - body :]
        samples[body:end] = wave
    return samples


def demodulate(
    numerology: Numerology,
    samples: Samples,
    bodies: Floats,
    subcarriers: Integers,
    frequency_hz: float = 0.0,
    half_shift: bool = False,
) -> Samples:
    """Return the subcarriers, along a new last axis, of the symbols whose prefixes end at `bodies`.

    `frequency_hz` is where subcarrier 0 lies, with zero phase at the first sample. Each window opens in the middle
    of the prefix, to allow for errors of timing both ways. Samples outside the array count as zeros.
    """
    lead, turns = numerology.prefix / 2, frequency_hz / numerology.rate
    return kernels.demodulate(samples, bodies, subcarriers, numerology.fft_size, lead, turns, half_shift / 2)


def subtract(
    numerology: Numerology,
    samples: Samples,
    bodies: Floats,
    subcarriers: Integers,
    frequency_hz: float,
    grid: Samples,
    half_shift: bool = False,
) -> None:
    """Take out of `samples`, in place, the symbols that `demodulate` would read as `grid`."""
    turns = frequency_hz / numerology.rate
    kernels.subtract(samples, bodies, subcarriers, numerology.fft_size, numerology.prefix, turns, half_shift / 2, grid)
