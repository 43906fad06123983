"""The length-31 Gold sequence of LTE, NB-IoT and NR (TS 36.211 7.2, TS 38.211 5.2.1)."""

from functools import cache

import numpy as np

from ...arrays import Bits, Integers

SKIPPED = 1600  # N_C
REGISTER = 31


def gold(seeds: int | Integers, length: int, first: int = 0) -> Bits:
    """Return `length` bits from c(first) on, along a new last axis, for each seed c_init."""
    fixed, masks = _registers(1 << max(first + length, SKIPPED).bit_length())
    parities = np.asarray(seeds, np.uint32)[..., None] & masks[first : first + length]
    for half in (16, 8, 4, 2, 1):
        parities ^= parities >> half
    return ((parities ^ fixed[first : first + length]) & 1).astype(np.uint8)


@cache
def _registers(length: int) -> tuple[Integers, Integers]:
    """Return x1, and for each bit of x2 the bits of the seed that it is the sum of."""
    first = [1] + [0] * (REGISTER - 1)
    second = [1 << place for place in range(REGISTER)]
    for n in range(SKIPPED + length - REGISTER):
        first.append(first[n + 3] ^ first[n])
        second.append(second[n + 3] ^ second[n + 2] ^ second[n + 1] ^ second[n])
    return np.array(first[SKIPPED:], np.uint32), np.array(second[SKIPPED:], np.uint32)
