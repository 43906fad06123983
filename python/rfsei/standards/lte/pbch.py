"""Read a cell's MIB, given its sync signals."""

from functools import lru_cache
from typing import Any, NamedTuple

from ...arrays import Integers, Samples
from ...native import kernels
from ..base import Evidence, Stage
from ..cellular.broadcast import Message
from ..cellular.receiver import Layout, Receiver
from ..cellular.timing import SUBFRAMES, Timing
from . import mib
from .cell import CENTRE, Cell
from .sync import PATH_DELAYS, SEARCHED, Sync

LIKELIEST_PORTS = (2, 1, 4)


class Reading(NamedTuple):
    cell: Cell
    timing: Timing
    receiver: Receiver
    message: Message
    frames: int
    ports: int
    n_rb: int

    @property
    def evidence(self) -> Evidence:
        return mib.evidence(self.cell, self.n_rb, self.ports, self.message.number)

    def cancel(self) -> None:
        """Take the cell's pilots and PBCH out of the carrier."""
        sent = mib.PBCH[self.cell.extended].blocks_from(self.message, self.frames, self.cell.pci, self.ports)
        self.receiver.cancel(sent, self.ports)


def read_pbch(carrier: Samples, sync: Sync, share: float = 1.0) -> Reading | Stage:
    cell, layout = sync.cell, _layout(sync.cell)
    subframes = sync.timing.subframes_in_view(len(carrier), cell.pilot_subframes, layout.broadcast_symbols)
    if all(subframes % SUBFRAMES):
        return Stage.CUT_SHORT
    timing = _track(carrier, sync, subframes)
    receiver = Receiver(carrier, layout, timing, subframes)
    for ports in LIKELIEST_PORTS:
        symbols = receiver.equalise(ports)
        message = mib.PBCH[cell.extended].decode(symbols, cell.pci, ports, share)
        if message and (n_rb := mib.bandwidth(message.payload)):
            return Reading(cell, timing, receiver, message, len(symbols), ports, n_rb)
    return Stage.BAD_CRC


def _track(carrier: Samples, sync: Sync, subframes: Integers) -> Timing:
    """Refine the timing by the pilots: the delay, the clock's drift and the frequency."""
    timing, (symbols, ports) = sync.timing, _tracked_pilots(sync.cell)
    pivot = min(len(carrier), SEARCHED) / 2  # where the sync search's timing holds
    times = (timing.bodies(subframes, symbols) - pivot).tolist()
    grid = timing.read(carrier, subframes, symbols, CENTRE)
    delay, drift, frequency_hz = kernels.track_pilots(ports, grid, subframes.tolist(), times)
    return timing.corrected(delay + drift * (timing.origin - pivot), frequency_hz, drift)


@lru_cache(maxsize=64)
def _tracked_pilots(cell: Cell) -> tuple[Integers, list[Any]]:
    """The first two ports have theirs in the same symbols."""
    symbols = cell.pilots(0).symbols
    return symbols, [cell.pilots(port).among(symbols, len(CENTRE)) for port in range(2)]


@lru_cache(maxsize=64)
def _layout(cell: Cell) -> Layout:
    return Layout(CENTRE, [cell.pilots(port) for port in range(max(mib.PORTS))], cell.pbch_elements, PATH_DELAYS)
