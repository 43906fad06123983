"""What a waterfall shows: the latest spectra, and the records among them, in bounded memory."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Samples
from ..record import UNKNOWN, Record

ROWS, BINS = 400, 1024
FRAMES_PER_ROW = 8  # spread over the row's time, so that the cost does not grow with the rate
MOST_RECORDS = 4000


@dataclass(frozen=True)
class View:
    levels_db: Floats  # rows from the oldest, by bins from the lowest
    start: int  # the positions in the stream that it spans
    stop: int
    sample_rate: float
    frequency_hz: float | None
    boxes: list[tuple[Record, int]]  # each with the position where it ends


class Waterfall:
    """One thread gives it samples and records, and another asks for the view.

    It has no lock: on Ctrl-C, Companion's handler may interrupt `view` and wait for the other thread to end.
    """

    def __init__(self) -> None:
        self.shows_unknown = True
        self.changes = 0  # tells a view whether it is stale
        self._window = (np.hanning(BINS) / np.hanning(BINS).sum()).astype(np.float32)
        self._closed: deque[Record] = deque(maxlen=MOST_RECORDS)
        self._open: dict[int, Record] = {}
        self._layout: tuple[float, float | None, int] = 1.0, None, 1
        self._powers = np.zeros((ROWS, BINS), np.float32)
        self._tail: Samples = np.zeros(BINS, np.complex64)
        self._origin, self._count, self._newest_row = 0, 0, -1

    def tune(self, position: int, sample_rate: float, frequency_hz: float | None, span_s: float) -> None:
        """Start afresh if the axes change."""
        layout = sample_rate, frequency_hz, max(round(span_s * sample_rate / ROWS), 1)
        if layout != self._layout:
            self._layout = layout
            self._clear(position)

    def push(self, samples: Samples) -> None:
        self.changes += 1
        row_samples = self._layout[2]
        per_row = min(FRAMES_PER_ROW, math.ceil(row_samples / BINS))
        first, self._count = self._count, self._count + len(samples)
        # Frame n ends with the sample that ends the n-th equal part of a row.
        frames = np.arange(first * per_row // row_samples, self._count * per_row // row_samples)[-ROWS * per_row :]
        ends = -(-(frames + 1) * row_samples // per_row) - first
        head = np.concatenate([self._tail, samples[:BINS]])
        self._tail = np.concatenate([self._tail, samples[-BINS:]])[-BINS:]
        if len(frames):
            taken = [samples[end - BINS : end] if end >= BINS else head[end : end + BINS] for end in ends]
            self._enter(np.nan_to_num(taken), (frames // per_row).tolist())

    def add(self, record: Record) -> None:
        self.changes += 1
        self._open.pop(record.signal_id, None)
        if record.label == UNKNOWN and not self.shows_unknown:
            return
        if record.state == "closed":
            self._closed.append(record)
        elif len(self._open) < MOST_RECORDS:
            self._open[record.signal_id] = record

    def view(self) -> View:
        sample_rate, frequency_hz, row_samples = self._layout
        rows = self._newest_row + 1
        stop = self._origin + rows * row_samples
        start = stop - ROWS * row_samples
        powers = np.roll(self._powers, -rows, 0)
        boxes = [(record, record.sample_start + record.sample_count) for record in list(self._closed)]
        boxes += [(record, stop) for record in list(self._open.values())]
        shown = [box for box in boxes if box[1] > max(start, self._origin)]
        return View(10 * np.log10(np.fft.fftshift(powers, 1) + 1e-30), start, stop, sample_rate, frequency_hz, shown)

    def _clear(self, position: int) -> None:
        self._powers[:] = self._tail[:] = 0
        self._origin, self._count, self._newest_row = position, 0, -1

    def _enter(self, frames: Samples, rows: list[int]) -> None:
        """A row holds each bin's peak, so that a packet shorter than a row still shows."""
        powers = np.abs(np.fft.fft(frames * self._window)) ** 2
        for power, row in zip(powers, rows, strict=True):
            held = self._powers[row % ROWS]
            np.maximum(power, held if row == self._newest_row else 0, out=held)
            self._newest_row = row
