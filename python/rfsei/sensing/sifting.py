"""Keep what is already known of the band from coming back as bursts."""

from collections.abc import Iterator

import numpy as np

from ..signal import CELL_HEADROOM, Footprint
from .bands import Bands
from .bursts import Expected, find_bursts
from .detection import Detection, fringes
from .grouping import width
from .settings import DetectorSettings
from .spectrogram import CELL, Epoch
from .tracker import Tracker

# A cell's channel and then its skirts: how far past its edges, as a share of its width, and at what share of its level.
CELL_MASK = ((1 / 18, 1.0), (1 / 2, 3e-3))
LEAST_MARGIN_HZ = 30e3  # however narrow the cell, its sidelobes are strong for two subcarriers
SPLATTER_LEVEL = 0.05  # of a burst's own level, just outside its edge
LARGEST_GAIN_STEP = 12.0
WHOLE_BAND = 0.9
LEAST_LEFT_ALONE = 0.03


def new_bursts(epoch: Epoch, bands: Bands, tracker: Tracker, settings: DetectorSettings) -> list[Detection]:
    """Return the bursts that are not the doing of a carrier or of a proved cell."""
    masks = [mask for cell in tracker.cells for mask in _masks(cell, bands, settings)]
    unproved = [carrier for carrier in bands.carriers if not tracker.is_cells_own(carrier)]
    bursts = find_bursts(epoch, bands, unproved, masks, settings)
    if bands.background.frames >= 2 * CELL:
        return bursts
    # A recording this short has no quiet level apart from its mean, so its bursts have been sent as carriers.
    return [burst for burst in bursts if not any(map(burst.resembles, bands.carriers))]


def doubts(bursts: list[Detection], unfinished: list[Detection], bands: Bands) -> list[bool]:
    """Say which bursts may be only splatter, the restless edge of a carrier, or a step in the receiver's gain."""
    if not bursts:
        return []
    splatter, edges = fringes(bursts, unfinished, SPLATTER_LEVEL), fringes(bursts, bands.carriers, 0)
    steps = [_is_gain_step(burst, bands) for burst in bursts]
    swinging = [carrier for carrier in bands.carriers if bands.is_swinging(carrier.bins)]
    swings = [any(map(burst.is_swing_of, swinging)) for burst in bursts]
    return list(map(any, zip(splatter, edges, steps, swings, strict=True)))


def _is_gain_step(burst: Detection, bands: Bands) -> bool:
    """A step in gain lifts all of the band that the receiver's filter passes."""
    if width(burst.bins) <= WHOLE_BAND * width(bands.everything.bins) or burst.level >= LARGEST_GAIN_STEP * burst.noise:
        return False
    floor = bands.background.floor
    left_alone = np.count_nonzero(np.delete(floor, burst.bins) > burst.noise / 2)
    return bool(left_alone < LEAST_LEFT_ALONE * len(floor))


def _masks(cell: Footprint, bands: Bands, settings: DetectorSettings) -> Iterator[Expected]:
    level = cell.density * settings.sample_rate * CELL_HEADROOM / 2
    low_hz, high_hz = _seen_part(cell, bands, settings)
    for reach, share in CELL_MASK:
        margin_hz = max(reach * (high_hz - low_hz), LEAST_MARGIN_HZ)
        yield settings.bins(low_hz - margin_hz, high_hz + margin_hz), level * share


def _seen_part(cell: Footprint, bands: Bands, settings: DetectorSettings) -> tuple[float, float]:
    """Return the cell's band, cut back where a filter leaves only its middle, with room for others beside it."""
    if cell.high_hz - cell.low_hz < WHOLE_BAND * settings.sample_rate:  # or else there is no floor to go by
        for band in bands.activity:
            low_hz, high_hz = settings.edge_hz(band.bins.start), settings.edge_hz(band.bins.stop)
            if low_hz < (cell.low_hz + cell.high_hz) / 2 < high_hz:
                return max(cell.low_hz, low_hz), min(cell.high_hz, high_hz)
    return cell.low_hz, cell.high_hz
