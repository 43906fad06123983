"""Forms of a standard that its own `draw` gives too seldom for the CNN to learn them, or never."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..standards import standard
from ..standards.base import Waveform
from ..standards.ble import transmitter as ble
from ..standards.uplink import lte, nr

RARE_SHARE = 0.3
NARROW_RB = 3  # and less, where an uplink is about as wide as NB-IoT
LONGEST_LEAD_S = 20e-6


def draw_for_training(rng: np.random.Generator, label: str, duration_s: float) -> Waveform:
    is_rare = label in RARITIES and rng.random() < RARE_SHARE
    return (RARITIES[label] if is_rare else standard(label).draw)(rng, duration_s)


def _live_ble(rng: np.random.Generator, duration_s: float) -> Waveform:
    """Most packets belong to connections, and many radios send a plain carrier before the preamble."""
    waveform = _connection_packet(rng) if rng.random() < 0.7 else ble.draw(rng, duration_s)
    lead = int(rng.uniform(0, LONGEST_LEAD_S) * waveform.sample_rate) * (rng.random() < 0.4)
    return replace(waveform, samples=np.pad(waveform.samples, (lead, 0), "edge"))


def _connection_packet(rng: np.random.Generator) -> Waveform:
    phy = list(ble.PHY_SHARES)[rng.choice(len(ble.PHY_SHARES), p=list(ble.PHY_SHARES.values()))]
    length = int(rng.integers(rng.choice((1, 28, 252))))
    packet = ble.data_packet(rng, phy, length, ble.connection_address(rng), int(rng.integers(1 << 24)))
    return ble.transmit(packet, rng.uniform(*ble.INDICES))


RARITIES: dict[str, Callable[[np.random.Generator, float], Waveform]] = {
    "lte_ul": partial(lte.draw, most_rb=NARROW_RB),
    "nr_ul": partial(nr.draw, most_rb=NARROW_RB),
    "ble": _live_ble,
}
