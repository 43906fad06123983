"""The link layer's bits: access addresses, channels, whitening and the CRC."""

from dataclasses import replace
from functools import cache

import numpy as np

from ...arrays import Bits
from ..coding.bits import to_bits
from ..coding.crc import Crc

ADDRESS_BITS = 32
ADVERTISING_ADDRESS = 0x8E89BED6  # part B, 2.1.2
TEST_ADDRESS = 0x71764129  # part F, 4.1.2

HEADER_BITS = 16
CRC = Crc(24, 0x00065B, initial=0x555555)  # part B, 3.1.1; a connection has its own initial value, its seed

PRIMARY_CHANNELS = (37, 38, 39)
GENERAL_CHANNELS = range(37)
CHANNELS_BY_FREQUENCY = (37, *range(11), 38, *range(11, 37), 39)  # part B, 1.4.1
LOWEST_CHANNEL_HZ = 2402e6
CHANNEL_SPACING_HZ = 2e6


def channel_at(frequency_hz: float) -> int | None:
    place = round((frequency_hz - LOWEST_CHANNEL_HZ) / CHANNEL_SPACING_HZ)
    return CHANNELS_BY_FREQUENCY[place] if 0 <= place < len(CHANNELS_BY_FREQUENCY) else None


def address_bits(address: int) -> Bits:
    return to_bits(address, ADDRESS_BITS, "lsb")


@cache
def whitening(channel: int | None) -> Bits:
    """Return one period of x^7 + x^4 + 1's sequence (part B, 3.2). Test packets have no channel and none."""
    register = 0 if channel is None else 0x40 | channel
    period = []
    for _ in range(127):
        period.append(register & 1)
        register = register >> 1 ^ (0x44 if register & 1 else 0)
    return np.array(period, np.uint8)


def make_body(pdu: bytes, channel: int | None, seed: int = CRC.initial) -> Bits:
    bits = np.unpackbits(np.frombuffer(pdu, np.uint8), bitorder="little")
    body = replace(CRC, initial=seed).attach(bits)
    return body ^ np.resize(whitening(channel), len(body))
