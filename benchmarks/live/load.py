"""Feed `rfsei live` from this process over ZeroMQ: at its capacity, at half of that, and at three times it.

usage: ./run python benchmarks/live/load.py [RECORDING] [--seconds S] [--message SAMPLES]

The first 40 ms of the recording, or the demo's band, is repeated. Capacity is the pace at which the command scans it
unhurried, after its first look, when the sender stays a few epochs ahead of the records. So it includes ZeroMQ's work
and the sender's. A packet's delay runs from when its last sample was due to be sent to the reading of its record.
The detector judges 40 ms of signal at a time, so a pace below real time stretches that wait.

In the overload the sender never waits, as a radio does not. What its own queue has no room for must be counted as lost.
"""

import argparse
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sending import Sender, endless, messages, repeatable_scene, sample_count, sleep_until
from watching import Live, last_end, quarters_mb

from gnuradio.rfsei.arrays import Floats
from gnuradio.rfsei.sensing.settings import DetectorSettings

SETTLING_S = 2.0  # the first look at a band, and the catching up after it
EPOCHS_AHEAD = 5
DEADLINE_S = 0.1
FLAT_MB = 50  # the backlog alone swings by 537 MB
GAUGE_S = 0.05
PACKET = re.compile(rb'"label": ?"(wifi|ble)"')


@dataclass
class Run:
    sent: int
    pace: float
    counts: dict[str, int]
    sizes: list[int]
    packet_ends: Floats  # in samples
    arrivals_s: Floats  # of their records, from the start


class Load:
    def __init__(self, recording: str | None, message_samples: int, seconds: float) -> None:
        scene, self.rate, self._frequency_hz = repeatable_scene(recording)
        self._messages = messages(scene, message_samples)
        self._seconds = seconds

    def at_capacity(self) -> Run:
        ahead, reached = EPOCHS_AHEAD * DetectorSettings(self.rate).epoch_samples, 0

        def keep_ahead(live: Live, began: float, position: int) -> None:
            nonlocal reached
            while position > reached + ahead and time.monotonic() < began + self._seconds:
                time.sleep(0.002)
                if live.output:
                    reached = max(reached, last_end(live.output[-1][1]))

        return self._feed(keep_ahead)

    def at(self, pace: float, *, is_patient: bool) -> Run:
        return self._feed(lambda live, began, position: sleep_until(began + position / pace), is_patient)

    def _feed(self, pause: Callable[[Live, float, int], None], is_patient: bool = True) -> Run:
        sender, stream, sizes = Sender(), endless(self._messages), list[int]()
        live = Live(sender, self.rate, "--json")
        sender.tag(self.rate, self._frequency_hz, int(time.time()), 0.0)
        message, began = next(stream), time.monotonic()
        while (elapsed_s := time.monotonic() - began) < self._seconds:
            pause(live, began, sender.sent + sample_count(message))
            if sender.send(message, wait=is_patient):
                message = next(stream)
            if len(sizes) * GAUGE_S < elapsed_s:
                sizes.append(live.resident_bytes())
        sender.send(message)  # its offset tells of any that were lost before it
        counts = live.end()
        arrivals = ((line, moment - began) for moment, lines in live.output for line in lines.splitlines())
        packets = [(last_end(line), after_s) for line, after_s in arrivals if PACKET.search(line)]
        if not packets:
            sys.exit("no WiFi or BLE packet was proved. Give a recording with some in its first 40 ms.")
        return Run(sender.sent, sender.sent / elapsed_s, counts, sizes, *np.transpose(packets))


def capacity(load: Load, seconds: float) -> tuple[float, dict[str, bool]]:
    run = load.at_capacity()
    steady = (run.arrivals_s > SETTLING_S) & (run.arrivals_s < seconds)
    most = float(np.ptp(run.packet_ends[steady]) / np.ptp(run.arrivals_s[steady]))
    print(f"capacity: {most / 1e6:.1f} MS/s, {most / load.rate:.2f}x real time", flush=True)
    return most, {"capacity is of a whole scan": not run.counts["dropped"] and not run.counts["hurried"]}


def light(load: Load, most: float) -> dict[str, bool]:
    run = load.at(most / 2, is_patient=True)
    due_s = run.packet_ends / (most / 2)
    whole = due_s < due_s.max() - 0.5  # the last epoch waits for samples that never come
    due_s, delays_s = due_s[whole], (run.arrivals_s - due_s)[whole]
    median, late = 1e3 * np.quantile(delays_s[due_s > SETTLING_S], [0.5, 0.99])
    print(f"at {run.pace / most:.2f} of it: sent {run.sent:,}, {run.counts}")
    print(f"  after {SETTLING_S:g} s, half of the packets within {median:.0f} ms, and 99% within {late:.0f} ms")
    print(
        f"  the first look held packets up for {delays_s[due_s <= SETTLING_S].max():.2f} s at most; with it, "
        f"{np.mean(delays_s <= DEADLINE_S):.1%} of {len(delays_s)} were within {1e3 * DEADLINE_S:g} ms",
        flush=True,
    )
    return {"nothing dropped at half": run.counts["processed"] == run.sent, "99% in time": late <= 1e3 * DEADLINE_S}


def heavy(load: Load, most: float) -> dict[str, bool]:
    run = load.at(3 * most, is_patient=False)
    peaks = quarters_mb(run.sizes, 1)
    print(f"at {run.pace / most:.2f} of it: sent {run.sent:,}, {run.counts}\n  peak MB in each quarter: {peaks}")
    return {
        "the sender kept its pace": run.pace > 0.95 * 3 * most,
        "flat memory": peaks[3] - peaks[1] < FLAT_MB,
        "every sample is counted": sum(run.counts[name] for name in ("processed", "dropped", "lost")) == run.sent,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recording", nargs="?")
    parser.add_argument("--seconds", type=float, default=20, help="of each of the three runs")
    parser.add_argument("--message", type=int, default=1 << 16, help="samples in a message")
    arguments = parser.parse_args()
    load = Load(arguments.recording, arguments.message, arguments.seconds)
    most, checks = capacity(load, arguments.seconds)
    checks |= light(load, most) | heavy(load, most)
    print(*(f"{'ok' if holds else 'FAILS':6}{name}" for name, holds in checks.items()), sep="\n")
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
