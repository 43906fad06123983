"""A busy band: each class has a lane of its own, which holds one steady signal or a run of packets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import SettingError, require_range
from ..standards import PACKAGES
from .classes import draw, is_cell
from .placing import Placed, draw_where, render
from .truth import Simulated, Truth

RATES = (1e6, 250e6)
DURATIONS_S = (0.01, 2.0)
MOST_SAMPLES = 1 << 25  # the scene is made in memory
USABLE_SHARE = 0.9  # of the rate
GUARD_SHARE, GUARD_HZ = 0.2, 0.3e6  # of a lane's signal, and besides that
CANDIDATES, CANDIDATE_S = 32, 1e-3
PACKET_S = 2e-3
PAUSES_S = (2e-3, 8e-3)


@dataclass(frozen=True)
class _Lane:
    name: str
    seed: int  # draws a transmission of this width, whatever its duration
    bandwidth_hz: float

    @property
    def room_hz(self) -> float:
        return self.bandwidth_hz * (1 + GUARD_SHARE) + GUARD_HZ


def scene(names: Sequence[str], rate: float, duration_s: float, snrs_db: tuple[float, float], seed: int) -> Simulated:
    """Classes that do not fit in the band are left out, the widest first."""
    check_size(rate, duration_s)
    rng = np.random.default_rng(seed)
    placed = side_by_side(rng, names, rate, duration_s, snrs_db)
    samples = render(rng, placed, rate, duration_s)
    return Simulated(samples, rate, [truth_of(signal, rate, len(samples)) for signal in placed])


def check_size(rate: float, duration_s: float, channels: int = 1) -> None:
    require_range("the rate", rate, *RATES)
    longest_s = min(DURATIONS_S[1], MOST_SAMPLES / rate / channels)
    require_range("the duration in seconds", duration_s, DURATIONS_S[0], longest_s)


def side_by_side(
    rng: np.random.Generator, names: Sequence[str], rate: float, duration_s: float, snrs_db: tuple[float, float]
) -> list[Placed]:
    lanes = _choose_lanes(rng, names, USABLE_SHARE * rate)
    if not lanes:
        raise SettingError(f"none of {', '.join(names)} fits in {rate / 1e6:g} MS/s. Give a higher --rate.")
    gap_hz = (USABLE_SHARE * rate - sum(lane.room_hz for lane in lanes)) / len(lanes)
    tops_hz = np.cumsum([lane.room_hz + gap_hz for lane in lanes]) - USABLE_SHARE * rate / 2
    placed: list[Placed] = []
    for lane, top_hz in zip(lanes, tops_hz.tolist(), strict=True):
        offset_hz, snr_db = round(top_hz - (lane.room_hz + gap_hz) / 2, -3), rng.uniform(*snrs_db)
        placed += _fill(rng, lane, offset_hz, duration_s, snr_db)
    return placed


def _choose_lanes(rng: np.random.Generator, names: Sequence[str], band_hz: float) -> list[_Lane]:
    """Give each class its narrowest lane, then let them take turns at what is spare. Return them in random order."""
    choices = sorted((_candidates(rng, name) for name in names), key=lambda lanes: lanes[0].room_hz)
    while (spare_hz := band_hz - sum(lanes[0].room_hz for lanes in choices)) < 0:
        choices.pop()
    chosen = []
    for turn, index in enumerate(rng.permutation(len(choices))):
        lanes, share = choices[index], min(2 / (len(choices) - turn), 1)
        fitting = [lane for lane in lanes if lane.room_hz - lanes[0].room_hz <= share * spare_hz]
        chosen.append(fitting[rng.integers(len(fitting) // 2, len(fitting))])
        spare_hz -= chosen[-1].room_hz - lanes[0].room_hz
    return chosen


def _candidates(rng: np.random.Generator, name: str) -> list[_Lane]:
    seeds = rng.integers(2**63, size=CANDIDATES).tolist()
    lanes = [_Lane(name, seed, draw(np.random.default_rng(seed), name, CANDIDATE_S).bandwidth_hz) for seed in seeds]
    return sorted(lanes, key=lambda lane: lane.bandwidth_hz)


def _fill(
    rng: np.random.Generator, lane: _Lane, offset_hz: float, duration_s: float, snr_db: float
) -> Iterator[Placed]:
    if is_cell(lane.name) or lane.name not in PACKAGES:
        waveform = draw(np.random.default_rng(lane.seed), lane.name, duration_s)
        # A wide unknown signal is drawn shorter than asked, and so repeats.
        looped = np.resize(waveform.samples, round(duration_s * waveform.sample_rate))
        yield Placed(lane.name, replace(waveform, samples=looped), offset_hz, 0.0, snr_db)
        return
    start_s = rng.uniform(0.2, 1) * PAUSES_S[0]
    while start_s + PACKET_S < duration_s:
        waveform = draw_where(rng, lane.name, PACKET_S, widest_hz=lane.bandwidth_hz)
        yield Placed(lane.name, waveform, offset_hz, start_s, snr_db)
        start_s += len(waveform.samples) / waveform.sample_rate + rng.uniform(*PAUSES_S)


def truth_of(signal: Placed, rate: float, total: int) -> Truth:
    waveform, start = signal.waveform, round(signal.start_s * rate)
    count = min(round(len(waveform.samples) * rate / waveform.sample_rate), total - start)
    low_hz = signal.offset_hz - waveform.bandwidth_hz / 2
    return Truth(
        signal.label, waveform, start, count, low_hz, low_hz + waveform.bandwidth_hz, signal.snr_db, signal.azimuth_deg
    )
