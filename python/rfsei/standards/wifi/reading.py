"""Finds an OFDM packet's long training symbols near a sighting, and demodulates what follows them."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Samples
from ...dsp.levels import from_db
from ...native import kernels
from ..base import Excerpt
from . import fields, ofdm
from .decoding import decoder, frame_decoder
from .gate import Sighting
from .headers import HEADER_SYMBOLS
from .packets import snr_db
from .tuner import DETUNING_HZ, Tuner, View

LEAST_SCORE = 0.13
TRAINED_CARRIERS = 52
LONG_SYMBOLS_S = 2 * ofdm.CARRIERS / ofdm.RATE
HEADER_S = LONG_SYMBOLS_S + HEADER_SYMBOLS * ofdm.SYMBOL_S
POSED_MBPS = 6  # every later format poses as this
# By Mb/s, an SNR so far below what that rate needs that decoding would be wasted.
HOPELESS_DB = {6: -3, 9: -1, 12: 0, 18: 2, 24: 4, 36: 8, 48: 11, 54: 12}

Delays = tuple[float, float]  # after a sighting, between which the long symbols may start


class Reading(NamedTuple):
    time_s: float  # of the first long symbol
    offset_hz: float
    score: float  # what follows is read only above LEAST_SCORE
    power: float
    snr_db: float
    smoothness: float
    l_sig: int
    frame_checks: bool | None  # None if that has not been tried
    symbols: Samples
    gains: Floats


class Reader:
    def __init__(self, excerpt: Excerpt) -> None:
        self._tuner = Tuner(excerpt, ofdm.RATE)
        self._rate = excerpt.sample_rate

    def read_run(self, sightings: Sequence[Sighting], delays: Delays) -> dict[Sighting, Reading]:
        """Read at the first sighting, and at all the later ones that the same resampled view holds."""
        view = self._view(sightings[0], delays)
        latest_s = max(view.stop_s - delays[1] - HEADER_S, sightings[0].time_s)
        during = takewhile(lambda sighting: sighting.time_s <= latest_s, sightings)
        run = [sighting for sighting in during if abs(sighting.offset_hz - view.offset_hz) <= DETUNING_HZ]
        return dict(zip(run, self._read(view, run, delays, (0.0,)), strict=True))

    def read(self, sighting: Sighting, delays: Delays, errors_hz: Sequence[float] = (0.0,)) -> Reading:
        """Read at one sighting, whose frequency may be out by any of the errors."""
        view = self._view(sighting, delays)
        (reading,) = self._read(view, [sighting], delays, errors_hz)
        if (
            len(errors_hz) > 1
            and reading.score > LEAST_SCORE
            and abs(reading.offset_hz - sighting.offset_hz) > DETUNING_HZ
        ):
            return self.read(Sighting(sighting.time_s, reading.offset_hz), delays)
        return reading

    def frame_checks(self, reading: Reading, rate_mbps: int, stop_s: float) -> bool:
        """Say whether the FCS holds in a legacy packet that lasts until then."""
        if reading.frame_checks is not None or reading.snr_db < HOPELESS_DB[rate_mbps]:
            return bool(reading.frame_checks)
        view = self._tuner.view(reading.time_s - ofdm.SYMBOL_S / 2, stop_s, reading.offset_hz)
        start = round((reading.time_s - view.start_s) * ofdm.RATE)
        return _kernel().frame_checks(
            view.samples, start, (reading.offset_hz - view.offset_hz) / ofdm.RATE, reading.l_sig
        )

    def _view(self, sighting: Sighting, delays: Delays) -> View:
        time_s, offset_hz = sighting
        return self._tuner.view(time_s + delays[0] - ofdm.SYMBOL_S, time_s + delays[1] + HEADER_S, offset_hz)

    def _read(self, view: View, run: list[Sighting], delays: Delays, errors_hz: Sequence[float]) -> list[Reading]:
        early_s, late_s = delays[0] - view.start_s, delays[1] + LONG_SYMBOLS_S - view.start_s
        windows = [
            (
                max(round((time_s + early_s) * ofdm.RATE), 0),
                max(round((time_s + late_s) * ofdm.RATE), 0),
                [(offset_hz + error_hz - view.offset_hz) / ofdm.RATE for error_hz in errors_hz],
            )
            for time_s, offset_hz in run
        ]
        return [
            Reading(
                view.start_s + start / ofdm.RATE,
                math.remainder(view.offset_hz + frequency * ofdm.RATE, self._rate),
                score,
                power * TRAINED_CARRIERS,
                snr_db(power, noise),
                *rest,
            )
            for start, frequency, score, power, noise, *rest in _kernel().read(view.samples, windows)
        ]


@cache
def _kernel() -> Any:
    training = kernels.Correlator(np.fft.ifft(np.fft.ifftshift(ofdm.LONG_TRAINING))[None])
    demodulator = kernels.WifiDemodulator(ofdm.LONG_TRAINING, ofdm.PILOT_CARRIERS, ofdm.PILOTS, ofdm.POLARITIES)
    modes = {
        ofdm.RATE_CODES[rate]: (frame_decoder(mode), from_db(HOPELESS_DB[rate]), rate != POSED_MBPS)
        for rate, mode in ofdm.MODES.items()
    }
    return kernels.WifiReader(training, demodulator, decoder(fields.L_CARRIAGE), modes, LEAST_SCORE)
