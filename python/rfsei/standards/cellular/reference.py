"""The reference signals of LTE's downlink and of NB-IoT (TS 36.211 6.10.1, 10.2.6)."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Bits, Floats, Integers, Samples
from ...native import kernels
from ..coding.bits import to_signs
from ..coding.gold import gold
from .timing import SUBFRAMES

MOST_BLOCKS = 110  # N_RB^max,DL
SPACING = 6  # subcarriers between the pilots of one symbol


def qpsk(bits: Bits) -> Samples:
    """Map pairs of bits along the last axis (TS 36.211 7.1.2)."""
    return np.ascontiguousarray(to_signs(bits) * np.float32(np.sqrt(0.5))).view(np.complex64)


def m_sequence(initial: tuple[int, ...], taps: tuple[int, ...]) -> Floats:
    """Return one period of 1 - 2x, where x(i + len(initial)) is the sum of x(i + tap)."""
    bits = list(initial)
    for i in range(2 ** len(initial) - 1 - len(initial)):
        bits.append(sum(bits[i + tap] for tap in taps) % 2)
    return to_signs(np.array(bits, np.uint8))


class Pilots(NamedTuple):
    """One antenna port's reference signal."""

    symbols: Integers  # [symbol] within a subframe
    columns: Integers  # [symbol, pilot] counted from the lowest subcarrier
    values: Samples  # [subframe of a frame, symbol, pilot]

    def sent(self, subframes: Integers) -> Samples:
        return self.values[subframes % SUBFRAMES]

    def among(self, symbols: Integers, width: int) -> Any:
        """Return them as the kernels take them, for a grid that holds only those sorted symbols of a subframe."""
        places = symbols.searchsorted(self.symbols)[:, None] * width + self.columns
        return kernels.Pilots(places.ravel().tolist(), self.values.reshape(SUBFRAMES, -1))

    def place(self, grid: Samples, values: Samples) -> None:
        grid[:, self.symbols[:, None], self.columns] = values


def pilots(pci: int, n_rb: int, slot_symbols: int, symbols: tuple[int, ...], shifts: tuple[int, ...]) -> Pilots:
    """Return the pilots in the middle `n_rb` blocks, for those symbols of a subframe and their shifts v."""
    columns = (np.array(shifts)[:, None] + pci) % SPACING + SPACING * np.arange(2 * n_rb)
    return Pilots(np.array(symbols), columns, _pilot_values(pci, n_rb, slot_symbols, symbols))


@lru_cache(maxsize=8)
def _pilot_values(pci: int, n_rb: int, slot_symbols: int, symbols: tuple[int, ...]) -> Samples:
    slots, places = np.divmod(symbols, slot_symbols)
    slots = slots + 2 * np.arange(SUBFRAMES)[:, None]
    seeds = ((7 * (slots + 1) + places + 1) * (2 * pci + 1) << 10) + 2 * pci + (slot_symbols == 7)
    return qpsk(gold(seeds, 4 * n_rb, first=2 * (MOST_BLOCKS - n_rb)))


def cell_pilots(pci: int, n_rb: int, slot_symbols: int, port: int) -> Pilots:
    """Return LTE's cell-specific reference signal."""
    first, second = (0, 3) if port % 2 == 0 else (3, 0)
    if port >= 2:
        return pilots(pci, n_rb, slot_symbols, (1, slot_symbols + 1), (first, second))
    symbols = (0, slot_symbols - 3, slot_symbols, 2 * slot_symbols - 3)
    return pilots(pci, n_rb, slot_symbols, symbols, (first, second, first, second))


def free_elements(pci: int, width: int, symbols: range, with_pilots: tuple[int, ...]) -> tuple[Integers, Integers]:
    """Return the symbols and columns, in the order they are filled, that no port's pilots could take."""
    rows, columns = np.divmod(np.arange(symbols.start * width, symbols.stop * width), width)
    free = (rows[:, None] != with_pilots).all(1) | (columns % 3 != pci % 3)
    return rows[free], columns[free]
