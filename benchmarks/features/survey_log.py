"""A long log, written by formula.

It is a survey from 700 MHz to 6 GHz with cells, packets, periodic bursts, images, a spur and bursts at random
frequencies. Of its kinds, `survey` has all that, `sparse` has a record or two per dwell, and `live` one per line.
"""

import itertools
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from gnuradio.rfsei.record import Record, iso_time
from gnuradio.rfsei.survey.log import Dwell, Start
from gnuradio.rfsei.survey.plan import Step, plan_sweep

from .cases import Size, kept

RATE, VIEW_HZ, DWELL_S, RANGE_HZ, EPOCH = 56e6, 44.8e6, 0.12, (700e6, 6e9), 1.8e9
DISTINCT_SWEEPS = 16  # which repeat with later times
TIME = "TIME"


def record(step: Step, centre_hz: float, width_hz: float, start_s: float, length_s: float, **fields: object) -> Record:
    place = {"offset_hz": round(centre_hz - step.tuned_hz, 1), "frequency_hz": round(centre_hz, 1)}
    count = round(length_s * RATE)
    usual = {"snr_db": 21.4, "power_dbfs": -45.2, "guess": "wifi", "guess_score": 0.314, "time": TIME}
    span = {"sample_start": round(start_s * RATE), "sample_count": count, "duration_s": count / RATE}
    return Record(signal_id=count, bandwidth_hz=round(width_hz), **place, **span, **usual | fields)  # type: ignore[arg-type]


def air(rng: np.random.Generator, step: Step, is_sparse: bool) -> Iterator[Record]:
    def in_view(centres_hz: np.ndarray) -> list[float]:
        return centres_hz[np.abs(centres_hz - step.tuned_hz) < VIEW_HZ / 2].tolist()

    def starts(mean: float) -> list[float]:
        return rng.uniform(0, DWELL_S - 2e-3, rng.poisson(mean)).tolist()

    yield record(step, step.tuned_hz + 7.1e6, 2e3, 0, DWELL_S, stage="no sync", power_dbfs=-70.0)
    for centre_hz, pci in itertools.product(in_view(np.arange(760e6, 2200e6, 70e6)), range(4)):
        evidence = {"pci": pci, "n_rb": 50, "ports": 2, "duplex": "fdd", "sfn": int(rng.integers(1024))}
        yield record(step, centre_hz, 9e6, 0, DWELL_S, label="lte_dl", proof="crc", evidence=evidence)
    if is_sparse:
        return
    for centre_hz in in_view(np.append([2412e6, 2437e6, 2462e6], np.arange(5180e6, 5720e6, 20e6))):
        for start_s in starts(60):
            evidence = {"format": "ht", "mcs": 7, "length": int(rng.integers(1500)), "width_mhz": 20}
            yield record(
                step,
                centre_hz + rng.normal(0, 3e4),
                17.8e6,
                start_s,
                2e-4,
                label="wifi",
                proof="crc",
                evidence=evidence,
            )
    for centre_hz, start_s in itertools.product(in_view(np.arange(868e6, 5000e6, 131e6)), np.arange(1, 12) / 100):
        width_hz = rng.uniform(3e5, 4e5)
        yield record(step, centre_hz, width_hz, start_s, 1e-3, stage="no sync", power_dbfs=-20.0)
        yield record(step, 2 * step.tuned_hz - centre_hz, width_hz, start_s, 1e-3, stage="no sync", power_dbfs=-52.0)
    for start_s in starts(5):
        centre_hz = step.tuned_hz + rng.uniform(-0.5, 0.5) * VIEW_HZ
        yield record(step, centre_hz, 10 ** rng.uniform(4, 6.5), start_s, 1e-4, stage="no sync")


def dwells(seed: int, kind: str) -> Iterator[tuple[str, int]]:
    """Yield the text of each dwell, and how many records it has."""
    rng = np.random.default_rng(seed)
    for sweep in range(DISTINCT_SWEEPS):
        for index, step in enumerate(plan_sweep([RANGE_HZ], VIEW_HZ, (0, 6e9), sweep)):
            records = list(air(rng, step, kind == "sparse"))
            view = {"tuned_hz": step.tuned_hz, "sample_rate": RATE, "view_hz": VIEW_HZ, "range_hz": RANGE_HZ}
            dwell = Dwell(time=TIME, sweep=sweep, step=index, **view, status="ok", observed_s=DWELL_S, records=records)
            if kind == "live":
                yield "".join(one.to_json() + "\n" for one in records), len(records)
            else:
                yield json.dumps(dwell.to_dict(), separators=(",", ":")) + "\n", len(records)


@kept
def survey_log(folder: Path, size: Size, kind: str) -> Path:
    radio = {"radio": "Simulated by formula", "sample_rate": RATE, "gain_db": 30.0, "antenna": None, "ppm": 0.0}
    wanted, path = size.count, folder / "log.jsonl"
    with path.open("w") as log:
        if kind != "live":
            print(json.dumps(Start(time="", ranges_hz=[RANGE_HZ], dwell_s=DWELL_S, **radio).to_dict()), file=log)
        for number, (text, count) in enumerate(itertools.cycle(dwells(size.seed, kind))):
            log.write(text.replace(TIME, iso_time(datetime.fromtimestamp(EPOCH + number / 4, UTC))))
            if (wanted := wanted - count) <= 0:
                break
    return path
