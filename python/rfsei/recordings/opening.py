"""Opening a recording: its metadata and the user's options, checked and combined."""

import os
from dataclasses import replace
from pathlib import Path

from sigmf import keys

from ..files import PathLike
from .faults import InputError, about, quoted
from .formats import FORMAT_HINT, SampleFormat, parse_format
from .layout import Layout
from .locate import collection_members, is_collection, locate
from .metadata import Fields, to_number, whole_number
from .plausibility import check_is_samples, check_plausible, type_doubts
from .recording import Recording
from .segments import Capture, join_segments, read_captures
from .source import Source

MIN_RATE, MAX_RATE = 1.0, 1e12
MAX_CHANNELS = 1024
_LIKELY_MEGAHERTZ_BELOW = 1e4
_STATED_MEGAHERTZ_BELOW = 100.0  # recordings of the narrowest modes do have rates of hundreds
_RATE_REMEDY = "--rate, in samples per second, such as --rate 2.4e6"


def open_recording(
    path: PathLike,
    *,
    rate: float | None = None,
    sample_format: str | None = None,
    frequency: float | None = None,
    channel: int | None = None,
) -> Recording:
    """Open one channel. The options describe a raw file or override the metadata; bad input raises RfseiError."""
    with about(path):
        source, channel = _locate_channel(Path(path), channel)
        fields = source.metadata.globals
        notes = _unit_notes({"--rate": rate, "--frequency": frequency})
        captures = read_captures(source.metadata, frequency, notes)
        if not captures[0].header_bytes:
            check_is_samples(source.data)
        _check_described(source, rate, sample_format)
        rate = _stated_rate(fields, notes) if rate is None else parse_rate(rate)
        layout = Layout(
            source.data,
            _sample_format(fields, sample_format),
            _channel_count(fields),
            captures,
            whole_number(fields, keys.TRAILING_BYTES_KEY),
        )
        check_plausible(layout, source.metadata, channel)
        return Recording(
            path=os.fspath(path),
            sample_rate=rate,
            segments=join_segments(captures, layout.sample_count, rate),
            channel=channel,
            source=source,
            layout=layout,
            notes=(*notes, *_layout_notes(layout, captures), *type_doubts(layout)),
        )


def parse_rate(value: object) -> float:
    rate = to_number(value)
    if rate is None or not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(
            f"the sample rate is {quoted(value)}, but must be a plain number from {MIN_RATE:g} to {MAX_RATE:g}. "
            f"Give it with {_RATE_REMEDY}."
        )
    return rate


def _stated_rate(fields: Fields, notes: list[str]) -> float:
    rate = parse_rate(fields[keys.SAMPLE_RATE_KEY])
    if rate < _STATED_MEGAHERTZ_BELOW:
        notes.append(f"the sample rate is only {rate:g} per second; if megahertz was meant, give --rate {rate:g}e6")
    return rate


def _locate_channel(path: Path, channel: int | None) -> tuple[Source, int]:
    """The file that holds the channel, and the channel's place in it."""
    if not is_collection(path):
        source = locate(path)
        return source, _choose(channel, _channel_count(source.metadata.globals))
    members = collection_members(path)
    member = members[_choose(channel, len(members))]
    with about(member):
        source = locate(member)
        if _channel_count(source.metadata.globals) > 1:
            raise InputError("has several channels inside a collection. Name this file itself, with --channel N.")
    return source, 0


def _choose(channel: int | None, count: int) -> int:
    if channel is None and count > 1:
        raise InputError(
            f"has {count} channels. Scan them together with --array and the antennas' positions in wavelengths, such "
            f"as --array {_example_line(count)}, or --array unknown; or one with --channel N, from 0 to {count - 1}."
        )
    if channel is not None and not 0 <= channel < count:
        raise InputError(f"has no channel {channel}. Give --channel N, from 0 to {count - 1}.")
    return channel or 0


def _example_line(count: int) -> str:
    return ",".join(f"{index / 2:g}" for index in range(min(count, 8))) + ",..." * (count > 8)


def count_channels(path: PathLike) -> int:
    with about(path):
        if is_collection(Path(path)):
            return len(collection_members(Path(path)))
        return _channel_count(locate(Path(path)).metadata.globals)


def _channel_count(fields: Fields) -> int:
    count = whole_number(fields, keys.NUM_CHANNELS_KEY, 1)
    if not 1 <= count <= MAX_CHANNELS:
        raise InputError(f"{keys.NUM_CHANNELS_KEY} is {count}, but must be from 1 to {MAX_CHANNELS}. Correct it.")
    return count


def _check_described(source: Source, rate: float | None, sample_format: str | None) -> None:
    """Ask for all that is missing at once."""
    fields = source.metadata.globals
    missing = {}
    if rate is None and fields.get(keys.SAMPLE_RATE_KEY) is None:
        missing["sample rate"] = _RATE_REMEDY
    if sample_format is None and fields.get(keys.DATATYPE_KEY) is None:
        missing["sample type"] = f"--format ({FORMAT_HINT})"
    if missing:
        cause = "states" if not source.described_file or len(fields) > 1 else "is read as raw samples, which state"
        raise InputError(f"{cause} no {' or '.join(missing)}. Give {', and '.join(missing.values())}.")


def _sample_format(fields: Fields, override: str | None) -> SampleFormat:
    found = parse_format(fields[keys.DATATYPE_KEY] if override is None else override)
    if found.name.startswith("ci32") and to_number(fields.get("sdrangel:rx_bits")) == 24:
        return replace(found, bits=24)
    return found


def _unit_notes(options: dict[str, float | None]) -> list[str]:
    return [
        f"{option} {value:g} is taken in hertz; for megahertz, write {value:g}e6"
        for option, value in options.items()
        if value is not None and 0 < value < _LIKELY_MEGAHERTZ_BELOW
    ]


def _layout_notes(layout: Layout, captures: list[Capture]) -> list[str]:
    notes = []
    if layout.torn_bytes:
        notes.append(f"the last sample is torn, so {layout.torn_bytes} byte(s) at the end are ignored")
    if not layout.sample_count:
        notes.append("there are no samples")
    elif late := sum(capture.start > layout.sample_count for capture in captures):
        notes.append(f"{late} capture(s) start after the last sample, so the data may have been cut short")
    if not layout.format.is_complex:
        notes.append("the samples are real, so negative offsets only mirror the positive ones")
    return notes
