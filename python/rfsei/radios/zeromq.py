"""Samples from another process, through gr-zeromq's PUB or PUSH sink."""

import itertools
import math
import time
from collections import deque
from dataclasses import replace

import numpy as np
import zmq

from ..arrays import Samples
from ..sensing.settings import RATES
from .base import CHUNK_S, WAIT_S, Chunk, Radio, RadioError, RadioSettings
from .timeline import Timeline
from .wire import Message, parse_message

PULL = "pull+"
QUEUED_MESSAGES = 512
LARGEST_MESSAGE = 1 << 26
FIRST_MESSAGE_S = 5.0
SILENCE_S = 2.0
NO_SAMPLES = np.empty(0, np.complex64)


class ZeroMqStream(Radio):
    """`--rate` and `--frequency` hold until a tag says otherwise."""

    def __init__(self, settings: RadioSettings) -> None:
        self.name, self.channels = settings.radio, settings.channels
        self._oscillator = 1 + settings.ppm * 1e-6
        self._ready: deque[Chunk] = deque()
        self._gathered: list[Samples] = []  # small messages are joined, since each chunk has a cost
        self._gathered_count = self._empty_reads = 0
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
        deadline = time.monotonic() + (CHUNK_S if self._gathered else WAIT_S)
        while not self._ready and (wait_s := deadline - time.monotonic()) > 0:
            if message := self._receive(wait_s):
                self._enter(message)
                deadline = min(deadline, time.monotonic() + CHUNK_S)
        if not self._ready:
            self._cut()
        if self._ready:
            self._empty_reads = 0
            return self._ready.popleft()
        self._empty_reads += 1
        if self._empty_reads == round(SILENCE_S / WAIT_S):  # signals must not wait for a sender that has gone
            self._timeline.split()
            return replace(self._timeline.chunk(NO_SAMPLES), starts_segment=True)
        return self._timeline.chunk(NO_SAMPLES)

    def close(self) -> None:
        self._socket.close(linger=0)

    def _receive(self, wait_s: float) -> Message | None:
        self._socket.rcvtimeo = math.ceil(wait_s * 1e3)
        try:
            while (frame := self._socket.recv(copy=False)).more:  # a PUB sink's key comes first
                pass
            message = parse_message(frame.buffer, self.channels, follows_bare=self._is_bare)
            self._is_bare = message.offset is None
            return message
        except zmq.Again:
            return None
        except ValueError:
            self.malformed += 1
            return Message(np.empty((0, self.channels), np.complex64), None, {})

    def _first_message(self) -> Message:
        if message := self._receive(FIRST_MESSAGE_S):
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
        for start, stop in itertools.pairwise(sorted({0, *message.tags, count})):
            if tags := message.tags.get(start):
                self._cut()
                if isinstance(frequency_hz := tags.get("rx_freq"), int | float):
                    tags["rx_freq"] = frequency_hz * self._oscillator
                self._timeline.read_tags(tags)
            self._gathered.append(message.samples[start:stop])
            self._gathered_count += stop - start
        if self._gathered_count >= min(CHUNK_S * self._timeline.sample_rate, 1 << 20):
            self._cut()

    def _cut(self) -> None:
        if self._gathered:
            samples = np.concatenate([part.view(np.uint8) for part in self._gathered]).view(np.complex64)
            self._ready.append(self._timeline.chunk(samples[:, 0] if self.channels == 1 else samples))
            self.sample_rate, self.frequency_hz = self._timeline.sample_rate, self._timeline.frequency_hz
            self._gathered, self._gathered_count = [], 0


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
