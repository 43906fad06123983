"""One channel of a recording, read a part at a time."""

import math
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import starmap

import numpy as np

from ..arrays import Integers, Samples
from ..dsp.levels import mean_power
from ..dsp.packed import FULL_SCALE, MaybePacked
from .faults import about
from .layout import Layout
from .segments import Segment
from .source import Source
from .storage import FilePart

CHUNK_SAMPLES = 1 << 18


class _Tally:
    """Counts bad samples once each, by remembering the ranges that it has seen."""

    def __init__(self) -> None:
        self.count = 0
        self._edges: list[int] = []  # start, stop, start, stop...; reading in order keeps it at two
        self._lock = threading.Lock()

    def add(self, start: int, stop: int, bad: Integers) -> None:
        with self._lock:
            if len(bad):
                self.count += int(np.count_nonzero(np.searchsorted(self._edges, bad, side="right") % 2 == 0))
            low, high = bisect_left(self._edges, start), bisect_right(self._edges, stop)
            self._edges[low:high] = [edge for edge, place in ((start, low), (stop, high)) if place % 2 == 0]


@dataclass(frozen=True, eq=False, kw_only=True)
class Recording:
    """Made by `open_recording`. Threads may share it, and it needs no closing."""

    path: str  # as given
    sample_rate: float
    segments: tuple[Segment, ...]
    channel: int  # among those interleaved in its data file
    source: Source = field(repr=False)
    layout: Layout = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    _not_finite: _Tally = field(default_factory=_Tally, repr=False)

    @property
    def sample_count(self) -> int:
        return self.segments[-1].sample_start + self.segments[-1].sample_count

    @property
    def channels(self) -> int:
        return 1

    @property
    def is_real(self) -> bool:
        """Whether Q is always 0, which makes the negative frequencies a mirror of the positive ones."""
        return not self.layout.format.is_complex

    def read(self, start: int, count: int) -> Samples:
        """A new complex64 array, which is shorter than `count` where the recording ends first."""
        return self._read(start, count, self.channel)

    def read_into(self, start: int, out: Samples) -> int:
        """As `read` of one channel, but into a contiguous complex64 array. Return how many samples there were."""
        return len(self._read(start, len(out), self.channel, out))

    def _read(self, start: int, count: int, channel: int | None, out: Samples | None = None) -> Samples:
        if start < 0 or count < 0:
            raise ValueError(f"start and count must not be negative, but are {start} and {count}")
        start, count = int(start), int(max(0, min(count, self.sample_count - start)))
        with about(self.path):
            samples = self._decode(start, count, channel, None if out is None else out[:count])
        if self.layout.format.is_float and count:
            is_clean = math.isfinite(mean_power(samples))  # far quicker than a test of each
            bad = np.empty(0, np.intp) if is_clean else np.flatnonzero(~np.isfinite(samples))
            samples.flat[bad] = 0
            self._not_finite.add(start, start + count, start + bad // (samples.size // count))
        return samples

    def _decode(self, start: int, count: int, channel: int | None, out: Samples | None) -> Samples:
        """What wide radios record goes from the file to its place in one step."""
        data, kind, position = self.layout.data, self.layout.format, self.layout.position(start, count)
        is_plain = self.layout.channels == 1 and channel is not None and kind.is_complex
        if is_plain and isinstance(data, FilePart) and position is not None:
            if kind.component == np.int16:
                out = np.empty(count, np.complex64) if out is None else out
                data.read_shorts_into(position, out.view(np.float32), kind.full_scale)
                return out
            if kind.component == np.float32 and out is not None:
                data.read_into(position, out.view(np.uint8))
                return out
        samples = self.layout.read(start, count, channel)
        if out is not None:
            out[:] = samples
        return samples if out is None else out

    def chunks(self, segment: Segment, size: int = CHUNK_SAMPLES) -> Iterator[Samples]:
        return starmap(self.read, _parts(segment, size))

    def packed_chunks(self, segment: Segment, size: int = CHUNK_SAMPLES) -> Iterator[MaybePacked]:
        """As `chunks`, but one channel of 16-bit samples is left packed, which is how a Sensor takes it fastest."""
        kind = self.layout.format
        is_single = self.channels == self.layout.channels == 1
        is_packed = is_single and kind.is_complex and kind.component == np.int16 and kind.full_scale == FULL_SCALE
        return starmap(self._read_packed if is_packed else self.read, _parts(segment, size))

    def _read_packed(self, start: int, count: int) -> MaybePacked:
        with about(self.path):
            return self.layout.frames(start, start + count).view(np.int16).reshape(-1, 2)

    def warnings(self) -> list[str]:
        """What was wrong but could be read past, so far. Each begins with the path."""
        notes = list(self.notes)
        if count := self._not_finite.count:
            notes.append(f"{count} NaN or infinite {'sample was' if count == 1 else 'samples were'} read as 0")
        return [f"{self.path}: {note}" for note in notes]


def _parts(segment: Segment, size: int) -> Iterator[tuple[int, int]]:
    """Return the start and count of each chunk."""
    if size < 1:
        raise ValueError(f"size must be at least 1, but is {size}")
    stop = segment.sample_start + segment.sample_count
    return ((start, min(size, stop - start)) for start in range(segment.sample_start, stop, size))
