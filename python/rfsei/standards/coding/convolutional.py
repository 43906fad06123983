"""Convolutional codes of rate 1/n."""

from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Bits
from ...native import kernels
from .bits import to_bits


class ConvolutionalCode:
    """A generator's highest bit taps the newest input, as in the standards' octal notation.

    Coded bits are in the order they leave the encoder: every generator's output for one input, then the next.
    """

    def __init__(self, constraint_length: int, generators: tuple[int, ...]) -> None:
        self._taps = [to_bits(generator, constraint_length) for generator in generators]
        self._memory = constraint_length - 1
        self._generators = generators

    def encode(self, bits: Bits, tail_biting: bool = False) -> Bits:
        """Start from state 0, or from the last bits. Any tail of zeros is the caller's to add."""
        history = bits[-self._memory :] if tail_biting else np.zeros(self._memory, np.uint8)
        padded = np.concatenate([history, bits])
        return np.stack([np.convolve(padded, taps, "valid") & 1 for taps in self._taps], 1).astype(np.uint8).ravel()

    @cached_property
    def decoder(self) -> Any:
        """The Viterbi decoder, for a constraint length of 7."""
        return kernels.Viterbi(self._memory + 1, self._generators)
