"""Makes 802.11b packets: Barker spreading at 1 and 2 Mb/s, and CCK at 5.5 and 11 Mb/s."""

import math

import numpy as np

from ...arrays import Bits, Integers, Samples
from ...dsp.levels import unit_power
from ...native import kernels
from ..base import Evidence, Waveform
from ..coding.bits import to_bits
from . import dsss

SAMPLES_PER_CHIP = 4
SEEDS = {"long": (1, 1, 0, 1, 1, 0, 0), "short": (0, 0, 1, 1, 0, 1, 1)}  # 16.2.4, the newest bit first
QUARTER_TURNS = np.array([1, 1j, -1, -1j], np.complex64)
# Equation 16-1: which of the last three phases each chip adds, and the chips that are negated.
CCK_PHASES = np.array([[1, 0, 1, 0, 1, 0, 1, 0], [1, 1, 0, 0, 1, 1, 0, 0], [1, 1, 1, 1, 0, 0, 0, 0]])
CCK_SIGNS = np.array([1, 1, 1, -1, 1, 1, -1, 1], np.float32)


def packet(frame: bytes, rate_mbps: float, preamble: str = "long", rolloff: float = 0.5) -> Waveform:
    """The short preamble is not used at 1 Mb/s. The standard leaves the pulse open; this one is a raised cosine."""
    times = np.arange(-4 * SAMPLES_PER_CHIP, 4 * SAMPLES_PER_CHIP + 1) / SAMPLES_PER_CHIP
    pulse = np.sinc(times) * (np.sinc(rolloff * times + 0.5) + np.sinc(rolloff * times - 0.5))
    impulses = np.kron(chips(frame, rate_mbps, preamble), np.eye(SAMPLES_PER_CHIP, dtype=np.float32)[0])
    samples = unit_power(np.convolve(impulses, pulse.astype(np.float32), "same"))
    evidence: Evidence = {"format": "dsss", "rate_mbps": rate_mbps, "length": len(frame), "preamble": preamble}
    return Waveform(samples, dsss.CHIP_RATE * SAMPLES_PER_CHIP, dsss.BANDWIDTH_HZ, evidence)


def header(length: int, rate_mbps: float) -> Bits:
    """Return SIGNAL, SERVICE, LENGTH and their CRC (16.2.3.4 to 16.2.3.7)."""
    duration_us = math.ceil(8 * length / rate_mbps)
    service = dsss.LENGTH_EXTENSION if duration_us * rate_mbps >= 8 * (length + 1) else 0
    word = round(10 * rate_mbps) | service << 8 | duration_us << 16
    return to_bits(word | kernels.wifi_check_bits(word, 32, 16) << 32, dsss.HEADER_BITS, "lsb")


def chips(frame: bytes, rate_mbps: float, preamble: str) -> Samples:
    opening = dsss.PREAMBLES[preamble]
    payload = np.unpackbits(np.frombuffer(frame, np.uint8), bitorder="little")
    bits = scramble(np.concatenate([opening, header(len(frame), rate_mbps), payload]), SEEDS[preamble]).astype(int)
    sync, signal, data = np.split(bits, [len(opening), len(opening) + dsss.HEADER_BITS])
    steps = [2 * sync, 2 * signal if preamble == "long" else _dqpsk(signal)]
    if rate_mbps <= 2:
        steps.append(2 * data if rate_mbps == 1 else _dqpsk(data))
    phases = np.cumsum(np.concatenate(steps))
    spread = np.outer(QUARTER_TURNS[phases % 4], dsss.BARKER).ravel()
    return spread if rate_mbps <= 2 else np.concatenate([spread, cck(data, rate_mbps, phases[-1])])


def scramble(bits: Bits, seed: tuple[int, ...]) -> Bits:
    """Divide by z^-7 + z^-4 + 1 (16.2.4)."""
    sent = list(seed[::-1])
    for bit in bits.tolist():
        sent.append(bit ^ sent[-4] ^ sent[-7])
    return np.array(sent[len(seed) :], np.uint8)


def _dqpsk(bits: Integers) -> Integers:
    """Return quarter turns, Gray coded (16.3.6.4)."""
    first, second = bits.reshape(-1, 2).T
    return 2 * first + (first ^ second)


def cck(bits: Integers, rate_mbps: float, phase: int) -> Samples:
    """Follow 16.3.6.6. Odd symbols turn by a further half."""
    groups = bits.reshape(-1, 8 if rate_mbps == 11 else 4)
    common = phase + np.cumsum(_dqpsk(groups[:, :2]) + 2 * (np.arange(len(groups)) % 2))
    if rate_mbps == 11:
        others = 2 * groups[:, 2::2] + groups[:, 3::2]
    else:
        others = np.stack([2 * groups[:, 2] + 1, np.zeros(len(groups), int), 2 * groups[:, 3]], axis=1)
    return (QUARTER_TURNS[(common[:, None] + others @ CCK_PHASES) % 4] * CCK_SIGNS).ravel()
