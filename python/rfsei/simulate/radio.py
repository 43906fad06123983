"""A tunable radio with a real one's faults, which receives a planted site."""

import time
from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import fft

from ..arrays import Floats, Samples
from ..dsp.levels import from_db
from ..errors import require_choice
from ..radios.base import Chunk, Radio, RadioLostError, RadioSettings
from ..sensing.tuning import Tuning
from .channel import noise
from .receiver import unbalance
from .site import BLOCK_S, Transmitter, interferer, planted_site

NAME = "simulated"
OPTIONS = ["interferer", "flaky"]
FLAKY_TUNINGS = 25
FREQUENCY_HZ, RATE, GAIN_DB, ANTENNA = 806e6, 30.72e6, 30.0, "RX"
TUNABLE_HZ, GAINS_DB = (50e6, 6e9), (0.0, 76.0)
NOISE_DBFS_PER_HZ = -128.0
TUNER_PPM = 3.0
IMBALANCE_DB, SKEW_RAD = 0.4, 0.04  # an image 30 dB down
DC_OFFSET = 0.02 + 0.01j
SPUR_SHARE, SPUR_DBFS = 0.21, -58.0  # of the rate above the tuned frequency
SETTLING_S = 2e-3  # the oscillator swings in for this long after a retune, which this radio's driver does not hide
SWING_SHARE, SWING_DBFS = 0.3, -25.0
RETUNE_S = (2e-3, 9e-3)
ROLL_OFF = ((0.4, 0.5, 0.6), (1.0, 0.3, 0.0))  # shares of the rate, and the gain there; past a half, signals alias


class SimulatedRadio(Radio):
    """It makes samples as fast as they are read, and its clock counts them."""

    name = "Simulated radio"
    can_wait = True
    frequency_range = TUNABLE_HZ
    rate_range = (1e6, 61.44e6)

    def __init__(
        self,
        settings: RadioSettings,
        site: Sequence[Transmitter] | None = None,
        *,
        seed: int | None = None,
        start_time: float | None = None,
        lost_after: int | None = None,
    ) -> None:
        """The radio goes away once it has been tuned more than `lost_after` times."""
        self._among(settings.antenna or ANTENNA, [ANTENNA])
        self.sample_rate = round(self._within("rate", settings.sample_rate or RATE, self.rate_range, "S/s"), -3)
        self.gain_db = GAIN_DB if settings.gain_db is None else self._within("gain", settings.gain_db, GAINS_DB, "dB")
        self._gain = np.float32(from_db((self.gain_db - GAIN_DB) / 2))
        self._error = (TUNER_PPM - settings.ppm) * 1e-6
        self._site = planted_site() if site is None else site
        self._rng = np.random.default_rng(seed)
        self._follows_wall_clock = start_time is None
        self._time, self._position = start_time or 0.0, 0
        self._tunings_left = np.inf if lost_after is None else lost_after + 1
        self.tune(FREQUENCY_HZ if settings.frequency_hz is None else settings.frequency_hz)

    @classmethod
    def named(cls, settings: RadioSettings) -> Self:
        """Open `simulated`, which may be followed by a colon and any of OPTIONS, with commas between."""
        options = list(filter(None, settings.radio.partition(":")[2].split(",")))
        for option in options:
            require_choice("the simulated radio's option", option, OPTIONS)
        site = planted_site() + (interferer(),) * ("interferer" in options)
        return cls(settings, site, lost_after=FLAKY_TUNINGS if "flaky" in options else None)

    def tune(self, frequency_hz: float) -> None:
        self._within("frequency", frequency_hz, TUNABLE_HZ, "Hz")
        self.frequency_hz, self._centre_hz = frequency_hz, frequency_hz * (1 + self._error)
        self._tunings_left -= 1
        self._time = max(self._time + self._rng.uniform(*RETUNE_S), time.time() * self._follows_wall_clock)
        self._steady: Samples | None = None

    def read(self) -> Chunk:
        if self._tunings_left < 0:
            raise RadioLostError("the simulated radio was unplugged")
        retuned = self._steady is None
        if self._steady is None:
            self._steady, self._bursts = self._receive()
        block = self._steady.copy()
        for transmitter, burst in self._bursts:
            for start in np.round(transmitter.starts_s(self._rng) * self.sample_rate).astype(int):
                block[start : start + len(burst)] += burst[: len(block) - start]
        if retuned:
            block = block[int(self._time % BLOCK_S * self.sample_rate) :]
            self._unsettled = self._swing()
        swing, self._unsettled = self._unsettled[: len(block)], self._unsettled[len(block) :]
        block[: len(swing)] += swing
        samples = unbalance(block * self._gain, IMBALANCE_DB, SKEW_RAD) + np.complex64(DC_OFFSET)
        chunk = Chunk(samples, Tuning(self._position, self.frequency_hz, self._time), self.sample_rate, retuned)
        self._position += len(samples)
        self._time += len(samples) / self.sample_rate
        return chunk

    def close(self) -> None:
        self._steady = None

    def _receive(self) -> tuple[Samples, list[tuple[Transmitter, Samples]]]:
        """Return a block of the noise and the steady signals at this tuning, and one of each kind of burst."""
        count = round(BLOCK_S * self.sample_rate)
        spectrum = noise(self._rng, count, from_db(NOISE_DBFS_PER_HZ) / BLOCK_S) * _response(fft.fftfreq(count))
        spectrum[round(SPUR_SHARE * count)] += from_db(SPUR_DBFS / 2)
        bursts = []
        for transmitter in self._site:
            reach_hz = ROLL_OFF[0][-1] * self.sample_rate + transmitter.waveform.bandwidth_hz / 2
            if abs(transmitter.frequency_hz - self._centre_hz) > reach_hz:
                continue
            if transmitter.period_s:
                bursts.append((transmitter, fft.ifft(self._spectrum(transmitter), norm="forward")))
            else:
                spectrum += self._spectrum(transmitter)
        return fft.ifft(spectrum, norm="forward"), bursts

    def _spectrum(self, transmitter: Transmitter) -> Samples:
        count, tones = round(transmitter.padded_s * self.sample_rate), transmitter.spectrum
        lowest = round((transmitter.frequency_hz - self._centre_hz) * transmitter.padded_s) - len(tones) // 2
        spectrum = np.zeros(count, np.complex64)
        for zone in (-1, 0):  # the filter passes less than twice the rate, so two folds hold all of it
            bins = np.arange(max(zone * count, lowest), min((zone + 1) * count, lowest + len(tones)))
            spectrum[bins] += tones[bins - lowest] * _response(bins / count)
        return spectrum * np.float32(from_db(transmitter.power_dbfs / 2))

    def _swing(self) -> Samples:
        left = np.linspace(1, 0, round(SETTLING_S * self.sample_rate))
        return (from_db(SWING_DBFS / 2) * np.exp(2j * np.pi * np.cumsum(SWING_SHARE * left**2))).astype(np.complex64)


def _response(shares: Floats) -> Floats:
    return np.interp(np.abs(shares), *ROLL_OFF).astype(np.float32)
