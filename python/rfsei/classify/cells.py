"""One record per cell, however many excerpts and tracks prove it."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

from ..dsp.levels import to_db
from ..record import Record
from ..sensing.looks import RETRIES
from ..signal import Footprint, Signal
from ..standards import standard
from ..standards.base import NARROW_CELL_HZ
from .describe import during, widened

SAME_CENTRE_HZ = 2e3
LASTING_EVIDENCE = ("n_rb", "ports", "duplex", "scs_hz")


@dataclass(eq=False)
class _Cell:
    identity: Hashable
    record: Record
    sync_hz: float  # where it was proved; the record may grow around that
    bands: list[tuple[float, float]]  # that are known to be its own; the record spans them all
    misses: dict[int, int] = field(default_factory=dict)  # excerpts in a row without it, for each track that has it
    has_own_track: bool = False
    direction: int | None = None  # of the beam that it is strongest in,
    beam: int | None = None  # and that beam's track

    def note_beam(self, proof: Record, signal: Signal) -> bool:
        """Take the bearing of the cell's own beam, and say whether this is that beam, not a leak or an echo."""
        is_stronger = Footprint.of(proof).density > Footprint.of(self.record).density
        is_own = signal.direction == self.direction or signal.signal_id == self.beam
        if not (is_own or is_stronger or self.beam not in self.misses):
            return False
        if not is_own or proof.azimuth_deg is not None:
            self.record = replace(self.record, azimuth_deg=proof.azimuth_deg, azimuth_fit=proof.azimuth_fit)
        self.direction, self.beam = signal.direction, signal.signal_id
        return True

    def note_level(self, proof: Record) -> None:
        """Keep the best SNR and the highest level that any excerpt has shown."""
        known = self.record
        power_dbfs = round(proof.power_dbfs + to_db(known.bandwidth_hz / proof.bandwidth_hz), 1)
        self.record = replace(
            known,
            snr_db=max(known.snr_db, proof.snr_db),
            power_dbfs=max(known.power_dbfs, power_dbfs),
            clipped=known.clipped or proof.clipped,
        )

    @property
    def footprints(self) -> list[Footprint]:
        whole = Footprint.of(self.record)
        return [whole._replace(low_hz=low_hz, high_hz=high_hz) for low_hz, high_hz in self.bands]

    def widen(self, signal: Signal) -> None:
        low_hz, high_hz = signal.band_hz
        touching = [band for band in self.bands if band[0] <= high_hz and low_hz <= band[1]]
        edges = [low_hz, high_hz, *(edge for band in touching for edge in band)]
        self.bands = [band for band in self.bands if band not in touching] + [(min(edges), max(edges))]
        self.record = widened(self.record, signal)

    def extend(self, signal: Signal) -> None:
        record = self.record
        stop = max(record.sample_start + record.sample_count, signal.sample_stop)
        self.record = during(record, record.sample_start, stop, signal)


class Cells:
    """A cell stays open for as long as a track that proved it does, or until that track stops proving it."""

    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._open: list[_Cell] = []

    def account_for(self, place: Footprint, is_brief: bool, direction: int | None = None) -> bool:
        """Say whether the energy is an open cell's. Between a cell's known bands, only bursts are taken to be."""
        return any(
            own.accounts_for(place)
            for cell in self._open
            if cell.direction == direction
            for own in ([Footprint.of(cell.record)] if is_brief else cell.footprints)
        )

    def of_track(self, signal_id: int) -> tuple[Footprint, ...]:
        return tuple(place for cell in self._open if cell.misses.get(signal_id) == 0 for place in cell.footprints)

    def update(
        self, signal: Signal, proved: list[tuple[Hashable, Record]], alone: bool
    ) -> list[tuple[Record, int | None]]:
        """Take in one excerpt's cells, or a track's end. Return the records that this opens or closes, with directions.

        `alone` says that nothing on another frequency was proved in the excerpt.
        """
        track = signal.signal_id
        if len(signal.samples):
            for cell in self._open:
                if track in cell.misses:
                    cell.misses[track] += 1
        known = len(self._open)
        for identity, record in proved:
            self._note(identity, record, signal, alone)
        opened = [
            (replace(cell.record, state="open"), cell.direction) for cell in self._open[known:] if signal.continues
        ]

        for cell in [cell for cell in self._open if track in cell.misses]:
            if not cell.misses[track]:
                cell.extend(signal)
            if not signal.continues or cell.misses[track] > RETRIES:
                del cell.misses[track]
        closed = [(cell.record, cell.direction) for cell in self._open if not cell.misses]
        self._open = [cell for cell in self._open if cell.misses]
        return opened + closed

    def absorb(self, signal: Signal) -> bool:
        """Widen a cell over the signal, if that is more of a carrier whose width nothing else tells."""
        for cell in self._open:
            belongs = standard(cell.record.label).is_more_of_carrier if cell.record.proof else None
            if cell.direction != signal.direction or self._is_cut_off(cell, signal):
                continue
            if belongs and belongs(signal.excerpt(), cell.sync_hz - signal.offset_hz, cell.record.evidence):
                for sharer in self._open:
                    if sharer.record.label == cell.record.label and abs(sharer.sync_hz - cell.sync_hz) < SAME_CENTRE_HZ:
                        sharer.widen(signal)
                return True
        return False

    def _is_cut_off(self, cell: _Cell, signal: Signal) -> bool:
        """Say whether another wide cell lies between the two, as none does within one carrier."""
        low_hz, high_hz = sorted((cell.sync_hz, signal.offset_hz))
        places = (
            Footprint.of(other.record)
            for other in self._open
            if other.direction == cell.direction and other.record.bandwidth_hz > NARROW_CELL_HZ
        )
        return any(low_hz < place.low_hz and place.high_hz < high_hz for place in places)

    def _note(self, identity: Hashable, record: Record, signal: Signal, alone: bool) -> None:
        cell = next((cell for cell in self._open if cell.identity == identity and _same(cell, record, signal)), None)
        if cell is None:
            place = Footprint.of(record)
            numbered = replace(record, signal_id=next(self._ids))
            cell = _Cell(
                identity, numbered, record.offset_hz, [(place.low_hz, place.high_hz)], direction=signal.direction
            )
            self._open.append(cell)
        if signal.direction is not None and not cell.note_beam(record, signal):
            return
        cell.note_level(record)
        if alone and not signal.is_whole_band and record.proof and standard(record.label).is_more_of_carrier:
            cell.widen(signal)
        # The whole band never falls silent, so a track with the cell's own edges knows better when it ends.
        if not (signal.is_whole_band and cell.has_own_track):
            cell.misses[signal.signal_id] = 0
        in_view = record.bandwidth_hz < 0.9 * signal.input_rate
        cell.has_own_track |= in_view and not signal.is_whole_band and signal.bandwidth_hz > record.bandwidth_hz / 2


def _same(cell: _Cell, proof: Record, signal: Signal) -> bool:
    known = cell.record.evidence
    if signal.direction != cell.direction and any(
        known.get(key) != proof.evidence.get(key) for key in LASTING_EVIDENCE
    ):
        return False  # another transmitter has the same identity
    reach_hz = proof.bandwidth_hz / 2 if proof.proof else max(cell.record.bandwidth_hz, proof.bandwidth_hz) / 2
    return cell.record.label == proof.label and abs(cell.sync_hz - proof.offset_hz) <= reach_hz
