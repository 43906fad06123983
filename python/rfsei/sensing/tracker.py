"""Follow bands from epoch to epoch."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..frozen import altered
from ..signal import Footprint, Kind, Receipt
from .bands import Bands
from .detection import Detection
from .looks import Looks
from .settings import DetectorSettings

MEMORY_S = 1.0  # a band that packets use now and then is not probed afresh for each
LEVEL_JUMP = 2.0  # beyond the levels seen so far, which means that something has come or gone
KNOWN_SHARE = {"carrier": 0.5, "probe": 0.7}  # a band with this much of it tracked already is not new


@dataclass(eq=False)
class Track:
    signal_id: int
    kind: Kind
    latest: Detection  # its start is the track's, and its stop is when the track was last seen
    lowest: float
    highest: float
    looks: Looks
    announced: bool = False  # an excerpt has been sent, and its end has not
    present: bool = True  # in the latest epoch
    cells: tuple[Footprint, ...] = ()
    packets: tuple[Footprint, ...] | None = None  # in the latest excerpt, until they are compared with its bursts
    bursts: list[Detection] = field(default_factory=list)  # that were found while that excerpt was taken
    deadline: int | None = None  # of a routine excerpt whose receipt has not been waited for
    busy: bool = False  # it carries packets that do not show as bursts, so all of it must be sent

    def is_usual(self, level: float) -> bool:
        return self.lowest / LEVEL_JUMP <= level <= self.highest * LEVEL_JUMP

    def goes_on_as(self, later: "Track") -> bool:
        needs_search = self.kind == "carrier" and not (self.cells or self.busy)  # for its record's guess and stage
        is_alike = self.kind == later.kind and self.latest.could_become(later.latest) and self.is_usual(later.lowest)
        return is_alike and not needs_search


class Tracker:
    """Keeps one track per carrier and per active band, and, last of all, one for the whole band."""

    def __init__(self, settings: DetectorSettings, ids: Iterator[int]) -> None:
        self._settings = settings
        self._ids = ids
        self._bands: list[Track] = []
        self._whole: list[Track] = []
        self._before_gap: list[Track] = []

    @property
    def tracks(self) -> list[Track]:
        return self._bands + self._whole

    @property
    def cells(self) -> list[Footprint]:
        return [cell for track in self.tracks for cell in track.cells]

    def resume(self, earlier: "Tracker", shift: int) -> None:
        """Spare the first epoch's bands a search if they look as they did before a gap, as `Looks.resume` says."""
        if earlier._settings == self._settings:
            self._before_gap = earlier._before_gap + earlier._whole + earlier._bands
            for track in self._before_gap:
                track.looks.resume(shift)

    def update(self, bands: Bands) -> list[Track]:
        """Take in an epoch's bands, and return the tracks that have ended."""
        self._whole = self._whole or [self._open("probe", bands.everything)]
        self._extend(self._whole[0], bands.everything)
        unclaimed = list(bands.carriers)
        ended = [track for track in self._bands if not self._follow(track, bands, unclaimed)]
        self._bands = [track for track in self._bands if track not in ended]
        self._open_new("carrier", bands.carriers)
        self._open_new("probe", bands.activity)
        self._before_gap = []
        return ended

    def needs_looks(self, track: Track) -> bool:
        """Say whether the track is there, and is more than a part of another's cell."""
        is_own = bool(track.cells) or track in self._whole or not self.is_cells_own(track.latest)
        return (track.present or track.busy) and is_own

    def excerpt_dropped(self, signal_id: int) -> None:
        for track in self.tracks:
            track.looks.is_urgent |= track.signal_id == signal_id

    def acknowledge(self, receipt: Receipt) -> None:
        """Take in what an excerpt proved."""
        for track in self.tracks:
            if track.signal_id == receipt.signal_id and track.announced:
                track.packets = receipt.packets
                if track.looks.acknowledge(receipt):
                    track.cells = receipt.cells

    def is_cells_own(self, band: Detection) -> bool:
        footprint = band.footprint(self._settings)
        return any(cell.accounts_for(footprint) for cell in self.cells)

    def _open(self, kind: Kind, band: Detection) -> Track:
        # The whole band costs most to search, and anything new in it raises its level or gets a track of its own.
        looks, level = Looks(self._settings, backs_off=bool(self._whole)), band.level + band.noise
        track = Track(next(self._ids), kind, band, level, level, looks)
        if known := next((earlier for earlier in self._before_gap if earlier.goes_on_as(track)), None):
            self._before_gap.remove(known)
            track.looks, track.busy = known.looks, known.busy
            track.lowest, track.highest = min(known.lowest, level), max(known.highest, level)
        return track

    def _open_new(self, kind: Kind, found: list[Detection]) -> None:
        tracked = np.zeros(self._settings.fft_size, bool)
        for track in self._bands:
            tracked[track.latest.bins] |= kind in (track.kind, "probe")
        for band in found:
            if tracked[band.bins].mean() < KNOWN_SHARE[kind] and not self.is_cells_own(band):
                self._bands.append(self._open(kind, band))

    def _follow(self, track: Track, bands: Bands, unclaimed: list[Detection]) -> bool:
        """Extend the track if it is still there, and say whether to keep it."""
        bins = track.latest.bins
        # A cell's load comes and goes, and with it any steadiness.
        if track.kind != "carrier" or track.cells:
            present, memory_s = bands.is_active(bins), MEMORY_S
        elif matches := [band for band in unclaimed if track.latest.could_become(band)]:
            unclaimed.remove(best := max(matches, key=track.latest.shared_bins))
            bins, present, memory_s = best.bins, True, 0.0
        else:
            moved_away = any(track.latest.could_become(band) for band in bands.carriers)
            present, memory_s = bands.is_steady(bins) and not moved_away, 0.0
        track.present = present
        if present:
            self._extend(track, bands.measure(bins))
        return present or track.busy or bands.stop - track.latest.stop < memory_s * self._settings.sample_rate

    def _extend(self, track: Track, band: Detection) -> None:
        level, start = band.level + band.noise, track.latest.start
        if not track.is_usual(level):
            track.looks.is_urgent = True
            if track.kind == "probe" and not track.cells:
                start = band.start  # whatever is proved next was not there before
        track.lowest, track.highest = min(track.lowest, level), max(track.highest, level)
        track.latest = altered(band, start=start)
