"""Writing a recording that may be cut off at any moment."""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
from sigmf import keys

from ..arrays import Samples
from ..errors import RfseiError
from ..record import Record
from ..sensing.tuning import Tuning
from .writing import RecordingWriter

SHORTEST_PERIOD_S = 0.25
METADATA_SHARE = 0.1  # of the time, at most, goes to rewriting the metadata as it grows
MOST_HELD_BYTES = 1 << 26


class LiveWriter(RecordingWriter):
    """No sample reaches the disk before the metadata of its retune or gap, so what is there is never misdescribed."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._held: list[Samples] = []
        self._is_described = True
        self._saved_counts = 0, 0
        self._due = 0.0

    def start_at(self, tuning: Tuning, global_index: int | None = None) -> None:
        moment = None if tuning.time is None else datetime.fromtimestamp(tuning.time, UTC)
        self.start_segment(tuning.frequency_hz, moment, global_index)
        self._is_described = False

    def append(self, samples: Samples) -> None:
        if self._is_described:
            super().append(samples)
        else:
            self._held.append(np.array(samples, "<c8", order="C"))
            self.sample_count += len(samples)
        self.keep_up()

    def keep_up(self) -> None:
        """Save what is new, if it is time to."""
        is_news = not self._is_described or self._saved_counts != (len(self._records), len(self._annotations))
        held_bytes = 8 * self._channels * (self.sample_count - self._written)
        if is_news and (time.monotonic() >= self._due or held_bytes > MOST_HELD_BYTES):
            self.flush()

    def flush(self, provisional: Iterable[Record] = ()) -> None:
        began = time.monotonic()
        super().flush(provisional)
        self._due = began + max(SHORTEST_PERIOD_S, (time.monotonic() - began) / METADATA_SHARE)
        self._is_described, self._saved_counts = True, (len(self._records), len(self._annotations))
        held, self._held = self._held, []
        for samples in held:
            self._write(samples)

    def _write(self, stored: Samples) -> None:
        try:
            super()._write(stored)
        except RfseiError:
            self._forget_unwritten()
            raise

    def _forget_unwritten(self) -> None:
        end = self.sample_count = self._written
        self._captures[1:] = [fields for fields in self._captures[1:] if fields[keys.SAMPLE_START_KEY] < end]
        self._records = [record for record in self._records if record.sample_start + record.sample_count <= end]
        self._annotations = [
            fields
            for fields in self._annotations
            if fields[keys.SAMPLE_START_KEY] + fields[keys.SAMPLE_COUNT_KEY] <= end
        ]
        with suppress(RfseiError):  # with no room for this either, the last metadata stands, and still opens
            self.flush()
