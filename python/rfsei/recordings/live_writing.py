"""Writing a recording that may be cut off at any moment."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np
from sigmf import keys

from ..arrays import Samples
from ..errors import RfseiError
from ..record import Record
from ..sensing.tuning import Tuning
from .extension import put_records
from .metadata import MAX_METADATA_BYTES, Fields, Metadata
from .writing import RecordingWriter

SHORTEST_PERIOD_S = 0.25
METADATA_SHARE = 0.1  # of the time, at most, goes to rewriting the metadata as it grows
MOST_HELD_BYTES = 1 << 27


class _Line(NamedTuple):
    """A capture or an annotation, spelt once although the metadata is written many times."""

    start: int
    stop: int
    text: str

    @staticmethod
    def of(fields: Fields) -> "_Line":
        start = fields[keys.SAMPLE_START_KEY]
        return _Line(start, start + fields.get(keys.SAMPLE_COUNT_KEY, 1), json.dumps(fields))


class LiveWriter(RecordingWriter):
    """No sample reaches the disk before the metadata of its retune or gap, so what is there is never misdescribed."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._capture_lines: list[_Line] = []  # all but the last, which may still change
        self._annotation_lines: list[_Line] = []
        self._held: list[Samples] = []
        self._is_described = self._is_saved = True
        self._due = 0.0
        super().__init__(*arguments, **options)

    def start_at(self, tuning: Tuning, global_index: int | None = None) -> None:
        moment = None if tuning.time is None else datetime.fromtimestamp(tuning.time, UTC)
        self.start_segment(tuning.frequency_hz, moment, global_index)
        self._is_described = self._is_saved = False

    def append(self, samples: Samples) -> None:
        if self._is_described:
            super().append(samples)
        else:
            self._held.append(np.array(samples, "<c8", order="C"))
            self.sample_count += len(samples)
        self.keep_up()

    def add_records(self, records: Iterable[Record]) -> None:
        self.add_annotations(self._annotations_of(records))

    def add_annotations(self, annotations: Iterable[Fields]) -> None:
        self._annotation_lines += map(_Line.of, annotations)
        self._is_saved = False

    def keep_up(self) -> None:
        """Save what is new, if it is time to."""
        held_bytes = 8 * self._channels * (self.sample_count - self._written)
        if not self._is_saved and (time.monotonic() >= self._due or held_bytes > MOST_HELD_BYTES):
            self.flush()

    def flush(self, provisional: Iterable[Record] = ()) -> None:
        began = time.monotonic()
        super().flush(provisional)
        self._due = began + max(SHORTEST_PERIOD_S, (time.monotonic() - began) / METADATA_SHARE)
        self._is_described = self._is_saved = True
        held, self._held = self._held, []
        for samples in held:
            self._write(samples)

    def _annotations_of(self, records: Iterable[Record]) -> list[Fields]:
        metadata = Metadata({"global": self._globals})
        if records := list(records):
            put_records(metadata, records)
        return metadata.annotations

    def _metadata(self, provisional: Iterable[Record] = ()) -> bytes:
        self._capture_lines += map(_Line.of, self._captures[len(self._capture_lines) : -1])
        self._annotation_lines.sort()
        annotations = sorted([*self._annotation_lines, *map(_Line.of, self._annotations_of(provisional))])
        text = (
            f'{{\n"global": {json.dumps(self._globals, indent=2)},\n'
            f'"captures": {_listed([*self._capture_lines, _Line.of(self._captures[-1])])},\n'
            f'"annotations": {_listed(annotations)}\n}}\n'
        )
        if len(text) > MAX_METADATA_BYTES:
            raise RfseiError(f"{self.path}: its metadata is full, at {MAX_METADATA_BYTES >> 20} MiB. Start another.")
        return text.encode()

    def _write(self, stored: Samples) -> None:
        try:
            super()._write(stored)
        except RfseiError:
            self._forget_unwritten()
            raise

    def _forget_unwritten(self) -> None:
        end = self.sample_count = self._written
        self._captures[1:] = [fields for fields in self._captures[1:] if fields[keys.SAMPLE_START_KEY] < end]
        self._capture_lines = []
        self._annotation_lines = [line for line in self._annotation_lines if line.stop <= end]
        with suppress(RfseiError):  # with no room for this either, the last metadata stands, and still opens
            self.flush()


def _listed(lines: list[_Line]) -> str:
    return "[\n  " + ",\n  ".join([line.text for line in lines]) + "\n]" if lines else "[]"
