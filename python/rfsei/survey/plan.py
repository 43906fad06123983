"""Where a sweep tunes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import SettingError
from ..radios.base import Range
from .bands import WIFI_20_MHZ_CENTRES_HZ, WIFI_OCCUPIED_HZ

OVERLAP_HZ = 8e6  # holds an NR block at 30 kHz, the widest sync signal below 7 GHz
# Each sweep is moved a little, so that what the receiver makes moves and what is on the air does not. The shifts
# repeat, so that a signal which comes with one of them can be told from one that is merely rare.
SHIFTS = (0.07, -0.31, 0.5, -0.47)
SHIFT_SHARE = 1 / 8  # of the view
LEAST_IN_VIEW = 0.8  # of what a proof needs; the rest may lie in the roll-off
LEAST_REACH = 0.03  # of the view
MOST_STEPS = 20_000


@dataclass(frozen=True)
class Step:
    tuned_hz: float
    range_hz: Range  # that it serves


def plan_sweep(ranges: Sequence[Range], view_hz: float, tunable: Range, sweep: int) -> list[Step]:
    """Return one sweep's steps, for a radio that sees `view_hz` at once."""
    shift = SHIFTS[sweep % len(SHIFTS)]
    steps = []
    for low_hz, high_hz in ranges:
        if low_hz < tunable[0] - view_hz / 2 or high_hz > tunable[1] + view_hz / 2:
            raise SettingError(
                f"the radio tunes from {tunable[0] / 1e6:g} to {tunable[1] / 1e6:g} MHz, so it cannot survey "
                f"{low_hz / 1e6:g} to {high_hz / 1e6:g} MHz. Give a range inside that."
            )
        centres = _grid(low_hz, high_hz, view_hz, shift)
        centres += _wifi_centres(low_hz, high_hz, view_hz, shift, centres)
        reachable = {min(max(round(centre, -3), tunable[0]), tunable[1]) for centre in centres}
        steps += [Step(centre, (low_hz, high_hz)) for centre in sorted(reachable)]
    return steps


def merge_ranges(ranges: Sequence[Range]) -> list[Range]:
    """Sort the ranges, and join those that touch."""
    merged: list[Range] = []
    for low_hz, high_hz in sorted(ranges):
        if merged and low_hz <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], high_hz)
        else:
            merged.append((low_hz, high_hz))
    return merged


def _grid(low_hz: float, high_hz: float, view_hz: float, shift: float) -> list[float]:
    step_hz, play_hz = view_hz - min(OVERLAP_HZ, view_hz / 2), SHIFT_SHARE * view_hz
    count = max(math.ceil((high_hz - low_hz + play_hz - view_hz) / step_hz), 0) + 1
    if count > MOST_STEPS:
        raise SettingError(f"a sweep would take {count} steps, but {MOST_STEPS} is the most. Give a higher --rate.")
    return [(low_hz + high_hz) / 2 + (index - (count - 1) / 2) * step_hz + shift * play_hz for index in range(count)]


def _wifi_centres(low_hz: float, high_hz: float, view_hz: float, shift: float, grid: list[float]) -> list[float]:
    """A packet is proved only whole, so add a step for each WiFi channel that the grid cuts."""
    if view_hz < LEAST_IN_VIEW * WIFI_OCCUPIED_HZ:
        return []
    reach_hz = 0.9 * max((view_hz - WIFI_OCCUPIED_HZ) / 2, LEAST_REACH * view_hz)
    added: list[float] = []
    for channel_hz in WIFI_20_MHZ_CENTRES_HZ:
        if low_hz <= channel_hz <= high_hz and all(abs(channel_hz - tuned) > reach_hz for tuned in grid + added):
            added.append(channel_hz + reach_hz * (0.85 + shift / 4))
    return added
