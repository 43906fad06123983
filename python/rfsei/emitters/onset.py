"""Where a burst's amplitude comes up, by which a detected burst is lined up with the labelled ones."""

import numpy as np

from ..arrays import Samples

SEARCHED = 4096  # samples


def onset(samples: Samples) -> int:
    """Return the first sample that reaches half of the burst's usual amplitude."""
    amplitude = np.abs(samples[:SEARCHED])
    smooth = np.convolve(amplitude, np.full(3, 1 / 3), "same")
    return int(np.argmax(smooth >= 0.5 * np.quantile(smooth, 0.75)))
