"""Reading surveys' logs, and the records of `scan` and `live`, which do not say when the receiver looked."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from math import nan
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import RfseiError
from ..files import PathLike
from ..record import FORMAT_VERSION
from ..recordings import open_recording
from .lines import Damaged, json_blocks
from .log import LOG_VERSION, Fields, check_version
from .observations import Look, Observations, Role

CLOCK_JUMP_S = 0.5  # between a stream's clock and its count of samples, which means a gap or a new run
LATEST_TIME, LONGEST_S, HIGHEST_HZ = 1e10, 1e9, 1e12
MOST_BAD_OPENING_LINES = 100
MOST_OPEN = 10_000
MOST_OUTAGES = 20
_extent = itemgetter("tuned_hz", "view_hz", "sample_rate", "observed_s")
ROLES = {False: float(Role.DWELL), True: float(Role.FOLLOW_UP)}
MALFORMED = (ValueError, TypeError, KeyError, AttributeError, ArithmeticError, RecursionError)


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
        self._stream: _Stream | None = None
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
            self._stream = _Stream(self._seen, name, str(self._path), tuned_hz, origin, rate, start_s)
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


class _Stream:
    """A run of records from one source at one tuning, which is taken for a look from the first to the last."""

    def __init__(
        self,
        seen: Observations,
        name: str | None,
        log: str,
        tuned_hz: float | None,
        origin: float | None,
        rate: float,
        begin_s: float,
    ) -> None:
        self.name, self._seen, self._tuned_hz, self._origin, self._rate = name, seen, tuned_hz, origin, rate
        self._begin_s = self._end_s = begin_s
        self._open: dict[int, Fields] = {}
        place = seen.places.setdefault(str(name or log), len(seen.places)) if tuned_hz is None else 0
        clock = nan if origin is None else origin
        self._look = Look(Role.STREAM, place, round(tuned_hz or 0), round(rate, 3), rate, clock, begin_s, begin_s)
        seen.begin(self._look)

    def continues(self, name: str | None, tuned_hz: float | None, origin: float | None, rate: float) -> bool:
        return (
            name == self.name
            and abs(rate - self._rate) < 1e-3 * rate
            and (tuned_hz == self._tuned_hz or _agree(tuned_hz, self._tuned_hz, 1.0))
            and _agree(origin, self._origin, CLOCK_JUMP_S)
        )

    def add(self, record: Fields, start_s: float) -> None:
        if record["state"] != "open":
            self._seen.add(record)
            self._open.pop(record["signal_id"], None)
        elif len(self._open) < MOST_OPEN:
            self._open[record["signal_id"]] = record
        if start_s < self._begin_s:
            self._begin_s = start_s
        if (stop_s := start_s + record["duration_s"]) > self._end_s:
            self._end_s = stop_s

    def end(self) -> Look:
        """A signal that was announced and never closed was still on when the run was killed."""
        for record in self._open.values():
            with suppress(*MALFORMED):
                self._seen.add({**record, "duration_s": self._end_s - record["sample_start"] / self._rate})
        look = self._look._replace(begin_s=self._begin_s, end_s=self._end_s)
        self._seen.end(look := self._measured(look) or look)
        return look

    def _measured(self, look: Look) -> Look | None:
        """Take the look's length from its recording, if that is still where the records say, and fits them."""
        try:
            if not (self.name and Path(self.name).is_file()):
                return None
            recording = open_recording(self.name, channel=0)
        except (RfseiError, OSError):
            return None
        rate, slack = recording.sample_rate, 0.5
        first, last = look.begin_s * rate + slack, look.end_s * rate - slack
        held = [
            one for one in recording.segments if first < one.sample_start + one.sample_count and one.sample_start < last
        ]
        if not held or abs(rate - self._rate) > 1e-3 * rate or last > recording.sample_count:
            return None
        stop = held[-1].sample_start + held[-1].sample_count
        return look._replace(role=Role.RECORDING, begin_s=held[0].sample_start / rate, end_s=stop / rate)


def _agree(one: float | None, other: float | None, tolerance: float) -> bool:
    return one is other if one is None or other is None else abs(one - other) < tolerance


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
