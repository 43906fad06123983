"""Turn down tones and pulses that are far stronger than the cell under them."""

import math

import numpy as np

from ...arrays import Floats, Samples
from ...dsp.fourier import fft, ifft, quick_length

NOTCH_HZ = 1000  # wide enough to smooth over the lines of what a cell repeats in each frame
TONE = 12.0  # times the passband's median level
PROBES = 8  # blocks in which tones are looked for
PULSE = 3.0  # times the usual power of a symbol


def without_tones(carrier: Samples, rate: float, passband_hz: float) -> Samples:
    size = round(rate / NOTCH_HZ)
    blocks = carrier[: len(carrier) // size * size].reshape(-1, size)
    if len(blocks) < PROBES:
        return carrier
    probes = blocks[np.linspace(0, len(blocks) - 1, PROBES).astype(int)] * np.hanning(size).astype(np.float32)
    # A tone is in every block, and the cell's own signals are not.
    levels = np.sort(np.square(np.abs(fft(probes))), 0)[PROBES // 4]
    notched = levels > TONE * quantile(levels[np.abs(np.fft.fftfreq(size, 1 / rate)) < passband_hz / 2], 0.75)
    if not notched.any():
        return carrier
    spectrum = fft(carrier, quick_length(len(carrier)))
    spectrum[notched[np.rint(np.arange(len(spectrum)) * size / len(spectrum)).astype(int) % size]] = 0
    return ifft(spectrum)[: len(carrier)]


def quantile(values: Floats, share: float) -> Floats:
    """Interpolate along the last axis as np.quantile does, at a tenth of its cost on a small array."""
    ordered, place = np.sort(values), share * (values.shape[-1] - 1)
    below, above = ordered[..., math.floor(place)], ordered[..., math.ceil(place)]
    return below + place % 1 * (above - below)


def symbol_powers(grid: Samples) -> Floats:
    return np.square(np.abs(grid)).sum(-1) / grid.shape[-1]


def usual_power(grid: Samples, share: float = 0.5) -> float:
    """Return the power that this share of the symbols of grid[..., subcarrier] stay below."""
    return float(quantile(symbol_powers(grid).ravel(), share))


def without_pulses(grid: Samples, usual: float | Floats) -> Samples:
    """Weight each symbol of grid[..., subcarrier] that is far above the usual power by its reliability."""
    ceiling = PULSE * usual + 1e-30
    return grid * (ceiling / np.maximum(symbol_powers(grid), ceiling))[..., None]
