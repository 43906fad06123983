"""Records and receipts as PDUs, with the keys that gr-pdu_utils and gr-fhss_utils use beside our own."""

import math
from collections.abc import Callable, Iterable
from dataclasses import MISSING, astuple, fields
from datetime import UTC, datetime, timedelta
from itertools import starmap
from operator import index
from typing import Any

import numpy as np
import pmt

from ..errors import require_choice, require_range
from ..frozen import altered
from ..native import load_extension
from ..record import Record, iso_time
from ..recordings.segments import MAX_FREQUENCY_HZ
from ..signal import Footprint, Receipt, Signal
from ..standards import PACKAGES

glue = load_extension("glue")

Pdu = Any
Port = Any
Meta = dict[str, Any]
SIGNALS, RECORDS, DONE = map(pmt.intern, ("signals", "records", "done"))
NO_SAMPLES = np.zeros(0, np.complex64)
LAST_POSITION = 1 << 62
ORIGIN = datetime.fromtimestamp(0, UTC)
BLANK = Record(
    signal_id=0, sample_start=0, sample_count=0, duration_s=0, offset_hz=0, bandwidth_hz=0, snr_db=0, power_dbfs=0
)


def field_picker(kind: type) -> Callable[[Meta], Meta]:
    """Return what picks a dataclass's fields. An earlier version's PDU lacks the newer ones, which have defaults."""
    wanted = [(field.name, field.default is field.default_factory is MISSING) for field in fields(kind)]
    return lambda meta: {name: meta[name] for name, is_required in wanted if is_required or name in meta}


_record_fields = field_picker(Record)


def record_to_pdu(record: Record, rate: float, receipt: Receipt | None = None) -> Pdu:
    meta = record.to_dict()
    meta.update(
        peer_band(record),
        burst_id=np.uint64(max(record.signal_id, 0)),
        start_offset=np.uint64(record.sample_start),
        end_offset=np.uint64(record.sample_start + record.sample_count),
        start_time=record.sample_start / rate,
        duration=record.duration_s,
        sample_rate=float(rate),
    )
    if record.time:
        since = datetime.fromisoformat(record.time) - ORIGIN
        meta["time"] = np.uint64(86400 * since.days + since.seconds), since.microseconds / 1e6
    if receipt:
        meta["receipt"] = _receipt_tuple(receipt)
    return glue.to_pdu(meta, NO_SAMPLES)


def record_from_pdu(pdu: Pdu) -> Record:
    """Return the record in a `records` message."""
    meta = glue.metadata_of(pdu)
    if time := meta["time"]:
        meta["time"] = iso_time(ORIGIN + timedelta(0, time[0], 1e6 * time[1]))
    meta["evidence"] = meta["evidence"] or {}
    record = altered(BLANK, **_record_fields(meta))
    check_place(record)
    return record


def receipt_to_pdu(receipt: Receipt) -> Pdu:
    return glue.to_pdu({"receipt": _receipt_tuple(receipt)}, NO_SAMPLES)


def receipt_from_pdu(pdu: Pdu) -> Receipt | None:
    """Return the receipt, which only the last of a signal's records carries."""
    meta = glue.metadata_of(pdu)
    if "receipt" not in meta:
        return None
    signal_id, cells, packets, promising, beacons = (*meta["receipt"], None)[:5]  # version 0.1 had no beacons
    check_beacons(beacons or ())
    cells, packets = (tuple(starmap(Footprint, places or ())) for places in (cells, packets))
    return Receipt(signal_id, cells, packets, promising, beacons or ())


def _receipt_tuple(receipt: Receipt) -> tuple[Any, ...]:
    return tuple(map(or_nil, astuple(receipt)))


def or_nil(value: Any) -> Any:
    """GNU Radio cannot deserialise an empty tuple, so a PDU that held one could not go to another process."""
    return None if value == () else value


def peer_band(place: Signal | Record) -> dict[str, float]:
    return {
        "center_frequency": float(place.offset_hz if place.frequency_hz is None else place.frequency_hz),
        "relative_frequency": float(place.offset_hz),
        "bandwidth": float(place.bandwidth_hz),
    }


def check_beacons(beacons: Iterable[tuple[str, float | None]]) -> None:
    for label, offset_hz in beacons:
        require_choice("a beacon's label", label, list(PACKAGES))
        require_range("a beacon's offset", offset_hz or 0, -MAX_FREQUENCY_HZ, MAX_FREQUENCY_HZ)


def check_place(place: Signal | Record) -> None:
    require_range("sample_start", index(place.sample_start), 0, LAST_POSITION)
    require_range("sample_count", index(place.sample_count), 0, LAST_POSITION)
    require_range("offset_hz", place.offset_hz, -2 * MAX_FREQUENCY_HZ, 2 * MAX_FREQUENCY_HZ)
    require_range("frequency_hz", place.frequency_hz or 0, -2 * MAX_FREQUENCY_HZ, 2 * MAX_FREQUENCY_HZ)
    require_range("bandwidth_hz", place.bandwidth_hz, math.ulp(0), MAX_FREQUENCY_HZ)
    if not math.isfinite(place.snr_db + place.power_dbfs):
        raise ValueError("it holds NaN or infinity")
