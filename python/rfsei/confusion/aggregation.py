"""Accuracy against the number of frames that a decision takes."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Floats
from .intervals import accuracy_intervals
from .tally import Tally

VOTE = "majority vote"
MOST_VOTERS = 500_000  # frames; a larger table's votes are taken in a random sample of its bursts
GROWTH = 4


def accuracy_by_frames(tallies: Mapping[tuple[int, str], Tally]) -> pd.DataFrame:
    """Use the table's own aggregated decisions. If it has bursts of single frames and nothing else, let those vote."""
    curves = [_curve(tally, frames, rule, tally.hits, tally.totals) for (frames, rule), tally in tallies.items()]
    (frames, _), tally = next(iter(tallies.items()))
    if len(tallies) == 1 and frames == 1 and tally.groups.burst is not None:
        curves += [_curve(tally, size, VOTE, wins, voted) for size, wins, voted in _votes(tally)]
    return pd.concat(curves, ignore_index=True).dropna(subset="accuracy")


def _curve(tally: Tally, frames: int, rule: str, hits: Floats, totals: Floats) -> pd.DataFrame:
    bursts = tally.groups.burst is not None
    accuracy, low, high = accuracy_intervals(tally.groups.value, hits, totals, len(tally.values), bursts=bursts)
    columns = {"rule": rule, "frames": frames, "value": tally.values, "accuracy": accuracy, "low": low, "high": high}
    return pd.DataFrame(columns | {"decisions": tally.per_value(totals).astype(np.int64)})


def _votes(tally: Tally) -> Iterator[tuple[int, Floats, Floats]]:
    """Draw frames from each burst at random, up to the median burst's length. A shorter burst gives all it has."""
    rng = np.random.default_rng(0)
    longest = int(np.median(tally.totals[tally.totals > 0]))
    chosen = rng.permutation(np.flatnonzero((tally.totals > 0) & (tally.totals <= MOST_VOTERS)))
    chosen = chosen[tally.totals[chosen].cumsum() <= MOST_VOTERS]
    if longest < 2 or not len(chosen):
        return
    votes, lengths = tally.votes[chosen], tally.totals[chosen].astype(np.int64)
    voter = np.repeat(np.arange(len(chosen)), lengths)
    choice = np.repeat(votes.indices, votes.data.astype(np.int64))[np.argsort(voter + rng.random(len(voter)))]
    turn = np.arange(len(voter)) - np.repeat(lengths.cumsum() - lengths, lengths)
    for size in sorted({min(GROWTH**power, longest) for power in range(1, longest.bit_length())}):
        early = turn < size
        counts = sparse.csr_array((np.ones(early.sum()), (voter[early], choice[early])), votes.shape)
        wins, voted = np.zeros((2, len(tally.totals)))
        wins[chosen], voted[chosen] = _chance_of_winning(counts, tally.groups.true[chosen]), 1
        yield size, wins, voted


def _chance_of_winning(counts: sparse.csr_array, true: Floats) -> Floats:
    """A tie is settled by lot."""
    most = np.maximum.reduceat(counts.data, counts.indptr[:-1])
    tied = np.add.reduceat(counts.data == np.repeat(most, np.diff(counts.indptr)), counts.indptr[:-1], dtype=float)
    return (counts[np.arange(len(true)), true] == most) / tied
