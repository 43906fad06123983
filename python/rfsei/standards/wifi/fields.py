"""The signal fields of OFDM packets: where each value lies, what guards them, and how they are sent."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Bits, Samples
from ...native import kernels
from ..coding.bits import to_bits
from .ofdm import CODE, HE_REPEAT_MODE, HE_SIG_MODE, SIG_MODE, TAIL_BITS, Mode

WIDTHS_MHZ = (20, 40, 80, 160)


@dataclass(frozen=True, eq=False)
class Layout:
    """A field is a word whose lowest bit is sent first, then its check bits and a tail of zeros."""

    size: int
    check_size: int
    values: dict[str, tuple[int, int]]  # first bit and width
    ones: int = 0  # bits that are always set
    zeros: int = 0

    def pack(self, **values: int) -> Bits:
        word = self.ones + sum(int(value) << self.values[name][0] for name, value in values.items())
        word |= kernels.wifi_check_bits(word, self.size, self.check_size) << self.size
        return to_bits(word, self.size + self.check_size + TAIL_BITS, "lsb")


L_SIG = Layout(17, 1, {"rate": (0, 4), "length": (5, 12)}, zeros=1 << 4)  # 17.3.4
HT_SIG = Layout(  # table 19-11
    34,
    8,
    {"mcs": (0, 7), "width": (7, 1), "length": (8, 16), "stbc": (28, 2), "short_guard": (31, 1), "extension": (32, 2)},
    ones=1 << 26,
)
VHT_SIG_A = Layout(  # table 21-12
    34, 8, {"width": (0, 2), "group": (4, 6), "short_guard": (24, 1), "mcs": (28, 4)}, ones=1 << 2 | 1 << 23 | 1 << 33
)
# 802.11ax tables 27-18, 27-20 and 27-21. The first bit tells a single user's packet from a trigger-based one.
HE_SU_SIG_A = Layout(
    42, 4, {"mcs": (3, 4), "colour": (8, 6), "width": (19, 2), "guard": (21, 2)}, ones=1 | 1 << 14 | 1 << 40
)
HE_MU_SIG_A = Layout(42, 4, {"colour": (5, 6), "width": (15, 3), "guard": (23, 2)}, ones=1 << 33)
HE_TB_SIG_A = Layout(42, 4, {"colour": (1, 6), "width": (24, 2), "reserved": (33, 9)}, ones=1 << 23, zeros=1)


@dataclass(frozen=True, eq=False)
class Carriage:
    """How a field is sent: for each symbol, which part of the code it holds, in which mode and on which axis."""

    symbols: tuple[tuple[int, Mode, complex], ...]

    @cached_property
    def mode(self) -> Mode:
        return self.symbols[0][1]

    @cached_property
    def bit_count(self) -> int:
        return (self.symbols[-1][0] + 1) * self.mode.data_bits

    def modulate(self, bits: Bits) -> Samples:
        """Return the data subcarriers of each symbol."""
        parts = CODE.encode(bits).reshape(-1, 2 * self.mode.data_bits)
        return np.concatenate([mode.modulate(parts[part]) * axis for part, mode, axis in self.symbols])


L_CARRIAGE = Carriage(((0, SIG_MODE, 1),))
HT_CARRIAGE = Carriage(((0, SIG_MODE, 1j), (1, SIG_MODE, 1j)))
VHT_CARRIAGE = Carriage(((0, SIG_MODE, 1), (1, SIG_MODE, 1j)))
HE_CARRIAGE = Carriage(((0, HE_SIG_MODE, 1), (1, HE_SIG_MODE, 1)))
HE_ER_CARRIAGE = Carriage(((0, HE_SIG_MODE, 1), (0, HE_REPEAT_MODE, 1j), (1, HE_SIG_MODE, 1), (1, HE_REPEAT_MODE, 1)))
