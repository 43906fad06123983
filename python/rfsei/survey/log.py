"""The survey's log: JSON lines, one for each start and one for each dwell, which holds that dwell's records."""

import fcntl
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from ..errors import RfseiError
from ..files import PathLike, writing_errors
from ..radios.base import Range
from ..record import Record
from ..recordings.metadata import Fields

LOG_VERSION = 1
BLOCK = 1 << 16
OPENING = b'{"kind":"start"'
# The report compares levels and counts steps across a whole log, so these cannot change within one.
FIXED_SETTINGS = {"ranges_hz": "range", "sample_rate": "--rate", "gain_db": "--gain", "antenna": "--antenna"}


@dataclass(frozen=True, kw_only=True)
class Start:
    """The fields of both kinds of line are described in docs/survey.md."""

    time: str
    radio: str
    ranges_hz: Sequence[Range]
    sample_rate: float
    gain_db: float | None
    antenna: str | None
    ppm: float
    dwell_s: float

    def to_dict(self) -> Fields:
        return {"kind": "start", "log_version": LOG_VERSION, **vars(self)}


@dataclass(frozen=True, kw_only=True)
class Dwell:
    time: str
    sweep: int
    step: int
    follow_up: bool = False
    tuned_hz: float
    sample_rate: float
    view_hz: float
    range_hz: Range
    status: Literal["ok", "short", "dropped"] = "dropped"
    reason: str | None = None
    observed_s: float = 0.0
    records: Sequence[Record] = ()

    def to_dict(self) -> Fields:
        records = [_without_nulls(record.to_dict()) for record in self.records]
        return _without_nulls({"kind": "dwell", **vars(self), "records": records})


def check_version(path: PathLike, name: str, version: Any, newest: int) -> None:
    if version > newest:
        raise RfseiError(f"{path}: has {name} {version}, but this gr-rfsei reads up to {newest}. Upgrade gr-rfsei.")


class SurveyLog:
    """Appends whole lines, and forces each to disk. A second survey cannot open the same log."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        if self.path.exists() and not self.path.is_file():
            raise RfseiError(f"{path}: is not a regular file. Give the name of a file for the log.")
        with writing_errors(path):
            self._file = self.path.open("a+b")
        try:
            self._lock()
            self._first = self._first_line()
        except RfseiError:
            self._file.close()
            raise

    def begin(self, start: Start) -> tuple[int, int]:
        """Log a start, and return the sweep and the step to go on from."""
        settings = json.loads(json.dumps(start.to_dict()))
        for name, option in FIXED_SETTINGS.items():
            if self._first and self._first.get(name) != settings[name]:
                raise RfseiError(
                    f"{self.path}: holds a survey with {name} {self._first.get(name)}, not {settings[name]}. "
                    f"Give the same {option} to resume it, or another --log."
                )
        position = self._next_step()
        self._end_torn_line()
        self.append(start)
        return position

    def append(self, entry: Start | Dwell) -> None:
        self._write(json.dumps(entry.to_dict(), allow_nan=False, separators=(",", ":")).encode() + b"\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with writing_errors(self.path):
            self._file.close()

    def _write(self, content: bytes) -> None:
        with writing_errors(self.path):
            self._file.write(content)
            self._file.flush()
            os.fsync(self._file.fileno())

    def _lock(self) -> None:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise RfseiError(f"{self.path}: another survey is writing it. Stop that, or give another --log.") from error

    def _first_line(self) -> Fields | None:
        """Return the first start that was written whole."""
        self._file.seek(0)
        while line := self._file.readline(BLOCK):
            if (fields := _parsed(line)).get("kind") == "start" and isinstance(fields.get("log_version"), int):
                check_version(self.path, "log version", fields["log_version"], LOG_VERSION)
                return fields
            if not OPENING.startswith(line.rstrip(b"\n")[: len(OPENING)]):
                raise RfseiError(f"{self.path}: exists, and is not a survey's log. Give another --log.")
        return None

    def _next_step(self) -> tuple[int, int]:
        for fields in map(_parsed, self._lines_from_end()):
            sweep, step = fields.get("sweep"), fields.get("step")
            if isinstance(sweep, int) and isinstance(step, int):
                return sweep, step + (fields.get("status") != "dropped" or bool(fields.get("follow_up")))
        return 0, 0

    def _end_torn_line(self) -> None:
        """What a kill left of a line stays, on a line of its own: the log is only ever added to."""
        if next(self._lines_from_end(), b""):
            self._write(b"\n")

    def _lines_from_end(self) -> Iterator[bytes]:
        position, rest = self._file.seek(0, os.SEEK_END), b""
        while position:
            size = min(max(BLOCK, len(rest)), position)
            position = self._file.seek(position - size)
            rest, *lines = (self._file.read(size) + rest).split(b"\n")
            yield from reversed(lines)
        yield rest


def _parsed(line: bytes) -> Fields:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _without_nulls(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value is not None}
