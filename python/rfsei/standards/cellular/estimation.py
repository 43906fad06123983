"""Channel estimates from known symbols, smoothed as far as the channel itself allows."""

from functools import cache
from typing import Any

import numpy as np

from ...arrays import Integers
from ...native import kernels
from .ofdm import phasors

FAINTEST = 1e-2  # singular value kept, as a share of the largest


def delay_filter(subcarriers: Integers, delays: tuple[float, ...], wanted: Integers) -> Any:
    """Return the kernel that smooths gains onto the wanted subcarriers, for paths at those delays, in symbols."""
    return _delay_filter(tuple(subcarriers.tolist()), delays, tuple(wanted.tolist()))


@cache
def _delay_filter(subcarriers: tuple[int, ...], delays: tuple[float, ...], wanted: tuple[int, ...]) -> Any:
    steering, target = (phasors(-np.outer(delays, places)) for places in (subcarriers, wanted))
    basis, sizes, _ = np.linalg.svd(steering.T, full_matrices=False)
    return kernels.DelayFilter(basis[:, sizes > FAINTEST * sizes[0]].conj(), steering, target)
