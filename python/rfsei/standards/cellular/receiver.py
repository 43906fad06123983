"""Equalise one cell's broadcast channel by its pilots, and cancel both so that weaker cells show."""

import numpy as np

from ...arrays import Integers, Samples
from ...native import kernels
from .diversity import precode
from .estimation import delay_filter
from .reference import Pilots
from .timing import Timing


class Layout:
    """Where one cell's pilots, by antenna port, and its broadcast channel's symbols and columns lie in a subframe.

    Paths are looked for at the `delays`, in symbols.
    """

    def __init__(
        self,
        subcarriers: Integers,
        ports: list[Pilots],
        broadcast: tuple[Integers, Integers],
        delays: tuple[float, ...],
    ) -> None:
        rows, columns = broadcast
        self.subcarriers = subcarriers
        self.broadcast_symbols = np.arange(rows[0], rows[-1] + 1)
        self.symbols = np.array(sorted({*rows.tolist()}.union(*(pilots.symbols.tolist() for pilots in ports))))
        self.kernel = kernels.CellLayout(
            [pilots.among(self.symbols, len(subcarriers)) for pilots in ports],
            [delay_filter(subcarriers[pilots.columns.ravel()], delays, subcarriers) for pilots in ports],
            (self.symbols.searchsorted(rows) * len(subcarriers) + columns).tolist(),
        )


class Receiver:
    """Reads subframes that hold every pilot. At least one must be a subframe 0.

    A rotation[frame, symbol] is one that was applied after the precoding.
    """

    def __init__(self, carrier: Samples, layout: Layout, timing: Timing, subframes: Integers) -> None:
        self._carrier, self._timing = carrier, timing
        self._elements = subframes, layout.symbols, layout.subcarriers
        self._kernel = kernels.CellReceiver(layout.kernel, timing.read(carrier, *self._elements), subframes.tolist())

    def equalise(self, ports: int, rotation: Samples | None = None) -> Samples:
        """Return the broadcast channel's symbols[frame, symbol], each weighted by its reliability."""
        return self._kernel.equalise(ports, rotation)

    def cancel(self, symbols: Samples, ports: int, rotation: Samples | None = None) -> None:
        """Take the pilots, and a broadcast channel that carries those symbols, out of the carrier's samples."""
        sent = precode(symbols, ports)
        grid = self._kernel.rebuild(sent if rotation is None else sent * rotation)
        self._timing.cancel(self._carrier, *self._elements, grid)
