"""The PHYs: how bits become symbols, and symbols a waveform."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ...arrays import Bits, Floats, Samples
from ..coding.bits import to_bits
from ..coding.convolutional import ConvolutionalCode
from .link import ADDRESS_BITS, address_bits

BANDWIDTH_PER_SYMBOL_RATE = 1.05  # holds 99% of the power
GAUSSIAN_WIDTH = math.sqrt(math.log(2)) / math.pi  # in symbols, for BT = 0.5 (part A, 3.1)
PULSE_REACH = 2  # symbols, on each side

CODED_PREAMBLE = np.tile(np.array([0, 0, 1, 1, 1, 1, 0, 0], np.uint8), 10)  # part B, 2.2.1
CODE = ConvolutionalCode(4, (0b1111, 0b1011))  # part B, 3.3.1
PATTERNS = np.array([[0, 0, 1, 1], [1, 1, 0, 0]], np.uint8)  # part B, 3.3.2
INDICATOR_BITS = 2
TERMINATION = np.zeros(3, np.uint8)


@dataclass(frozen=True, eq=False)
class Phy:
    name: str
    symbol_rate: float
    spreading: int = 1  # symbols per bit of the body

    @property
    def coded(self) -> bool:
        return self.spreading > 1

    @property
    def bandwidth_hz(self) -> float:
        return BANDWIDTH_PER_SYMBOL_RATE * self.symbol_rate

    @property
    def preamble_symbols(self) -> int:
        return len(CODED_PREAMBLE) if self.coded else round(8e-6 * self.symbol_rate)

    @cached_property
    def trellis(self) -> Bits:
        """The symbols sent for the newest bit, for each value of the last four."""
        return np.array([self.encode(to_bits(recent, 4))[-self.spreading :] for recent in range(16)])

    @cached_property
    def overhead_symbols(self) -> int:
        """Those of a packet besides its body's."""
        if not self.coded:
            return self.preamble_symbols + ADDRESS_BITS
        return self.preamble_symbols + 8 * (ADDRESS_BITS + INDICATOR_BITS) + (8 + self.spreading) * len(TERMINATION)

    def duration_s(self, body_bits: int) -> float:
        return (self.overhead_symbols + self.spreading * body_bits) / self.symbol_rate

    def preamble(self, address: int) -> Bits:
        """Uncoded, it alternates into the address's first bit (part B, 2.1.1)."""
        if self.coded:
            return CODED_PREAMBLE
        return np.array([address & 1, ~address & 1] * (self.preamble_symbols // 2), np.uint8)

    def encode(self, bits: Bits) -> Bits:
        if not self.coded:
            return bits
        return PATTERNS[CODE.encode(bits)].ravel() if self.spreading == 8 else CODE.encode(bits)

    def symbols(self, address: int, body: Bits) -> Bits:
        if not self.coded:
            return np.concatenate([self.preamble(address), address_bits(address), body])
        indicator = to_bits(INDICATED.index(self), INDICATOR_BITS, "lsb")
        first_block = LE_CODED_S8.encode(np.concatenate([address_bits(address), indicator, TERMINATION]))
        return np.concatenate([CODED_PREAMBLE, first_block, self.encode(np.concatenate([body, TERMINATION]))])


LE_1M = Phy("1m", 1e6)
LE_2M = Phy("2m", 2e6)
LE_CODED_S8 = Phy("coded", 1e6, 8)
LE_CODED_S2 = Phy("coded", 1e6, 2)
INDICATED = (LE_CODED_S8, LE_CODED_S2)  # by the coding indicator's value (part B, 2.2.3)


def modulate(symbols: Bits, oversampling: int, index: float = 0.5, delay: float = 0.0) -> Samples:
    """Return GFSK whose first symbol starts `delay` samples in, at a phase of 0. A 1 raises the frequency."""
    impulses = np.zeros(len(symbols) * oversampling)
    impulses[::oversampling] = 2.0 * symbols - 1
    turns = np.cumsum(np.convolve(impulses, _frequency_pulse(oversampling, delay)))
    phase = (np.pi * index * turns[PULSE_REACH * oversampling :][: len(impulses)]).astype(np.float32)
    return np.cos(phase) + 1j * np.sin(phase)


@cache
def _frequency_pulse(oversampling: int, delay: float) -> Floats:
    """Return the share of one symbol's turn that falls between each sample and the one before."""

    def smoothed_ramp(time: float) -> float:
        scaled = time / GAUSSIAN_WIDTH / math.sqrt(2)
        return time * math.erfc(-scaled) / 2 + GAUSSIAN_WIDTH * math.exp(-(scaled**2)) / math.sqrt(2 * math.pi)

    times = (np.arange(-PULSE_REACH * oversampling, (PULSE_REACH + 1) * oversampling) - delay) / oversampling
    return np.diff([smoothed_ramp(time) - smoothed_ramp(time - 1) for time in times], prepend=0)
