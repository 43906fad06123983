"""The recent samples of every antenna, with each channel's DC offset, level and health."""

import numpy as np

from ...arrays import Floats, Integers, Mask, Samples
from ...dsp.levels import LARGEST_SAMPLE, mean_power, without_corrupt
from ...dsp.resample import resample
from ...native import kernels
from ...signal import Signal
from ..history import History
from ..settings import DetectorSettings
from .grid import Grid

LEVEL_SAMPLES = 1 << 18
LEVEL_BAND = 0.8  # receivers' filters differ most near the band's edges
FIRST_LOOK = 4096
PIECE = 1 << 13  # frames, which stay in the cache
DEAD = 1e-3  # of the median channel's power
SAME, OWN = 1e-8, 1e-5  # of a channel's power that another leaves unexplained: by rounding, and by a receiver's noise


class Channels:
    def __init__(self, count: int, settings: DetectorSettings) -> None:
        self._count, self._rate = count, settings.sample_rate
        depth = (2 * settings.epoch_samples + 16 * settings.fft_size) * count
        self._history, self._scratch = History(depth), np.empty(depth, np.complex64)  # fresh pages are slow
        self.live: Integers = np.arange(count)
        self.copies: dict[int, int] = {}  # the channel that each one repeats; they are not live
        self.scales: Floats = np.ones(count)  # that give the live channels equal noise
        self._dc: Samples = np.zeros(count, np.complex64)

    def restart(self, position: int) -> None:
        self._history.restart(position * self._count)

    def append(self, samples: Samples) -> None:
        while len(samples):
            place = self._history.extend(samples.size).reshape(-1, self._count)
            place[:], samples = samples[: len(place)], samples[len(place) :]

    def measure(self) -> None:
        """Take the offsets and levels from the latest samples."""
        stop, count = self._history.stop // self._count, self._count
        start = max(stop - LEVEL_SAMPLES, self._history.start // count)
        rows = self._rows(start, stop, np.arange(count), np.zeros(count, complex), np.ones(count))
        self._dc = rows.mean(1)
        rows -= self._dc[:, None]
        live = np.flatnonzero(are_live(np.array(list(map(mean_power, rows)))))
        self.copies = {int(live[copy]): int(live[first]) for copy, first in copies(rows[live, -FIRST_LOOK:]).items()}
        self.live = np.setdiff1d(live, list(self.copies))
        self.scales = noise_levels(Grid(rows[self.live], (-LEVEL_BAND / 2, LEVEL_BAND / 2))) ** -0.5

    def cut(self, region: Signal) -> tuple[Samples, float]:
        """Return a row for each live channel, with equal noise in all, and the offset of their 0 Hz.

        The rows are at the region's rate, and last until the next cut.
        """
        rows = self._rows(region.excerpt_start, region.excerpt_stop, self.live, self._dc[self.live], self.scales)
        if region.sample_rate == self._rate:
            return rows, 0.0
        return np.stack(
            [resample(row, self._rate, region.sample_rate, region.offset_hz) for row in rows]
        ), region.offset_hz

    def _rows(self, start: int, stop: int, channels: Integers, offsets: Samples, scales: Floats) -> Samples:
        rows = self._scratch[: len(channels) * (stop - start)].reshape(len(channels), -1)
        for first in range(start, stop, PIECE):  # the piece that spans the end of the ring is copied
            frames = self._history.read(first * self._count, min(first + PIECE, stop) * self._count)
            if not mean_power(frames) < LARGEST_SAMPLE**2:
                frames = without_corrupt(frames)
            kernels.antenna_rows(frames.reshape(-1, self._count), channels, offsets, scales, rows, first - start)
        return rows


def first_live(samples: Samples) -> int:
    """Return the first channel that is not dead at the start of some samples."""
    return int(are_live(without_corrupt(samples[:FIRST_LOOK]).var(0)).argmax())


def copies(rows: Samples) -> dict[int, int]:
    """Return the first row that each later one repeats. A copy makes the noise look like a source.

    One with another gain or phase counts only beside channels that differ, or a noiseless wave would be all copies.
    """
    rows = rows.astype(complex)
    products = rows @ rows.conj().T
    powers = np.diag(products).real
    unexplained = 1 - np.abs(products) ** 2 / np.maximum(np.outer(powers, powers), 1e-300)
    is_equal = (powers[:, None] + powers - 2 * products.real) < SAME * powers
    is_copy = np.tril(is_equal | ((unexplained < SAME) & (unexplained.max() > OWN)), -1)
    return {row: int(firsts.argmax()) for row, firsts in enumerate(is_copy) if firsts.any()}


def noise_levels(grid: Grid) -> Floats:
    """Return each channel's power in the quieter half of the cells, relative to the others'."""
    powers = np.einsum("rcaa->rca", grid.sums).real.reshape(-1, grid.antennas).astype(float)
    powers = powers[powers.min(1) > 0]
    if not len(powers):
        return np.ones(grid.antennas)
    loudness = np.log(powers).sum(1)  # a channel's gain does not change which cells these are
    levels = np.log(powers[loudness <= np.median(loudness)].mean(0))
    relative: Floats = np.exp(levels - levels.mean())
    return relative


def are_live(powers: Floats) -> Mask:
    live: Mask = powers >= DEAD * np.sort(powers)[len(powers) // 2]
    return live & (powers > 0) if powers.any() else live
