"""From labelled recordings, arrays and other exports to an export."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sigmf import keys

from ..arrays import Samples
from ..classify.labelled import sigmf_files
from ..errors import RfseiError, SettingError
from ..files import PathLike
from ..recordings import Recording, open_recording
from ..recordings.metadata import Fields
from . import stored_arrays
from .channel import Channel
from .dataset import Dataset, is_export
from .marks import QUIET_SAMPLES, Heard, Mark, annotated, detected, recorded_snrs_db
from .naming import NamePattern
from .parts import Part
from .writing import BY_BURST, DatasetWriter, Layout, Summary

LONGEST_BURST = 1 << 22  # samples; a longer mark is a continuous transmission, and is cut into bursts of this length
BATCH_SAMPLES = 1 << 17  # short bursts are measured and written together, in batches that stay in the cache
USUAL_COLUMNS = ("receiver", "day", "modulation")
UNLABELLED = "have no radio's name"
OUT_OF_CHANNEL = "lie outside the channel"

Source = Recording | Dataset | None  # arrays are opened only when they are read


class _Cut(NamedTuple):
    heard: Heard
    burst: Samples
    labels: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read the files, and where their labels are."""

    rate: float | None = None  # these four are `open_recording`'s
    sample_format: str | None = None
    frequency: float | None = None
    channel: int | None = None
    names: str | None = None  # a NamePattern
    emitter: str | None = None  # one name for every burst
    samples: str | None = None  # the array that holds them
    columns: Mapping[str, str] = field(default_factory=dict)  # the array or the SigMF key of each
    ignored: Collection[str] = ()  # emitters
    chop: int | None = None  # frames in each burst that continuous recordings are cut into

    def open(self, path: PathLike) -> Recording:
        options = {"sample_format": self.sample_format, "frequency": self.frequency, "channel": self.channel}
        return open_recording(path, rate=self.rate, **options)  # type: ignore[arg-type]


def export(
    paths: Sequence[PathLike],
    out: PathLike,
    reading: Reading | None = None,
    layout: Layout | None = None,
    channel: Mapping[str, float | None] | None = None,
    *,
    overwrite: bool = False,
    on_file: Callable[[], object] = lambda: None,
) -> Summary:
    """`channel` overrides fields of the Channel that the recordings imply."""
    reading, layout = reading or Reading(), layout or Layout()
    found = (file for path in map(Path, paths) for file in ([path] if is_export(path) else sigmf_files(path)))
    sources = {file: _opened(file, reading) for file in {_identity(file): file for file in found}.values()}
    recordings = [source for source in sources.values() if isinstance(source, Recording)]
    pattern = NamePattern(reading.names) if reading.names else None
    columns = _columns(sources.values(), [*reading.columns, *(pattern.columns if pattern else ())], layout.split_by)
    if BY_BURST in columns and layout.split_by == "recording" and len(sources) == 1:
        layout = replace(layout, split_by=BY_BURST)
    if layout.part == Part() and (spans := [each.span for each in sources.values() if isinstance(each, Dataset)]):
        layout = replace(layout, part=Part.spanning(*spans[0]))
    given = {file: _given_labels(file, reading, pattern) for file in sources}
    overrides: dict[str, Any] = {name: value for name, value in (channel or {}).items() if value is not None}
    with DatasetWriter(
        out, replace(_channel(sources.values(), reading), **overrides), columns, layout, overwrite
    ) as writer:
        for file, source in sources.items():
            if isinstance(source, Dataset):
                writer.add_dataset(source.select(source.labels(list(reading.ignored)) < 0), given[file])
            elif isinstance(source, Recording):
                _add_recording(writer, source, {"recording": str(file), **given[file]}, reading)
            else:
                _add_arrays(writer, file, given[file], reading)
            on_file()
        summary = writer.finish()
    summary.warnings.extend(warning for recording in recordings for warning in recording.warnings())
    return summary


def _identity(file: Path) -> Path:
    """A recording that is named twice, or by both of its files, would be tested on its own training data."""
    return (file.with_suffix(keys.SIGMF_METADATA_EXT) if file.suffix == keys.SIGMF_DATASET_EXT else file).resolve()


def _given_labels(file: Path, reading: Reading, pattern: NamePattern | None) -> dict[str, str]:
    named = {"emitter": reading.emitter} if reading.emitter else {}
    return {**(pattern.read(file) if pattern else {}), **named}


def _opened(file: Path, reading: Reading) -> Source:
    if is_export(file):
        return Dataset.open(file)
    return None if file.suffix.lower() in stored_arrays.SUFFIXES else reading.open(file)


def _columns(sources: Iterable[Source], asked: list[str], split_by: str) -> list[str]:
    inherited = [name for each in sources if isinstance(each, Dataset) for name in each.export.columns]
    names = dict.fromkeys(["recording", *USUAL_COLUMNS, *inherited, *asked, *{split_by} - {BY_BURST}])
    return [name for name in names if name != "emitter" and (name != "split" or name in asked)]


