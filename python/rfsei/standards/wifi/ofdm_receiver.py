"""Proves OFDM packets in one 20 MHz channel at a time: sync, signal fields, and a legacy packet's FCS."""

import math
from dataclasses import replace

from ...dsp.levels import from_db
from ..base import Excerpt, Finding, Proof, Stage, Verdict
from . import ofdm
from .gate import Sighting
from .headers import Header, legacy_header, read_header
from .packets import end_s
from .reading import LEAST_SCORE, TRAINED_CARRIERS, Reader, Reading

# Where the long symbols may start: after a sighting, and after the end of a packet that another was spliced to.
AFTER_SIGHTING_S = (0.8e-6, 10.4e-6)
AFTER_SPLICE_S = (-2e-6, 24e-6)
LATER_TRAINING_S = 36e-6  # after a packet's start, until which its own second short training field may be sighted
SAME_CHANNEL_HZ = 10e6
TOOTH_ERRORS_HZ = [teeth * ofdm.TOOTH_HZ for teeth in range(-7, 9)]  # fading or a band edge can make the gate miscount
SURE_SCORE = 0.35  # above what a miscounted comb or anything but WiFi reaches
LEAST_SHARE_OF_MATCH = 0.55  # that L-SIG would have in a flat channel at its SNR
FALSE_PROOF_CHANCE = 1e-7
LONGEST_RUN = 128  # sightings that are read at once


def receive(excerpt: Excerpt, sightings: list[Sighting]) -> Verdict:
    """Return a finding for each 20 MHz part of each packet."""
    receiver = _Receiver(excerpt)
    receiver.follow_up(sightings)
    receiver.look_for_splices(math.inf)
    return Verdict(receiver.findings, receiver.stage)


def least_surprise(excerpt: Excerpt) -> float:
    """Return the x at which (1 + x) exp(-x), over every time and frequency, is the chance of a false proof.

    That is the chance that the surprises of two independent tests add up to x.
    """
    frequencies = 2 * ofdm.CARRIERS * excerpt.sample_rate / ofdm.RATE  # half a subcarrier apart
    single = math.log(max(excerpt.duration_s * ofdm.RATE, 1) * frequencies / FALSE_PROOF_CHANCE)
    return single + math.log(1.25 * single)


def _training_surprise(score: float, smoothness: float) -> float:
    """Return -ln of the chance that one random symbol, sent twice, fits so well as one path or as several."""
    one_path = -(TRAINED_CARRIERS - 1) * math.log(max(1 - score, 1e-3))
    return max(one_path, (TRAINED_CARRIERS - 2) * smoothness**2) - math.log(2)


