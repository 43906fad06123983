"""Where the receiver looked, for how long, and when."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Floats, Integers, Mask
from ..record import UNKNOWN
from .bands import WIFI_OCCUPIED_HZ
from .matching import chains
from .observations import Observations, Role
from .plan import LEAST_IN_VIEW, LEAST_REACH

SLOTS = 96
LTE_SYNC_HZ = 1.08e6  # the central six resource blocks
EDGE_SHARE = 0.02  # of the view
VIEW = ["place", "tuned_hz", "view_hz", "role", "range_low_hz", "range_high_hz"]


class Clock:
    """Cuts the time of the observations into slots. A look with no date has all the slots to itself."""

    def __init__(self, observations: Observations) -> None:
        self.first, self.last, self.looks = observations.first, observations.last, observations.look_count
        self.is_dated = not observations.undated and self.first < self.last
        self._undated = pd.DataFrame.from_dict(observations.undated, "index", float, ["begin_s", "end_s"])

    def slots(self, looks: pd.DataFrame, start_s: Floats, stop_s: Floats) -> tuple[Floats, Floats]:
        """Return where these times lie. All of a dwell lies at its start, so that no two slots share one."""
        origin = looks.origin.to_numpy()
        first, length = self.first - origin, np.full(len(looks), self.last - self.first)
        if (undated := np.isnan(origin)).any():
            own = self._undated.loc[looks.look.to_numpy()[undated]]
            first[undated], length[undated] = own.begin_s, own.end_s - own.begin_s
        is_long = looks.role.to_numpy() > Role.FOLLOW_UP
        scale = SLOTS / np.maximum(length, 1e-9)
        start, stop = (np.clip((at * is_long - first) * scale, 0, SLOTS - 1e-9) for at in (start_s, stop_s))
        return start, stop


class Timetable:
    """Seconds in rows of slots, twice: by the clock for pictures, and by the order of the looks for statistics.

    The second keeps every slot in use when a survey was resumed after a month.
    """

    def __init__(self, rows: int, clock: Clock) -> None:
        self._clock = clock
        self.by_time, self.by_turn = np.zeros((2, rows, SLOTS))

    def grow(self, rows: int) -> None:
        if more := rows - len(self.by_time):
            self.by_time, self.by_turn = (np.pad(one, ((0, more), (0, 0))) for one in (self.by_time, self.by_turn))

    def add(self, rows: Integers, looks: pd.DataFrame, start_s: Floats, stop_s: Floats) -> None:
        _spread(self.by_time, rows, *self._clock.slots(looks, start_s, stop_s), stop_s - start_s)
        turns = looks.look.to_numpy() * SLOTS // self._clock.looks
        np.add.at(self.by_turn.reshape(-1), rows * SLOTS + turns, stop_s - start_s)


def _spread(table: Floats, rows: Integers, start: Floats, stop: Floats, amounts: Floats) -> None:
    """Add each amount to its row of slots, evenly from its start to its stop."""
    first, counts = start.astype(int), stop.astype(int) - start.astype(int) + 1
    each = np.repeat(np.arange(len(rows)), counts)
    slots = first[each] + _ranks(counts)
    inside = np.minimum(stop[each], slots + 1) - np.maximum(start[each], slots)
    shares = np.divide(inside, (stop - start)[each], out=np.ones(len(each)), where=counts[each] > 1)
    np.add.at(table.reshape(-1), rows[each] * SLOTS + slots, amounts[each] * shares)


def cores(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the band that must be in view for each signal to be seen for what it is."""
    is_cell, is_nr = rows.pci.notna().to_numpy(), (rows.label == "nr_dl").to_numpy()
    most_hz = np.select(
        [rows.label == "lte_dl", rows.label.isin(("wifi", "ble", "nbiot"))], [LTE_SYNC_HZ, WIFI_OCCUPIED_HZ], 0
    )
    # An NR cell's sync block lies somewhere in what all of its records share.
    centre_hz = np.where(is_nr, (rows.inner_low_hz + rows.inner_high_hz) / 2, rows.centre_hz)
    width_hz = np.where(
        is_nr, np.maximum(rows.inner_high_hz - rows.inner_low_hz, 0), np.minimum(rows.width_hz, most_hz)
    )
    # A carrier that fills the view looks like noise, so a wide one is watched just inside an edge.
    is_wide = (rows.label == UNKNOWN) & rows.is_steady & (rows.whole == 0) & (rows.width_hz > rows.view_hz / 2)
    inset_hz = EDGE_SHARE * rows.view_hz
    edge_hz = np.where(rows.runs_lower, rows.high_hz - inset_hz, rows.low_hz + inset_hz)
    centre_hz = np.where(is_wide & ~(rows.runs_lower & rows.runs_higher), edge_hz, centre_hz)
    core = rows[["place", "low_hz", "high_hz"]].reset_index(drop=True)
    return core.assign(centre_hz=centre_hz, width_hz=width_hz, is_cell=is_cell)


