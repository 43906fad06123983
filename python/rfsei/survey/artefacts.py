"""Unknown signals that the receiver is likely to have made."""

import numpy as np
import pandas as pd
from scipy import sparse, special

from ..arrays import Floats, Integers, Mask
from .coverage import Coverage
from .matching import chains

WIDEST_SPUR = 0.03  # of the view
SPUR_WINDOW = 1 / 2048
NEIGHBOURHOOD = 64  # windows on each side, which say how many signals chance puts in one
FEWEST_TUNINGS = 3
SPUR_LEVEL_DB = 6.0
FALSE_SPURS = 0.01  # the chance that signals on the air line up as one, anywhere in the view
FALSE_PRODUCT = 1e-3  # the chance that a signal on the air shows with one tuning only
MOST_SPURS = 64


def find_spurs(groups: pd.DataFrame) -> pd.DataFrame:
    """Return the offsets from the tuned frequency at which more narrow signals were found than chance would put."""
    is_narrow = (groups.whole > 0) & (groups.width_hz < WIDEST_SPUR * groups.view_hz) & (groups.place == 0)
    fixed = groups[is_narrow & (groups.tuned_low_hz == groups.tuned_high_hz)]
    fixed = fixed.assign(offset_hz=fixed.centre_hz - fixed.tuned_low_hz)
    # Each view has a scale of its own, far from the others'.
    windows = np.round((2 * fixed.groupby("view_hz").ngroup() + fixed.offset_hz / fixed.view_hz) / SPUR_WINDOW)
    by_window = fixed.groupby(windows.to_numpy())
    spurs = by_window[["view_hz", "offset_hz"]].median()
    spurs["tunings"] = by_window.tuned_low_hz.nunique()
    spurs["weakest"], spurs["strongest"] = by_window.power_dbfs.quantile(0.1), by_window.power_dbfs.quantile(0.9)

    edges = np.sort(windows).searchsorted((spurs.index - NEIGHBOURHOOD, spurs.index + NEIGHBOURHOOD + 1))
    usual = (edges[1] - edges[0] - by_window.size() + 1) / (2 * NEIGHBOURHOOD)
    by_chance = special.gammainc(spurs.tunings, usual) / SPUR_WINDOW  # Poisson's upper tail, in any window
    spurs = spurs[(spurs.tunings >= FEWEST_TUNINGS) & (by_chance < FALSE_SPURS)].nlargest(MOST_SPURS, "tunings")
    places = spurs.index.to_numpy(float)
    return spurs.groupby(chains(np.zeros(len(spurs), int), places - 1, places + 1)).first()


def spur_of(sightings: pd.DataFrame, spurs: pd.DataFrame) -> Integers:
    """Return the spur that each sighting is, or -1. A burst of traffic over a spur widens it."""
    found, view_hz, power = np.full(len(sightings), -1), sightings.view_hz.to_numpy(), sightings.power.to_numpy()
    low_hz, high_hz = ((sightings[edge] - sightings.tuned_hz).to_numpy() for edge in ("low_hz", "high_hz"))
    narrow = np.flatnonzero(high_hz - low_hz < WIDEST_SPUR * view_hz)
    for number, spur in enumerate(spurs.itertuples()):
        slack_hz = SPUR_WINDOW * spur.view_hz
        near = narrow[(low_hz[narrow] - slack_hz < spur.offset_hz) & (spur.offset_hz < high_hz[narrow] + slack_hz)]
        is_level = (spur.weakest - SPUR_LEVEL_DB < power[near]) & (power[near] < spur.strongest + SPUR_LEVEL_DB)
        found[near[is_level & (view_hz[near] == spur.view_hz)]] = number
    return found


def needs_one_tuning(rows: pd.DataFrame, views: sparse.csr_array, coverage: Coverage) -> Mask:
    """Say which signals came with one tuning so often, and never with the others that saw their frequency."""
    pairs = views.tocoo()
    is_own = coverage.views.tuned_hz.to_numpy()[pairs.col] == rows.tuned_low_hz.to_numpy()[pairs.row]
    own = np.bincount(pairs.row, coverage.visits[pairs.col] * is_own, len(rows))
    seen, looks = np.minimum(rows.looks_seen.to_numpy(), own), rows.looks.to_numpy()
    # C(own, seen) / C(looks, seen)
    log_chance = special.betaln(looks - seen + 1, seen + 1) - special.betaln(own - seen + 1, seen + 1)
    log_chance += np.log((looks + 1) / (own + 1))
    return (rows.tuned_low_hz == rows.tuned_high_hz).to_numpy() & (log_chance < np.log(FALSE_PRODUCT))


def image_sources(rows: pd.DataFrame) -> Floats:
    """Return the centre of the signal that each image mirrors, or NaN for a row that is no image."""
    sources = rows.source_hz.where(rows.is_image).to_numpy(copy=True)
    real = rows[~rows.is_image & rows.spur_hz.isna()].sort_values("power_dbfs", ascending=False)
    low_hz, high_hz, centre_hz, place = (real[name].to_numpy() for name in ("low_hz", "high_hz", "centre_hz", "place"))
    for row in np.flatnonzero(rows.is_image):
        holds = (low_hz <= sources[row]) & (sources[row] <= high_hz) & (place == rows.place.iat[row])
        if holds.any():
            sources[row] = centre_hz[holds.argmax()]
    return sources