class _Receiver:
    def __init__(self, excerpt: Excerpt) -> None:
        self._reader = Reader(excerpt)
        self._end_s = excerpt.duration_s
        self._least_surprise = least_surprise(excerpt)
        self._latest: list[Finding] = []  # on each channel, the last packet, until what follows it has been searched
        self.findings: list[Finding] = []
        self.stage = Stage.NO_SYNC

    def follow_up(self, sightings: list[Sighting]) -> None:
        ahead: dict[Sighting, Reading] = {}
        for index, sighting in enumerate(sightings):
            self.look_for_splices(sighting.time_s + AFTER_SIGHTING_S[0] - AFTER_SPLICE_S[1])
            reading = ahead.pop(sighting, None)
            if any(_explains(packet, sighting) for packet in self._latest):
                continue
            if reading is None:
                ahead |= self._reader.read_run(sightings[index : index + LONGEST_RUN], AFTER_SIGHTING_S)
                reading = ahead.pop(sighting)
            if reading.score < SURE_SCORE:
                reading = self._reader.read(sighting, AFTER_SIGHTING_S, TOOTH_ERRORS_HZ)
            self._take(reading)

    def look_for_splices(self, before_s: float) -> None:
        """A recorder that a squelch starts leaves packets back to back, without their short training fields."""
        while packet := next((packet for packet in self._latest if end_s(packet) < before_s), None):
            if end_s(packet) + ofdm.TRAINING_S < self._end_s:
                self._take(self._reader.read(Sighting(end_s(packet), packet.offset_hz), AFTER_SPLICE_S))
            self._latest = [other for other in self._latest if other is not packet]

    def _take(self, reading: Reading) -> None:
        outcome = self._judge(reading) if reading.score > LEAST_SCORE else Stage.NO_SYNC
        if isinstance(outcome, Stage):
            self.stage = max(self.stage, outcome)
            return
        others = []
        for packet in self._latest:
            if abs(packet.offset_hz - outcome.offset_hz) > SAME_CHANNEL_HZ:
                others.append(packet)
            else:
                outcome = _after(packet, outcome)
        self.findings.append(outcome)
        self._latest = [*others, outcome]

    def _judge(self, reading: Reading) -> Finding | Stage:
        surprise = _training_surprise(reading.score, reading.smoothness)
        if reading.frame_checks and surprise > self._least_surprise / 2 and (header := legacy_header(reading.l_sig)):
            return _finding("crc", reading, header)
        in_view = self._symbols_in_view(reading)
        reading.symbols[in_view:] = 0
        header = read_header(reading.l_sig, reading.symbols, reading.gains)
        if not header:
            return Stage.NO_SYNC if reading.score < SURE_SCORE else Stage.BAD_HEADER if in_view else Stage.CUT_SHORT
        surprise += header.surprise
        if surprise > self._least_surprise / 2 and self._frame_checks(reading, header):
            return _finding("crc", reading, header)
        if surprise < self._least_surprise:
            return Stage.NO_SYNC
        if header.checked:
            return _finding("crc", reading, header)
        # One parity bit is no check on a header that a collision or a splice has replaced.
        if header.match < LEAST_SHARE_OF_MATCH / (1 + from_db(-reading.snr_db)):
            return Stage.BAD_HEADER
        return _finding("sync", reading, header)

    def _symbols_in_view(self, reading: Reading) -> int:
        # A symbol's last tenth may be missing, since its window opens early.
        left_s = self._end_s - reading.time_s + ofdm.LONG_SYMBOLS_AT_S - ofdm.TRAINING_S
        return max(int(left_s / ofdm.SYMBOL_S + 0.1), 0)

    def _frame_checks(self, reading: Reading, header: Header) -> bool:
        symbols = round((header.duration_s - ofdm.TRAINING_S) / ofdm.SYMBOL_S)
        if header.evidence.get("format") != "legacy" or symbols > self._symbols_in_view(reading):
            return False
        stop_s = reading.time_s - ofdm.LONG_SYMBOLS_AT_S + header.duration_s
        return self._reader.frame_checks(reading, int(header.evidence["rate_mbps"]), stop_s)


def _after(previous: Finding, packet: Finding) -> Finding:
    """Where only a packet's short training field overlaps the one before, that field is what was lost."""
    lost_s = end_s(previous) - packet.start_s
    if not 0 < lost_s < ofdm.LONG_SYMBOLS_AT_S:
        return packet
    return replace(packet, start_s=end_s(previous), duration_s=packet.duration_s - lost_s)


def _explains(packet: Finding, sighting: Sighting) -> bool:
    """Say whether the sighting lies in a part of the packet that is known to be whole."""
    whole_s = ofdm.TRAINING_S
    if packet.proof == "crc":
        whole_s = packet.duration_s - ofdm.SYMBOL_S if packet.evidence["format"] == "legacy" else LATER_TRAINING_S
    return sighting.time_s < packet.start_s + whole_s and abs(sighting.offset_hz - packet.offset_hz) < SAME_CHANNEL_HZ


def _finding(proof: Proof, reading: Reading, header: Header) -> Finding:
    evidence, start_s = header.evidence, reading.time_s - ofdm.LONG_SYMBOLS_AT_S
    width_hz = ofdm.occupied_hz(str(evidence.get("format", "legacy")), 20)
    return Finding(
        "wifi", proof, evidence, reading.offset_hz, width_hz, start_s, header.duration_s, reading.power, reading.snr_db
    )
