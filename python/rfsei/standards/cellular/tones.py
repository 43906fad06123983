"""Notch out tones that are far stronger than the cell under them."""

import math

from ...arrays import Samples
from ...dsp.fourier import fft, ifft, quick_length
from ...native import kernels

NOTCH_HZ = 1000  # wide enough to smooth over the lines of what a cell repeats in each frame


def without_tones(carrier: Samples, rate: float, passband_hz: float) -> Samples:
    size = round(rate / NOTCH_HZ)
    tones = kernels.find_tones(carrier, size, passband_hz / rate)
    if not tones:
        return carrier
    spectrum = fft(carrier, quick_length(len(carrier)))
    for tone in tones:
        low, high = (math.ceil((tone + edge) * len(spectrum) / size) for edge in (-0.5, 0.5))
        spectrum[range(low, high)] = 0
    return ifft(spectrum)[: len(carrier)]
