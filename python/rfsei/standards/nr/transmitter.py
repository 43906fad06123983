"""An NR downlink: bursts of SS/PBCH blocks, and control and data with their DM-RS at any load."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Samples
from ..base import Waveform
from ..cellular.ofdm import RB_SUBCARRIERS
from ..cellular.timing import FRAME_NUMBERS
from ..coding.qam import random_qam
from . import bch, ssb
from .carrier import PILOT_SYMBOLS, SLOT_SYMBOLS, Carrier, draw_carrier

# The first symbols of candidate blocks in a half frame, for the largest L_max (TS 38.213 4.1).
BLOCK_SYMBOLS = {
    "A": [first + 14 * n for n in range(4) for first in (2, 8)],
    "B": [first + 28 * n for n in range(2) for first in (4, 8, 16, 20)],
    "C": [first + 14 * n for n in range(4) for first in (2, 8)],
    "D": [first + 28 * n for n in range(19) if n % 5 != 4 for first in (4, 8, 16, 20)],
}
CASES = {15_000: "A", 30_000: "CB", 120_000: "D"}
SPACING_SHARES = {15_000: 0.45, 30_000: 0.5, 120_000: 0.05}
TDD_PATTERNS = ("DDDSU", "DDDDDDDSUU")
SENT_SYMBOLS = {"D": SLOT_SYMBOLS, "S": 10, "U": 0}
CONTROL_SYMBOLS = 2
CONTROL_GROUP = 6 * RB_SUBCARRIERS


@dataclass(frozen=True, kw_only=True)
class Cell:
    carrier: Carrier
    pci: int
    block_subcarrier: int = 0  # the block's lowest, counted from the carrier's
    case: str = "A"
    max_blocks: int = 8  # L_max
    beams: tuple[tuple[int, complex], ...] = ((0, 1),)  # each block's index, and its gain toward the receiver
    period_ms: int = 20
    half_frame: int = 0
    pss_gain: float = 1.0
    mib: int = 0
    load: float = 0.0  # the chance that a slot, and each part of it, is used
    slot_pattern: str = "D"
    control_symbols: int = CONTROL_SYMBOLS  # data still starts after CONTROL_SYMBOLS

    @property
    def block_offset_hz(self) -> float:
        return (self.block_subcarrier + (ssb.WIDTH - self.carrier.width) // 2) * self.carrier.spacing_hz


def transmit(rng: np.random.Generator, cell: Cell, duration_s: float, first_slot: int = 0) -> Waveform:
    """Send from a slot that is counted from frame 0. The power is 1 on average over the symbols that are in use."""
    carrier = cell.carrier
    slots = max(math.ceil(duration_s * 1000 * carrier.subframe_slots), 1)
    grid = np.zeros((slots, SLOT_SYMBOLS, carrier.width), np.complex64)
    for slot in np.flatnonzero(rng.uniform(size=slots) < cell.load).tolist():
        _fill_slot(rng, cell, first_slot + slot, grid[slot])
    symbols = grid.reshape(-1, carrier.width)
    _place_blocks(cell, symbols, SLOT_SYMBOLS * first_slot)
    powers = np.square(symbols.view(np.float32)).sum(1) / carrier.numerology.fft_size
    if powers.any():
        symbols /= np.sqrt(powers[powers > 0].mean())
    rate = carrier.numerology.rate
    samples = carrier.modulate(symbols, SLOT_SYMBOLS * first_slot)[: round(duration_s * rate)]
    return Waveform(
        samples, rate, float(carrier.width * carrier.spacing_hz), {"pci": cell.pci, "scs_hz": carrier.spacing_hz}
    )


def draw(rng: np.random.Generator, duration_s: float) -> Waveform:
    """Start at random, but so that a burst of blocks begins within the duration."""
    cell = draw_cell(rng)
    slots_per_ms = cell.carrier.subframe_slots
    burst_ms = cell.period_ms * int(rng.integers(1, 10 * FRAME_NUMBERS // cell.period_ms)) + 5 * cell.half_frame
    block_slot = burst_ms * slots_per_ms + BLOCK_SYMBOLS[cell.case][cell.beams[0][0]] // SLOT_SYMBOLS
    lead = rng.integers(max(int(min(1000 * duration_s, cell.period_ms) * slots_per_ms), 1))
    return transmit(rng, cell, duration_s, block_slot - int(lead))


def draw_cell(rng: np.random.Generator) -> Cell:
    spacing_hz = int(rng.choice(list(SPACING_SHARES), p=list(SPACING_SHARES.values())))
    carrier = draw_carrier(rng, spacing_hz)
    load = float(rng.choice([0, rng.uniform(0.03, 0.3), rng.uniform(0.3, 1), 1], p=[0.15, 0.25, 0.35, 0.25]))
    if load == 0:  # nothing shows how wide such a carrier is
        carrier = Carrier(spacing_hz, ssb.WIDTH // RB_SUBCARRIERS, carrier.frequency_hz)
    case = str(rng.choice(list(CASES[spacing_hz])))
    max_blocks = bch.FR2_BLOCKS if case == "D" else 8 if carrier.frequency_hz > 3e9 else 4
    indices = rng.permutation(max_blocks)[: rng.choice([1, max_blocks // 2, max_blocks])]
    gains = np.append(1, 10 ** rng.uniform(-1, 0, len(indices) - 1)) * np.exp(
        2j * np.pi * rng.uniform(size=len(indices))
    )
    return Cell(
        carrier=carrier,
        pci=int(rng.integers(ssb.SECTORS * ssb.GROUPS)),
        block_subcarrier=int(rng.integers(carrier.width - ssb.WIDTH + 1)),
        case=case,
        max_blocks=max_blocks,
        beams=tuple(zip(indices.tolist(), gains.tolist(), strict=True)),
        period_ms=int(rng.choice([5, 10, 20], p=[0.05, 0.15, 0.8])),
        half_frame=int(rng.uniform() < 0.2),
        pss_gain=float(rng.choice(ssb.PSS_GAINS)),
        mib=int(rng.integers(1 << bch.MIB_BITS - 1)),  # the first bit is 0 for a MIB
        load=load,
        slot_pattern="D" if spacing_hz == 15_000 else str(rng.choice(TDD_PATTERNS)),
        control_symbols=int(rng.integers(CONTROL_SYMBOLS)) + 1,
    )


def _fill_slot(rng: np.random.Generator, cell: Cell, slot: int, grid: Samples) -> None:
    """Send control channels, and data to up to three users."""
    carrier = cell.carrier
    end = SENT_SYMBOLS[cell.slot_pattern[slot % len(cell.slot_pattern)]]
    if not end:
        return
    groups = np.repeat(rng.uniform(size=carrier.width // CONTROL_GROUP) < max(cell.load, 0.3), CONTROL_GROUP)
    grid[: cell.control_symbols, : len(groups)] = random_qam(rng, 4, (cell.control_symbols, len(groups))) * groups
    pilot_symbols = np.array([symbol for symbol in PILOT_SYMBOLS[rng.integers(len(PILOT_SYMBOLS))] if symbol < end])
    pilots = carrier.pilots(slot, pilot_symbols, cell.pci)
    edges = RB_SUBCARRIERS * np.unique([0, *rng.integers(carrier.n_rb, size=rng.integers(3)), carrier.n_rb])
    for user, (low, high) in enumerate(rng.permutation(np.stack([edges[:-1], edges[1:]], 1))):
        if user == 0 or rng.uniform() < cell.load:
            order = int(rng.choice([4, 16, 64, 256]))
            grid[CONTROL_SYMBOLS:end, low:high] = random_qam(rng, order, (end - CONTROL_SYMBOLS, high - low))
            alone = rng.uniform() < 0.6  # no data shares their symbols, and they are 3 dB up (TS 38.214 4.1)
            grid[pilot_symbols, low:high] *= not alone
            grid[pilot_symbols, low:high:2] = pilots[:, low // 2 : high // 2] * (2**0.5 if alone else 1)


def _place_blocks(cell: Cell, symbols: Samples, first_symbol: int) -> None:
    half_frame_symbols = SLOT_SYMBOLS * cell.carrier.frame_slots // 2
    subcarriers = slice(cell.block_subcarrier, cell.block_subcarrier + ssb.WIDTH)
    for half in range(first_symbol // half_frame_symbols, (first_symbol + len(symbols)) // half_frame_symbols + 1):
        if 5 * (half - cell.half_frame) % cell.period_ms:
            continue
        for index, gain in cell.beams:
            row = half * half_frame_symbols + BLOCK_SYMBOLS[cell.case][index] - first_symbol
            if 0 <= row <= len(symbols) - ssb.SYMBOLS:
                symbols[row : row + ssb.SYMBOLS, subcarriers] = gain * _block(cell, index, *divmod(half, 2))


def _block(cell: Cell, index: int, sfn: int, half_frame: int) -> Samples:
    high_bits, low_bits = divmod(index, ssb.PILOT_SEQUENCES)
    bits = bch.encode(bch.Broadcast(sfn, half_frame, cell.mib, high_bits), cell.pci, cell.max_blocks)
    sequence = index + 4 * half_frame if cell.max_blocks == 4 else low_bits  # TS 38.211 7.4.1.4.1
    block = ssb.compose(cell.pci, sequence, bits ^ ssb.scrambling(cell.pci)[low_bits])
    block[ssb.PSS_SYMBOL] *= cell.pss_gain
    return block
