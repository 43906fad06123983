"""Handicaps that keep weak bursts from all going to a few radios.

Where the evidence is faint, a radio with no close neighbours wins far more than its share. Each radio therefore has
a handicap for each strength of evidence, set so that all win equally often on the training data.
"""

import numpy as np

from ..arrays import Floats, Integers

STRENGTHS = np.array([0.2, 0.4, 0.8, 1.6, 3.2, 6.4])  # the levels' upper ends; stronger evidence is left alone
FEWEST_EACH = 8  # views of each radio at a level
ROUNDS = 60
STEP = 0.1


def balanced(scores: Floats, handicaps: Floats) -> Floats:
    """Apply handicaps[level, emitter] to scores[burst, emitter]."""
    levels, strengths = _levels(scores)
    return scores - strengths * np.pad(handicaps, ((0, 1), (0, 0)))[levels]


def no_handicaps(emitters: int) -> Floats:
    return np.zeros((len(STRENGTHS), emitters), np.float32)


def fit_handicaps(scores: Floats, labels: Integers) -> Floats:
    levels, strengths = _levels(scores)
    emitters = scores.shape[1]
    handicaps = no_handicaps(emitters)
    for level, handicap in enumerate(handicaps):
        own = scores[levels == level] / strengths[levels == level]
        if len(own) < FEWEST_EACH * emitters:
            continue
        # A radio that is often this weak in training is not thereby the likelier one later.
        truths = labels[levels == level]
        weights = 1 / (np.bincount(truths)[truths] + FEWEST_EACH)
        for done in range(ROUNDS):
            wins = np.bincount((own - handicap).argmax(1), weights, emitters) * emitters / weights.sum()
            handicap += STEP * (1 - done / ROUNDS) * np.log((wins + 0.1) / 1.1)
        handicap -= handicap.mean()
    return handicaps


def _levels(scores: Floats) -> tuple[Integers, Floats]:
    """The strength is how far the best score stands above the middle one."""
    strengths = scores.max(1) - np.median(scores, 1) + 1e-9
    return np.searchsorted(STRENGTHS, strengths), strengths[:, None]
