"""The stream's most recent samples."""

import numpy as np

from ..arrays import Samples


class History:
    """A ring of samples, addressed by their position in the stream.

    It offers the latest `depth` samples, and keeps those for `grace` more, so that they can be read on other threads.
    """

    def __init__(self, depth: int, grace: int = 0) -> None:
        self._ring = np.empty(depth + grace, np.complex64)
        self._depth = depth
        self._origin = self.stop = 0

    @property
    def start(self) -> int:
        return max(self._origin, self.stop - self._depth)

    def restart(self, position: int) -> None:
        self._origin = self.stop = position

    def extend(self, count: int) -> Samples:
        """Return the place for the next samples, which the caller fills. At the ring's end it is shorter."""
        first = (self.stop - self._origin) % len(self._ring)
        place = self._ring[first : first + count]
        self.stop += len(place)
        return place

    def read(self, start: int, stop: int) -> Samples:
        """Return samples that were offered, perhaps as a view that `extend` will overwrite."""
        first = (start - self._origin) % len(self._ring)
        wrapped = first + stop - start - len(self._ring)
        if wrapped <= 0:
            return self._ring[first : first + stop - start]
        return np.concatenate([self._ring[first:], self._ring[:wrapped]])
