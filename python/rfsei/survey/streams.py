"""The records of `scan` and `live`, which do not say when the receiver looked."""

from contextlib import suppress
from math import nan
from pathlib import Path

from ..errors import RfseiError
from ..recordings import open_recording
from ..recordings.metadata import Fields
from .observations import MALFORMED, Look, Observations, Role

CLOCK_JUMP_S = 0.5  # between a stream's clock and its count of samples, which means a gap or a new run
MOST_OPEN = 10_000


class Stream:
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
