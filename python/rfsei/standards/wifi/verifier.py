"""Proves WiFi packets anywhere in an excerpt."""

from functools import lru_cache
from typing import Any

from ...dsp.levels import to_db
from ...native import kernels
from ..base import Evidence, Excerpt, Finding, Proof, Stage, Verdict
from . import dsss, ofdm
from .packets import join_parts, trim
from .receiver import dsss_receiver, gate, ofdm_receiver

LOWEST_RATE = 8e6
NARROWEST_HZ = 4e6  # what a deep fade can leave above the noise
SHORTEST_S = 12e-6
FALSE_PROOF_CHANCE = 1e-7  # of each of an OFDM packet's two possible first fields
HIGHEST_SNR = 1e6  # reported for a noiseless packet
EVIDENCE_NAMES = ("format", "rate_mbps", "mcs", "length", "width_mhz", "preamble")


def applies(excerpt: Excerpt) -> bool:
    wide = excerpt.sample_rate >= LOWEST_RATE and excerpt.bandwidth_hz >= NARROWEST_HZ
    return wide and excerpt.duration_s >= SHORTEST_S


def verify(excerpt: Excerpt) -> Verdict:
    if not applies(excerpt):
        return Verdict()
    rate, chance = excerpt.sample_rate, FALSE_PROOF_CHANCE * excerpt.share
    parts, spread, stage = kernels.receive_wifi(
        gate(rate), ofdm_receiver(), dsss_receiver(), excerpt.samples, rate, chance
    )
    packets = join_parts([_finding(*part) for part in parts], excerpt) + [_finding(*packet) for packet in spread]
    return Verdict(trim(packets, excerpt.duration_s), Stage(stage))


def _finding(
    said: tuple[Any, ...],
    checked: bool,
    offset_hz: float,
    start_s: float,
    duration_s: float,
    power: float,
    noise: float,
) -> Finding:
    evidence, width_hz = _worded(said)
    snr_db = to_db(power and power / max(noise, power / HIGHEST_SNR))
    proof: Proof = "crc" if checked else "sync"
    return Finding("wifi", proof, evidence.copy(), offset_hz, width_hz, start_s, duration_s, power, snr_db)


@lru_cache(maxsize=4096)
def _worded(said: tuple[Any, ...]) -> tuple[Evidence, float]:
    """Return the evidence, and the width of the packet or of its 20 MHz part."""
    evidence = {name: value for name, value in zip(EVIDENCE_NAMES, said, strict=True) if value not in ("", None)}
    if "rate_mbps" in evidence and evidence["rate_mbps"].is_integer():
        evidence["rate_mbps"] = int(evidence["rate_mbps"])
    packet_format = evidence.get("format", "legacy")
    return evidence, dsss.BANDWIDTH_HZ if packet_format == "dsss" else ofdm.occupied_hz(packet_format, 20)
