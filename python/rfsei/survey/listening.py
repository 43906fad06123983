"""Taking one dwell's samples from a radio."""

import time
from dataclasses import dataclass

import numpy as np

from ..arrays import Samples
from ..radios import Chunk, Radio, RadioLostError

MOST_GAPS = 3  # after which the dwell makes do with its longest unbroken run
SILENCE_S = 5.0  # without a sample, after which the radio counts as gone


@dataclass(frozen=True, eq=False)
class Take:
    """Unbroken samples."""

    samples: Samples
    time: float  # of the first, in seconds since 1970


def listen(radio: Radio, tuned_hz: float, settle_s: float, count: int) -> Take:
    """Tune, discard what comes while the radio settles, and return `count` samples, or fewer if it overflows."""
    radio.tune(tuned_hz)
    unsettled = round(settle_s * radio.sample_rate)
    best = Take(np.zeros(0, np.complex64), time.time())
    buffer, filled, start, gaps = np.empty(count, np.complex64), 0, 0.0, 0
    while filled < count:
        chunk = _next_chunk(radio)
        if chunk.starts_segment and filled:
            if filled > len(best.samples):
                best = Take(buffer[:filled].copy(), start)
            filled, gaps = 0, gaps + 1
            if gaps > MOST_GAPS:
                return best
        skipped = min(unsettled, len(chunk))
        unsettled -= skipped
        if not filled:
            first = chunk.tuning.time or time.time() - len(chunk) / chunk.sample_rate
            start = first + skipped / chunk.sample_rate
        part = chunk.samples[skipped : skipped + count - filled]
        buffer[filled : filled + len(part)] = part
        filled += len(part)
    return Take(buffer, start)


def _next_chunk(radio: Radio) -> Chunk:
    deadline = time.monotonic() + SILENCE_S
    while (chunk := radio.read()) is not None:
        if len(chunk) or chunk.starts_segment:
            return chunk
        if time.monotonic() > deadline:
            break
    raise RadioLostError(f"{radio.name} has stopped sending samples")
