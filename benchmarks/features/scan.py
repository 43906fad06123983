"""The whole scan, with more samples, more signals and more files."""

from pathlib import Path

from gnuradio import rfsei

from gnuradio.rfsei.simulate.singles import single

from .cases import Case, Size, kept
from .measuring import Call, Seconds
from .recordings import (
    BAND_CLASSES,
    BAND_MS,
    BAND_UNIT,
    PACKETS,
    PACKETS_UNIT,
    REAL_TIME,
    band,
    files_in,
    packets,
    scan_command,
    scanned,
    through_block,
)


@kept
def singles(folder: Path, size: Size) -> Path:
    """Each class in turn, and then the same again, so that the work is in proportion."""
    made = [single(name, 0, size.seed, (20, 30)) for name in BAND_CLASSES[: size.count]]
    for number in range(size.count):
        made[number % len(made)].write(folder / f"{number:05}", "Simulated")
    return folder


def each_file(folder: Path) -> int:
    analyser = rfsei.Analyser()
    return sum(scanned(path, analyser) for path in files_in(folder))


WAYS = {"library": Call(scanned), "block": Call(through_block), "command": scan_command()}
FILE_WAYS = {"library": Call(each_file), "command": scan_command()}
LENGTH = Seconds(lambda folder: sum(map(REAL_TIME.of, files_in(folder))))
CASES = [
    Case("scan", BAND_MS, BAND_UNIT, band, "real time", REAL_TIME, WAYS, True),
    Case("scan", PACKETS, PACKETS_UNIT, packets, "real time", REAL_TIME, WAYS, True),
    Case("scan", len(BAND_CLASSES), "short files", singles, "real time", LENGTH, FILE_WAYS, True),
]
