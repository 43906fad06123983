"""A stand-in for a USRP behind gr-zeromq's PUB sink."""

import itertools
import struct
import time
from collections.abc import Iterator

import numpy as np
import pmt
import zmq

from gnuradio.rfsei.arrays import Samples
from gnuradio.rfsei.radios.wire import HEADER, MAGIC
from gnuradio.rfsei.recordings import open_recording
from gnuradio.rfsei.simulate.demo import DURATION_S, FREQUENCY_HZ, SAMPLE_RATE, demo_scene

QUEUED_MESSAGES = 256  # a PUB sink's default is 1000
PATIENCE_MS = 20_000


class Sender:
    """Binds to a free loopback port."""

    def __init__(self) -> None:
        self._socket = socket = zmq.Context.instance().socket(zmq.XPUB)
        socket.xpub_nodrop = socket.xpub_verbose = True
        socket.sndhwm, socket.sndtimeo, socket.rcvtimeo, socket.linger = QUEUED_MESSAGES, PATIENCE_MS, PATIENCE_MS, 0
        self.address = f"tcp://127.0.0.1:{socket.bind_to_random_port('tcp://127.0.0.1')}"
        self.sent = 0
        self._tags: dict[str, object] = {}

    def await_subscriber(self) -> None:
        self._socket.recv()

    def tag(self, rate: float, frequency_hz: float, seconds: int, fraction: float) -> None:
        """Tag the next sample as gr-uhd does at a start, a retune or an overflow."""
        stamp = pmt.make_tuple(pmt.from_uint64(seconds + int(fraction)), pmt.from_double(fraction % 1))
        self._tags = {"rx_time": stamp, "rx_rate": pmt.from_double(rate), "rx_freq": pmt.from_double(frequency_hz)}

    def send(self, message: bytearray, *, wait: bool = True) -> bool:
        """Fill in the header of one of `messages`, and send it. Unless it has tags, no sample is copied.

        If the queue is full and it may not `wait`, the samples are lost as in a PUB sink, and it returns False.
        """
        count = sample_count(message)
        HEADER.pack_into(message, 0, MAGIC, self.sent, len(self._tags))
        if self._tags:
            tags = b"".join(_serialised(self.sent, key, value) for key, value in self._tags.items())
            message = message[: HEADER.size] + tags + message[HEADER.size :]
        self.sent, self._tags = self.sent + count, {}
        try:
            self._socket.send(message, 0 if wait else zmq.DONTWAIT, copy=False)
        except zmq.Again:
            if wait:
                raise
            return False
        return True

    def send_bytes(self, message: bytes) -> None:
        self._socket.send(message)


def _serialised(offset: int, key: str, value: object) -> bytes:
    return struct.pack("<Q", offset) + b"".join(map(pmt.serialize_str, (pmt.intern(key), value, pmt.PMT_F)))


def messages(scene: Samples, size: int) -> list[bytearray]:
    """Cut the scene into messages, each with room for a header."""
    return [bytearray(HEADER.size) + scene[start : start + size].tobytes() for start in range(0, len(scene), size)]


def endless(scene: list[bytearray]) -> Iterator[bytearray]:
    """Yield copies of the messages over and over: enough that ZeroMQ has let go of each before it comes again."""
    return itertools.cycle([message.copy() for message in scene * (QUEUED_MESSAGES // len(scene) + 2)])


def sample_count(message: bytearray) -> int:
    return (len(message) - HEADER.size) // 8


def repeatable_scene(path: str | None) -> tuple[Samples, float, float]:
    """Return the first 40 ms of a recording, or else the demo's band, with its rate and frequency."""
    if path is None:
        return demo_scene(1).astype(np.complex64), SAMPLE_RATE, FREQUENCY_HZ
    recording = open_recording(path)
    rate = recording.sample_rate
    return recording.read(0, round(DURATION_S * rate)), rate, recording.segments[0].frequency_hz or FREQUENCY_HZ


def sleep_until(moment: float) -> None:
    if (left_s := moment - time.monotonic()) > 0:
        time.sleep(left_s)
