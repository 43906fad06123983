"""What a signal analyser would read from a clean burst: its outer tones, its phase noise and its edges.

Averages over a whole burst vary with its payload by more than these differ between radios, so each is read only where
the burst holds still, or only on an edge. All take [burst, sample].
"""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Mask, Samples, inner
from .features import TINY, unit_power

SPAN = 3  # samples over which the frequency is read
ON = 0.87  # of the top amplitude
TOP, OUTER, CALM = 0.8, 0.08, 0.15  # quantiles: of the amplitude, of the frequency, and of its steps
REACH = 14.0  # times a calm step, within which a frequency is on its tone
EDGE_REACH = 0.42  # of the top amplitude, on either side of its half
FEWEST_EDGES = 0.01  # as a share of the samples; a burst's two ends alone are lost in its noise
SORTED = 509  # values that give a quantile

GROUPS = (5, 2, 4)  # how many readings are of the tones, of the phase noise and of the edges
PHASE_NOISE = 5  # the reading that measures it
KEYING = [2, 3, 10]  # those that tell modulations apart: the tones' distance, and the time spent on tones and on edges


def readings(bursts: Samples, carrier: Floats) -> Floats:
    """Return [burst, reading]. `carrier` is a rough one, in radians per sample."""
    bursts = unit_power(bursts)
    amplitude = np.abs(bursts)
    amplitude /= _quantiles(amplitude, TOP)[0] + TINY
    steps = np.angle(bursts[:, 1:] * bursts[:, :-1].conj() * np.exp(-1j * carrier)[:, None])
    frequency = reduce(np.add, _shifted(steps, SPAN)) / np.float32(SPAN)
    is_on = np.minimum(amplitude[:, :-SPAN], amplitude[:, SPAN:]) > ON
    reach = REACH * _quantiles(np.where(is_on[:, 1:], np.abs(np.diff(frequency)), np.float32(np.pi)), CALM)[0] + 1e-4

    slopes, middles = np.diff(amplitude), slice(1 + SPAN // 2, -1 - SPAN // 2)
    stretches = [_on_tone(frequency, is_on, guess, reach) for guess in _quantiles(frequency * is_on, OUTER, 1 - OUTER)]
    low, high = (_mean(steps[:, middles], held) for held in stretches)
    held = np.maximum(*stretches)
    errors = steps[:, middles] - np.where(stretches[1], high, low)
    across, along = (_mean(values**2, held) + TINY for values in (errors, slopes[:, middles]))
    share, level = held.mean(1, keepdims=True), _mean(amplitude[:, 1:][:, middles], held)

    # Added noise, a DC offset and an IQ imbalance all move the amplitude as much as the phase.
    excess = np.log(np.maximum(across - along, 0.01 * across))
    deviation = np.log(np.abs(high - low) + 0.01)
    tones = (low + high) / 2, deviation, high - low, share, reach
    return np.hstack((*tones, excess, along / across, _edges(amplitude, level)), dtype=np.float32)


def _on_tone(frequency: Floats, is_on: Mask, tone: Floats, reach: Floats) -> Floats:
    """Return 1 well inside each stretch that holds the tone nearest to a guess at it, and 0 elsewhere."""
    for _ in range(2):
        tone = tone + _mean(frequency - tone, is_on * _hump((frequency - tone) / reach))
    return reduce(np.logical_and, _shifted(is_on & (np.abs(frequency - tone) < reach), 3)).astype(np.float32)


def _edges(amplitude: Floats, level: Floats) -> Floats:
    amplitude = amplitude / (level + TINY)
    weights = _hump((amplitude[:, 1:] + amplitude[:, :-1] - 1) / (2 * EDGE_REACH))
    slopes = np.abs(np.diff(amplitude))
    steepness = _mean(slopes, weights), _mean(slopes, weights * slopes)
    share = weights.mean(1, keepdims=True)
    return np.hstack((*(np.log(each + 1e-3) for each in steepness), level, share)) * (share > FEWEST_EDGES)


def _shifted(values: NDArray[Any], count: int) -> list[NDArray[Any]]:
    return [values[:, start : values.shape[1] + start + 1 - count] for start in range(count)]


def _quantiles(values: Floats, *shares: float) -> list[Floats]:
    """An odd stride does not keep step with the symbols, as most have an even number of samples."""
    ordered = np.sort(values[:, :: values.shape[1] // SORTED | 1])
    return [ordered[:, int(share * ordered.shape[1]), None] for share in shares]


def _mean(values: Floats, weights: Floats) -> Floats:
    return (inner(weights, values) / (weights.sum(1) + TINY))[:, None]


def _hump(values: Floats) -> Floats:
    return np.maximum(1 - values**2, 0) ** 2
