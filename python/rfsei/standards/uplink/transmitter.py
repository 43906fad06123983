"""What both uplinks' transmitters share."""

import numpy as np

from ...arrays import Samples
from ..coding.qam import random_qam
from .sequences import RB_COUNTS

HOPPING = ("none", "group", "sequence")


def spread_data(rng: np.random.Generator, order: int, symbols: int, width: int) -> Samples:
    """Return grid[symbol, subcarrier] after transform precoding. Order 2 is pi/2-BPSK (TS 38.211 5.1.1)."""
    if order == 2:
        points = rng.choice(np.array([1 + 1j, -1 - 1j]) / 2**0.5, (symbols, width)) * 1j ** (np.arange(width) % 2)
    else:
        points = random_qam(rng, order, (symbols, width))
    # NumPy 1 gives double precision.
    return np.fft.fft(points.astype(np.complex64), norm="ortho").astype(np.complex64, copy=False)


def draw_rb_count(rng: np.random.Generator, most: int) -> int:
    return int(rng.choice([count for count in RB_COUNTS if count <= most]))


def draw_slot_count(rng: np.random.Generator, slot_s: float, duration_s: float) -> int:
    """A phone sends a slot or a few, or without a pause while it uploads."""
    most = max(int(duration_s / slot_s + 1e-6), 1)
    return min(int(rng.choice([1, int(rng.integers(2, 9)), most])), most)


def draw_hopping(rng: np.random.Generator) -> str:
    return str(rng.choice(HOPPING, p=[0.55, 0.35, 0.1]))
