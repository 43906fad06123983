"""From what a source says about its samples to chunks that know their frequency, time and breaks."""

import math
import time
from collections.abc import Mapping

from ..arrays import Samples
from ..recordings.segments import MAX_FREQUENCY_HZ
from ..sensing.settings import RATES
from ..sensing.tuning import CLOCK_STEP_S, Tuning
from .base import Chunk

GAP_TAG = "rx_gap"  # our own, for a break that neither the frequency nor the clock shows
TAGS = ("rx_freq", "rx_time", "rx_rate", GAP_TAG)
RATE_TOLERANCE = 1e-3
EARLIEST_DATE_S = 946_684_800  # 2000; a clock that is behind this counts from the radio's power-up
LATEST_DATE_S = 5e10  # within the years that a datetime holds


def differ(rate: float, other: float) -> bool:
    return abs(rate / other - 1) > RATE_TOLERANCE


class Timeline:
    """Tell it what is known about the next sample, then give it samples.

    If `is_live`, this computer's clock dates the samples of a source that does not know the date.
    """

    def __init__(self, sample_rate: float, frequency_hz: float | None = None, *, is_live: bool = True) -> None:
        self.sample_rate = float(sample_rate)
        self.frequency_hz = None if frequency_hz is None else float(frequency_hz)
        self.position = 0
        self._is_live = is_live
        self._segment: Tuning | None = None  # None after a break
        self._stamp: tuple[int, int, float] | None = None  # a position, and its whole and fractional seconds
        self._lost: int | None = 0

    def read_tags(self, tags: Mapping[str, object]) -> None:
        """Take the stream tags of one sample, and pass over any whose value makes no sense."""
        rate, frequency_hz, stamp = (tags.get(key) for key in ("rx_rate", "rx_freq", "rx_time"))
        before = self.sample_rate, self.frequency_hz
        if isinstance(rate, int | float) and RATES[0] <= rate <= RATES[1] and differ(rate, self.sample_rate):
            self.set_rate(rate)
        if isinstance(frequency_hz, int | float) and abs(frequency_hz) <= MAX_FREQUENCY_HZ:
            self.set_frequency(frequency_hz)
        if GAP_TAG in tags:
            self.gap()
        match stamp:
            case (int() | float() as whole, int() | float() as fraction) if 0 <= whole + fraction < LATEST_DATE_S:
                self.stamp(math.floor(whole), whole % 1 + fraction)
            case None if self.position and rate and frequency_hz and before == (self.sample_rate, self.frequency_hz):
                self.gap()  # gr-soapy's sign of an overflow, on a radio with no clock

    def set_frequency(self, frequency_hz: float | None) -> None:
        if frequency_hz != self.frequency_hz:
            self.frequency_hz = None if frequency_hz is None else float(frequency_hz)
            self.split()

    def set_rate(self, sample_rate: float) -> None:
        if sample_rate != self.sample_rate:
            self._advance_stamp()
            self.sample_rate = float(sample_rate)
            self.split()

    def restart(self, frequency_hz: float | None) -> None:
        """The radio was stopped to be tuned, so the time that has passed is no loss."""
        self.frequency_hz, self._stamp = frequency_hz, None
        self.split()

    def split(self) -> None:
        """Start a new segment, though no sample is lost."""
        self._segment = None

    def gap(self, lost: int | None = None) -> None:
        """Samples are missing: this many, or None if that is not known."""
        self.split()
        self._lost = None if lost is None or self._lost is None else self._lost + lost
        if lost is None:
            self._stamp = None
        elif self._stamp:
            position, whole, fraction = self._stamp
            self._stamp = position - lost, whole, fraction

    def stamp(self, whole_s: int, fraction_s: float) -> None:
        """Give the radio's time of the next sample, in two parts because one double is coarser than a sample."""
        self._advance_stamp()
        if self._stamp is None:
            self.split()
        else:
            jump_s = (whole_s - self._stamp[1]) + (fraction_s - self._stamp[2])
            if abs(jump_s) >= max(0.5 / self.sample_rate, CLOCK_STEP_S):
                self.gap(round(jump_s * self.sample_rate) if jump_s > 0 else None)
        self._stamp = self.position, whole_s, fraction_s

    def peek(self, samples: Samples) -> Chunk:
        """Return the chunk that the samples would make."""
        segment = self._segment or Tuning(self.position, self.frequency_hz, self._date(len(samples)), self._is_live)
        tuning = segment.moved_to(self.position, self.sample_rate)
        return Chunk(samples, tuning, self.sample_rate, self._segment is None, self._lost)

    def chunk(self, samples: Samples) -> Chunk:
        """Return the samples as a chunk, and move past them. A break is told only with the first sample after it."""
        chunk = self.peek(samples)
        if not len(samples):
            return Chunk(samples, chunk.tuning, self.sample_rate)
        self._segment = self._segment or chunk.tuning
        self.position += len(samples)
        self._lost = 0
        return chunk

    def _advance_stamp(self) -> None:
        if self._stamp:
            position, whole, fraction = self._stamp
            self._stamp = self.position, whole, fraction + (self.position - position) / self.sample_rate

    def _date(self, count: int) -> float | None:
        self._advance_stamp()
        stamped = self._stamp and self._stamp[1] + self._stamp[2]
        if self._is_live and (stamped or 0) < EARLIEST_DATE_S:
            return time.time() - count / self.sample_rate
        return stamped
