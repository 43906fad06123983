"""Number the sources by their signatures, so that one can be known again in another region."""

import itertools
from collections.abc import Sequence

import numpy as np

from .separation import Source

REMEMBERED = 64
SAME_SIGNATURE = 0.03  # the squared sine between them; a twentieth in the sine of the azimuth, with four antennas
PRECISE = 0.01


class Directions:
    def __init__(self) -> None:
        self._count = itertools.count()
        self.forget(0)

    def forget(self, antennas: int) -> None:
        self._numbers = np.full(REMEMBERED, -1)
        self._signatures = np.zeros((REMEMBERED, antennas), complex)
        self._projectors = np.zeros((REMEMBERED, antennas, antennas), complex)  # onto the span of all its paths
        self._doubts, self._last_seen = np.zeros(REMEMBERED), np.zeros(REMEMBERED)

    def number(self, sources: Sequence[Source]) -> list[int]:
        """Return a different number for each of one region's sources."""
        if self._signatures.shape[1] != sources[0].paths.shape[1]:
            self.forget(sources[0].paths.shape[1])
        now = self._last_seen.max() + 1
        return [self._number(source, now) for source in sources]

    def _number(self, source: Source, now: float) -> int:
        first = source.paths[0]
        basis = source.paths.T if len(source.paths) == 1 else np.linalg.qr(source.paths.T)[0]
        theirs_in_ours = np.sum(np.abs(self._signatures @ basis.conj()) ** 2, 1)
        distances = 1 - np.maximum(theirs_in_ours, (self._projectors @ first @ first.conj()).real)
        distances[(distances > SAME_SIGNATURE + self._doubts + source.doubt) | (self._last_seen == now)] = np.inf
        place = int(distances.argmin())
        if np.isinf(distances[place]):
            place = int(self._last_seen.argmin())
            self._numbers[place], self._doubts[place] = next(self._count), np.inf
        if source.doubt < max(self._doubts[place], PRECISE):  # so that a moving source is followed
            self._signatures[place], self._projectors[place] = first, basis @ basis.conj().T
            self._doubts[place] = source.doubt
        self._last_seen[place] = now
        return int(self._numbers[place])
