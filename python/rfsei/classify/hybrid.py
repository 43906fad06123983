"""The policy: the CNN puts the verifiers in order, and only a verifier gives a label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..defaults import Mode
from ..dsp.levels import from_db, mean_power
from ..errors import require_choice, require_range
from ..files import PathLike
from ..frozen import altered
from ..record import UNKNOWN
from ..signal import BRIEF_KINDS, REPORTED_KINDS, Signal
from ..standards import PACKAGES, standard
from ..standards.base import NARROW_CELL_HZ, Excerpt, Finding, Standard, Verdict
from ..standards.cellular.carriers import SAME_CARRIER_HZ
from .cnn import StandardsCnn

EXPLAINED_BAND = 0.6  # of a signal's width, beyond which no other standard fits beside the proved ones
EXPLAINED_ENERGY = 0.6
NARROWEST_NEIGHBOUR_HZ = 1e6  # anything less beside a proof is its own skirt
EXPLAINED_TIME = 0.3  # of its duration; packets leave gaps, and some fail
HURRIED_TOP = 2


@dataclass(frozen=True)
class Analysis:
    signal: Signal
    verdict: Verdict = field(default_factory=Verdict)
    scores: Mapping[str, float] | None = None
    verified: bool = False
    sample_power: float = 1.0  # of the signal's samples, which findings' powers are relative to


class Analyser:
    """Keeps no state between signals, so threads may share one."""

    def __init__(
        self,
        mode: str = Mode.HYBRID,
        top: int | None = None,
        model: PathLike | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        require_choice("mode", mode, list(Mode))
        if top is not None:
            require_range("top", top, 1, float("inf"))
        self._mode, self._top, self._labels = Mode(mode), top, labels or tuple(PACKAGES)
        for label in self._labels:
            require_choice("label", label, list(PACKAGES))
        self._cnn = None if self._mode is Mode.EXPERT else StandardsCnn(model)
        self._standards = {label: standard(label) for label in self._labels}

    def analyse(self, signal: Signal) -> Analysis:
        power = mean_power(signal.samples)
        if not power:
            return Analysis(signal)
        excerpt = signal.excerpt(power)
        scores = signal.scores or (self._cnn.scores(excerpt) if self._cnn else None)
        if self._cnn and scores and self._mode is Mode.CNN:
            findings = _unproved(self._cnn.decide(scores), signal, excerpt, power)
            return Analysis(signal, Verdict(findings), scores, sample_power=power)
        order = sorted(self._labels, key=lambda label: -scores.get(label, 0.0)) if scores else list(self._labels)
        verdict = self._verify_again(excerpt, signal) if signal.beacons else self._verify(excerpt, order, signal, power)
        # The samples reach beyond the signal's band, where a cell is a neighbour with a track of its own.
        own = [found for found in verdict.findings if found.identity is None or _overlaps(found, signal)]
        return Analysis(signal, altered(verdict, findings=own), scores, verified=True, sample_power=power)

    def _verify_again(self, excerpt: Excerpt, signal: Signal) -> Verdict:
        """Look only for what earlier excerpts proved."""
        verdicts = []
        for label, known in self._standards.items():
            offsets_hz = [offset_hz for proved, offset_hz in signal.beacons if proved == label]
            if not offsets_hz or not known.applies(excerpt):
                continue
            if known.verify_at:
                verdicts += [known.verify_at(excerpt, hz - signal.offset_hz) for hz in _distinct(offsets_hz)]
            else:
                verdicts.append(known.verify(excerpt))
        return Verdict.merge(verdicts)

    def _verify(self, excerpt: Excerpt, order: list[str], signal: Signal, power: float) -> Verdict:
        candidates = [
            candidate
            for candidate in map(self._standards.__getitem__, order)
            if not (candidate.periodic and signal.kind in BRIEF_KINDS) and candidate.applies(excerpt)
        ]
        top = min(self._top or len(candidates), HURRIED_TOP if signal.hurried else len(candidates))
        verdict, sharers = Verdict(), set[str]()
        gaps: list[tuple[float, float]] | None = None  # what is left to search, once the proofs explain the signal
        for rank, candidate in enumerate(candidates):
            shares = candidate.label in sharers
            # A user's model has no opinion of a standard that is not among its classes.
            if not shares and rank >= top and self._cnn and candidate.label in self._cnn.classes:
                continue
            if shares or gaps is None:
                more = [candidate.verify(excerpt)]
            else:
                more = [_verify_part(candidate, altered(excerpt, share=1 / len(gaps)), *gap) for gap in gaps]
            verdict = Verdict.merge([verdict, *more])
            if any(part.findings for part in more):
                labels = {finding.label for finding in verdict.findings}
                sharers = {sharer for label in labels for sharer in self._standards[label].shares_carrier_with}
                gaps = _gaps(verdict.findings, signal, power)
        return verdict


def _gaps(findings: Sequence[Finding], signal: Signal, sample_power: float) -> list[tuple[float, float]] | None:
    if not is_explained(findings, signal, sample_power):
        return None
    free = [] if signal.is_whole_band else free_bands(findings, signal.bandwidth_hz)
    return [(low_hz, high_hz) for low_hz, high_hz in free if high_hz - low_hz >= NARROWEST_NEIGHBOUR_HZ]


def _distinct(offsets_hz: Sequence[float | None]) -> list[float]:
    """Return one offset for each carrier: the first, which is the latest."""
    carriers: list[float] = []
    for offset_hz in offsets_hz:
        if offset_hz is not None and all(abs(offset_hz - other_hz) > SAME_CARRIER_HZ for other_hz in carriers):
            carriers.append(offset_hz)
    return carriers


def _overlaps(finding: Finding, signal: Signal) -> bool:
    return abs(finding.offset_hz) < (finding.bandwidth_hz + signal.bandwidth_hz) / 2


def _verify_part(candidate: Standard, excerpt: Excerpt, low_hz: float, high_hz: float) -> Verdict:
    """Search the band that is left beside a proof, where a neighbour may have merged with it."""
    centre_hz, bandwidth_hz = (low_hz + high_hz) / 2, high_hz - low_hz

    def verify(part: Excerpt) -> Verdict:
        return candidate.verify(part) if candidate.applies(part) else Verdict()

    return excerpt.verify_part(verify, centre_hz, bandwidth_hz)


def _unproved(label: str, signal: Signal, excerpt: Excerpt, sample_power: float) -> list[Finding]:
    """Return the CNN's own label as a finding that spans the signal."""
    if label == UNKNOWN:
        return []
    is_cell = label in PACKAGES and standard(label).periodic and signal.kind not in BRIEF_KINDS
    if not is_cell and signal.kind not in REPORTED_KINDS:
        return []
    is_narrow, is_narrow_cell = signal.bandwidth_hz < NARROW_CELL_HZ, label in PACKAGES and standard(label).is_narrow
    if is_narrow_cell and not (is_narrow or signal.is_whole_band):
        return []  # it lies somewhere in this signal, and has a track of its own
    # A wide cell's pieces must not stand for it, or its record would cover none of the others.
    identity = (label, is_narrow or is_narrow_cell) if is_cell else None
    start_s = max(signal.sample_start - signal.excerpt_start, 0) / signal.input_rate
    duration_s = min(signal.sample_count / signal.input_rate, excerpt.duration_s)
    power = 1.0 if signal.is_whole_band else from_db(signal.power_dbfs) / sample_power
    place = (0.0, signal.bandwidth_hz, start_s, duration_s)
    return [Finding(label, None, {}, *place, power, signal.snr_db, identity=identity)]


