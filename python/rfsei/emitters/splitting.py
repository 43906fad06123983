"""Dividing bursts into training, validation and test data, in memory that does not grow with their number."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ..arrays import Integers
from ..errors import SettingError

TRAIN, VALIDATION, TEST = range(3)
HELD_SHARE = 0.1  # for validation, and again for the test


class Splitter:
    """Holds out whole groups, such as recordings, where an emitter has several, and else some of its bursts.

    `counts` gives the bursts of each (emitter, group), and `names` each group's name.
    """

    def __init__(self, counts: Mapping[tuple[int, int], int], names: Sequence[str], held_out: Collection[str]) -> None:
        self._members: dict[int, list[int]] = defaultdict(list)
        for emitter, group in counts:
            self._members[group].append(emitter)
        self._groups = Counter(emitter for emitter, _ in counts)
        self._split = np.full(len(names), TRAIN)
        self._held = np.zeros((3, max(self._groups) + 1), int)  # groups, by split and emitter
        self._held[TRAIN, list(self._groups)] = list(self._groups.values())
        for name in held_out:
            if name not in names:
                raise SettingError(f"--hold-out is {name!r}, but the values are {', '.join(sorted(names)[:20])}")
        for group in {names.index(name) for name in held_out}:
            self._hold(group, TEST)
        latest_first = sorted(self._members, key=lambda group: _natural(names[group]), reverse=True)
        for split in (VALIDATION,) if held_out else (TEST, VALIDATION):
            for group in latest_first:
                if self._should_hold(group, split):
                    self._hold(group, split)
        self._lacks = self._held == 0
        self._lacks[TEST] &= not held_out
        self._totals, self._seen = np.zeros((2, self._held.shape[1]), int)
        for (emitter, group), count in counts.items():
            self._totals[emitter] += count * (self._split[group] == TRAIN)

    @property
    def is_by_group(self) -> bool:
        """Whether no test burst shares its group with a training burst."""
        return bool(self._held[TEST].any() and not (self._lacks[TEST] & (self._totals >= 3)).any())

    def next_splits(self, emitters: Integers, groups: Integers) -> Integers:
        """Return the splits of the next bursts. Those held out singly are spread evenly over an emitter's."""
        splits = self._split[groups]
        free = np.flatnonzero(splits == TRAIN)
        free = free[np.argsort(emitters[free], kind="stable")]
        owners = emitters[free]
        ranks = self._seen[owners] + np.arange(len(free)) - np.searchsorted(owners, owners)
        self._seen += np.bincount(owners, minlength=len(self._seen))
        totals = self._totals[owners]
        held = 2 * np.maximum(np.rint(HELD_SHARE * totals).astype(int), 1) * (totals >= 3)
        before, after = ranks * held // totals, (ranks + 1) * held // totals
        turn = np.where(after > before, np.where(after % 2, VALIDATION, TEST), TRAIN)
        splits[free] = np.where(self._lacks[turn, owners], turn, TRAIN)
        return splits

    def _should_hold(self, group: int, split: int) -> bool:
        members = self._members[group]
        # Validation gets a group only if two are left to train on: one alone cannot show what varies between them.
        spare = 1 if split == TEST else 2
        return (
            self._split[group] == TRAIN
            and all(self._held[TRAIN, emitter] > spare for emitter in members)
            and any(self._held[split, each] < max(round(HELD_SHARE * self._groups[each]), 1) for each in members)
        )

    def _hold(self, group: int, split: int) -> None:
        self._split[group] = split
        self._held[TRAIN, self._members[group]] -= 1
        self._held[split, self._members[group]] += 1


def _natural(name: str) -> list[int | str]:
    return [int(piece) if place % 2 else piece for place, piece in enumerate(re.split(r"([0-9]{1,30})", name))]
