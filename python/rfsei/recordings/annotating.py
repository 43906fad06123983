"""Keeping a scan's records in the recording's metadata. The samples are never touched."""

from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path

import sigmf
from sigmf import keys

from ..files import check_writable, write_atomically
from ..record import Record
from .extension import BEARING_KEY, get_records, put_records
from .faults import InputError, about
from .metadata import Fields, Metadata, dump_json, load_metadata, to_number, whole_number
from .recording import Recording
from .segments import first_index
from .source import SIDECAR_KEY, metadata_describing
from .spatial import ELEMENTS_KEY, INDEX_KEY
from .storage import FilePart

_DESCRIBING_KEYS = (keys.DATATYPE_KEY, keys.SAMPLE_RATE_KEY, keys.TRAILING_BYTES_KEY)


def annotate(recording: Recording, records: Iterable[Record]) -> Path:
    """Write the records in place of our earlier ones for this channel, and return the metadata file."""
    return write_atomically(recording.source.meta_path, _annotated(recording, records))


def check_annotatable(recording: Recording) -> None:
    """Raise now what `annotate` would raise after the scan."""
    _annotated(recording, [])
    check_writable(recording.source.meta_path)


def read_records(recording: Recording) -> list[Record]:
    """The records that were written for this channel, in order of their starts."""
    with about(recording.source.meta_path):
        return get_records(current_metadata(recording), recording.channel)


def current_metadata(recording: Recording) -> Metadata:
    """The metadata that holds the recording's annotations, as it is on disk now."""
    source = recording.source
    if source.described_file is None:
        return load_metadata(source.meta_path)
    return metadata_describing(source.described_file, source.meta_path) or source.metadata


def _annotated(recording: Recording, records: Iterable[Record]) -> bytes:
    source = recording.source
    # Read again, since it may have been edited during the scan.
    metadata = _sidecar(recording, source.described_file) if source.described_file else load_metadata(source.meta_path)
    with about(source.meta_path):
        put_records(metadata, records, recording.channel, first_index(metadata))
        if recording.channels > 1 and any(BEARING_KEY in fields for fields in metadata.annotations):
            metadata.globals.setdefault(ELEMENTS_KEY, recording.channels)  # the extension requires these two
            metadata.globals.setdefault(INDEX_KEY, 0)
        return dump_json(metadata.document)


def _sidecar(recording: Recording, described: Path) -> Metadata:
    """Metadata beside a file that has none, or has it inside. All that the user added to an earlier one stays."""
    meta_path = recording.source.meta_path
    with about(recording.path):
        fresh = _description(recording, described)
        if not meta_path.exists():
            return fresh
        earlier = metadata_describing(described, meta_path)
        if earlier is None:
            raise InputError(f"cannot be annotated, as {meta_path} exists and does not describe it. Move that file.")
    earlier.globals.update({key: fresh.globals[key] for key in _DESCRIBING_KEYS if key in fresh.globals})
    by_start = {to_number(capture.get(keys.SAMPLE_START_KEY)): capture for capture in fresh.captures}
    for capture in earlier.captures:
        capture.update(by_start.get(to_number(capture.get(keys.SAMPLE_START_KEY)), {}))
    return earlier


def _description(recording: Recording, described: Path) -> Metadata:
    """What the file and the user's options say, as metadata that other SigMF tools can open."""
    data = recording.source.data
    if not isinstance(data, FilePart):
        raise InputError("is compressed, and so cannot be annotated. Unpack it first, or keep the records with --json.")
    metadata = Metadata(deepcopy(recording.source.metadata.document))
    fields = metadata.globals
    fields.setdefault(keys.VERSION_KEY, sigmf.__specification__)
    fields |= {keys.DATATYPE_KEY: recording.layout.format.name, keys.SAMPLE_RATE_KEY: recording.sample_rate}
    first = _first_capture(metadata)
    frequency, *retunes = {segment.frequency_hz for segment in recording.segments}
    if frequency is not None and not retunes:  # it may be from --frequency
        for capture in metadata.captures:
            capture[keys.FREQUENCY_KEY] = frequency
    if described.suffix.lower() != keys.SIGMF_DATASET_EXT:
        fields |= {keys.DATASET_KEY: described.name, SIDECAR_KEY: True}
    if data.offset:  # the rest of an archive is a header and a trailer around the samples
        first[keys.HEADER_BYTES_KEY] = whole_number(first, keys.HEADER_BYTES_KEY) + data.offset
        after = described.stat().st_size - data.offset - data.size
        fields[keys.TRAILING_BYTES_KEY] = whole_number(fields, keys.TRAILING_BYTES_KEY) + after
        fields.pop(keys.SHA512_KEY, None)
    return metadata


def _first_capture(metadata: Metadata) -> Fields:
    """The capture at the first sample, which is added if there is none."""
    origin = first_index(metadata)
    captures = sorted(metadata.captures, key=lambda fields: whole_number(fields, keys.SAMPLE_START_KEY))
    if not captures or whole_number(captures[0], keys.SAMPLE_START_KEY) > origin:
        captures.insert(0, {keys.SAMPLE_START_KEY: origin})
    metadata.captures = metadata.body["captures"] = captures
    return captures[0]
