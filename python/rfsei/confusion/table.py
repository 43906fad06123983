"""A predictions table, checked and split by model."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from ..errors import RfseiError, SettingError
from ..files import PathLike
from .columns import Column, labels, natural_order, numbers, numbers_or_names, whole_numbers
from .reading import column_key, read_table

Source: TypeAlias = PathLike | pd.DataFrame
Where = Mapping[str, Sequence[object]]

AGGREGATION = ("frames", "rule")
OPTIONAL = ("count", "burst", "second", *AGGREGATION, "effective_snr_db")
MOST_CLASSES, MOST_VALUES, MOST_MODELS, MOST_CELLS = 2000, 256, 100, 100_000_000


@dataclass(frozen=True, eq=False)
class Table:
    """Columns by their role. That of the variable is `value`."""

    over: str
    columns: dict[str, Column]

    def split(self, role: str) -> Iterator[tuple[Any, "Table"]]:
        """Yield the rows of each level of a column, or all of them under None if there is no such column."""
        levels = self.columns[role].distinct() if role in self.columns else [None]
        if len(levels) == 1:
            yield levels[0], self
            return
        ranks = self.columns[role].ranks(levels)
        order = np.argsort(ranks.astype(np.min_scalar_type(len(levels))), kind="stable")
        for level, rows in zip(levels, np.split(order, np.bincount(ranks).cumsum()[:-1]), strict=True):
            yield level, Table(self.over, {name: column.take(rows) for name, column in self.columns.items()})

    def classes(self) -> list[str]:
        return sorted({*self.columns["true"].levels, *self.columns["predicted"].levels}, key=natural_order)


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Start each message with the table's name."""
    try:
        yield
    except RfseiError as error:
        raise type(error)(f"{'The table' if isinstance(source, pd.DataFrame) else source}: {error}") from error


def load(source: Source, over: str, by: str | None, where: Where | None, step: float | None) -> Table:
    over, conditions = column_key(over), {column_key(name): cells for name, cells in (where or {}).items()}
    if over in ("true", "predicted", "count"):
        raise SettingError(f"the variable cannot be {over}. Choose another column with --over.")
    roles = {"true": "true", "predicted": "predicted", "value": over, **({"model": column_key(by)} if by else {})}
    required = [*roles.values(), *conditions]
    roles |= {name: name for name in (*OPTIONAL, "model") if name not in (*roles, *roles.values())}
    wanted = {*roles.values(), *required}
    cells = source if isinstance(source, pd.DataFrame) else read_table(source, wanted, required)
    found = _chosen_rows(_columns(cells, wanted, required), conditions)
    del cells  # the columns that are not used can be large
    if over in AGGREGATION or not {*AGGREGATION} <= {*found}:  # alone, either may mean something else
        for other in AGGREGATION:
            if roles.pop(other, None) in found and over in AGGREGATION:
                _check_unmixed(found[over], found[other])
    table = Table(over, {role: _parsed(role, found[name]) for role, name in roles.items() if name in found})
    if step is not None:
        table.columns["value"] = _rounded(found[over], step)
    _check(table)
    return table


def _columns(cells: pd.DataFrame, wanted: set[str], required: list[str]) -> dict[str, Column]:
    keys = [column_key(heading) for heading in cells.columns]
    if missing := [name for name in dict.fromkeys(required) if name not in keys]:
        hint = " Name the variable's column with --over." if required[2] in missing else " Add it to the header."
        present = ", ".join(repr(str(heading)[:30]) for heading in cells.columns[:20])
        raise RfseiError(f"has no column named {' or '.join(missing)}. Its columns are {present}.{hint}")
    if repeated := [name for name in wanted if keys.count(name) > 1]:
        raise RfseiError(f"has more than one column named {repeated[0]}. Rename all but one.")
    return {key: Column.of(key, cells.iloc[:, place]) for place, key in enumerate(keys) if key in wanted}


