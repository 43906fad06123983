"""Each training burst as the default model may meet it: whole or in part, noisier, or through the detector's filter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ..arrays import Floats, Integers, Mask, Samples
from ..dsp.resample import resample, shift
from ..sensing.grouping import DEPTH
from . import features
from .dataset import Dataset
from .noise import add_noise

WIDE_SNRS_DB = (-10.0, 45.0)
MOST_COPIES, FEWEST_COPIES = 32, 4
MOST_ROWS, MOST_SAMPLES = 100_000, 200_000_000
LONGEST = 1 << 15  # samples in a view
UNIT = 128  # lengths are counted in these
WHOLE_COPIES = 4  # the first copies are the whole burst, and also give its opening
FILTERED_EVERY = 4
PASSBANDS = (1.0, 2.0)  # times the burst's width


@dataclass(frozen=True, eq=False)
class Views:
    """One row for each. Copy 0 of a burst is the burst as it was recorded, unless the training SNR is given."""

    bursts: Integers
    copies: Integers
    labels: Integers
    lengths: Floats
    carrier: Floats
    centred: Floats
    kind: Floats
    uncentred: Floats

    def select(self, kept: Mask) -> Self:
        return type(self)(*(getattr(self, field.name)[kept] for field in fields(self)))


def draw_views(
    parts: Sequence[Dataset],
    emitters: Sequence[str],
    snr_db: tuple[float, float] | None,
    seed: int,
    on_progress: Callable[[float], object],
) -> tuple[Views, Floats]:
    """Return the views, and the openings of those that are whole. Bursts are numbered through all the parts."""
    lengths = np.minimum(np.concatenate([part.lengths for part in parts]), LONGEST)
    labels = np.concatenate([part.labels(emitters) for part in parts])
    copies = int(np.clip(min(MOST_ROWS / len(lengths), 2 * MOST_SAMPLES / lengths.sum()), FEWEST_COPIES, MOST_COPIES))
    whole_copies = min(WHOLE_COPIES, copies // 2)
    bursts = [(part, number) for part in parts for number in range(len(part))]
    rng, batches, openings = np.random.default_rng([seed, 1]), [], []
    for copy in range(copies):
        wanted = lengths if copy < whole_copies else _shortened(rng, lengths)
        for numbers in _batches(wanted):
            length = int(wanted[numbers[0]])
            cuts = [
                _stretch(rng, part.samples(own), length, copy >= whole_copies)
                for part, own in map(bursts.__getitem__, numbers)
            ]
            heard = _heard(rng, np.stack(cuts), copy, snr_db, is_whole=copy < whole_copies)
            found = features.averages(heard)
            described = np.full(len(numbers), copy), labels[numbers], np.full(len(numbers), length / UNIT)
            batches.append((numbers, *described, found.carrier, np.hstack(found.groups), found.kind, found.uncentred))
            if copy < whole_copies:
                openings.append(np.hstack(features.opening(heard)))
        on_progress((copy + 1) / copies)
    return Views(*map(np.concatenate, zip(*batches, strict=True))), np.concatenate(openings)


def _shortened(rng: np.random.Generator, lengths: Integers) -> Integers:
    """Mostly long, since only those show fine differences, but down to one frame."""
    shares = np.where(rng.random(len(lengths)) < 0.75, rng.uniform(0.25, 1, len(lengths)), 0.25 * rng.random() ** 2)
    units = 2 ** (np.rint(3 * np.log2(np.maximum(shares * lengths / UNIT, 1))) / 3)  # few sizes make large batches
    return np.minimum(UNIT * np.rint(units).astype(int), lengths)


def _batches(lengths: Integers) -> list[Integers]:
    """Group equal lengths, in batches that stay in the cache."""
    order = np.argsort(lengths, kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1)
    return [
        batch for run in runs for batch in np.array_split(run, -(-len(run) // max(2 * LONGEST // lengths[run[0]], 1)))
    ]


def _stretch(rng: np.random.Generator, samples: Samples, length: int, is_anywhere: bool) -> Samples:
    start = rng.integers(len(samples) - length + 1) if is_anywhere else 0
    return samples[start : start + length]


def _heard(
    rng: np.random.Generator, bursts: Samples, copy: int, snr_db: tuple[float, float] | None, is_whole: bool
) -> Samples:
    clean = bursts
    if snr_db or copy % 5:
        low, high = snr_db or (WIDE_SNRS_DB[0] + 20 * is_whole, WIDE_SNRS_DB[1])
        frame = UNIT if bursts.shape[1] % UNIT == 0 else bursts.shape[1]
        levels = rng.uniform(low, high, (len(bursts), 1))
        bursts = add_noise(bursts.reshape(len(bursts), -1, frame), levels, rng).reshape(bursts.shape)
    if copy % FILTERED_EVERY == FILTERED_EVERY - 1:
        return np.stack([_isolated(rng, *pair) for pair in zip(bursts, clean, strict=True)])
    return bursts


def _isolated(rng: np.random.Generator, burst: Samples, clean: Samples) -> Samples:
    """Filter to about the band that the detector would find."""
    size = features.FEWEST_SAMPLES
    spectra = np.fft.fft(clean[: len(clean) // size * size].reshape(-1, size)[:64] * np.hanning(size))
    power = np.vecdot(spectra.T, spectra.T).real
    occupied = np.fft.fftfreq(size)[power >= power.max() / DEPTH]
    centre, width = float(occupied.max() + occupied.min()) / 2, float(np.ptp(occupied)) + 1 / size
    passband = min(round(width * rng.uniform(*PASSBANDS) * size) / size, 1)
    return shift(resample(burst, 1.0, 1.0, centre, passband), centre, 1.0)
