"""What is known of a stream's frequency and clock."""

from dataclasses import dataclass, replace

CLOCK_STEP_S = 2e-6  # time stamps in files and in double precision are no finer than this


@dataclass(frozen=True)
class Tuning:
    """It holds from one position in the stream on."""

    position: int = 0
    frequency_hz: float | None = None
    time: float | None = None  # of that position, in seconds since 1970

    def moved_to(self, position: int, rate: float) -> "Tuning":
        time = None if self.time is None else self.time + (position - self.position) / rate
        return replace(self, position=position, time=time)
