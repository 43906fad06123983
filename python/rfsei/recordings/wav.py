"""Stereo WAV files of I and Q. The wave module reads neither floats nor RF64, and hides where the samples lie."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

from sigmf import keys

from .faults import InputError
from .metadata import Fields, Metadata
from .source import Source, sidecar_path
from .storage import FilePart, stored_file

_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_TYPES = {
    (_PCM, 8): "cu8",
    (_PCM, 16): "ci16_le",
    (_PCM, 32): "ci32_le",
    (_FLOAT, 32): "cf32_le",
    (_FLOAT, 64): "cf64_le",
}
_MAX_CHUNKS = 1000
_LONGEST_FIELDS = 40  # bytes that we use of any chunk
_FREQUENCY_IN_NAME = re.compile(r"_(\d{1,12})(k?)Hz(?:_|$)")  # as SDR#, SDR++, SDRuno and HDSDR name their files


def is_wav(data: FilePart) -> bool:
    head = data.read(0, min(data.size, 12)).tobytes()
    return head[:4] in (b"RIFF", b"RF64") and head[8:] == b"WAVE"


def wav_source(path: Path) -> Source:
    data = stored_file(path)
    chunks = {name: (start, size) for name, start, size in _chunks(data)}
    if b"fmt " not in chunks or b"data" not in chunks:
        raise InputError("is a WAV file whose header is cut short or damaged. Copy it again.")

    def content(name: bytes) -> bytes:
        start, size = chunks.get(name, (0, 0))
        return data.read(start, min(size, _LONGEST_FIELDS)).tobytes().ljust(_LONGEST_FIELDS, b"\0")

    start, size = chunks[b"data"]
    fields = _sample_fields(content(b"fmt ")) | {keys.TRAILING_BYTES_KEY: data.size - start - size}
    capture = {keys.SAMPLE_START_KEY: 0, keys.HEADER_BYTES_KEY: start}
    if frequency := _auxi_frequency(content(b"auxi")) or _named_frequency(path):
        capture[keys.FREQUENCY_KEY] = frequency
    return Source(Metadata({"global": fields, "captures": [capture]}), data, sidecar_path(path), path)


def _chunks(data: FilePart) -> Iterator[tuple[bytes, int, int]]:
    """The name, start and size of each chunk."""
    position, long_size = 12, 0
    for _ in range(_MAX_CHUNKS):
        if position + 8 > data.size:
            return
        name, size = struct.unpack("<4sI", data.read(position, 8).tobytes())
        start = position + 8
        if name == b"ds64" and start + 16 <= data.size:  # RF64's 64-bit sizes (EBU Tech 3306)
            long_size = int.from_bytes(data.read(start + 8, 8).tobytes(), "little")
        if name == b"data":
            size = long_size or size
            # A recorder that was killed, or went past 4 GiB, leaves a size that is too small.
            if not _chunk_starts_at(data, start + size + size % 2):
                size = size if data.size - start - size == size % 2 else data.size
        yield name, start, min(size, data.size - start)
        position = start + size + size % 2


def _chunk_starts_at(data: FilePart, position: int) -> bool:
    if position + 8 > data.size:
        return False
    name, size = struct.unpack("<4sI", data.read(position, 8).tobytes())
    return bool(re.fullmatch(rb"[\w ]{4}", name)) and position + 8 + size <= data.size


def _sample_fields(fmt: bytes) -> Fields:
    coding, channels, rate, bits, subformat = struct.unpack_from("<HHI6xH8xH", fmt)
    coding = subformat if coding == _EXTENSIBLE else coding
    if channels != 2:
        raise InputError(f"is a WAV file with {channels} channel(s), but I and Q need 2. Record baseband, not audio.")
    if (coding, bits) not in _TYPES:
        raise InputError(
            f"is a WAV file of {bits}-bit samples in coding {coding}, which cannot be read. "
            "Convert it to 8, 16 or 32-bit PCM or to floats, as with: sox IN.wav -b 32 OUT.wav"
        )
    return {keys.DATATYPE_KEY: _TYPES[coding, bits], keys.SAMPLE_RATE_KEY: rate}


def _auxi_frequency(auxi: bytes) -> int | None:
    """SpectraVue's chunk: two Windows SYSTEMTIMEs, in no stated zone, then the centre. Others put XML there."""
    month, frequency = struct.unpack_from("<2xH28xI", auxi)
    return frequency if month <= 12 else None


def _named_frequency(path: Path) -> int | None:
    matches = _FREQUENCY_IN_NAME.findall(path.stem)
    return int(matches[0][0]) * (1000 if matches[0][1] else 1) if len(matches) == 1 else None
