"""A piece of time and frequency that holds more than noise."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from ..signal import Footprint
from .grouping import DEPTH, width
from .settings import DetectorSettings


@dataclass(frozen=True)
class Detection:
    start: int  # in samples
    stop: int
    bins: slice
    level: float  # mean power per bin, above the noise
    noise: float  # per bin

    @property
    def power(self) -> float:
        return self.level * width(self.bins)

    @property
    def energy(self) -> float:
        return self.power * (self.stop - self.start)

    def shared_bins(self, other: "Detection") -> int:
        return max(min(self.bins.stop, other.bins.stop) - max(self.bins.start, other.bins.start), 0)

    def resembles(self, other: "Detection", share: float = 0.25) -> bool:
        """Say whether the two are on much the same frequencies."""
        return self.shared_bins(other) >= share * max(width(self.bins), width(other.bins))

    def could_become(self, later: "Detection") -> bool:
        """Say whether the later one is this carrier, perhaps a little further along in frequency."""
        narrower, wider = sorted((width(self.bins), width(later.bins)))
        weaker, stronger = sorted((self.power, later.power))
        return self.resembles(later, 0.6) or (
            self.shared_bins(later) > 0 and wider < 2 * narrower and stronger < 2 * weaker
        )

    def is_swing_of(self, carrier: "Detection") -> bool:
        """Say whether this could be the carrier's own power, swung just past its usual band as FM does."""
        gap = max(self.bins.start - carrier.bins.stop, carrier.bins.start - self.bins.stop)
        is_beside = gap + width(self.bins) / 2 >= 0 and gap <= width(carrier.bins) / 4
        return (
            is_beside
            and width(self.bins) <= width(carrier.bins) / 3
            and 0.03 < self.power / (carrier.power or math.inf) < 1.2
        )

    def joined(self, later: "Detection") -> "Detection":
        bins = slice(min(self.bins.start, later.bins.start), max(self.bins.stop, later.bins.stop))
        start, stop = min(self.start, later.start), max(self.stop, later.stop)
        level = (self.energy + later.energy) / (width(bins) * (stop - start))
        return replace(self, start=start, stop=stop, bins=bins, level=level)

    def footprint(self, settings: DetectorSettings) -> Footprint:
        low_hz, high_hz = settings.edge_hz(self.bins.start), settings.edge_hz(self.bins.stop)
        return Footprint(self.start, self.stop, low_hz, high_hz, self.level / settings.sample_rate)


def fringes(found: Sequence[Detection], others: Sequence[Detection], skirt_level: float) -> list[bool]:
    """Say which detections may be only the skirt, sidelobe or switching click of a stronger one.

    A fringe is on only while the stronger signal is, and is no louder than that signal's spectrum would be if it
    fell from `skirt_level` times its level at its edge as an unshaped one does, by 20 dB a decade.
    """
    strongest_first = sorted((*found, *others), key=lambda strong: -strong.energy)
    energies = [-strong.energy for strong in strongest_first]
    return [
        any(
            _is_fringe(weak, strong, skirt_level)
            for strong in islice(strongest_first, bisect_left(energies, -DEPTH / 4 * weak.energy))
            if strong.start < weak.stop and weak.start < strong.stop
        )
        for weak in found
    ]


def _is_fringe(weak: Detection, strong: Detection, skirt_level: float) -> bool:
    if min(strong.stop, weak.stop) - max(strong.start, weak.start) <= (weak.stop - weak.start) / 2:
        return False
    gap, bins = max(strong.bins.start - weak.bins.stop, weak.bins.start - strong.bins.stop, 0), width(strong.bins)
    is_touching = gap <= 2 + bins / 16 and weak.level < strong.level / 2
    return is_touching or weak.level < strong.level * skirt_level / (1 + 2 * gap / bins) ** 2
