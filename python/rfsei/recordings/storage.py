"""Runs of bytes, read a part at a time. A memory map would count against the process as it is read."""

import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..native import kernels
from .faults import InputError

Bytes = NDArray[np.uint8]

CACHE_LINE = 64


class Stored(Protocol):
    @property
    def size(self) -> int: ...

    def read(self, start: int, count: int) -> Bytes:
        """Exactly `count` bytes, in a new array."""
        ...


@dataclass(frozen=True)
class FilePart:
    """It holds no open file, so threads and processes can share it and nothing needs closing."""

    path: Path
    offset: int
    size: int

    def read(self, start: int, count: int) -> Bytes:
        # Zen 3 copies three times slower to a place just past the source's in its page, where malloc puts large arrays.
        room = np.empty(count + CACHE_LINE, np.uint8)
        first = ((self.offset + start) // 8 * 8 - room.ctypes.data) % CACHE_LINE
        raw = room[first : first + count]
        self.read_into(start, raw)
        return raw

    def read_into(self, start: int, raw: Bytes) -> None:
        _require_whole(kernels.read_bytes(bytes(self.path), self.offset + start, raw))

    def read_shorts_into(self, start: int, floats: Floats, full_scale: float) -> None:
        """Convert this machine's 16-bit integers on the way, while they are still in the cache."""
        _require_whole(kernels.read_shorts(bytes(self.path), self.offset + start, floats, full_scale))


def _require_whole(is_whole: bool) -> None:
    if not is_whole:
        raise InputError("ends sooner than it did when opened, or than its header says. Copy it again.")


def stored_file(path: Path) -> FilePart:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        kind = "folder" if stat.S_ISDIR(status.st_mode) else "pipe or a device"
        raise InputError(f"is a {kind}. Name a recording that is saved as a file.")
    path.open("rb").close()  # so that a missing permission shows now
    return FilePart(path.absolute(), 0, status.st_size)
