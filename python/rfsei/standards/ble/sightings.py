"""Where in an excerpt a packet may be: patches about one symbol rate wide that stand above both their flanks."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ...arrays import Floats
from ...dsp.fourier import fft, quick_length
from ..base import Excerpt, Finding

BIN_HZ = 250e3
CELL_S = 32e-6
FRAMES_PER_CELL = round(BIN_HZ * CELL_S)
SAMPLES_AT_ONCE = 1 << 15  # stay in the cache
# In symbol rates.
NARROW = 1.5  # an excerpt no wider holds one carrier
SLOWEST_WITH_FLANKS = 1.9
CORE = 0.3
FLANK = (0.65, 1.05)
DYNAMIC_RANGE = 1e-7
GAP = bytes(2)  # rows without contrast that end a patch
# No other packet fits in less beside one: the inter-frame space (part B, 4.1.1), and most of the shortest.
ROOM_S = 190e-6


@dataclass(frozen=True)
class Scale:
    cells: int  # averaged
    contrast: float  # of the core's density over the higher flank's


BRIEF = Scale(2, 2.6)
FAINT = Scale(16, 1.4)  # for LE Coded, which works below the noise


@dataclass(frozen=True)
class Sighting:
    offset_hz: float
    start_s: float
    stop_s: float
    slack_s: float = 0.0  # how far each end may lie outside the signal

    def is_explained_by(self, finding: Finding) -> bool:
        return (
            abs(finding.offset_hz - self.offset_hz) < finding.bandwidth_hz / 2
            and finding.start_s <= self.start_s + self.slack_s
            and finding.start_s + finding.duration_s >= self.stop_s - self.slack_s
        )


class Lookout:
    def __init__(self, excerpt: Excerpt) -> None:
        self._excerpt = excerpt
        self._bins = _bin_count(excerpt.sample_rate)
        self._bin_hz = excerpt.sample_rate / self._bins

    def sightings(self, symbol_rate: float, scale: Scale) -> Iterator[Sighting]:
        """Yield the places to look, clearest first. In a narrow excerpt there is one."""
        excerpt = self._excerpt
        has_flanks = excerpt.sample_rate >= SLOWEST_WITH_FLANKS * symbol_rate
        if has_flanks and excerpt.bandwidth_hz > NARROW * symbol_rate:
            yield from self._patches(symbol_rate, scale)
        elif scale is BRIEF:
            centre_hz = (
                cmath.phase(np.vdot(excerpt.samples[:-1], excerpt.samples[1:])) / (2 * math.pi) * excerpt.sample_rate
            )
            if has_flanks and abs(centre_hz) > excerpt.bandwidth_hz / 4:  # a neighbour has pulled it aside
                yield from self._patches(symbol_rate, scale)
            yield Sighting(centre_hz, 0.0, excerpt.duration_s, ROOM_S)

    def _patches(self, symbol_rate: float, scale: Scale) -> Iterator[Sighting]:
        power = _moving_sum(self._spectrogram, scale.cells)
        reach, near, far = (round(width * symbol_rate / BIN_HZ) for width in (CORE, *FLANK))
        core = _mean_at(power, -reach, reach)
        flank = _mean_at(power, near, far)
        floor = np.maximum(flank, np.roll(flank, near + far, 1)) + (DYNAMIC_RANGE * core.max() + 1e-30)
        cell_s = FRAMES_PER_CELL / self._bin_hz
        for rows, column in _ridges(core / floor, scale.contrast, near - 1):
            offset_hz = self._centroid_hz(power[rows].sum(0), column, near)
            start_s, stop_s = max(rows.start - 1, 0) * cell_s, (rows.stop + scale.cells) * cell_s
            if abs(offset_hz) < (self._excerpt.bandwidth_hz + symbol_rate) / 2:
                yield Sighting(offset_hz, start_s, min(stop_s, self._excerpt.duration_s), (scale.cells + 1.5) * cell_s)

    def _centroid_hz(self, spectrum: Floats, column: int, reach: int) -> float:
        around = np.arange(column - reach, column + reach + 1)
        excess = spectrum.take(around, mode="wrap")
        excess -= 0.99 * excess.min()
        return ((float(excess @ around / excess.sum()) / self._bins + 0.5) % 1 - 0.5) * self._excerpt.sample_rate

    @cached_property
    def _spectrogram(self) -> Floats:
        """Power by cell and bin. The last cell is filled up with silence."""
        samples, cell = self._excerpt.samples, FRAMES_PER_CELL * self._bins
        window = np.sin(np.pi * (np.arange(self._bins, dtype=np.float32) + 0.5) / self._bins)
        step = cell * math.ceil(SAMPLES_AT_ONCE / cell)
        parts = []
        for first in range(0, len(samples), step):
            part = samples[first : first + step]
            if len(part) % cell:
                part = np.concatenate([part, np.zeros(-len(part) % cell, np.complex64)])
            spectra = fft(part.reshape(-1, FRAMES_PER_CELL, self._bins) * window)
            halves = spectra.view(spectra.real.dtype)
            parts.append(np.einsum("cfb,cfb->cb", halves, halves))
        squares = np.concatenate(parts)
        return squares[:, ::2] + squares[:, 1::2]


def _bin_count(rate: float) -> int:
    """Return about one bin for each BIN_HZ. A count with a large prime factor would transform slowly."""
    count = max(round(rate / BIN_HZ), 1)
    return count if count < 32 else quick_length(round(0.97 * count))


def _moving_sum(power: Floats, cells: int) -> Floats:
    """Sum each run of rows whose count is a power of 2, or as long a run as there is."""
    summed = 1
    while summed < min(cells, len(power)):
        power, summed = power[summed:] + power[:-summed], 2 * summed
    return power


def _mean_at(power: Floats, first: int, last: int) -> Floats:
    """Average the bins that lie `first` to `last` above each bin, around the circle."""
    bins = power.shape[1]
    wrapped = power.take(np.arange(first, bins + last), 1, mode="wrap")
    return reduce(np.add, (wrapped[:, step : step + bins] for step in range(last - first + 1))) / (last - first + 1)


def _ridges(contrast: Floats, threshold: float, reach: int) -> Iterator[tuple[slice, int]]:
    """Yield the rows and the column of each peak's ridge, highest first. It may stray by `reach`, or skip a row."""
    is_high = contrast > threshold
    cells = np.flatnonzero(is_high)
    rows, columns = np.divmod(cells[np.argsort(-contrast.ravel()[cells])], contrast.shape[1])
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        if is_high[row, column]:
            around = np.arange(column - reach, column + reach + 1) % contrast.shape[1]
            ridge = GAP + is_high[:, around].any(1).tobytes() + GAP
            extent = slice(ridge.rfind(GAP, 0, row + len(GAP)), ridge.find(GAP, row + len(GAP)) - len(GAP))
            is_high[extent, around] = False
            yield extent, column
