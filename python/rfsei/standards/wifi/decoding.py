"""From equalised subcarriers to the bits of a signal field or a legacy frame."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Samples
from ...native import kernels
from ..coding.bits import to_bits
from . import ofdm
from .fields import Carriage


class Field(NamedTuple):
    word: int
    match: float  # the share of the symbols' power that lies in the word's own symbols


def decode_field(carriage: Carriage, symbols: Samples, gains: Floats) -> Field:
    """Decode the field that starts at the first symbol."""
    word = int.from_bytes(decoder(carriage).decode(symbols, gains, carriage.bit_count), "little")
    return matched(carriage, symbols, word)


def matched(carriage: Carriage, symbols: Samples, word: int) -> Field:
    data = symbols[: len(carriage.symbols)].take(carriage.mode.carriers, axis=1)
    power = float(np.vdot(data, data).real) * data.size
    return Field(word, float(np.vdot(sent_symbols(carriage, word), data).real) ** 2 / power if power else 0.0)


@lru_cache(maxsize=4096)
def sent_symbols(carriage: Carriage, word: int) -> Samples:
    return carriage.modulate(to_bits(word, carriage.bit_count, "lsb")).astype(np.complex64)


@cache
def frame_decoder(mode: ofdm.Mode) -> Any:
    return decoder(Carriage(((0, mode, 1),)))


@cache
def decoder(carriage: Carriage) -> Any:
    places = np.concatenate([2 * part * mode.data_bits + mode.places for part, mode, _ in carriage.symbols])
    axes = [axis for _, _, axis in carriage.symbols]
    code = kernels.Viterbi(ofdm.CONSTRAINT_LENGTH, ofdm.GENERATORS)
    return kernels.WifiDecoder(code, carriage.mode.carriers, axes, places, 2 * carriage.bit_count)
