"""Tell whether a receiver was overdriven, at any scale and sample type."""

import threading

from ..arrays import Samples
from ..native import kernels


class WorstClipping:
    """The largest share that any thread has noted."""

    def __init__(self) -> None:
        self.share = 0.0
        self._lock = threading.Lock()

    def note(self, share: float) -> None:
        with self._lock:
            self.share = max(self.share, share)


def clipped_share(samples: Samples) -> float:
    """Return the share of I and Q values that are piled up on the two rails, or 0 if there is no pile."""
    return kernels.clipped_share(samples)
