"""Measures of a cube of counts, whose last three dimensions are the variable, `true` and `predicted`."""

import numpy as np
import xarray as xr
from scipy.special import gammaln, xlogy

from ..arrays import Floats, Integers

SERIES_FROM = 50  # errors per wrong class, above which two terms of a series give the expected entropy to 1e-6
MOST_IN_A_CELL = 150  # and below which no cell has a chance of holding more than this


def rates(cube: xr.DataArray) -> xr.DataArray:
    """Each cell as a share of its true class. A class with no examples at a value has NaN there."""
    return (cube / cube.sum("predicted")).rename("rate")


def accuracy(cube: xr.DataArray) -> xr.DataArray:
    totals = cube.sum(["true", "predicted"])
    return (totals.copy(data=np.einsum("...ii", cube.values)) / totals).rename("accuracy")


def gradient(measure: xr.DataArray, over: str = "snr_db") -> xr.DataArray:
    """The slope per unit of the variable: that of the parabola through three points, or of the line at an end.

    It is NaN where the variable has names for values, or one value.
    """
    if measure.sizes[over] < 2 or measure[over].dtype.kind not in "iuf":
        return xr.full_like(measure, np.nan, float)
    return measure.differentiate(over)


def error_entropy(cube: xr.DataArray) -> xr.DataArray:
    """From 0, where each class is always mistaken for the same other, to 1, where its errors are spread evenly."""
    counts, errors = cube.values, error_counts(cube.values)
    right = np.einsum("...ii->...i", counts)
    sums = np.einsum("...j,...j", counts, np.log(np.maximum(counts, 1))) - xlogy(right, right)
    return _mean_over_classes(cube, (xlogy(errors, errors) - sums) / np.maximum(errors, 1)).rename("entropy")


def even_entropy(cube: xr.DataArray) -> xr.DataArray:
    """What `error_entropy` is expected to be if as many errors fall evenly and independently. Few cannot reach 1."""
    errors = error_counts(cube.values)
    sizes, places = np.unique(errors, return_inverse=True)
    nats = _expected_entropy(np.maximum(sizes, 1), max(cube.sizes["predicted"] - 1, 2))
    return _mean_over_classes(cube, nats[places].reshape(errors.shape)).rename("even_entropy")


def top_share(cube: xr.DataArray, side: str = "predicted") -> xr.DataArray:
    """The share of the examples that the most frequent tenth of the classes take."""
    totals = cube.sum("true" if side == "predicted" else "predicted")
    top = np.sort(totals.values)[..., -tenth(cube.sizes[side]) :].sum(-1)
    return (totals.sum(side).copy(data=top) / totals.sum(side)).rename("top_share")


def tenth(classes: int) -> int:
    return max(round(classes / 10), 1)


def error_counts(counts: Floats | Integers) -> Floats:
    """Per true class."""
    return counts.sum(-1) - np.einsum("...ii->...i", counts)


def _mean_over_classes(cube: xr.DataArray, nats: Floats) -> xr.DataArray:
    wrong_classes = cube.sizes["predicted"] - 1
    entropy = np.clip(nats / np.log(wrong_classes), 0, 1) if wrong_classes > 1 else np.full(nats.shape, np.nan)
    per_class = cube.isel(predicted=0, drop=True).copy(data=np.where(error_counts(cube.values) > 0, entropy, np.nan))
    return per_class.sum("true") / per_class.count("true")


def _expected_entropy(draws: Floats, cells: int) -> Floats:
    """Of the observed shares, in nats. Each cell's count is binomial."""
    expected = np.log(cells) - (cells - 1) / (2 * draws) - (cells**2 - 1) / (12 * draws.astype(float) ** 2)
    few = draws < SERIES_FROM * cells
    total, count = draws[few, None], np.arange(1, MOST_IN_A_CELL + 1)
    rest = np.maximum(total - count, 0)
    log_chance = gammaln(total + 1) - gammaln(count + 1) - gammaln(rest + 1)
    log_chance += rest * np.log1p(-1 / cells) - count * np.log(cells)
    terms = np.exp(log_chance) * xlogy(count / total, total / count)
    expected[few] = cells * terms.sum(axis=1, where=count <= total)
    return expected
