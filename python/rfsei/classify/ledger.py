"""From analysed signals, in the order that they were sent, to one record per thing on the air."""

import itertools
from dataclasses import replace

from ..dsp.levels import to_db
from ..frozen import altered
from ..record import Record
from ..signal import BRIEF_KINDS, LONGEST_PACKET_S, REPORTED_KINDS, Beacon, Footprint, Receipt, Signal
from ..standards import standard
from ..standards.base import Finding, Stage
from .cells import SAME_CENTRE_HZ, Cells
from .describe import during, in_band, proved_record, unknown_record, widened
from .hybrid import Analysis, free_bands, is_explained
from .proved import RecentProofs
from .witnesses import Witnesses

LEAST_REMAINDER = 0.25  # of a carrier's width, beside its proved cells, to be a signal of its own


class Ledger:
    def __init__(self) -> None:
        self._ids = itertools.count()
        self._cells = Cells(self._ids)
        self._recent = RecentProofs()
        self._tracks: set[int] = set()
        self._packets: list[tuple[Record, Signal]] = []  # held until every beam of their region is in
        self._witnesses = Witnesses()
        self._unknown: dict[int, tuple[Record, Signal]] = {}  # by track, with its latest excerpt

    def start_segment(self) -> None:
        """No signal spans two segments, and positions may begin again."""
        self._recent = RecentProofs()

    def enter(self, analysis: Analysis) -> tuple[list[Record], Receipt]:
        """Return the records that this signal opens or closes, and the receipt for it."""
        signal, verdict = analysis.signal, analysis.verdict
        findings = verdict.findings + self._witnesses.proved(verdict.claims)
        unknown = unknown_record(analysis)
        if signal.signal_id in self._tracks:  # what a later excerpt shows for the first time is not known to be older
            unknown = during(unknown, signal.excerpt_start, signal.sample_stop, signal)
        (self._tracks.add if signal.continues else self._tracks.discard)(signal.signal_id)
        proved = [(finding, proved_record(finding, unknown, analysis)) for finding in findings]
        cells = [(finding.identity, record) for finding, record in proved if finding.identity is not None]
        alone = all(abs(finding.offset_hz - findings[0].offset_hz) < SAME_CENTRE_HZ for finding in findings)
        packets = [record for finding, record in proved if finding.identity is None]

        records = self._new_packets(packets, signal)
        for record, direction in self._cells.update(signal, cells, alone):
            records.append(record)
            if record.state == "closed":
                self._recent.add(record, direction)
        records += self._unknowns(unknown, findings, analysis)
        if signal.kind in BRIEF_KINDS:  # only tracks need the rest
            return records, Receipt(signal.signal_id)
        own_cells, footprints = self._cells.of_track(signal.signal_id), tuple(map(Footprint.of, packets))
        promising = not findings and verdict.stage > Stage.NO_SYNC
        return records, Receipt(signal.signal_id, own_cells, footprints, promising, _beacons(proved))

    def _new_packets(self, packets: list[Record], signal: Signal) -> list[Record]:
        """A packet that leaks into several beams belongs to the one where it is strongest."""
        self._packets += [(packet, signal) for packet in packets if not _comes_again(packet, signal)]
        if signal.more_beams:
            return []
        held, self._packets, new = self._packets, [], []
        held.sort(key=lambda pair: pair[0].sample_start if signal.direction is None else -pair[0].power_dbfs)
        for packet, beam in held:
            if not self._recent.repeats(packet, beam.input_rate, beam.direction):
                new.append(packet)
                self._recent.add(packet, beam.direction)
        new.sort(key=lambda packet: packet.sample_start)
        return [altered(packet, signal_id=next(self._ids)) for packet in new]

    def _unknowns(self, unknown: Record, findings: list[Finding], analysis: Analysis) -> list[Record]:
        """Report what nothing proved accounts for. A carrier is announced once it has stayed unknown twice."""
        signal = analysis.signal
        held, excerpt = self._unknown.pop(signal.signal_id, (None, signal))
        announced = held is not None and held.state == "open"
        current = held
        if len(signal.samples):
            excerpt = signal
            current = _remainder(unknown, findings, analysis) if signal.kind in REPORTED_KINDS else None
        if current is None or (announced and self._is_accounted_for(current, signal)):
            return [replace(held, state="closed")] if held and announced else []

        record = during(
            held or current, (held or current).sample_start, (signal if excerpt.cut else excerpt).sample_stop, signal
        )
        if held and _has_drifted(held, signal):
            record = replace(widened(record, signal), power_dbfs=record.power_dbfs)
        is_due = not announced and (held is not None or not signal.continues)
        is_news = is_due and not self._is_accounted_for(record, signal) and not self._cells.absorb(excerpt)
        if is_news:
            record = replace(record, signal_id=next(self._ids), state="open")
        if not signal.continues:
            return [replace(record, state="closed")] if announced or is_news else []
        self._unknown[signal.signal_id] = record, excerpt
        return [record] if is_news else []

    def _is_accounted_for(self, record: Record, signal: Signal) -> bool:
        place, is_brief = Footprint.of(record), signal.kind in BRIEF_KINDS
        if self._cells.account_for(place, is_brief, signal.direction):
            return True
        if not is_brief:
            return self._recent.account_for(place, signal.direction)
        # Echoes give each piece of a faded packet a signature of its own.
        return self._recent.account_for(place) or (signal.direction is None and self._recent.add_up_to(place))


def _comes_again(packet: Record, signal: Signal) -> bool:
    is_cut = signal.cut and packet.sample_start + packet.sample_count >= signal.excerpt_stop
    return is_cut and packet.duration_s < LONGEST_PACKET_S


def _beacons(proved: list[tuple[Finding, Record]]) -> tuple[Beacon, ...]:
    beacons = (
        (record.label, None if finding.identity is None else record.offset_hz)
        for finding, record in proved
        if record.proof
    )
    return tuple(dict.fromkeys(beacons))


def _has_drifted(known: Record, signal: Signal) -> bool:
    """The end of a track has no samples to measure finely, so its centre is only good to a quarter of its width."""
    return abs(signal.offset_hz - known.offset_hz) > known.bandwidth_hz / 2 + signal.bandwidth_hz / 4


def _remainder(unknown: Record, findings: list[Finding], analysis: Analysis) -> Record | None:
    """Return the signal less what was proved in it: the widest band beside its cells, or all of it, or nothing."""
    signal, cells = analysis.signal, [finding for finding in findings if finding.identity is not None]
    if not cells:
        return None if findings and is_explained(findings, signal, analysis.sample_power) else unknown
    if any(not cell.proof or standard(cell.label).is_more_of_carrier for cell in cells):
        return None
    gaps = free_bands(cells, signal.bandwidth_hz)
    low_hz, high_hz = max(gaps, key=lambda gap: gap[1] - gap[0], default=(0.0, 0.0))
    share = (high_hz - low_hz) / signal.bandwidth_hz
    if share < LEAST_REMAINDER:
        return None
    part = in_band(unknown, signal.offset_hz + low_hz, signal.offset_hz + high_hz, signal)
    return replace(part, power_dbfs=round(unknown.power_dbfs + to_db(share), 1))
