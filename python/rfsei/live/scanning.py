"""From a radio's chunks to records."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from ..engine import Scanner
from ..radios import Chunk
from ..record import Record
from ..sensing.settings import DetectorSettings

BATCH = 64


def batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Records are delivered together to wake their reader less often, but not so many that the first grows old."""
    remaining = iter(records)
    while batch := list(islice(remaining, BATCH)):
        yield batch


class LiveScan:
    """Ends every signal at a retune, a gap or a change of rate. It hurries whenever `is_behind` says so."""

    def __init__(
        self, scanner: Scanner, settings: DetectorSettings, is_behind: Callable[[], bool] = lambda: False
    ) -> None:
        self.scanner = scanner
        self.settings = settings
        self._is_behind = is_behind
        self._is_open = False

    def take(self, chunk: Chunk | None) -> Iterator[Record]:
        """Yield the records that are ready, which some may be even with no chunk."""
        self.scanner.hurried = self._is_behind()
        if chunk is not None and chunk.starts_segment:
            yield from self.finish()
        if not chunk:
            yield from self.scanner.poll()
            return
        if not self._is_open:
            self._is_open = True
            self.settings = replace(self.settings, sample_rate=chunk.sample_rate)
            self.scanner.start_segment(chunk.tuning, self.settings)
        yield from self.scanner.push(chunk.samples)

    def finish(self) -> Iterator[Record]:
        if self._is_open:
            self._is_open = False
            yield from self.scanner.end_segment()
