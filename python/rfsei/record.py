"""What is said about one signal: the product's output."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

UNKNOWN = "unknown"
FORMAT_VERSION = 1

State = Literal["open", "closed"]

_encode = json.JSONEncoder(allow_nan=False, check_circular=False).encode


def iso_time(moment: datetime) -> str:
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z")


@dataclass(frozen=True, kw_only=True)
class Record:
    """The fields are described in docs/records.md."""

    recording: str | None = None
    signal_id: int
    state: State = "closed"
    sample_start: int
    sample_count: int
    time: str | None = None  # ISO 8601, in UTC
    duration_s: float
    offset_hz: float
    bandwidth_hz: float
    frequency_hz: float | None = None
    snr_db: float
    power_dbfs: float
    clipped: bool = False
    label: str = UNKNOWN
    proof: str | None = None
    evidence: dict[str, int | float | str] = field(default_factory=dict)
    guess: str | None = None
    guess_score: float | None = None
    stage: str | None = None
    azimuth_deg: float | None = None
    azimuth_fit: float | None = None
    calibrated: bool | None = None
    emitter: str | None = None
    emitter_score: float | None = None

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "format_version": FORMAT_VERSION}

    def to_json(self) -> str:
        return _encode(self.to_dict())
