"""Any radio that `rfsei live` opens, as a stream."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Samples
from ..live.backlog import SampleCounts
from ..live.receiver import Receiver
from ..radios import Chunk, RadioSettings
from .block import WORK_DONE, Block
from .stream_tags import tag_segment


class radio_source(Block):
    """Streams a radio with UHD's tags. If the flowgraph falls behind, samples are dropped, counted and tagged as a gap.

    Args:
        radio: as for `rfsei live --radio`, such as "demo", "uhd", "rtlsdr", "tcp://127.0.0.1:5555" or a recording
        sample_rate, frequency, gain, antenna: None leaves the choice to the radio
        ppm: how fast the radio's oscillator runs
        channels: how many to receive, each on its own output
        duration: end after this many seconds of samples; by default, never
    """

    def __init__(
        self,
        radio: str = "auto",
        sample_rate: float | None = None,
        frequency: float | None = None,
        gain: float | None = None,
        ppm: float = 0.0,
        antenna: str | None = None,
        channels: int = 1,
        duration: float | None = None,
    ) -> None:
        settings = RadioSettings(str(radio), frequency, sample_rate, gain, ppm, antenna, channels)
        super().__init__("radio_source", None, [np.complex64] * channels)
        self._open = partial(Receiver, warn=self._warn, duration_s=duration)
        self._receiver = self._open(settings)
        self.sample_rate = self._receiver.radio.sample_rate
        self._chunks: Iterator[Chunk | None] = iter(())
        self._rest: Chunk | None = None
        self._is_first = self._is_break = True
        self._has_ended = False

    @property
    def counts(self) -> SampleCounts:
        return self._receiver.backlog.counts

    def set_frequency(self, frequency: float | None) -> None:
        self._receiver.wanted = replace(self._receiver.wanted, frequency_hz=frequency)

    def set_gain(self, gain: float | None) -> None:
        self._receiver.wanted = replace(self._receiver.wanted, gain_db=gain)

    def _start(self) -> None:
        """GNU Radio stops and starts a block for `lock()` too, so only a stream that has ended begins anew."""
        if self._has_ended:
            wanted, self._receiver = self._receiver.wanted, self._open(self._receiver.settings)
            self._receiver.wanted, self._has_ended = wanted, False
        self._chunks, self._is_break = iter(self._receiver.start()), True

    def _stop(self) -> None:
        self._receiver.pause()
        if self.counts.dropped or self.counts.gaps:
            self._warn(self.counts.summary())

    def general_work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        with self._guard():
            return WORK_DONE if self.error else self._stream(output_items)
        return WORK_DONE

    def _stream(self, outputs: list[Samples]) -> int:
        try:
            chunk = self._rest or next(self._chunks)
        except StopIteration:
            self._has_ended = True
            return WORK_DONE
        if not chunk:
            self._is_break |= chunk is not None
            return 0
        if chunk.starts_segment or self._is_break:
            tuning, offset = chunk.tuning, self.nitems_written(0)
            tag_segment(self, offset, chunk.sample_rate, tuning.frequency_hz, tuning.time, is_first=self._is_first)
            self._is_first = self._is_break = False
        count = min(len(chunk), len(outputs[0]))
        for output, channel in zip(outputs, chunk.samples[:count].reshape(count, -1).T, strict=True):
            output[:count] = channel
        self._rest = chunk.after(count)
        return count
