"""Signals, records and receipts as PDUs, with the keys that gr-pdu_utils and gr-fhss_utils use beside our own."""

import math
from collections.abc import Iterable
from dataclasses import MISSING, astuple, fields
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import starmap
from operator import index
from typing import Any, get_args

import numpy as np
import pmt

from ..arrays import Samples
from ..dsp.levels import mean_power, to_db
from ..errors import require_choice, require_range
from ..native import load_extension
from ..radios.timeline import LATEST_DATE_S
from ..record import Record, iso_time
from ..recordings.segments import MAX_FREQUENCY_HZ
from ..sensing.settings import RATES
from ..signal import BRIEF_KINDS, Footprint, Kind, Receipt, Signal
from ..standards import PACKAGES

glue = load_extension("glue")

Pdu = Any
Port = Any
SIGNALS, RECORDS, DONE = map(pmt.intern, ("signals", "records", "done"))
NO_SAMPLES = np.zeros(0, np.complex64)
LAST_POSITION = 1 << 62
MOST_UNREAD = 1024

# Parsing a record costs more than making its PDU, so the first reader in this process is spared it.
_unread: dict[int, tuple[Pdu, Record]] = {}


def signal_to_pdu(signal: Signal) -> Pdu:
    ours = {name: value for name, value in vars(signal).items() if name not in ("samples", "start_time")}
    peers = {
        "burst_id": np.uint64(signal.signal_id),
        "start_offset": np.uint64(signal.excerpt_start),
        "end_offset": np.uint64(signal.excerpt_stop),
        "start_time": signal.excerpt_start / signal.input_rate,
        "duration": (signal.excerpt_stop - signal.excerpt_start) / signal.input_rate,
        **_peer_band(signal),
    }
    return glue.to_pdu(
        {**ours, **peers, "beacons": _or_nil(signal.beacons), "time": _time_tuple(signal.start_time)}, signal.samples
    )


def signal_from_pdu(pdu: Pdu, position: int = 0) -> Signal:
    """Read one of our signals, or another module's burst, which starts at `position` if it does not say where."""
    meta, samples = glue.from_pdu(pdu)
    if "signal_id" not in meta:
        meta = _foreign_burst(meta, samples, position)
    time = meta.get("time")
    meta |= {"samples": samples, "start_time": time and sum(time), "beacons": meta.get("beacons") or ()}
    signal = Signal(**_arguments(Signal, meta))
    _check_signal(signal)
    return signal


def _arguments(kind: type, meta: dict[str, Any]) -> dict[str, Any]:
    """Pick a dataclass's fields. A PDU from an earlier version lacks the newer ones, which have defaults."""
    return {name: meta[name] for name, is_required in _fields(kind) if is_required or name in meta}


@cache
def _fields(kind: type) -> list[tuple[str, bool]]:
    return [(field.name, field.default is field.default_factory is MISSING) for field in fields(kind)]


def _check_signal(signal: Signal) -> None:
    require_choice("kind", signal.kind, list(get_args(Kind)))
    _check_place(signal)
    for name in ("signal_id", "excerpt_start", "excerpt_stop"):
        require_range(name, index(getattr(signal, name)), 0, LAST_POSITION)
    require_range("time", signal.start_time or 0, -LATEST_DATE_S, LATEST_DATE_S)
    require_range("sample_rate", signal.sample_rate, math.ulp(0), RATES[1])
    require_range("input_rate", signal.input_rate, *RATES)
    if not math.isfinite(mean_power(signal.samples) + sum(dict(signal.scores or {}).values())):
        raise ValueError("it holds NaN or infinity")
    if not len(signal.samples) and signal.kind in BRIEF_KINDS:
        raise ValueError("it holds no samples")
    _check_beacons(signal.beacons)


def _check_beacons(beacons: Iterable[tuple[str, float | None]]) -> None:
    for label, offset_hz in beacons:
        require_choice("a beacon's label", label, list(PACKAGES))
        require_range("a beacon's offset", offset_hz or 0, -MAX_FREQUENCY_HZ, MAX_FREQUENCY_HZ)


def _check_place(place: Signal | Record) -> None:
    for name in ("sample_start", "sample_count"):
        require_range(name, index(getattr(place, name)), 0, LAST_POSITION)
    for name in ("offset_hz", "frequency_hz"):
        require_range(name, getattr(place, name) or 0, -2 * MAX_FREQUENCY_HZ, 2 * MAX_FREQUENCY_HZ)
    require_range("bandwidth_hz", place.bandwidth_hz, math.ulp(0), MAX_FREQUENCY_HZ)
    if not math.isfinite(place.offset_hz + place.snr_db + place.power_dbfs):
        raise ValueError("it holds NaN or infinity")


