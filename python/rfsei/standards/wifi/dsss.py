"""Tables and sequences of 802.11b. Clauses are those of IEEE 802.11-2020."""

import numpy as np

from ..coding.bits import to_bits

CHIP_RATE = 11e6
SYMBOL_RATE = 1e6
BANDWIDTH_HZ = 16e6  # holds nearly all the power of a transmitter that keeps to the 22 MHz mask
BARKER = np.array([1, -1, 1, 1, -1, 1, 1, 1, -1, -1, -1], np.float32)  # 16.3.6.4

# By preamble, before scrambling (16.2.3.2, 16.2.3.3, 16.2.3.9 and 16.2.3.10).
PREAMBLES = {
    "long": np.concatenate([np.ones(128, np.uint8), to_bits(0xF3A0, 16, "lsb")]),
    "short": np.concatenate([np.zeros(56, np.uint8), to_bits(0x05CF, 16, "lsb")]),
}
HEADER_BITS = 48
HEADER_SYMBOLS = {"long": 48, "short": 24}
RATES_MBPS = {10: 1, 20: 2, 55: 5.5, 110: 11}  # by the SIGNAL field
LENGTH_EXTENSION = 0x80  # in the SERVICE field: at 11 Mb/s, the duration has room for one byte more than was sent
