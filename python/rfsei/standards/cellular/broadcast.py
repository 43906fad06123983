"""The broadcast channel of LTE and NB-IoT: CRC, tail-biting code, rate matching and scrambling (TS 36.212 5.3.1)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Bits, Floats, Integers, Samples
from ...native import kernels
from ..coding.bits import from_bits, to_bits, to_signs
from ..coding.convolutional import ConvolutionalCode
from ..coding.crc import Crc
from ..coding.gold import gold

CRC = Crc(16, 0x1021)  # 5.1.1
CRC_MASKS = {1: 0x0000, 2: 0xFFFF, 4: 0x5555}  # by antenna ports, table 5.3.1.1-1
CODE = ConvolutionalCode(7, (0o133, 0o171, 0o165))  # 5.1.3.1
COLUMNS = 32  # of the sub-block interleaver, 5.1.4.2.1

# The first received block's place, counted from the start of the codeword that is decoded, and the blocks to add,
# each with the bits in which its counter differs.
Way = tuple[int, tuple[tuple[int, int], ...]]


def rate_matching(bit_count: int, length: int) -> Integers:
    """Return which of the encoder's output bits each of `length` transmitted bits is (5.1.4.2)."""
    rows = math.ceil(bit_count / COLUMNS)
    permutation = [int(f"{column:05b}"[::-1], 2) ^ 1 for column in range(COLUMNS)]  # table 5.1.4-2
    order = np.arange(bit_count - rows * COLUMNS, bit_count).reshape(rows, COLUMNS)[:, permutation].T.ravel()
    return np.resize(3 * order[order >= 0] + np.arange(3)[:, None], length)


class Message(NamedTuple):
    payload: Bits  # as it was in the blocks that gave it
    number: int  # of the first block received: the payload's counter, then the block's place in the codeword


@dataclass(frozen=True, eq=False)
class Broadcast:
    """A codeword is sent in several blocks, and a counter in the payload then goes up by one."""

    payload_bits: int
    counter: range  # its bits
    blocks: int
    block_bits: int
    false_chance: float  # that one call of `decode` may have of a message that was not sent, over all it tries

    def encode(self, payload: Bits, pci: int, ports: int) -> Samples:
        """Return symbols[block, symbol]."""
        word = np.concatenate([payload, CRC.parity(payload) ^ to_bits(CRC_MASKS[ports], CRC.width)])
        signs = self._signs[word == 1].prod(0)[self._sources] * _scrambling(self, pci)
        return (signs * np.float32(0.5**0.5)).view(np.complex64)

    def blocks_from(self, message: Message, count: int, pci: int, ports: int) -> Samples:
        """Return the symbols of `count` blocks in a row, from the message's first."""
        counts, first = divmod(message.number, self.blocks)
        payloads = [self._counted(message.payload, counts + step) for step in range(-(-(first + count) // self.blocks))]
        return np.concatenate([self.encode(payload, pci, ports) for payload in payloads])[first : first + count]

    def decode(self, symbols: Samples, pci: int, ports: int, share: float = 1.0) -> Message | None:
        """Decode symbols[block, symbol], which are blocks in a row, or one block that a generator loops.

        It may spend that share of its chance of a false message.
        """
        decoder, ways = _decoder(self, len(symbols))
        decoded = decoder.decode(symbols, _scrambling(self, pci), CRC_MASKS[ports], share * self.false_chance)
        if not decoded:
            return None
        word, way = decoded
        number = from_bits(word[self.counter]) * self.blocks + ways[way][0]
        return Message(word[: self.payload_bits], number % (self.blocks << len(self.counter)))

    def flips(self, change: int) -> Floats:
        """Return -1 for each encoder's bit that flips with those bits of the counter."""
        word = CRC.attach(self._counted(np.zeros(self.payload_bits, np.uint8), change))
        return self._signs[word == 1].prod(0)

    @cached_property
    def code(self) -> Any:
        syndromes = CRC.syndrome(self._units) @ (1 << np.arange(CRC.width)[::-1])
        return kernels.BroadcastCode(CODE.decoder, self._signs, syndromes, self._sources)

    def _counted(self, payload: Bits, count: int) -> Bits:
        counted = payload.copy()
        counted[self.counter] = to_bits(count, len(self.counter))
        return counted

    @cached_property
    def _sources(self) -> Integers:
        return rate_matching(self.payload_bits + CRC.width, self.blocks * self.block_bits).reshape(self.blocks, -1)

    @cached_property
    def _units(self) -> Bits:
        return np.eye(self.payload_bits + CRC.width, dtype=np.uint8)

    @cached_property
    def _signs(self) -> Floats:
        """The code is linear and cyclic. Each bit of a word has a row, with -1 for the encoder's bits that it flips."""
        first = to_signs(CODE.encode(self._units[0], tail_biting=True))
        places = np.arange(len(first))
        return first[places - places[:: len(first) // len(self._units), None]]


@lru_cache(maxsize=64)
def _scrambling(channel: Broadcast, pci: int) -> Floats:
    """Return signs[block, bit] (TS 36.211 6.6.1)."""
    return to_signs(gold(pci, channel.blocks * channel.block_bits)).reshape(channel.blocks, -1)


@cache
def _decoder(channel: Broadcast, count: int) -> tuple[Any, list[Way]]:
    """Return the decoder for that many blocks, and the ways in which it combines them."""
    ways = sorted(set(_ways(channel, count)), key=lambda way: (-len(way[1]), way))
    changes = sorted({change for _, terms in ways for _, change in terms})
    sums = [
        [(block, (first + block % count) % channel.blocks, changes.index(change)) for block, change in terms]
        for first, terms in ways
    ]
    return kernels.BroadcastDecoder(channel.code, sums, np.array([*map(channel.flips, changes)])), ways


def _ways(channel: Broadcast, count: int) -> Iterator[Way]:
    starts = np.arange(1 << len(channel.counter))[:, None]
    for first in range(channel.blocks):
        steps = [(first + block) // channel.blocks for block in range(count)]
        for changes in set(map(tuple, ((starts + steps) % len(starts) ^ starts).tolist())):
            yield first, tuple(enumerate(changes))
        # A recording may have gaps or loop, so also try each codeword alone, each block alone, and their plain sum.
        for block, step in enumerate(steps):
            yield first - step * channel.blocks, tuple((other, 0) for other in range(count) if steps[other] == step)
            yield first - step * channel.blocks, ((block, 0),)
        if count > 1:
            yield first, ((count, 0),)
