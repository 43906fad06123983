"""Gives the receiver, which is in lib/ble_*.cc, the standard's tables and waveforms."""

from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ...arrays import Bits
from ...dsp.fourier import quick_length
from ...dsp.resample import resampler
from ...native import kernels
from . import link
from .headers import advertising_pdus
from .phy import INDICATED, Phy, modulate

OVERSAMPLING: int = kernels.BLE_OVERSAMPLING
PUBLIC_ADDRESSES = (link.ADVERTISING_ADDRESS, link.TEST_ADDRESS)
DELAYS = (-2 / 3, -1 / 3, 0.0, 1 / 3, 2 / 3)  # in samples
CODED_SYNC_SYMBOLS = 256
SIMPLE_TERM = 1024
RATE_TOLERANCE = 60e-6


@cache
def link_layer() -> Any:
    channels = [_channel(index) for index in sorted(link.CHANNELS_BY_FREQUENCY)]
    return kernels.BleLink(*PUBLIC_ADDRESSES, link.CRC.polynomial, link.CRC.initial, channels)


@cache
def search_pass(phys: tuple[Phy, ...], cells: int, contrast: float) -> Any:
    return kernels.BlePass([_phy(phy) for phy in phys], cells, contrast)


@lru_cache(maxsize=64)
def channel_filter(sample_rate: float, symbol_rate: float) -> Any:
    """A simple ratio keeps the resampler's blocks short, and the detector's clock takes up the difference."""
    wanted = OVERSAMPLING * symbol_rate
    simple = float(Fraction(sample_rate) * Fraction(wanted / sample_rate).limit_denominator(SIMPLE_TERM))
    rate = simple if abs(simple / wanted - 1) < RATE_TOLERANCE else wanted
    return resampler(sample_rate, rate, kernels.BLE_PASSBAND * symbol_rate)


@lru_cache(maxsize=64)
def bin_count(sample_rate: float) -> int:
    """Return the size of the lookout's FFT. One with a large prime factor would be slow."""
    count = max(round(sample_rate / kernels.BLE_BIN_HZ), 1)
    return count if count < 16 else quick_length(round(0.97 * count))


def _channel(index: int) -> Any:
    pdus = advertising_pdus(index)
    lengths = [pdus[kind][1] if kind in pdus else range(0) for kind in range(16)]
    return kernels.BleChannel(
        link.LOWEST_CHANNEL_HZ + link.CHANNEL_SPACING_HZ * link.CHANNELS_BY_FREQUENCY.index(index),
        index in link.GENERAL_CHANNELS,
        link.whitening(index).tolist(),
        [(each.start, each.stop) for each in lengths],
    )


@cache
def _phy(phy: Phy) -> Any:
    count = CODED_SYNC_SYMBOLS if phy.coded else phy.overhead_symbols
    openings = [phy.symbols(address, np.zeros(0, np.uint8))[:count] for address in PUBLIC_ADDRESSES]
    preamble = phy.preamble(link.ADVERTISING_ADDRESS)
    # Coded, a drifting carrier would not stay coherent through the address. Uncoded, the test address is the
    # advertising one's complement, and its turns differ only in sign.
    coherent, differential = ([preamble], openings) if phy.coded else (openings, openings[:1])
    patterns = [
        kernels.BlePattern(symbols[: len(preamble)], delay, modulate(symbols, OVERSAMPLING, delay=delay).tolist())
        for symbols in coherent
        for delay in DELAYS
    ]
    codings = [
        kernels.BleCoding(each.spreading, each.overhead_symbols, each.trellis.ravel())
        for each in (INDICATED if phy.coded else [phy])
    ]
    correlators = _turn_correlator(differential), _turn_correlator([preamble])
    return kernels.BlePhy(phy.symbol_rate, phy.bandwidth_hz, codings, patterns, count, *correlators)


def _turn_correlator(openings: list[Bits]) -> Any:
    """Its waveforms have no mean, and so ignore tones."""
    samples = np.array([modulate(symbols, OVERSAMPLING) for symbols in openings])
    swings = (samples[:, OVERSAMPLING:] * samples[:, :-OVERSAMPLING].conj()).imag
    return kernels.Correlator(swings - swings.mean(1, keepdims=True))
