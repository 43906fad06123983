"""The detector's parameters, and the sizes that follow from them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from ..defaults import FALSE_ALARM_RATE, FFT_SIZE
from ..errors import SettingError, require_range

RATES = (1.0, 1e9)
FFT_SIZES = tuple(1 << power for power in range(7, 17))
FALSE_ALARM_RATES = (1e-9, 1e3)

SHORTEST_PACKET_S = 24e-6  # a WiFi acknowledgement at the highest legacy rate
EPOCH_S = 0.04  # holds the broadcast channel of every cellular standard at least twice
STEADY_FRAMES = 256  # make a spectrum smooth enough to find weak carriers in
LONGEST_EPOCH_S = 0.5  # how long to wait for those frames at a low rate
TALLEST_CELL = 64  # frames; an epoch holds a whole number of these
FEWEST_FRAMES = 16  # tell a burst from the background
LONGEST_PAUSE_S = 0.5e-3  # in a steady signal, such as between an idle cell's pilots


@dataclass(frozen=True)
class DetectorSettings:
    sample_rate: float
    fft_size: int = FFT_SIZE
    false_alarm_rate: float = FALSE_ALARM_RATE  # detections per second of Gaussian noise, at most

    def __post_init__(self) -> None:
        require_range("sample_rate", self.sample_rate, *RATES)
        require_range("false_alarm_rate", self.false_alarm_rate, *FALSE_ALARM_RATES)
        if not isinstance(self.fft_size, int) or self.fft_size not in FFT_SIZES:
            raise SettingError(
                f"fft_size is {self.fft_size}, but must be a power of two from {FFT_SIZES[0]} to {FFT_SIZES[-1]}"
            )

    @cached_property
    def hop(self) -> int:
        """Frames overlap where the window tapers, unless any packet is long enough to span a whole frame anyway."""
        return self.fft_size if self.fft_size <= SHORTEST_PACKET_S * self.sample_rate else self.fft_size * 3 // 4

    @cached_property
    def bin_hz(self) -> float:
        return self.sample_rate / self.fft_size

    @cached_property
    def epoch_frames(self) -> int:
        """The stream is judged in epochs of this many frames, counted from its start and not by its chunks."""
        per_second = self.sample_rate / self.hop
        frames = max(EPOCH_S * per_second, min(STEADY_FRAMES, LONGEST_EPOCH_S * per_second))
        return TALLEST_CELL * math.ceil(frames / TALLEST_CELL)

    @cached_property
    def row_frames(self) -> int:
        """Energy that never pauses for this many frames is steady."""
        return next((tall for tall in (16, 32) if tall * self.hop >= LONGEST_PAUSE_S * self.sample_rate), TALLEST_CELL)

    @cached_property
    def epoch_samples(self) -> int:
        return self.epoch_frames * self.hop

    def for_length(self, count: int) -> "DetectorSettings":
        """Return these settings, with shorter frames if a whole stream of that many samples needs them."""
        fitting = (size for size in FFT_SIZES if size <= self.fft_size and FEWEST_FRAMES * size <= count)
        return replace(self, fft_size=max(fitting, default=FFT_SIZES[0]))

    def edge_hz(self, first_bin: float) -> float:
        """Return the lower edge of a bin, relative to the tuned frequency."""
        return (first_bin - self.fft_size / 2 - 0.5) * self.bin_hz

    def bins(self, low_hz: float, high_hz: float) -> slice:
        """Return the bins in view that a band touches."""
        low, high = ((edge_hz - self.edge_hz(0)) / self.bin_hz for edge_hz in (low_hz, high_hz))
        return slice(max(math.floor(low + 1e-6), 0), max(min(math.ceil(high - 1e-6), self.fft_size), 0))
