"""What every radio offers. It needs neither GNU Radio nor a driver to import."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

from ..arrays import Samples
from ..errors import RfseiError, require_range
from ..sensing.tuning import Tuning

Range = tuple[float, float]

CHUNK_S = 0.005  # short beside an epoch, and long beside the cost of a call
WAIT_S = 0.1  # the longest that `read` waits for samples


class RadioError(RfseiError):
    """No radio was found, or it refused a setting."""


class RadioLostError(RadioError):
    """The radio worked, and then went away. Opening it again may succeed."""


def too_few_channels(name: str, present: int, wanted: int) -> RadioError:
    return RadioError(f"{name} has {present} channel{'s' * (present != 1)}, not {wanted}. Ask for fewer.")


@dataclass(frozen=True)
class RadioSettings:
    """What the user asks for. None leaves the choice to the radio."""

    radio: str = "auto"
    frequency_hz: float | None = None
    sample_rate: float | None = None
    gain_db: float | None = None
    ppm: float = 0.0  # how fast the radio's oscillator runs
    antenna: str | None = None
    channels: int = 1

    def __post_init__(self) -> None:
        require_range("frequency", self.frequency_hz or 0, 0, 1e12)
        require_range("gain", self.gain_db or 0, -100, 200)
        require_range("ppm", self.ppm, -1000, 1000)
        require_range("channels", self.channels, 1, 64)
        if self.sample_rate is not None:
            require_range("rate", self.sample_rate, 1, 1e9)


@dataclass(frozen=True, eq=False)
class Chunk:
    """Unbroken samples at one frequency and rate. They are the reader's to keep."""

    samples: Samples  # (count,) from one channel; (count, channels) from several
    tuning: Tuning  # of the first sample; its position counts the samples that the radio has delivered
    sample_rate: float
    starts_segment: bool = False  # it is the first, or follows a retune, a change of rate or a gap
    lost: int | None = 0  # samples that the radio lost just before it; None if it cannot tell how many

    def __len__(self) -> int:
        return len(self.samples)

    def after(self, count: int) -> "Chunk":
        """Return what is left when the first samples have been taken."""
        tuning = self.tuning.moved_to(self.tuning.position + count, self.sample_rate)
        return Chunk(self.samples[count:], tuning, self.sample_rate) if count else self


class Radio(ABC):
    """A receiver that is already streaming. One thread at a time may use it."""

    name: str  # for people, such as "USRP B210 (serial 31F59A2)"
    sample_rate: float
    frequency_hz: float | None = None
    gain_db: float | None = None
    channels: int = 1
    frequency_range: Range | None = None  # None if it cannot be tuned from here
    rate_range: Range = (0.0, math.inf)
    malformed: int = 0  # messages that it has passed over
    can_wait: bool = False  # it loses nothing by being read late, as with a recording
    usable_fraction: float = 0.8  # of the sample rate; outside it, the radio's filters roll off

    @property
    def description(self) -> str:
        frequency = "" if self.frequency_hz is None else f" at {self.frequency_hz / 1e6:.10g} MHz"
        gain = "" if self.gain_db is None else f", gain {self.gain_db:g} dB"
        return f"{self.name}{frequency}, {self.sample_rate / 1e6:.8g} MS/s{gain}"

    @abstractmethod
    def read(self) -> Chunk | None:
        """Return the next samples, which may be none after a short wait, or None when the stream has ended.

        A radio that is not read in time loses samples, and says so in the next chunk.
        """

    def tune(self, frequency_hz: float) -> None:
        """Retune. Every later chunk is from the new frequency, after the oscillator has settled."""
        raise RadioError(f"{self.name} cannot be tuned from here. Tune it where its samples come from.")

    def set_gain(self, gain_db: float) -> None:
        raise RadioError(f"the gain of {self.name} cannot be set from here.")

    @abstractmethod
    def close(self) -> None:
        """Stop streaming and release the radio, even if it has gone away."""

    def _within(self, quantity: str, value: float, limits: Range, unit: str) -> float:
        """Drivers clip a setting without a word, and the user would scan some other band."""
        low, high = limits
        if not low <= value <= high:
            raise RadioError(
                f"{self.name} cannot take a {quantity} of {value:g} {unit}. Give one from {low:g} to {high:g}."
            )
        return value

    def _among(self, antenna: str, antennas: list[str]) -> str:
        if antenna not in antennas:
            raise RadioError(f"{self.name} has no antenna {antenna!r}. Choose from {', '.join(antennas)}.")
        return antenna

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
