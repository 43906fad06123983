"""Powers and decibels."""

import math

import numpy as np

from ..arrays import Samples
from ..native import kernels

LARGEST_SAMPLE = 1e15
LOWEST_DB = -400.0  # stands for no power at all, which JSON could not carry as minus infinity


def mean_power(samples: Samples) -> float:
    return kernels.energy(samples) / max(samples.size, 1)


def unit_power(samples: Samples, power: float | None = None) -> Samples:
    """Scale to a mean power of 1, in single precision. Silence stays silence. Give the mean `power` if it is known."""
    return (samples * (power or mean_power(samples) or 1.0) ** -0.5).astype(np.complex64, copy=False)


def to_db(power: float) -> float:
    return 10 * math.log10(power) if power > 0 else LOWEST_DB


def from_db(level_db: float) -> float:
    return 10 ** (level_db / 10)


def without_corrupt(samples: Samples) -> Samples:
    """Return a copy with zeros in place of NaN, infinity and absurdly large values."""
    return np.where(np.abs(samples.astype(complex)) < LARGEST_SAMPLE, samples, 0)
