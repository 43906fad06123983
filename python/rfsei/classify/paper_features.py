"""The input of the paper's network: plain views of 1 ms, each scaled to [0, 1].

Shebert, Kirk and Buehrer (arXiv 2302.03749) set the window and the scaling. The views and their length are ours.
"""

import math

import numpy as np

from ..arrays import Floats
from ..dsp.levels import unit_power
from ..native import kernels
from ..standards.base import Excerpt

ROWS = ("spectrum", "autocorrelation", "amplitude")
POINTS = 2048
SIZE = len(ROWS) * POINTS
WINDOW_S = 1e-3
MOST_SAMPLES = 1 << 18
FLOOR = 1e-3  # of a mean power of 1


def features(excerpt: Excerpt) -> Floats:
    """Return SIZE values from the signal's first millisecond. A shorter signal is padded with zeros."""
    count = min(math.ceil(WINDOW_S * excerpt.sample_rate), MOST_SAMPLES)
    with np.errstate(all="ignore"):
        window = unit_power(excerpt.samples[kernels.active_span(excerpt.samples)][:count])
        size = 1 << count.bit_length()
        spectrum = kernels.power_spectrum(window, size) / len(window)
        lags = kernels.power_spectrum(spectrum, size)[: count // 2 + 1] ** 0.25
        amplitudes = np.pad(np.abs(window), (0, count - len(window)))
        rows = np.array(
            (np.log(_means(np.fft.fftshift(spectrum)) + FLOOR), _pooled(np.maximum, lags), _means(amplitudes))
        )
        rows -= rows.min(1, keepdims=True)
        rows /= rows.max(1, keepdims=True)
    return np.nan_to_num(rows.ravel().astype(np.float32), posinf=0)


def _pooled(how: np.ufunc, values: Floats) -> Floats:
    """Reduce to POINTS groups. Fewer values than that are repeated."""
    return how.reduceat(values, np.arange(POINTS) * len(values) // POINTS)


def _means(values: Floats) -> Floats:
    return _pooled(np.add, values) / _pooled(np.add, np.ones_like(values))
