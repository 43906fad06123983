"""Decide, epoch by epoch, which pieces of one unbroken stream are sent on, and in what order."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ..signal import LONGEST_PACKET_S, Footprint, Kind
from .background import Background, estimate_background
from .bands import Bands
from .bursts import SIDE
from .detection import Detection
from .grouping import width
from .looks import BACK_OFF, Look
from .settings import DetectorSettings
from .sifting import doubts, new_bursts
from .spectrogram import Epoch
from .tracker import Track, Tracker


@dataclass(frozen=True)
class Request:
    signal_id: int
    kind: Kind
    extent: Detection
    excerpt: Detection | None  # None only ends a track
    continues: bool = False
    cut: bool = False
    look: Look = field(default_factory=Look)
    hurried: bool = False


@dataclass(frozen=True)
class Wait:
    """The receipts for these signals should be in before going on."""

    signal_ids: frozenset[int]


class Schedule:
    def __init__(self, settings: DetectorSettings, ids: Iterator[int], is_live: bool = False) -> None:
        self._settings = settings
        self._is_live = is_live
        self._ids = ids
        self.tracker = Tracker(settings, ids)
        self._background: Background | None = None
        self._unfinished: list[Detection] = []  # bursts that ran into the end of the last epoch
        self._last_bursts: list[Detection] = []

    def requests(self, epoch: Epoch, last: bool) -> Iterator[Request | Wait]:
        """Urgent excerpts go before bursts, because the cells that they prove account for many bursts."""
        yield _wait_for(track for track in self.tracker.tracks if track.deadline and track.deadline <= epoch.stop)
        self._note_hidden_packets()
        start, stop = epoch.start, epoch.stop
        # A short last epoch says less about the background than the one before it did.
        if self._background is None or epoch.frames >= self._settings.epoch_frames // 2:
            self._background = estimate_background(epoch, self._background, self._settings)
            before, after = (frames * self._settings.hop for frames in self._background.padding)
            start, stop = start + before, stop - after
        bands = Bands(self._background, start, stop, self._settings)
        ended = self.tracker.update(bands)
        self._join_heads()
        yield _wait_for(ended + [track for track in self.tracker.tracks if last or track.looks.is_urgent])
        yield from self._urgent_excerpts(epoch, last)

        bursts = self._join_tails(new_bursts(epoch, bands, self.tracker, self._settings), ended, epoch)
        finished = sorted(self._finished(bursts, epoch, last), key=lambda burst: -burst.energy)
        for burst, doubtful in zip(finished, doubts(finished, self._unfinished, bands), strict=True):
            yield Request(next(self._ids), "fringe" if doubtful else "burst", burst, burst)
        if not last:
            yield from self._routine_excerpts(epoch)
        for track in self.tracker.tracks:
            if track.looks.latest == epoch.stop:
                track.bursts = self._last_bursts + bursts
        self._last_bursts = bursts
        self._note_hidden_packets()
        # Cells end last, so that they can still account for the other tracks.
        for track in sorted(ended + self.tracker.tracks * last, key=lambda track: bool(track.cells)):
            if track.announced:
                track.announced = False
                yield Request(track.signal_id, track.kind, track.latest, None)

    def _urgent_excerpts(self, epoch: Epoch, last: bool) -> Iterator[Request | Wait]:
        """Go in rounds, wide bands before those inside them and the whole band last, to prove each cell once."""
        *_, whole = tracks = self.tracker.tracks
        while due := {track: look for track in tracks if (look := self._urgent_look(track, epoch.stop, last))}:
            bands = [track for track in due if track is not whole]
            inner = [track for track in bands if any(_is_inside(track.latest, other.latest) for other in bands)]
            tracks = [*inner, whole] if inner else []
            sent = [track for track in due if track not in tracks]
            yield from (self._excerpt(track, due[track], epoch, last) for track in sent)
            yield _wait_for(sent)

    def _urgent_look(self, track: Track, position: int, last: bool) -> Look | None:
        look = track.looks.urgent(position, track.busy)
        # At a recording's end, make sure of any cell that was last proved a while ago. A live stream has no time to.
        is_stale = track.cells and position - track.looks.latest > BACK_OFF * self._settings.epoch_samples
        if not look and last and is_stale and not self._is_live:
            look = track.looks.check(position)
        return look if look and self.tracker.needs_looks(track) else None

    def _routine_excerpts(self, epoch: Epoch) -> Iterator[Request]:
        """Send only a few in each epoch, the longest overdue first, so that no epoch is slow."""
        tracks = sorted(self.tracker.tracks, key=lambda track: track.looks.latest)
        room = math.ceil(len(tracks) / BACK_OFF)
        for track in tracks:
            look = track.looks.routine(epoch.stop) if room and not track.deadline else None
            if look and self.tracker.needs_looks(track):
                room -= 1
                yield self._excerpt(track, look, epoch, last=False)

    def _excerpt(self, track: Track, look: Look, epoch: Epoch, last: bool) -> Request:
        overlap = round(LONGEST_PACKET_S * self._settings.sample_rate) * track.busy
        start = min(epoch.start - overlap, epoch.stop - self._settings.epoch_samples)
        if look.deadline and not track.announced:  # it was spared its first search, so nothing is known to be older
            track.latest = replace(track.latest, start=start)
        excerpt = replace(track.latest, start=start if track.announced else track.latest.start, stop=epoch.stop)
        track.looks.sent(look, epoch.stop)
        track.announced, track.deadline = True, look.deadline
        return Request(track.signal_id, track.kind, track.latest, excerpt, continues=True, cut=not last, look=look)

    def _join_heads(self) -> None:
        """A burst that runs into a new carrier was that carrier's beginning."""
        for track in self.tracker.tracks:
            if track.kind == "carrier" and not track.announced:
                for head in [burst for burst in self._unfinished if burst.resembles(track.latest)]:
                    track.latest = replace(track.latest, start=min(head.start, track.latest.start))
                    self._unfinished.remove(head)

    def _join_tails(self, bursts: list[Detection], ended: list[Track], epoch: Epoch) -> list[Detection]:
        """A burst that is on as the epoch starts continues a carrier or burst that was on as the last one ended."""
        carriers = [track for track in ended if track.kind == "carrier"]
        heads, joined = self._unfinished, []
        for burst in bursts:
            if burst.start <= epoch.start + SIDE * self._settings.hop:
                if track := next((track for track in carriers if burst.resembles(track.latest)), None):
                    track.latest = replace(track.latest, stop=max(burst.stop, track.latest.stop))
                    continue
                if head := next((head for head in heads if burst.resembles(head)), None):
                    heads.remove(head)
                    burst = head.joined(burst)
            joined.append(burst)
        return heads + joined

    def _finished(self, bursts: list[Detection], epoch: Epoch, last: bool) -> list[Detection]:
        """Hold back the bursts that may go on, for one epoch at most."""
        near_end = epoch.stop - SIDE * self._settings.hop
        held = [not last and burst.stop >= near_end and burst.start >= epoch.start for burst in bursts]
        self._unfinished = [burst for burst, hold in zip(bursts, held, strict=True) if hold]
        return [burst for burst, hold in zip(bursts, held, strict=True) if not hold]

    def _note_hidden_packets(self) -> None:
        """Mark as busy the narrowest track that proved a packet which no burst brought in."""
        busy: list[Detection] = []
        for track in sorted(self.tracker.tracks, key=lambda track: width(track.latest.bins)):
            if track.packets is not None:
                seen = [found.footprint(self._settings) for found in track.bursts + busy] if track.packets else []
                track.busy, track.packets, track.bursts = not _are_covered(track.packets, seen), None, []
            if track.busy:
                busy.append(track.latest)


def _wait_for(tracks: Iterable[Track]) -> Wait:
    signal_ids = set()
    for track in tracks:
        track.deadline = None
        signal_ids.add(track.signal_id)
    return Wait(frozenset(signal_ids))


def _are_covered(packets: Iterable[Footprint], places: list[Footprint]) -> bool:
    starts, stops = np.array([(place.sample_start, place.sample_stop) for place in places]).reshape(-1, 2).T
    for packet in packets:
        during = np.flatnonzero((starts < packet.sample_stop) & (stops > packet.sample_start))
        if not any(places[i].time_share(packet) > 0.5 and places[i].band_share(packet) > 0.5 for i in during):
            return False
    return True


def _is_inside(inner: Detection, outer: Detection) -> bool:
    return width(inner.bins) < width(outer.bins) and inner.shared_bins(outer) > width(inner.bins) / 2
