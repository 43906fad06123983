"""The detector on noise, beside stock blocks that do only its FFT binning. Reading is left out on both sides."""

import time
from pathlib import Path

import numpy as np
from gnuradio import rfsei
from sensing.detector import Chain, cpu_seconds, reading, stock

from gnuradio.rfsei.sensing.sensor import Sensor
from gnuradio.rfsei.sensing.settings import DetectorSettings
from gnuradio.rfsei.simulate.channel import noise

from .cases import Case, Size, kept
from .measuring import Seconds
from .recordings import BAND_RATE, looped

NOISE_SAMPLES = 1 << 22


@kept
def hiss(folder: Path, size: Size) -> Path:
    return looped(folder, noise(np.random.default_rng(size.seed), NOISE_SAMPLES, 1e-2), BAND_RATE, size.count)


def library(path: Path) -> float:
    recording, sensor, seconds = rfsei.open_recording(path), Sensor(DetectorSettings(BAND_RATE), receipts=0), 0.0
    for chunk in recording.chunks(recording.segments[0]):
        start = time.process_time()
        while len(chunk):
            chunk = chunk[sensor.push(chunk) :]
            list(sensor.signals())
        seconds += time.process_time() - start
    return seconds


def in_flowgraph(chain: Chain) -> Seconds:
    def seconds(path: Path) -> float:
        samples = path.with_suffix(".sigmf-data")
        return cpu_seconds(samples, chain) - cpu_seconds(samples, reading)

    return Seconds(seconds)


WAYS = {"library": Seconds(library), "block": in_flowgraph(lambda: [rfsei.energy_detector(BAND_RATE)])}
CASES = [Case("detector", 200, "ms of noise at 61.44 MS/s", hiss, "stock FFT blocks", in_flowgraph(stock), WAYS)]
