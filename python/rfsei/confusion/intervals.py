"""95% intervals of accuracy. A burst's frames are right and wrong together, so whole bursts are resampled."""

from functools import lru_cache

import numpy as np
from scipy.special import betaincinv

from ..arrays import Floats, Integers
from .tally import sums

TAIL = 0.025
RESAMPLES = 1000
MOST_LOTS = 1000  # more bursts than this are first dealt at random into as many lots


def independent_interval(hits: float, total: float) -> tuple[float, float]:
    """Clopper and Pearson's."""
    low = betaincinv(hits, total - hits + 1, TAIL) if hits > 0 else 0.0
    high = betaincinv(hits + 1, total - hits, 1 - TAIL) if hits < total else 1.0
    return float(low), float(high)


def burst_interval(hits: Floats, totals: Floats) -> tuple[float, float]:
    """The percentile bootstrap over bursts, each with its number of right answers and of answers."""
    bursts, share = len(totals), hits.sum() / totals.sum()
    if share in (0, 1) or bursts == 1:  # every resample is the same, which shows no certainty
        return independent_interval(share * bursts, bursts)
    if bursts > MOST_LOTS:
        hits, totals = (sums(_lots(bursts), per_burst, MOST_LOTS) for per_burst in (hits, totals))
    draws = _draws(len(totals))
    low, high = np.quantile(draws @ hits / (draws @ totals), [TAIL, 1 - TAIL])
    return float(low), float(high)


def accuracy_intervals(value: Integers, hits: Floats, totals: Floats, values: int, *, bursts: bool) -> Floats:
    """Return the accuracy, its lower bound and its upper bound, each at every value, from those of groups."""
    result = np.full((3, values), np.nan)
    order = np.flatnonzero(totals > 0)
    order = order[np.argsort(value[order].astype(np.uint16), kind="stable")]
    for place, rows in enumerate(np.split(order, np.bincount(value[order], minlength=values).cumsum()[:-1])):
        if len(rows):
            right, total = hits[rows], totals[rows]
            bounds = burst_interval(right, total) if bursts else independent_interval(right.sum(), total.sum())
            result[:, place] = right.sum() / total.sum(), *bounds
    return result


@lru_cache(4)
def _lots(bursts: int) -> Integers:
    return np.random.default_rng(0).permutation(bursts) % MOST_LOTS


@lru_cache(4)
def _draws(lots: int) -> Floats:
    """How many times each resample takes each lot."""
    picks = np.random.default_rng(0).integers(lots, size=(RESAMPLES, lots)) + lots * np.arange(RESAMPLES)[:, None]
    return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)
