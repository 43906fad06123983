"""An emitter model's predictions for test bursts, with fresh noise at each SNR."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..emitters.dataset import Dataset
from ..emitters.model import EmitterModel
from ..emitters.noise import add_noise
from ..errors import RfseiError
from .predictions import effective_snr_db
from .trial import Trial

BURSTS_PER_PART = 256
SINGLE = "frame"  # in the place of a rule
CARRIED = ("receiver", "day", "modulation")  # the export's columns that the table repeats


def testable(model: EmitterModel, data: Dataset, trial: Trial) -> Dataset:
    """The bursts of the model's own emitters, cut as its training bursts were."""
    if (data.frame_length, data.export.channel.sample_rate) != (model.frame_length, model.channel.sample_rate):
        raise RfseiError(
            f"The data has frames of {data.frame_length} samples at {data.export.channel.sample_rate:g} S/s, and the "
            f"model takes {model.frame_length} at {model.channel.sample_rate:g}. Give the recordings, or export again."
        )
    data = data.where(emitter=model.classes).within(model.card.span)
    data = data.select(data.frame_counts > 0)
    if not len(data):
        raise RfseiError(
            f"No test burst is from one of the model's emitters, such as {model.classes[0]!r}, and fills a frame. "
            "Check the labels and the split."
        )
    if trial.bursts:
        turn = pd.Series(np.random.default_rng(trial.seed).permutation(len(data)))
        data = data.select(turn.groupby(data.labels(model.classes)).rank().to_numpy() <= trial.bursts)
    return replace(data, lengths=np.minimum(data.frame_counts, max(trial.frames)) * data.frame_length)


def emitter_predictions(
    model: EmitterModel, data: Dataset, trial: Trial, on_progress: Callable[[float], object] = lambda share: None
) -> Iterator[pd.DataFrame]:
    """Yield the table in parts, for data that is `testable`. The best emitter is always named, never "unknown"."""
    sizes = sorted({min(frames, int(data.frame_counts.max())) for frames in trial.frames} - {1})
    decisions = [(1, SINGLE), *((size, rule) for size in sizes for rule in model.rules)]
    for first in range(0, len(data), BURSTS_PER_PART):
        part, rows = data.select(np.arange(first, min(first + BURSTS_PER_PART, len(data)))), []
        for burst in range(len(part)):
            rows.append(_counted(burst, _scores(model, part, burst, trial, decisions)))
            on_progress((first + burst + 1) / len(data))
        yield _named(np.concatenate(rows), model, part, trial, decisions)


def _scores(
    model: EmitterModel, data: Dataset, burst: int, trial: Trial, decisions: list[tuple[int, str]]
) -> Iterator[Floats]:
    """Yield [SNR, decision, class] for each kind of decision. An aggregated one takes the burst's first frames."""
    rng = np.random.default_rng([trial.seed, data.bursts[burst]])  # so every model meets the same noise
    noisy = np.stack([add_noise(data.frames(burst), snr_db, rng) for snr_db in trial.snr_db])
    each = model.frame_log_probabilities(noisy)
    for size, rule in decisions:
        if rule == SINGLE:
            yield each
        elif rule == "joint":
            from_start = data.span[0] == model.card.span[0]
            yield model.judge(noisy[:, :size].reshape(len(noisy), -1), rule, from_start)[0][:, None]
        else:
            yield model.aggregate(each[:, :size], rule)[:, None]


def _counted(burst: int, scores: Iterator[Floats]) -> Integers:
    """Rows of burst, kind of decision, SNR, first choice, second choice and count."""
    rows = []
    for kind, each in enumerate(scores):
        snrs, _, classes = each.shape
        first = each.argmax(-1)
        second = np.where(np.arange(classes) == first[..., None], -np.inf, each).argmax(-1)
        cells, counts = np.unique((np.arange(snrs)[:, None] * classes + first) * classes + second, return_counts=True)
        places = np.unravel_index(cells, (snrs, classes, classes))
        rows.append(np.column_stack(np.broadcast_arrays(burst, kind, *places, counts)))
    return np.concatenate(rows)


def _named(
    rows: Integers, model: EmitterModel, data: Dataset, trial: Trial, decisions: list[tuple[int, str]]
) -> pd.DataFrame:
    burst, kind, snr, first, second, count = rows.T
    names, snr_db = np.array(model.classes, object), np.array(trial.snr_db, float)[snr]
    sizes, rules = map(np.array, zip(*decisions, strict=True))
    return pd.DataFrame(
        {
            "true": data.column("emitter")[burst],
            "predicted": names[first],
            "second": names[second],
            "count": count,
            "snr_db": snr_db,
            "effective_snr_db": effective_snr_db(snr_db, data.column("snr_db")[burst]),
            "frames": sizes[kind],
            "rule": rules[kind],
            "burst": data.bursts[burst],
            **{name: data.column(name)[burst] for name in CARRIED if any(data.export.columns.get(name, ()))},
        }
    )
