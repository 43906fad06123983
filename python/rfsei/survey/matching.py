"""Which sightings are of one signal."""

from itertools import pairwise

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, Mask
from .sightings import WITHIN, overlap

CHANNEL_GRIP_HZ = 0.7e6  # under the spacing of BLE's channels, and over any error of a tuner and a transmitter
WIDTH_RATIO = 3.0
SAME_BIN_SHARE = 1 / 512  # of the view; the widths of narrower signals say more of the detector than of them
SAME_DENSITY_DB = 6.0
SAME_PERIOD = 0.03
WIDEST_CARRIER_HZ = 100e6  # NR's, below 7 GHz


def chains(identity: Integers, low: Floats, high: Floats) -> Integers:
    """Number the runs of overlapping intervals that share an identity."""
    order = np.lexsort((low, identity))
    reached = pd.Series(high[order]).groupby(identity[order]).cummax().to_numpy()
    starts = np.ones(len(order), bool)
    starts[1:] = (np.diff(identity[order]) != 0) | (low[order][1:] >= reached[:-1])
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(starts) - 1
    return numbers


def match_named(named: pd.DataFrame) -> Integers:
    """Number the cells and channels. One cell ID on two carriers is two cells, and two on one carrier are too."""
    is_channel = named.label.isin(("wifi", "ble")) & named.proof.notna()
    is_placed = named.pci.notna() & (named.label != "nr_dl")  # the others are wherever their energy was seen
    grip_hz = np.where(is_channel, CHANNEL_GRIP_HZ, named.width_hz * np.where(is_placed, 0.5, 0.95))
    identity = named.assign(width_mhz=named.width_mhz.astype(float).fillna(20), pci=named.pci.astype(float))
    numbers = identity.groupby(["place", "label", "pci", "width_mhz"], dropna=False).ngroup().to_numpy()
    return chains(numbers, named.centre_hz.to_numpy() - grip_hz / 2, named.centre_hz.to_numpy() + grip_hz / 2)


class Bands:
    """Finds the rows that resemble one signal, without a pass over all of them."""

    def __init__(self, rows: pd.DataFrame, slack_hz: float = 0.0) -> None:
        self.centre, self.place = rows.centre_hz.to_numpy(), rows.place.to_numpy()
        self.width = np.maximum(
            rows.width_hz.to_numpy(), np.maximum(SAME_BIN_SHARE * rows.view_hz.to_numpy(), slack_hz)
        )
        self._order = np.argsort(self.centre)
        self._sorted = self.centre[self._order]

    def near(self, place: int, centre_hz: float, reach_hz: float) -> Integers:
        first, last = self._sorted.searchsorted((centre_hz - reach_hz, centre_hz + reach_hz))
        rows = self._order[first:last]
        return rows[self.place[rows] == place]

    def like(self, place: int, centre_hz: float, width_hz: float) -> Integers:
        rows = self.near(place, centre_hz, WIDTH_RATIO * width_hz / 2)
        wider, narrower = np.maximum(self.width[rows], width_hz), np.minimum(self.width[rows], width_hz)
        return rows[(wider <= WIDTH_RATIO * narrower) & (np.abs(self.centre[rows] - centre_hz) <= wider / 2)]


def match_unknown(unknown: pd.DataFrame, slack_hz: float) -> Integers:
    """Number the unknown signals. The most often seen takes those like it, and the pieces of it; and so on.

    Pieces that are left are joined where they overlap, which makes one carrier of what several steps saw.
    """
    bands, numbers = Bands(unknown, slack_hz), np.full(len(unknown), -1)
    low, high, density = (unknown[name].to_numpy() for name in ("low_hz", "high_hz", "density"))
    is_image, is_cut = unknown.is_image.to_numpy(), unknown.whole.to_numpy() == 0

    def is_level(rows: Integers, leader: int) -> Mask:
        return np.abs(density[rows] - density[leader]) < SAME_DENSITY_DB

    for leader in np.lexsort((-unknown.airtime_s.to_numpy(), -unknown.records.to_numpy())).tolist():
        if numbers[leader] < 0 and not is_cut[leader]:
            place, centre_hz, width_hz = bands.place[leader], bands.centre[leader], bands.width[leader]
            like = bands.like(place, centre_hz, width_hz)
            like = like[~is_cut[like] & ((is_image[like] == is_image[leader]) | is_level(like, leader))]
            near = bands.near(place, centre_hz, width_hz / 2)
            pieces = near[is_cut[near]]
            if len(pieces):
                inside = overlap(low[pieces], high[pieces], centre_hz - width_hz / 2, centre_hz + width_hz / 2) > WITHIN
                like = np.append(like, pieces[inside & is_level(pieces, leader)])
            numbers[like[numbers[like] < 0]] = leader
            numbers[leader] = leader

    left = numbers < 0
    levels = chains(
        chains(is_image[left].astype(int), low[left], high[left]),
        density[left] - SAME_DENSITY_DB / 2,
        density[left] + SAME_DENSITY_DB / 2,
    )
    numbers[left] = len(unknown) + chains(levels, low[left], high[left])
    return np.unique(numbers, return_inverse=True)[1]


def bridge(unknown: pd.DataFrame, spans_hz: Floats) -> Integers:
    """Number the signals anew, so that the two edges of a wide carrier are one.

    Steps that the carrier fills take it for noise. So one that runs on out of view upward is joined to the next that
    comes into view from below, if it is as dense and all that lies between them was observed.
    """
    cut = unknown[unknown.is_steady & ~unknown.is_image & (unknown.runs_lower | unknown.runs_higher)]
    numbers = np.arange(len(unknown))
    for lower, upper in pairwise(cut.sort_values("low_hz").itertuples()):
        is_observed = ((spans_hz[0] <= lower.high_hz) & (upper.low_hz <= spans_hz[1])).any()
        is_near = 0 <= upper.low_hz - lower.high_hz < WIDEST_CARRIER_HZ
        is_level = abs(lower.density - upper.density) < SAME_DENSITY_DB
        if lower.runs_higher and upper.runs_lower and is_observed and is_near and is_level:
            numbers[upper.Index] = numbers[lower.Index]
    return np.unique(numbers, return_inverse=True)[1]
