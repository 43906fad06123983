"""Turning a column's cells into names and numbers. The work is per distinct cell, however long the table."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, Mask
from ..errors import RfseiError
from ..reports.spreadsheet import unguard

NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,2})?)\s*(?:db)?")
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
WHOLE = re.compile(r"\+?(\d{1,12})(?:[.,]0{1,2})?")
WHOLE_AS_FLOAT = re.compile(r"-?\d+[.,]0")


@dataclass(frozen=True, eq=False)
class Column:
    """Row `i` holds `levels[codes[i]]`."""

    name: str
    codes: Integers
    levels: list[Any]
    rows: pd.Index  # where each row was, for messages

    @staticmethod
    def of(name: str, cells: pd.Series) -> "Column":
        """As trimmed text. A missing cell is empty."""
        categorical = cells.astype("category").array
        levels = [_text(level) for level in categorical.categories.tolist()]
        codes = categorical.codes
        if (codes < 0).any():
            codes, levels = np.where(codes < 0, len(levels), codes.astype(np.int32)), [*levels, ""]
        return Column(name, codes, levels, cells.index)

    def where(self, test: Callable[[Any], bool]) -> Mask:
        passed = np.array([test(level) for level in self.levels], bool)
        return passed[self.codes] if passed.any() else np.zeros(len(self.codes), bool)

    def take(self, rows: Mask | Integers) -> "Column":
        """Keep these rows, and only the levels that they use."""
        codes, used = pd.factorize(self.codes[rows])
        return Column(self.name, codes, [self.levels[level] for level in used], self.rows[rows])

    def map(self, change: Callable[[Any], Any]) -> "Column":
        return Column(self.name, self.codes, [change(level) for level in self.levels], self.rows)

    def ranks(self, order: Sequence[Any]) -> Integers:
        """Each row's place in `order`, or -1."""
        places = {level: place for place, level in enumerate(order)}
        return np.array([places.get(level, -1) for level in self.levels], np.int32)[self.codes]

    def distinct(self) -> list[Any]:
        """Ascending, with radio 2 before radio 10."""
        return sorted(set(self.levels), key=natural_order)

    def array(self) -> Floats:
        return np.array(self.levels, float)[self.codes]

    def refuse(self, level: Any, problem: str) -> NoReturn:
        row = self.rows[self.where(lambda other: other == level).argmax()]
        cell = "empty" if level == "" else repr(level[:60])
        raise RfseiError(f"{self.name} is {cell} in {self.rows.name or 'row'} {row}. {problem}")


def natural_order(level: Any) -> tuple[Any, ...]:
    if not isinstance(level, str):
        return 0, level
    if (number := _number(level)) is not None:
        return 0, number, level
    parts = re.split(r"(\d{1,18})", level.casefold())
    return 1, [int(part) if place % 2 else part for place, part in enumerate(parts)], level


def labels(column: Column) -> Column:
    """A program that met a missing cell writes a whole column of 3 as 3.0, which must still match 3."""
    if all(WHOLE_AS_FLOAT.fullmatch(level) for level in column.levels if level):
        return column.map(lambda level: level[:-2])
    return column


def numbers(column: Column) -> Column:
    for level in column.levels:
        if MAYBE_THOUSANDS.fullmatch(level):
            column.refuse(level, "Its comma may mark decimals or thousands. Write it with a point, or with neither.")
        if _number(level) is None:
            column.refuse(level, "Write a finite number there, or remove the row.")
    return column.map(_number)


def numbers_or_names(column: Column) -> Column:
    """Names such as those of receivers stay text, but one mistyped number does not turn the others into names."""
    numeric = sum(_number(level) is not None for level in column.levels)
    return numbers(column) if 2 * numeric > len(column.levels) or (numeric and column.name.endswith("_db")) else column


def whole_numbers(column: Column) -> Column:
    def whole(level: str) -> int:
        if parts := WHOLE.fullmatch(level):
            return int(parts[1])
        number = _number(level) if "e" in level.lower() else None  # as NumPy's savetxt writes them
        if number is None or not 0 <= number < 1e12 or number % 1:
            column.refuse(level, "Write a whole number of 0 or more, with no mark between its thousands.")
        return int(number)

    return column.map(whole)


def _text(cell: object) -> str:
    """What looks the same is the same, however its accents and spaces are encoded."""
    text = str(cell).strip()
    return unguard(text if text.isascii() else unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " "))


def _number(text: str) -> float | None:
    parts = NUMBER.fullmatch(text.lower().replace("\N{MINUS SIGN}", "-")) if len(text) < 100 else None
    return float(parts[1].replace(",", ".")) + 0.0 if parts else None
