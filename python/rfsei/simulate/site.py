"""A planted site: cells, channels and unknown signals at known frequencies, for the simulated radio to receive."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import fft

from ..arrays import Floats, Samples
from ..dsp.levels import unit_power
from ..record import UNKNOWN
from ..standards.base import Waveform
from ..standards.lte import transmitter as lte
from ..standards.lte.cell import Cell
from ..standards.nr import transmitter as nr
from ..standards.nr.carrier import Carrier
from ..standards.wifi import ofdm_transmitter, traffic
from .channel import noise
from .placing import draw_where

BLOCK_S = 0.04  # steady signals repeat after this, which holds a whole LTE broadcast channel
GRID_S = 1e-3  # bursts are padded to a multiple of this, so that every rate in whole kHz has their spectrum's bins


@dataclass(frozen=True, eq=False)
class Transmitter:
    label: str
    frequency_hz: float
    power_dbfs: float
    waveform: Waveform
    period_s: float | None = None  # between the chances of a burst, which divides BLOCK_S; None for a steady signal
    chance: float = 1.0  # below 1, bursts also start anywhere in their period

    @property
    def duration_s(self) -> float:
        return len(self.waveform.samples) / self.waveform.sample_rate

    @property
    def occupancy(self) -> float:
        return self.chance * self.duration_s / self.period_s if self.period_s else 1.0

    @property
    def padded_s(self) -> float:
        return GRID_S * np.ceil(self.duration_s / GRID_S + 0.1) if self.period_s else BLOCK_S

    @cached_property
    def spectrum(self) -> Samples:
        """The amplitudes of its tones, from the lowest, which lie 1 / `padded_s` apart."""
        count = round(self.padded_s * self.waveform.sample_rate)
        tones = fft.fft(self.waveform.samples.astype(np.complex64), count, norm="forward")
        if not self.period_s:  # a base station's filter is far tighter than a packet radio's
            tones *= np.abs(fft.fftfreq(count, 1 / self.waveform.sample_rate)) < 0.55 * self.waveform.bandwidth_hz
        return fft.fftshift(tones)

    def starts_s(self, rng: np.random.Generator) -> Floats:
        """Draw the bursts of one block."""
        period_s = self.period_s or BLOCK_S
        slots = period_s * np.arange(round(BLOCK_S / period_s))
        if self.chance == 1:
            return slots
        delays = rng.uniform(0, period_s - self.padded_s, len(slots))
        return (slots + delays)[rng.random(len(slots)) < self.chance]


@cache
def planted_site() -> tuple[Transmitter, ...]:
    """What is on the air from 758 to 870 MHz, and in the 2.4 GHz band. Two LTE carriers share a cell ID."""
    rng = np.random.default_rng(0)
    nr_cell = nr.Cell(carrier=Carrier(15_000, 52, 763e6), pci=640, block_subcarrier=192, max_blocks=4, load=1.0)
    return (
        Transmitter("nr_dl", 763e6, -38, nr.transmit(rng, nr_cell, BLOCK_S)),
        Transmitter("lte_dl", 783e6, -36, _lte(rng, 101, 100)),
        Transmitter("lte_dl", 806e6, -34, _lte(rng, 101, 50)),
        Transmitter("lte_dl", 806e6, -39, _lte(rng, 57, 50)),
        Transmitter("nbiot", 820.1e6, -48, draw_where(rng, "nbiot", BLOCK_S, operation_mode="standalone")),
        Transmitter(UNKNOWN, 838e6, -40, _noise_band(rng, 14e6, BLOCK_S)),
        Transmitter(UNKNOWN, 856.3e6, -20, _noise_band(rng, 200e3, BLOCK_S)),
        Transmitter(UNKNOWN, 868.3e6, -42, _noise_band(rng, 400e3, 1e-3), 8e-3),
        Transmitter("wifi", 2412e6, -30, _wifi(rng, 700), 4e-3, 0.6),
        Transmitter("ble", 2426e6, -44, draw_where(rng, "ble", 4e-4, channel=38, phy="1m"), 10e-3, 0.6),
        Transmitter("wifi", 2462e6, -33, _wifi(rng, 300), 8e-3, 0.5),
        Transmitter("ble", 2480e6, -46, draw_where(rng, "ble", 4e-4, channel=39, phy="1m"), 10e-3, 0.6),
    )


@cache
def interferer() -> Transmitter:
    """Pulses in the gap between two LTE carriers."""
    return Transmitter(UNKNOWN, 796.4e6, -40, _noise_band(np.random.default_rng(1), 600e3, 1.5e-3), 5e-3)


def _lte(rng: np.random.Generator, pci: int, n_rb: int) -> Waveform:
    return lte.transmit(rng, lte.Downlink(Cell(pci, "fdd", False), n_rb), BLOCK_S)


def _wifi(rng: np.random.Generator, length: int) -> Waveform:
    return ofdm_transmitter.legacy(traffic.frame(rng, length), 6, 93)


def _noise_band(rng: np.random.Generator, bandwidth_hz: float, duration_s: float) -> Waveform:
    count = round(2 * bandwidth_hz * duration_s)
    spectrum = noise(rng, count) * (np.abs(fft.fftfreq(count)) < 0.25)
    return Waveform(unit_power(fft.ifft(spectrum)), 2 * bandwidth_hz, bandwidth_hz, {})
