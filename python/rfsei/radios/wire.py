"""The messages of gr-zeromq's stream sinks: a header with tags, if Pass Tags is on, then complex floats."""

import struct
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..arrays import Samples
from .timeline import TAGS

MAGIC = b"\xf0\x5f\x01"  # 0x5FF0 and version 1, in gr-zeromq/lib/tag_headers.cc
HEADER = struct.Struct("<3sQQ")  # that, the offset of the first sample, and the number of tags
DEEPEST = 16
MOST_VALUES = 1 << 16  # in one message's tags

# pmt/pmt_serial_tags.h
SYMBOL, PAIR, VECTOR, DICT, UNIFORM_VECTOR, TUPLE = 2, 7, 8, 9, 10, 12
CONSTANTS = {0: True, 1: False, 6: None}
NUMBERS = {3: ">i", 4: ">d", 5: ">dd", 11: ">Q", 13: ">q"}
UNIFORM_SIZES = (1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16)


class Message(NamedTuple):
    samples: Samples  # as in a Chunk: a view of the message, which the header may leave unaligned
    offset: int | None  # of the first, in the sender's stream
    tags: dict[int, dict[str, object]]  # those that we read, by their index in `samples`


def parse_message(data: memoryview, channels: int = 1, *, follows_bare: bool = False) -> Message:
    """Raise ValueError if it is not such a message.

    One in 2^24 messages of bare samples begins like a header, which is a few times an hour at a high rate.
    """
    try:
        return _parse(data, channels, has_header=data[: len(MAGIC)] == MAGIC)
    except ValueError:
        if not follows_bare:
            raise
        return _parse(data, channels, has_header=False)


def _parse(data: memoryview, channels: int, *, has_header: bool) -> Message:
    if not has_header:
        return Message(_samples(data, 0, channels), None, {})
    if len(data) < HEADER.size:
        raise ValueError("it is cut short")
    _, offset, count = HEADER.unpack_from(data)
    if not count:
        return Message(_samples(data, HEADER.size, channels), offset, {})
    reader = _Reader(data, HEADER.size)
    tags: dict[int, dict[str, object]] = defaultdict(dict)
    for _ in range(count):
        (position,), key, value, _ = reader.unpack("<Q"), reader.value(), reader.value(), reader.value()
        if key in TAGS:
            tags[position - offset][str(key)] = value
    samples = _samples(data, reader.position, channels)
    return Message(samples, offset, {index: named for index, named in tags.items() if 0 <= index < len(samples)})


def _samples(data: memoryview, start: int, channels: int) -> Samples:
    """NumPy raises ValueError if they are not whole."""
    samples = np.frombuffer(data, np.complex64, -1, start)
    return samples if channels == 1 else samples.reshape(-1, channels)


class _Reader:
    """Reads serialised PMTs. GNU Radio's own reader never frees a symbol, and trusts every length."""

    def __init__(self, data: memoryview, position: int) -> None:
        self._data = data
        self._values = 0
        self.position = position

    def unpack(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self._take(struct.calcsize(layout)))

    def value(self, depth: int = 0) -> object:
        """Return a number, a text or a tuple. Anything else is passed over."""
        self._values += 1
        if depth > DEEPEST or self._values > MOST_VALUES:
            raise ValueError("its tags are too many or too deep")
        (kind,) = self.unpack("B")
        if kind in CONSTANTS:
            return CONSTANTS[kind]
        if kind in NUMBERS:
            return self.unpack(NUMBERS[kind])[0]
        if kind == SYMBOL:
            return bytes(self._take(*self.unpack(">H"))).decode(errors="replace")
        if kind in (TUPLE, VECTOR):
            return tuple(self.value(depth + 1) for _ in range(*self.unpack(">I")))
        if kind in (PAIR, DICT):
            return self._pairs(depth)
        if kind == UNIFORM_VECTOR:
            item, count, padding = self.unpack(">BIB")
            if item < len(UNIFORM_SIZES):
                return self._take(padding + count * UNIFORM_SIZES[item])
        raise ValueError("a tag is of an unknown type")

    def _pairs(self, depth: int) -> tuple[object, ...]:
        """A list or dictionary is a chain of pairs, which is as deep as it is long."""
        values = [self.value(depth + 1)]
        while self._data[self.position : self.position + 1] in (bytes([PAIR]), bytes([DICT])):
            self.position += 1
            values.append(self.value(depth + 1))
        return (*values, self.value(depth + 1))

    def _take(self, size: int) -> memoryview:
        if self.position + size > len(self._data):
            raise ValueError("it is cut short")
        self.position += size
        return self._data[self.position - size : self.position]
