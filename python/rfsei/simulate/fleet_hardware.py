"""The simulated fleet's radios and receivers. docs/fleet.md gives the source of each figure."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr

from ..arrays import Floats, Samples
from ..dsp.levels import from_db
from ..dsp.resample import shift
from .channel import noise
from .receiver import unbalance

SAMPLE_RATE, FREQUENCY_HZ, BAUD = 250e3, 416.4e6, 31250.0
SAMPLES_PER_SYMBOL = 8
MODULATIONS = ("ook", "msk", "2fsk", "4fsk", "gfsk")
HEADER = np.unpackbits(np.frombuffer(bytes.fromhex("aaaaaaaad391"), np.uint8))  # preamble and sync word

# The CC1111, as designed.
SYNTHESISER_STEP_HZ = 24e6 / 2**16
DEVIATION_HZ = 20.5e3
PHASE_NOISE_DBC_PER_HZ = -92.0
TURN_ON_S, TURN_ON_ERROR_HZ = 88e-6, 20e3  # the error falls by e four times in that time
RAMP_S = 16e-6  # from 10% to 90% of the amplitude
LOOP_SMOOTHING_S, GFSK_BT = 1e-6, 1.0

# Standard deviations: between radios, between one radio's bursts, and between receivers.
CRYSTAL_PPM, PART_SPREAD = 5.0, 0.03
DRIFT_PPM = 0.3
RECEIVER_PPM, RECEIVER_GAIN_DB, RECEIVER_SKEW_RAD, RECEIVER_DC = 0.5, 0.1, 0.01, 1e-3

LEVELS_DBFS, NOISE_DBFS = (-26.0, -14.0), -60.0

RISE_IN_SIGMAS = 2.563  # of a Gaussian step, from 10% to 90%
PULSE_SYMBOLS = 5


@dataclass(frozen=True)
class Radio:
    """Each part is given as a multiple of its nominal value."""

    name: str
    crystal_ppm: float
    deviation: float
    ramp: float
    phase_noise: float

    @classmethod
    def draw(cls, number: int, seed: int) -> Self:
        draws = np.random.default_rng([seed, 1, number]).standard_normal(4)
        return cls(f"radio_{number:02}", float(CRYSTAL_PPM * draws[0]), *(1 + PART_SPREAD * draws[1:]).tolist())

    def transmit(self, rng: np.random.Generator, modulation: str, count: int) -> Samples:
        """Return a burst with a random payload and a peak of 1, relative to the nominal frequency."""
        symbols, delay = _symbols(rng, modulation, count // SAMPLES_PER_SYMBOL + 1), rng.random()
        seconds = (np.arange(count, dtype=np.float32) - delay) / SAMPLE_RATE
        ramp_s = self.ramp * RAMP_S
        amplitude = _rise(seconds, ramp_s)
        frequency_hz = self._carrier_hz(rng) + TURN_ON_ERROR_HZ * np.exp(np.maximum(-4 * seconds / TURN_ON_S, -30))
        if modulation == "ook":
            amplitude *= _shaped((symbols + 1) / 2, ramp_s / RISE_IN_SIGMAS, delay)[:count]
        else:
            gaussian_s = np.sqrt(np.log(2)) / (2 * np.pi * GFSK_BT * BAUD) * (modulation == "gfsk")
            deviation_hz = self.deviation * (BAUD / 4 if modulation == "msk" else DEVIATION_HZ)
            frequency_hz += deviation_hz * _shaped(symbols, np.hypot(LOOP_SMOOTHING_S, gaussian_s), delay)[:count]
        turns = np.cumsum(frequency_hz, dtype=float) / SAMPLE_RATE
        jitter_rad = self.phase_noise * (from_db(PHASE_NOISE_DBC_PER_HZ) * SAMPLE_RATE) ** 0.5
        phase = 2 * np.pi * (turns - np.rint(turns)).astype(np.float32)
        phase += jitter_rad * rng.standard_normal(count, np.float32)
        return np.stack((amplitude * np.cos(phase), amplitude * np.sin(phase)), 1).view(np.complex64)[:, 0]

    def _carrier_hz(self, rng: np.random.Generator) -> float:
        programmed_hz = round(FREQUENCY_HZ / SYNTHESISER_STEP_HZ) * SYNTHESISER_STEP_HZ
        return programmed_hz * (1 + 1e-6 * (self.crystal_ppm + DRIFT_PPM * rng.standard_normal())) - FREQUENCY_HZ


@dataclass(frozen=True)
class Receiver:
    name: str
    clock_ppm: float
    gain_db: float
    skew_rad: float
    dc: complex

    @classmethod
    def draw(cls, number: int, seed: int) -> Self:
        draws = np.random.default_rng([seed, 2, number]).standard_normal(5)
        clock, gain, skew = (draws[:3] * (RECEIVER_PPM, RECEIVER_GAIN_DB, RECEIVER_SKEW_RAD)).tolist()
        return cls(f"rx{number}", clock, gain, skew, RECEIVER_DC * complex(*draws[3:]))

    def receive(self, rng: np.random.Generator, burst: Samples, gap: int) -> Samples:
        """Return `gap` samples of noise and then the burst, at a level and phase that are new each time."""
        path = from_db(rng.uniform(*LEVELS_DBFS) / 2) * np.exp(2j * np.pi * rng.random())
        samples = noise(rng, gap + len(burst), from_db(NOISE_DBFS))
        samples[gap:] += np.complex64(path) * shift(burst, -1e-6 * self.clock_ppm * FREQUENCY_HZ, SAMPLE_RATE)
        return unbalance(samples, self.gain_db, self.skew_rad) + np.complex64(self.dc)


def _symbols(rng: np.random.Generator, modulation: str, count: int) -> Floats:
    payload = rng.choice((-1, -1 / 3, 1 / 3, 1) if modulation == "4fsk" else (-1, 1), count)
    return np.concatenate((2.0 * HEADER - 1, payload))[:count].astype(np.float32)


def _rise(seconds: Floats, ramp_s: float) -> Floats:
    gains = np.ones(len(seconds), np.float32)
    early = slice(round(3 * ramp_s * SAMPLE_RATE))
    gains[early] = ndtr((seconds[early] / ramp_s - 1) * RISE_IN_SIGMAS)
    return gains


def _shaped(symbols: Floats, sigma_s: float, delay: float) -> Floats:
    """Hold each symbol and smooth it with a Gaussian. Each sample is the mean over its own interval."""
    sigma, half = sigma_s * SAMPLE_RATE, PULSE_SYMBOLS // 2
    edges = np.arange(-half * SAMPLES_PER_SYMBOL, (half + 1) * SAMPLES_PER_SYMBOL + 1) - delay

    def summed_step(at: Floats) -> Floats:
        return at * ndtr(at / sigma) + sigma * np.exp(-0.5 * (at / sigma) ** 2) / np.sqrt(2 * np.pi)

    pulse = np.diff(summed_step(edges) - summed_step(edges - SAMPLES_PER_SYMBOL)).astype(np.float32)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(symbols, half), PULSE_SYMBOLS)
    return (around @ pulse.reshape(PULSE_SYMBOLS, SAMPLES_PER_SYMBOL)[::-1]).ravel()
