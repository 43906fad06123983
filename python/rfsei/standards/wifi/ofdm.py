"""Tables and sequences of the OFDM physical layer. Clauses are those of IEEE 802.11-2020."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ...arrays import Bits, Integers, Samples
from ..coding.bits import to_bits
from ..coding.convolutional import ConvolutionalCode

# Table 17-5
RATE = 20e6
CARRIERS = 64
GUARD = 16
SYMBOL_S = 4e-6
TOOTH_HZ = 1.25e6  # between the short training field's subcarriers

CONSTRAINT_LENGTH, GENERATORS = 7, (0o133, 0o171)  # 17.3.5.6
CODE = ConvolutionalCode(CONSTRAINT_LENGTH, GENERATORS)
SERVICE_BITS = 16
TAIL_BITS = 6
FCS_BYTES = 4
SCRAMBLER_BITS = 7


def _signs(text: str) -> list[int]:
    return ["-0+".index(sign) - 1 for sign in text]


def _places(half_width: int, without: tuple[int, ...]) -> Integers:
    return np.array([k for k in range(-half_width, half_width + 1) if k and k not in without]) + CARRIERS // 2


# Spectra run from subcarrier -32 to 31. Equations 17-6 and 17-8.
SHORT_TRAINING = np.kron(_signs("00+-+--+0--++++0"), [1, 0, 0, 0]) * (1 + 1j) * math.sqrt(13 / 6)
LONG_TRAINING = np.array(_signs("000000++--++-+-++++++--++-+-++++0+--++-+-+-----++--+-+-++++00000"), float)

_PILOT_TONES = (-21, -7, 7, 21)  # 17.3.5.10
PILOT_CARRIERS = np.array(_PILOT_TONES) + CARRIERS // 2
PILOTS = np.array([1.0, 1.0, 1.0, -1.0])
DATA_CARRIERS = _places(26, _PILOT_TONES)
HE_DATA_CARRIERS = _places(28, _PILOT_TONES)
EDGE_CARRIERS = np.array([-28, -27, 27, 28]) + CARRIERS // 2
HE_EDGE_TRAINING = np.array([-1.0, -1.0, -1.0, 1.0])  # sent in L-SIG and RL-SIG (802.11ax 27.3.11.5)
HT_EDGE_TRAINING = np.array([1.0, 1.0, -1.0, -1.0])  # equation 19-23


@cache
def scrambler(first_bits: int) -> Bits:
    """Return one period of x^7 + x^4 + 1 (17.3.5.5), given its first seven bits with the earliest lowest."""
    bits = to_bits(first_bits, SCRAMBLER_BITS, "lsb").tolist()
    while len(bits) < 127:
        bits.append(bits[-7] ^ bits[-4])
    return np.array(bits, np.uint8)


POLARITIES = 1.0 - 2.0 * scrambler(0b1110000)  # the all-ones state's output (equation 17-25)

# Which of the mother code's bits are sent (figure 17-9).
HALF, TWO_THIRDS, THREE_QUARTERS = (1, 1), (1, 1, 1, 0), (1, 1, 1, 0, 0, 1)


@dataclass(frozen=True, eq=False)
class Mode:
    """How one symbol carries bits."""

    depth: int  # coded bits per subcarrier
    puncturing: tuple[int, ...]
    carriers: Integers
    columns: int = 16  # of the interleaver; 1 leaves the order as it is

    @cached_property
    def data_bits(self) -> int:
        return len(self.carriers) * self.depth * len(self.puncturing) // (2 * sum(self.puncturing))

    @cached_property
    def places(self) -> Integers:
        """For each bit on the air, its place in the symbol's unpunctured code (17.3.5.7)."""
        count, group = len(self.carriers) * self.depth, max(self.depth // 2, 1)
        k = np.arange(count)
        i = count // self.columns * (k % self.columns) + k // self.columns
        j = group * (i // group) + (i + count - self.columns * i // count) % group
        sent = np.flatnonzero(np.resize(self.puncturing, 2 * self.data_bits))
        return sent[np.argsort(j)]

    def modulate(self, coded: Bits) -> Samples:
        """Return the data subcarriers of each symbol, from the unpunctured code (17.3.5.8)."""
        axes = min(self.depth, 2)
        bits = coded.reshape(-1, 2 * self.data_bits)[:, self.places]
        binary = np.bitwise_xor.accumulate(bits.reshape(len(bits), -1, axes, self.depth // axes), axis=-1)
        levels = (2.0 * binary - 1) @ 2.0 ** np.arange(self.depth // axes)[::-1]
        return levels @ np.array([1, 1j])[:axes] / math.sqrt(axes * (4 ** (self.depth // axes) - 1) / 3)


# By Mb/s (table 17-4), and the RATE field of each with its first bit lowest (table 17-6).
MODES = {
    6: Mode(1, HALF, DATA_CARRIERS),
    9: Mode(1, THREE_QUARTERS, DATA_CARRIERS),
    12: Mode(2, HALF, DATA_CARRIERS),
    18: Mode(2, THREE_QUARTERS, DATA_CARRIERS),
    24: Mode(4, HALF, DATA_CARRIERS),
    36: Mode(4, THREE_QUARTERS, DATA_CARRIERS),
    48: Mode(6, TWO_THIRDS, DATA_CARRIERS),
    54: Mode(6, THREE_QUARTERS, DATA_CARRIERS),
}
RATE_CODES = {6: 0b1011, 9: 0b1111, 12: 0b1010, 18: 0b1110, 24: 0b1001, 36: 0b1101, 48: 0b1000, 54: 0b1100}

SIG_MODE = MODES[6]
HE_SIG_MODE = Mode(1, HALF, HE_DATA_CARRIERS, columns=13)  # 802.11ax 27.3.12.8
HE_REPEAT_MODE = Mode(1, HALF, HE_DATA_CARRIERS, columns=1)  # extended range repeats without interleaving

# Coded bits per subcarrier and code rate, by the MCS of one stream (802.11ax table 27-79).
MCS_DEPTHS = (1, 2, 2, 4, 4, 6, 6, 6, 8, 8, 10, 10)
MCS_CODE_RATES = (1 / 2, 1 / 2, 3 / 4, 1 / 2, 3 / 4, 2 / 3, 3 / 4, 5 / 6, 3 / 4, 5 / 6, 3 / 4, 5 / 6)


def occupied_hz(packet_format: str, width_mhz: int) -> float:
    """Return the span of a packet's subcarriers, to 100 kHz."""
    guards_mhz = {"legacy": 3.4, "he": 0.9 if width_mhz <= 40 else 1.8}.get(packet_format)
    return (width_mhz - (guards_mhz or (2.2 if width_mhz == 20 else 3.4))) * 1e6
