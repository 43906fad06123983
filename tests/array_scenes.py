"""Scenes at an array, with plane waves worked out here and not by the code under test."""

import numpy as np
from scenes import white

from gnuradio.rfsei.classify.hybrid import Analyser
from gnuradio.rfsei.dsp.resample import resample
from gnuradio.rfsei.scan import scan_samples
from gnuradio.rfsei.sensing.array.antennas import Antennas
from gnuradio.rfsei.simulate.placing import draw_where

RATE, DURATION_S = 3.84e6, 0.04
COUNT = round(RATE * DURATION_S)
LINE = (0, 0.5, 1, 1.5)


def wave(azimuth_deg, positions=LINE):
    return np.exp(2j * np.pi * np.array(positions) * np.sin(np.radians(azimuth_deg)))


def cell(rng, label="lte_dl"):
    """Returns the samples, at 0 dB in their band over noise of power 1, and the PCI."""
    sent = draw_where(rng, label, DURATION_S, **({"n_rb": 6} if label == "lte_dl" else {}))
    return _at_rate(sent)[:COUNT], sent.evidence["pci"]


def packets(rng, starts_s=(0.005, 0.015, 0.025)):
    samples = np.zeros(COUNT, complex)
    for start_s in starts_s:
        packet = _at_rate(draw_where(rng, "ble", 0.001, phy="1m"))
        samples[round(start_s * RATE) :][: len(packet)] = packet
    return samples


def hiss(rng, bandwidth_hz, count=COUNT):
    spectrum = np.fft.fft(rng.standard_normal(2 * count).view(complex) / np.sqrt(2))
    return np.fft.ifft(spectrum * (np.abs(np.fft.fftfreq(count, 1 / RATE)) < bandwidth_hz / 2))


def received(rng, *arrivals):
    """Each arrival is samples, an SNR in dB and a signature."""
    total = sum(np.outer(samples, signature) * 10 ** (snr_db / 20) for samples, snr_db, signature in arrivals)
    noise = white(rng, total.size).reshape(total.shape)
    return (total + noise / noise.std()).astype(np.complex64)


def scanned(samples, array=LINE):
    return scan_samples(samples, RATE, None, Analyser("expert"), Antennas.described(samples.shape[1], array))


def summary(records):
    """The label and the azimuth, to the nearest two degrees, of each record."""
    azimuths = (None if record.azimuth_deg is None else 2 * round(record.azimuth_deg / 2) for record in records)
    return sorted(zip((record.label for record in records), azimuths, strict=True), key=str)


def _at_rate(sent):
    return resample(sent.samples, sent.sample_rate, RATE) * np.sqrt(sent.bandwidth_hz / RATE)
