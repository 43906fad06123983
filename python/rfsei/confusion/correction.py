"""What a model's second choice, and knowledge of its bias at each value, would gain.

Each correction is learnt on half of the bursts and scored on the other half, both ways round. Scored on what it was
learnt from, it would show a gain in pure noise.
"""

import numpy as np
from scipy import sparse

from ..arrays import Floats, Integers, Mask
from .tally import Tally, row_of_entries, sums

MARGIN = 2  # standard deviations by which another class must lead before a prediction is renamed


def renaming_gain(tally: Tally) -> Floats:
    """The gain in accuracy from replacing each predicted class by the true class that most often lies behind it."""
    votes = tally.votes
    halves = [
        tally.stack(sparse.csr_array((half, votes.indices, votes.indptr), votes.shape))
        for half in _halves(tally, row_of_entries(votes), votes.data)
    ]
    gain = np.zeros(len(tally.values))
    for learnt, scored in (halves, halves[::-1]):
        best, most, right = learnt.argmax(1), learnt.max(1), np.einsum("vii->vi", learnt)
        change = np.take_along_axis(scored, best[:, None], 1)[:, 0] - np.einsum("vii->vi", scored)
        gain += change.sum(1, where=most - right > MARGIN * np.sqrt(most + right))
    return _share(tally, gain)


def second_choice(tally: Tally, second: Integers) -> tuple[Floats, Floats]:
    """Return top-2 accuracy, and the gain from taking the second choice where it is the more often right."""
    true, value = (part.astype(np.int32)[tally.group] for part in (tally.groups.true, tally.groups.value))
    width = len(tally.classes) + 1  # the last stands for a second choice that is no class
    first_cell, second_cell = value * width + tally.predicted, value * width + second % width
    first_right = tally.predicted == true
    second_right = (second == true) & ~first_right
    decisive = np.flatnonzero(first_right | second_right)
    change = np.where(second_right[decisive], 1, -1)

    def precision(cell: Integers, right: Mask, count: Floats) -> Floats:
        misses, hits = np.bincount(2 * cell + right, count, 2 * len(tally.values) * width).reshape(-1, 2).T
        return (hits / np.maximum(hits + misses, 1))[cell[decisive]]

    def per_value(weights: Floats) -> Floats:
        return sums(value[decisive], weights, len(tally.values))

    halves, gain = _halves(tally, tally.group, tally.count), np.zeros(len(tally.values))
    for learnt, scored in (halves, halves[::-1]):
        swapped = precision(second_cell, second_right, learnt) > precision(first_cell, first_right, learnt)
        gain += per_value(scored[decisive] * change * swapped)
    return _share(tally, per_value(tally.count[decisive])), _share(tally, gain)


def _halves(tally: Tally, group: Integers, counts: Floats) -> list[Floats]:
    """Split counts in two: each class's bursts by turns, or each prediction by lot where there are no bursts."""
    burst = tally.groups.burst
    if burst is None:
        first = np.random.default_rng(0).binomial(counts.astype(np.int64), 0.5).astype(float)
    else:
        turn = np.empty(burst.max() + 1, bool)
        turn[np.argsort(tally.burst_true, kind="stable")] = np.arange(len(turn)) % 2
        first = counts * turn[burst][group]
    return [first, counts - first]


def _share(tally: Tally, per_value: Floats) -> Floats:
    return per_value / np.maximum(tally.per_value(tally.totals), 1)
