"""The bands that are in use over a whole epoch. They are found by lib/bands.cc."""

from ..native import kernels
from .background import Background
from .detection import Detection, fringes
from .grouping import edges
from .settings import DetectorSettings

NARROWEST_ACTIVITY_HZ = 100e3  # no standard that we know fits in less
SKIRT_LEVEL = 0.4  # of a carrier's own level, just outside its edge


class Bands:
    """The carriers and other activity that a background shows, between two positions in the stream."""

    def __init__(self, background: Background, start: int, stop: int, settings: DetectorSettings) -> None:
        self.background, self.start, self.stop = background, start, stop
        # Bursts have the other half of the false alarms.
        chance = min(settings.false_alarm_rate / 2 * settings.epoch_samples / settings.sample_rate, 1)
        self._found = kernels.Bands(background, chance)
        self.carriers = self._without_sidelobes(self._measured(self._found.steady))
        self.activity = self._measured(self._found.active, NARROWEST_ACTIVITY_HZ / settings.bin_hz)
        self.everything = Detection(start, stop, slice(0, settings.fft_size), 0.0, background.quiet_level)

    def measure(self, bins: slice) -> Detection:
        return Detection(self.start, self.stop, bins, *self.background.level_and_noise(edges(bins)))

    def is_steady(self, bins: slice) -> bool:
        return self._found.is_steady(edges(bins))

    def is_active(self, bins: slice) -> bool:
        return self._found.is_active(edges(bins))

    def is_swinging(self, bins: slice) -> bool:
        """Say whether a band's power is steady although that of its bins is not, as with wide FM."""
        return self._found.is_swinging(edges(bins))

    def _measured(self, spans: list[tuple[int, int]], fewest_bins: float = 1) -> list[Detection]:
        return [self.measure(slice(start, stop)) for start, stop in spans if stop - start >= fewest_bins]

    def _without_sidelobes(self, steady: list[Detection]) -> list[Detection]:
        """A burst's far sidelobes are too weak to be left out of the quiet level, so they are judged by the mean."""
        if not steady:
            return []
        doubts = fringes(steady, self._measured(self._found.loud), SKIRT_LEVEL)
        return [
            carrier
            for carrier, doubtful in zip(steady, doubts, strict=True)
            if not doubtful or self.background.stands_out(edges(carrier.bins))
        ]
