"""Spatial covariances in cells of time and frequency, and in tiles of many shapes made of those cells."""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ...arrays import Floats, Integers, Samples
from ...native import kernels

SIZES = (16, 512)  # of the transform
WIDE = 4  # bins in a cell
OVERLAP = 2  # frames overlap, so that only one in this many values is an independent snapshot
# How many parts each set of tiles cuts the time and the band into. A signal is seen best in a tile of its own shape.
TILINGS = ((1, 1), (1, 4), (1, 16), (1, 128), (4, 1), (4, 4), (8, 16), (16, 1), (128, 1))
SPOTS = ((2, 4), (6, 4), (16, 4), (2, 32))  # rows and columns; the loudest place of each shape is a tile too
SPOT_SHARE = 1 / 16  # of the rows, at most
TILE_ROWS = 128
LEAST_SNAPSHOTS = 32  # for each antenna, in a tile


class Grid:
    """The cells of a band, in cycles per sample, of `samples` with one row per antenna."""

    def __init__(self, samples: Samples, band: tuple[float, float] = (-0.5, 0.5)) -> None:
        self.samples = samples
        self.antennas, count = samples.shape
        size = int(np.clip(1 << max(count.bit_length() - 2, 0) // 2, *SIZES))
        tall = OVERLAP * self.antennas
        self._shape = size, tall, WIDE
        self.row_samples = tall * size // OVERLAP
        self.column_width = WIDE / size  # in cycles per sample
        total = size // WIDE
        first = min(max(math.floor((band[0] + 0.5) * total), 0), total - 1)
        self._margins = first, total - min(max(math.ceil((band[1] + 0.5) * total), first + 1), total)
        sums = kernels.cell_covariances(samples, *self._shape)
        self.sums: Samples = sums[:, first : total - self._margins[1]]  # [row, column, antenna, antenna]
        self.rows, self.columns = self.sums.shape[:2]
        edges = np.clip(self.first_sample(np.arange(self.rows + 1)), 0, count)
        self.terms: Floats = np.diff(edges) * OVERLAP * self.column_width  # summed in one cell of each row

    def first_sample(self, rows: Integers) -> Integers:
        return rows * self.row_samples - self._shape[0] // 4

    def lower_edge(self, column: int) -> float:
        """In cycles per sample."""
        return (column + self._margins[0]) * self.column_width - 0.5 - 0.5 / self._shape[0]

    def tiles(self) -> tuple[Samples, Floats]:
        """Return each tile's mean covariance and its number of snapshots. The first tile is the whole region."""
        step = math.ceil(self.rows / TILE_ROWS)
        starts, pooled = np.arange(0, self.rows, step), self.sums[::step].copy()
        for later in (self.sums[first::step] for first in range(1, step)):  # reduceat is several times as slow
            pooled[: len(later)] += later
        running = np.zeros((len(starts) + 1, self.columns + 1, self.antennas, self.antennas), complex)
        running[1:, 1:] = pooled
        running.cumsum(0, out=running).cumsum(1, out=running)
        terms = np.append(0, np.add.reduceat(self.terms, starts).cumsum())
        top, bottom, left, right = _tile_edges(len(starts), self.columns)
        counts = (terms[bottom] - terms[top]) * (right - left)
        usable = counts >= min(LEAST_SNAPSHOTS * OVERLAP * self.antennas, counts[0])
        top, bottom, left, right, counts = (values[usable] for values in (top, bottom, left, right, counts))
        sums = running[bottom, right] - running[bottom, left] - running[top, right] + running[top, left]
        for rows, columns in self._loudest_spots():
            sums = np.concatenate([sums, self.sums[rows, columns].sum((0, 1))[None]])
            counts = np.append(counts, self.terms[rows].sum() * (columns.stop - columns.start))
        return sums / counts[:, None, None], counts / OVERLAP

    def _loudest_spots(self) -> Iterator[tuple[slice, slice]]:
        """A faint, brief packet is lost in any tile of a fixed tiling."""
        shapes = [(tall, wide) for tall, wide in SPOTS if SPOT_SHARE * self.rows > tall and self.columns >= wide]
        if shapes:
            running = np.pad(np.einsum("rcaa->rc", self.sums.real).cumsum(0, dtype=float).cumsum(1), (1, 0))
        for tall, wide in shapes:
            strips = running[tall:] - running[:-tall]
            powers = strips[:, wide:] - strips[:, :-wide]
            row, column = divmod(int(powers.argmax()), powers.shape[1])
            yield slice(row, row + tall), slice(column, column + wide)

    def beams(self, choices: Integers, weights: Samples, first: int = 0, last: int | None = None) -> Samples:
        """Return a row of samples for each beam, which in each cell has the weights[choice, beam] of that cell.

        They run from the start of the row `first` to that of `last`, counted in whole `row_samples`.
        """
        samples = self.samples[:, first * self.row_samples : last and last * self.row_samples]
        everywhere = np.pad(choices[first : last and last + 1], ((0, 0), self._margins), "edge")
        beams: Samples = kernels.cell_beams(samples, *self._shape, everywhere, weights.conj())
        return beams


@lru_cache(maxsize=256)
def _tile_edges(rows: int, columns: int) -> Integers:
    def spans(length: int, parts: int) -> list[tuple[int, int]]:
        parts = min(parts, length)
        return list(itertools.pairwise(index * length // parts for index in range(parts + 1)))

    tiles = ((*time, *band) for tall, wide in TILINGS for time in spans(rows, tall) for band in spans(columns, wide))
    return np.array(list(dict.fromkeys(tiles))).T
