"""Find the blocks of a quiet cell by their outline in a spectrogram: a narrow symbol, then three wide ones."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...native import kernels
from ..cellular.screening import best_places
from . import ssb
from .band import SEARCH_REACH, Band

BIN_HZ = 240_000

# A cell of the picture is 16 subcarriers wide and 0.47 of a symbol long.
CELL_SUBCARRIERS = 16
CELL_VALUES = 8
OVERHANG = 3  # cells by which a block may hang over the edge
THRESHOLD = 4.0  # deviations
APART_ROWS = 7  # within which two outlines overlap
REACH_ROWS = 3  # either way; even the weakest block that can be read is placed to within one


class Burst(NamedTuple):
    band: Band
    score: float
    span: tuple[float, float]  # the samples between which its PSS may start
    frequency_hz: float


class Spectrogram(NamedTuple):
    power: Floats  # [time, frequency], from the lowest frequency up
    frames: int  # transforms that each row sums


def spectrogram(band: Band) -> Spectrogram:
    """Its rows are as long as the cells of the band's spacing, so narrower spacings at that rate can share it."""
    frames = CELL_VALUES * BIN_HZ // (CELL_SUBCARRIERS * band.numerology.spacing_hz)
    return Spectrogram(kernels.frame_powers(band.samples, round(band.numerology.rate / BIN_HZ), frames), frames)


def find_bursts(band: Band, picture: Spectrogram) -> Iterator[Burst]:
    """Yield the places that look most like a block, best first, and each in every period before the next."""
    numerology = band.numerology
    cell_hz = CELL_SUBCARRIERS * numerology.spacing_hz
    row_samples = numerology.fft_size * CELL_VALUES / CELL_SUBCARRIERS
    period_rows = round(ssb.PERIOD_S * numerology.rate / row_samples)
    bins = round(cell_hz / BIN_HZ)
    frequencies_hz = (np.arange(picture.power.shape[1] // bins) + 0.5) * cell_hz - (numerology.rate + BIN_HZ) / 2
    near = np.flatnonzero(np.abs(frequencies_hz) < band.width_hz / 2 + OVERHANG * cell_hz)
    rows = CELL_VALUES // bins // picture.frames
    scores = kernels.outline_scores(picture.power, rows, bins, near[0], len(near), period_rows)
    centres_hz = frequencies_hz[near[kernels.OUTLINE_COLUMNS // 2 :]]
    for score, row, column in best_places(scores, THRESHOLD, APART_ROWS, SEARCH_REACH // CELL_SUBCARRIERS):
        for start in range(row, len(picture.power) // rows, period_rows):
            span = (start - REACH_ROWS) * row_samples, (start + REACH_ROWS) * row_samples
            yield Burst(band, score, span, float(centres_hz[column]))
