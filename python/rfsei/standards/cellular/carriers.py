"""The search that LTE and NB-IoT share: screen the band, locate each carrier, then prove its cells one by one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...arrays import Samples
from ...dsp.levels import to_db
from ...dsp.resample import resample
from ..base import Evidence, Excerpt, Finding, Stage, Verdict
from .screening import Candidate, wrapped
from .tones import without_tones

LONGEST_S = 0.1  # of an excerpt that is read
SAME_CARRIER_HZ = 5e3
CHANCE_STRENGTH = 2.5  # that the screen can give to whatever else a cell repeats
# These bound the work, and the hypotheses that the docs count.
MOST_CARRIERS = 16
MOST_CELLS = 8  # on one carrier


class ProvedCell(NamedTuple):
    evidence: Evidence
    frequency_hz: float
    bandwidth_hz: float
    power: float  # of one resource element of its sync signal
    noise: float  # and of all else there


class Attempt(NamedTuple):
    outcome: ProvedCell | Stage
    convincing: bool  # was its sync, without which a stage does not count


class Carrier(NamedTuple):
    samples: Samples
    proved: list[ProvedCell]
    share: float  # of the chance of a false proof


@dataclass(frozen=True)
class CellSearch:
    label: str
    rate: float  # at which a carrier is read
    passband_hz: float
    lowest_rate: float  # of an excerpt
    narrowest_hz: float  # fading may leave only this much of a carrier in view
    shortest_s: float
    sync_reach_hz: float  # a candidate this near to a carrier is that carrier's own sync signal
    most_misses: int  # candidates in a row that prove nothing, after which the search ends
    screen: Callable[[Excerpt], Iterator[Candidate]]
    locate: Callable[[Excerpt, Candidate], float | None]
    # Tries each cell that seems to be on a carrier, and is not proved yet. A proof cancels it from the samples.
    attempts: Callable[[Carrier], Iterator[Attempt]]

    def applies(self, excerpt: Excerpt) -> bool:
        wide_enough = excerpt.sample_rate >= self.lowest_rate and excerpt.bandwidth_hz >= self.narrowest_hz
        return wide_enough and excerpt.duration_s >= self.shortest_s

    def verify(self, excerpt: Excerpt) -> Verdict:
        if not self.applies(excerpt):
            return Verdict()
        verdicts: dict[float, Verdict] = {}
        misses = 0
        for candidate in self.screen(excerpt):
            if self._is_explained(candidate, verdicts, excerpt.sample_rate):
                continue
            misses += 1
            offset_hz = self.locate(excerpt, candidate)
            if offset_hz is not None and all(
                abs(wrapped(offset_hz - other_hz, excerpt.sample_rate)) > SAME_CARRIER_HZ for other_hz in verdicts
            ):
                verdicts[offset_hz] = self.read_carrier(excerpt, offset_hz)
                misses = 0 if verdicts[offset_hz].findings else misses
            if misses == self.most_misses or len(verdicts) == MOST_CARRIERS:
                break
        return Verdict.merge(verdicts.values())

    def read_carrier(self, excerpt: Excerpt, offset_hz: float) -> Verdict:
        """Prove the cells whose centre is within a few hundred hertz of the offset."""
        wide = excerpt.samples[: round(LONGEST_S * excerpt.sample_rate)]
        narrow = resample(wide, excerpt.sample_rate, self.rate, offset_hz, self.passband_hz)
        carrier = Carrier(without_tones(narrow, self.rate, self.passband_hz), [], excerpt.share)
        stage = Stage.NO_SYNC
        while len(carrier.proved) < MOST_CELLS:
            outcome = self._prove_next(carrier)
            if isinstance(outcome, Stage):
                stage = outcome
                break
            carrier.proved.append(outcome)
        return Verdict([self._finding(excerpt, offset_hz, cell) for cell in carrier.proved], stage)

    def _prove_next(self, carrier: Carrier) -> ProvedCell | Stage:
        stage = Stage.NO_SYNC
        for attempt in self.attempts(carrier):
            if isinstance(attempt.outcome, ProvedCell):
                return attempt.outcome
            if attempt.convincing:
                stage = max(stage, attempt.outcome)
        return stage

    def _is_explained(self, candidate: Candidate, verdicts: dict[float, Verdict], rate: float) -> bool:
        for offset_hz, verdict in verdicts.items():
            distance_hz = abs(wrapped(candidate.offset_hz - offset_hz, rate))
            inside = any(distance_hz < finding.bandwidth_hz / 2 for finding in verdict.findings)
            if distance_hz < self.sync_reach_hz or (inside and candidate.strength < CHANCE_STRENGTH):
                return True
        return False

    def _finding(self, excerpt: Excerpt, offset_hz: float, cell: ProvedCell) -> Finding:
        return Finding(
            self.label,
            "crc",
            cell.evidence,
            offset_hz=wrapped(offset_hz + cell.frequency_hz, excerpt.sample_rate),
            bandwidth_hz=cell.bandwidth_hz,
            start_s=0.0,
            duration_s=excerpt.duration_s,
            power=cell.power * cell.bandwidth_hz / self.rate,
            snr_db=to_db(cell.power) - to_db(cell.noise),
            identity=cell.evidence["pci"],
        )
