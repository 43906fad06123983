"""Find the symbols of a grid that are base sequences, at any place and of any length."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Samples
from ...native import kernels
from .sequences import Family, chirp_rates, tabled

TABLED = (12, 18, 24)  # six elements match chance too often to count


class Pilot(NamedTuple):
    symbol: int
    first: int  # element
    length: int
    number: int  # of its sequence
    delay: float  # in turns per element: its cyclic shift, and any error of timing
    surprise: float  # minus the logarithm of the chance that one sequence, at one delay, matches this well
    power: float  # per element, with the noise
    noise: float

    @property
    def elements(self) -> slice:
        return slice(self.first, self.first + self.length)


def find_pilots(family: Family, grid: Samples) -> list[Pilot]:
    """Search grid[symbol, element] for up to six users in each symbol."""
    return list(map(Pilot._make, _finder(family).find(grid)))


@cache
def _finder(family: Family) -> Any:
    tables = [tabled(family.phases[length]) if length in family.phases else np.empty((0, length)) for length in TABLED]
    rates = {length: chirp_rates(length).tolist() for length in family.lengths if length not in family.phases}
    return kernels.PilotFinder(tables, rates, family.comb)
