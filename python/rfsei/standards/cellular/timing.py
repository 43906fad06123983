"""Where a cell's symbols lie in received samples."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Integers, Samples
from ...frozen import altered
from .ofdm import Numerology, demodulate, subtract

FRAME_S = 0.01
SUBFRAMES = 10  # in a frame
FRAME_NUMBERS = 1024
PCIS = 504  # in LTE and NB-IoT


@dataclass(frozen=True)
class Timing:
    """Subframes are numbered from the start of one frame, and may be negative; symbols, from their subframe's."""

    numerology: Numerology
    origin: float  # the sample at which that frame starts
    frequency_hz: float
    drift: float = 0.0  # how much longer than nominal the symbols are, as a fraction
    half_shift: bool = False

    def corrected(self, delay: float = 0.0, frequency_hz: float = 0.0, drift: float = 0.0) -> "Timing":
        return altered(
            self, origin=self.origin + delay, frequency_hz=self.frequency_hz + frequency_hz, drift=self.drift + drift
        )

    def bodies(self, subframes: Integers, symbols: Integers) -> Floats:
        """Return where the prefixes end, as [subframe, symbol]."""
        nominal = np.add.outer(subframes * self._length, self.numerology.first_bodies[symbols])
        return self.origin + nominal * (1 + self.drift)

    def subframes_in_view(self, sample_count: int, numbers: tuple[int, ...], symbols: Integers) -> Integers:
        """Return the subframes with those numbers in their frames, whose sorted `symbols` are there."""
        stretch, bodies = 1 + self.drift, self.numerology.first_bodies
        end = sample_count - self.numerology.fft_size + self.numerology.prefix / 2
        first = math.ceil((-self.origin / stretch - bodies[symbols[0]]) / self._length)
        last = math.floor(((end - self.origin) / stretch - bodies[symbols[-1]]) / self._length)
        return np.array([subframe for subframe in range(first, last + 1) if subframe % SUBFRAMES in numbers], int)

    def read(self, samples: Samples, subframes: Integers, symbols: Integers, subcarriers: Integers) -> Samples:
        """Return grid[subframe, symbol, column]."""
        bodies = self.bodies(subframes, symbols)
        return demodulate(self.numerology, samples, bodies, subcarriers, self.frequency_hz, self.half_shift)

    def cancel(
        self, samples: Samples, subframes: Integers, symbols: Integers, subcarriers: Integers, grid: Samples
    ) -> None:
        bodies = self.bodies(subframes, symbols)
        subtract(self.numerology, samples, bodies, subcarriers, self.frequency_hz, grid, self.half_shift)

    @property
    def _length(self) -> float:
        return 2 * self.numerology.pattern_samples
