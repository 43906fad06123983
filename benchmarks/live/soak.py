"""Leave `rfsei live` and a flowgraph running on a stream with retunes, gaps, changes of rate and bad messages.

usage: ./run python benchmarks/live/soak.py [MINUTES]

It fails if memory grows, if a sample or a bad message goes uncounted, or if the packets stop being proved.
"""

import ctypes
import sys
import time
from collections import Counter
from itertools import cycle

import numpy as np
import pmt
import psutil
from gnuradio import gr, rfsei
from sending import Sender, messages, sleep_until
from watching import Live, quarters_mb

from gnuradio.rfsei.arrays import Samples
from gnuradio.rfsei.simulate.demo import Placed, draw_where, render

RATES = (2e6, 2.4e6)
SCENE_S, PIECE_S = 0.2, 0.04
BREAK_S = 2.0  # of signal; a retune, a gap and a change of rate take turns
SLOWNESS = 3  # the stream is sent this much slower than real time, which keeps the load light
FLAT_MB = 10


def scene(rate: float) -> Samples:
    rng = np.random.default_rng(0)
    packet = Placed("ble", draw_where(rng, "ble", 0.001, phy="1m"), 0, 0.05, 25)
    return render(rng, [packet], rate, SCENE_S).astype(np.complex64)


class Flowgraph(gr.top_block):
    """Both ways of wiring the blocks, on one radio."""

    def __init__(self, address: str) -> None:
        super().__init__()
        self.source = rfsei.radio_source(address, RATES[0])
        self.scanner = rfsei.scanner(RATES[0], lossless=False)
        self.detector, self.classifier = rfsei.energy_detector(RATES[0], lossless=False), rfsei.ble_sink()
        self.labels: Counter[str] = Counter()
        self.sink = rfsei.record_sink(lambda record: self.labels.update([record.label]))
        self.connect(self.source, self.scanner)
        self.connect(self.source, self.detector)
        self.msg_connect(self.detector, "signals", self.classifier, "signals")
        self.msg_connect(self.classifier, "records", self.detector, "done")
        for sender in (self.scanner, self.classifier):
            self.msg_connect(sender, "records", self.sink, "records")

    def post_bad_pdus(self) -> None:
        bad = pmt.cons(pmt.make_dict(), pmt.make_c32vector(10_000, 0))
        for block, port in ((self.classifier, "signals"), (self.sink, "records"), (self.detector, "done")):
            block._post(pmt.intern(port), pmt.PMT_T if port == "done" else bad)


def allocated_bytes() -> int:
    """What this process holds. Its resident size also counts what glibc keeps after a backlog has drained."""

    class Usage(ctypes.Structure):  # struct mallinfo2
        _fields_ = (("values", ctypes.c_size_t * 10),)

    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = Usage
    values = mallinfo2().values
    return values[4] + values[7]  # mapped, and in use on the heaps


def main() -> int:
    duration_s = 60 * float(sys.argv[1]) if sys.argv[1:] else 1800
    sender, streams = Sender(), {rate: cycle(messages(scene(rate), round(PIECE_S * rate))) for rate in RATES}
    live = Live(sender, RATES[0])
    flowgraph = Flowgraph(sender.address)
    sender.await_subscriber()
    flowgraph.start()

    gauges = {
        "rfsei live, resident": live.resident_bytes,
        "flowgraph, resident": lambda: psutil.Process().memory_info().rss,
        "flowgraph, allocated": allocated_bytes,
    }
    sizes: dict[str, list[int]] = {name: [] for name in gauges}
    began, date, breaks, skipped_s = time.monotonic(), int(time.time()), round(duration_s / BREAK_S / SLOWNESS), 0.0
    per_break = round(BREAK_S / PIECE_S)
    for turn in range(breaks):
        rate, frequency_hz = RATES[turn // 3 % 2], (2402e6, 2426e6, 2480e6)[(turn + 2) // 3 % 3]
        skipped_s += 0.25 * (turn % 3 == 2)
        sender.tag(rate, frequency_hz, date, turn * BREAK_S + skipped_s)
        for index in range(per_break):
            sleep_until(began + SLOWNESS * (turn * BREAK_S + index * PIECE_S))
            sender.send(next(streams[rate]).copy())
            flowgraph.post_bad_pdus()
        sender.send_bytes(b"not samples")
        for name, gauge in gauges.items():
            sizes[name].append(gauge())

    counts = live.end()
    flowgraph.stop()
    flowgraph.wait()
    packets, bad = 2 * round(breaks * BREAK_S / SCENE_S), breaks * per_break
    malformed = [block.malformed for block in (flowgraph.classifier, flowgraph.sink, flowgraph.detector)]
    print(f"{breaks} breaks, {sender.sent:,} samples sent; rfsei live: {counts}; scanner: {flowgraph.scanner.counts}")
    print(f"{flowgraph.labels['ble']} of {packets} packets proved; {malformed} of {bad} bad PDUs counted")
    medians = {name: quarters_mb(series, 0.5) for name, series in sizes.items()}
    for name, series in sizes.items():
        print(f"{name}, MB in each quarter: median {medians[name]}, peak {quarters_mb(series, 1)}")
    holds = [
        all(late - early < FLAT_MB for _, early, _, late in medians.values()),
        counts["processed"] + counts["dropped"] == sender.sent == flowgraph.source.counts.received,
        malformed == [bad] * 3 and counts["over"] == breaks,
        flowgraph.labels["ble"] >= 0.98 * packets,
    ]
    return int(not all(holds))


if __name__ == "__main__":
    sys.exit(main())
