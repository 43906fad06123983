"""Find what stands out of the background for part of an epoch."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats
from ..native import kernels
from .background import LOUDEST_POWER, Background
from .crests import allow_for_crests
from .detection import Detection
from .grouping import DEPTH, GAP_SHARE, width
from .settings import DetectorSettings
from .spectrogram import CELL, Epoch, Shape
from .statistics import deviations, exceeded

SIDE = 4  # anchors lie on the grid of the square plane
# What only this cell finds is too weak to report, but not to prove.
FAINT_CELL, FAINT_MARGIN = (16, 64), 1.25
# The cells that are tested, each after the plane that it is pooled from.
CELLS = (
    ((1, 16), (1, 16)),
    ((1, 16), (1, 128)),
    ((4, 4), (4, 4)),
    ((4, 4), (4, 64)),
    ((4, 4), (16, 16)),
    ((4, 4), (64, 4)),
    ((4, 4), FAINT_CELL),
    ((16, 1), (16, 1)),
)
CELLS_PER_BIN = sum(1 / (frames * bins) for _, (frames, bins) in CELLS)
POOLING_CAP = 2.6  # keeps a strong burst in a corner of a large cell from claiming all of it
MARGIN = 1.7  # real noise is only this steady
GAIN_WANDER = 2.5  # a receiver's gain can lift the whole band this much
WEAK_SNR, WEAK_GAP = 8.0, 2.0
TONE_GAP, TONE_RATIO = 1.25, 3.0  # between the two lobes of wide FSK: in their widths, and of their powers
FADED_HZ = (2.5e6, 20e6)  # a piece that is wider than any narrow packet, and the channel that all pieces must fit
EDGE_CHANCE = 1e-4


def find_bursts(
    epoch: Epoch, expected: Floats, carriers: list[Detection], background: Background, settings: DetectorSettings
) -> list[Detection]:
    """Return the bursts above the levels that are expected in each bin. Carriers' own modulation is not a burst."""
    cells_per_second = CELLS_PER_BIN * settings.fft_size * settings.sample_rate / settings.hop
    chance = min(settings.false_alarm_rate / 2 / cells_per_second, EDGE_CHANCE)
    planes = epoch.planes
    levels = {shape: _cell_levels(expected, shape[1]) for shape in planes}
    for carrier in carriers:
        allow_for_crests(levels, planes, carrier.bins, settings.row_frames, chance)
    scales: dict[Shape, Floats] = {shape: 1 / level for shape, level in levels.items()}
    limits = LOUDEST_POWER, deviations(chance), deviations(EDGE_CHANCE), MARGIN, POOLING_CAP
    boxes = kernels.cut_bursts(epoch.square, scales[SIDE, SIDE], _find_boxes(planes, scales, chance), *limits)
    parts = [(slice(top, bottom), slice(left, right)) for top, bottom, left, right in boxes]
    bursts = [_measure(epoch, background, *part, settings) for part in _without_repeats(parts, epoch.square.shape)]
    return _join_pieces(bursts, settings)


def _join_pieces(bursts: list[Detection], settings: DetectorSettings) -> list[Detection]:
    """Join the bursts that start together and are pieces of one."""
    row = SIDE * settings.hop
    joined: list[Detection] = []
    highest: dict[int, int] = {}  # by start, the place in `joined` of the burst that reaches highest so far
    for burst in sorted(bursts, key=lambda burst: burst.bins.start):
        starts = (burst.start + rows * row for rows in (0, -1, 1, -2, 2, -3, 3, -4, 4))
        places = (highest[start] for start in starts if start in highest)
        place = next((place for place in places if _are_pieces(joined[place], burst, settings)), None)
        if place is None:
            highest[burst.start] = len(joined)
            joined.append(burst)
        else:
            joined[place] = joined[place].joined(burst)
    return joined


def _are_pieces(lower: Detection, upper: Detection, settings: DetectorSettings) -> bool:
    """Fading cuts a wide packet apart, FSK has two lobes, and a weak burst shows only where its spectrum peaks."""
    row, wider = SIDE * settings.hop, max(width(lower.bins), width(upper.bins))
    gap, whole_hz = upper.bins.start - lower.bins.stop, (upper.bins.stop - lower.bins.start) * settings.bin_hz
    mismatch = max(abs(lower.start - upper.start), abs(lower.stop - upper.stop))
    if mismatch <= row and wider * settings.bin_hz >= FADED_HZ[0] and whole_hz <= FADED_HZ[1]:
        return True
    if (
        mismatch <= row
        and gap <= TONE_GAP * wider
        and max(lower.power, upper.power) < TONE_RATIO * min(lower.power, upper.power)
    ):
        return True
    are_weak = all(burst.level <= WEAK_SNR * burst.noise for burst in (lower, upper))
    return are_weak and mismatch <= max(row, (lower.stop - lower.start) / 4) and gap <= WEAK_GAP * wider


def _without_repeats(parts: list[tuple[slice, slice]], shape: tuple[int, ...]) -> Iterator[tuple[slice, slice]]:
    """The bounds of two clusters can overlap, and then both are cut into the burst that lies there."""
    taken = np.zeros(shape if parts else 0, bool)
    for part in sorted(parts, key=lambda part: -width(part[0]) * width(part[1])):
        if 2 * np.count_nonzero(taken[part]) <= taken[part].size:
            taken[part] = True
            yield part


def _measure(
    epoch: Epoch, background: Background, rows: slice, columns: slice, settings: DetectorSettings
) -> Detection:
    start, stop = (epoch.start + SIDE * settings.hop * row for row in (rows.start, rows.stop))
    stop = epoch.stop if rows.stop == len(epoch.square) else stop
    start = min(start, max(stop - settings.fft_size, epoch.start))
    bins = slice(SIDE * columns.start, SIDE * columns.stop)
    noise = float(background.floor[bins].mean())
    power = min(float(epoch.square[rows, columns].mean(dtype=float)), LOUDEST_POWER) / CELL
    return Detection(start, stop, bins, max(power - float(background.quiet[bins].mean()), power / DEPTH), noise)


def _cell_levels(per_bin: Floats, bins: int) -> Floats:
    return (per_bin.reshape(-1, bins).sum(1) * (CELL / bins)).astype(np.float32)


def _find_boxes(planes: dict[Shape, Floats], scales: dict[Shape, Floats], chance: float) -> list[list[int]]:
    """Return the bounds of each cluster of anchors, as rows and then columns of the square plane."""
    grid = kernels.AnchorGrid(planes[1, 16], scales[1, 16], len(scales[16, 1]), GAIN_WANDER)
    tests = []
    for source, shape in CELLS:
        cap = np.inf if shape == source else POOLING_CAP
        rows, columns = shape[0] // source[0], shape[1] // source[1]
        limit = max(exceeded(*shape, chance), FAINT_MARGIN if shape == FAINT_CELL else MARGIN)
        tests.append((planes[source], scales[source], source[0], cap, rows, columns, limit))
    grid.mark(tests)
    return grid.boxes(1, GAP_SHARE)
