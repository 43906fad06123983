"""What NR's downlink and uplink carriers have in common: their widths, pilots and modulation."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Integers, Samples
from ..cellular.ofdm import BASE_SPACING_HZ, RB_SUBCARRIERS, Numerology, centred, modulate, phasors
from ..cellular.reference import qpsk
from ..coding.gold import gold

SLOT_SYMBOLS = 14

# Resource blocks by spacing, from 5 MHz (15 kHz), 10 MHz (30 kHz) and 50 MHz (120 kHz) up (TS 38.104 5.3.2).
RB_COUNTS = {
    15_000: (25, 52, 79, 106, 133, 160, 216, 270),
    30_000: (24, 38, 51, 65, 78, 106, 133, 162, 217, 273),
    120_000: (32, 66),
}
# The DM-RS symbols of a whole slot, by the number of additional positions (TS 38.211 7.4.1.1.2, 6.4.1.1.3).
PILOT_SYMBOLS = ((2,), (2, 11), (2, 7, 11), (2, 5, 8, 11))


@dataclass(frozen=True)
class Carrier:
    spacing_hz: int
    n_rb: int
    frequency_hz: float

    @property
    def width(self) -> int:
        return RB_SUBCARRIERS * self.n_rb

    @property
    def numerology(self) -> Numerology:
        return Numerology(self.spacing_hz, max(1 << int(self.width / 0.85).bit_length(), 128))

    @property
    def subframe_slots(self) -> int:
        return self.spacing_hz // BASE_SPACING_HZ

    @property
    def frame_slots(self) -> int:
        return 10 * self.subframe_slots

    def pilots(self, slot: int, symbols: Integers, scrambling_id: int) -> Samples:
        """Return CP-OFDM's type 1 DM-RS for every other subcarrier (TS 38.211 7.4.1.1.1, 6.4.1.1.1.1)."""
        numbers = SLOT_SYMBOLS * (slot % self.frame_slots) + symbols + 1
        return qpsk(gold(((numbers * (2 * scrambling_id + 1) << 17) + 2 * scrambling_id) % (1 << 31), self.width))

    def modulate(self, grid: Samples, first_symbol: int) -> Samples:
        """Modulate the whole width, and turn each symbol back by the carrier's phase at its body (TS 38.211 5.4)."""
        numerology = self.numerology
        symbols = (first_symbol + np.arange(len(grid))) % (SLOT_SYMBOLS * self.subframe_slots)
        turns = -self.frequency_hz / numerology.rate * numerology.bodies(symbols)
        return modulate(numerology, grid * phasors(turns)[:, None], centred(self.width), int(symbols[0]))


def draw_carrier(rng: np.random.Generator, spacing_hz: int) -> Carrier:
    """Narrow carriers come more often, since more radios can record them."""
    counts = RB_COUNTS[spacing_hz]
    lowest_hz, highest_hz = {15_000: (0.6e9, 2.7e9), 30_000: (2.3e9, 5e9), 120_000: (24e9, 40e9)}[spacing_hz]
    n_rb = counts[int(len(counts) * rng.uniform() ** 2)]
    return Carrier(spacing_hz, n_rb, round(rng.uniform(lowest_hz, highest_hz) / 5e3) * 5e3)
