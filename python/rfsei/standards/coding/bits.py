"""Between numbers and arrays of bits."""

from typing import Literal

import numpy as np

from ...arrays import Bits, Floats

Order = Literal["msb", "lsb"]  # which bit comes first


def to_bits(value: int, width: int, order: Order = "msb") -> Bits:
    bits = np.array([value >> place & 1 for place in range(width)], np.uint8)
    return bits if order == "lsb" else bits[::-1]


def from_bits(bits: Bits, order: Order = "msb") -> int:
    lowest_first = bits if order == "lsb" else bits[::-1]
    return int.from_bytes(np.packbits(lowest_first, bitorder="little").tobytes(), "little")


def to_signs(bits: Bits) -> Floats:
    """Return +1 for a 0, and -1 for a 1."""
    return 1 - 2 * bits.astype(np.float32)
