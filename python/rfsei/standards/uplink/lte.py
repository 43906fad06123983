"""The LTE uplink: a PUSCH whose reference signal fills the middle symbol of every slot (TS 36.211 5.3, 5.5.2.1)."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...arrays import inner
from ...dsp.levels import unit_power
from ...native import kernels
from ..base import Standard, Waveform
from ..cellular.ofdm import BASE_SPACING_HZ, RB_SUBCARRIERS, Numerology, centred, modulate, phasors
from ..cellular.rates import working_rate
from ..cellular.timing import PCIS
from ..lte.sequences import pss
from .pilots import Pilot
from .sequences import GROUPS, Family, hopping_numbers, sequence_numbers
from .tables import LTE_PHASES
from .transmissions import LONGEST_GAP, Transmission
from .transmitter import draw_hopping, draw_rb_count, draw_slot_count, spread_data
from .verifier import Uplink

FAMILY = Family(LTE_PHASES, comb=1, most_rb=100)
FRAME_SLOTS = 20
SYMBOLS_AFTER_PILOT = 3  # in its slot
CYCLIC_SHIFTS = 12
FULL_COMB = 0.5  # the least ratio of the power on odd and even subcarriers; NR leaves one kind empty
WIDEST_LIKE_PSS = 360  # subcarriers; the search tries no more than three times the extent that it sees


@dataclass(frozen=True, kw_only=True)
class Grant:
    n_rb: int
    pci: int = 0
    order: int = 4
    first_subframe: int = 0
    subframes: int = 1
    cyclic_shift: int = 0  # the sum of the cell's and the grant's
    hopping: str = "none"
    extended: bool = False
    shortened: bool = False  # each subframe's last symbol is left to sounding signals


def transmit(rng: np.random.Generator, grant: Grant) -> Waveform:
    width = RB_SUBCARRIERS * grant.n_rb
    rate = working_rate(1.2 * width * BASE_SPACING_HZ, BASE_SPACING_HZ, 128)
    numerology = Numerology(BASE_SPACING_HZ, rate // BASE_SPACING_HZ, grant.extended)
    slot_symbols = numerology.pattern_symbols
    slots = (2 * grant.first_subframe + np.arange(2 * grant.subframes)) % FRAME_SLOTS
    seed = grant.pci // GROUPS * 32 + grant.pci % GROUPS
    numbers = sequence_numbers(grant.pci, slots, width, grant.hopping, seed)
    shifts = grant.cyclic_shift + hopping_numbers(seed, slot_symbols * slots)  # 5.5.2.1.1
    pilots = [FAMILY.sequence(width, number) for number in numbers.tolist()]
    grid = spread_data(rng, grant.order, slot_symbols * len(slots), width)
    grid[_lead(numerology) :: slot_symbols] = pilots * phasors(np.outer(shifts, np.arange(width)) / CYCLIC_SHIFTS)
    if grant.shortened:
        grid[2 * slot_symbols - 1 :: 2 * slot_symbols] = 0
    samples = unit_power(modulate(numerology, grid, centred(width), half_shift=True))
    return Waveform(
        samples, numerology.rate, float(width * BASE_SPACING_HZ), {"n_rb": grant.n_rb, "scs_hz": BASE_SPACING_HZ}
    )


def draw(rng: np.random.Generator, duration_s: float, most_rb: int = FAMILY.most_rb) -> Waveform:
    grant = Grant(
        n_rb=draw_rb_count(rng, most_rb),
        pci=int(rng.integers(PCIS)),
        order=int(rng.choice([4, 16, 64])),
        first_subframe=int(rng.integers(FRAME_SLOTS // 2)),
        subframes=draw_slot_count(rng, 1e-3, duration_s),
        cyclic_shift=int(rng.integers(CYCLIC_SHIFTS)),
        hopping=draw_hopping(rng),
        extended=rng.uniform() < 0.05,
        shortened=rng.uniform() < 0.15,
    )
    return transmit(rng, grant)


def _judge(
    numerology: Numerology, transmission: Transmission, others: list[Transmission], allowed: float
) -> range | None:
    slot, pilots, gaps = numerology.pattern_symbols, transmission.pilots, transmission.gaps
    paired = slot in gaps or any(_hops_to(transmission, other, slot) for other in others)
    # Chance adds an odd pilot to short sequences. The V2X sidelink has four in a subframe, none a slot apart.
    in_step = 2 * sum(gap % slot == 0 for gap in gaps) >= len(gaps)
    if not (paired and in_step):
        return None
    if transmission.chance(_distinct_shifts(pilots), partial(gap_choices, slot)) > allowed:
        return None
    if not transmission.has_data_beside(2):
        return None
    if not FULL_COMB < transmission.comb_ratio() < 1 / FULL_COMB:
        return None
    if all(_is_pss(transmission, pilot) for pilot in pilots):
        return None
    return transmission.extent(_lead(numerology), slot)


def gap_choices(slot: int, gap: int) -> int:
    """A gap of one slot gets a quarter of the allowed chance, and all other gaps share the rest."""
    return 4 if gap == slot else math.ceil((LONGEST_GAP - 1) * 4 / 3)


def _hops_to(first: Transmission, second: Transmission, slot: int) -> bool:
    """With frequency hopping, a subframe's other slot is elsewhere (5.3.4)."""
    alone = len(first.pilots) == len(second.pilots) == 1
    return alone and first.length == second.length and abs(first.pilots[0].symbol - second.pilots[0].symbol) == slot


def _is_pss(transmission: Transmission, pilot: Pilot) -> bool:
    """Some base sequences are nearly a downlink's PSS, and two cells may send theirs a slot apart."""
    if pilot.length > WIDEST_LIKE_PSS:
        return False
    row, waves = transmission.grid[pilot.symbol], np.insert(pss(), 31, 0, axis=1)
    width = waves.shape[1]
    around = np.pad(row, width)[pilot.first : pilot.first + pilot.length + 2 * width]
    windows = np.lib.stride_tricks.sliding_window_view(around, width)
    as_pss = np.max([kernels.best_shares(windows, wave) for wave in waves], 0) * inner(windows, windows).real
    (as_pilot,) = kernels.best_shares(row[None, pilot.elements], FAMILY.sequence(pilot.length, pilot.number))
    return bool(as_pss.max() > as_pilot * pilot.power * pilot.length)


def _distinct_shifts(pilots: list[Pilot]) -> list[Pilot]:
    """The cyclic shift changes from slot to slot. That alone tells one resource block from NB-IoT's uplink."""
    distinct: list[Pilot] = []
    for pilot in sorted(pilots, key=lambda pilot: -pilot.surprise):
        if all(abs((pilot.delay - other.delay + 0.5) % 1 - 0.5) > 0.6 / CYCLIC_SHIFTS for other in distinct):
            distinct.append(pilot)
    return distinct


def _lead(numerology: Numerology) -> int:
    return numerology.pattern_symbols - 1 - SYMBOLS_AFTER_PILOT


UPLINK = Uplink(
    "lte_ul", FAMILY, (BASE_SPACING_HZ,), (False, True), narrowest_hz=180e3, shortest_s=0.9e-3, judge=_judge
)
STANDARD = Standard(UPLINK.label, "LTE uplink", periodic=False, applies=UPLINK.applies, verify=UPLINK.verify, draw=draw)
