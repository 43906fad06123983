"""Proves 802.11b packets by their start delimiter and their header's CRC."""

import cmath
import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Bits, Samples
from ...dsp.correlator import Correlator
from ...dsp.levels import mean_power
from ...dsp.resample import WIDEST_PASSBAND, shift
from ..base import Evidence, Excerpt, Finding, Stage, Verdict
from ..coding.bits import from_bits
from . import dsss
from .gate import Sighting
from .packets import SAME_OSCILLATOR_HZ, SAME_START_S, snr_db
from .tuner import Tuner

RATE = 2 * dsss.CHIP_RATE
SYMBOL = np.repeat(dsss.BARKER, 2).astype(np.complex64)
SYMBOL_S = 1 / dsss.SYMBOL_RATE
BEFORE, AFTER = 64, 224  # symbols around a sighting, which hold the rest of any preamble that it touched
TRAINING = 40  # symbols around a sighting
EARLY = 2  # samples of a symbol that precede its strongest path
DELAYED_SYMBOL = np.roll(SYMBOL, EARLY)
LEAST_SCORE = 0.15
MARKER_BITS = 32  # the end of the sync field, and the delimiter
MEMORY = 7  # bits that the descrambler needs before its output is right
OPEN_PACKETS = 8  # the most that can be on the air at once in the widest band

_MARKERS = [
    (preamble, inverted, (bits[-MARKER_BITS:] ^ inverted).tobytes())
    for preamble, bits in dsss.PREAMBLES.items()
    for inverted in (0, 1)
]


class _Symbols(NamedTuple):
    rows: Samples  # one per symbol
    values: Samples  # out of the matched filter
    start_s: float
    offset_hz: float
    turn: float  # radians from one symbol to the next, give or take half a turn


@cache
def _correlator() -> Correlator:
    return Correlator(SYMBOL, RATE)


def receive(excerpt: Excerpt, sightings: list[Sighting]) -> Verdict:
    tuner = Tuner(excerpt, RATE)
    findings: list[Finding] = []
    stage = Stage.NO_SYNC
    for sighting in sightings:
        if any(_explains(finding, sighting) for finding in findings[-OPEN_PACKETS:]):
            continue
        symbols = _despread(tuner, sighting)
        outcome = _read(symbols) if symbols else Stage.NO_SYNC
        if isinstance(outcome, Stage):
            stage = max(stage, outcome)
        elif not any(_same(outcome, finding) for finding in findings[-OPEN_PACKETS:]):
            findings.append(outcome)
    return Verdict(findings, stage)


def _explains(finding: Finding, sighting: Sighting) -> bool:
    spread_s = finding.duration_s
    if float(finding.evidence["rate_mbps"]) > 2:
        spread_s = _opening_s(str(finding.evidence["preamble"]))
    return sighting.time_s < finding.start_s + spread_s and abs(sighting.offset_hz - finding.offset_hz) < dsss.CHIP_RATE


def _same(one: Finding, other: Finding) -> bool:
    """A strong packet can also be read from its sidelobes, which the gate lists after it."""
    error_hz = math.remainder(one.offset_hz - other.offset_hz, dsss.SYMBOL_RATE)
    return abs(one.start_s - other.start_s) < SAME_START_S and abs(error_hz) < SAME_OSCILLATOR_HZ


def _opening_s(preamble: str) -> float:
    return (len(dsss.PREAMBLES[preamble]) + dsss.HEADER_SYMBOLS[preamble]) * SYMBOL_S


