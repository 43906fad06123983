"""Transmissions at chosen places in a band of white noise."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Samples
from ..dsp.levels import from_db
from ..dsp.resample import resample, shift
from ..sensing.array.geometry import squint, steering
from ..standards import standard
from ..standards.base import Waveform
from .channel import noise

NOISE_POWER = 1e-4
MOST_DRAWS = 2000


@dataclass(frozen=True)
class Placed:
    label: str
    waveform: Waveform
    offset_hz: float
    start_s: float
    snr_db: float
    azimuth_deg: float | None = None


def render(
    rng: np.random.Generator,
    placed: list[Placed],
    rate: float,
    duration_s: float,
    points: Floats | None = None,
    frequency_hz: float | None = None,
) -> Samples:
    """With the `points` of an array's antennas, in wavelengths at `frequency_hz`, each has a column of samples."""
    shape = (round(duration_s * rate),) if points is None else (round(duration_s * rate), len(points))
    samples = noise(rng, math.prod(shape), NOISE_POWER).reshape(shape)
    for signal in placed:
        waveform = signal.waveform
        power = NOISE_POWER * waveform.bandwidth_hz / rate * from_db(signal.snr_db)
        target = samples[round(signal.start_s * rate) :]
        moved = shift(resample(waveform.samples, waveform.sample_rate, rate)[: len(target)], signal.offset_hz, rate)
        if points is not None:
            wave = steering(points * squint(frequency_hz, signal.offset_hz), [signal.azimuth_deg or 0.0])
            moved = moved[:, None] * wave.astype(np.complex64)
        target[: len(moved)] += np.float32(power**0.5) * moved
    return samples


def draw_where(
    rng: np.random.Generator, label: str, duration_s: float, widest_hz: float = np.inf, **evidence: int | str
) -> Waveform:
    """Draw transmissions of a standard until one is narrow enough and has that evidence."""
    for _ in range(MOST_DRAWS):
        waveform = standard(label).draw(rng, duration_s)
        if waveform.bandwidth_hz <= widest_hz and evidence.items() <= waveform.evidence.items():
            return waveform
    raise ValueError(f"no {label} transmission has {evidence}")
