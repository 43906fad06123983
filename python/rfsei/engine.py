"""The whole path from samples to records, which `rfsei scan`, `rfsei live` and the scanner block all drive."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

from .arrays import Samples
from .classify.hybrid import Analyser, Analysis
from .classify.ledger import Ledger
from .dsp.packed import MaybePacked
from .record import Record
from .sensing.cuts import Cut
from .sensing.sensor import Skipped
from .sensing.settings import DetectorSettings
from .sensing.tuning import Tuning
from .signal import Receipt, Signal

# Returns the record with its emitter, given the signal that it was found in.
Identify = Callable[[Record, Signal], Record]


class Sensing(Protocol):
    """What turns a stream into signals, from one antenna or several. `Sensor` describes each member."""

    @property
    def settings(self) -> DetectorSettings: ...
    @property
    def position(self) -> int: ...
    @property
    def lossless(self) -> bool: ...
    @property
    def waiting(self) -> bool: ...
    @property
    def awaited(self) -> frozenset[int]: ...
    @property
    def skipped(self) -> Skipped: ...
    @property
    def worst_clipping(self) -> float: ...

    hurried: bool
    keeps_unfiltered: bool

    def start_segment(self, tuning: Tuning, settings: DetectorSettings | None = None) -> None: ...
    def push(self, samples: Samples) -> int: ...
    def end_segment(self) -> None: ...
    def cuts(self) -> Iterator[Cut]: ...
    def acknowledge(self, receipt: Receipt) -> None: ...


@dataclass
class _Job:
    cut: Cut
    due: int  # the position by which it is entered, so that records lag the stream by an epoch at most
    analysed: Future[Analysis]


class Scanner:
    """Signals are analysed on a worker thread but entered in order, so the records depend on the samples alone.

    The caller's thread joins in whenever it would wait, which keeps two cores busy with fewer handovers than a second
    worker does. Routine excerpts are slow and can wait, so they have a thread of their own and hold up no packet.
    """

    def __init__(self, sensor: Sensing, analyser: Analyser | None = None, identify: Identify | None = None) -> None:
        self.sensor = sensor
        self._identify, sensor.keeps_unfiltered = identify, identify is not None
        self.analyser = analyser or Analyser()
        self._ledger = Ledger()
        self._worker = ThreadPoolExecutor(1, "rfsei")
        self._pending: deque[_Job] = deque()
        self._background = ThreadPoolExecutor(1, "rfsei-routine")
        self._routine: dict[int, Future[Analysis]] = {}

    @property
    def hurried(self) -> bool:
        """Set this while time is short, to skip routine excerpts and try only the CNN's two best standards."""
        return self.sensor.hurried

    @hurried.setter
    def hurried(self, hurried: bool) -> None:
        self.sensor.hurried = hurried

    @property
    def skipped(self) -> Skipped:
        return self.sensor.skipped

    def start_segment(self, tuning: Tuning, settings: DetectorSettings | None = None) -> None:
        self.sensor.start_segment(tuning, settings)
        self._ledger.start_segment()

    def close(self) -> None:
        """Give up on what is still in flight, and end the threads."""
        for threads in (self._worker, self._background):
            threads.shutdown(cancel_futures=True)

    def push(self, samples: MaybePacked) -> Iterator[Record]:
        """Scan the samples as the iterator is run, and yield the records that are ready."""
        while len(samples):
            samples = samples[self.sensor.push(samples) :]
            yield from self._advance()

    def poll(self) -> Iterator[Record]:
        """Yield the records that have become ready since the last samples were pushed."""
        while self._pending and self._pending[0].analysed.done():
            yield from self._enter(self._pending.popleft().analysed)

    def end_segment(self) -> Iterator[Record]:
        """Yield every record that is still to come."""
        self.sensor.end_segment()
        yield from self._advance()
        while self._pending:
            yield from self._enter(self._help_with_next())

    def _advance(self) -> Iterator[Record]:
        while True:
            yield from self.poll()
            due = self.sensor.position + self.sensor.settings.epoch_samples
            for cut in self.sensor.cuts():
                if cut.is_routine and self.sensor.lossless:
                    self._routine[cut.signal_id] = self._background.submit(self._analyse, cut)
                else:
                    self._pending.append(_Job(cut, due, self._worker.submit(self._analyse, cut)))
            is_late = self.sensor.lossless and self._pending and self._pending[0].due <= self.sensor.position
            if not self.sensor.waiting and not is_late:
                return
            # A routine excerpt is entered after all that was sent before it became due.
            awaited = (signal_id for signal_id in self._routine if signal_id in self.sensor.awaited)
            yield from self._enter(self._help_with_next() if self._pending else self._routine.pop(next(awaited)))

    def _help_with_next(self) -> Future[Analysis]:
        """Until the oldest signal is done, analyse those that the worker has not begun, from the other end."""
        for job in reversed(self._pending):
            if self._pending[0].analysed.done():
                break
            if job.analysed.cancel():
                job.analysed = Future()
                job.analysed.set_result(self._analyse(job.cut))
        return self._pending.popleft().analysed

    def _analyse(self, cut: Cut) -> Analysis:
        return self.analyser.analyse(cut())

    def _enter(self, analysed: Future[Analysis]) -> list[Record]:
        analysis = analysed.result()
        records, receipt = self._ledger.enter(analysis)
        self.sensor.acknowledge(receipt)
        return [self._identify(record, analysis.signal) for record in records] if self._identify else records
