"""A recording as a stream."""

import numpy as np

from ..arrays import Samples
from ..files import PathLike
from ..recordings import Segment, open_recording
from .block import WORK_DONE, Block
from .stream_tags import tag_segment


class sigmf_source(Block):
    """Plays any recording that `rfsei scan` reads, once, with `rx_rate`, `rx_freq` and `rx_time` tags as UHD gives.

    Args:
        path: a SigMF, WAV or raw file
        sample_rate, sample_format, frequency: describe a raw file, or override wrong metadata
        channel: which of several, from 0
    """

    def __init__(
        self,
        path: PathLike,
        sample_rate: float | None = None,
        sample_format: str | None = None,
        frequency: float | None = None,
        channel: int | None = None,
    ) -> None:
        self.recording = open_recording(
            path, rate=sample_rate, sample_format=sample_format, frequency=frequency, channel=channel
        )
        super().__init__("sigmf_source", None, [np.complex64])
        self.sample_rate = self.recording.sample_rate
        self._position = 0
        self._untagged = list(reversed(self.recording.segments))

    def general_work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        with self._guard():
            return self._play(output_items[0])
        return WORK_DONE

    def _play(self, output: Samples) -> int:
        count = self.recording.read_into(self._position, output)
        if not count:
            for warning in self.recording.warnings():
                self._warn(warning)
            return WORK_DONE
        while self._untagged and self._untagged[-1].sample_start < self._position + count:
            self._tag(self._untagged.pop())
        self._position += count
        return count

    def _tag(self, segment: Segment) -> None:
        offset = self.nitems_written(0) + segment.sample_start - self._position  # `unlock()` resets the first
        time = segment.time.timestamp() if segment.time else None
        tag_segment(self, offset, self.sample_rate, segment.frequency_hz, time, is_first=not segment.sample_start)
