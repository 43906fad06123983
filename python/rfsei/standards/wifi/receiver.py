"""Gives the receivers, which are in lib/wifi_*.cc, the standard's tables and sequences."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from ...dsp.levels import from_db
from ...native import kernels
from ..coding.bits import from_bits
from . import dsss, fields, ofdm

SHORTEST_FRAME_S = 6.4e-6  # of the gate; at most a quarter longer, which is the short training field's length
COMB_THRESHOLD = 0.74
BARKER_THRESHOLD = 0.21
# By Mb/s, an SNR so far below what that rate needs that decoding would be wasted.
HOPELESS_DB = {6: -3, 9: -1, 12: 0, 18: 2, 24: 4, 36: 8, 48: 11, 54: 12}
SIGNAL_FIELDS = (
    (fields.L_CARRIAGE, fields.L_SIG),
    (fields.HT_CARRIAGE, fields.HT_SIG),
    (fields.VHT_CARRIAGE, fields.VHT_SIG_A),
    (fields.HE_CARRIAGE, fields.HE_SU_SIG_A),
    (fields.HE_CARRIAGE, fields.HE_TB_SIG_A),
    (fields.HE_ER_CARRIAGE, fields.HE_SU_SIG_A),
    (fields.HE_CARRIAGE, fields.HE_MU_SIG_A),
)


@lru_cache(maxsize=64)
def gate(rate: float) -> Any:
    """Return the first look at a whole excerpt, which says when and where a preamble may be."""
    least = round(SHORTEST_FRAME_S * rate)
    size = min(size for factor in (4, 5, 6, 7) for power in range(2, 22) if (size := factor << power) >= least)
    return kernels.WifiGate(
        size, ofdm.TOOTH_HZ / rate, COMB_THRESHOLD, dsss.BARKER, dsss.SYMBOL_RATE / rate, BARKER_THRESHOLD
    )


@cache
def ofdm_receiver() -> Any:
    signal_fields = [
        kernels.WifiSignalField(decoder(carriage), each.size, each.check_size, each.values, each.ones, each.zeros)
        for carriage, each in SIGNAL_FIELDS
    ]
    rates = {
        ofdm.RATE_CODES[rate]: kernels.WifiRate(rate, frame_decoder(mode), from_db(HOPELESS_DB[rate]))
        for rate, mode in ofdm.MODES.items()
    }
    he_edges = dict(zip(ofdm.EDGE_CARRIERS.tolist(), ofdm.HE_EDGE_TRAINING, strict=True))
    return kernels.WifiOfdmReceiver(
        kernels.Correlator(np.fft.ifft(np.fft.ifftshift(ofdm.LONG_TRAINING))[None]),
        known_symbols(),
        kernels.WifiHeaderReader(*signal_fields, rates, he_edges),
    )


@cache
def dsss_receiver() -> Any:
    preambles = [
        kernels.WifiPreamble(name, len(bits), dsss.HEADER_SYMBOLS[name], from_bits(bits[-32:], "lsb"))
        for name, bits in dsss.PREAMBLES.items()
    ]
    return kernels.WifiDsssReceiver(dsss.BARKER, preambles, dsss.RATES_MBPS, dsss.BANDWIDTH_HZ)


def known_symbols() -> Any:
    return kernels.WifiKnownSymbols(ofdm.LONG_TRAINING, ofdm.PILOT_CARRIERS, ofdm.PILOTS, ofdm.POLARITIES)


def frame_decoder(mode: ofdm.Mode) -> Any:
    return decoder(fields.Carriage(((0, mode, 1),)))


def decoder(carriage: fields.Carriage) -> Any:
    places = np.concatenate([2 * part * mode.data_bits + mode.places for part, mode, _ in carriage.symbols])
    axes = [axis for _, _, axis in carriage.symbols]
    return kernels.WifiDecoder(ofdm.GENERATORS, carriage.mode.carriers, axes, places.tolist(), 2 * carriage.bit_count)
