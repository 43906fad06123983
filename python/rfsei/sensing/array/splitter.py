"""Turn each region that the detector finds on one antenna into one Signal per direction."""

from ...frozen import altered
from ...signal import BRIEF_KINDS, Signal
from .channels import Channels
from .compass import Compass
from .directions import Directions
from .following import Follower
from .grid import Grid
from .parts import filled, hidden_bursts, outline, untrimmed_if_faint
from .separation import Separation, Source


class Splitter:
    def __init__(self, compass: Compass) -> None:
        self._compass = compass
        self._directions = Directions()
        self.follower = Follower()

    def split(self, region: Signal, channels: Channels) -> list[Signal]:
        """Return the region's beams, the bursts that were hidden in them, and the ends of its tracks that are over."""
        if not len(region.samples):
            return self.follower.ends(region)
        if skipped := self.follower.overlap_to_skip(region):
            start = region.excerpt_start + round(skipped * region.input_rate / region.sample_rate)
            region = altered(region, samples=region.samples[skipped:], excerpt_start=start)
        samples, centre_hz = channels.cut(region)
        low, high = ((edge_hz - centre_hz) / region.sample_rate for edge_hz in region.band_hz)
        grid = Grid(samples, (low, high))
        separation = Separation(grid, self._compass.manifold)
        sources = separation.sources
        parts = self._outlines(region, centre_hz, sources)
        if region.kind in BRIEF_KINDS:
            chosen, hidden = self._bursts(parts, sources), []
        else:
            # All of a busy band is too much to describe at once, and its parts are regions of their own.
            is_rough = separation.is_crowded and region.is_whole_band
            parts = [altered(part, kind="probe") if is_rough else untrimmed_if_faint(part, region) for part in parts]
            chosen = self.follower.excerpts(region, parts, sources, grid.column_width * region.sample_rate)
            hidden = [] if is_rough else self._hidden_bursts(region, chosen, parts, sources)
        own = [(index, part) for index, part in enumerate(chosen) if part]
        wanted = [index for index, _ in own]
        beams = dict(zip(wanted, separation.beams(wanted), strict=True))
        signals, bursts = (
            [filled(part, region, beams[index], centre_hz, grid.column_width) for index, part in each]
            for each in (own, hidden)
        )
        if region.kind in BRIEF_KINDS and len(sources) > 1:  # a burst's coarse columns take in its neighbours' edges
            signals = [each for each in signals if _overlap(each, region) and not self.follower.is_piece(each)]
        marked = [altered(each, more_beams=each is not signals[-1]) for each in signals]
        return marked + bursts + self.follower.ends(region)

    def _outlines(self, region: Signal, centre_hz: float, sources: list[Source]) -> list[Signal]:
        directions = self._directions.number(sources)
        parts = [outline(region, centre_hz, source, len(sources) == 1, source is sources[0]) for source in sources]
        headings = self._compass.headings(sources, directions, [part.offset_hz for part in parts])
        return [
            altered(part, direction=direction, **vars(heading))
            for part, direction, heading in zip(parts, directions, headings, strict=True)
        ]

    def _bursts(self, parts: list[Signal], sources: list[Source]) -> list[Signal | None]:
        return [
            self.follower.burst(part, len(parts) > 1) if source.spans or source is sources[0] else None
            for part, source in zip(parts, sources, strict=True)
        ]

    def _hidden_bursts(
        self, region: Signal, chosen: list[Signal | None], parts: list[Signal], sources: list[Source]
    ) -> list[tuple[int, Signal]]:
        """One antenna cannot see a burst under a signal that is as strong."""
        found = []
        for index, (part, source) in enumerate(zip(chosen, sources, strict=True)):
            cover = [other for other, its in zip(parts, sources, strict=True) if its.on_samples > 2 * source.on_samples]
            # A source that is known to send packets has them all proved in its excerpts.
            if part and part.kind == "probe" and not part.beacons and any(_overlap(part, other) for other in cover):
                bursts = (self.follower.burst(burst, True) for burst in hidden_bursts(region, source, part))
                found += [(index, burst) for burst in bursts if burst]
        return found


def _overlap(one: Signal, other: Signal) -> bool:
    return abs(one.offset_hz - other.offset_hz) < (one.bandwidth_hz + other.bandwidth_hz) / 2