def _chosen_rows(columns: dict[str, Column], conditions: Where) -> dict[str, Column]:
    """Leave out empty rows, the repeated headers of joined files, and what `conditions` does not ask for."""
    true, predicted = columns["true"], columns["predicted"]
    dropped = true.where(lambda cell: not cell) & predicted.where(lambda cell: not cell)
    dropped |= true.where(lambda cell: column_key(cell) == "true") & predicted.where(
        lambda cell: column_key(cell) == "predicted"
    )
    for name, cells in conditions.items():
        # Numbers are compared as numbers, so that 10 finds 10.0.
        asked = [natural_order(str(cell).strip())[:2] for cell in cells]
        dropped |= columns[name].where(lambda cell, asked=asked: natural_order(cell)[:2] not in asked)  # type: ignore[misc]
        if dropped.all():
            has = ", ".join(map(repr, columns[name].distinct()[:12]))
            raise RfseiError(f"no row is left where {name} is {' or '.join(map(str, cells))}. That column has {has}.")
    if dropped.all():
        raise RfseiError("has no predictions under its header.")
    return {name: column.take(~dropped) for name, column in columns.items()} if dropped.any() else columns


def _parsed(role: str, column: Column) -> Column:
    if role in ("true", "predicted", "value", "model", "burst") and "" in column.levels:
        column.refuse("", "Fill it in, or remove the row.")
    if role in ("count", "frames"):
        return whole_numbers(column)
    if role == "effective_snr_db":  # empty where the recording's own noise is not known
        known = column.take(column.where(bool))
        parsed = dict(zip(known.levels, numbers(known).levels, strict=True))
        return column.map(lambda level: parsed.get(level, math.nan))
    if role == "value":
        return numbers_or_names(column)
    return labels(column) if role in ("true", "predicted", "second") else column


def _rounded(column: Column, step: float) -> Column:
    if not 1e-12 < step < math.inf:
        raise SettingError(f"the step is {step:g}, but must be above 0")
    return numbers(column).map(lambda value: float(f"{math.floor(value / step + 0.5) * step:.12g}"))


def _check(table: Table) -> None:
    columns = table.columns
    classes = len({*columns["true"].levels, *columns["predicted"].levels})
    values, models, frames, rules = (
        len(set(columns[role].levels)) if role in columns else 1 for role in ("value", "model", "frames", "rule")
    )
    for size, most, what, remedy in (
        (classes, MOST_CLASSES, "classes", "Check that true and predicted hold class names, not scores."),
        (values, MOST_VALUES, f"values of {table.over}", "Round them with --step."),
        (frames * rules, MOST_VALUES, "kinds of frames and rule", "Choose some with --where."),
        (models, MOST_MODELS, "models", "Choose some with --where."),
        (classes**2 * values * models, MOST_CELLS, "cells in its cubes", "Take fewer with --where or --step."),
    ):
        if size > most:
            raise RfseiError(f"has {size:,} {what}, and a report holds at most {most:,}. {remedy}")
    true, predicted = columns["true"].distinct(), columns["predicted"].distinct()
    if min(len(true), len(predicted)) > 1 and not {*true} & {*predicted}:
        raise RfseiError(
            f"true holds names such as {true[0]!r} and predicted such as {predicted[0]!r}, with none in common. "
            "Name the classes in the same way in both."
        )


def _check_unmixed(variable: Column, other: Column) -> None:
    """With frames or rule as the variable, each of its values must have one of the other."""
    pairs = pd.DataFrame({"variable": variable.codes, "other": other.codes}).drop_duplicates()
    if pairs["variable"].duplicated().any():
        refuse_mixture(other.name, other.distinct())


def refuse_mixture(name: str, cells: Sequence[str]) -> NoReturn:
    listed = ", ".join(map(repr, cells[:12]))
    raise RfseiError(f"mixes rows whose {name} is {listed}. Choose with --where {name}=..., or use --by {name}.")
