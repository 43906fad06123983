"""Measuring on validation bursts how far a model's frames can be believed."""

import numpy as np

from ..arrays import Floats, Integers
from .aggregation import log_softmax, summed, vote_table
from .card import ACCEPTED, Calibration
from .dataset import Dataset
from .model import EmitterModel
from .noise import add_noise

FRAMES_PER_EMITTER, FRAME_LIMITS = 62, (1024, 32768)
SHARPNESSES = np.geomspace(0.02, 2, 31)
REDUNDANCIES = np.append(0, np.geomspace(1e-3, 1, 19))


def calibrate(model: EmitterModel, validation: Dataset, snr_db: tuple[float, float] | None, seed: int) -> Calibration:
    classes, rng = len(model.classes), np.random.default_rng([seed, 2])
    data = validation.limited(max(int(np.clip(FRAMES_PER_EMITTER * classes, *FRAME_LIMITS)) // classes, 1))
    if not len(data):  # no burst fills a frame, so only the default model's joint rule will be used
        return Calibration(votes=np.zeros((classes, classes), np.float32))
    frames = np.concatenate([data.frames(burst) for burst in range(len(data))])
    if snr_db:
        frames = add_noise(frames, rng.uniform(*snr_db, len(frames)), rng)
    logits, labels = model.frame_logits(frames), data.labels(model.classes)
    truths = labels.repeat(data.frame_counts)
    sharpness = min(SHARPNESSES.tolist(), key=lambda value: _loss(log_softmax(value * logits), truths))
    bursts = np.split(log_softmax(sharpness * logits), np.cumsum(data.frame_counts)[:-1])
    redundancy = min(
        REDUNDANCIES.tolist(), key=lambda value: _loss(np.stack([summed(each, value) for each in bursts]), labels)
    )
    threshold = float(np.quantile([each.mean(0).max() for each in bursts], 1 - ACCEPTED, method="lower"))
    return Calibration(sharpness, redundancy, threshold, vote_table(truths, logits.argmax(1), classes))


def _loss(log_probabilities: Floats, labels: Integers) -> float:
    """Each label is doubted a little, or a set with no errors would call for certainty."""
    doubt = 1 / (len(labels) + 2)
    return -float(
        (1 - doubt) * log_probabilities[np.arange(len(labels)), labels].mean() + doubt * log_probabilities.mean()
    )
