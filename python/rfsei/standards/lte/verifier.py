"""Prove every LTE cell in an excerpt."""

from collections.abc import Iterator

from ...arrays import Samples
from ..base import Stage
from ..cellular.carriers import Attempt, Carrier, CellSearch, ProvedCell
from .cell import BLOCK_HZ, CENTRE_BLOCKS, LABEL, RATE
from .pbch import read_pbch
from .search import locate, screen
from .sync import CONVINCING, Sync, cancel_sync, find_cells


def _attempts(carrier: Carrier) -> Iterator[Attempt]:
    for sync in find_cells(carrier.samples, carrier.proved[0].frequency_hz if carrier.proved else 0.0):
        if any(cell.evidence["pci"] == sync.cell.pci for cell in carrier.proved):
            cancel_sync(carrier.samples, sync.cell, sync.timing)  # an echo
        else:
            yield Attempt(_prove(carrier.samples, sync, carrier.share), sync.score > CONVINCING)


def _prove(carrier: Samples, sync: Sync, share: float) -> ProvedCell | Stage:
    reading = read_pbch(carrier, sync, share)
    if isinstance(reading, Stage):
        return reading
    power, noise = cancel_sync(carrier, sync.cell, reading.timing)
    reading.cancel()
    return ProvedCell(reading.evidence, reading.timing.frequency_hz, reading.n_rb * BLOCK_HZ, power, noise)


SEARCH = CellSearch(
    LABEL,
    RATE,
    passband_hz=CENTRE_BLOCKS * BLOCK_HZ,
    lowest_rate=0.96e6,  # holds the sync signals
    narrowest_hz=0.4e6,
    shortest_s=1e-3,
    sync_reach_hz=0.75e6,
    most_misses=4,
    screen=screen,
    locate=locate,
    attempts=_attempts,
)
