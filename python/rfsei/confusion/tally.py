"""One model's predictions as arrays, and the cube that they stack into."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from ..arrays import Floats, Integers, Mask
from ..errors import RfseiError
from .table import Source, Table, Where, load, naming, refuse_mixture


@dataclass(frozen=True, eq=False)
class Groups:
    """The rows of one burst at one value form a group. In a table with no bursts, those of one true class do."""

    value: Integers
    true: Integers
    burst: Integers | None  # a burst keeps its number at every value


@dataclass(frozen=True, eq=False)
class Tally:
    over: str
    values: list[Any]
    classes: list[str]
    groups: Groups
    # One entry per row:
    group: Integers
    predicted: Integers
    second: Integers | None
    count: Floats

    @staticmethod
    def of(table: Table) -> "Tally":
        columns, classes = table.columns, table.classes()
        values = columns["value"].distinct()
        layer = len(values) * len(classes)
        keys = columns["value"].ranks(values) * np.int32(len(classes)) + columns["true"].ranks(classes)
        if "burst" in columns:
            group, keys = pd.factorize(columns["burst"].codes.astype(np.int64) * layer + keys)
            # People number the bursts of each class from 0, so a burst is a class and a number.
            spelling = pd.factorize(np.array(columns["burst"].levels, object))[0]
            burst = pd.factorize(spelling[keys // layer] * len(classes) + keys % len(classes))[0]
        else:
            group, keys, burst = keys, np.arange(layer), None
        return Tally(
            table.over,
            values,
            classes,
            Groups(keys % layer // len(classes), keys % len(classes), burst),
            group.astype(np.int32, copy=False),
            columns["predicted"].ranks(classes),
            columns["second"].ranks(classes)
            if "second" in columns and {*columns["second"].levels} & {*classes}
            else None,
            columns["count"].array() if "count" in columns else np.ones(len(group)),
        )

    @cached_property
    def votes(self) -> sparse.csr_array:
        """How often each group was given each class."""
        shape = len(self.groups.true), len(self.classes)
        if shape[0] * shape[1] > len(self.count):
            return sparse.csr_array((self.count, (self.group, self.predicted)), shape)
        cells = self.group.astype(np.int64) * shape[1] + self.predicted  # counting needs no sort
        return sparse.csr_array(np.bincount(cells, self.count, shape[0] * shape[1]).reshape(shape))

    @cached_property
    def totals(self) -> Floats:
        return self.votes.sum(axis=1)

    @cached_property
    def hits(self) -> Floats:
        return self.votes[np.arange(len(self.groups.true)), self.groups.true]

    @cached_property
    def errors(self) -> sparse.csr_array:
        """`votes` without the right ones."""
        errors = self.votes.copy()
        errors.data[errors.indices == np.repeat(self.groups.true, np.diff(errors.indptr))] = 0
        errors.eliminate_zeros()
        return errors

    @cached_property
    def pooling(self) -> sparse.csr_array:
        """The matrix that sums each burst's groups over all values."""
        groups = len(self.groups.true)
        return sparse.csr_array((np.ones(groups), (self.groups.burst, np.arange(groups))))

    @cached_property
    def burst_true(self) -> Integers:
        return self.groups.true[self.pooling.indices[self.pooling.indptr[:-1]]]

    def cells(self, votes: sparse.csr_array) -> Integers:
        """Each entry's place in the flattened cube."""
        size = len(self.classes)
        return np.repeat((self.groups.value * size + self.groups.true) * size, np.diff(votes.indptr)) + votes.indices

    def stack(self, votes: sparse.csr_array) -> Floats:
        """Sum the groups of each value and true class."""
        size = len(self.classes)
        return sums(self.cells(votes), votes.data, len(self.values) * size**2).reshape(-1, size, size)

    def per_value(self, per_group: Floats) -> Floats:
        return sums(self.groups.value, per_group, len(self.values))

    def cube(self) -> xr.DataArray:
        names = np.array(self.classes, object)
        coordinates = [(self.over, self.values), ("true", names), ("predicted", names)]
        return xr.DataArray(self.stack(self.votes).astype(np.int64), coordinates, name="count")


def sums(places: Integers, weights: Floats | Mask, size: int) -> Floats:
    """The total weight at each place."""
    return np.bincount(places, weights, size).astype(float, copy=False)


def row_of_entries(matrix: sparse.csr_array) -> Integers:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def aggregations(table: Table) -> dict[tuple[int, str], Tally]:
    """Tally each number of frames and rule by itself. The first entry has the fewest frames, and gives the cube."""
    tallies = {
        (1 if frames is None else frames, rule or ""): Tally.of(rows)
        for frames, alike in table.split("frames")
        for rule, rows in alike.split("rule")
    }
    fewest, _ = min(tallies)
    rivals = {rule: tally for (frames, rule), tally in tallies.items() if frames == fewest}
    first, *others = rivals.values()
    if not all(other.cube().equals(first.cube()) for other in others):  # on one frame, rules may well agree
        refuse_mixture("rule", list(rivals))
    return tallies


def confusion_cube(source: Source, over: str = "snr_db", *, where: Where | None = None) -> xr.DataArray:
    """Count a table's predictions by value, true class and predicted class, and by model if it has that column."""
    with naming(source):
        cubes = {
            name: next(iter(aggregations(rows).values())).cube()
            for name, rows in load(source, over, None, where, None).split("model")
        }
        if not any(cube.any() for cube in cubes.values()):
            raise RfseiError("every count is 0.")
    if None in cubes:
        return cubes[None]
    return xr.concat(list(cubes.values()), pd.Index(list(cubes), object, name="model"), join="outer", fill_value=0)
