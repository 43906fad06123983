"""The input of a block that takes bursts either as frames or as the detector's signals."""

from datetime import UTC, datetime
from typing import Any

import numpy as np
import pmt
from gnuradio import gr

from ..arrays import Samples
from ..classify.hybrid import Analysis
from ..classify.ledger import Ledger
from ..dsp.levels import without_corrupt
from ..emitters.channel import Channel
from ..emitters.marks import levels
from ..record import Record, iso_time
from ..signal import Signal
from .block import Block
from .classifiers import SignalInput
from .framer import FIRST, LAST
from .pdus import RECORDS, record_to_pdu
from .stream_input import StreamInput

BUFFER_SAMPLES = 1 << 16


class _OptionalFrames(Block):
    """Gives StreamInput a port of frames, which may be left unconnected, in place of its own."""

    frame_length: int
    channel: Channel

    def __init__(self, name: str, inputs: object) -> None:
        super().__init__(name, gr.gateway.py_io_signature(0, 1, [(np.complex64, self.frame_length)]))


class FrameInput(StreamInput, _OptionalFrames):
    """Gathers frames until the framer's tags end their burst, or there are `most_frames`."""

    most_frames: int

    def __init__(self, name: str) -> None:
        super().__init__(name, self.channel.sample_rate, None)
        self._gathered: list[Samples] = []
        self._burst: dict[str, Any] = {}  # the value of its tag
        self._count = self._number = self._taken = 0

    def _from_frames(self, record: Record, samples: Samples, from_start: bool) -> Record:
        """Return the record to publish. The samples are in the channel."""
        raise NotImplementedError

    def _start(self) -> None:
        super()._start()
        self._delivered = True  # until a frame comes, so that no other sender waits for an unconnected port

    def _enlarge_input_buffer(self) -> None:
        self._size_input_buffer(max(BUFFER_SAMPLES // self.frame_length, 2))

    def _work(self, inputs: list[Samples]) -> int:
        """The frame that StreamInput leaves unread would hold back a burst's record, so it is taken ahead."""
        self._delivered = False
        self._take_frames(inputs[0])
        return super()._work(inputs)

    def _feed(self, inputs: list[Samples], count: int) -> int:
        return count

    def _take_frames(self, frames: Samples) -> None:
        first = self.nitems_read(0)
        tags = [tag for tag in self.get_tags_in_window(0, 0, len(frames)) if tag.offset >= self._taken]
        edges = [
            (tag.offset + (str(tag.key) == LAST), str(tag.key) == FIRST, tag)
            for tag in tags
            if str(tag.key) in (FIRST, LAST)
        ]
        for edge, is_first, tag in sorted(edges, key=lambda edge: edge[:2]):
            self._gather(frames[self._taken - first : edge - first])
            self._close_segment()
            if is_first and pmt.is_dict(tag.value):
                self._burst = pmt.to_python(tag.value) or {}
        self._gather(frames[self._taken - first :])

    def _gather(self, frames: Samples) -> None:
        self._taken += len(frames)
        while len(frames):
            part, frames = np.split(frames, [self.most_frames - self._count])
            self._gathered.append(part.flatten())
            self._count += len(part)
            self._segment_start = 0
            if self._count == self.most_frames:
                self._close_segment()

    def _close_segment(self) -> None:
        if not self._gathered:
            return
        samples, self._gathered, self._count = np.concatenate(self._gathered), [], 0
        if not np.isfinite(samples.view(np.float32)).all():
            samples = without_corrupt(samples)
        rate, tuned_hz = float(self._burst.get("rx_rate", self.sample_rate)), self._burst.get("rx_freq")
        burst, from_start = self.channel.retune(samples, rate, tuned_hz), bool(self._burst.get("from_start"))
        record = self._from_frames(self._record(samples, rate, tuned_hz), burst, from_start)
        self.message_port_pub(RECORDS, record_to_pdu(record, rate))
        self._burst |= {"sample_start": record.sample_start + len(samples), "from_start": False}
        self._number += 1

    def _record(self, samples: Samples, rate: float, tuned_hz: float | None) -> Record:
        start, time = int(self._burst.get("sample_start", 0)), None
        if stamp := self._burst.get("rx_time"):
            time = iso_time(datetime.fromtimestamp(sum(stamp) + (start - self._burst["rx_time_at"]) / rate, UTC))
        place = {"sample_start": start, "sample_count": len(samples), "duration_s": len(samples) / rate}
        return Record(signal_id=self._number, time=time, **place, **levels(samples, rate, tuned_hz))  # type: ignore[arg-type]

    def _stop(self) -> None:
        super()._stop()
        self._taken = 0  # `unlock()` counts items from 0 again


class BurstInput(SignalInput, FrameInput):
    """Publishes a record for each burst on `records`, which also answers a detector's `done`."""

    def __init__(self, name: str, channel: Channel, frame_length: int, most_frames: int) -> None:
        self.channel, self.frame_length, self.most_frames = channel, frame_length, most_frames
        self._ledger = Ledger()
        super().__init__(name, RECORDS)

    def _from_signal(self, record: Record, signal: Signal) -> Record:
        raise NotImplementedError

    def _process(self, signal: Signal) -> None:
        records, receipt = self._ledger.enter(Analysis(signal))
        self._answer(signal, [self._from_signal(record, signal) for record in records], receipt)
