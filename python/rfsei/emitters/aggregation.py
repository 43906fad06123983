"""From the frames of a burst to one decision."""

import numpy as np

from ..arrays import Floats, Integers

RULES = ("joint", "sum", "multinomial")  # "joint" is the default model's, whose features span the frames


def log_softmax(scores: Floats) -> Floats:
    scores = scores - scores.max(-1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(-1, keepdims=True))


def summed(log_probabilities: Floats, redundancy: float) -> Floats:
    """Sum [..., frame, class]. The frames share their burst's drift and channel, so the sum is scaled down."""
    return log_softmax(log_probabilities.sum(-2) / (1 + redundancy * (log_probabilities.shape[-2] - 1)))


def multinomial(log_probabilities: Floats, votes: Floats) -> Floats:
    """The paper's rule: each frame casts one vote, and the class that would most likely get those votes wins."""
    return log_softmax(votes.T[log_probabilities.argmax(-1)].sum(-2))


def vote_table(truths: Integers, voted: Integers, classes: int) -> Floats:
    """Return the logarithm of the confusion matrix, with one more in each cell and rows that sum to 1."""
    counts = 1 + np.bincount(truths * classes + voted, minlength=classes**2).reshape(classes, classes)
    return np.log(counts / counts.sum(1, keepdims=True)).astype(np.float32)
