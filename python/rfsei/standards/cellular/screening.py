"""From a cheap, coarse score over a whole band to the few places worth a close look."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, takewhile

import numpy as np

from ...arrays import Floats, Integers, Samples
from ...dsp.fourier import fft, ifft
from ...dsp.resample import has_only_factors, resample
from ..base import Excerpt

SCREENED = 0.75  # of the detected width, either way
EDGE_RATIO = 12  # of a snippet to each of its soft ends
LIMITER_GROUP = 15  # bins whose level is measured together
LOUDEST = 3.0  # times the median level


@dataclass(frozen=True)
class Candidate:
    time_s: float  # at which a sync signal roughly starts, in its first period
    offset_hz: float
    variant: int  # what else the screen can tell, such as which sequence it is
    score: float
    strength: float  # the score, in thresholds


def candidates(
    scores: Floats,
    variants: Integers,
    threshold: float,
    period_s: float,
    offsets_hz: Floats,
    apart: tuple[float, float],
) -> Iterator[Candidate]:
    """Yield the peaks of scores[step in a period, band], best first, that many seconds or hertz `apart`."""
    steps, bands = np.nonzero(scores > threshold)
    left, times, offsets = scores[steps, bands], steps * period_s / len(scores), offsets_hz[bands]
    while len(left):
        best = left.argmax()
        score, variant = float(left[best]), int(variants[steps[best], bands[best]])
        yield Candidate(float(times[best]), float(offsets[best]), variant, score, score / threshold)
        far = (np.abs(wrapped(times - times[best], period_s)) > apart[0]) | (np.abs(offsets - offsets[best]) > apart[1])
        steps, bands, left, times, offsets = (values[far] for values in (steps, bands, left, times, offsets))


def wrapped(value: float | Floats, period: float) -> Floats:
    return np.mod(value + period / 2, period) - period / 2


def rare_sum(terms: int, deviations: float) -> float:
    """Return what a sum of unit exponentials passes as rarely as a Gaussian does that many standard deviations."""
    return terms * (1 - 1 / (9 * terms) + deviations / (3 * math.sqrt(terms))) ** 3  # Wilson and Hilferty


def chance_score(periods: int, dimensions: float, deviations: float) -> float:
    """Return the correlator's mean score that is as rare, where noise fills that many dimensions of a window."""
    return rare_sum(periods, deviations) / (periods * dimensions)


@lru_cache(maxsize=256)
def quick_size(size: float, multiple: int, tolerance: float) -> int:
    """Return the nearest multiple that transforms quickly, and very quickly if one does within the tolerance."""
    near = sorted(range(multiple, round(2 * size) + multiple + 1, multiple), key=lambda count: abs(count - size))
    close = takewhile(lambda count: abs(count - size) <= tolerance * size, near)
    return next(
        chain((count for count in close if has_only_factors(count, (2, 3, 5, 7))), filter(has_only_factors, near))
    )


def snippets(excerpt: Excerpt, starts_s: Floats, width: int, offset_hz: float, rate: float) -> Samples:
    """Return short stretches of the band around an offset, as rows of `width` samples at `rate`.

    Whatever is much louder than the rest is turned down. Each row has its own phase, and its ends fade out.
    """
    size = width / rate * excerpt.sample_rate
    joined, edge = np.zeros(math.ceil(len(starts_s) * size) + 1, np.complex64), _edge(int(size) // EDGE_RATIO)
    for index, start_s in enumerate(starts_s.tolist()):
        place = round(index * size)
        row, start = joined[place : place + int(size)], round(start_s * excerpt.sample_rate + place - index * size)
        part = excerpt.samples[max(start, 0) : max(start + len(row), 0)]
        row[max(-start, 0) :][: len(part)] = part
        row[: len(edge)] *= edge
        row[len(row) - len(edge) :] *= edge[::-1]
    rows = resample(joined, excerpt.sample_rate, rate, offset_hz)[: len(starts_s) * width].reshape(-1, width)
    spectra = fft(rows)
    levels = np.square(np.abs(spectra)).sum(0).reshape(-1, LIMITER_GROUP).sum(1)
    ceiling = LOUDEST * np.sort(levels)[len(levels) * 2 // 3] + np.float32(1e-30)
    spectra *= np.sqrt(ceiling / np.maximum(levels, ceiling)).repeat(LIMITER_GROUP)
    return ifft(spectra)


@lru_cache(maxsize=256)
def _edge(length: int) -> Samples:
    return (np.sin(np.linspace(0, np.pi / 2, length)) ** 2).astype(np.complex64)
