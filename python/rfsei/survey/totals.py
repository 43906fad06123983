"""Statistics of sightings that can be added up batch by batch, and group by group."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..signal import LONGEST_PACKET_S

SUMS = (
    *("records", "whole", "centre", "width", "level", "snr_sum", "density_sum", "airtime_s"),
    *("clipped", "images", "bearings", "east", "north"),
)
HELD_ROWS = 20_000
WIDEST_SPREAD_DEG = 20.0  # past which the mean may point between transmitters
LEAST = ("first", "lowest_hz", "inner_high_hz", "tuned_low_hz", "kind")
MOST = ("last", "highest_hz", "inner_low_hz", "tuned_high_hz", "peak_dbfs", "peak_density", "view_hz", "source_hz")


def totals(sightings: pd.DataFrame, by: Any) -> pd.DataFrame:
    """Only a sighting that the view's edge did not cut says how wide and how strong its signal is.

    Each counts by its length, so the clicks at a burst's ends do not.
    """
    low, high, source = (sightings[name].to_numpy() for name in ("low_hz", "high_hz", "source_hz"))
    whole, bearing = (
        ~sightings.cut.to_numpy() * sightings.duration_s.to_numpy(),
        np.radians(sightings.azimuth.to_numpy()),
    )
    start, tuned = (sightings.origin + sightings.start_s).to_numpy(), sightings.tuned_hz.to_numpy()
    power, density, duration = (sightings[name].to_numpy(float) for name in ("power", "density", "duration_s"))
    sums = (1.0, whole, whole * (low + high) / 2, whole * (high - low), whole * power, sightings.snr, density, duration)
    more = (sightings.clipped, ~np.isnan(source), ~np.isnan(bearing), np.sin(bearing), np.cos(bearing))
    least = (start, low, high, tuned, sightings.kind)
    most = (start + duration, high, low, tuned, power, density, sightings.view_hz, source)
    values = np.empty((len(SUMS + LEAST + MOST), len(sightings)))
    for row, column in zip(values, (*sums, *more, *least, *most), strict=True):
        row[:] = column
    return merged(pd.DataFrame(values.T, columns=SUMS + LEAST + MOST, copy=False), np.asarray(by))


def merged(parts: pd.DataFrame, by: Any) -> pd.DataFrame:
    groups = parts.groupby(by)
    return pd.concat([groups[list(SUMS)].sum(), groups[list(LEAST)].min(), groups[list(MOST)].max()], axis=1)


def no_totals() -> pd.DataFrame:
    return pd.DataFrame(columns=SUMS + LEAST + MOST, index=pd.Index([], int), dtype=float)


def added(parts: Iterable[pd.DataFrame], most_rows: float = np.inf) -> pd.DataFrame:
    """Add up the batches' totals. Stop soon after there are over `most_rows`."""
    held = [no_totals()]
    for part in parts:
        held.append(part)
        if sum(map(len, held)) > max(2 * len(held[0]), HELD_ROWS):
            held = [_summed(held)]
            if len(held[0]) > most_rows:
                break
    return _summed(held)


def _summed(parts: list[pd.DataFrame]) -> pd.DataFrame:
    together = pd.concat(parts)
    return merged(together, together.index)


def described(total: pd.DataFrame) -> pd.DataFrame:
    """Add each row's band, level and bearing. A signal that was never seen whole spans all of its pieces.

    It `runs_lower` or `runs_higher` if its edge on that side was never in view.
    """
    whole = total.whole.where(total.whole > 0)
    centre_hz = (total.centre / whole).fillna((total.lowest_hz + total.highest_hz) / 2)
    width_hz = (total.width / whole).fillna(total.highest_hz - total.lowest_hz)
    density = total.density_sum / total.records
    power_dbfs = (total.level / whole).fillna(density + 10 * np.log10(width_hz))
    agreement = (np.hypot(total.east, total.north) / total.bearings).clip(1e-9, 1)
    spread_deg = np.degrees(np.sqrt(2 * np.log(1 / agreement)))  # the circular standard deviation
    return total.assign(
        centre_hz=centre_hz,
        width_hz=width_hz,
        low_hz=centre_hz - width_hz / 2,
        high_hz=centre_hz + width_hz / 2,
        density=density,
        power_dbfs=power_dbfs,
        peak_dbfs=np.maximum(total.peak_dbfs, power_dbfs),
        snr_db=total.snr_sum / total.records,
        azimuth_deg=np.degrees(np.arctan2(total.east, total.north)).where(spread_deg < WIDEST_SPREAD_DEG),
        azimuth_spread_deg=spread_deg,
        is_steady=total.airtime_s >= LONGEST_PACKET_S * total.records,
        runs_lower=(total.whole == 0) & (total.lowest_hz < total.tuned_low_hz - total.view_hz / 2 + 1),
        runs_higher=(total.whole == 0) & (total.highest_hz > total.tuned_high_hz + total.view_hz / 2 - 1),
        is_image=total.images >= total.records / 2,
    )
