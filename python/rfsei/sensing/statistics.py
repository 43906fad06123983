"""How far the mean power of Gaussian noise strays, and small filters over spectra."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from ..arrays import Floats
from ..native import kernels


@lru_cache(maxsize=4096)
def exceeded(frames: float, bins: float, chance: float) -> float:
    """Return the multiple of its true level that noise, averaged over a cell, exceeds with that chance."""
    return kernels.exceeded(frames, bins, deviations(chance))


@lru_cache(maxsize=256)
def deviations(chance: float) -> float:
    return -NormalDist().inv_cdf(chance)


def neighbourhoods(values: Floats, width: int) -> Floats:
    """Return `width` rows that hold each value's neighbours, repeating the ends. The width is odd."""
    places = np.arange(len(values)) + np.arange(-(width // 2), width // 2 + 1)[:, None]
    return values.take(places, mode="clip")


def smooth(values: Floats, width: int) -> Floats:
    padded = values.take(np.arange(-(width // 2), len(values) + width // 2), mode="clip")
    return np.convolve(padded, np.full(width, 1 / width), "valid")
