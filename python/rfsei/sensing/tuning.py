"""What is known of a stream's frequency and clock."""

from dataclasses import dataclass

CLOCK_STEP_S = 2e-6  # time stamps in files and in double precision are no finer than this


@dataclass(frozen=True)
class Tuning:
    """It holds from one position in the stream on."""

    position: int = 0
    frequency_hz: float | None = None
    time: float | None = None  # of that position, in seconds since 1970
    is_live: bool = False  # the stream cannot wait, so what is known of its band outlasts a gap

    def moved_to(self, position: int, rate: float) -> "Tuning":
        time = None if self.time is None else self.time + (position - self.position) / rate
        return Tuning(position, self.frequency_hz, time, self.is_live)

    def gap_before(self, later: "Tuning", rate: float) -> int | None:
        """Return how many samples' time passed between this position and the later one, if it is the same live band."""
        if not later.is_live or later.frequency_hz != self.frequency_hz or later.time is None or self.time is None:
            return None
        return max(round((later.time - self.time) * rate), 0)