def free_bands(findings: Sequence[Finding], bandwidth_hz: float) -> list[tuple[float, float]]:
    """Return the parts of a band around 0 Hz that no finding occupies."""
    taken = sorted((f.offset_hz - f.bandwidth_hz / 2, f.offset_hz + f.bandwidth_hz / 2) for f in findings)
    free, reached_hz, top_hz = [], -bandwidth_hz / 2, bandwidth_hz / 2
    for low_hz, high_hz in [*taken, (top_hz, top_hz)]:
        if min(low_hz, top_hz) > reached_hz:
            free.append((reached_hz, min(low_hz, top_hz)))
        reached_hz = max(reached_hz, high_hz)
    return free


def is_explained(findings: Sequence[Finding], signal: Signal, sample_power: float) -> bool:
    """Say whether what was proved leaves no room in the signal for anything else."""
    duration_s = min(signal.sample_count / signal.input_rate, len(signal.samples) / signal.sample_rate)
    # A short burst's span and width are known only roughly, but its energy is known well.
    if signal.kind in BRIEF_KINDS:
        energy = sum(finding.power * finding.duration_s for finding in findings) * sample_power
        if energy >= EXPLAINED_ENERGY * from_db(signal.power_dbfs) * duration_s:
            return True
    free_hz = sum(high - low for low, high in free_bands(findings, signal.bandwidth_hz))
    covered_s = sum(duration_s if finding.identity is not None else finding.duration_s for finding in findings)
    return covered_s >= EXPLAINED_TIME * duration_s and free_hz <= (1 - EXPLAINED_BAND) * signal.bandwidth_hz
