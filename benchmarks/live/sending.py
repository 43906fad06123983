"""A stand-in for a USRP behind gr-zeromq's PUB sink, and a watch on memory."""

import atexit
import re
import signal
import struct
import subprocess
import time
from collections.abc import Iterator, Sequence

import numpy as np
import pmt
import zmq

from gnuradio.rfsei.arrays import Samples
from gnuradio.rfsei.recordings import open_recording
from gnuradio.rfsei.simulate.demo import DURATION_S, FREQUENCY_HZ, SAMPLE_RATE, demo_scene

MESSAGE_SAMPLES = 1 << 16


class Sender:
    """Binds to a free loopback port. It waits for a subscriber that is behind, so that any stall shows in its pace."""

    def __init__(self) -> None:
        self._socket = zmq.Context.instance().socket(zmq.XPUB)
        self._socket.xpub_nodrop = self._socket.xpub_verbose = True
        self._socket.sndhwm, self._socket.sndtimeo, self._socket.rcvtimeo, self._socket.linger = 64, 60_000, 60_000, 0
        self.address = f"tcp://127.0.0.1:{self._socket.bind_to_random_port('tcp://127.0.0.1')}"
        self.sent = 0
        self._tags: dict[str, object] = {}

    def await_subscriber(self) -> None:
        self._socket.recv()

    def tag(self, rate: float, frequency_hz: float, seconds: int, fraction: float) -> None:
        """Tag the next sample as gr-uhd does at a start, a retune or an overflow."""
        stamp = pmt.make_tuple(pmt.from_uint64(seconds + int(fraction)), pmt.from_double(fraction % 1))
        self._tags = {"rx_time": stamp, "rx_rate": pmt.from_double(rate), "rx_freq": pmt.from_double(frequency_hz)}

    def send(self, samples: Samples) -> None:
        parts = [struct.pack("<HBQQ", 0x5FF0, 1, self.sent, len(self._tags))]
        for key, value in self._tags.items():
            parts += [struct.pack("<Q", self.sent), *map(pmt.serialize_str, (pmt.intern(key), value, pmt.PMT_F))]
        self.send_bytes(b"".join([*parts, samples.data]))
        self.sent, self._tags = self.sent + len(samples), {}

    def send_bytes(self, message: bytes) -> None:
        self._socket.send(message, copy=False)


def repeatable_scene(path: str | None) -> tuple[Samples, float, float]:
    """Return the first 40 ms of a recording, or else the demo's band, with its rate and frequency."""
    if path is None:
        return demo_scene(1).astype(np.complex64), SAMPLE_RATE, FREQUENCY_HZ
    recording = open_recording(path)
    rate = recording.sample_rate
    return recording.read(0, round(DURATION_S * rate)), rate, recording.segments[0].frequency_hz or FREQUENCY_HZ


def pieces(scene: Samples, size: int = MESSAGE_SAMPLES) -> Iterator[Samples]:
    """Yield the scene over and over."""
    while True:
        yield from (scene[start : start + size] for start in range(0, len(scene), size))


def sleep_until(moment: float) -> None:
    time.sleep(max(moment - time.monotonic(), 0))


def start_live(sender: Sender, rate: float, *options: str) -> "subprocess.Popen[bytes]":
    command = ["rfsei", "live", "--radio", sender.address, "--rate", str(rate), *options]
    live = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    atexit.register(live.kill)
    sender.await_subscriber()
    return live


def final_counts(live: "subprocess.Popen[bytes]") -> dict[str, int]:
    """End `rfsei live` as Ctrl-C does, and return the numbers of its last line."""
    time.sleep(3)  # for what is still in the sockets
    live.send_signal(signal.SIGINT)
    lines = live.stderr.read().decode().splitlines()
    if live.wait():
        raise RuntimeError("\n".join(lines))
    found = re.findall(r"(received|processed|dropped|lost|hurried|skipped|over) ([\d,]+)", lines[-1])
    return {name: int(number.replace(",", "")) for name, number in found}


def quarters_mb(sizes: Sequence[int], quantile: float) -> list[float]:
    """Return a quantile of the memory in each quarter of a run. The first holds the warming up."""
    return [round(float(np.quantile(quarter, quantile)) / 1e6, 1) for quarter in np.array_split(sizes, 4)]
