"""Read every cell whose blocks lie on one frequency."""

from collections.abc import Iterator
from itertools import islice

from ...dsp.levels import to_db
from ..base import Evidence, Finding, Stage, Verdict
from . import ssb
from .band import Band, Sighting
from .block import Block, cancel, synchronise
from .pbch import Reading, read_pbch

LABEL = "nr_dl"
PERIOD_THRESHOLD, PERIOD_SIGHTINGS = 16.0, 16
BARED_THRESHOLD = 12.0  # lower, since only a few symbols are searched
MOST_BLOCKS = 24
CONVINCING_SCORE = 45.0


def read_cells(band: Band, frequency_hz: float, first: Block | None = None) -> Verdict:
    """Read the blocks on a frequency, in the first period or around a block. Each is removed, to bare weaker ones."""
    period = ssb.PERIOD_S * band.numerology.rate
    start = max(min(first.body - period / 2, len(band.samples) - period), 0) if first else 0
    pending: list[Sighting] = []
    findings: dict[int, Finding] = {}
    failed: list[Block] = []
    seen: list[Block] = []
    for block in islice(_blocks(band, frequency_hz, first, (start, start + period), pending), MOST_BLOCKS):
        if any(block.pci == other.pci and abs(block.body - other.body) < band.symbol for other in seen):
            continue
        seen.append(block)
        if reading := read_pbch(band, block):
            finding = _finding(band, block, reading)
            findings[block.pci] = max(findings.get(block.pci, finding), finding, key=lambda found: found.power)
            reach = ssb.SYMBOLS * band.symbol
            around = block.body - reach, block.body + reach
            pending[:0] = band.find_pss(around, block.frequency_hz, BARED_THRESHOLD, ssb.SECTORS)
        elif block.score > CONVINCING_SCORE:
            failed.append(block)
    stages = [_stage(band, block) for block in failed if block.pci not in findings]
    return Verdict(list(findings.values()), max(stages, default=Stage.NO_SYNC))


def _blocks(
    band: Band, frequency_hz: float, first: Block | None, span: tuple[float, float], pending: list[Sighting]
) -> Iterator[Block]:
    """Yield the first block, then those at sightings in the span and at any that the caller adds to `pending`."""
    if first:
        yield first
    pending += band.find_pss(span, frequency_hz, PERIOD_THRESHOLD, PERIOD_SIGHTINGS)
    while pending:
        if block := synchronise(band, pending.pop(0)):
            yield block


def _finding(band: Band, block: Block, reading: Reading) -> Finding:
    numerology = band.numerology
    measured = cancel(band, block, reading.bits)
    evidence: Evidence = {
        "pci": block.pci,
        "scs_hz": numerology.spacing_hz,
        "sfn": reading.sfn,
        "ssb_index": reading.ssb_index,
    }
    return Finding(
        label=LABEL,
        proof="crc",
        evidence=evidence,
        offset_hz=measured.frequency_hz,
        bandwidth_hz=float(ssb.WIDTH * numerology.spacing_hz),
        start_s=0.0,
        duration_s=len(band.samples) / numerology.rate,
        power=measured.power * ssb.WIDTH / numerology.fft_size,
        snr_db=to_db(measured.power) - to_db(measured.noise),
        identity=block.pci,
    )


def _stage(band: Band, block: Block) -> Stage:
    return Stage.CUT_SHORT if block.body + ssb.SYMBOLS * band.symbol > len(band.samples) else Stage.BAD_CRC
