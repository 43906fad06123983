"""From the name that a user gives to the metadata and the samples."""

from pathlib import Path

from sigmf import keys

from .faults import InputError, about
from .formats import find_format
from .metadata import Fields, Metadata, load_json, load_metadata
from .npy import is_npy, npy_source
from .source import SIDECAR_KEY, Source, metadata_describing, plain_name, sidecar_path
from .storage import stored_file
from .wav import is_wav, wav_source

ARCHIVE_SUFFIXES = (*keys.SIGMF_ARCHIVE_EXTS, ".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz")  # also packed by hand


def is_collection(path: Path) -> bool:
    return path.suffix.lower() == keys.SIGMF_COLLECTION_EXT


def collection_fields(path: Path) -> Fields:
    collection = load_json(stored_file(path)).get("collection")
    return collection if isinstance(collection, dict) else {}


def collection_members(path: Path) -> list[Path]:
    """The metadata file of each channel, in order."""
    streams = collection_fields(path).get(keys.STREAMS_KEY)
    if not streams or not isinstance(streams, list):
        raise InputError(f'lists no recordings. Add {keys.STREAMS_KEY} to its "collection" object.')
    names = (plain_name(_stream_name(stream), keys.STREAMS_KEY) for stream in streams)
    return [path.with_name(name.removesuffix(keys.SIGMF_METADATA_EXT) + keys.SIGMF_METADATA_EXT) for name in names]


def _stream_name(stream: object) -> object:
    if isinstance(stream, dict):
        return stream.get("name")
    return stream[0] if isinstance(stream, list) and stream else stream  # SigMF 1.0 has [name, hash]


def locate(path: Path) -> Source:
    if path.suffix.lower() == keys.SIGMF_METADATA_EXT:
        return _pair_source(path)
    if path.name.lower().endswith(ARCHIVE_SUFFIXES):
        from .archives import archive_source  # tarfile and the compressors are slow to import

        return archive_source(path)
    if not path.exists() and sidecar_path(path).exists():  # the pair's name without a suffix
        return _pair_source(sidecar_path(path))
    data = stored_file(path)
    if path.suffix.lower() == keys.SIGMF_DATASET_EXT:
        meta_path = _with_suffix(path, keys.SIGMF_METADATA_EXT)
        if meta_path.exists():
            return Source(load_metadata(meta_path), data, meta_path)
        return Source(_bare_metadata(path), data, meta_path, path)
    for meta_path in (sidecar_path(path), path.with_suffix(keys.SIGMF_METADATA_EXT)):
        metadata = metadata_describing(path, meta_path)
        # Our own would be out of date after the file is recorded again under the same name.
        if metadata and not metadata.globals.get(SIDECAR_KEY):
            return Source(metadata, data, meta_path)
    if is_npy(data):
        return npy_source(path)
    return wav_source(path) if is_wav(data) else Source(_bare_metadata(path), data, sidecar_path(path), path)


def _pair_source(meta_path: Path) -> Source:
    metadata = load_metadata(meta_path)
    data_path = _with_suffix(meta_path, keys.SIGMF_DATASET_EXT)
    if dataset := metadata.globals.get(keys.DATASET_KEY):
        data_path = meta_path.with_name(plain_name(dataset, keys.DATASET_KEY))
    if not data_path.exists():
        reason = (
            f" (the metadata says {keys.METADATA_ONLY_KEY})" if metadata.globals.get(keys.METADATA_ONLY_KEY) else ""
        )
        raise InputError(f"has no samples: {data_path} does not exist{reason}. Put that file beside the metadata.")
    with about(data_path):
        return Source(metadata, stored_file(data_path), meta_path)


def _with_suffix(path: Path, suffix: str) -> Path:
    return path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)


def _bare_metadata(path: Path) -> Metadata:
    """All that a raw file says of itself: its type, if the suffix is the name of one."""
    named = find_format(path.suffix.removeprefix("."))
    return Metadata({"global": {keys.DATATYPE_KEY: named.name} if named else {}})
