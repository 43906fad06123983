"""Writing new recordings, as cf32 SigMF pairs."""

import os
from collections.abc import Iterable
from datetime import UTC, datetime
from operator import itemgetter
from pathlib import Path
from typing import Self

import numpy as np
import sigmf
from sigmf import keys
from sigmf.utils import SIGMF_DATETIME_ISO8601_FMT

from ..arrays import Samples
from ..files import PathLike, check_writable, write_atomically, writing_errors
from ..record import Record
from .extension import put_records
from .faults import InputError, about
from .metadata import Fields, Metadata, dump_json
from .opening import parse_rate
from .segments import parse_frequency


class RecordingWriter:
    """Streams samples to disk. The pair is readable from the start; `flush` and `close` update its metadata."""

    def __init__(
        self,
        path: PathLike,
        sample_rate: float,
        frequency_hz: float | None = None,
        description: str | None = None,
        *,
        time: datetime | None = None,
        overwrite: bool = False,
        channels: int = 1,
        fields: Fields | None = None,
    ) -> None:
        """Several `channels` are appended as (samples, channels). `fields` join the global object."""
        with about(path):
            self.path, data_path = pair_paths(Path(path))
            self._data_path = data_path.absolute()
            self._globals: Fields = {
                keys.DATATYPE_KEY: "cf32_le",
                keys.SAMPLE_RATE_KEY: parse_rate(sample_rate),
                keys.VERSION_KEY: sigmf.__specification__,
                keys.RECORDER_KEY: "gr-rfsei",
            }
        if description is not None:
            self._globals[keys.DESCRIPTION_KEY] = description
        if channels > 1:
            self._globals[keys.NUM_CHANNELS_KEY] = channels
        self._globals |= fields or {}
        self._channels = channels
        self.sample_count = self._written = 0
        self._is_closed = False
        self._captures: list[Fields] = []
        self._records: list[Record] = []
        self._annotations: list[Fields] = []
        self.start_segment(frequency_hz, time)
        check_writable(self.path, overwrite=overwrite)
        write_atomically(self._data_path, b"", overwrite=overwrite)
        write_atomically(self.path, self._metadata(), overwrite=overwrite)

    def append(self, samples: Samples) -> None:
        self._write(_as_stored(samples, self._channels))
        self.sample_count += len(samples)

    def start_segment(
        self, frequency_hz: float | None = None, time: datetime | None = None, global_index: int | None = None
    ) -> None:
        """Mark a retune or a gap before the next sample. Without a frequency, the last one holds.

        `global_index` is that sample's place in the stream that was recorded.
        """
        if time is not None and time.tzinfo is None:
            raise ValueError("time must have a time zone")
        last = self._captures[-1] if self._captures else {}
        frequency = last.get(keys.FREQUENCY_KEY) if frequency_hz is None else frequency_hz
        capture: Fields = {keys.SAMPLE_START_KEY: self.sample_count}
        if frequency is not None:
            with about(self.path):
                capture[keys.FREQUENCY_KEY] = parse_frequency(frequency)
        if time is not None:
            capture[keys.DATETIME_KEY] = time.astimezone(UTC).strftime(SIGMF_DATETIME_ISO8601_FMT)
        if global_index is not None:
            capture[keys.GLOBAL_INDEX_KEY] = global_index
        if last.get(keys.SAMPLE_START_KEY) == self.sample_count:
            last.update(capture)
        else:
            self._captures.append(capture)

    def add_records(self, records: Iterable[Record]) -> None:
        self._records.extend(records)

    def add_annotations(self, annotations: Iterable[Fields]) -> None:
        self._annotations.extend(annotations)

    def flush(self, provisional: Iterable[Record] = ()) -> None:
        """`provisional` records are written this time only."""
        write_atomically(self.path, self._metadata(provisional))

    def close(self) -> Path:
        """Finish, and return the metadata file. Closing again does nothing."""
        if not self._is_closed:
            self._is_closed = True
            self.flush()
        return self.path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _write(self, stored: Samples) -> None:
        # No file stays open, so the garbage collector cannot close it under a block that a flowgraph still holds.
        with writing_errors(self._data_path):
            try:
                with self._data_path.open("ab") as data:
                    data.write(stored.data)
            except OSError:  # a full disk must not leave part of a sample
                os.truncate(self._data_path, self._written * self._channels * stored.itemsize)
                raise
        self._written += len(stored)

    def _metadata(self, provisional: Iterable[Record] = ()) -> bytes:
        annotations = sorted(self._annotations, key=itemgetter(keys.SAMPLE_START_KEY))
        metadata = Metadata({"global": self._globals, "captures": self._captures, "annotations": annotations})
        with about(self.path):
            if records := [*self._records, *provisional]:
                put_records(metadata, records)
            return dump_json(metadata.document)


def write_recording(
    path: PathLike,
    samples: Samples,
    sample_rate: float,
    frequency_hz: float | None = None,
    description: str | None = None,
    *,
    overwrite: bool = False,
) -> Path:
    """Write a pair, named by either file or with no suffix, and return its metadata file."""
    stored = _as_stored(samples)
    with RecordingWriter(path, sample_rate, frequency_hz, description, overwrite=overwrite) as writer:
        writer.append(stored)
    return writer.path


def _as_stored(samples: Samples, channels: int = 1) -> Samples:
    if not np.ndim(samples) or np.shape(samples)[1:] != ((channels,) if channels > 1 else ()):
        expected = f"{channels} columns" if channels > 1 else "one dimension"
        raise ValueError(f"samples must have {expected}, but have the shape {np.shape(samples)}")
    return np.ascontiguousarray(samples, "<c8")


def check_pair_writable(path: PathLike, overwrite: bool) -> None:
    """Raise now, before any long work, what writing a pair of that name would raise."""
    with about(path):
        for file in pair_paths(Path(path)):
            check_writable(file, overwrite=overwrite)


def pair_paths(path: Path) -> tuple[Path, Path]:
    if path.is_dir() or path.name.endswith((keys.SIGMF_COLLECTION_EXT, *keys.SIGMF_ARCHIVE_EXTS)):
        raise InputError("is not a name for a SigMF pair. Give one that ends in .sigmf-meta, or has no suffix.")
    stem = path.name.removesuffix(keys.SIGMF_METADATA_EXT).removesuffix(keys.SIGMF_DATASET_EXT)
    return path.with_name(stem + keys.SIGMF_METADATA_EXT), path.with_name(stem + keys.SIGMF_DATASET_EXT)
