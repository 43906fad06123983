"""Attractors and veins: errors that are too lopsided for chance.

Each must pass a binomial test of the errors. The errors of one burst are not independent, so where bursts are known
it must pass a second test, in which a burst counts once however many frames it has.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse
from scipy.special import betainc

from ..arrays import Floats, Integers
from .measures import error_counts
from .tally import Tally, row_of_entries, sums

LEVEL = 0.001  # the chance of any false attractor in a model's report, and of any false vein
VEIN_ODDS = 1.5  # the margin over the other classes' rate, which is itself only an estimate
MARKINGS = 2  # the ways in which `_marks` lets a burst count


def attractors(cube: xr.DataArray, tally: Tally | None = None) -> pd.DataFrame:
    """The classes that draw more than an even share of the others' errors, at one value or over all. Worst first.

    Without a `tally` that knows their bursts, the errors are taken to be independent.
    """
    counts, names = cube.values, cube["predicted"].values
    drawn, trials = (np.vstack([part, part.sum(0)]) for part in _drawn_and_trials(counts))
    p_values = _binomial_tail(drawn, trials, _even(len(names)))
    if tally and tally.groups.burst is not None and p_values.min() * p_values.size <= LEVEL:
        p_values = np.maximum(p_values, _attraction_of_bursts(tally))
    p_values = np.minimum(p_values * p_values.size, 1)
    ratios = drawn / np.maximum(trials, 1) / _even(len(names))
    sources = counts.sum(0) * ~np.eye(len(names), dtype=bool)
    peak = np.lexsort((-ratios[:-1], p_values[:-1] > LEVEL), 0)[0]
    table = pd.DataFrame(
        {
            "class": names,
            "errors_drawn": drawn[-1],
            "share_of_errors": drawn[-1] / max(drawn[-1].sum(), 1),
            "ratio": ratios[-1],
            "peak_value": cube[cube.dims[0]].values[peak],
            "peak_ratio": ratios[peak, np.arange(len(names))],
            "main_source": names[sources.argmax(0)],
            "main_source_share": sources.max(0) / np.maximum(drawn[-1], 1),
            "p_value": p_values.min(0),
        }
    )
    return table[table["p_value"] <= LEVEL].sort_values("ratio", ascending=False, kind="stable", ignore_index=True)


def veins(cube: xr.DataArray, tally: Tally | None = None) -> pd.DataFrame:
    """The pairs whose confusion no attractor explains, and which stay significant without their strongest value."""
    counts, names = cube.values, cube["predicted"].values
    pairs, wrong = len(names) * (len(names) - 1), ~np.eye(len(names), dtype=bool)
    drawn, trials, expected = _without_strongest_layer(counts)
    chance = expected / np.maximum(trials, 1)
    p_values = _binomial_tail(drawn * wrong, trials, VEIN_ODDS * chance / (1 + (VEIN_ODDS - 1) * chance))
    if tally and tally.groups.burst is not None and p_values.min() * pairs <= LEVEL:
        p_values = np.maximum(p_values, _pairing_of_bursts(tally, counts))
    true, predicted = np.nonzero((p_values * pairs <= LEVEL) & wrong)
    cells, errors = counts[:, true, predicted], error_counts(counts)[:, true]
    table = pd.DataFrame(
        {
            "true": names[true],
            "predicted": names[predicted],
            "errors": cells.sum(0),
            "rate": cells.sum(0) / counts.sum((0, 2))[true],
            "share_of_errors": cells.sum(0) / errors.sum(0),
            "values_above_even": (cells * (len(names) - 1) > errors).sum(0),
            "p_value": p_values[true, predicted] * pairs,
        }
    )
    return table.sort_values("rate", ascending=False, kind="stable", ignore_index=True)


def draw_ratios(cube: xr.DataArray) -> Floats:
    """The errors that each class draws over all values, as a multiple of its even share."""
    drawn, trials = _drawn_and_trials(cube.values.sum(0))
    return drawn / np.maximum(trials, 1) / _even(len(drawn))


def _even(classes: int) -> float:
    return 1 / max(classes - 1, 1)


def _binomial_tail(drawn: Floats, trials: Floats, chance: Floats | float) -> Floats:
    """The chance of drawing as many or more, or 1 where no more than the expected number was drawn."""
    above = drawn > trials * chance + 1e-9
    drawn, trials, chance = (np.broadcast_to(part, above.shape)[above] for part in (drawn, trials, chance))
    tail = np.ones(above.shape)
    tail[above] = betainc(drawn, trials - drawn + 1, chance)
    return tail


def _drawn_and_trials(counts: Floats | Integers) -> tuple[Floats, Floats]:
    """For each class: the errors that name it, and those that could have."""
    errors = error_counts(counts)
    return counts.sum(-2) - np.einsum("...ii->...i", counts), errors.sum(-1, keepdims=True) - errors


def _usual_rates(layer: Integers) -> Floats:
    """For each pair, the rate at which the other classes' errors name the same class; at least an even share."""
    drawn, trials = _drawn_and_trials(layer)
    others = (drawn - layer) / np.maximum(trials - error_counts(layer)[:, None], 1)
    return np.clip(others, _even(len(layer)), 1, out=others)


