"""What has changed since an earlier survey."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Integers, Mask
from ..record import UNKNOWN
from .coverage import cores
from .matching import SAME_PERIOD, Bands, match_named
from .site import Site

LEVEL_CHANGE_DB = 6.0
MISSED = 0.05  # a signal that the other survey would miss more often than this may have been there
FEWEST_RECORDS = 3
BUSIER = 30.0  # an unknown signal that is on this many times as much is another one
NEW, GONE, STRONGER, WEAKER = "new", "gone", "stronger", "weaker"
CHANGES = (NEW, GONE, STRONGER, WEAKER)
ONLY_NOW, ONLY_BEFORE = "rare, only now", "rare, only before"
NOT_COVERED_BEFORE, NOT_COVERED_NOW = "not covered before", "not covered now"


def compare(site: Site, baseline: Site) -> pd.DataFrame:
    """Return the site's signals and then those that only the baseline has, each with its `change` and `change_db`."""
    now, before = site.signals, _in_places_of(site, baseline)
    partners, were_matched = _partners(now, before)
    levels = np.append(before.power_dbfs.to_numpy(), np.nan)[partners]
    change_db = now.power_dbfs.to_numpy() - levels - gain_step_db(site, baseline)
    moved = np.select([change_db >= LEVEL_CHANGE_DB, change_db <= -LEVEL_CHANGE_DB], [STRONGER, WEAKER], "")
    is_firm = _is_firm(now) & np.append(_is_firm(before), False)[partners]
    absent = _absence(_in_places_of(baseline, site), baseline, NEW, ONLY_NOW, NOT_COVERED_BEFORE)
    now = now.assign(change=np.where(partners < 0, absent, np.where(is_firm, moved, "")), change_db=change_db)
    gone = before[~were_matched]
    gone = gone.assign(change=_absence(gone, site, GONE, ONLY_BEFORE, NOT_COVERED_NOW), is_past=True)
    return pd.concat([now.assign(is_past=False), gone.set_axis(-1 - gone.index)])


def gain_step_db(site: Site, baseline: Site) -> float:
    """Return how much more gain the site had, if each states one."""
    match [list({setting.gain_db for setting in one.logs.settings}) for one in (site, baseline)]:
        case [[float(now)], [float(before)]]:
            return now - before
    return 0.0


def _in_places_of(other: Site, site: Site) -> pd.DataFrame:
    """Return the site's signals, with the other's numbers for the sources that state no frequency."""
    names = list(site.logs.observations.places)
    numbers = np.array([other.logs.observations.places.get(name, -1 - number) for number, name in enumerate(names)])
    places = site.signals.place.to_numpy(int)
    return site.signals.assign(place=numbers[places])


def _partners(now: pd.DataFrame, before: pd.DataFrame) -> tuple[Integers, Mask]:
    """Return each signal's position in the baseline or -1, and which of the baseline's are still there."""
    partners, matched = np.full(len(now), -1), np.zeros(len(before), bool)
    named_now, named_before = (np.flatnonzero(rows.label != UNKNOWN) for rows in (now, before))
    numbers = match_named(pd.concat([now.iloc[named_now], before.iloc[named_before]]))
    own, theirs = numbers[: len(named_now)], numbers[len(named_now) :]
    positions = dict(zip(theirs.tolist(), named_before.tolist(), strict=True))
    partners[named_now] = [positions.get(number, -1) for number in own.tolist()]
    matched[named_before] = np.isin(theirs, own)

    earlier, later = Bands(before), Bands(now)
    is_unknown, records = (before.label == UNKNOWN).to_numpy(), before.records.to_numpy()
    periods, own_periods = before.period_s.to_numpy(), now.period_s.to_numpy()
    busy, own_busy = (rows.occupancy.mask(rows.is_estimate).to_numpy() for rows in (before, now))
    for row in np.flatnonzero(now.label == UNKNOWN):
        like = earlier.like(later.place[row], later.centre[row], later.width[row])
        differs = np.abs(periods[like] / own_periods[row] - 1) > 2 * SAME_PERIOD
        differs |= np.maximum(busy[like], own_busy[row]) > BUSIER * np.minimum(busy[like], own_busy[row])
        like = like[is_unknown[like] & ~differs]
        if len(like):
            matched[like], partners[row] = True, like[records[like].argmax()]
    return partners, matched


def _is_firm(rows: pd.DataFrame) -> Mask:
    """Say which signals were seen enough to speak of: a few times, or for most of the time."""
    return ((rows.records >= FEWEST_RECORDS) | (rows.occupancy > 0.5)).to_numpy()


def _absence(rows: pd.DataFrame, other: Site, sure: str, unsure: str, not_covered: str) -> NDArray[np.str_]:
    """Judge signals that the other survey lacks, by the chance that it would have missed them."""
    views = other.coverage.of(cores(rows))
    looks, observed_s = views @ other.coverage.visits, views @ other.coverage.seconds.by_time.sum(1)
    by_looks = (1 - (rows.looks_seen / rows.looks).fillna(0).to_numpy()) ** looks
    expected = (rows.records / rows.observed_s.where(rows.observed_s > 0)).fillna(0).to_numpy() * observed_s
    chance = np.maximum(by_looks, np.where(rows.occupancy > 0.5, 0, np.exp(-expected)))
    return np.select([looks == 0, (chance < MISSED) & _is_firm(rows)], [not_covered, sure], unsure)
