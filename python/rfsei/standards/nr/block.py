"""From a sighting of a PSS to one block's identity and soft bits, and from its decoded bits to its removal."""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Bits, Floats
from ...dsp.levels import mean_power
from ...native import kernels
from . import ssb
from .band import Band, Sighting

# Chance passes a threshold of a score with at most exp(-threshold).
SSS_THRESHOLD = 9.0
PILOT_THRESHOLD = 7.0
REPEAT_THRESHOLD = 3.0  # for both, where the sequences are already known


@dataclass(frozen=True, eq=False)
class Block:
    body: float  # the sample at which its first prefix ends
    frequency_hz: float
    pci: int
    pilot_sequence: int
    score: float  # of its SSS and pilots together
    soft: Floats  # the PBCH's bits, still scrambled


class Measurement(NamedTuple):
    frequency_hz: float
    power: float  # per element
    noise: float


def synchronise(band: Band, sighting: Sighting, like: Block | None = None) -> Block | None:
    """Return the block at a sighting, if its SSS and pilots match any cell's, or those of the block given."""
    sector, threshold = sighting.sector, REPEAT_THRESHOLD if like else SSS_THRESHOLD
    sequences = ssb.sss(sector)[like.pci // ssb.SECTORS] if like else _sss_columns(sector)
    received = band.block_at(sighting.body, sighting.frequency_hz)
    group, sss_score, delay, error = kernels.match_sss(
        received, ssb.pss(sector), sequences, threshold, band.prefix_share
    )
    if not sss_score >= threshold:
        return None

    pci = like.pci if like else ssb.SECTORS * group + sector
    body = sighting.body + delay * band.numerology.fft_size
    frequency_hz = like.frequency_hz if like else sighting.frequency_hz + error * band.numerology.spacing_hz
    pilots = ssb.pilots(pci)[like.pilot_sequence] if like else ssb.pilots(pci)
    received = band.block_at(body, frequency_hz)
    sequence, pilot_score, equalised = kernels.match_pilots(received, ssb.compose(pci), pilots, ssb.pilot_places(pci))
    if not pilot_score >= (REPEAT_THRESHOLD if like else PILOT_THRESHOLD - math.log(band.share)):
        return None
    soft = equalised.take(ssb.pbch_places(pci)).view(np.float32)
    return Block(body, frequency_hz, pci, like.pilot_sequence if like else sequence, sss_score + pilot_score, soft)


def cancel(band: Band, block: Block, pbch: Bits) -> Measurement:
    """Measure a block whose bits are known, and take it out of the band."""
    sent = ssb.compose(block.pci, block.pilot_sequence, pbch)
    _, error = kernels.fit_block(band.block_at(block.body, block.frequency_hz), sent, ssb.PSS_GAINS, band.prefix_share)
    frequency_hz = block.frequency_hz + error * band.numerology.spacing_hz
    received = band.block_at(block.body, frequency_hz)
    fitted, _ = kernels.fit_block(received, sent, ssb.PSS_GAINS, band.prefix_share)
    band.subtract(fitted, block.body, frequency_hz)
    filled = np.s_[1::2]  # the symbols that are all PBCH
    return Measurement(frequency_hz, mean_power(fitted[filled]), mean_power((received - fitted)[filled]))


@cache
def _sss_columns(sector: int) -> Floats:
    return ssb.sss(sector).T.copy()
