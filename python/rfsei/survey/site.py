"""Everything that the logs say about a site, as one row for each signal."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..files import PathLike
from ..record import UNKNOWN
from .artefacts import image_sources, needs_one_tuning
from .coverage import Coverage, Timetable, cores, counts_for
from .grouping import Groups, group
from .matching import SAME_PERIOD, chains
from .observations import Role
from .occupancy import airtimes, interval, shares
from .periods import find_periods, train_periods
from .reading import Logs, read_logs
from .totals import added, described, merged, no_totals, totals
from .wording import evidence_of

SAME_CARRIER_HZ = 50e3
IDENTITY = ["place", "label", "proof", "pci", "width_mhz"]


@dataclass(frozen=True, eq=False)
class Site:
    logs: Logs
    coverage: Coverage
    signals: pd.DataFrame  # in order of frequency; its index is the row of `on_s` and `observed_s`
    artefacts: pd.DataFrame  # that the receiver is likely to have made
    on_s: Floats  # by signal and slot
    observed_s: Floats
    pieces: int  # unknown records that are parts of proved signals
    finest_hz: float


def read_site(paths: Iterable[PathLike]) -> Site:
    """The logs are parsed once. Their numbers are kept on disk and gone over a few times."""
    logs = read_logs(paths)
    coverage = Coverage(logs.observations)
    named, unknown, spurs = group(logs.observations, coverage.spans())
    by_period = _ByPeriod(unknown, len(named.rows))
    rows = pd.concat([named.rows, by_period.rows], ignore_index=True).assign(spur_hz=np.nan)
    tally = _Tally(rows, coverage)
    for batches in (named.batches(), by_period.batches()):
        for sightings, numbers in batches:
            tally.add(sightings, numbers)

    views = coverage.of(tally.core)
    on_s, observed_s, looks = tally.on.by_time, views @ coverage.seconds.by_time, views @ coverage.visits
    low, high = interval(tally.on.by_turn, views @ coverage.seconds.by_turn, looks, tally.events)
    roles = coverage.views.role.to_numpy()
    is_sampled = views @ (roles <= Role.FOLLOW_UP) > 0  # of an unbroken look, the share is simply what it was
    rows = rows.assign(
        looks=looks,
        looks_seen=np.minimum(tally.looks_seen, looks),
        observed_s=observed_s.sum(1),
        occupancy=shares(on_s.sum(1), observed_s.sum(1)),
        occupancy_low=np.where(is_sampled, low, np.nan),
        occupancy_high=np.where(is_sampled, high, np.nan),
        is_sampled=is_sampled,
        is_estimate=views @ (roles == Role.STREAM) > 0,
    ).join(evidence_of(tally.kinds, logs.observations.kinds, rows.label))
    rows["mirrors_hz"] = image_sources(rows)
    is_made = rows.is_image | ((rows.label == UNKNOWN) & needs_one_tuning(rows, views, coverage))
    pieces = sum(map(len, logs.observations.unknown)) - int(unknown.rows.records.sum() + spurs.records.sum())
    signals = _in_order(rows[~is_made])
    return Site(logs, coverage, signals, _artefacts(rows[is_made], spurs), on_s, observed_s, pieces, unknown.finest_hz)


class _ByPeriod:
    """Splits the unknown groups in which bursts repeat at several periods. The rest go with the commonest."""

    def __init__(self, unknown: Groups, first_row: int) -> None:
        self._unknown, self._first_row = unknown, first_row
        periods = find_periods(unknown.batches(), unknown.rows.records.to_numpy())
        is_further = periods.group.duplicated()
        self._further = periods[is_further]
        self.rows = unknown.rows.assign(period_s=periods[~is_further].set_index("group").period_s)
        if is_further.any():
            whole = pd.concat(
                [self.rows, self.rows.loc[self._further.group].assign(period_s=self._further.period_s.to_numpy())],
                ignore_index=True,
            )
            split = added(totals(sightings, numbers - first_row) for sightings, numbers in self.batches())
            self.rows = described(split).join(whole[[*IDENTITY, "period_s"]])

    def batches(self) -> Iterator[tuple[pd.DataFrame, Integers]]:
        for sightings, groups in self._unknown.batches():
            numbers = groups.copy()
            split = np.flatnonzero(np.isin(groups, self._further.group))
            periods = train_periods(sightings.iloc[split], groups[split]) if len(split) else np.zeros(0)
            for number, further in enumerate(self._further.itertuples(), len(self._unknown.rows)):
                is_its = (groups[split] == further.group) & (np.abs(periods / further.period_s - 1) < SAME_PERIOD)
                numbers[split[is_its]] = number
            yield sightings, numbers + self._first_row


class _Tally:
    def __init__(self, rows: pd.DataFrame, coverage: Coverage) -> None:
        self.core, self.on = cores(rows), Timetable(len(rows), coverage.clock)
        self.events, self.looks_seen = np.zeros(len(rows)), np.zeros(len(rows))
        self.kinds = pd.DataFrame({"row": [], "kind": [], "records": []}, dtype=int)

    def add(self, sightings: pd.DataFrame, rows: Integers) -> None:
        kinds = pd.DataFrame({"row": rows, "kind": sightings.kind, "records": 1})
        self.kinds = pd.concat([self.kinds, kinds]).groupby(["row", "kind"], as_index=False).sum()
        counted = counts_for(self.core, rows, sightings)
        sightings, rows = sightings.loc[counted, ["look", "role", "origin", "start_s", "duration_s"]], rows[counted]
        start_s, stop_s, firsts = airtimes(sightings, rows)
        self.on.add(rows, sightings, start_s, stop_s)
        self.events += np.bincount(rows, minlength=len(self.events))
        self.looks_seen += np.bincount(rows[firsts], minlength=len(self.events))


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """Sort by frequency, and the cells of one carrier by level."""
    centre_hz, grip_hz = rows.centre_hz.to_numpy(), np.where(rows.pci.isna(), 0, SAME_CARRIER_HZ / 2)
    rows = rows.assign(carrier=chains(rows.place.to_numpy(), centre_hz - grip_hz, centre_hz + grip_hz))
    return rows.sort_values(["carrier", "power_dbfs"], ascending=[True, False])


def _artefacts(made: pd.DataFrame, spurs: pd.DataFrame) -> pd.DataFrame:
    """All the images of one signal are one row, wherever the tuning put them."""
    images = made[made.is_image]
    sources = images.groupby(["place", "mirrors_hz"])
    together = described(merged(images, sources.ngroup()) if len(images) else no_totals())
    together = together.assign(**sources.recordings.first().reset_index())
    rows = pd.concat([described(spurs).assign(place=0), together, made[~made.is_image]], ignore_index=True)
    return rows[[*together, "spur_hz"]].assign(label=UNKNOWN).sort_values("records", ascending=False)
