"""From a cheap, coarse score over a whole band to the few places worth a close look."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, takewhile
from typing import NamedTuple

from ...arrays import Floats, Integers, Samples
from ...dsp.resample import has_only_factors, resampler
from ...native import kernels
from ..base import Excerpt

SCREENED = 0.75  # of the detected width, either way
MOST_SNIPPETS = 8


class Candidate(NamedTuple):
    time_s: float  # at which a sync signal roughly starts, in its first period
    offset_hz: float
    variant: int  # what else the screen can tell, such as which sequence it is
    score: float
    strength: float  # the score, in thresholds


def candidates(
    scores: Floats, variants: Integers, threshold: float, period_s: float, offsets_hz: Floats, apart: tuple[int, int]
) -> Iterator[Candidate]:
    """Yield the peaks of scores[step in a period, band], best first, over that many steps or bands `apart`."""
    step_s = period_s / len(scores)
    for score, step, band in best_places(scores, threshold, *apart):
        yield Candidate(step * step_s, float(offsets_hz[band]), int(variants[step, band]), score, score / threshold)


def best_places(scores: Floats, threshold: float, rows: int, columns: int) -> Iterator[tuple[float, int, int]]:
    """Yield the best score above the threshold, its row and its column, and clear that many either way. Rows wrap."""
    while scores.size and (score := scores.item(best := scores.argmax())) > threshold:
        row, column = divmod(int(best), scores.shape[1])
        yield score, row, column
        near = scores[:, max(column - columns, 0) : column + columns + 1]
        for centre in (row - len(scores), row, row + len(scores)):
            near[max(centre - rows, 0) : max(centre + rows + 1, 0)] = 0


def wrapped(value: float, period: float) -> float:
    return (value + period / 2) % period - period / 2


def rare_sum(terms: int, deviations: float) -> float:
    """Return what a sum of unit exponentials passes as rarely as a Gaussian does that many standard deviations."""
    return terms * (1 - 1 / (9 * terms) + deviations / (3 * math.sqrt(terms))) ** 3  # Wilson and Hilferty


def chance_score(periods: int, dimensions: float, deviations: float) -> float:
    """Return the correlator's mean score that is as rare, where noise fills that many dimensions of a window."""
    return rare_sum(periods, deviations) / (periods * dimensions)


@lru_cache(maxsize=256)
def quick_size(size: float, tolerance: float) -> int:
    """Return the nearest size that transforms quickly, and very quickly if one does within the tolerance."""
    near = sorted(range(max(int(0.9 * size), 1), int(1.1 * size) + 2), key=lambda count: abs(count - size))
    close = takewhile(lambda count: abs(count - size) <= tolerance * size, near)
    return next(
        chain((count for count in close if has_only_factors(count, (2, 3, 5, 7))), filter(has_only_factors, near))
    )


def snippets(excerpt: Excerpt, starts_s: Floats, width: int, offset_hz: float, rate: float) -> Samples:
    """Return up to eight short stretches of the band around an offset, as rows of `width` samples at `rate`."""
    starts = (starts_s[:MOST_SNIPPETS] * excerpt.sample_rate).tolist()
    return kernels.snippets(excerpt.samples, starts, width, resampler(excerpt.sample_rate, rate), offset_hz)
