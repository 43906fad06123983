"""The stream side of a block that publishes messages: large chunks, tags, overload, and a clean end."""

import threading
import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from ..arrays import Samples
from ..errors import require_range
from ..live.backlog import Backlog, SampleCounts
from ..radios.base import Chunk
from ..recordings.segments import MAX_FREQUENCY_HZ
from ..sensing.settings import EPOCH_S, RATES
from ..sensing.tuning import Tuning
from .block import PAUSE_S, WORK_DONE, Block
from .delivery import is_congested, undelivered
from .pdus import glue
from .stream_tags import TaggedTimeline

BUFFER_SAMPLES, MOST_BUFFER_SAMPLES = 1 << 19, 1 << 22  # the scheduler allots twice as many
STOP_PATIENCE_S = 10.0  # for answers from other modules' blocks, which may have stopped


class StreamInput(Block):
    """Splits its input into segments at retunes and gaps, and ends only when all its messages are delivered.

    The scheduler does not tell a block that its stream has ended, and other modules' blocks lose messages from
    `stop()`. So one sample is always left unread, which makes the scheduler call once more after the source has ended.

    Unless it is `lossless`, the scheduler's thread only copies samples to a backlog, and another thread takes them.
    Several `channels` are taken as (samples, channels), with the tags of the first.
    """

    def __init__(
        self, name: str, sample_rate: float, frequency_hz: float | None, lossless: bool = True, channels: int = 1
    ) -> None:
        _check_tuning(sample_rate, frequency_hz)
        super().__init__(name, [np.complex64] * channels)
        self.sample_rate = float(sample_rate)  # of the segment that is open
        self.counts = SampleCounts()
        self._lossless = lossless
        self._timeline = TaggedTimeline(sample_rate, frequency_hz, is_live=not lossless)
        self._segment_start: int | None = None
        self._took_last = self._delivered = False
        self._backlog = Backlog()
        self._worker = threading.Thread()
        self._ending: Iterator[bool] = iter(())
        self._enlarge_input_buffer()

    @property
    def dropped(self) -> int:
        """How many signals were dropped for want of time. Dropped samples are in `counts`."""
        return 0

    def set_sample_rate(self, sample_rate: float) -> None:
        _check_tuning(sample_rate, None)
        self._timeline.request(partial(self._timeline.set_rate, sample_rate), "rx_rate")

    def set_frequency(self, frequency: float | None) -> None:
        _check_tuning(self.sample_rate, frequency)
        self._timeline.request(partial(self._timeline.set_frequency, frequency), "rx_freq")

    def _open_segment(self, tuning: Tuning) -> None:
        raise NotImplementedError

    def _take(self, samples: Samples) -> int:
        """Take as many of the samples as can be taken now, and return how many."""
        raise NotImplementedError

    def _close_segment(self) -> None:
        pass

    def _is_ready(self) -> bool:
        """Get on with earlier work, and say whether none is left that must come before more samples."""
        return True

    def _is_finished(self) -> bool:
        return True

    def _start(self) -> None:
        self.set_relative_rate(1, 1)
        self._delivered = False
        self._ending = self._end()
        if not self._lossless:
            self._backlog = Backlog(self.counts, self._warn)
            self._worker = threading.Thread(target=self._work_through_backlog, name="rfsei-backlog", daemon=True)
            self._worker.start()

    def _stop(self) -> None:
        self._enlarge_input_buffer()
        self._ending = iter(())
        self._backlog.close()
        if self._worker.is_alive():
            self._worker.join()
        self._conclude()
        self._timeline.gap()  # if this is `lock()`, the buffers are emptied
        if self.dropped:
            self._warn(f"dropped {self.dropped} signals, because they came faster than they were classified")
        if self.counts.dropped:
            self._warn(self.counts.summary())

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        return [1 if glue.items_left(self.gateway) >= 0 else 2] * ninputs

    def general_work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        try:
            return WORK_DONE if self.error else self._work(input_items)
        except Exception as error:
            self._fail(error)
            return WORK_DONE

    def _enlarge_input_buffer(self) -> None:
        """Room for an epoch lets a file be read while the epoch before it is analysed."""
        epoch = round(EPOCH_S * self.sample_rate) if self._lossless else 0
        self._size_input_buffer(min(max(epoch, BUFFER_SAMPLES), MOST_BUFFER_SAMPLES))

    def _work(self, inputs: list[Samples]) -> int:
        if self._lossless and (not self._is_ready() or is_congested(self)):
            return self._pause()
        count = min(map(len, inputs))
        if len(inputs[0]) > 1:
            self.consume_each(self._feed(inputs, min(count, len(inputs[0]) - 1)))
        elif glue.items_left(self.gateway) == 1:
            return self._finish(inputs)
        return 0

    def _finish(self, last_samples: list[Samples]) -> int:
        if not self._took_last:
            self._took_last = bool(self._feed(last_samples, 1))
        elif self._worker.is_alive():
            self._backlog.close()
            return self._pause()
        elif self._segment_start is not None:
            self._end_segment()
        elif next(self._ending, False):
            return self._pause()
        else:
            self._took_last = False
            self.consume_each(1)
            return WORK_DONE
        return 0

    def _end(self) -> Iterator[bool]:
        """Yield while it is too early to end: a block with only messages ends as soon as any of its senders does."""
        while not self._is_finished():
            yield True
        yield from undelivered(self)
        self._delivered = True
        while not all(block._delivered for block in self._fellow_senders() if isinstance(block, StreamInput)):
            yield True

    def _pause(self) -> int:
        """Give way to the scheduler, which delivers this block's messages between calls."""
        time.sleep(PAUSE_S)
        return 0

    def _feed(self, inputs: list[Samples], count: int) -> int:
        """Pass on at most `count` samples, up to the next tag that matters, and return how many were taken."""
        count = self._timeline.follow(self, count)
        samples = inputs[0][:count] if len(inputs) == 1 else np.stack([one[:count] for one in inputs]).T
        if not self._lossless:
            self._backlog.put(self._timeline.chunk(samples.copy() if len(inputs) == 1 else samples))
            return count
        count = self._offer(self._timeline.peek(samples))
        self._timeline.chunk(samples[:count])
        self.counts.received = self.counts.processed = self._timeline.position
        return count

    def _offer(self, chunk: Chunk) -> int:
        """Take one step towards having taken the chunk, and return how many of its samples that took."""
        if chunk.starts_segment and self._segment_start not in (None, chunk.tuning.position):
            self._end_segment()
            return 0
        if self._segment_start is None:
            self._segment_start, self.sample_rate = chunk.tuning.position, chunk.sample_rate
            self._open_segment(chunk.tuning)
        return self._take(chunk.samples)

    def _end_segment(self) -> None:
        self._segment_start = None
        self._close_segment()

    def _work_through_backlog(self) -> None:
        with self._guard():
            for chunk in self._backlog:
                while not self._backlog.is_closed and is_congested(self):
                    time.sleep(PAUSE_S)
                while self._wait_until_ready() and chunk:
                    chunk = chunk.after(self._offer(chunk))
            self._conclude()

    def _conclude(self) -> None:
        """Publish all that is still to come. Our own blocks stay to receive it, even when the flowgraph is stopped."""
        if self._segment_start is not None and self._wait_until_ready():
            self._end_segment()
        self._wait_until_ready()

    def _wait_until_ready(self) -> bool:
        deadline = time.monotonic() + STOP_PATIENCE_S
        while not self.error and not self._is_ready():
            if time.monotonic() > deadline or not self._is_heard():
                return False
            self._handle_queued()
            time.sleep(PAUSE_S)
        return not self.error


def _check_tuning(sample_rate: float, frequency_hz: float | None) -> None:
    require_range("sample_rate", sample_rate, *RATES)
    require_range("frequency", frequency_hz or 0, -MAX_FREQUENCY_HZ, MAX_FREQUENCY_HZ)