def _despread(tuner: Tuner, sighting: Sighting) -> _Symbols | None:
    view = tuner.view(sighting.time_s - BEFORE * SYMBOL_S, sighting.time_s + AFTER * SYMBOL_S, sighting.offset_hz)
    size = len(SYMBOL)
    middle = round((sighting.time_s - view.start_s) * RATE)
    first = max(min(middle - TRAINING // 2 * size, len(view.samples) - (TRAINING + 2) * size), 0)
    error_hz = sighting.offset_hz - view.offset_hz
    scores = _correlator().search(view.samples[first : first + TRAINING * size], [error_hz], size).scores[0]
    if len(view.samples) < MARKER_BITS * size or not scores.max() > LEAST_SCORE:
        return None
    first += (int(scores.argmax()) - EARLY) % size
    before = min(first // size, BEFORE - TRAINING // 2)
    first -= before * size
    count = min((len(view.samples) - first) // size, BEFORE + AFTER)
    rows = view.samples[first : first + count * size].reshape(count, size)
    training = rows[before : before + TRAINING]
    # The symbol as it arrives, with every path, is a better filter than the symbol as it was sent.
    arriving = (training @ shift(DELAYED_SYMBOL, -error_hz, RATE)).conj() @ training
    values = rows @ (arriving.conj() / (np.linalg.norm(arriving) or 1))
    steps = _steps(values[before : before + TRAINING])
    start_s = view.start_s + (first + EARLY) / RATE
    expected = 2 * math.pi * error_hz * SYMBOL_S
    turn = expected + math.remainder(cmath.phase(steps @ steps) / 2 - expected, math.pi)
    return _Symbols(rows, values, start_s, view.offset_hz, turn)


def _steps(values: Samples) -> Samples:
    return values[1:] * values[:-1].conj()


def _descramble(bits: Bits) -> Bits:
    return bits[MEMORY:] ^ bits[3:-4] ^ bits[:-MEMORY]


def _read(symbols: _Symbols) -> Finding | Stage:
    steps = _steps(symbols.values) * cmath.exp(-1j * symbols.turn)
    sent = (steps.real < 0).view(np.uint8)
    text = _descramble(sent).tobytes()
    # Half a turn too many inverts every bit, both before and after descrambling.
    for preamble, inverted, marker in _MARKERS:
        if (place := text.find(marker)) < 0:
            continue
        end = place + MEMORY + MARKER_BITS
        signal = steps[end : end + dsss.HEADER_SYMBOLS[preamble]] * (1 - 2 * inverted)
        if len(signal) < dsss.HEADER_SYMBOLS[preamble]:
            return Stage.CUT_SHORT
        header = _descramble(np.concatenate([sent[end - MEMORY : end] ^ inverted, _decide(signal, preamble)]))
        if not dsss.HEADER_CRC.syndrome(header).all():
            return Stage.BAD_CRC
        turn = symbols.turn - math.copysign(math.pi, symbols.turn) * inverted
        return _finding(symbols._replace(turn=turn), end + 1, preamble, from_bits(header, "lsb"))
    return Stage.NO_SYNC


def _decide(steps: Samples, preamble: str) -> Bits:
    if preamble == "long":
        return (steps.real < 0).view(np.uint8)
    return np.array([steps.real + steps.imag < 0, steps.real < steps.imag]).T.ravel().view(np.uint8)


def _finding(symbols: _Symbols, header_at: int, preamble: str, header: int) -> Finding | Stage:
    signal, service, duration_us = header & 0xFF, header >> 8 & 0xFF, header >> 16 & 0xFFFF
    if signal not in dsss.RATES_MBPS:
        return Stage.UNSUPPORTED_PHY
    rate = dsss.RATES_MBPS[signal]
    length = int(duration_us * rate / 8) - (rate == 11 and service >= dsss.LENGTH_EXTENSION)
    evidence: Evidence = {"format": "dsss", "rate_mbps": rate, "length": length, "preamble": preamble}
    marker = slice(header_at - MARKER_BITS, header_at)
    power, noise = _levels(symbols.rows[marker], symbols.values[marker])
    return Finding(
        "wifi",
        "crc",
        evidence,
        offset_hz=symbols.offset_hz + symbols.turn / (2 * math.pi * SYMBOL_S),
        bandwidth_hz=dsss.BANDWIDTH_HZ,
        start_s=symbols.start_s + (header_at - len(dsss.PREAMBLES[preamble])) * SYMBOL_S,
        duration_s=_opening_s(preamble) + duration_us * 1e-6,
        power=power,
        snr_db=snr_db(power, noise * dsss.BANDWIDTH_HZ / (WIDEST_PASSBAND * RATE)),
    )


def _levels(rows: Samples, values: Samples) -> tuple[float, float]:
    """Split the power into what a symbol and its two neighbours explain, and the rest."""
    causes, rows = np.array([values[:-2], values[1:-1], values[2:]]).T, rows[1:-1]
    residue = rows - causes @ np.linalg.lstsq(causes, rows, rcond=None)[0]
    noise = mean_power(residue) * len(rows) / (len(rows) - 3) * len(SYMBOL) / (len(SYMBOL) - 1)
    return max(mean_power(rows) - noise, 0.0), noise
