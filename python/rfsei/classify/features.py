"""What the standards CNN sees of an excerpt: rows of equal length, a timeline, a few single facts, then its start.

These are the names of what include/gnuradio/rfsei/features.h lays out.
"""

from ..arrays import Floats
from ..native import kernels
from ..standards.base import Excerpt

POINTS, STEPS = 128, 512
ROWS = (
    *("spectrum", "spectrum_peaks", "squared_spectrum"),
    *("lags", "wifi_lags", "cellular_lags", "preamble_lags"),
    *("envelope_cycles", "envelope_symbol_rates", "turn_cycles", "turn_symbol_rates"),
    *("amplitudes", "frequencies", "levels"),
    *("subframe_amplitude", "subframe_power", "subframe_prefix_15k", "subframe_prefix_30k"),
)
TRACKS = ("level", "peakiness", "comb_60k", "comb_45k", "comb_30k")
FACTS = ("bandwidth", "fill", "duration", "window", "has_next_frame", "frame_repeat")
START_ROWS, START_FACTS = ("start_turns", "start_repeats"), ("advertising_1m", "advertising_2m")
PARTS = (len(ROWS) * POINTS, len(TRACKS) * STEPS, len(FACTS), len(START_ROWS) * POINTS, len(START_FACTS))
SIZE = sum(PARTS)


def features(excerpt: Excerpt) -> Floats:
    """Return SIZE finite values, whatever the samples. Their scale does not matter."""
    return kernels.features(excerpt.samples, excerpt.sample_rate, excerpt.bandwidth_hz)
