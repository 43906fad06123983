"""Runs of bytes, read a part at a time. A memory map would count against the process as it is read."""

import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .faults import InputError

Bytes = NDArray[np.uint8]

READS_AHEAD = 8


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
        raw = np.empty(count, np.uint8)
        with self.path.open("rb") as file:
            # Opening the file anew defeats the system's own reading ahead.
            os.posix_fadvise(
                file.fileno(), self.offset + start + READS_AHEAD * count, count or 1, os.POSIX_FADV_WILLNEED
            )
            file.seek(self.offset + start)
            if file.readinto(raw.data) < count:
                raise InputError("ends sooner than it did when opened, or than its header says. Copy it again.")
        return raw


def stored_file(path: Path) -> FilePart:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        kind = "folder" if stat.S_ISDIR(status.st_mode) else "pipe or a device"
        raise InputError(f"is a {kind}. Name a recording that is saved as a file.")
    path.open("rb").close()  # so that a missing permission shows now
    return FilePart(path.absolute(), 0, status.st_size)
