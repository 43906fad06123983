"""What logs say, as numbers: when and where a receiver looked, and what it saw."""

from array import array
from collections.abc import Iterable
from enum import IntEnum
from math import inf, nan
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..errors import RfseiError
from ..record import UNKNOWN
from ..recordings.metadata import Fields
from .sightings import Traits, place_sightings
from .spool import Spool

BATCH = 50_000
MOST_KINDS = 1 << 17
LEAST_GUESS = 0.5
MEASURES = ("kind", "look", "azimuth", "sample_start", "duration_s", "offset_hz", "width_hz", "power", "snr", "clipped")
_numbers = itemgetter("sample_start", "duration_s", "offset_hz", "bandwidth_hz", "power_dbfs", "snr_db", "clipped")
LARGEST_MEASURE, SHORTEST_S, NARROWEST_HZ = 1e17, 1e-9, 1e-2
MALFORMED = (ValueError, TypeError, KeyError, AttributeError, ArithmeticError, RecursionError)  # what a bad line raises


class Kind(NamedTuple):
    """All that a record says in words. Many records share one."""

    place: int
    recording: str | None
    label: str
    proof: str | None
    emitter: str | None
    calibrated: bool | None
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
NO_EVIDENCE = (None,) * len(EVIDENCE)
NUMBERS = ("place", "calibrated", "pci", "n_rb", "scs_hz", "width_mhz")


class Role(IntEnum):
    DWELL = 0
    FOLLOW_UP = 1
    RECORDING = 2  # whose length is known
    STREAM = 3  # known only to span its records


class Look(NamedTuple):
    """An unbroken stay at one tuning."""

    role: int
    place: int  # 0 for the air; otherwise a source that states no frequency, whose offsets stand for frequencies
    tuned_hz: float
    view_hz: float
    sample_rate: float
    origin: float  # the time of sample 0, in seconds since 1970; NaN without a clock
    begin_s: float
    end_s: float
    range_low_hz: float = -inf
    range_high_hz: float = inf


class Observations:
    """Add a whole dwell; or begin a look, add its records, and end it. All but the words goes to disk in batches."""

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
        self._looks: list[float] = []  # their fields, end to end
        self._place = 0

    @property
    def kinds(self) -> pd.DataFrame:
        rows = [list(map(_encodable, (*words[:-1], *words[-1]))) for words in self._ids]
        return pd.DataFrame(rows, columns=Kind._fields, dtype=object)

    def add_dwell(self, look: tuple[float, ...], records: Iterable[Fields]) -> None:
        """Take the fields of a Look. If a record is malformed, this raises and nothing is kept."""
        self._add(records, 0)
        self._looks += look
        self.look_count += 1

    def begin(self, look: Look) -> None:
        self._looks += look
        self._place = look.place

    def add(self, record: Fields) -> None:
        self._add((record,), self._place)

    def _add(self, records: Iterable[Fields], place: int) -> None:
        """Most of a report's own time is spent in this loop."""
        values: list[float] = []
        ids, look = self._ids, self.look_count
        for record in records:
            get = record.get
            guess = get("guess") if (stage := get("stage")) and (get("guess_score") or 0) >= LEAST_GUESS else None
            read = tuple(map(evidence.get, EVIDENCE)) if (evidence := get("evidence")) else NO_EVIDENCE
            words = (
                place,
                get("recording"),
                record["label"],
                get("proof"),
                get("emitter"),
                get("calibrated"),
                stage,
                guess,
                read,
            )
            kind, azimuth = ids.get(words), get("azimuth_deg")
            values += (self._new_kind(words) if kind is None else kind, look, nan if azimuth is None else azimuth)
            values += _numbers(record)
        self._values.fromlist(values)

    def end(self, look: Look) -> None:
        self._looks[-len(look) :] = look
        self.look_count += 1

    def is_full(self) -> bool:
        return len(self._values) // len(MEASURES) + len(self._looks) // len(Look._fields) >= BATCH

    def flush(self, *, is_open: bool) -> None:
        """Move the batch to disk. A look that `is_open` stays, to take more records."""
        looks = pd.DataFrame(
            np.fromiter(self._looks, float, len(self._looks)).reshape(-1, len(Look._fields)), columns=Look._fields
        )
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
        self._keep(looks.iloc[: len(looks) - is_open].reset_index(names="look"))
        self._values, self._looks = array("d"), self._looks[(len(looks) - is_open) * len(Look._fields) :]

    def note_times(self, *times: float) -> None:
        """A NaN changes nothing, since it never compares as less or more."""
        self.first, self.last = min(self.first, *times), max(self.last, *times)

    def _keep(self, looks: pd.DataFrame) -> None:
        self.looks.add(looks)
        self.note_times((looks.origin + looks.begin_s).min(), (looks.origin + looks.end_s).max())
        self.undated |= {look.look: (look.begin_s, look.end_s) for look in looks[looks.origin.isna()].itertuples()}

    def _plausible(self, values: Floats) -> Mask:
        is_bounded, azimuth = np.abs(values) < LARGEST_MEASURE, MEASURES.index("azimuth")
        is_bounded[:, azimuth] |= np.isnan(values[:, azimuth])
        good = is_bounded.all(1) & (values[:, MEASURES.index("duration_s")] >= SHORTEST_S)
        good &= values[:, MEASURES.index("width_hz")] >= NARROWEST_HZ
        self.implausible += int((~good).sum())
        return good

    def _new_kind(self, words: tuple[Any, ...]) -> int:
        kind = Kind(*words[:-1], *words[-1])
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


def _encodable(word: Any) -> Any:
    """A file's name that is not UTF-8 comes with lone surrogates."""
    return word.encode(errors="replace").decode() if isinstance(word, str) else word
