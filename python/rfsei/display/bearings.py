"""A dial of where each record came from, as seen from above the array."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.projections.polar import PolarAxes

from ..record import Record

LOWEST_SNR_DB = -10


def draw_bearings(axes: Axes, records: Sequence[Record], colours: dict[str, str]) -> None:
    dial = cast(PolarAxes, axes)
    placed = [record for record in records if record.azimuth_deg is not None]
    angles = np.radians([record.azimuth_deg or 0.0 for record in placed])
    snrs_db = [max(record.snr_db, LOWEST_SNR_DB) for record in placed]
    shades = [colours[record.label] for record in placed]
    dial.set_theta_zero_location("N")
    dial.set_theta_direction(-1)
    dial.vlines(angles, LOWEST_SNR_DB, snrs_db, shades, linewidth=1)
    dial.scatter(angles, snrs_db, c=shades, edgecolors="black", linewidths=0.5, zorder=3)
    reach_deg = 90 if np.all(np.abs(angles) <= np.pi / 2) else 180
    dial.set_thetalim(np.radians(-reach_deg), np.radians(reach_deg))
    ticks = range(-90, 91, 30) if reach_deg == 90 else range(-150, 181, 30)
    dial.set_thetagrids(ticks, [f"{tick:+d}°" if tick else "boresight" for tick in ticks])
    dial.set_ylim(LOWEST_SNR_DB, max(snrs_db, default=0) + 5)
    dial.set_yticks(range(0, round(max(snrs_db, default=0)) + 5, 10))
    lines = ["Azimuth, and SNR in dB"]
    if not all(record.calibrated for record in placed):
        lines.append("Not calibrated: right only if\nthe channels are in phase")
    if len(placed) < len(records):
        lines.append(f"{len(records) - len(placed)} of {len(records)} records have no bearing")
    dial.set_title("\n".join(lines), size=10)
