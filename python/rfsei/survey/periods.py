"""How often unknown bursts repeat."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from .matching import SAME_PERIOD, chains

FEWEST_GAPS = 3
REGULAR_SHARE = 0.7  # of a train's gaps; some bursts are missed
LEAST_SHARE = 0.2  # of a group's bursts, so that chance gives no period to random ones
SHORTEST_GAP_S = 1e-5  # pieces of one burst start together
CLASSES = 200  # of periods, per factor of e


def train_periods(sightings: pd.DataFrame, groups: Integers) -> Floats:
    """Return for each sighting the period of its group's bursts in that look, or NaN."""
    start, train = sightings.start_s.to_numpy(), sightings.look.to_numpy() * (groups.max(initial=0) + 1) + groups
    order = np.lexsort((start, train))
    gaps = np.diff(start[order], prepend=np.nan)
    gaps[(np.diff(train[order], prepend=-1) != 0) | (gaps < SHORTEST_GAP_S)] = np.nan
    numbers = np.cumsum(np.diff(train[order], prepend=-1) != 0) - 1
    usual = pd.Series(gaps).groupby(numbers).median().to_numpy()
    is_usual = np.abs(gaps / usual[numbers] - 1) < SAME_PERIOD
    count, regular = np.bincount(numbers, gaps == gaps), np.bincount(numbers, is_usual)
    means = np.bincount(numbers, np.where(is_usual, gaps, 0)) / np.maximum(regular, 1)
    periods = np.empty(len(order))
    periods[order] = np.where((regular >= FEWEST_GAPS) & (regular >= REGULAR_SHARE * count), means, np.nan)[numbers]
    return periods


def find_periods(batches: Iterable[tuple[pd.DataFrame, Integers]], records: Floats) -> pd.DataFrame:
    """Return each group's periods, commonest first. `records` counts the sightings of each group."""
    found = pd.DataFrame({"group": [], "step": [], "bursts": [], "sum_s": []})
    for sightings, groups in batches:
        periods = train_periods(sightings, groups)
        part = pd.DataFrame(
            {"group": groups, "step": np.round(CLASSES * np.log(periods)), "bursts": 1.0, "sum_s": periods}
        )
        found = pd.concat([found, part.dropna()]).groupby(["group", "step"], as_index=False).sum()
    found = found[found.bursts >= LEAST_SHARE / 10 * records[found.group.to_numpy(int)]]
    steps, reach = found.step.to_numpy(), CLASSES * SAME_PERIOD / 2
    alike = chains(found.group.to_numpy(int), steps - reach, steps + reach)
    found = found.groupby(alike).agg({"group": "first", "bursts": "sum", "sum_s": "sum"}).astype({"group": int})
    found = found[found.bursts >= LEAST_SHARE * records[found.group]].sort_values(
        ["group", "bursts"], ascending=[True, False]
    )
    return found.assign(period_s=found.sum_s / found.bursts)[["group", "period_s"]].reset_index(drop=True)
