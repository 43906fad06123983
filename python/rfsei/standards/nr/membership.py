"""Tell whether energy beside an SS/PBCH block is more of its carrier, whose width the MIB does not give."""

import math

import numpy as np

from ...arrays import Floats
from ...native import kernels
from ..base import Evidence, Excerpt
from ..cellular.ofdm import RB_SUBCARRIERS
from .carrier import SLOT_SYMBOLS

RASTER_HZ = 15e3  # k_SSB moves the block off the carrier's subcarriers in these steps (TS 38.211 7.4.3.1)
RASTER_TOLERANCE = 0.15
WIDEST_SUBCARRIERS = 3300  # 275 resource blocks (TS 38.211 4.4.2)
SLOT, PREFIX = 15, 9 / 128  # in symbol bodies (TS 38.211 5.3.1)
LEAST_SHARE = 0.4  # of the excerpt's power, so that little else is taken in with it
SIGNIFICANCE = 13.0  # other signals pass about once in 10^4


def is_more_of_carrier(excerpt: Excerpt, block_hz: float, evidence: Evidence) -> bool:
    """Say whether the excerpt has the cyclic prefixes and the subcarrier grid of the block at that offset."""
    spacing_hz = float(evidence["scs_hz"])
    subcarriers = excerpt.bandwidth_hz / spacing_hz
    if subcarriers < RB_SUBCARRIERS or abs(block_hz) / spacing_hz + subcarriers / 2 > WIDEST_SUBCARRIERS:
        return False
    body = max(128, 1 << math.ceil(math.log2(subcarriers)))
    samples = excerpt.resampled(body * spacing_hz, 0.0, excerpt.bandwidth_hz)
    if len(samples) < 2 * body:
        return False

    slot, powers = SLOT * body, np.square(np.abs(samples))
    products = kernels.fold_products(samples, body, slot)
    pairs = np.pad((powers[body:] + powers[:-body]) / 2, (0, (body - len(samples)) % slot)).reshape(-1, slot)
    places = (np.arange(slot) % (slot / SLOT_SYMBOLS)).astype(np.intp)
    real, imaginary, energy, spread = (
        _sum_over_prefix(np.bincount(places, values).astype(float), round(PREFIX * body))
        for values in (products.real, products.imag, pairs.sum(0), np.square(pairs).sum(0))
    )
    repeats = np.asarray((real + 1j * imaginary) / np.maximum(energy, 1e-12), complex)
    repeats = repeats - complex(np.median(repeats.real), np.median(repeats.imag))  # a tone repeats at every timing
    looks = 1.5 * energy**2 / np.maximum(spread, 1e-12) * subcarriers / body  # independent samples that are on
    surprise = -looks * np.log1p(-np.minimum(np.abs(repeats) ** 2, 0.99))
    best = int(surprise.argmax())
    steps = (float(np.angle(repeats[best])) / (2 * np.pi) * spacing_hz - block_hz) / RASTER_HZ
    is_ofdm = surprise[best] > SIGNIFICANCE and abs(repeats[best]) > LEAST_SHARE
    return bool(is_ofdm and abs(steps - round(steps)) < RASTER_TOLERANCE)


def _sum_over_prefix(folded: Floats, length: int) -> Floats:
    running = np.cumsum(np.concatenate([folded, folded[:length]]))
    return running[length:] - running[:-length]
