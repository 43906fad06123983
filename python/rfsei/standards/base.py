"""What a standard's package is given, and what it gives back."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Literal

import numpy as np

from ..arrays import Samples
from ..dsp.levels import mean_power, unit_power
from ..dsp.resample import resample

Proof = Literal["crc", "sync"]
Evidence = dict[str, int | float | str]

REMEMBERED_KEYS = 4096  # of claims
NARROW_CELL_HZ = 1e6


class Stage(IntEnum):
    """How far a verifier got without a proof. Further is greater."""

    NO_SYNC = 0
    BAD_HEADER = 1
    UNSUPPORTED_PHY = 2
    CUT_SHORT = 3
    BAD_CRC = 4

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ").replace("crc", "CRC").replace("phy", "PHY")


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Isolated samples of unit mean power, whose 0 Hz is the detector's guess at a signal's centre.

    Fading can hide part of a signal and neighbours can merge with it, so what there is to prove may lie anywhere
    within `bandwidth_hz`, or have its centre a little outside. With no edges in view, the width is the sample rate.
    """

    samples: Samples
    sample_rate: float
    bandwidth_hz: float
    frequency_hz: float | None = None  # the radio frequency of 0 Hz, where the recording states one
    share: float = 1.0  # of its signal's chance of a false proof, which the parts that are searched divide among them

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.sample_rate

    def resampled(self, rate: float, offset_hz: float = 0.0, bandwidth_hz: float | None = None) -> Samples:
        """Return the band around `offset_hz` at a verifier's own rate."""
        return resample(self.samples, self.sample_rate, rate, offset_hz, bandwidth_hz)

    def verify_part(
        self,
        verify: Callable[["Excerpt"], "Verdict"],
        offset_hz: float,
        bandwidth_hz: float,
        start_s: float = 0.0,
        stop_s: float = math.inf,
    ) -> "Verdict":
        """Isolate a part and verify that. The verdict's places and powers are relative to this whole excerpt."""
        first = max(round(start_s * self.sample_rate), 0)
        during = self.samples[first : round(min(stop_s, self.duration_s) * self.sample_rate)]
        rate = self.sample_rate / 2 ** max(int(math.log2(self.sample_rate / (2 * bandwidth_hz))), 0)
        samples = resample(during, self.sample_rate, rate, offset_hz, 1.5 * bandwidth_hz)
        frequency_hz = None if self.frequency_hz is None else self.frequency_hz + offset_hz
        part = Excerpt(unit_power(samples), rate, bandwidth_hz, frequency_hz, self.share)
        verdict, power = verify(part), mean_power(samples)

        def moved(found: Finding) -> Finding:
            later_s = found.start_s + first / self.sample_rate
            return replace(found, offset_hz=found.offset_hz + offset_hz, start_s=later_s, power=found.power * power)

        claims = [replace(claim, finding=moved(claim.finding)) for claim in verdict.claims]
        return Verdict(list(map(moved, verdict.findings)), verdict.stage, claims)


@dataclass  # not frozen, which would cost more than all else that Python does for a packet
class Finding:
    """One proved cell or packet. Its place and power are relative to the excerpt's samples."""

    label: str
    proof: Proof | None  # a verifier always has one; the CNN has none
    evidence: Evidence
    offset_hz: float
    bandwidth_hz: float  # what the standard says it occupies, even where less is in view
    start_s: float
    duration_s: float
    power: float  # without noise, over `bandwidth_hz`, while it is on; a cell's is that of its sync signals' density
    snr_db: float
    identity: Hashable = None  # set for a cell, whose findings on one carrier are one record; None for a packet


@dataclass(frozen=True)
class Claim:
    """A packet that only others can prove: it becomes its finding once its key has `needed` distinct tokens.

    Verifiers keep no state, so their caller counts. The chance of a false proof allows for REMEMBERED_KEYS keys,
    of which the least recently claimed is forgotten first.
    """

    key: Hashable = field(repr=False)  # what the packets must agree on; it can name a link, so it is never output
    token: Hashable = field(repr=False)  # packets with equal tokens are one witness
    needed: int
    finding: Finding


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding] = field(default_factory=list)
    stage: Stage = Stage.NO_SYNC  # of the furthest attempt that failed
    claims: list[Claim] = field(default_factory=list)

    @staticmethod
    def merge(verdicts: Iterable["Verdict"]) -> "Verdict":
        parts = list(verdicts)
        findings = [finding for part in parts for finding in part.findings]
        claims = [claim for part in parts for claim in part.claims]
        return Verdict(findings, max((part.stage for part in parts), default=Stage.NO_SYNC), claims)


@dataclass(frozen=True, eq=False)
class Waveform:
    """A transmitter's output, centred on 0 Hz, at unit mean power while it is on."""

    samples: Samples
    sample_rate: float
    bandwidth_hz: float
    evidence: Evidence  # what a verifier should read


@dataclass(frozen=True)
class Standard:
    label: str
    name: str
    periodic: bool  # proved by what recurs over many milliseconds, so in excerpts of a band and not in single bursts
    applies: Callable[[Excerpt], bool]  # false where bandwidth, rate or duration alone rule the standard out
    verify: Callable[[Excerpt], Verdict]  # never raises, whatever the samples; threads may call it at once
    # A random, valid transmission: that many seconds of a cell, or one packet that is no longer if one can be.
    draw: Callable[[np.random.Generator, float], Waveform]
    shares_carrier_with: tuple[str, ...] = ()  # labels to go on searching for after a proof
    is_narrow: bool = False  # its cells are always under NARROW_CELL_HZ wide
    # For a cell: proves those at a known offset, more quickly than `verify` would find them.
    verify_at: Callable[[Excerpt, float], Verdict] | None = None
    # For a cell whose finding spans only its sync signals: whether an excerpt is more of the same carrier, given
    # the offset of those signals from the excerpt and their evidence.
    is_more_of_carrier: Callable[[Excerpt, float, Evidence], bool] | None = None
