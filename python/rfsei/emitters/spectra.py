"""A burst's rough spectrum, and what it shows of the burst's surroundings."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..arrays import Floats, Samples
from ..sensing.grouping import DEPTH

BINS_ACROSS = 8  # a burst's band, which blurs its spectral lines and the nulls between its sidelobes
FEWEST_FRAMES = 16
RISE = 10.0  # above the lowest level so far, at which a skirt has met a neighbour


def power_spectrum(samples: Samples, size: int) -> Floats:
    """Return the power in each bin, scaled so that the mean is the signal's."""
    spectrum: Floats = power_spectra([samples], min(size, len(samples)))[0]
    return spectrum


def power_spectra(pieces: Sequence[Samples], size: int) -> Floats:
    """Return [piece, bin] by one transform. Each piece has `size` samples or more."""
    frames = [piece[: len(piece) // size * size].reshape(-1, size) for piece in pieces]
    spectra, counts = np.fft.fft(np.concatenate(frames) * _window(size)), np.array([len(each) for each in frames])
    sums = np.add.reduceat(spectra.real**2 + spectra.imag**2, np.cumsum(counts) - counts)
    return sums / counts[:, None].astype(np.float32)


def has_clear_skirts(samples: Samples, centre: float, width: float, reach: float) -> bool:
    """Say whether a band's skirts stand above the noise, and meet nothing else within `reach` of its centre.

    All three are in cycles per sample.
    """
    size = min(round(BINS_ACROSS / width), len(samples) // FEWEST_FRAMES)
    if size * width < 2:
        return False
    spectrum = np.fft.fftshift(power_spectrum(samples, size))
    offsets = np.fft.fftshift(np.fft.fftfreq(size)) - centre
    is_near = np.abs(offsets) <= reach
    peak = spectrum[np.abs(offsets) <= width / 2].max(initial=0)
    skirts = spectrum[is_near & (offsets > width / 2)], spectrum[is_near & (offsets < -width / 2)][::-1]
    is_alone = all(np.all(skirt < np.minimum(RISE * np.minimum.accumulate(skirt), peak / RISE)) for skirt in skirts)
    return is_alone and bool(peak > DEPTH * spectrum[is_near].min(initial=np.inf))


@lru_cache
def _window(size: int) -> Floats:
    window = np.hanning(size + 2)[1:-1]
    return (window / np.linalg.norm(window)).astype(np.float32)
