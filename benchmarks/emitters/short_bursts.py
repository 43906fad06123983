"""The default model on simulated BLE and WiFi bursts of 150 to 1,000 samples, from 16 radios with 20 bursts each."""

import tempfile
from pathlib import Path

import numpy as np

from gnuradio.rfsei.arrays import Samples
from gnuradio.rfsei.dsp.levels import from_db, unit_power
from gnuradio.rfsei.dsp.resample import resample, shift
from gnuradio.rfsei.emitters.channel import Channel
from gnuradio.rfsei.emitters.dataset import Dataset
from gnuradio.rfsei.emitters.recipe import Recipe
from gnuradio.rfsei.emitters.scoring import score
from gnuradio.rfsei.emitters.training import train
from gnuradio.rfsei.emitters.writing import DatasetWriter, Layout
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.simulate.receiver import unbalance
from gnuradio.rfsei.standards import standard

RADIOS, BURSTS, SNR_DB = 16, 20, 25
HZ_PER_PPM = 2440
KINDS = {"ble": (4e6, "phy", "1m"), "wifi": (20e6, "format", "legacy")}


def packets(rng: np.random.Generator, label: str) -> list[Samples]:
    rate, key, value = KINDS[label]
    found = []
    while len(found) < 40:
        if (waveform := standard(label).draw(rng, 0.001)).evidence[key] == value:
            found.append(unit_power(resample(waveform.samples, waveform.sample_rate, rate)))
    return found


def sent(rng: np.random.Generator, packet: Samples, radio: int, rate: float) -> Samples:
    """Radios differ by 10 ppm with 0.3 of drift, by 0.3 dB and 0.03 rad of IQ imbalance, and by 20% in their ramp."""
    ppm, gain_db, skew, ramp = np.random.default_rng(radio).normal(0, (10, 0.3, 0.03, 0.2))
    burst = packet[rng.integers(2) :][: rng.integers(150, 1000)]
    burst = unbalance(burst, gain_db, skew) * (1 - np.exp(-np.arange(len(burst)) / (6 * np.exp(ramp))))
    burst = shift(burst.astype(np.complex64), HZ_PER_PPM * (ppm + rng.normal(0, 0.3)), rate)
    return (burst + noise(rng, len(burst), from_db(-SNR_DB))) * np.complex64(
        rng.uniform(0.5, 2) * 1j ** rng.uniform(0, 4)
    )


if __name__ == "__main__":
    for label, (rate, *_) in KINDS.items():
        rng = np.random.default_rng(0)
        pool = packets(rng, label)
        with tempfile.TemporaryDirectory() as folder:
            with DatasetWriter(Path(folder, "export"), Channel(rate), ["recording"], Layout(hold_out=["1"])) as writer:
                for number in range(2 * RADIOS * BURSTS):
                    radio, recording = number % RADIOS, number // (RADIOS * BURSTS)
                    burst = sent(rng, pool[rng.integers(len(pool))], radio, rate)
                    writer.add(burst[None], {"emitter": radio, "recording": recording})
                writer.finish()
            result = train(Dataset.open(writer.path), Recipe())
            print(label, score(result.model, result.training, result.test), flush=True)
