"""The whole path from samples to records, which `rfsei scan`, `rfsei live` and the scanner block all drive."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from .arrays import Samples
from .classify.hybrid import Analyser, Analysis
from .classify.ledger import Ledger
from .record import Record
from .sensing.sensor import Sensor
from .sensing.tuning import Tuning
from .signal import Signal

WORKERS = 2

# Returns the record with its emitter, given the signal that it was found in.
Identify = Callable[[Record, Signal], Record]


class Scanner:
    """Signals are analysed on worker threads but entered in order, so the records depend on the samples alone."""

    def __init__(self, sensor: Sensor, analyser: Analyser | None = None, identify: Identify | None = None) -> None:
        self.sensor = sensor
        self._identify = identify
        self._analyser = analyser or Analyser()
        self._ledger = Ledger()
        self._workers = ThreadPoolExecutor(WORKERS, "rfsei")
        self._pending: deque[Future[Analysis]] = deque()

    def start_segment(self, tuning: Tuning) -> None:
        self.sensor.start_segment(tuning)

    def push(self, samples: Samples) -> Iterator[Record]:
        """Scan the samples as the iterator is run, and yield the records that are ready."""
        while len(samples):
            samples = samples[self.sensor.push(samples) :]
            yield from self._advance()

    def end_segment(self) -> Iterator[Record]:
        """Yield every record that is still to come."""
        self.sensor.end_segment()
        yield from self._advance()
        while self._pending:
            yield from self._enter_next()

    def _advance(self) -> Iterator[Record]:
        while True:
            while self._pending and self._pending[0].done():
                yield from self._enter_next()
            for signal in self.sensor.signals():
                self._pending.append(self._workers.submit(self._analyser.analyse, signal))
            if not self.sensor.waiting:
                return
            yield from self._enter_next()

    def _enter_next(self) -> list[Record]:
        analysis = self._pending.popleft().result()
        records, receipt = self._ledger.enter(analysis)
        self.sensor.acknowledge(receipt)
        return [self._identify(record, analysis.signal) for record in records] if self._identify else records
