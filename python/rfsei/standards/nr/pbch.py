"""Decode a block's PBCH, alone or together with its repeats in other frames."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import Bits, Floats
from ..cellular.timing import FRAME_S
from ..coding.bits import to_signs
from . import bch, ssb
from .band import Band, Sighting
from .block import Block, synchronise

FR2_SPACING_HZ = 120_000
FARTHEST_REPEAT = 8  # frames; a MIB holds for 80 ms
SFN_GUESSES = range(16, 32)  # how the bits change between frames hangs on the frame number's last four
MOST_COMBINATIONS = 3


class Reading(NamedTuple):
    sfn: int
    ssb_index: int
    bits: Bits  # as sent


def read_pbch(band: Band, block: Block) -> Reading | None:
    if reading := _decode(band, block, {}):
        return reading
    repeats = _repeats(band, block)
    return _decode(band, block, repeats) if repeats else None


def _decode(band: Band, block: Block, repeats: dict[int, Floats]) -> Reading | None:
    for max_blocks in _burst_sizes(band, block):
        index = block.pilot_sequence % max_blocks
        cover = ssb.scrambling(block.pci)[index]
        own, *others = (soft * to_signs(cover) for soft in (block.soft, *repeats.values()))
        for soft in _combinations(own, dict(zip(repeats, others, strict=True)), block.pci, max_blocks):
            if broadcast := bch.decode(soft, block.pci, max_blocks):
                if max_blocks == bch.FR2_BLOCKS:
                    index += ssb.PILOT_SEQUENCES * broadcast.high_bits
                return Reading(broadcast.sfn, index, bch.encode(broadcast, block.pci, max_blocks) ^ cover)
    return None


def _burst_sizes(band: Band, block: Block) -> tuple[int, ...]:
    """Return the values of L_max that read this block differently. With four, pilots 4 to 7 mark the half frame."""
    if band.numerology.spacing_hz == FR2_SPACING_HZ:
        return (bch.FR2_BLOCKS,)
    return (8, 4) if block.pilot_sequence >= 4 else (8,)


def _repeats(band: Band, block: Block) -> dict[int, Floats]:
    """Return the soft bits of the same beam in other frames, by how many frames later they are."""
    repeats = {}
    for frames in range(-FARTHEST_REPEAT, FARTHEST_REPEAT + 1):
        body = block.body + frames * FRAME_S * band.numerology.rate
        if frames and 0 <= body < len(band.samples):
            repeat = synchronise(band, Sighting(body, block.frequency_hz, block.pci % ssb.SECTORS), like=block)
            if repeat:
                repeats[frames] = repeat.soft
    return repeats


def _combinations(own: Floats, repeats: dict[int, Floats], pci: int, max_blocks: int) -> Iterator[Floats]:
    """Yield the likeliest sums. The code is linear, so a guess at the frame number says which bits differ."""
    if not repeats:
        yield own
        return
    numbers = {sfn + frames for sfn in SFN_GUESSES for frames in (0, *repeats)}
    signs = {sfn: to_signs(bch.encode(bch.Broadcast(sfn), pci, max_blocks)) for sfn in numbers}
    sums = [sum(repeats.values(), own)]  # a signal generator loops one frame
    for sfn in SFN_GUESSES:
        sums.append(own + signs[sfn] * sum(soft * signs[sfn + frames] for frames, soft in repeats.items()))
    # Several guesses give the same sum, which this keeps once.
    by_energy = {float(np.square(bch.merge_repeats(soft)).sum()): soft for soft in sums}
    for energy in sorted(by_energy, reverse=True)[:MOST_COMBINATIONS]:
        yield by_energy[energy]
