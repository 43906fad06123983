"""Everything that the report says about one model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..arrays import Floats
from ..errors import RfseiError
from . import measures
from .aggregation import accuracy_by_frames
from .correction import renaming_gain, second_choice
from .significance import attractors, veins
from .table import Source, Table, Where, load, naming
from .tally import Tally, aggregations


@dataclass(frozen=True, eq=False)
class Analysis:
    model: str | None
    cube: xr.DataArray  # counts, by value, true class and predicted class
    frames: int  # in each of the cube's decisions
    bursts: int | None  # None if the table names none
    curves: pd.DataFrame  # one row for each value
    by_frames: pd.DataFrame
    attractors: pd.DataFrame
    veins: pd.DataFrame

    @property
    def over(self) -> str:
        return str(self.cube.dims[0])

    @property
    def values(self) -> list[Any]:
        return [whole_if_possible(value) for value in self.cube[self.over].values.tolist()]

    @property
    def classes(self) -> list[str]:
        return self.cube["true"].values.tolist()

    @property
    def numeric(self) -> bool:
        return not isinstance(self.values[0], str)

    @property
    def logarithmic(self) -> bool:
        """Whether the values are better drawn so, as training sizes are."""
        return self.numeric and not self.over.endswith("_db") and 0 < 30 * self.values[0] <= self.values[-1]

    @cached_property
    def rates(self) -> xr.DataArray:
        return measures.rates(self.cube)


def analyse(
    source: Source,
    over: str = "snr_db",
    *,
    by: str | None = None,
    where: Where | None = None,
    step: float | None = None,
) -> list[Analysis]:
    """Analyse each model of a CSV file or data frame.

    `by` names the column that tells models apart, if that is not `model`. `where` keeps the rows that have one of
    the given cells in each given column. `step` rounds the variable to its multiples.
    """
    with naming(source):
        return [_analyse(name, rows) for name, rows in load(source, over, by, where, step).split("model")]


def whole_if_possible(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _analyse(model: str | None, table: Table) -> Analysis:
    tallies = aggregations(table)
    (frames, rule), tally = next(iter(tallies.items()))
    totals = tally.per_value(tally.totals)
    if not totals.all():
        place = f"{table.over} is {whole_if_possible(tally.values[totals.argmin()])}"
        raise RfseiError(f"every count is 0 where {place}{f' for {model!r}' if model else ''}. Remove those rows.")
    cube, by_frames = tally.cube(), accuracy_by_frames(tallies)
    own = by_frames[(by_frames["frames"] == frames) & (by_frames["rule"] == rule)]
    curves = _curves(cube, tally, own)
    if "effective_snr_db" in table.columns and table.over == "snr_db":
        curves.insert(1, "effective_snr_db", _effective_snr(table, tally))
    bursts = None if tally.groups.burst is None else int(tally.groups.burst.max()) + 1
    return Analysis(model, cube, frames, bursts, curves, by_frames, attractors(cube, tally), veins(cube, tally))


def _curves(cube: xr.DataArray, tally: Tally, own: pd.DataFrame) -> pd.DataFrame:
    accuracy = measures.accuracy(cube)
    curves = {
        "value": tally.values,
        "decisions": own["decisions"].to_numpy(),
        "accuracy": accuracy.values,
        "accuracy_low": own["low"].to_numpy(),
        "accuracy_high": own["high"].to_numpy(),
        "accuracy_gradient": measures.gradient(accuracy, tally.over).values,
        "entropy": measures.error_entropy(cube).values,
        "even_entropy": measures.even_entropy(cube).values,
        "top_share": measures.top_share(cube).values,
        "true_top_share": measures.top_share(cube, "true").values,
        "renaming_gain": renaming_gain(tally),
    }
    if tally.second is not None:
        curves["top2_accuracy"], curves["second_choice_gain"] = second_choice(tally, tally.second)
    return pd.DataFrame(curves)


def _effective_snr(table: Table, tally: Tally) -> Floats:
    """The mean at each value, over the rows that state one."""
    snr, value = table.columns["effective_snr_db"].array(), table.columns["value"].ranks(tally.values)
    weights = (np.isfinite(snr) & (value >= 0)) * (table.columns["count"].array() if "count" in table.columns else 1.0)
    sums, totals = (
        np.bincount(value.clip(0), part, len(tally.values)) for part in (np.nan_to_num(snr) * weights, weights)
    )
    return sums / np.where(totals > 0, totals, np.nan)
