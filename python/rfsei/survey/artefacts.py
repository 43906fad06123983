"""Unknown signals that the receiver is likely to have made."""

import numpy as np
import pandas as pd
from scipy import sparse, special

from ..arrays import Floats, Integers, Mask
from .coverage import Coverage
from .matching import chains

WIDEST_SPUR = 0.03  # of the view
SPUR_WINDOW = 1 / 2048
FEWEST_TUNINGS = 3
SPUR_LEVEL_DB = 6.0
FALSE_SPURS = 0.01  # the chance that signals on the air line up as one, anywhere in the view
FALSE_PRODUCT = 1e-3  # the chance that a signal on the air shows with one tuning only
MOST_SPURS = 64


def find_spurs(groups: pd.DataFrame) -> pd.DataFrame:
    """Return the offsets from the tuned frequency at which more narrow signals were found than chance would put."""
    fixed = groups[(groups.tuned_low_hz == groups.tuned_high_hz) & (groups.width_hz < WIDEST_SPUR * groups.view_hz)]
    fixed = fixed[(fixed.place == 0) & (fixed.whole > 0)].assign(
        offset_hz=lambda rows: rows.centre_hz - rows.tuned_low_hz
    )
    window = np.round(fixed.offset_hz / (SPUR_WINDOW * fixed.view_hz))
    views = fixed.groupby("view_hz").view_hz.transform("size")
    spurs = (
        fixed.assign(expected=views * SPUR_WINDOW)
        .groupby([fixed.view_hz.to_numpy(), window.to_numpy()])
        .agg(
            tunings=("tuned_low_hz", "nunique"),
            expected=("expected", "first"),
            view_hz=("view_hz", "first"),
            offset_hz=("offset_hz", "median"),
            weakest=("power_dbfs", lambda levels: np.quantile(levels, 0.1)),
            strongest=("power_dbfs", lambda levels: np.quantile(levels, 0.9)),
        )
    )
    by_chance = special.gammainc(spurs.tunings.astype(float), spurs.expected.astype(float)) / SPUR_WINDOW
    spurs = spurs[(spurs.tunings >= FEWEST_TUNINGS) & (by_chance < FALSE_SPURS)]
    spurs = spurs.sort_values("tunings", ascending=False).head(MOST_SPURS)
    offset_hz, reach_hz = spurs.offset_hz.to_numpy(float), SPUR_WINDOW * spurs.view_hz.to_numpy(float)
    return spurs.groupby(chains(spurs.view_hz.to_numpy(int), offset_hz - reach_hz, offset_hz + reach_hz)).first()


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