def counts_for(core: pd.DataFrame, rows: Integers, looks: pd.DataFrame, each: Integers | slice = slice(None)) -> Mask:
    """Say, pair by pair, whether the look counts toward the row's occupancy.

    A follow-up comes because something was on, so it would overstate all but cells, which may need it for a proof.
    """
    centre_hz, width_hz, is_cell = (core[name].to_numpy()[rows] for name in ("centre_hz", "width_hz", "is_cell"))
    tuned_hz, view_hz, role = (looks[name].to_numpy()[each] for name in ("tuned_hz", "view_hz", "role"))
    reach_hz = np.where(role > Role.FOLLOW_UP, view_hz / 2, np.maximum((view_hz - width_hz) / 2, LEAST_REACH * view_hz))
    is_in_view = (np.abs(centre_hz - tuned_hz) <= reach_hz + 1) & (view_hz >= LEAST_IN_VIEW * width_hz)
    return is_in_view & (is_cell | (role != Role.FOLLOW_UP))


class Coverage:
    """Holds a row for each distinct view, of which a survey has a few per step however long it runs."""

    def __init__(self, observations: Observations) -> None:
        self.clock = Clock(observations)
        numbers: dict[tuple[float, ...], int] = {}
        self.seconds, self.visits = Timetable(0, self.clock), np.zeros(0)
        for looks in observations.looks:
            alike = looks.groupby(VIEW)
            views = np.array([numbers.setdefault(view, len(numbers)) for view in alike.size().index])[alike.ngroup()]
            self.seconds.grow(len(numbers))
            self.seconds.add(views, looks, looks.begin_s.to_numpy(), looks.end_s.to_numpy())
            self.visits = np.pad(self.visits, (0, len(numbers) - len(self.visits)))
            self.visits += np.bincount(views, minlength=len(numbers))
        self.views = pd.DataFrame(list(numbers), columns=VIEW, dtype=float)

    def spans(self) -> Floats:
        """Return the lower and the upper edges of what was observed on the air."""
        views = self.views[self.views.place == 0]
        low = np.maximum(views.tuned_hz - views.view_hz / 2, views.range_low_hz).to_numpy()
        high = np.minimum(views.tuned_hz + views.view_hz / 2, views.range_high_hz).to_numpy()
        spans = pd.DataFrame({"low": low, "high": high})[low < high]
        runs = chains(np.zeros(len(spans), int), spans.low.to_numpy(), spans.high.to_numpy() + 1)
        return spans.groupby(runs).agg({"low": "min", "high": "max"}).to_numpy().T

    def of(self, core: pd.DataFrame) -> sparse.csr_array:
        """Return which views count for which rows."""
        order = np.argsort(core.centre_hz.to_numpy())
        tuned_hz, half_hz = self.views.tuned_hz.to_numpy(), self.views.view_hz.to_numpy() / 2 + 1
        first, last = np.searchsorted(core.centre_hz.to_numpy()[order], (tuned_hz - half_hz, tuned_hz + half_hz))
        views = np.repeat(np.arange(len(first)), last - first)
        rows = order[first[views] + _ranks(last - first)]
        counted = counts_for(core, rows, self.views, views)
        counted &= core.place.to_numpy()[rows] == self.views.place.to_numpy()[views]
        counted &= core.high_hz.to_numpy()[rows] >= self.views.range_low_hz.to_numpy()[views]
        counted &= core.low_hz.to_numpy()[rows] <= self.views.range_high_hz.to_numpy()[views]
        return sparse.csr_array((np.ones(counted.sum()), (rows[counted], views[counted])), (len(core), len(first)))


def _ranks(counts: Integers) -> Integers:
    """Return 0, 1, ... up to each count in turn."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
