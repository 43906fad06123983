"""The low-PAPR base sequences and their hopping (TS 36.211 5.5.1, TS 38.211 5.2.2)."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ...arrays import Floats, Integers, Samples
from ...native import kernels
from ..cellular.ofdm import RB_SUBCARRIERS, phasors
from ..coding.gold import gold

GROUPS = 30
TWO_VERSIONS_FROM = 72  # elements
# An allocation's resource blocks have no other factors than 2, 3 and 5 (TS 36.211 5.3.3, TS 38.211 6.3.1.4).
RB_COUNTS = tuple(count for count in range(1, 276) if 30**8 % count == 0)


@dataclass(frozen=True, eq=False)
class Family:
    """One standard's base sequences. Each is numbered u + 30 v, from its group and version."""

    phases: dict[int, str]  # of those too short to be Zadoff-Chu sequences
    comb: int  # subcarriers from one element to the next
    most_rb: int

    @cached_property
    def lengths(self) -> list[int]:
        return [RB_SUBCARRIERS * count // self.comb for count in RB_COUNTS if count <= self.most_rb]

    def sequence(self, length: int, number: int) -> Samples:
        if length in self.phases:
            return tabled(self.phases[length])[number]
        return kernels.zadoff_chu(length, chirp_rates(length)[number])


@cache
def tabled(phases: str) -> Samples:
    """Return one row per group."""
    return phasors((2 * np.array([list(word) for word in phases.split()], int) - 3) / 8)


@cache
def chirp_rates(length: int) -> Floats:
    """Return q / N_ZC for each sequence: the turns by which its step in phase falls from one element to the next."""
    period = _period(length)
    exact = period * (np.arange(GROUPS) + 1) / 31
    nearest = np.floor(exact + 0.5)
    versions = [nearest, nearest + (-1) ** np.floor(2 * exact)]
    return np.concatenate(versions[: 1 + (length >= TWO_VERSIONS_FROM)]) / period


def hopping_numbers(seed: int, places: Integers) -> Integers:
    """Return the bytes at those places of a Gold sequence, lowest bit first."""
    return np.packbits(gold(seed, 8 * (int(places.max()) + 1)), bitorder="little")[places].astype(int)


def sequence_numbers(identity: int, places: Integers, length: int, hopping: str, version_seed: int) -> Integers:
    """Return the sequence at each place in a frame (TS 36.211 5.5.1.3 and 5.5.1.4, TS 38.211 6.4.1.1.1.2)."""
    if hopping == "group":
        return (identity + hopping_numbers(identity // GROUPS, places)) % GROUPS
    hops = hopping == "sequence" and length >= TWO_VERSIONS_FROM
    return identity % GROUPS + GROUPS * hops * gold(version_seed, int(places.max()) + 1)[places].astype(int)


def _period(length: int) -> int:
    """The largest prime below the length, except that NR cuts its sequences of 30 from those of 31."""
    return next(n for n in range(max(length - 1, 31), 1, -1) if all(n % k for k in range(2, math.isqrt(n) + 1)))
