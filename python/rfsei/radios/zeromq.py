"""Samples from another process, through gr-zeromq's PUB or PUSH sink."""

import itertools
import math
import time
from collections import deque
from dataclasses import replace

import numpy as np
import zmq
from numpy.typing import NDArray

from ..arrays import Samples
from ..sensing.settings import RATES
from .base import CHUNK_S, WAIT_S, Chunk, Radio, RadioError, RadioSettings
from .timeline import Timeline
from .wire import Message, parse_message

PULL = "pull+"
QUEUED_MESSAGES = 128  # of any size, and outside the backlog's bound; the sender and TCP hold more
LARGEST_MESSAGE = 1 << 26
# A message of the first size is a chunk as it is. Smaller ones cost less when joined, up to the second.
UNCOPIED_BYTES, JOINED_BYTES = 1 << 18, 1 << 21
FETCHED_MESSAGES, FETCHED_BYTES = 1024, 1 << 25  # at a time, since no backlog counts them yet
FIRST_MESSAGE_S = 5.0
SILENCE_S = 2.0
NO_SAMPLES = np.empty(0, np.complex64)
NO_WAIT = int(zmq.DONTWAIT)


class ZeroMqStream(Radio):
    """`--rate` and `--frequency` hold until a tag says otherwise."""

    def __init__(self, settings: RadioSettings) -> None:
        self.name, self.channels = settings.radio, settings.channels
        self._oscillator = 1 + settings.ppm * 1e-6
        self._ready: deque[Chunk] = deque()
        self._gathered: list[NDArray[np.uint8]] = []
        self._gathered_bytes = self._silent_waits = 0
        self._fetched_at = -math.inf
        self._next_offset: int | None = None
        self._is_bare = False  # the last message had no header
        self._socket = _connect(settings.radio)
        try:
            first = None if settings.sample_rate else self._first_message()
            frequency_hz = settings.frequency_hz and settings.frequency_hz * self._oscillator
            self._timeline = Timeline(settings.sample_rate or self._rate_of(first), frequency_hz)
            if first:
                self._enter(first)
            self.sample_rate, self.frequency_hz = self._timeline.sample_rate, self._timeline.frequency_hz
        except BaseException:
            self.close()
            raise

    def read(self) -> Chunk:
        if not self._ready:
            # Waking for each message would cost more than the message does.
            time.sleep(max(self._fetched_at + CHUNK_S - time.monotonic(), 0))
            self._fetch()
        if self._ready:
            return self._ready.popleft()
        nothing = self._timeline.chunk(NO_SAMPLES)
        if self._silent_waits == round(SILENCE_S / WAIT_S):  # signals must not wait for a sender that has gone
            self._timeline.split()
            return replace(nothing, starts_segment=True)
        return nothing

    def close(self) -> None:
        self._socket.close(linger=0)

    def _fetch(self) -> None:
        """Take the messages that have come, or wait a little for one."""
        self._silent_waits = 0 if self._socket.poll(round(1e3 * WAIT_S)) else self._silent_waits + 1
        self._fetched_at = time.monotonic()
        room = FETCHED_BYTES
        for message in itertools.islice(iter(self._receive, None), FETCHED_MESSAGES):
            self._enter(message)
            if (room := room - message.samples.nbytes) < 0:
                break
        self._cut()

    def _receive(self) -> Message | None:
        try:
            while (frame := self._socket.recv(NO_WAIT, copy=False)).more:  # a PUB sink's key comes first
                pass
            message = parse_message(frame.buffer, self.channels, follows_bare=self._is_bare)
        except zmq.Again:
            return None
        except ValueError:
            self.malformed += 1
            return Message(NO_SAMPLES, None, {})
        self._is_bare = message.offset is None
        return message

    def _first_message(self) -> Message:
        if self._socket.poll(round(1e3 * FIRST_MESSAGE_S)) and (message := self._receive()):
            return message
        raise RadioError(
            f"{self.name} sent nothing in {FIRST_MESSAGE_S:g} s. Start its ZMQ PUB Sink first, or give --rate and "
            f"this will wait for it. For a PUSH Sink, write {PULL} before the address."
        )

    def _rate_of(self, message: Message | None) -> float:
        rate = message and message.tags.get(0, {}).get("rx_rate")
        if not isinstance(rate, int | float) or not RATES[0] <= rate <= RATES[1]:
            raise RadioError(
                f"{self.name} does not say its rate, as a radio does only when it starts or retunes. "
                "Give --rate and --frequency."
            )
        return rate

    def _enter(self, message: Message) -> None:
        count, expected = len(message.samples), self._next_offset
        if message.offset is None and not count:  # a malformed one: without offsets, its samples cannot be counted
            if expected is None:
                self._cut()
                self._timeline.gap()
            return
        if message.offset is not None:
            self._next_offset = message.offset + count
            if expected not in (None, message.offset):  # the sender's queue overflowed, or it started again
                self._cut()
                self._timeline.gap(message.offset - expected if expected and message.offset > expected else None)
        start = 0
        for index in sorted(message.tags):
            self._gather(message.samples[start:index])
            self._read_tags(message.tags[index])
            start = index
        if message.tags or message.samples.nbytes < UNCOPIED_BYTES or self.channels > 1:
            self._gather(message.samples[start:])
        else:
            self._cut()
            self._deliver(message.samples)

    def _read_tags(self, tags: dict[str, object]) -> None:
        self._cut()
        if isinstance(frequency_hz := tags.get("rx_freq"), int | float):
            tags["rx_freq"] = frequency_hz * self._oscillator
        self._timeline.read_tags(tags)

    def _gather(self, samples: Samples) -> None:
        self._gathered.append(samples.view(np.uint8))  # NumPy is slow to copy unaligned numbers
        self._gathered_bytes += samples.nbytes
        if self._gathered_bytes >= JOINED_BYTES:
            self._cut()

    def _cut(self) -> None:
        if self._gathered_bytes:
            self._deliver(np.concatenate(self._gathered).view(np.complex64))
        self._gathered, self._gathered_bytes = [], 0

    def _deliver(self, samples: Samples) -> None:
        self._ready.append(self._timeline.chunk(samples))
        self.sample_rate, self.frequency_hz = self._timeline.sample_rate, self._timeline.frequency_hz


def _connect(address: str) -> "zmq.Socket[bytes]":
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.PULL if address.startswith(PULL) else zmq.SUB)
    socket.rcvhwm, socket.maxmsgsize = QUEUED_MESSAGES, LARGEST_MESSAGE
    if socket.type == zmq.SUB:
        socket.subscribe(b"")
    try:
        socket.connect(address.removeprefix(PULL))
    except zmq.ZMQError as error:
        socket.close()
        raise RadioError(f"{address}: {error.strerror}. Write it like tcp://127.0.0.1:5555.") from error
    return socket
