"""A record as a SigMF annotation: core fields, the `signal` extension, and our own `rfsei` extension."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from sigmf import keys

from ..record import FORMAT_VERSION, UNKNOWN, Record
from ..standards import PACKAGES
from .faults import InputError, quoted
from .metadata import Fields, Metadata, objects, to_number

RECORD_KEY = "rfsei:record"
BEARING_KEY = "spatial:signal_bearing"  # unlike signal_azimuth, it is relative to boresight beyond doubt
CHANNEL_KEY = "rfsei:channel"
EXTENSIONS = {"signal": "1.0.0", "rfsei": f"{FORMAT_VERSION}.0.0"}
SPATIAL = {"spatial": "1.1.0"}

_OUR_KEYS = {
    keys.SAMPLE_START_KEY,
    keys.SAMPLE_COUNT_KEY,
    keys.FREQ_LOWER_EDGE_KEY,
    keys.FREQ_UPPER_EDGE_KEY,
    keys.LABEL_KEY,
    keys.GENERATOR_KEY,
    "signal:detail",
    "signal:emitter",
    BEARING_KEY,
    CHANNEL_KEY,
    RECORD_KEY,
}
_RECORD_TYPES: dict[str, Any] = {field.name: field.type for field in dataclasses.fields(Record)}
_NOT_FINITE = ("nan", "inf", "-inf")  # JSON has no such numbers, so they are written as strings


def put_records(metadata: Metadata, records: Iterable[Record], channel: int = 0, first_index: int = 0) -> None:
    """Replace our annotations of `channel`. One that the user has edited is theirs, and stands for its signal."""
    kept = [each for each in metadata.annotations if not _is_ours(each, channel) or _is_edited(each, first_index)]
    edited = {_identity(fields) for fields in kept if _is_ours(fields, channel)}
    fresh = (_annotation(record, channel, first_index) for record in records)
    kept.extend(fields for fields in fresh if _identity(fields) not in edited)
    metadata.annotations = metadata.body["annotations"] = sorted(kept, key=_order)
    has_bearings = any(BEARING_KEY in fields and RECORD_KEY in fields for fields in kept)
    _declare_extensions(metadata.globals, EXTENSIONS | SPATIAL if has_bearings else EXTENSIONS)


def get_records(metadata: Metadata, channel: int) -> list[Record]:
    return [_record(fields[RECORD_KEY]) for fields in metadata.annotations if _is_ours(fields, channel)]


def bearing_field(azimuth_deg: float) -> Fields:
    return {BEARING_KEY: {"azimuth": round(azimuth_deg % 360, 6)}}


def _annotation(record: Record, channel: int, first_index: int) -> Fields:
    centre = record.offset_hz if record.frequency_hz is None else record.frequency_hz
    fields: Fields = {
        keys.SAMPLE_START_KEY: first_index + record.sample_start,
        keys.SAMPLE_COUNT_KEY: record.sample_count,
        keys.FREQ_LOWER_EDGE_KEY: centre - record.bandwidth_hz / 2,
        keys.FREQ_UPPER_EDGE_KEY: centre + record.bandwidth_hz / 2,
        keys.LABEL_KEY: record.label,
        keys.GENERATOR_KEY: "gr-rfsei",
    }
    if record.label in PACKAGES:
        read = {"duplexing": record.evidence.get("duplex"), "channel": record.evidence.get("channel")}
        known = {key: value for key, value in read.items() if value is not None}
        fields["signal:detail"] = {"type": "digital", "standard": record.label, **known}
    if record.azimuth_deg is not None:
        fields |= bearing_field(record.azimuth_deg)
    if record.emitter not in (None, UNKNOWN):
        fields["signal:emitter"] = {"label": record.emitter}
    return _plain(fields | {CHANNEL_KEY: channel, RECORD_KEY: record.to_dict()})


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(member) for key, member in value.items()}
    if isinstance(value, np.generic):
        value = value.item()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _record(stored: Fields) -> Record:
    if stored.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"holds records of format {quoted(stored.get('format_version'))}, and this gr-rfsei reads format "
            f"{FORMAT_VERSION}. Update gr-rfsei, or scan again with --annotate."
        )
    try:
        return Record(**{name: _restored(stored[name], kind) for name, kind in _RECORD_TYPES.items() if name in stored})
    except TypeError as error:
        raise InputError(f"has a damaged {RECORD_KEY} ({error}). Scan again with --annotate.") from error


def _restored(value: Any, kind: Any) -> Any:
    if kind in (float, float | None) and (isinstance(value, int | float) or value in _NOT_FINITE):
        return float(value)
    if isinstance(value, dict) and getattr(kind, "__origin__", None) is dict:
        return {key: float(member) if isinstance(member, float) else member for key, member in value.items()}
    is_allowed = value in kind.__args__ if hasattr(kind, "__origin__") else isinstance(value, kind)
    if not is_allowed:
        raise TypeError(f"{quoted(value)} is of the wrong type")
    return value


def _is_ours(fields: Fields, channel: int) -> bool:
    return isinstance(fields.get(RECORD_KEY), dict) and fields.get(CHANNEL_KEY, 0) == channel


def _is_edited(fields: Fields, first_index: int) -> bool:
    """Say whether it holds anything but what its record gives. If the record is damaged, go by the names and label."""
    try:
        written = _annotation(_record(fields[RECORD_KEY]), fields.get(CHANNEL_KEY, 0), first_index)
    except InputError:
        written = {key: fields.get(key) for key in _OUR_KEYS} | {keys.LABEL_KEY: fields[RECORD_KEY].get("label")}
    return any(not _is_same(fields.get(key), written.get(key)) for key in {*fields, keys.LABEL_KEY} - {RECORD_KEY})


def _is_same(found: object, written: object) -> bool:
    """Another program may have saved a band's edges to the hertz."""
    return found == written or (isinstance(written, float) and abs((to_number(found) or 0) - written) < 1)


def _identity(fields: Fields) -> str:
    """Which signal it is, whatever path the recording was named by."""
    record = fields[RECORD_KEY]
    return repr([record.get(name) for name in ("sample_start", "sample_count", "offset_hz", "label", "evidence")])


def _order(fields: Fields) -> tuple[float, bool, float]:
    start, channel = (to_number(fields.get(key)) or 0 for key in (keys.SAMPLE_START_KEY, CHANNEL_KEY))
    return start, RECORD_KEY in fields, channel


def _declare_extensions(fields: Fields, extensions: dict[str, str]) -> None:
    declared = fields.get(keys.EXTENSIONS_KEY)
    if declared and isinstance(declared, dict) and "name" not in declared:  # names to versions, before SigMF 1.0
        declared.update({name: version for name, version in extensions.items() if name not in declared})
        return
    if not isinstance(declared, list):
        declared = fields[keys.EXTENSIONS_KEY] = objects(fields, keys.EXTENSIONS_KEY)
    names = [entry.get("name") if isinstance(entry, dict) else entry for entry in declared]
    declared.extend(
        {"name": name, "version": version, "optional": True}
        for name, version in extensions.items()
        if name not in names
    )
