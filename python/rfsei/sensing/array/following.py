"""Follow each source from one excerpt of a region to the next, and send none of them twice."""

import itertools
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...frozen import altered
from ...signal import Beacon, Footprint, Receipt, Signal
from ..looks import RETRIES
from ..settings import EPOCH_S
from .parts import during, footprint
from .separation import Source

COVERED = 0.8  # of a source's band, for another region's view of it to be enough
REMEMBERED_BURSTS = 256
REST_S = 0.3
LEAST_OVERLAP_S = 3e-3  # holds the start of a packet that was too faint to show at the end of the last excerpt
FAINT_DB = 10.0  # in a beam; one antenna may have seen only a scrap of such a signal


@dataclass(eq=False)
class _Track:
    region_id: int
    latest: Signal  # without its samples
    misses: int = 0
    cells: tuple[Footprint, ...] = ()
    beacons: tuple[Beacon, ...] = ()
    sent: int = 0  # where the last excerpt that was analysed ends
    is_cut: bool = False  # its source may have been on as the last region ended

    @property
    def is_settled(self) -> bool:
        return not self.misses and (bool(self.cells) or self.latest.kind == "carrier")

    @property
    def has_only_cells(self) -> bool:
        return bool(self.cells and self.beacons) and all(offset_hz is not None for _, offset_hz in self.beacons)

    @property
    def may_hold_packet(self) -> bool:
        return self.is_cut and not self.misses and not self.has_only_cells

    def may_rest(self, region: Signal) -> bool:
        """While packets keep a region busy, the cell over them needs no check in each of its excerpts."""
        is_recent = region.excerpt_stop - self.sent < REST_S * region.input_rate
        return self.has_only_cells and bool(region.beacons) and region.cut and is_recent

    def may_be_scrap_of(self, whole: Signal) -> bool:
        is_less = whole.kind == "carrier" or self.latest.bandwidth_hz < whole.bandwidth_hz / 2
        return is_less and not self.cells and self.latest.kind == "probe" and self.latest.snr_db < FAINT_DB


class Follower:
    def __init__(self) -> None:
        self._ids = itertools.count()
        self._tracks: dict[int, _Track] = {}
        self._bursts: deque[tuple[int | None, Footprint]] = deque(maxlen=REMEMBERED_BURSTS)

    def burst(self, part: Signal, has_company: bool) -> Signal | None:
        """Return the burst with an id, or None if it was sent before or is only a piece of a lasting signal."""
        place = footprint(part)
        for direction, sent in self._bursts:
            if direction == part.direction and sent.time_share(place) > 0.5 and sent.accounts_for(place):
                return None
        if has_company:
            if self.is_piece(part):
                return None
            self._bursts.append((part.direction, place))
        return altered(part, signal_id=next(self._ids))

    def is_piece(self, burst: Signal) -> bool:
        """Say whether a lasting signal from the burst's direction accounts for it."""
        place = footprint(burst)
        return any(
            own.accounts_for(place)
            for track in self._tracks.values()
            if track.is_settled and track.latest.direction == burst.direction
            for own in (footprint(track.latest), *track.cells)
        )

    def excerpts(
        self, region: Signal, parts: Sequence[Signal], sources: Sequence[Source], resolution_hz: float
    ) -> list[Signal | None]:
        """Return each part as its track's next excerpt, or None if it rests or another region has it in hand."""
        own = self._of_region(region)
        by_direction = {track.latest.direction: track for track in own}
        if len(own) == len(parts) == 1:  # it has moved, or its echoes have changed
            by_direction = {parts[0].direction: own[0]}
        for track in own:
            track.misses += 1
        excerpts = []
        for part, source in zip(parts, sources, strict=True):
            known = by_direction.get(part.direction)
            used_hz = source.fill * part.bandwidth_hz
            is_wanted = known or self._covered_hz(region, part, resolution_hz) < COVERED * used_hz
            excerpts.append(self._next(region, part, known, source.is_cut) if is_wanted else None)
        return excerpts

    def ends(self, region: Signal) -> list[Signal]:
        """Return the ends of the region's tracks that are over, with the cells' last as the detector has them."""
        ends = []
        for track in sorted(self._of_region(region), key=lambda track: bool(track.cells)):
            if not region.continues or track.misses > RETRIES * bool(track.cells):
                last = self._tracks.pop(track.latest.signal_id).latest
                stop = last.sample_stop if track.misses or not last.cut else max(region.sample_stop, last.sample_stop)
                ends.append(altered(during(last, last.sample_start, stop), continues=False, cut=False))
        return ends

    def overlap_to_skip(self, region: Signal) -> int:
        """Return how many of a busy region's samples were in its last excerpt, if that cut no packet short."""
        own = self._of_region(region)
        if not own or not region.beacons or any(each.may_hold_packet for each in own):
            return 0
        resume = max(track.latest.excerpt_stop for track in own) - LEAST_OVERLAP_S * region.input_rate
        resume = min(resume, region.excerpt_stop - EPOCH_S * region.input_rate)  # a cell's check needs that long
        return max(int((resume - region.excerpt_start) * region.sample_rate / region.input_rate), 0)

    def resting(self, region: Signal) -> Receipt:
        """Return the receipt that the cells which were not sent would have brought."""
        receipt = Receipt(region.signal_id)
        for track in self._of_region(region):
            if not track.misses and track.sent < region.excerpt_stop and len(region.samples):
                receipt = receipt.merged(Receipt(region.signal_id, track.cells, beacons=track.beacons))
        return receipt

    def acknowledge(self, receipt: Receipt) -> None:
        if track := self._tracks.get(receipt.signal_id):
            track.cells, track.beacons = receipt.cells or track.cells, receipt.beacons

    def _of_region(self, region: Signal) -> list[_Track]:
        return [track for track in self._tracks.values() if track.region_id == region.signal_id]

    def _next(self, region: Signal, part: Signal, track: _Track | None, is_cut: bool) -> Signal | None:
        if track is None:
            start = max(part.sample_start, region.excerpt_start)
            part = altered(during(part, start, part.sample_stop), signal_id=next(self._ids), beacons=())
            track = self._tracks[part.signal_id] = _Track(region.signal_id, part)
        else:
            part = altered(
                during(part, track.latest.sample_start, part.sample_stop),
                signal_id=track.latest.signal_id,
                beacons=track.beacons if region.beacons else (),
            )
        track.latest, track.misses = altered(part, samples=np.zeros(0, np.complex64)), 0
        track.is_cut = is_cut
        if track.may_rest(region):
            return None
        track.sent = region.excerpt_stop
        return part

    def _covered_hz(self, region: Signal, part: Signal, resolution_hz: float) -> float:
        """Return how much of the part's band other regions' tracks from its direction take care of."""
        # A wide region sees a narrow carrier wider than it is, and would report it a second time.
        blur_hz = resolution_hz * (part.kind == "carrier")
        bands = sorted(
            track.latest.band_hz
            for track in self._tracks.values()
            if track.region_id != region.signal_id
            and track.latest.direction == part.direction
            and not track.may_be_scrap_of(part)
            and (track.is_settled or track.latest.excerpt_stop == region.excerpt_stop)
        )
        (reached_hz, top_hz), covered_hz = part.band_hz, 0.0
        for low_hz, high_hz in bands:
            covered_hz += max(min(high_hz + blur_hz, top_hz) - max(low_hz - blur_hz, reached_hz), 0)
            reached_hz = max(reached_hz, high_hz + blur_hz)
        return covered_hz
