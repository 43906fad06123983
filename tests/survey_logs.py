"""Logs written by formula, with no samples behind them."""

import json
from datetime import UTC, datetime
from math import log10

from gnuradio.rfsei.record import Record, iso_time
from gnuradio.rfsei.survey.log import Dwell, Start
from gnuradio.rfsei.survey.plan import plan_sweep

RATE, VIEW_HZ, DWELL_S, EPOCH = 25e6, 20e6, 0.1, 1.8e9


def when(seconds):
    return iso_time(datetime.fromtimestamp(EPOCH + seconds, UTC))


def record(tuned_hz, frequency_hz, width_hz, start_s=0.0, duration_s=DWELL_S, power=-40.0, label="unknown", **fields):
    return Record(
        signal_id=fields.pop("signal_id", 0),
        sample_start=round(start_s * RATE),
        sample_count=round(duration_s * RATE),
        duration_s=duration_s,
        offset_hz=frequency_hz - (tuned_hz or 0),
        frequency_hz=frequency_hz if tuned_hz else None,
        bandwidth_hz=width_hz,
        snr_db=20.0,
        power_dbfs=power,
        label=label,
        proof=None if label == "unknown" else "crc",
        **fields,
    )


def carrier(tuned_hz, frequency_hz, width_hz, density_db=-100.0, **fields):
    """Return what the radio's whole band holds of a steady signal: one record or none."""
    low = max(frequency_hz - width_hz / 2, tuned_hz - RATE / 2)
    high = min(frequency_hz + width_hz / 2, tuned_hz + RATE / 2)
    if high <= low:
        return []
    return [record(tuned_hz, (low + high) / 2, high - low, power=density_db + 10 * log10(high - low), **fields)]


def lte(tuned_hz, frequency_hz, pci, width_hz=9e6, power=-30.0):
    """A cell is proved where its sync signals are in view, and is an unknown piece elsewhere."""
    if abs(frequency_hz - tuned_hz) < VIEW_HZ / 2 - 0.5e6:
        return [record(tuned_hz, frequency_hz, width_hz, power=power, label="lte_dl", evidence={"pci": pci})]
    return carrier(tuned_hz, frequency_hz, width_hz, power - 70)


def write_lines(path, entries):
    path.write_text("".join(json.dumps(entry.to_dict()) + "\n" for entry in entries))
    return path


def write_survey(path, air, range_hz=(800e6, 860e6), sweeps=8, gain_db=30.0):
    """`air(tuned_hz, sweep)` gives a dwell's records."""
    radio = {"radio": "Formula", "sample_rate": RATE, "gain_db": gain_db, "antenna": None, "ppm": 0.0}
    entries = [Start(time=when(0), ranges_hz=[range_hz], dwell_s=DWELL_S, **radio)]
    for sweep in range(sweeps):
        for index, step in enumerate(plan_sweep([range_hz], VIEW_HZ, (0, 6e9), sweep)):
            view = {"tuned_hz": step.tuned_hz, "sample_rate": RATE, "view_hz": VIEW_HZ, "range_hz": range_hz}
            seen = {"status": "ok", "observed_s": DWELL_S, "records": air(step.tuned_hz, sweep)}
            entries.append(Dwell(time=when(len(entries)), sweep=sweep, step=index, **view, **seen))
    return write_lines(path, entries)
