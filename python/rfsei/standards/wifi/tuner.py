"""Resamples only the stretches of an excerpt that hold packets, once for packets that follow closely."""

import math
from typing import NamedTuple

from ...arrays import Samples
from ...dsp.resample import resample
from ..base import Excerpt

MARGIN_S = 4e-6  # for the filter to settle
SHORTEST_S = 300e-6  # of a view; each that carries on from the last is twice as long, up to the longest
LONGEST_S = 1200e-6
DETUNING_HZ = 250e3  # leaves the outermost subcarriers in the filter's flat part
VIEWS_KEPT = 8  # the 20 MHz parts of the widest channel


class View(NamedTuple):
    samples: Samples
    start_s: float
    stop_s: float
    offset_hz: float


class Tuner:
    def __init__(self, excerpt: Excerpt, rate: float) -> None:
        self._excerpt = excerpt
        self._rate = rate
        self._views: list[View] = []

    def view(self, start_s: float, stop_s: float, offset_hz: float) -> View:
        """Return samples tuned near `offset_hz`, which cover as much of that time as the excerpt does."""
        length_s = SHORTEST_S
        for view in self._views:
            if abs(view.offset_hz - offset_hz) <= DETUNING_HZ and view.start_s <= max(start_s, 0):
                if stop_s <= view.stop_s:
                    return view
                if start_s < view.stop_s + SHORTEST_S:
                    length_s = max(length_s, min(2 * (view.stop_s - view.start_s), LONGEST_S))
        rate = self._excerpt.sample_rate
        first = math.floor((start_s - MARGIN_S) * rate)
        stop_s = max(stop_s, start_s + length_s)
        stretch = self._excerpt.samples[max(first, 0) : math.ceil((stop_s + MARGIN_S) * rate)]
        view = View(resample(stretch, rate, self._rate, offset_hz), max(first, 0) / rate, stop_s, offset_hz)
        self._views = [view, *self._views[: VIEWS_KEPT - 1]]
        return view
