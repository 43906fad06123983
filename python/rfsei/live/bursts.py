"""Keeping only the stretches of a stream that hold bursts."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..radios import Chunk
from ..record import Record
from ..sensing.settings import DetectorSettings

LONGEST_S, MOST_BYTES = 2.0, 1 << 28  # of the stream that is held back
MARGIN_S = 200e-6  # on each side, and a tenth of the burst, so that a later scan sees its edges and the noise


@dataclass
class Kept:
    chunk: Chunk  # it starts a segment unless it follows the last one kept
    records: list[Record] = field(default_factory=list)  # the bursts that end in it


class BurstSieve:
    """Holds the stream back until its records have come, then lets through what they cover."""

    def __init__(self, settings: DetectorSettings, channels: int = 1) -> None:
        self._margin = round(MARGIN_S * settings.sample_rate) + settings.fft_size
        affordable = min(round(LONGEST_S * settings.sample_rate), MOST_BYTES // (8 * channels))
        self._delay = max(affordable, 4 * settings.epoch_samples)
        self.too_long = 0  # signals whose start had gone when they ended
        self._held: deque[Chunk] = deque()
        self._released = 0
        self._kept_until: int | None = None
        self._wanted: list[Record] = []

    def hold(self, chunk: Chunk) -> None:
        self._held.append(chunk)

    def want(self, records: Iterable[Record]) -> None:
        for record in records:
            if record.sample_start < self._released:
                self.too_long += 1
            else:
                self._wanted.append(record)

    def release(self, everything: bool = False) -> Iterator[Kept]:
        while self._held and (everything or _stop(self._held[-1]) - _stop(self._held[0]) >= self._delay):
            yield from self._sift(self._held.popleft())
        if everything:  # the segment has ended, and a margin must not reach into the next
            self._wanted = []

    def _sift(self, chunk: Chunk) -> Iterator[Kept]:
        start, stop = chunk.tuning.position, _stop(chunk)
        self._released = stop
        if chunk.starts_segment:
            self._kept_until = None
        spans = [(*self._span(record), record) for record in self._wanted]
        self._wanted = [record for _, last, record in spans if last > stop]
        for first, last in _joined((max(first, start), min(last, stop)) for first, last, _ in spans):
            part = chunk.after(first - start)
            kept = Chunk(part.samples[: last - first], part.tuning, chunk.sample_rate, first != self._kept_until)
            self._kept_until = last
            yield Kept(
                kept, [record for *_, record in spans if first < record.sample_start + record.sample_count <= last]
            )

    def _span(self, record: Record) -> tuple[int, int]:
        margin = self._margin + record.sample_count // 10
        return record.sample_start - margin, record.sample_start + record.sample_count + margin


def _stop(chunk: Chunk) -> int:
    return chunk.tuning.position + len(chunk)


def _joined(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for first, last in sorted(span for span in spans if span[0] < span[1]):
        if joined and first <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], last)
        else:
            joined.append((first, last))
    return joined
