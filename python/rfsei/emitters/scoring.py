"""How well a new model does on the test bursts, beside what the level or the carrier alone would have done."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..dsp.levels import mean_power, to_db
from .dataset import Dataset
from .features import rough_carrier
from .model import MOST_SAMPLES, EmitterModel

MOST_BURSTS = 2000
MOST_FRAMES = 16_384  # through a network, which is slow


@dataclass(frozen=True)
class Scores:
    """Shares of the test bursts."""

    bursts: int
    right: float  # with the best emitter always named
    accepted: float  # not called unknown
    right_without_opening: float | None  # for a model that uses the pattern of the first samples
    by_power: float
    by_carrier: float


def score(model: EmitterModel, training: Dataset, test: Dataset) -> Scores | None:
    if not len(test):
        return None
    prints = model.card.fingerprints
    training = training.thinned(MOST_BURSTS)
    test = test.thinned(MOST_BURSTS) if prints else test.limited(max(MOST_FRAMES // len(model.classes), 1))
    known, truths = training.labels(model.classes), test.labels(model.classes)

    def judged(from_start: bool) -> tuple[float, float]:
        results = [model.judge(burst[None, :MOST_SAMPLES], None, from_start) for burst in test]
        scores, margins = map(np.concatenate, zip(*results, strict=True))
        return float(np.mean(scores.argmax(1) == truths)), float(np.mean(margins >= 0))

    cues = zip(_cues(model, training).T, _cues(model, test).T, strict=True)
    by_power, *by_carrier = (_nearest_accuracy(learnt, known, seen, truths) for learnt, seen in cues)
    without_opening = judged(False)[0] if prints and prints.opened else None
    return Scores(len(test), *judged(True), without_opening, by_power, max(by_carrier))


def _cues(model: EmitterModel, data: Dataset) -> Floats:
    """Return each burst's level and carrier. The default model measures the carrier more finely as well."""
    rows = []
    for burst in data:
        batch = burst[None, :MOST_SAMPLES]
        finer = [model.embed(batch).traits[0, 0]] if model.card.fingerprints else []
        rows.append([to_db(mean_power(batch[0])), rough_carrier(batch)[0], *finer])
    return np.array(rows)


def _nearest_accuracy(learnt: Floats, known: Integers, seen: Floats, truths: Integers) -> float:
    labels = np.unique(known)
    medians = np.array([np.median(learnt[known == label]) for label in labels])
    return float(np.mean(labels[np.abs(seen[:, None] - medians).argmin(1)] == truths))
