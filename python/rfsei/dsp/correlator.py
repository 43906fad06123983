"""Search for known waveforms in time and frequency together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, Samples
from ..native import kernels


class Peak(NamedTuple):
    waveform: int  # its row
    lag: int  # the sample at which it starts
    frequency_hz: float
    score: float


class Surface(NamedTuple):
    """For each waveform and lag, the best score over the frequencies searched, and which one gave it."""

    scores: Floats
    winners: Integers
    frequencies_hz: Floats

    def peaks(self, threshold: float, spacing: int, limit: int | None = None) -> list[Peak]:
        """Return the peaks above the threshold, best first. Those of one waveform are over `spacing` lags apart."""
        found = kernels.peaks(self.scores, threshold, spacing, self.scores.size if limit is None else limit)
        return [
            Peak(row, lag, float(self.frequencies_hz[self.winners[row, lag]]), float(self.scores[row, lag]))
            for row, lag in (divmod(index, self.scores.shape[1]) for index in found)
        ]


class Correlator:
    """Correlates with the rows of `waveforms`, all of one length and sampled at `rate`. Threads may share one.

    A score is |<x, t>|^2 / (|x|^2 |t|^2): 1 for a perfect match, and Beta(1, length - 1) in white Gaussian noise.
    """

    def __init__(self, waveforms: Samples, rate: float) -> None:
        self._kernel = kernels.Correlator(np.atleast_2d(waveforms))
        self._rate = rate

    def search(self, samples: Samples, frequencies_hz: Floats | Sequence[float] = (0.0,), period: int = 0) -> Surface:
        """Score every lag at which a whole waveform fits. With a `period`, average the lags that far apart.

        Each frequency is rounded, to within rate / (48 * length).
        """
        frequencies = np.asarray(frequencies_hz, float)
        scores, winners = self._kernel.search(samples, (frequencies / self._rate).tolist(), period)
        return Surface(scores, winners, frequencies)
