"""Find PSSs on a carrier that sends enough for its cyclic prefixes to give the symbols' timing and frequency."""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from ...native import kernels
from ..cellular.ofdm import centred, demodulate
from ..cellular.prefix import PrefixMatch
from . import ssb
from .band import Band, Sighting

# Each third of the PSS in three parts. At this length, an error of a quarter of a prefix costs 0.9 dB.
SEGMENT_STARTS = (0, 14, 29, 43, 57, 72, 86, 100, 114)
THRESHOLD = 2.6  # noise passes it about once in 10,000 tries
CERTAIN = 5.0


def search_symbols(band: Band, first: int, last: int, match: PrefixMatch) -> Iterator[Sighting]:
    """Search every subcarrier of the symbols between two samples, best match first. `match` counts from the first."""
    numerology = band.numerology
    bodies = first + match.bodies(numerology, last - first - band.symbol)
    subcarriers = centred(min(round(band.width_hz / numerology.spacing_hz), numerology.fft_size))
    grid = demodulate(numerology, band.samples, bodies, subcarriers, match.frequency_hz)
    # Two thirds of a PSS and the gap beside it score as well as the whole, as another sector's, but hold less energy.
    scores, energies, *places = (
        np.fromiter(chain.from_iterable(_correlator().search(grid, THRESHOLD)), float).reshape(-1, 5).T
    )
    for hit in np.lexsort((energies, np.minimum(scores, CERTAIN)))[::-1]:
        row, column, sector = (int(place[hit]) for place in places)
        centre = int(subcarriers[column] - ssb.SUBCARRIERS[ssb.SYNC.start])
        yield Sighting(float(bodies[row]), match.frequency_hz + centre * numerology.spacing_hz, sector)


@cache
def _correlator() -> Any:
    shifts = [ssb.SECTOR_SHIFT * sector for sector in range(ssb.SECTORS)]
    return kernels.SegmentCorrelator(ssb.pss(0).tolist(), SEGMENT_STARTS, shifts)
