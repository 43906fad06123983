"""Tell whether a receiver was overdriven, at any scale and sample type."""

import threading

import numpy as np

from ..arrays import Samples

INSPECTED = 4096
LEAST_COUNT = 8
LEAST_SHARE = 0.002


class WorstClipping:
    """The largest share that any thread has noted."""

    def __init__(self) -> None:
        self.share = 0.0
        self._lock = threading.Lock()

    def note(self, share: float) -> None:
        with self._lock:
            self.share = max(self.share, share)


def clipped_share(samples: Samples) -> float:
    """Return the share of I and Q values that are piled up on the two rails, or 0 if there is no pile.

    Unclipped values thin out toward their peak, or for a constant envelope crowd it only mildly.
    """
    values = samples[:: 1 + len(samples) // INSPECTED].astype(np.complex64).view(np.float32)
    lowest, highest = values.min(initial=0), values.max(initial=0)
    least = max(LEAST_COUNT, LEAST_SHARE * len(values))
    if np.count_nonzero((values == lowest) | (values == highest)) < least:
        return 0.0
    near_peak = values[np.abs(values) >= 0.9 * max(highest, -lowest)]
    on_rails = np.count_nonzero((near_peak == lowest) | (near_peak == highest))
    piled = len(near_peak) / 3 < on_rails < len(near_peak) and on_rails >= least
    return float(on_rails / len(values)) if piled else 0.0