def _foreign_burst(meta: dict[str, Any], samples: Samples, position: int) -> dict[str, Any]:
    rate = float(meta["sample_rate"])
    require_range("sample_rate", rate, *RATES)
    input_rate, offset_hz = float(meta.get("input_rate", rate)), float(meta.get("relative_frequency", 0))
    start, count = int(meta.get("start_offset", position)), round(len(samples) * input_rate / rate)
    signal = Signal(
        signal_id=int(meta.get("burst_id", 0)),
        kind="carrier" if len(samples) >= 0.005 * rate else "burst",  # long enough for a cell's sync signals
        input_rate=input_rate,
        sample_start=start,
        sample_count=count,
        tuned_hz=meta["center_frequency"] - offset_hz if "center_frequency" in meta else None,
        offset_hz=offset_hz,
        bandwidth_hz=min(float(meta.get("bandwidth", rate)), rate),
        snr_db=float(meta.get("snr_db", meta.get("magnitude", 0))),
        power_dbfs=to_db(mean_power(samples)),
        sample_rate=rate,
        excerpt_start=start,
        excerpt_stop=start + count,
    )
    if not len(samples):
        raise ValueError("it holds no samples")
    return {**vars(signal), "time": meta.get("burst_time")}


def record_to_pdu(record: Record, rate: float, receipt: Receipt | None = None) -> Pdu:
    peers = {
        "burst_id": np.uint64(max(record.signal_id, 0)),
        "start_offset": np.uint64(record.sample_start),
        "end_offset": np.uint64(record.sample_start + record.sample_count),
        "start_time": record.sample_start / rate,
        "duration": record.duration_s,
        "sample_rate": float(rate),
        **_peer_band(record),
    }
    moment = datetime.fromisoformat(record.time) if record.time else None
    time = moment and (np.uint64(moment.replace(microsecond=0).timestamp()), moment.microsecond / 1e6)
    extra = {"receipt": _receipt_tuple(receipt)} if receipt else {}
    pdu = glue.to_pdu({**record.to_dict(), **peers, "time": time, **extra}, NO_SAMPLES)
    if len(_unread) >= MOST_UNREAD:
        _unread.clear()
    _unread[id(pdu)] = pdu, record
    return pdu


def record_from_pdu(pdu: Pdu) -> Record:
    """Return the record in a `records` message."""
    if known := _unread.pop(id(pdu), None):
        return known[1]
    meta, _ = glue.from_pdu(pdu)
    time = meta["time"] and iso_time(datetime.fromtimestamp(meta["time"][0], UTC) + timedelta(seconds=meta["time"][1]))
    record = Record(**_arguments(Record, meta | {"time": time, "evidence": meta["evidence"] or {}}))
    _check_place(record)
    return record


def receipt_to_pdu(receipt: Receipt) -> Pdu:
    return glue.to_pdu({"receipt": _receipt_tuple(receipt)}, NO_SAMPLES)


def receipt_from_pdu(pdu: Pdu) -> Receipt | None:
    """Return the receipt, which only the last of a signal's records carries."""
    meta, _ = glue.from_pdu(pdu)
    if "receipt" not in meta:
        return None
    signal_id, cells, packets, promising, beacons = (*meta["receipt"], None)[:5]  # version 0.1 had no beacons
    _check_beacons(beacons or ())
    cells, packets = (tuple(starmap(Footprint, places or ())) for places in (cells, packets))
    return Receipt(signal_id, cells, packets, promising, beacons or ())


def _receipt_tuple(receipt: Receipt) -> tuple[Any, ...]:
    return tuple(map(_or_nil, astuple(receipt)))


def _or_nil(value: Any) -> Any:
    """GNU Radio cannot deserialise an empty tuple, so a PDU that held one could not go to another process."""
    return None if value == () else value


def _peer_band(place: Signal | Record) -> dict[str, float]:
    return {
        "center_frequency": float(place.offset_hz if place.frequency_hz is None else place.frequency_hz),
        "relative_frequency": float(place.offset_hz),
        "bandwidth": float(place.bandwidth_hz),
    }


def _time_tuple(time: float | None) -> tuple[np.uint64, float] | None:
    """Whole and fractional seconds, as UHD gives them. A text would be a PMT symbol, which is never freed."""
    return None if time is None else (np.uint64(time // 1), time % 1)
