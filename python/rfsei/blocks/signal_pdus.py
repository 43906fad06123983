"""Signals as PDUs, and other modules' bursts as signals."""

import math
from operator import index
from typing import Any, get_args

import numpy as np
import pmt

from ..arrays import Samples
from ..dsp.levels import mean_power, to_db
from ..errors import require_choice, require_range
from ..radios.timeline import LATEST_DATE_S
from ..sensing.settings import RATES
from ..signal import BRIEF_KINDS, Kind, Signal
from .pdus import LAST_POSITION, Pdu, check_beacons, check_place, field_picker, glue, or_nil, peer_band

UNFILTERED = pmt.intern("unfiltered")

_signal_fields = field_picker(Signal)


def signal_to_pdu(signal: Signal) -> Pdu:
    ours = {name: value for name, value in vars(signal).items() if name not in ("samples", "unfiltered", "start_time")}
    peers = {
        "burst_id": np.uint64(signal.signal_id),
        "start_offset": np.uint64(signal.excerpt_start),
        "end_offset": np.uint64(signal.excerpt_stop),
        "start_time": signal.excerpt_start / signal.input_rate,
        "duration": (signal.excerpt_stop - signal.excerpt_start) / signal.input_rate,
        **peer_band(signal),
    }
    pdu = glue.to_pdu(
        {**ours, **peers, "beacons": or_nil(signal.beacons), "time": _time_tuple(signal.start_time)}, signal.samples
    )
    if signal.unfiltered is None:
        return pdu
    vector = pmt.cdr(glue.to_pdu({}, signal.unfiltered))  # PMT's own binding would convert each sample
    return pmt.cons(pmt.dict_add(pmt.car(pdu), UNFILTERED, vector), pmt.cdr(pdu))


def signal_from_pdu(pdu: Pdu, position: int = 0) -> Signal:
    """Read one of our signals, or another module's burst, which starts at `position` if it does not say where."""
    meta, samples = glue.from_pdu(pdu)
    if "signal_id" not in meta:
        meta = _foreign_burst(meta, samples, position)
    time = meta.get("time")
    meta |= {"samples": samples, "start_time": time and sum(time), "beacons": meta.get("beacons") or ()}
    if (vector := meta.get("unfiltered")) is not None:
        meta["unfiltered"] = glue.from_pdu(pmt.cons(pmt.make_dict(), vector))[1]
    signal = Signal(**_signal_fields(meta))
    _check_signal(signal)
    return signal


def _check_signal(signal: Signal) -> None:
    require_choice("kind", signal.kind, list(get_args(Kind)))
    check_place(signal)
    for name in ("signal_id", "excerpt_start", "excerpt_stop"):
        require_range(name, index(getattr(signal, name)), 0, LAST_POSITION)
    require_range("time", signal.start_time or 0, -LATEST_DATE_S, LATEST_DATE_S)
    require_range("sample_rate", signal.sample_rate, math.ulp(0), RATES[1])
    require_range("input_rate", signal.input_rate, *RATES)
    if not math.isfinite(mean_power(signal.samples) + sum(dict(signal.scores or {}).values())):
        raise ValueError("it holds NaN or infinity")
    if not len(signal.samples) and signal.kind in BRIEF_KINDS:
        raise ValueError("it holds no samples")
    check_beacons(signal.beacons)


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


def _time_tuple(time: float | None) -> tuple[np.uint64, float] | None:
    """Whole and fractional seconds, as UHD gives them. A text would be a PMT symbol, which is never freed."""
    return None if time is None else (np.uint64(time // 1), time % 1)
