"""Prove every NB-IoT cell in an excerpt."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np

from ...arrays import Samples
from ..base import Stage
from ..cellular.carriers import Attempt, Carrier, CellSearch, ProvedCell
from ..cellular.receiver import Layout, Receiver
from ..cellular.timing import SUBFRAMES
from . import cell, mib
from .search import locate, screen
from .sync import CONVINCING, PATH_DELAYS, WORTH_DECODING, Sync, cancel_nsss, find_timings, identify


def _attempts(carrier: Carrier) -> Iterator[Attempt]:
    for timing in find_timings(carrier.samples):
        sync = identify(carrier.samples, timing, [int(known.evidence["pci"]) for known in carrier.proved])
        if sync and sync.score > WORTH_DECODING:
            yield Attempt(_prove(carrier.samples, sync, carrier.share), sync.score > CONVINCING)


def _prove(carrier: Samples, sync: Sync, share: float) -> ProvedCell | Stage:
    pci = sync.pci
    subframes = sync.timing.subframes_in_view(len(carrier), cell.PILOT_SUBFRAMES, cell.SYMBOLS)
    subframes = subframes[~sync.holds_nsss(subframes)]
    frames = sync.frame_numbers(subframes[subframes % SUBFRAMES == 0])
    if not len(frames):
        return Stage.CUT_SHORT
    receiver = Receiver(carrier, _layout(pci), sync.timing, subframes)
    blocks = mib.block_of_each(frames)
    firsts = blocks.searchsorted(range(blocks[-1] + 1))
    for rotation, ports in product((mib.rotation(pci, frames), None), reversed(cell.PORTS)):
        summed = np.add.reduceat(receiver.equalise(ports, rotation), firsts)
        if message := mib.NPBCH.decode(summed, pci, ports, share):
            power, noise = cancel_nsss(carrier, sync)
            receiver.cancel(mib.NPBCH.blocks_from(message, len(summed), pci, ports)[blocks], ports, rotation)
            evidence = mib.evidence(
                pci, ports, message.number * mib.REPEATS + int(frames[0]), mib.mode(message.payload)
            )
            return ProvedCell(evidence, sync.timing.frequency_hz, cell.BANDWIDTH_HZ, power, noise)
    return Stage.BAD_CRC


@lru_cache(maxsize=64)
def _layout(pci: int) -> Layout:
    pilots = [cell.narrowband_pilots(pci, port) for port in range(max(cell.PORTS))]
    return Layout(cell.SUBCARRIERS, pilots, cell.npbch_elements(pci), PATH_DELAYS)


SEARCH = CellSearch(
    cell.LABEL,
    cell.RATE,
    passband_hz=cell.BANDWIDTH_HZ,
    lowest_rate=cell.BANDWIDTH_HZ,
    narrowest_hz=90e3,
    shortest_s=6e-3,  # from the NPSS to the next NPBCH
    sync_reach_hz=110e3,
    most_misses=12,
    screen=screen,
    locate=locate,
    attempts=_attempts,
)
