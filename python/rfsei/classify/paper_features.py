"""The input of the paper's network: plain views of 1 ms, each scaled to [0, 1].

Shebert, Kirk and Buehrer (arXiv 2302.03749) set the window and the scaling. The views and their length are ours.
"""

import math

import numpy as np

from ..arrays import Floats, Integers
from ..dsp.levels import unit_power
from ..native import kernels
from ..standards.base import Excerpt

ROWS = ("spectrum_by_hertz", "autocorrelation_by_seconds", "amplitude", "sorted_amplitude")
FIRST_ROWS = ("spectrum", "autocorrelation", "amplitude")  # which stored models may read
POINTS = 2048
SIZE = len(ROWS) * POINTS
WINDOW_S = 1e-3
MOST_SAMPLES = 1 << 18
FLOOR = 1e-3  # of a mean power of 1
# Isolation changes the sample rate with the signal's width, so only these axes keep a standard in one place.
OFFSETS_HZ, LAGS_S = np.geomspace(10e3, 60e6, POINTS), np.geomspace(0.1e-6, WINDOW_S / 2, POINTS)


def features(excerpt: Excerpt) -> Floats:
    """Return SIZE values from the signal's first millisecond. A shorter signal is padded with zeros."""
    with np.errstate(all="ignore"):
        spectrum, lags, amplitudes, count = _views(excerpt)
        size, rate = len(spectrum), excerpt.sample_rate
        by_offset = np.append((spectrum + spectrum[::-1])[: size // 2] / 2, 0)
        return _scaled(
            np.log(_means(by_offset, np.minimum(OFFSETS_HZ * size / rate, size // 2).astype(int)) + FLOOR),
            np.maximum.reduceat(np.append(lags, 0), np.minimum(LAGS_S * rate + 0.5, len(lags)).astype(int)),
            _means(amplitudes, _even_starts(len(amplitudes))),
            np.sort(amplitudes[_even_starts(count)]),
        )


def first_features(excerpt: Excerpt) -> Floats:
    with np.errstate(all="ignore"):
        spectrum, lags, amplitudes, _ = _views(excerpt)
        return _scaled(
            np.log(_means(np.fft.fftshift(spectrum), _even_starts(len(spectrum))) + FLOOR),
            np.maximum.reduceat(lags, _even_starts(len(lags))),
            _means(amplitudes, _even_starts(len(amplitudes))),
        )


def _views(excerpt: Excerpt) -> tuple[Floats, Floats, Floats, int]:
    """Return the spectrum, the autocorrelation and the amplitude, and how many of the samples are not padding."""
    count = min(math.ceil(WINDOW_S * excerpt.sample_rate), MOST_SAMPLES)
    window = unit_power(excerpt.samples[kernels.active_span(excerpt.samples)][:count])
    size = 1 << count.bit_length()
    spectrum = kernels.power_spectrum(window, size) / len(window)
    lags = kernels.power_spectrum(spectrum, size)[: count // 2 + 1] ** 0.25
    return spectrum, lags, np.pad(np.abs(window), (0, count - len(window))), len(window)


def _scaled(*rows: Floats) -> Floats:
    table = np.array(rows)
    table -= table.min(1, keepdims=True)
    table /= table.max(1, keepdims=True)
    return np.nan_to_num(table.ravel().astype(np.float32), posinf=0)


def _even_starts(count: int) -> Integers:
    """Fewer values than POINTS are repeated."""
    return np.arange(POINTS) * count // POINTS


def _means(values: Floats, starts: Integers) -> Floats:
    return np.add.reduceat(values, starts) / np.maximum(np.diff(starts, append=len(values)), 1)