def _without_strongest_layer(counts: Integers) -> Floats:
    """Sum, for each pair: its errors, those of its true class, and the number to expect of it."""
    size = counts.shape[-1]
    totals, strongest, largest = np.zeros((3, size, size)), np.zeros((3, size, size)), np.full((size, size), -np.inf)
    for layer, errors in zip(counts, error_counts(counts)[..., None], strict=True):
        expected = _usual_rates(layer) * errors
        excess = layer - expected
        stronger = excess > largest
        np.maximum(largest, excess, out=largest)
        for total, kept, part in zip(totals, strongest, (layer, errors, expected), strict=True):
            total += part
            np.copyto(kept, part, where=stronger)
    return np.maximum(totals - strongest, 0) if len(counts) > 1 else totals


def _marks(errors: sparse.csr_array, sets: Integers, count: int) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Let each burst mark its commonest wrong class, and then every class that has more than an even share.

    If errors are even, any wrong class is as likely to be marked, whatever a burst's frames do together. Yield, for
    each set of bursts: the marks on each class, the number of bursts, and the marks that each class should expect.
    """
    size, owner, lengths = errors.shape[1], row_of_entries(errors), np.diff(errors.indptr)
    commonest = errors.data == np.repeat(errors.max(axis=1).toarray(), lengths)
    shared = commonest / np.repeat(sums(owner, commonest, len(lengths)).clip(1), lengths)
    above_even = errors.data > np.repeat(errors.sum(axis=1) * _even(size), lengths)
    cells, bursts = np.repeat(sets * size, lengths) + errors.indices, sums(sets, lengths > 0, count)
    for marks in (shared, above_even):
        marked = sums(cells, marks, count * size).reshape(count, size)
        yield marked, bursts, sums(sets, sums(owner, marks, len(lengths)), count) * _even(size)


def _attraction_of_bursts(tally: Tally) -> Floats:
    """P-values for each class at each value, and in the last row for all values together."""
    size, groups = len(tally.classes), tally.groups

    def test(errors: sparse.csr_array, sets: Integers, layers: int) -> Floats:
        tails = []
        for marked, *own in _marks(errors, sets, layers * size):
            bursts, expected = (part.sum(1, keepdims=True) - part for part in (x.reshape(layers, size) for x in own))
            tails.append(_binomial_tail(marked.reshape(layers, size, size).sum(1), bursts, expected / bursts.clip(1)))
        return MARKINGS * np.minimum(*tails)

    each_value = test(tally.errors, groups.value * size + groups.true, len(tally.values))
    return np.vstack([each_value, test(tally.pooling @ tally.errors, tally.burst_true, 1)])


def _pairing_of_bursts(tally: Tally, counts: Integers) -> Floats:
    """P-values for each pair. Errors that name an attractor weigh less, or it would take every burst's mark."""
    size, errors = len(tally.classes), tally.errors.copy()
    usual = np.array([_usual_rates(layer) for layer in counts], np.float32)
    errors.data *= _even(size) / usual.ravel()[tally.cells(errors)]
    tails = []
    for marked, bursts, expected in _marks(tally.pooling @ errors, tally.burst_true, size):
        others = (marked.sum(0) - marked) / np.maximum(bursts.sum() - bursts - bursts[:, None], 1)
        chance = np.clip(others, (expected / bursts.clip(1))[:, None], 1)
        tails.append(_binomial_tail(marked, bursts[:, None], chance))
    return MARKINGS * np.minimum(*tails)
