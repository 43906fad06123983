"""The latest proved records, which later signals may only repeat."""

from bisect import bisect_left, insort
from typing import NamedTuple

from ..record import Record
from ..signal import Footprint
from .hybrid import EXPLAINED_ENERGY, EXPLAINED_TIME

REMEMBERED_S = 4.0  # a routine excerpt's packets are entered up to half of this after their bursts
SAME_START_S = 8e-6


class _Proof(NamedTuple):
    start: int
    stop: int
    low_hz: float
    high_hz: float
    density: float
    label: str
    direction: int  # -1 with one antenna
    evidence: str  # only with an array


class RecentProofs:
    def __init__(self) -> None:
        # In order of their starts, by the power of two that their lengths are under, so that few need a look.
        self._proofs: dict[int, list[_Proof]] = {}

    def add(self, record: Record, direction: int | None = None) -> None:
        scale = record.sample_count.bit_length()
        proofs = self._proofs.setdefault(scale, [])
        origin = (-1, "") if direction is None else (direction, str(record.evidence))
        insort(proofs, _Proof(*Footprint.of(record), record.label, *origin))
        oldest = record.sample_start - (1 << scale) - REMEMBERED_S * record.sample_count / record.duration_s
        if proofs[len(proofs) // 8].start < oldest:
            del proofs[: bisect_left(proofs, (oldest,))]

    def repeats(self, record: Record, rate: float, direction: int | None = None) -> bool:
        """Say whether this packet was proved already, in an excerpt that overlaps this one."""
        start, stop = record.sample_start, record.sample_start + record.sample_count
        for proof in self._during(start, stop):
            if direction not in (None, proof.direction) and proof.evidence != str(record.evidence):
                continue  # they collided, and neither is an echo of the other
            if proof.label == record.label and proof.low_hz < record.offset_hz < proof.high_hz:
                shared = min(proof.stop, stop) - max(proof.start, start)
                # With no header to mark its start, only its overlap can tell.
                if abs(proof.start - start) <= SAME_START_S * rate or (
                    record.proof != "crc" and shared > record.sample_count / 2
                ):
                    return True
        return False

    def account_for(self, place: Footprint, direction: int | None = None) -> bool:
        """Say whether what was proved there, at about that level, fills enough of the time."""
        proofs = self._during(place.sample_start, place.sample_stop)
        covering = (Footprint(*proof[:5]) for proof in proofs if direction in (None, proof.direction))
        return sum(proof.time_share(place) for proof in covering if proof.accounts_for(place)) >= EXPLAINED_TIME

    def add_up_to(self, burst: Footprint) -> bool:
        """Say whether the burst's energy is that of the packets within it, as where neighbours were detected as one."""
        proofs = (Footprint(*proof[:5]) for proof in self._during(burst.sample_start, burst.sample_stop))
        energy = sum(proof.energy for proof in proofs if min(burst.band_share(proof), burst.time_share(proof)) > 0.7)
        return EXPLAINED_ENERGY <= energy / burst.energy <= 1 / EXPLAINED_ENERGY

    def _during(self, start: int, stop: int) -> list[_Proof]:
        return [
            proof
            for scale, proofs in self._proofs.items()
            if proofs[-1].start + (1 << scale) > start
            for proof in proofs[bisect_left(proofs, (start - (1 << scale),)) : bisect_left(proofs, (stop,))]
            if proof.stop > start
        ]
