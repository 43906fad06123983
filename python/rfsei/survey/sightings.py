"""Put records at their radio frequencies, and mark what one look alone can tell about them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..signal import LONGEST_PACKET_S

IMAGE_POWER_DB, IMAGE_DENSITY_DB = 15.0, 12.0  # the least by which an image is below its source
WITHIN = 0.7  # of its band and of its time, for one signal to lie within another
LEAST_DURATION = 0.25  # of a steady source's
LEAST_WIDTH = 0.009  # of its source's; one of a cell's resource blocks
BLIP = 32  # seconds times hertz, under which a record's width and power say more of the noise than of it
NEIGHBOURS = 3  # on each side in time, among which a burst's source is sought
STRONGEST = 12  # long signals of each look, which are tried as the source of all others
EDGE_S = 1e-4
SINGLE = ("power", "snr", "azimuth", "density")


class Traits(NamedTuple):
    is_unknown: bool
    is_cell: bool
    may_be_image: bool
    is_partial: bool  # its record spans only as much of it as was seen


def place_sightings(
    records: pd.DataFrame, looks: pd.DataFrame, traits: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the named records and the others, without those outside the view, where the radio's filter aliases."""
    each = records.look.to_numpy() - looks.index.start
    look = {name: column.to_numpy()[each] for name, column in looks.items()}
    offset, width = records.offset_hz.to_numpy(), records.width_hz.to_numpy()
    start = records.sample_start.to_numpy() / look["sample_rate"]
    stop, tuned, edge = start + records.duration_s.to_numpy(), look["tuned_hz"], look["view_hz"] / 2
    records = records.assign(start_s=start, density=records.power - 10 * np.log10(width))
    source = _image_sources(records, traits)
    is_unknown, is_partial = traits.is_unknown.to_numpy() | ~np.isnan(source), traits.is_partial.to_numpy()

    is_dwell = np.isfinite(look["range_low_hz"])
    margin = np.where(is_dwell & (is_unknown | is_partial), edge, np.inf)
    low, high = np.maximum(offset - width / 2, -margin), np.minimum(offset + width / 2, margin)
    kept = np.where(is_unknown, low < high, np.abs(offset) <= edge) | ~is_dwell
    kept &= (
        (np.abs(offset) <= look["sample_rate"])
        & (tuned + high > look["range_low_hz"])
        & (tuned + low < look["range_high_hz"])
    )
    placed = records.drop(columns=["offset_hz", "width_hz", "sample_start"]).assign(
        role=look["role"].astype(np.int8),
        origin=look["origin"],
        tuned_hz=tuned,
        view_hz=look["view_hz"],
        low_hz=tuned + low,
        high_hz=tuned + high,
        source_hz=tuned + source,
        cut=(high - low < 0.999 * width) | (is_partial & ~is_unknown),
        at_end=is_dwell & (stop - start < LONGEST_PACKET_S) & ((start < EDGE_S) | (stop > look["end_s"] - EDGE_S)),
    )
    placed = placed.astype({"kind": np.int32, "clipped": bool, **dict.fromkeys(SINGLE, np.float32)})
    return placed[kept & ~is_unknown], placed[kept & is_unknown]


def overlap(low: Floats, high: Floats, other_low: Floats | float, other_high: Floats | float) -> Floats:
    """Return the share of the first intervals that lies in the others."""
    return (np.minimum(high, other_high) - np.maximum(low, other_low)) / (high - low)


def _image_sources(records: pd.DataFrame, traits: pd.DataFrame) -> Floats:
    """Return the offset of the far stronger signal that each record mirrors, or NaN."""
    look, start, duration, offset, width, power, density = (
        records[name].to_numpy()
        for name in ("look", "start_s", "duration_s", "offset_hz", "width_hz", "power", "density")
    )
    is_unknown, is_cell, may_be_image, _ = traits.to_numpy().T
    sources = np.full(len(records), np.nan)

    def try_pairs(weak: Integers, strong: Integers) -> None:
        possible = (look[weak] == look[strong]) & (density[strong] - density[weak] >= IMAGE_DENSITY_DB)
        weak, strong = weak[possible], strong[possible]
        mirrored, half = -offset[weak], width[weak] / 2
        band = overlap(
            mirrored - half, mirrored + half, *(offset[strong] + side * width[strong] for side in (-0.6, 0.6))
        )
        time = overlap(start[weak], start[weak] + duration[weak], start[strong], start[strong] + duration[strong])
        is_blip = (duration[weak] * width[weak] < BLIP) & (np.abs(mirrored - offset[strong]) < half)
        is_image = (time > WITHIN) & (is_blip | ((band > WITHIN) & (power[strong] - power[weak] >= IMAGE_POWER_DB)))
        is_image &= is_unknown[weak] | (np.abs(start[weak] - start[strong]) < EDGE_S)
        is_image &= width[weak] >= LEAST_WIDTH * width[strong]
        is_steady = (duration[strong] >= LONGEST_PACKET_S) & ~is_cell[strong]  # a cell's load comes and goes
        is_image &= ~is_steady | (duration[weak] > LEAST_DURATION * duration[strong])
        sources[weak[is_image]] = offset[strong[is_image]]

    in_time = np.lexsort((start, look))
    places = np.flatnonzero(may_be_image[in_time])
    for step in (*range(-NEIGHBOURS, 0), *range(1, NEIGHBOURS + 1)):
        try_pairs(in_time[places], in_time[np.clip(places + step, 0, len(look) - 1)])
    long = np.flatnonzero(duration >= LONGEST_PACKET_S)
    long = long[np.lexsort((-power[long], look[long]))]
    weak = in_time[places]
    first, last = np.searchsorted(look[long], (look[weak], look[weak] + 1))
    for rank in reversed(range(STRONGEST)):
        has = first + rank < last
        try_pairs(weak[has], long[first[has] + rank])
    return sources
