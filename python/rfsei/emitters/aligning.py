"""Cutting a detected burst as the labelled ones were cut. A detector or a squelch leaves noise at either end."""

import math

import numpy as np

from ..arrays import Samples
from ..dsp.levels import without_corrupt
from ..record import Record
from ..signal import Signal
from .channel import Channel, band_of

SEARCHED = 4096  # samples
EARLY = 48  # samples before the detector's start, in which the burst's own is looked for


def onset(samples: Samples) -> int:
    """Return the first sample that reaches half of the burst's usual amplitude."""
    smooth = np.convolve(np.abs(samples[:SEARCHED]), np.full(3, 1 / 3))[1:-1]
    return int(np.argmax(smooth >= 0.5 * np.quantile(smooth, 0.9)))


def trimmed(samples: Samples, lead: int, channel: Channel | None = None) -> Samples:
    """Leave at most `lead` samples before the amplitude comes up, and as many after it has gone.

    With the skirts kept, leave none after: a radio can switch off far more sharply than any other of its edges.
    """
    trail = 0 if channel and channel.keeps_skirts else lead
    return samples[max(onset(samples) - lead, 0) : len(samples) - max(onset(samples[::-1]) - trail, 0)]


def burst_in(signal: Signal, record: Record, channel: Channel, lead: int, most: int) -> tuple[Samples, bool] | None:
    """Return the record's samples in the channel, and whether they begin at its start. None if it has none there."""
    nominal_hz = channel.nominal_hz(record.offset_hz, signal.tuned_hz, signal.input_rate)
    if nominal_hz is None or abs(record.offset_hz - signal.offset_hz) > (signal.bandwidth_hz + record.bandwidth_hz) / 2:
        return None
    start = record.sample_start - signal.excerpt_start

    def during(samples: Samples, rate: float) -> Samples:
        per_input, per_output = rate / signal.input_rate, rate / channel.sample_rate
        first = round(start * per_input - (EARLY + lead) * per_output)
        last = round((start + record.sample_count) * per_input)
        return samples[max(first, 0) : max(last, 0)][: math.ceil(most * per_output)]

    if not len(isolated := during(signal.samples, signal.sample_rate)):
        return None
    if channel.keeps_skirts and signal.unfiltered is not None:  # so it is cut as from a recording
        received = without_corrupt(during(signal.unfiltered, signal.input_rate))
        burst = channel.cut(received, signal.input_rate, signal.tuned_hz, band_of(record))
    else:
        burst = channel.restore(isolated, signal.sample_rate, signal.offset_hz - nominal_hz)
    return None if burst is None or not len(burst) else (trimmed(burst, lead, channel), start >= 0)
