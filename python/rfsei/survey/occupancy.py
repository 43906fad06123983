"""The share of the observed time that a signal was on, and how far that may be from its share of all the time."""

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Floats, Integers

CONFIDENCE = 0.95


def airtimes(sightings: pd.DataFrame, rows: Integers) -> tuple[Floats, Floats, Integers]:
    """Return each sighting's start and stop, less what earlier ones of its row cover; and one of each row and look."""
    start = sightings.start_s.to_numpy()
    visit = sightings.look.to_numpy() * (rows.max(initial=0) + 1) + rows
    order = np.lexsort((start, visit))
    stop = start + sightings.duration_s.to_numpy()
    reached = pd.Series(stop[order]).groupby(visit[order]).cummax().to_numpy()
    is_first = np.diff(visit[order], prepend=-1) != 0
    start = start.copy()
    start[order] = np.where(is_first, start[order], np.maximum(start[order], np.roll(reached, 1)))
    return start, np.maximum(start, stop), order[is_first]


def shares(on_s: Floats, observed_s: Floats) -> Floats:
    """Return NaN where nothing was observed."""
    return np.minimum(np.divide(on_s, observed_s, out=np.full(np.shape(on_s), np.nan), where=observed_s > 0), 1)


def interval(on_s: Floats, observed_s: Floats, looks: Floats, events: Floats) -> tuple[Floats, Floats]:
    """Return the bounds for each row of slots, or NaN for a row that has fewer than two.

    The variance is that of a ratio between slots, so traffic that comes in spells widens it. It gives an effective
    number of trials for a Clopper-Pearson interval (Korn and Graubard, 1998). There are never more trials than would
    give a Poisson count's error, so a signal that was on in each of six looks is not claimed to be always on.
    """
    total_s, slots = observed_s.sum(1), (observed_s > 0).sum(1)
    share, freedom, tail = shares(on_s.sum(1), total_s), np.maximum(slots - 1, 1), (1 - CONFIDENCE) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = np.square(on_s - share[:, None] * observed_s).sum(1) * slots / freedom / total_s**2
        shrinking = (special.ndtri(tail) / special.stdtrit(freedom, tail)) ** 2
        by_variance = np.where((share > 0.999) | (share == 0), np.inf, share * (1 - share) / variance * shrinking)
        trials = np.fmin(by_variance, np.where(share > 0.5, looks, np.fmax(events / share, looks)))
    on, off = share * trials, (1 - share) * trials
    low = np.where(share > 0, special.betaincinv(on, off + 1, tail), 0.0)
    high = np.where(share < 1, special.betaincinv(on + 1, off, 1 - tail), 1.0)
    return np.where(slots > 1, low, np.nan), np.where(slots > 1, high, np.nan)
