"""Put what was found in a signal into the recording's own units."""

from datetime import UTC, datetime, timedelta
from typing import Any

from ..dsp.levels import to_db
from ..frozen import altered
from ..record import Record, iso_time
from ..signal import Footprint, Signal
from ..standards.base import Finding
from .hybrid import Analysis

UNNUMBERED = -1  # the ledger numbers the records that it keeps


def unknown_record(analysis: Analysis) -> Record:
    signal, scores = analysis.signal, analysis.scores
    guess = max(scores, key=scores.__getitem__) if scores else None
    return Record(
        signal_id=UNNUMBERED,
        **_span(signal.sample_start, signal.sample_stop, signal),
        **_band(signal.offset_hz, signal.bandwidth_hz, signal),
        snr_db=round(signal.snr_db, 1),
        power_dbfs=round(signal.power_dbfs, 1),
        clipped=signal.clipped,
        guess=guess,
        guess_score=round(scores[guess], 3) if scores and guess else None,
        stage=str(analysis.verdict.stage) if analysis.verified else None,
        azimuth_deg=signal.azimuth_deg,
        azimuth_fit=signal.azimuth_fit,
        calibrated=signal.calibrated,
    )


def proved_record(finding: Finding, unknown: Record, analysis: Analysis) -> Record:
    signal = analysis.signal
    rate = signal.input_rate
    # What lies past the band's edge has come in from the other side.
    centre_hz = (signal.offset_hz + finding.offset_hz + rate / 2) % rate - rate / 2
    place = _band(centre_hz, finding.bandwidth_hz, signal)
    if finding.identity is None:
        start = signal.excerpt_start + round(finding.start_s * rate)
        stop = min(start + round(finding.duration_s * rate), signal.excerpt_stop)
        place |= _span(max(start, signal.excerpt_start), stop, signal)
    return altered(
        unknown,
        label=finding.label,
        proof=finding.proof,
        evidence=dict(finding.evidence),
        stage=None,
        snr_db=round(finding.snr_db, 1),
        power_dbfs=round(to_db(finding.power * analysis.sample_power), 1),
        **place,
    )


def during(record: Record, start: int, stop: int, clock: Signal) -> Record:
    return altered(record, **_span(start, stop, clock))


def in_band(record: Record, low_hz: float, high_hz: float, tuner: Signal) -> Record:
    return altered(record, **_band((low_hz + high_hz) / 2, high_hz - low_hz, tuner))


def _span(start: int, stop: int, clock: Signal) -> dict[str, Any]:
    time, count = None, max(stop - start, 1)
    if clock.start_time is not None:
        later = timedelta(seconds=(start - clock.sample_start) / clock.input_rate)
        time = iso_time(datetime.fromtimestamp(clock.start_time, UTC) + later)
    return {"sample_start": start, "sample_count": count, "duration_s": count / clock.input_rate, "time": time}


def _band(centre_hz: float, bandwidth_hz: float, tuner: Signal) -> dict[str, Any]:
    offset_hz = round(float(centre_hz), 1)
    frequency_hz = None if tuner.tuned_hz is None else tuner.tuned_hz + offset_hz
    return {"offset_hz": offset_hz, "bandwidth_hz": float(f"{bandwidth_hz:.6g}"), "frequency_hz": frequency_hz}


def widened(record: Record, signal: Signal) -> Record:
    """Return the record grown over the signal's band, at the same power density."""
    place, (low_hz, high_hz) = Footprint.of(record), signal.band_hz
    wide = in_band(record, min(low_hz, place.low_hz), max(high_hz, place.high_hz), signal)
    return altered(wide, power_dbfs=round(to_db(place.density * wide.bandwidth_hz), 1))
