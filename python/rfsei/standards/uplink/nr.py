"""The NR uplink: a PUSCH whose reference signal is on every other subcarrier (TS 38.211 6.3.1, 6.4.1.1).

Only the DFT-spread form has sequences of its own. The CP-OFDM form has the downlink's, and cannot be proved.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Integers, Samples, inner
from ...dsp.levels import unit_power
from ...native import kernels
from ..base import Evidence, Standard, Waveform
from ..cellular.ofdm import BASE_SPACING_HZ, Numerology
from ..coding.qam import random_qam
from ..nr.carrier import PILOT_SYMBOLS, SLOT_SYMBOLS, Carrier, draw_carrier
from .sequences import Family, sequence_numbers
from .tables import NR_PHASES
from .transmissions import LONGEST_GAP, Transmission
from .transmitter import draw_hopping, draw_rb_count, draw_slot_count, spread_data
from .verifier import Uplink

FAMILY = Family(NR_PHASES, comb=2, most_rb=273)
SPACINGS_HZ = (30_000, 15_000)
LEAD = 2  # symbols before a slot's first pilot
PILOT_GAPS = range(3, SLOT_SYMBOLS + 1)
EMPTY_COMB = 0.7  # the most power between the pilots, as a share of theirs
LTE_SLOT_SYMBOLS = 7
LTE_PILOT_SCORE = 20.0
OTHER_COMB_SCORE = 12.0  # times the mean that one delay explains of noise
OTHER_COMB_SHARE = 0.2  # of the energy explained on its own comb; an error of frequency leaks less


@dataclass(frozen=True, kw_only=True)
class Grant:
    carrier: Carrier  # as wide as the allocation
    spread: bool = True
    identity: int = 0  # n_ID, by default the PCI
    order: int = 4
    first_slot: int = 0
    slots: int = 1
    symbols: int = SLOT_SYMBOLS  # sent in each slot
    additional_pilots: int = 1
    hopping: str = "none"


def transmit(rng: np.random.Generator, grant: Grant) -> Waveform:
    """The evidence is empty for CP-OFDM, which no verifier reads."""
    carrier = grant.carrier
    shape = grant.slots * SLOT_SYMBOLS, carrier.width
    data = spread_data(rng, grant.order, *shape) if grant.spread else random_qam(rng, grant.order, shape)
    grid = data.reshape(grant.slots, SLOT_SYMBOLS, -1)
    symbols = np.array(PILOT_SYMBOLS[grant.additional_pilots])
    grid[:, symbols] = grid[:, grant.symbols :] = 0
    for slot, rows in enumerate(grid, grant.first_slot):
        rows[symbols, :: FAMILY.comb] = FAMILY.comb**0.5 * _pilots(grant, slot, symbols)  # TS 38.214 6.2.2
    samples = unit_power(carrier.modulate(data, SLOT_SYMBOLS * grant.first_slot))
    evidence: Evidence = {"n_rb": carrier.n_rb, "scs_hz": carrier.spacing_hz} if grant.spread else {}
    return Waveform(samples, carrier.numerology.rate, float(carrier.width * carrier.spacing_hz), evidence)


def draw(rng: np.random.Generator, duration_s: float, most_rb: int = FAMILY.most_rb) -> Waveform:
    whole = draw_carrier(rng, int(rng.choice(SPACINGS_HZ)))
    spread = rng.uniform() < 0.5
    most_rb = min(most_rb, whole.n_rb)
    n_rb = draw_rb_count(rng, most_rb) if spread else int(rng.integers(most_rb)) + 1
    grant = Grant(
        carrier=Carrier(whole.spacing_hz, n_rb, whole.frequency_hz),
        spread=spread,
        identity=int(rng.integers(1008)),
        order=int(rng.choice([2, 4, 16, 64, 256][not spread :])),
        first_slot=int(rng.integers(whole.frame_slots)),
        slots=draw_slot_count(rng, 1e-3 / whole.subframe_slots, duration_s),
        symbols=SLOT_SYMBOLS - (rng.uniform() < 0.3),
        additional_pilots=int(rng.choice(len(PILOT_SYMBOLS), p=[0.1, 0.45, 0.35, 0.1])),
        hopping=draw_hopping(rng),
    )
    return transmit(rng, grant)


def _pilots(grant: Grant, slot: int, symbols: Integers) -> Samples:
    if not grant.spread:
        return grant.carrier.pilots(slot, symbols, grant.identity)
    length = grant.carrier.width // FAMILY.comb
    places = SLOT_SYMBOLS * (slot % grant.carrier.frame_slots) + symbols
    numbers = sequence_numbers(grant.identity, places, length, grant.hopping, grant.identity)
    return np.array([FAMILY.sequence(length, number) for number in numbers.tolist()])


def _judge(numerology: Numerology, transmission: Transmission, _: list[Transmission], allowed: float) -> range | None:
    pilots = transmission.pilots
    # Sounding signals have the same sequences and comb, but come alone or in a row.
    if not (any(gap in PILOT_GAPS for gap in transmission.gaps) or _is_one_slot(transmission)):
        return None
    distinct = {pilot.number: pilot for pilot in sorted(pilots, key=lambda pilot: pilot.surprise)}
    if transmission.chance(list(distinct.values()), lambda _: LONGEST_GAP) > allowed:
        return None
    if transmission.comb_ratio() > EMPTY_COMB:
        return None
    if not transmission.has_data_beside(1):
        return None
    if numerology.spacing_hz == BASE_SPACING_HZ and (_could_be_lte(transmission) or _fills_both_combs(transmission)):
        return None
    return transmission.extent(LEAD, SLOT_SYMBOLS)


def _is_one_slot(transmission: Transmission) -> bool:
    """A slot with no additional pilot has silence before it, its lead, its pilot, and then data to about its end."""
    pilot = transmission.pilots[0]
    before, *during = transmission.is_on(pilot, range(pilot.symbol - LEAD - 1, pilot.symbol - LEAD + SLOT_SYMBOLS - 1))
    return len(transmission.pilots) == 1 and not before and all(during) and transmission.has_data_beside(2)


def _could_be_lte(transmission: Transmission) -> bool:
    """LTE has combs too: its later releases' pilots, one in each of its slots, and sounding after its own PUSCH.

    The gaps between the pilots cannot rule that out, since chance adds an odd one.
    """
    best = max(transmission.pilots, key=lambda pilot: pilot.surprise).symbol
    near = range(max(best - LTE_SLOT_SYMBOLS, 0), min(best + LTE_SLOT_SYMBOLS + 1, len(transmission.grid)))
    others = sorted(set(near) - {pilot.symbol for pilot in transmission.pilots})
    scores = kernels.tone_scores(transmission.grid[others, transmission.subcarriers])
    # A narrow symbol of data is often uneven by chance, but not nearly as much as a clear comb.
    comb = min(EMPTY_COMB, transmission.comb_ratio() ** 0.25)
    return transmission.comb_ratio(LTE_SLOT_SYMBOLS) < comb or max(scores, default=0) > LTE_PILOT_SCORE


def _fills_both_combs(transmission: Transmission) -> bool:
    """Every other element of LTE's pilot is a Zadoff-Chu sequence too, and on a wrong timing the rest can be weaker."""
    pilot = max(transmission.pilots, key=lambda pilot: pilot.surprise)
    first = transmission.parity + FAMILY.comb * pilot.first
    row = np.append(transmission.grid[pilot.symbol], 0)[first : first + FAMILY.comb * pilot.length]
    combs = row.reshape(-1, FAMILY.comb).T
    shares = kernels.best_shares(combs, FAMILY.sequence(pilot.length, pilot.number))
    own, other = shares * inner(combs, combs).real
    return bool(shares[1] * pilot.length > OTHER_COMB_SCORE and other > OTHER_COMB_SHARE * own)


UPLINK = Uplink("nr_ul", FAMILY, SPACINGS_HZ, (False,), narrowest_hz=360e3, shortest_s=0.45e-3, judge=_judge)
STANDARD = Standard(
    UPLINK.label, "5G NR uplink", periodic=False, applies=UPLINK.applies, verify=UPLINK.verify, draw=draw
)
