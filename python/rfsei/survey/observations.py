"""What logs say, as numbers: when and where a receiver looked, and what it saw."""

from array import array
from collections.abc import Iterable
from enum import IntEnum
from math import inf, isnan, nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..errors import RfseiError
from ..record import UNKNOWN
from .log import Fields
from .sightings import Traits, place_sightings
from .spool import Spool

BATCH = 50_000
MOST_KINDS = 1 << 17
LEAST_GUESS = 0.5
MEASURES = ("kind", "look", "start_s", "duration_s", "offset_hz", "width_hz", "power", "snr", "clipped", "azimuth")
LARGEST_MEASURE = 1e12


class Kind(NamedTuple):
    """All that a record says in words. Many records share one."""

    place: int
    recording: str | None
    label: str
    proof: str | None
    emitter: str | None
    stage: str | None
    guess: str | None
    pci: int | None
    n_rb: int | None
    duplex: str | None
    scs_hz: float | None
    operation_mode: str | None
    format: str | None
    width_mhz: int | None
    phy: str | None


EVIDENCE = Kind._fields[Kind._fields.index("pci") :]
NUMBERS = ("place", "pci", "n_rb", "scs_hz", "width_mhz")


class Role(IntEnum):
    DWELL = 0
    FOLLOW_UP = 1
    RECORDING = 2  # whose length is known
    STREAM = 3  # known only to last until its last record


class Look(NamedTuple):
    """An unbroken stay at one tuning."""

    role: int
    place: int  # 0 for the air; otherwise a source that states no frequency, whose offsets stand for frequencies
    tuned_hz: float
    view_hz: float
    origin: float  # the time of sample 0, in seconds since 1970; NaN without a clock
    begin_s: float
    end_s: float
    range_low_hz: float = -inf
    range_high_hz: float = inf


class Observations:
    """Begin a look, add its records, and end it. All but the words goes to disk in batches."""

    def __init__(self) -> None:
        self.named, self.unknown, self.looks = Spool(), Spool(), Spool()
        self.places = {"": 0}
        self.record_count = self.implausible = 0
        self.first, self.last = inf, -inf  # of the looks that have a clock
        self.undated: dict[int, tuple[float, float]] = {}  # each look's beginning and end
        self.look_count = 0
        self._ids: dict[tuple[Any, ...], int] = {}
        self._traits: list[Traits] = []
        self._values = array("d")
        self._looks: list[Look] = []

    @property
    def kinds(self) -> pd.DataFrame:
        return pd.DataFrame(list(self._ids), columns=Kind._fields, dtype=object)

    def begin(self, look: Look, records: Iterable[Fields] = (), rate: float = 1.0) -> None:
        """If a record is malformed, this raises and nothing is kept."""
        held = len(self._values)
        self._looks.append(look)
        try:
            for record in records:
                self.add(record, rate)
        except Exception:
            del self._values[held:], self._looks[-1]
            raise

    def add(self, record: Fields, rate: float) -> None:
        get = record.get
        words = (
            self._looks[-1].place,
            get("recording"),
            record["label"],
            get("proof"),
            get("emitter"),
            get("stage"),
            get("guess") if get("stage") and (get("guess_score") or 0) >= LEAST_GUESS else None,
            *map(record["evidence"].get, EVIDENCE),
        )
        kind, azimuth = self._ids.get(words), get("azimuth_deg")
        self._values.fromlist(
            [
                self._new_kind(words) if kind is None else kind,
                self.look_count,
                record["sample_start"] / rate,
                record["duration_s"],
                record["offset_hz"],
                record["bandwidth_hz"],
                record["power_dbfs"],
                record["snr_db"],
                record["clipped"],
                nan if azimuth is None else azimuth,
            ]
        )

    def end(self, look: Look) -> None:
        self._looks[-1] = look
        if not isnan(look.origin):
            self.first = min(self.first, look.origin + look.begin_s)
            self.last = max(self.last, look.origin + look.end_s)
        else:
            self.undated[self.look_count] = look.begin_s, look.end_s
        self.look_count += 1

    def flush(self, *, is_open: bool, if_full: bool = False) -> None:
        """Move the batch to disk. A look that `is_open` stays, to take more records."""
        if if_full and len(self._values) < BATCH * len(MEASURES) and len(self._looks) < BATCH:
            return
        looks = pd.DataFrame(np.array(self._looks, float).reshape(-1, len(Look._fields)), columns=Look._fields)
        looks.index += self.look_count + is_open - len(looks)
        values = np.frombuffer(self._values).reshape(-1, len(MEASURES))
        records = pd.DataFrame(values[self._plausible(values)], columns=MEASURES).astype({"kind": int, "look": int})
        self.record_count += len(records)
        traits = pd.DataFrame(
            np.array(self._traits, bool).reshape(-1, len(Traits._fields))[records.kind], columns=Traits._fields
        )
        named, unknown = place_sightings(records, looks, traits)
        self.named.add(named)
        self.unknown.add(unknown)
        self.looks.add(looks.iloc[: len(looks) - is_open])
        self._values, self._looks = array("d"), self._looks[len(looks) - is_open :]

    def _plausible(self, values: Floats) -> Mask:
        good = (np.abs(values[:, :-1]) < LARGEST_MEASURE).all(1) & ~np.isinf(values[:, -1])
        good &= (values[:, MEASURES.index("duration_s")] > 0) & (values[:, MEASURES.index("width_hz")] > 0)
        self.implausible += int((~good).sum())
        return good

    def _new_kind(self, words: tuple[Any, ...]) -> int:
        kind = Kind(*words)
        for name, value in kind._asdict().items():
            if not isinstance(value, int | float if name in NUMBERS else str) and (
                value is not None or name == "label"
            ):
                raise TypeError(f"{name} is {value!r}")
        if len(self._ids) == MOST_KINDS:
            raise RfseiError(f"the logs hold over {MOST_KINDS} kinds of record. Report fewer of them at a time.")
        # A mirrored DBPSK packet still passes its CRC. An NR cell does not say how wide it is.
        may_be_image = kind.format == "dsss" or not kind.proof
        self._traits.append(Traits(kind.label == UNKNOWN, kind.pci is not None, may_be_image, kind.label == "nr_dl"))
        return self._ids.setdefault(words, len(self._ids))
