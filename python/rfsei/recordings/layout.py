"""Where each sample lies among the bytes of a dataset."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from ..arrays import Samples
from .faults import InputError
from .formats import SampleFormat
from .segments import Capture
from .storage import Bytes, Stored


class Layout:
    """Frames, of one sample per channel, in runs with a header before each."""

    def __init__(
        self, data: Stored, sample_format: SampleFormat, channels: int, captures: Sequence[Capture], trailing_bytes: int
    ) -> None:
        self.data = data
        self.format = sample_format
        self.channels = channels
        self._frame_bytes = channels * sample_format.sample_bytes
        self._run_starts, self._skipped = [0], [0]  # each run's first sample, and the header bytes before it
        end = data.size - trailing_bytes
        if trailing_bytes + (captures[0].header_bytes if captures[0].start == 0 else 0) > data.size:
            raise InputError(
                f"the data is {data.size:,} bytes, fewer than core:header_bytes and core:trailing_bytes say to skip. "
                "Correct them, or copy the data again."
            )
        for capture in captures:
            position = capture.start * self._frame_bytes + self._skipped[-1]
            if position + capture.header_bytes > end:
                end = min(end, position)
                break
            if capture.header_bytes:
                self._run_starts.append(capture.start)
                self._skipped.append(self._skipped[-1] + capture.header_bytes)
        self.sample_count, self.torn_bytes = divmod(end - self._skipped[-1], self._frame_bytes)

    def read(self, start: int, count: int, channel: int | None) -> Samples:
        """Return one channel, or with None a column for each."""
        frames = self.frames(start, start + count)
        if channel is None:
            return self.format.decode(frames).reshape(-1, self.channels)
        if self.channels > 1:
            frames = frames.view(f"V{self.format.sample_bytes}")[channel :: self.channels].copy()
        return self.format.decode(frames)

    def position(self, start: int, count: int) -> int | None:
        """Return where these frames begin among the bytes, unless a header lies between them."""
        run = bisect_right(self._run_starts, start)
        is_split = run < len(self._run_starts) and self._run_starts[run] < start + count
        return None if is_split else start * self._frame_bytes + self._skipped[run - 1]

    def frames(self, start: int, stop: int) -> Bytes:
        parts = []
        while start < stop:
            following = bisect_right(self._run_starts, start)
            end = min([stop, *self._run_starts[following : following + 1]])
            position = start * self._frame_bytes + self._skipped[following - 1]
            parts.append(self.data.read(position, (end - start) * self._frame_bytes))
            start = end
        return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, np.uint8), *parts])
