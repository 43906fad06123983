"""Each training burst as the default model may meet it: whole or in part, noisier, or through the detector's filter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ..arrays import Floats, Integers, Mask, Samples
from ..dsp.resample import resample, shift
from ..sensing.grouping import DEPTH
from . import features, gauges
from .dataset import Dataset
from .noise import add_noise
from .spectra import power_spectrum

WIDE_SNRS_DB, WHOLE_SNRS_DB = (-10.0, 45.0), (10.0, 45.0)
FAINT_SNRS_DB = (-13.0, -3.0)  # of single frames, which show the model what no evidence looks like
CLEAN_DB = 20.0  # the top of a given range of SNR, below which the gauges would be taught on noise
# A burst that is played several times over, under fresh noise, shows what a longer weak one would give.
LOOPS, SHORTEST_LOOPED, LOOPED_SNRS_DB = 4, 2048, (-11.0, 5.0)
MOST_COPIES, FEWEST_COPIES = 24, 4
MOST_ROWS, MOST_SAMPLES = 90_000, 200_000_000
LONGEST = 1 << 15  # samples in a view
UNIT = 128  # lengths are counted in these
WHOLE_COPIES = 4  # the first copies are the whole burst, and also give its opening
CLEAN_EVERY, FILTERED_EVERY, FAINT_EVERY, LOOPED_EVERY = 5, 4, 6, 12  # copies
UNREAD = 1e6  # a reading that no fine expert accepts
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
    readings: Floats
    is_clean: Mask  # not filtered, and with no added noise, or the least that the training SNR allows

    def select(self, kept: Mask | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[kept] for field in fields(self)))


@dataclass(frozen=True)
class _Copy:
    lengths: Integers
    snr_db: tuple[float, float] | None
    is_whole: bool
    is_filtered: bool = False
    is_clean: bool = False
    is_read: bool = False  # by the gauges, which are slow, and no use on a view far noisier than the clean ones


def draw_views(
    parts: Sequence[Dataset],
    emitters: Sequence[str],
    snr_db: tuple[float, float] | None,
    seed: int,
    on_progress: Callable[[float], object],
) -> tuple[Views, Floats]:
    """Return the views, and the openings of the first, which are whole. Bursts are numbered through all the parts."""
    lengths = np.minimum(np.concatenate([part.lengths for part in parts]), LONGEST)
    labels = np.concatenate([part.labels(emitters) for part in parts])
    bursts = [(part, number) for part in parts for number in range(len(part))]
    rng, batches, openings = np.random.default_rng([seed, 1]), [], []
    copies = _plan(rng, lengths, snr_db)
    for count, copy in enumerate(copies):
        for numbers in _batches(copy.lengths):
            heard = _heard(rng, [part.samples(own) for part, own in map(bursts.__getitem__, numbers)], copy, numbers)
            found = features.averages(heard)
            described = np.full(len(numbers), count), labels[numbers], copy.lengths[numbers] / UNIT
            averages = found.carrier, np.hstack(found.groups), found.kind, found.uncentred
            readings = _readings(heard, found.carrier, copy)
            batches.append((numbers, *described, *averages, readings, np.full(len(numbers), copy.is_clean)))
            if copy.is_whole:
                openings.append(np.hstack(features.opening(heard)))
        on_progress((count + 1) / len(copies))
    return Views(*map(np.concatenate, zip(*batches, strict=True))), np.concatenate(openings)


def _readings(bursts: Samples, carrier: Floats, copy: _Copy) -> Floats:
    if copy.is_read:
        return gauges.readings(bursts, carrier)
    return np.full((len(bursts), sum(gauges.GROUPS)), UNREAD, np.float32)


def _plan(rng: np.random.Generator, lengths: Integers, snr_db: tuple[float, float] | None) -> list[_Copy]:
    count = int(np.clip(min(MOST_ROWS / len(lengths), 2 * MOST_SAMPLES / lengths.sum()), FEWEST_COPIES, MOST_COPIES))
    quiet = snr_db and (max(snr_db[0], snr_db[1] - CLEAN_DB), snr_db[1])
    copies = []
    for number in range(count):
        is_whole = number < min(WHOLE_COPIES, count // 2)
        is_filtered = number % FILTERED_EVERY == FILTERED_EVERY - 1
        is_quiet = number % CLEAN_EVERY == (1 if snr_db else 0)  # copy 0 sets the threshold, so spans a given range
        usual = snr_db or (WHOLE_SNRS_DB if is_whole else WIDE_SNRS_DB)
        is_clean, own = is_quiet and not is_filtered, lengths if is_whole else _shortened(rng, lengths)
        copies.append(_Copy(own, quiet if is_quiet else usual, is_whole, is_filtered, is_clean, is_clean or is_whole))
    faint = _Copy(np.minimum(lengths, UNIT), _within(FAINT_SNRS_DB, snr_db), False, is_read=bool(snr_db))
    looped = np.where(lengths >= SHORTEST_LOOPED, np.maximum(np.minimum(LOOPS * lengths, LONGEST), lengths), lengths)
    long = _Copy(looped, _within(LOOPED_SNRS_DB, snr_db), False)
    return copies + [faint] * (count // FAINT_EVERY) + [long] * (count // LOOPED_EVERY)


def _within(usual: tuple[float, float], allowed: tuple[float, float] | None) -> tuple[float, float]:
    """Spread over all of a wide range, too few views would be faint enough to set the handicaps."""
    low, high = np.clip(usual, *(allowed or usual)).tolist()
    return low, high


def _shortened(rng: np.random.Generator, lengths: Integers) -> Integers:
    """Mostly long, since only those show fine differences, but down to one frame."""
    shares = np.where(
        rng.random(len(lengths)) < 0.75, rng.uniform(0.25, 1, len(lengths)), 0.25 * rng.random(len(lengths)) ** 2
    )
    units = 2 ** (np.rint(3 * np.log2(np.maximum(shares * lengths / UNIT, 1))) / 3)  # few sizes make large batches
    return np.minimum(UNIT * np.rint(units).astype(int), lengths)


def _batches(lengths: Integers) -> list[Integers]:
    """Group equal lengths, in batches that stay in the cache."""
    order = np.argsort(lengths, kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1)
    return [
        batch for run in runs for batch in np.array_split(run, -(-len(run) // max(2 * LONGEST // lengths[run[0]], 1)))
    ]


def _heard(rng: np.random.Generator, bursts: list[Samples], copy: _Copy, numbers: Integers) -> Samples:
    length = int(copy.lengths[numbers[0]])
    starts = [0 if copy.is_whole else rng.integers(max(len(burst) - length, 0) + 1) for burst in bursts]
    pieces = (burst[start : start + length] for burst, start in zip(bursts, starts, strict=True))
    clean = noisy = np.stack([piece if len(piece) == length else np.resize(piece, length) for piece in pieces])
    if copy.snr_db:
        frames = clean.reshape(len(clean), -1, length if length % UNIT else UNIT)
        noisy = add_noise(frames, rng.uniform(*copy.snr_db, (len(clean), 1)), rng).reshape(clean.shape)
    return np.stack([_isolated(rng, *pair) for pair in zip(noisy, clean, strict=True)]) if copy.is_filtered else noisy


def _isolated(rng: np.random.Generator, burst: Samples, clean: Samples) -> Samples:
    """Filter to about the band that the detector would find."""
    size = features.FEWEST_SAMPLES
    power = power_spectrum(clean[: 64 * size], size)
    occupied = np.fft.fftfreq(size)[power >= power.max() / DEPTH]
    centre, width = float(occupied.max() + occupied.min()) / 2, float(np.ptp(occupied)) + 1 / size
    passband = min(round(width * rng.uniform(*PASSBANDS) * size) / size, 1)
    return shift(resample(burst, 1.0, 1.0, centre, passband), centre, 1.0)
