"""When a track needs another excerpt, and how much of a search."""

from collections import deque
from dataclasses import dataclass
from itertools import chain

from ..signal import Beacon, Receipt
from .settings import DetectorSettings

BACK_OFF = 8  # each pause between excerpts is this much longer than the last, up to a limit
# The limits, in seconds per sample per second and in seconds: a low rate leaves time to spare.
CHECK_PAUSE = (4e-8, 2.5)  # to check that proved cells are still there
SEARCH_PAUSE = (16e-8, 10.0)  # to search for anything new that has not changed the band's level
RETRIES = 3  # excerpts in a row, while a verifier is close to a proof or has just lost one


@dataclass(frozen=True)
class Look:
    beacons: tuple[Beacon, ...] = ()  # all that is looked for; with none, every standard is searched
    deadline: int | None = None  # a routine look holds up nothing until the stream reaches this position


class Looks:
    """Times one track's excerpts. Positions are in samples."""

    def __init__(self, settings: DetectorSettings, backs_off: bool) -> None:
        rate, epoch = settings.sample_rate, settings.epoch_samples
        self._check_pause, self._search_pause = (
            max(round(min(per_rate * rate, longest_s) * rate), BACK_OFF * epoch)
            for per_rate, longest_s in (CHECK_PAUSE, SEARCH_PAUSE)
        )
        self._pause = epoch if backs_off else self._search_pause
        self._retries = RETRIES
        self._searched = 0
        self._has_cells = self._follows_gap = False
        self._proved: deque[tuple[Beacon, ...]] = deque(maxlen=RETRIES + 1)  # a weak cell comes and goes
        self.latest = 0
        self.is_urgent = True

    def urgent(self, position: int, is_busy: bool) -> Look | None:
        """Return the look that must come before this epoch's bursts are judged, if any must."""
        if self.is_urgent:
            return Look()
        if is_busy:
            return self._look(position, self._beacons())
        return self.check(position) if self._follows_gap and self._has_cells else None

    def routine(self, position: int) -> Look | None:
        if position < self.latest + (self._check_pause if self._has_cells else self._pause):
            return None
        return Look(self.check(position).beacons, position + min(position - self.latest, self._check_pause) // 2)

    def check(self, position: int) -> Look:
        return self._look(position, tuple(beacon for beacon in self._beacons() if beacon[1] is not None))

    def sent(self, look: Look, position: int) -> None:
        if not look.beacons:
            self._searched = position
        self._pause = min(BACK_OFF * self._pause, self._search_pause)
        self.latest, self.is_urgent, self._follows_gap = position, False, False

    def resume(self, shift: int) -> None:
        """Go on after a gap, which has closed every record and moved all positions by `shift`."""
        self.latest += shift
        self._searched += shift
        self._follows_gap = True

    def acknowledge(self, receipt: Receipt) -> bool:
        """Take in what an excerpt proved, and say whether to believe it: a retry may follow first."""
        self._proved.append(tuple(beacon for beacon in receipt.beacons if _is_own(beacon, receipt)))
        if receipt.packets:  # they account for the band, and any more will come as bursts
            self._pause = self._search_pause
        if not receipt.cells and (receipt.promising or self._has_cells) and self._retries:
            self._retries, self.is_urgent = self._retries - 1, True
            self._pause //= BACK_OFF
            return False
        self._has_cells = bool(receipt.cells)
        if receipt.cells:
            self._retries = RETRIES
        return True

    def _beacons(self) -> tuple[Beacon, ...]:
        return tuple(dict.fromkeys(chain(*reversed(self._proved))))

    def _look(self, position: int, beacons: tuple[Beacon, ...]) -> Look:
        return Look(beacons if position < self._searched + self._search_pause else ())


def _is_own(beacon: Beacon, receipt: Receipt) -> bool:
    """The whole band also proves the cells that have tracks of their own, which check them."""
    offset_hz = beacon[1]
    return offset_hz is None or any(cell.low_hz <= offset_hz <= cell.high_hz for cell in receipt.cells)
