"""Move a band to 0 Hz, filter it and change its rate, with no delay."""

import math
from functools import lru_cache
from typing import Any

from ..arrays import Samples
from ..native import kernels

WIDEST_PASSBAND: float = kernels.WIDEST_PASSBAND  # of the lower rate; the rest is the filter's transition
QUICK_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23)


def shift(samples: Samples, frequency_hz: float, rate: float) -> Samples:
    """Move the spectrum up by `frequency_hz`, with zero phase at the first sample."""
    return kernels.rotate(samples, frequency_hz / rate)


def resample(
    samples: Samples,
    rate: float,
    new_rate: float,
    offset_hz: float = 0.0,
    bandwidth_hz: float | None = None,
    dc: complex = 0,
) -> Samples:
    """Return the band around `offset_hz` at `new_rate`, after taking off `dc`. Output sample n lies at n / new_rate.

    The response is flat over `bandwidth_hz`, at most 90% of the lower rate, and falls to nothing over a quarter of
    that width or by the lower rate's edge. At an unchanged rate, a band wider than that is only shifted.
    """
    return resampler(rate, new_rate, bandwidth_hz).apply(samples, offset_hz, dc)


@lru_cache(maxsize=256)
def resampler(rate: float, new_rate: float, bandwidth_hz: float | None = None) -> Any:
    """Return the filters that `resample` applies, for a kernel that resamples on its own."""
    return kernels.Resampler(rate, new_rate, bandwidth_hz or 0)


def has_only_factors(number: int, primes: tuple[int, ...] = QUICK_PRIMES) -> bool:
    return pow(math.prod(primes), number.bit_length(), number) == 0