def _channel(sources: Iterable[Source], reading: Reading) -> Channel:
    """Take the first one's, at the lowest rate of any."""
    channels = []
    for source in sources:
        if isinstance(source, Dataset):
            channels.append(source.export.channel)
        elif isinstance(source, Recording):
            channels.append(Channel(source.sample_rate, source.segments[0].frequency_hz, keeps_skirts=True))
        elif reading.rate:
            channels.append(Channel(reading.rate, reading.frequency, keeps_skirts=True))
        else:
            raise SettingError("Arrays do not state their sample rate. Give it with --rate, such as --rate 25M.")
    return replace(channels[0], sample_rate=min(channel.sample_rate for channel in channels))


def _add_arrays(writer: DatasetWriter, file: Path, given: Mapping[str, str], reading: Reading) -> None:
    if "emitter" not in {*given, *reading.columns}:
        raise RfseiError(f"{file}: nothing says which radio sent each burst. Give --column emitter=ARRAY, or --names.")
    for bursts, stored in stored_arrays.stored_bursts(file, reading.samples, reading.columns):
        if reading.rate and writer.channel != Channel(reading.rate, reading.frequency):
            bursts = np.array([writer.channel.retune(burst, reading.rate, reading.frequency) for burst in bursts])
        labels = {"recording": np.full(len(bursts), str(file))} | stored
        labels |= {name: np.full(len(bursts), value) for name, value in given.items()}
        kept = ~np.isin(labels["emitter"], list(reading.ignored))
        writer.add(bursts[kept], {name: values[kept] for name, values in labels.items()})


def _add_recording(writer: DatasetWriter, recording: Recording, given: Mapping[str, str], reading: Reading) -> None:
    for batch in _batches(_cuts(writer, recording, given, reading)):
        heard, bursts, labels = zip(*batch, strict=True)
        columns = {name: [each[name] for each in labels] for name in writer.columns}
        writer.add(bursts, columns, recorded_snrs_db(heard, bursts))


def _batches(cuts: Iterable[_Cut]) -> Iterator[list[_Cut]]:
    batch, size = [], 0
    for cut in cuts:
        batch.append(cut)
        if (size := size + QUIET_SAMPLES + max(len(cut.heard.samples), len(cut.burst))) >= BATCH_SAMPLES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _cuts(writer: DatasetWriter, recording: Recording, given: Mapping[str, str], reading: Reading) -> Iterator[_Cut]:
    is_named = "emitter" in given or "emitter" in reading.columns
    marks = annotated(recording)
    if not marks and is_named:
        whole = [Mark("", part.sample_start, part.sample_start + part.sample_count) for part in recording.segments]
        marks = whole if reading.chop else detected(recording)
    if not marks:
        writer.passed_over += Counter({f"of {recording.path}, which marks none (see --names)": 1})
    scale = recording.sample_rate / writer.channel.sample_rate
    longest = math.ceil(scale * reading.chop * writer.layout.frame_length) if reading.chop else LONGEST_BURST
    for mark in _chopped(marks, longest):
        labels = {**_stored_labels(recording, mark, writer.columns, reading.columns), **given}
        if labels["emitter"] in reading.ignored:
            continue
        heard, tuned_hz = mark.heard(recording, longest), mark.segment(recording).frequency_hz
        burst = writer.channel.cut(heard.samples, recording.sample_rate, tuned_hz, mark.band_hz)
        if burst is None or not labels["emitter"]:
            writer.passed_over[UNLABELLED if burst is not None else OUT_OF_CHANNEL] += 1
        else:
            yield _Cut(heard, burst, labels)


def _chopped(marks: list[Mark], longest: int) -> Iterator[Mark]:
    for mark in marks:
        for start in range(mark.start, mark.stop, longest):
            yield replace(mark, start=start, stop=min(start + longest, mark.stop))


def _stored_labels(
    recording: Recording, mark: Mark, columns: Sequence[str], stored: Mapping[str, str]
) -> dict[str, str]:
    """Each column is the SigMF key of its name, in any namespace, of the annotation or else of the recording."""
    stated = (*recording.source.metadata.globals.items(), *mark.fields.items())
    fields: Fields = {key: value for key, value in stated if value is not None}
    by_name = {key.rpartition(":")[2]: value for key, value in fields.items()} | fields
    time = mark.segment(recording).time
    implied = {"emitter": mark.name, "receiver": fields.get(keys.HW_KEY, ""), "day": time.date() if time else ""}
    by_name = {**implied, **by_name, "emitter": mark.name}
    return {name: str(by_name.get(stored.get(name, name), "")).strip() for name in columns}
