"""From any number of sightings to the signals that they are of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, Mask
from ..dsp.levels import to_db
from ..record import UNKNOWN
from ..signal import CELL_HEADROOM, LONGEST_PACKET_S
from .artefacts import find_spurs, spur_of
from .bands import UPLINKS
from .coverage import cores, counts_for
from .matching import SAME_DENSITY_DB, bridge, match_named, match_unknown
from .observations import Observations, Role
from .sightings import WITHIN, overlap
from .spool import Spool
from .totals import added, described, merged, no_totals, totals

MOST_KEYS = 50_000
BINS_PER_WIDTH = 4
FINEST_HZ = 256.0
COARSENING = 4.0
NARROWEST_PIECE_HZ = 1e6  # of an NR carrier
MOST_ROUNDS = 4
GUARD_SHARE = 1 / 9  # of a signal's width, on each side
SKIRT_DB = 6.0


@dataclass(frozen=True)
class Groups:
    """Signals, and the sightings that belong to each."""

    rows: pd.DataFrame
    sightings: Spool
    numbers: pd.Series  # of the row, by key
    finest_hz: float  # signals closer than this are not told apart

    def batches(self) -> Iterator[tuple[pd.DataFrame, Integers]]:
        for batch in self.sightings:
            yield batch, self.numbers.to_numpy()[self.numbers.index.get_indexer(_keys(batch, self.finest_hz))]


def group(observations: Observations, spans_hz: Floats) -> tuple[Groups, Groups, pd.DataFrame]:
    """Return the named signals, the unknown ones, and the totals of the receiver's spurs.

    What is learnt of spurs and of NR carriers' widths explains more sightings, so the unknown ones are sifted again.
    """
    kinds = observations.kinds
    named = _group(observations.named, kinds, lambda keys, _: match_named(keys))
    is_spread = named.rows.label.isin(UPLINKS)  # each packet fills another part of the channel
    for edge, extreme in (("low_hz", "lowest_hz"), ("high_hz", "highest_hz")):
        named.rows[edge] = named.rows[edge].mask(is_spread, named.rows[extreme])
    kinds = kinds.assign(label=UNKNOWN, proof=None, pci=None)
    unknown = _group(_without_pieces(observations.unknown, named.rows), kinds, match_unknown)
    spurs, spur_totals = find_spurs(unknown.rows), no_totals()
    if len(spurs):
        rest, spur_totals = _without_spurs(unknown.sightings, spurs)
        unknown = _group(rest, kinds, match_unknown, unknown.finest_hz)
    for _ in range(MOST_ROUNDS):
        unknown = _bridged(unknown, kinds, spans_hz)
        if not _widen_nr(named.rows, unknown.rows):
            break
        rest = _without_pieces(unknown.sightings, named.rows[named.rows.label == "nr_dl"])
        unknown = _group(rest, kinds, match_unknown, unknown.finest_hz)
    named.rows["centre_hz"] = (named.rows.low_hz + named.rows.high_hz) / 2
    named.rows["width_hz"] = named.rows.high_hz - named.rows.low_hz
    return named, unknown, spur_totals.assign(spur_hz=spurs.offset_hz.to_numpy()[spur_totals.index])


def _group(
    sightings: Spool,
    kinds: pd.DataFrame,
    match: Callable[[pd.DataFrame, float], Integers],
    finest_hz: float = FINEST_HZ,
) -> Groups:
    """Sightings that are nearly the same share a key. Keys are coarsened until they fit in memory, then matched."""
    most = MOST_KEYS + 8 * len(kinds)
    while len(keys := added((totals(one, _keys(one, finest_hz)) for one in sightings), most)) > most:
        finest_hz *= COARSENING
    numbers = match(_with_kinds(keys, kinds), finest_hz)
    return Groups(_with_kinds(merged(keys, numbers), kinds), sightings, pd.Series(numbers, keys.index), finest_hz)


def _bridged(unknown: Groups, kinds: pd.DataFrame, spans_hz: Floats) -> Groups:
    numbers = bridge(unknown.rows, spans_hz)
    if (numbers == unknown.rows.index).all():
        return unknown
    rows = _with_kinds(merged(unknown.rows, numbers), kinds)
    return replace(unknown, rows=rows, numbers=pd.Series(numbers[unknown.numbers], unknown.numbers.index))


def _keys(sightings: pd.DataFrame, finest_hz: float) -> Integers:
    low_hz, high_hz = sightings.low_hz.to_numpy(), sightings.high_hz.to_numpy()
    octave = np.log2(np.maximum(high_hz - low_hz, finest_hz)).astype(np.int64)
    bins = np.rint((low_hz + high_hz) / 2 / np.maximum(2.0**octave / BINS_PER_WIDTH, finest_hz)).astype(np.int64)
    flags = 2 * sightings.cut.to_numpy() + sightings.source_hz.notna().to_numpy()
    return (((sightings.kind.to_numpy(np.int64) << 6 | octave) << 2 | flags) << 36) + bins


def _with_kinds(total: pd.DataFrame, kinds: pd.DataFrame) -> pd.DataFrame:
    words = kinds[["place", "label", "proof", "pci", "width_mhz"]].iloc[total.kind.to_numpy(int)].set_axis(total.index)
    return described(total).join(words.astype({"place": int}))


def _without_spurs(sightings: Spool, spurs: pd.DataFrame) -> tuple[Spool, pd.DataFrame]:
    rest = Spool()

    def spur_totals() -> Iterator[pd.DataFrame]:
        for batch in sightings:
            spur = spur_of(batch, spurs)
            rest.add(batch[spur < 0])
            yield totals(batch[spur >= 0], spur[spur >= 0])

    return rest, added(spur_totals())


def _without_pieces(sightings: Spool, named: pd.DataFrame) -> Spool:
    rest, named = Spool(), named[named.place == 0].reset_index(drop=True)
    core = cores(named)
    for batch in sightings:
        rest.add(batch[~_are_pieces(batch, named, core)])
    return rest


def _are_pieces(unknown: pd.DataFrame, named: pd.DataFrame, core: pd.DataFrame) -> Mask:
    """Say which sightings are a proved signal's own energy, in a dwell that had no fair chance to prove it.

    A cell needs its sync signals in view. A packet must be cut by neither the view nor the dwell, and one that is
    just out of view still shows its skirt.
    """
    low_hz, high_hz, density, time = (unknown[name].to_numpy() for name in ("low_hz", "high_hz", "density", "origin"))
    is_cut = ((unknown.cut & (unknown.duration_s < LONGEST_PACKET_S)) | unknown.at_end).to_numpy()
    order = np.flatnonzero(unknown.role <= Role.FOLLOW_UP)
    order = order[np.argsort((low_hz + high_hz)[order])]
    centres_hz = (low_hz + high_hz)[order] / 2
    pieces = np.zeros(len(unknown), bool)
    for row in named.itertuples() if len(order) else ():
        width_hz = row.high_hz - row.low_hz
        near = order[slice(*centres_hz.searchsorted((row.low_hz - width_hz, row.high_hz + width_hz)))]
        near = near[~pieces[near] & (density[near] < row.peak_density + to_db(CELL_HEADROOM))]
        guard_hz = GUARD_SHARE * width_hz
        is_inside = overlap(low_hz[near], high_hz[near], row.low_hz - guard_hz, row.high_hz + guard_hz) > WITHIN
        if pd.isna(row.pci):
            pieces[near] = is_cut[near] & (is_inside | (density[near] < row.peak_density - SKIRT_DB))
        elif len(near := near[is_inside]):
            was_on = (row.first <= time[near]) & (time[near] <= row.last)
            pieces[near] = was_on | ~counts_for(core, np.full(len(near), row.Index), unknown, near)
    return pieces


def _widen_nr(named: pd.DataFrame, unknown: pd.DataFrame) -> bool:
    """An NR cell does not broadcast its width, so it takes the wide pieces that continue it in other steps."""
    pieces = unknown[(unknown.whole == 0) & ~unknown.is_image & (unknown.width_hz > NARROWEST_PIECE_HZ)]
    widened = False
    for cell in named[(named.label == "nr_dl") & (named.place == 0)].itertuples():
        is_level = (pieces.density - cell.density).abs() < 2 * SAME_DENSITY_DB
        own = pieces[is_level & (pieces.low_hz < cell.high_hz) & (pieces.high_hz > cell.low_hz)]
        band = min([cell.low_hz, *own.low_hz]), max([cell.high_hz, *own.high_hz])
        named.loc[cell.Index, ["low_hz", "high_hz", "power_dbfs"]] = *band, cell.density + to_db(band[1] - band[0])
        widened |= band != (cell.low_hz, cell.high_hz)
    return widened
