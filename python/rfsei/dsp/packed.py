"""Samples left as a wide radio records them, which saves a pass over memory until they are binned."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Samples
from ..native import kernels

FULL_SCALE = 32768.0

MaybePacked = NDArray[Any]  # Samples, or a row of 16-bit I and Q for each sample


def is_packed(samples: MaybePacked) -> bool:
    return samples.dtype == np.int16 and samples.shape[1:] == (2,)


def unpacked(samples: MaybePacked) -> Samples:
    return kernels.shorts_to_floats(samples, FULL_SCALE).view(np.complex64) if is_packed(samples) else samples
