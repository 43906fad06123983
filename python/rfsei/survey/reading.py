"""Reading surveys' logs, and the records of `scan` and `live`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import RfseiError
from ..files import PathLike
from ..record import FORMAT_VERSION
from ..recordings.metadata import Fields
from .lines import Damaged, json_blocks
from .log import LOG_VERSION, check_version
from .observations import MALFORMED, Observations, Role
from .streams import Stream

LATEST_TIME, LONGEST_S, HIGHEST_HZ = 1e10, 1e9, 1e12
MOST_BAD_OPENING_LINES = 100
MOST_OUTAGES = 20
_extent = itemgetter("tuned_hz", "view_hz", "sample_rate", "observed_s")
ROLES = {False: float(Role.DWELL), True: float(Role.FOLLOW_UP)}


class Setting(NamedTuple):
    radio: str
    sample_rate: float
    gain_db: float | None
    dwell_s: float


@dataclass
class Outage:
    first: float
    last: float
    reason: str
    dwells: int = 0


@dataclass
class Logs:
    """Everything that was read."""

    names: list[str] = field(default_factory=list)
    observations: Observations = field(default_factory=Observations)
    settings: list[Setting] = field(default_factory=list)
    sweeps: int = 0
    counts: Counter[str] = field(default_factory=Counter)  # of dwells by status, of outages and of recordings
    outages: list[Outage] = field(default_factory=list)  # the longest, and the last
    warnings: list[str] = field(default_factory=list)


def read_logs(paths: Iterable[PathLike]) -> Logs:
    logs = Logs()
    for path in {Path(path).resolve(): Path(path) for path in paths}.values():
        logs.names.append(path.name)
        try:
            _Reader(path, logs).read()
        except OSError as error:
            raise RfseiError(f"{path}: cannot be read ({error.strerror or error}). Check its name.") from error
    logs.observations.flush(is_open=False)
    if count := logs.observations.implausible:
        logs.warnings.append(f"{count} records with impossible values were left out.")
    return logs


class _Reader:
    def __init__(self, path: Path, logs: Logs) -> None:
        self._path, self._logs, self._seen = path, logs, logs.observations
        self._stream: Stream | None = None
        self._is_out = False
        self._sweep: int | None = None
        self._measured: set[tuple[str | None, float]] = set()

    def read(self) -> None:
        good, bad, first_fault, first = 0, 0, "", 1
        for block in json_blocks(self._path):
            for number, fields in enumerate(block, first):
                try:
                    if "kind" in fields:
                        self._take_entry(fields)
                    else:
                        self._take_record(fields)
                    good += 1
                except MALFORMED as error:
                    if fault := _fault(fields, error):
                        bad, first_fault = bad + 1, first_fault or f"line {number} {fault}"
            first += len(block)
            if not good and bad > MOST_BAD_OPENING_LINES:
                break
            if self._seen.is_full():
                self._seen.flush(is_open=self._stream is not None)
        self._end_stream()
        if not good:
            raise _not_a_log(self._path, first_fault or "it is empty")
        if bad:
            lines = "1 line was" if bad == 1 else f"{bad} lines were"
            self._logs.warnings.append(f"{self._path.name}: {lines} left out ({first_fault}).")

    def _take_entry(self, fields: Fields) -> None:
        kind = fields["kind"]
        if self._stream:
            self._end_stream()
        if kind == "dwell":
            self._take_dwell(fields)
        elif kind == "start":
            check_version(self._path, "log version", fields["log_version"], LOG_VERSION)
            gain = None if fields["gain_db"] is None else float(fields["gain_db"])
            setting = Setting(str(fields["radio"]), float(fields["sample_rate"]), gain, float(fields["dwell_s"]))
            self._logs.settings += [setting] * (setting not in self._logs.settings)
        else:
            raise ValueError(kind)

    def _take_dwell(self, dwell: Fields) -> None:
        status, time = dwell["status"], _seconds(dwell["time"])
        if status == "dropped":
            self._note_outage(time, str(dwell.get("reason", "")))
            self._seen.note_times(time)
        else:
            low_hz, high_hz = dwell["range_hz"]
            tuned_hz, view_hz, rate, end_s = _extent(dwell)
            is_tuned = 0 < tuned_hz < HIGHEST_HZ and 0 <= low_hz < high_hz <= HIGHEST_HZ
            if not (is_tuned and 0 < view_hz <= rate < HIGHEST_HZ and 0 < end_s < LONGEST_S):
                raise ValueError(dwell)
            look = ROLES[dwell["follow_up"]], 0.0, tuned_hz, view_hz, rate, time, 0.0, end_s, low_hz, high_hz
            self._seen.add_dwell(look, dwell["records"])
            self._logs.sweeps += dwell.get("sweep") != self._sweep
            self._sweep = dwell.get("sweep")
        self._logs.counts[status] += 1
        self._is_out = status == "dropped"

    def _note_outage(self, time: float, reason: str) -> None:
        outages = self._logs.outages
        if not self._is_out:
            self._logs.counts["outages"] += 1
            if len(outages) == MOST_OUTAGES:
                outages.remove(min(outages, key=lambda outage: outage.dwells))
            outages.append(Outage(time, time, reason))
        outages[-1].last = time
        outages[-1].dwells += 1

    def _take_record(self, record: Fields) -> None:
        if (version := record["format_version"]) != FORMAT_VERSION:
            check_version(self._path, "record format", version, FORMAT_VERSION)
        get, duration_s = record.get, record["duration_s"]
        name, frequency_hz, time, rate = (
            get("recording"),
            get("frequency_hz"),
            get("time"),
            record["sample_count"] / duration_s,
        )
        start_s = record["sample_start"] / rate
        tuned_hz = None if frequency_hz is None else frequency_hz - record["offset_hz"]
        origin = None if time is None else _seconds(time) - start_s
        if not (0 <= start_s < start_s + duration_s < LONGEST_S):
            raise ValueError(start_s)
        if not (self._stream and self._stream.continues(name, tuned_hz, origin, rate)):
            if not (0 < rate < HIGHEST_HZ and abs(tuned_hz or 0) < HIGHEST_HZ and isinstance(name, str | None)):
                raise ValueError(record)
            follows = self._stream is not None and self._stream.name == name
            self._end_stream()
            self._stream = Stream(self._seen, name, str(self._path), tuned_hz, origin, rate, start_s)
            self._logs.counts["recordings"] += not follows
        self._stream.add(record, start_s)

    def _end_stream(self) -> None:
        stream, self._stream = self._stream, None
        if stream and (look := stream.end()).role == Role.RECORDING:
            if (stream.name, look.begin_s) in self._measured:
                raise RfseiError(
                    f"{self._path}: the records of {stream.name!r} are not together, so its time would count twice. "
                    "Give each recording's records once, in the order that they were written."
                )
            self._measured.add((stream.name, look.begin_s))


def _seconds(time: str) -> float:
    moment = datetime.fromisoformat(time)
    if moment.tzinfo is None or not 0 <= (seconds := moment.timestamp()) < LATEST_TIME:
        raise ValueError(time)
    return seconds


def _fault(fields: Any, error: Exception) -> str:
    if isinstance(fields, Damaged):
        return fields.fault
    if not isinstance(fields, dict):
        return "is not a JSON object"
    return f"has no {error}" if isinstance(error, KeyError) else "has a value that cannot be right"


def _not_a_log(path: Path, cause: str) -> RfseiError:
    return RfseiError(
        f"{path}: holds no records: {cause}. Give the log of `rfsei survey`, "
        "or what `rfsei scan --json` or `rfsei live` wrote, with one JSON object on each line, as `jq -c` writes them."
    )
