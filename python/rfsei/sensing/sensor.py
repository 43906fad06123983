"""The stage that turns a stream into Signals: detector, tracker and isolation, with the return path."""

import itertools
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..dsp.packed import MaybePacked
from ..frozen import altered
from ..signal import Receipt, Signal
from .clipping import WorstClipping
from .cuts import Cut
from .history import History
from .isolation import Isolator
from .schedule import Request, Schedule, Wait
from .settings import DetectorSettings
from .spectrogram import Spectrogram
from .tuning import Tuning

IN_FLIGHT = 32


@dataclass
class Skipped:
    """What was left undone for want of time."""

    hurried: int = 0  # signals that were to get only the CNN's two best standards
    rechecks: int = 0  # routine excerpts that were not sent
    dropped: int = 0  # signals that were not sent


class Sensor:
    """Call `push`, then `signals`; while `waiting`, `acknowledge` a receipt and call `signals` again.

    `receipts` is how many receipts each signal will get. If it is 0, nothing is ever waited for. Otherwise a
    `lossless` sensor waits for them, so that its output depends on the samples alone; one that is not hurries, and
    then drops signals. Set `hurried` to skip routine excerpts, and to have the other signals analysed in haste.
    A caller that never calls `cuts` may clear `defers`, which saves an epoch of memory.
    """

    def __init__(
        self,
        settings: DetectorSettings,
        receipts: int = 1,
        lossless: bool = True,
        limit: int = IN_FLIGHT,
        defers: bool = True,
    ) -> None:
        self._limit = limit  # of signals in flight
        self._defers = defers
        self.receipts = receipts
        self.lossless = lossless
        self.hurried = False
        self.keeps_unfiltered = False  # a radio's fingerprint lies partly in the skirts that isolation takes off
        self.skipped = Skipped()
        self.awaited: frozenset[int] = frozenset()  # the signals that it is `waiting` for; if none, any burst will do
        self._routine: set[int] = set()  # in flight, but not waited for yet
        self._uncut: deque[tuple[int, Cut]] = deque()  # with the position at which each was made
        self._owed: Counter[int] = Counter()  # receipts, by signal
        self._gathered: dict[int, Receipt] = {}
        self._ids = itertools.count()
        self.settings = settings
        self._history = _history(settings, self._defers)
        self._clipping = WorstClipping()
        self._steps: Iterator[Cut | None] | None = None
        self._tuning = Tuning()
        self._begin(settings)

    @property
    def position(self) -> int:
        return self._history.stop

    @property
    def waiting(self) -> bool:
        return self._steps is not None

    @property
    def dropped(self) -> int:
        return self.skipped.dropped

    @property
    def in_flight(self) -> int:
        return len(self._owed)

    @property
    def worst_clipping(self) -> float:
        """The largest share of I and Q values that was clipped in any signal so far."""
        return self._clipping.share

    def start_segment(self, tuning: Tuning, settings: DetectorSettings | None = None) -> None:
        """Begin an unbroken run of samples at one frequency. The one before has ended, and is not `waiting`."""
        self._finish_cuts(before=self.position + 1)
        tracker, end = self._schedule.tracker, self._tuning.moved_to(self.position, self.settings.sample_rate)
        gap = end.gap_before(tuning, self.settings.sample_rate)
        if settings and settings != self.settings:
            self.settings, self._history = settings, _history(settings, self._defers)
        self._tuning = tuning
        self._history.restart(tuning.position)
        self._begin(self.settings)
        if gap is not None and not self._owed:
            self._schedule.tracker.resume(tracker, tuning.position - gap - end.position)

    def push(self, samples: MaybePacked) -> int:
        """Take samples, at most to the end of an epoch and none while `waiting`, and return how many."""
        count = 0 if self.waiting else min(len(samples), self._spectrogram.room)
        self._finish_cuts(before=self.position + count - self.settings.epoch_samples)
        place = self._history.extend(count)
        if count := len(place):
            self._spectrogram.push(samples[:count], place)
        if count and not self._spectrogram.room:
            self._steps = self._send_epoch(last=False)
        return count

    def end_segment(self) -> None:
        """End every signal here. The sensor must not be `waiting`."""
        start, stop = self._tuning.position, self.position
        if stop == start:
            return
        settings = self.settings.for_length(stop - start)
        if settings != self.settings:
            self._begin(settings)
            samples = self._history.read(start, stop)
            self._spectrogram.push(samples, np.empty_like(samples))
        self._spectrogram.finish(self._history.read(max(stop - settings.fft_size, start), stop))
        self._steps = self._send_epoch(last=True)

    def signals(self) -> Iterator[Signal]:
        """Yield the signals that can be sent now."""
        return (cut() for cut in self.cuts())

    def cuts(self) -> Iterator[Cut]:
        """As `signals`, for a caller that isolates them on other threads."""
        for cut in self._steps or ():
            if cut is None:
                return
            if self.receipts:
                self._owed[cut.signal_id] += self.receipts
            yield cut
        self._steps = None

    def acknowledge(self, receipt: Receipt) -> None:
        signal_id = receipt.signal_id
        if signal_id not in self._owed:
            return
        self._gathered[signal_id] = receipt.merged(self._gathered.get(signal_id))
        self._owed[signal_id] -= 1
        if not self._owed[signal_id]:
            del self._owed[signal_id]
            if signal_id not in self._routine:
                self._schedule.tracker.acknowledge(self._gathered.pop(signal_id))

    def _begin(self, settings: DetectorSettings) -> None:
        self._spectrogram = Spectrogram(settings, self._tuning.position)
        self._schedule = Schedule(settings, self._ids, self._tuning.is_live)
        self._isolator = Isolator(self._history, settings, self._clipping)

    def _send_epoch(self, last: bool) -> Iterator[Cut | None]:
        """Yield the epoch's signals, and None whenever nothing more can be sent until a receipt comes."""
        for step in self._schedule.requests(self._spectrogram.take(last), last):
            if isinstance(step, Wait):
                yield from self._wait(step.signal_ids)
                continue
            while self.lossless and self._load >= self._limit:
                yield None
            if request := self._affordable(step):
                yield self._cut(request)

    @property
    def _load(self) -> int:
        return len(self._owed.keys() - self._routine)

    def _wait(self, signal_ids: frozenset[int]) -> Iterator[None]:
        """A routine receipt takes effect only now, however early it came."""
        for signal_id in sorted(self._routine & signal_ids):
            self._routine.remove(signal_id)
            if signal_id in self._gathered and signal_id not in self._owed:
                self._schedule.tracker.acknowledge(self._gathered.pop(signal_id))
        self.awaited = signal_ids
        while self.lossless and not signal_ids.isdisjoint(self._owed):
            yield None
        self.awaited = frozenset()

    def _affordable(self, request: Request) -> Request | None:
        # The end of a track is never dropped: its record waits for it, and it holds no samples.
        if not request.excerpt or not (self.hurried or (not self.lossless and self._load >= self._limit // 2)):
            return request
        if request.look.deadline:
            self.skipped.rechecks += 1
            return None
        if self._load >= self._limit:
            self.skipped.dropped += 1
            self._schedule.tracker.excerpt_dropped(request.signal_id)
            return None
        self.skipped.hurried += 1
        return replace(request, hurried=True)

    def _cut(self, request: Request) -> Cut:
        offered, is_routine = range(self._history.start, self.position), request.look.deadline is not None
        isolate = partial(self._isolator.isolate, request, self._tuning, self._spectrogram.dc, offered)
        work = partial(self._with_unfiltered, isolate) if self.keeps_unfiltered and request.excerpt else isolate
        cut = Cut(request.signal_id, work, is_routine)
        if is_routine and self.receipts:
            self._routine.add(request.signal_id)
        self._uncut.append((self.position, cut))
        return cut

    def _with_unfiltered(self, isolate: Callable[[], Signal]) -> Signal:
        signal = isolate()
        return altered(signal, unfiltered=self._history.read(signal.excerpt_start, signal.excerpt_stop).copy())

    def _finish_cuts(self, before: int) -> None:
        """Isolate what nobody has yet, before its samples are overwritten."""
        while self._uncut and self._uncut[0][0] < before:
            self._uncut.popleft()[1]()


def _history(settings: DetectorSettings, defers: bool) -> History:
    return History(settings.epoch_samples * 3 // 2 + 16 * settings.fft_size, grace=settings.epoch_samples * defers)
