"""Feed `rfsei live` from this process over ZeroMQ, at half and at three times its capacity.

usage: ./run python benchmarks/live/load.py [RECORDING] [--seconds S]

The first 40 ms of the recording, or the demo's band, is repeated. Capacity is the pace of a lossless scan of it in
this run, after the first look. A packet's delay runs from the sending of its last sample to the reading of its record.
The detector judges 40 ms of signal at a time, so a pace below real time stretches that wait.
"""

import argparse
import json
import sys
import threading
import time
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import psutil
from sending import Sender, final_counts, pieces, quarters_mb, repeatable_scene, sleep_until, start_live

from gnuradio.rfsei.arrays import Samples
from gnuradio.rfsei.engine import Scanner
from gnuradio.rfsei.sensing.sensor import Sensor
from gnuradio.rfsei.sensing.settings import DetectorSettings
from gnuradio.rfsei.sensing.tuning import Tuning

SETTLING_S = 2.0  # the first look at a band, and the catching up after it
DEADLINE_S = 0.1
FLAT_MB = 50  # the backlog alone swings by 537 MB


@dataclass
class Run:
    sent: int = 0
    pace: float = 0.0
    counts: dict[str, int] = field(default_factory=dict)
    delays_s: list[float] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)


def capacity(scene: Samples, rate: float, frequency_hz: float) -> float:
    """Return the samples that a scan takes in a second."""
    with closing(Scanner(Sensor(DetectorSettings(rate)))) as scanner:
        scanner.start_segment(Tuning(0, frequency_hz))
        for repeats in (10, 50):
            began = time.monotonic()
            for _ in range(repeats):
                list(scanner.push(scene))
        return repeats * len(scene) / (time.monotonic() - began)


def feed(scene: Samples, rate: float, frequency_hz: float, pace: float, seconds: float) -> Run:
    sender, run, arrivals = Sender(), Run(), list[tuple[float, bytes]]()
    live = start_live(sender, rate, "--json")
    reader = threading.Thread(target=lambda: arrivals.extend((time.monotonic(), line) for line in live.stdout))
    reader.start()
    time.sleep(1)
    sender.tag(rate, frequency_hz, int(time.time()), 0.0)
    process, began, ends, moments = psutil.Process(live.pid), time.monotonic(), [], []
    for piece in pieces(scene):
        sleep_until(began + (sender.sent + len(piece)) / pace)
        moments.append(time.monotonic())
        sender.send(piece)
        ends.append(sender.sent)
        if len(run.sizes) < 20 * (moments[-1] - began):
            run.sizes.append(process.memory_info().rss)
        if moments[-1] > began + seconds:
            break
    run.sent, run.pace = sender.sent, sender.sent / (time.monotonic() - began)
    run.counts = final_counts(live)
    reader.join()
    for moment, line in arrivals:
        record: dict[str, Any] = json.loads(line)
        index = min(np.searchsorted(ends, record["sample_start"] + record["sample_count"]), len(ends) - 1)
        if record["label"] in ("wifi", "ble") and began + SETTLING_S < moments[index] < moments[-1] - 0.5:
            run.delays_s.append(moment - moments[index])
    return run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recording", nargs="?")
    parser.add_argument("--seconds", type=float, default=20)
    arguments = parser.parse_args()
    scene, rate, frequency_hz = repeatable_scene(arguments.recording)
    most = capacity(scene, rate, frequency_hz)
    print(f"capacity: {most / 1e6:.1f} MS/s, {most / rate:.2f}x real time", flush=True)

    light = feed(scene, rate, frequency_hz, most / 2, arguments.seconds)
    median, late = 1e3 * np.quantile(light.delays_s, [0.5, 0.99])
    print(f"at {light.pace / most:.2f} of it: sent {light.sent:,}, {light.counts}")
    print(f"  {len(light.delays_s)} packets: half within {median:.0f} ms, 99% within {late:.0f} ms", flush=True)
    heavy = feed(scene, rate, frequency_hz, 3 * most, arguments.seconds)
    peaks = quarters_mb(heavy.sizes, 1)
    print(f"at {heavy.pace / most:.2f} of it: sent {heavy.sent:,}, {heavy.counts}")
    print(f"  peak MB in each quarter: {peaks}")
    checks = {
        "nothing dropped at half": light.counts["processed"] == light.sent,
        "99% within 100 ms": late <= 1e3 * DEADLINE_S,
        "the sender kept its pace": heavy.pace > 0.95 * 3 * most,
        "flat memory": peaks[3] - peaks[1] < FLAT_MB,
        "processed + dropped = sent": heavy.counts["processed"] + heavy.counts["dropped"] == heavy.sent,
    }
    print(*(f"{'ok' if holds else 'FAILS':6}{name}" for name, holds in checks.items()), sep="\n")
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
