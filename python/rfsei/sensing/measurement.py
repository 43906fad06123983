"""Measure an isolated signal more finely than the detector's cells can."""

import math
from dataclasses import dataclass

from ..arrays import Samples
from ..dsp.levels import mean_power
from ..dsp.resample import WIDEST_PASSBAND, resample, shift
from ..frozen import altered
from ..native import kernels
from .grouping import DEPTH
from .settings import DetectorSettings

PASSBAND = 1.5  # times the detected width, since fading can hide a signal's edges
CLEAR_SNR = 20.0  # below this, noise can hide all but the middle of a rounded spectrum,
HIDDEN_WIDTHS, MOST_HIDDEN_HZ = 3.0, 1.2e6  # so this much more is kept
COARSE_BINS = 24  # the detector's own bins are too wide to measure a signal narrower than this
FINE_BINS = 128
LEAST_FRAMES = 16  # end to end, or the finer spectrum is too rough to show edges
MOST_FRAMES = 512
ENVELOPE_SAMPLES = 12  # independent ones, averaged to find where a burst starts and ends
EDGE_CHANCE = 1e-6
EDGE_DEPTH = 6.0
SLOW_S = 0.5e-3  # a receiver's DC offset drifts more slowly than this


@dataclass(frozen=True, eq=False)
class Measured:
    samples: Samples
    sample_rate: float
    passband_hz: float
    excerpt_start: int  # in the input's samples, like the next three
    excerpt_stop: int
    start: int
    stop: int
    offset_hz: float
    bandwidth_hz: float
    power: float
    noise_density: float  # per hertz

    @property
    def snr(self) -> float:
        return self.power / (self.noise_density * self.bandwidth_hz)


def narrowed(signal: Measured, centre_hz: float, bin_hz: float, dc: complex | None = None) -> Measured:
    """Keep only the signal's band, which lies at `centre_hz` in its samples and is known to within a bin.

    With an offset to take off them, the samples are always copied.
    """
    is_weak = signal.snr < CLEAR_SNR
    hidden_hz = min(HIDDEN_WIDTHS * signal.bandwidth_hz, MOST_HIDDEN_HZ) * is_weak
    passband_hz = min(PASSBAND * signal.bandwidth_hz + hidden_hz + 2 * bin_hz, signal.passband_hz)
    if centre_hz == 0 and passband_hz == signal.passband_hz and dc is None:
        return signal
    return _filtered(signal, centre_hz, passband_hz, dc or 0)


def _filtered(signal: Measured, centre_hz: float, passband_hz: float, dc: complex = 0) -> Measured:
    # Decimating by 2^n or 3 * 2^n keeps the FFTs fast, and their sizes few.
    most = max(WIDEST_PASSBAND * signal.sample_rate / passband_hz, 1)
    twos = 1 << int(math.log2(most))
    rate = signal.sample_rate / (twos * 3 // 2 if most >= 1.5 * twos else twos)
    samples = resample(signal.samples, signal.sample_rate, rate, centre_hz, passband_hz, dc)
    return altered(signal, samples=samples, sample_rate=rate, passband_hz=min(1.1 * passband_hz, rate))


def refine_time(signal: Measured, settings: DetectorSettings) -> Measured:
    """Trim the signal's span to where its envelope is up, and measure its power while it is."""
    core = signal
    if signal.passband_hz > 2 * signal.bandwidth_hz:  # the rest is only noise and neighbours
        core = _filtered(signal, 0.0, signal.bandwidth_hz)
    step = math.ceil(ENVELOPE_SAMPLES * core.sample_rate / core.passband_hz / 4)
    if len(core.samples) < 8 * step:
        return signal
    noise = signal.noise_density * core.passband_hz
    limit = max(noise * kernels.exceeded(ENVELOPE_SAMPLES, 1, EDGE_CHANCE), noise + signal.power / 4)
    first, last, count, power = kernels.time_on(core.samples, step, limit, EDGE_DEPTH)
    # The envelope of a weak signal pokes through only here and there; the detector's span is then the better one.
    if count < 2 or (power < 6 * noise and count < (last - first) / 2):
        return signal
    scale = step * settings.sample_rate / core.sample_rate
    start, stop = (signal.excerpt_start + int(place * scale) for place in (first, last + 1))
    stop = min(stop, signal.excerpt_stop)  # decimation rounds the length up
    if signal.excerpt_start > signal.start:  # it began before the history does
        start = signal.start
    # The samples can hold a neighbour's power too, so the detector's energy sets a limit.
    most = 2 * signal.power * (signal.stop - signal.start) / (count * scale)
    power = min(max(power - noise, signal.power / DEPTH), most)
    return altered(signal, start=start, stop=stop, power=power)


def refine_band(signal: Measured, settings: DetectorSettings) -> Measured:
    """Measure a signal that is only a few of the detector's bins wide in a finer spectrum, and centre it."""
    if signal.bandwidth_hz > COARSE_BINS * settings.bin_hz:
        return signal
    for _ in range(2):  # each pass can narrow it some twenty times
        size = min(FINE_BINS, 1 << max(len(signal.samples) // LEAST_FRAMES, 1).bit_length() - 1)
        bin_hz = signal.sample_rate / size
        if size < 16 or bin_hz >= settings.bin_hz:
            break
        if not (occupied := _occupied_bins(signal, size)):
            break
        centre_hz, bandwidth_hz = (occupied[0] + occupied[-1]) / 2 * bin_hz, len(occupied) * bin_hz
        signal = altered(signal, offset_hz=signal.offset_hz + centre_hz, bandwidth_hz=bandwidth_hz)
        if bandwidth_hz > signal.sample_rate / 6:
            return altered(signal, samples=shift(signal.samples, -centre_hz, signal.sample_rate))
        signal = narrowed(signal, centre_hz, bin_hz)
    return signal


def _occupied_bins(signal: Measured, size: int) -> range:
    """Return the bins, counted from 0 Hz, from the lowest that holds the signal to the highest."""
    hop = size // 2 * (1 + 2 * len(signal.samples) // (size * MOST_FRAMES))
    spectrum, frames = kernels.welch(signal.samples, size, hop)
    reach = min(int(signal.bandwidth_hz / 2 / signal.sample_rate * size + 1), size // 2)
    near = spectrum[size // 2 - reach : size // 2 + reach + 1].tolist()
    noise = signal.noise_density * signal.sample_rate
    limit = max(noise * max(kernels.exceeded(frames, 1, EDGE_CHANCE), 1.6), noise + (max(near) - noise) / DEPTH)
    occupied = [place for place, level in enumerate(near, -reach) if level > limit]
    return range(occupied[0], occupied[-1] + 1) if occupied else range(0)


def is_dc_spike(signal: Measured, settings: DetectorSettings) -> bool:
    """Say whether most of the signal is a slow drift at the tuned frequency, as direct conversion leaves."""
    step = min(math.ceil(max(SLOW_S, 1 / settings.bin_hz) * signal.sample_rate), len(signal.samples))
    if abs(signal.offset_hz) > signal.bandwidth_hz / 2 + settings.bin_hz or not step:
        return False
    at_dc = shift(signal.samples[: len(signal.samples) // step * step], signal.offset_hz, signal.sample_rate)
    above_noise = mean_power(at_dc) - signal.noise_density * signal.passband_hz
    return mean_power(at_dc.reshape(-1, step).mean(1)) > above_noise / 2
