"""Join pilots into transmissions, and bound the chance that a transmission's pilots are an accident."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

import numpy as np

from ...arrays import Samples
from ...dsp.levels import mean_power
from ...native import kernels
from .pilots import Pilot
from .sequences import GROUPS, Family

LONGEST_GAP = 28  # symbols between two pilots that were found; those between them may have faded
JUDGED_PILOTS = 8


@dataclass(frozen=True, eq=False)
class Transmission:
    """Pilots on one allocation, with no silence between them."""

    family: Family
    grid: Samples  # [symbol, subcarrier]
    parity: int  # the subcarrier of element 0
    pilots: list[Pilot]

    @property
    def length(self) -> int:
        return self.pilots[0].length

    @cached_property
    def subcarriers(self) -> slice:
        """A shifted Zadoff-Chu sequence is only a delayed one, so the energy of all symbols settles the edges."""
        comb, firsts = self.family.comb, [pilot.first for pilot in self.pilots]
        lowest = self._subcarriers(max(min(firsts) - self._doubt, 0)).start
        highest = self._subcarriers(max(firsts) + self._doubt).stop
        values = self.grid[self.pilots[0].symbol : self.pilots[-1].symbol + 2, lowest:highest]
        totals = np.append(0, np.log(np.square(np.abs(values)).sum(0) + 1e-30).cumsum())
        sums = (totals[comb * self.length :] - totals[: -comb * self.length])[::comb]
        start = lowest + comb * (int(sums.argmax()) if len(sums) else 0)
        return slice(start, start + comb * self.length)

    @property
    def gaps(self) -> list[int]:
        return [later.symbol - earlier.symbol for earlier, later in pairwise(self.pilots)]

    def is_on(self, pilot: Pilot, symbols: range) -> list[bool]:
        """Say which symbols have about a pilot's energy on its subcarriers. Those outside the grid have none."""
        columns, least = (
            self._subcarriers(pilot.first),
            pilot.noise + 0.3 * (pilot.power - pilot.noise) / self.family.comb,
        )
        return [0 <= symbol < len(self.grid) and mean_power(self.grid[symbol, columns]) > least for symbol in symbols]

    def comb_ratio(self, later: int = 0) -> float:
        """Return the power of its odd subcarriers over the even ones, that many symbols after each pilot."""
        symbols = [pilot.symbol + later for pilot in self.pilots if pilot.symbol + later < len(self.grid)]
        rows = self.grid[symbols, self.subcarriers]
        return mean_power(rows[:, 1::2]) / (mean_power(rows[:, ::2]) + 1e-30)

    def _data_beside(self, pilot: Pilot) -> int:
        """Count the neighbours that carry something else. A chirp, or a control channel, repeats itself instead."""
        symbols = range(pilot.symbol - 1, pilot.symbol + 2)
        rows = self.grid[
            [min(max(symbol, 0), len(self.grid) - 1) for symbol in symbols], self._subcarriers(pilot.first)
        ]
        shares = kernels.best_shares(rows[:, :: self.family.comb], self.family.sequence(pilot.length, pilot.number))
        return sum(on and share < 0.7 * shares[1] for on, share in zip(self.is_on(pilot, symbols), shares, strict=True))

    def has_data_beside(self, neighbours: int) -> bool:
        """Say whether most pilots have that many. A few, spread over a long transmission, stand for all."""
        pilots = self.pilots[:: 1 + len(self.pilots) // JUDGED_PILOTS]
        return 2 * sum(self._data_beside(pilot) >= neighbours for pilot in pilots) > len(pilots)

    def continues_with(self, pilot: Pilot) -> bool:
        last = self.pilots[-1]
        return (
            pilot.length == last.length
            and abs(pilot.first - last.first) <= self._leeway
            and 0 < pilot.symbol - last.symbol <= LONGEST_GAP
            # One symbol may be left to other users' sounding signals.
            and self.is_on(last, range(last.symbol + 1, pilot.symbol)).count(False) <= 1
        )

    def extent(self, lead: int, slot_symbols: int) -> range:
        """Return its symbols, which start at most `lead` before the first pilot and end with the last one's slot."""
        first, last = self.pilots[0], self.pilots[-1]
        start = first.symbol - _leading(self.is_on(first, range(first.symbol - 1, first.symbol - lead - 1, -1)))
        remaining = (start - last.symbol - 1) % slot_symbols
        after = self.is_on(last, range(last.symbol + 1, last.symbol + 1 + remaining))
        return range(start, last.symbol + 1 + _leading(after))

    def chance(self, distinct: list[Pilot], gap_choices: Callable[[int], int]) -> float:
        """Return the greater of two chances: that changing data matched, or that another system's own pilots did.

        Those could be the same in every slot, so only the `distinct` pilots count against them. `gap_choices` is
        what each gap pays. Its inverses must add up to at most 1 over the gaps up to LONGEST_GAP.
        """
        width = self.grid.shape[1]
        places = width * sum(length * self.family.comb <= width for length in self.family.lengths)
        by_data = len(self.grid) * places * self._joint_chance(self.pilots, gap_choices)
        # A short sequence's place comes from the energy alone, so a fixed pattern is tried only there.
        pattern_places = kernels.PILOT_NUDGES if self.length in self.family.phases else places
        # The best pilot may say more alone, where chance has added others.
        best = max(distinct, key=lambda pilot: pilot.surprise)
        alone = self._sequences * self._delays * math.exp(-best.surprise)
        by_pattern = 2 * min(self._joint_chance(distinct, lambda _: 1), len(distinct) * alone)
        return max(by_data, pattern_places * by_pattern)

    def _joint_chance(self, pilots: list[Pilot], gap_choices: Callable[[int], int]) -> float:
        """Each pilot pays for what was free in its match. By chance, what it has left is at most exponential."""
        choices = [self._sequences]
        for earlier, later in pairwise(pilots):
            sequence_choices = 2 * (1 if later.number == earlier.number else self._sequences)
            place_choices = 2 * (1 if later.first == earlier.first else 2 * self._leeway)
            choices.append(gap_choices(later.symbol - earlier.symbol) * sequence_choices * place_choices)
        left = sum(
            max(pilot.surprise - math.log(count * self._delays), 0)
            for pilot, count in zip(pilots, choices, strict=True)
        )
        count = len(pilots)
        return count * (count + 1) * gamma_tail(count, left)  # the factors' inverses add up to 1 over all counts

    @property
    def _sequences(self) -> int:
        return GROUPS if self.length in self.family.phases else 2 * GROUPS

    @property
    def _delays(self) -> int:
        return kernels.PILOT_DELAY_STEPS * self.length

    @property
    def _doubt(self) -> int:
        """Elements by which noise and fading may move the edges."""
        return round(self.length * min(self.pilots[0].noise / self.pilots[0].power, 0.5))

    @property
    def _leeway(self) -> int:
        """Less than half a resource block is never another allocation."""
        return max(5 // self.family.comb, self._doubt)

    def _subcarriers(self, first: int) -> slice:
        start = self.parity + self.family.comb * first
        return slice(start, start + self.family.comb * self.length)


def join(family: Family, grid: Samples, parity: int, pilots: Iterable[Pilot]) -> list[Transmission]:
    transmissions: list[Transmission] = []
    for pilot in sorted(pilots, key=lambda pilot: pilot.symbol):
        earlier = next((known for known in reversed(transmissions) if known.continues_with(pilot)), None)
        if earlier:
            earlier.pilots.append(pilot)
        else:
            transmissions.append(Transmission(family, grid, parity, [pilot]))
    return transmissions


def gamma_tail(count: int, total: float) -> float:
    """Return the chance that so many exponential values of mean 1 add up to more than the total."""
    return sum(math.exp(k * math.log(total) - total - math.lgamma(k + 1)) for k in range(count)) if total else 1.0


def _leading(flags: list[bool]) -> int:
    return sum(takewhile(bool, flags))
