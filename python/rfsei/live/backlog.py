"""The bounded queue between a radio and whatever cannot always keep up with it."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..radios import Chunk

# It is full at any of these.
LONGEST_S = 2.0
MOST_BYTES = 1 << 29  # a second at 61.44 MS/s, which outlasts the first look at a busy band
MOST_CHUNKS = 1 << 15

HURRY_ABOVE, RELAX_BELOW = 0.5, 0.1  # shares of that
IDLE_S = 0.01


@dataclass
class SampleCounts:
    """Per channel. Once the stream has ended, `processed` and `dropped` add up to `received`."""

    received: int = 0
    processed: int = 0
    dropped: int = 0
    drops: int = 0  # the runs that the dropped samples make
    lost: int = 0  # before they reached us, as far as the source can tell
    gaps: int = 0  # the places where they were, with those of unknown length

    def summary(self) -> str:
        return (
            f"received {self.received:,} samples: processed {self.processed:,}, dropped {self.dropped:,} in "
            f"{self.drops:,} runs; the source lost {self.lost:,} more that it could count, in {self.gaps:,} gaps"
        )


class Backlog:
    """One thread puts chunks, and another iterates over them.

    When full, it drops until it is nearly empty. A gap cuts signals short and costs a check of every cell, so few
    long gaps leave more scanned than many short ones.
    """

    def __init__(self, counts: SampleCounts | None = None, warn: Callable[[str], None] = lambda text: None) -> None:
        self._warn = warn
        self.counts = counts or SampleCounts()
        self.is_filling = False
        self._chunks: deque[Chunk] = deque()
        self._load = 0.0
        self._is_dropping = self.is_closed = False
        self._changed = threading.Condition()

    def has_room(self, timeout_s: float) -> bool:
        """Wait until it is nearly empty. A source that does so before each chunk is never hurried or dropped."""
        with self._changed:
            return self._changed.wait_for(lambda: self._load < RELAX_BELOW, timeout_s)

    def put(self, chunk: Chunk) -> None:
        with self._changed:
            if self.is_closed:
                return
            self.counts.received += len(chunk)
            self.counts.lost += chunk.lost or 0
            self.counts.gaps += chunk.lost != 0
            if self._load >= (RELAX_BELOW if self._is_dropping else 1):
                self._drop(chunk)
                return
            self._chunks.append(replace(chunk, starts_segment=True) if self._is_dropping else chunk)
            self._load += _share(chunk)
            self._is_dropping = False
            self.is_filling |= self._load > HURRY_ABOVE
            self._changed.notify_all()

    def close(self) -> None:
        """Take no more. The iterator ends after the chunks that are here."""
        with self._changed:
            self.is_closed = True
            self._changed.notify_all()

    def reopen(self) -> None:
        self.is_closed = False

    def __iter__(self) -> Iterator[Chunk | None]:
        """Yield each chunk, and None now and then while there is none."""
        while not self.is_closed or self._chunks:
            yield self._take()

    def _drop(self, chunk: Chunk) -> None:
        self.counts.dropped += len(chunk)
        if not self._is_dropping:
            self._is_dropping = True
            self.counts.drops += 1
            if self.counts.drops.bit_count() == 1:  # a month of them does not flood the log
                self._warn(f"cannot keep up, and is dropping samples (run {self.counts.drops}). Lower the sample rate.")

    def _take(self) -> Chunk | None:
        with self._changed:
            if not self._chunks and not self.is_closed:
                self._changed.wait(IDLE_S)
            if not self._chunks:
                return None
            chunk = self._chunks.popleft()
            self._load = self._load - _share(chunk) if self._chunks else 0.0
            self.is_filling &= self._load >= RELAX_BELOW
            self.counts.processed += len(chunk)
            self._changed.notify_all()
            return chunk


def _share(chunk: Chunk) -> float:
    return max(len(chunk) / chunk.sample_rate / LONGEST_S, chunk.samples.nbytes / MOST_BYTES, 1 / MOST_CHUNKS)
