"""From a waveform to what a verifier gets, and whether what it reads there is true."""

from dataclasses import dataclass

import numpy as np

from gnuradio.rfsei.arrays import Samples
from gnuradio.rfsei.dsp.levels import from_db, unit_power
from gnuradio.rfsei.dsp.resample import WIDEST_PASSBAND, resample, shift
from gnuradio.rfsei.sensing.measurement import PASSBAND
from gnuradio.rfsei.simulate.channel import fade, noise
from gnuradio.rfsei.standards import standard
from gnuradio.rfsei.standards.base import Evidence, Excerpt, Waveform

DECIMATIONS = [factor << power for factor in (1, 3) for power in range(10)]
RADIO_RATES = (2.4e6, 8e6, 15.36e6, 30.72e6)
FULLEST = 0.7  # of a radio's band
DOPPLER_HZ = 30.0
QUIET_S = 4e-3  # on each side of a burst in a recording
MARGIN_S = 50e-6  # and in its excerpt


@dataclass(frozen=True)
class Setting:
    duration_s: float  # of a cell, or the longest of a burst
    widest_hz: float
    delay_spread_s: float


CELL, UPLINK, PACKET = Setting(40e-3, 10e6, 1e-6), Setting(4e-3, 10e6, 1e-6), Setting(2e-3, 20e6, 100e-9)
SETTINGS = {
    "lte_dl": CELL,
    "nr_dl": CELL,
    "nbiot": CELL,
    "lte_ul": UPLINK,
    "nr_ul": UPLINK,
    "wifi": PACKET,
    "ble": PACKET,
}


@dataclass(frozen=True, eq=False)
class Scene:
    """One transmission, off centre in a radio's band. Its noise is the same at every SNR."""

    waveform: Waveform
    clean: Samples
    hiss: Samples  # for an SNR of 0 dB
    rate: float
    offset_hz: float
    span: slice

    def samples(self, snr_db: float) -> Samples:
        return self.hiss + self.clean * np.float32(from_db(snr_db / 2))

    def true_excerpt(self, snr_db: float) -> Excerpt:
        """Return what a detector that made no error would send."""
        return isolate(self.samples(snr_db)[self.span], self.rate, self.offset_hz, self.waveform.bandwidth_hz)


def draw_scene(rng: np.random.Generator, label: str) -> Scene:
    """Leave out NR's CP-OFDM uplink, which has no evidence because nothing can prove it."""
    while True:
        waveform = standard(label).draw(rng, SETTINGS[label].duration_s)
        if waveform.evidence and waveform.bandwidth_hz <= SETTINGS[label].widest_hz:
            return place(rng, waveform, label)


def place(rng: np.random.Generator, waveform: Waveform, label: str, faded: bool = True) -> Scene:
    """Put a waveform through the channel that is usual for that standard."""
    rate = next(rate for rate in RADIO_RATES if waveform.bandwidth_hz <= FULLEST * rate)
    offset_hz = rng.uniform(-0.5, 0.5) * (WIDEST_PASSBAND * rate - waveform.bandwidth_hz)
    quiet = 0 if standard(label).periodic else round(QUIET_S * rate)
    sent = np.pad(resample(waveform.samples, waveform.sample_rate, rate), quiet)
    arrived = fade(rng, sent, rate, SETTINGS[label].delay_spread_s, DOPPLER_HZ) if faded else sent
    clean = shift(arrived, offset_hz, rate)
    first = max(quiet - round(MARGIN_S * rate), 0)
    hiss = noise(rng, len(clean), rate / waveform.bandwidth_hz)
    return Scene(waveform, clean, hiss, rate, offset_hz, slice(first, len(clean) - first))


def isolate(samples: Samples, rate: float, offset_hz: float, bandwidth_hz: float) -> Excerpt:
    """Cut a band out as the detector does, at a rate that just holds it."""
    passband_hz = PASSBAND * bandwidth_hz
    new_rate = rate / max(step for step in DECIMATIONS if step == 1 or step * passband_hz <= WIDEST_PASSBAND * rate)
    narrow = resample(samples - samples.mean(), rate, new_rate, offset_hz, passband_hz)
    return Excerpt(unit_power(narrow), new_rate, min(bandwidth_hz, new_rate))


def names_the_sender(label: str, evidence: Evidence, true_label: str | None, truth: Evidence) -> bool:
    """A proof is false unless it has the right standard and, for a cell, the right PCI."""
    return label == true_label and evidence.get("pci") == truth.get("pci")
