"""Labelled feature vectors, from generated signals that went through a receiver, the detector and isolation."""

import itertools
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Integers, Mask, Samples
from ..defaults import Arch
from ..dsp.levels import mean_power
from ..record import UNKNOWN
from ..sensing.sensor import Sensor
from ..sensing.settings import DetectorSettings
from ..signal import Signal
from ..simulate.rarities import draw_for_training
from ..simulate.reception import Reception, log_uniform, receive
from ..simulate.unknowns import draw_unknown
from ..standards import standard
from ..standards.base import Excerpt
from .architectures import INPUTS

# For each scene of a cell. A packet gives fewer examples, and unknown signals are far more varied.
PACKET_SCENES, UNKNOWN_SCENES = 2, 4
SIGNALS_READ = 24  # of a scene; an idle cell can make hundreds
SIGNALS_KEPT = {"burst": 3, "fringe": 1, "carrier": 2, "probe": 2, "sliver": 1}
# The transmitter's share of a signal's power. Between these two, neither its label nor "unknown" would be fair.
PRESENT_SHARE, ABSENT_SHARE = 0.1, 0.01
NARROWEST_PART_HZ = 100e3  # a narrower piece of a wider signal, such as one pilot, is a sliver and says little
CROPPED_FROM_S, SHORTEST_CROP_S = 3e-3, 0.8e-3


@dataclass(frozen=True, eq=False)
class Examples:
    classes: tuple[str, ...]
    features: Floats  # one row per example
    labels: Integers  # into `classes`; one past the last is "unknown"
    scenes: Integers  # examples that share a number stay on one side of any split
    arch: Arch = Arch.DEFAULT  # whose features these are

    def subset(self, kept: Mask) -> "Examples":
        return Examples(self.classes, self.features[kept], self.labels[kept], self.scenes[kept], self.arch)


def generate(
    classes: Sequence[str],
    scenes: int,
    seed: int,
    on_scene: Callable[[], object] = lambda: None,
    arch: Arch = Arch.DEFAULT,
) -> Examples:
    """Simulate at least that many scenes of each class. `on_scene` is called after each round of all of them."""
    names = (*classes, UNKNOWN)
    rows, labels, numbers = bytearray(), [], []  # a list of rows would have to be copied, at gigabytes
    for scene in range(scenes):
        for rng, label in one_round(classes, scene, seed):
            for excerpt, truth in labelled_excerpts(rng, label):
                rows += INPUTS[arch].extract(excerpt).astype(np.float32, copy=False).tobytes()
                labels.append(names.index(truth))
                numbers.append(scene)
        on_scene()
    table = np.frombuffer(rows, np.float32).reshape(-1, INPUTS[arch].size)
    return Examples(tuple(classes), table, np.array(labels, np.int64), np.array(numbers, np.int64), arch)


def one_round(classes: Sequence[str], scene: int, seed: int) -> Iterator[tuple[np.random.Generator, str]]:
    """Yield the generator and the class of each scene that has that number."""
    for label in (*classes, UNKNOWN):
        for repeat in range(UNKNOWN_SCENES if label == UNKNOWN else 1 if standard(label).periodic else PACKET_SCENES):
            yield np.random.default_rng([seed, zlib.crc32(label.encode()), scene, repeat]), label


def draw_reception(rng: np.random.Generator, label: str, kind: str | None = None) -> Reception:
    """`kind` picks the kind of an unknown signal."""
    steady = rng.random() < 0.5 if label == UNKNOWN else standard(label).periodic
    if steady:
        duration_s = rng.uniform(12e-3, 21e-3) if rng.random() < 0.5 else log_uniform(rng, 1e-3, 12e-3)
    else:
        duration_s = log_uniform(rng, 0.1e-3, 5e-3) if rng.random() < 0.7 else rng.uniform(5e-3, 21e-3)
    waveform = draw_unknown(rng, duration_s, kind) if label == UNKNOWN else draw_for_training(rng, label, duration_s)
    return receive(rng, waveform, steady)


def detect(samples: Samples, rate: float) -> Iterator[Signal]:
    """Yield the signals that a scan would classify."""
    sensor = Sensor(DetectorSettings(rate), receipts=0)
    while len(samples):
        samples = samples[sensor.push(samples) :]
        yield from (signal for signal in sensor.signals() if len(signal.samples))
    sensor.end_segment()
    yield from (signal for signal in sensor.signals() if len(signal.samples))


def transmitted_share(signal: Signal, reception: Reception) -> float:
    """Estimate how much of the signal's power is the transmitter's, taking its spectrum to be flat."""
    count = round(len(signal.samples) * signal.input_rate / signal.sample_rate)
    sent = mean_power(reception.clean[signal.excerpt_start : signal.excerpt_start + count])
    low_hz = max(signal.offset_hz - signal.bandwidth_hz / 2, reception.low_hz)
    high_hz = min(signal.offset_hz + signal.bandwidth_hz / 2, reception.high_hz)
    return sent * max(high_hz - low_hz, 0) / reception.bandwidth_hz / (mean_power(signal.samples) or 1.0)


def labelled_excerpts(rng: np.random.Generator, label: str) -> Iterator[tuple[Excerpt, str]]:
    """Yield a few of the signals in a random scene of that class. Its noise, spurs and splatter are "unknown"."""
    return isolated_excerpts(rng, draw_reception(rng, label), label)


def isolated_excerpts(rng: np.random.Generator, reception: Reception, label: str) -> Iterator[tuple[Excerpt, str]]:
    signals = list(itertools.islice(detect(reception.samples, reception.sample_rate), SIGNALS_READ))
    room = dict(SIGNALS_KEPT)
    for index in rng.permutation(len(signals)):
        signal = signals[index]
        share = transmitted_share(signal, reception)
        present = share > PRESENT_SHARE
        is_sliver = present and signal.bandwidth_hz <= min(NARROWEST_PART_HZ, reception.bandwidth_hz / 4)
        kind = "sliver" if is_sliver else signal.kind
        if room[kind] and (present or share < ABSENT_SHARE):
            room[kind] -= 1
            excerpt = signal.excerpt()
            yield excerpt, label if present else UNKNOWN
            if present and not is_sliver and reception.steady and excerpt.duration_s > CROPPED_FROM_S:
                yield from ((crop, label) for crop in crops(rng, excerpt))


def crops(rng: np.random.Generator, excerpt: Excerpt) -> Iterator[Excerpt]:
    """Features read only a part of a long excerpt, so a later part is a new example at little cost."""
    count = len(excerpt.samples)
    for length in (0.8 * count, log_uniform(rng, SHORTEST_CROP_S * excerpt.sample_rate, count)):
        first = int(rng.uniform(0, count - length))
        crop = excerpt.samples[first : first + int(length)]
        if mean_power(crop) > 0.7:  # or it may have fallen in a pause
            yield replace(excerpt, samples=crop)
