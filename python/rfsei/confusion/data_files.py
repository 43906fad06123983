"""The report's numbers, as JSON and CSV."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Integers
from ..reports.spreadsheet import csv_bytes, csv_cell
from .analysis import Analysis
from .findings import findings
from .measures import gradient

FORMAT_VERSION = 1
GRADIENT_STEPS = 10_000  # each cell's gradient is rounded to at least as fine a part of the largest


def summary(analysis: Analysis) -> dict[str, Any]:
    """What `rfsei confusion --json` prints. A measure that is not defined is None."""
    curves = analysis.curves.drop(columns="value")
    return {
        "format_version": FORMAT_VERSION,
        **({} if analysis.model is None else {"model": analysis.model}),
        "variable": analysis.over,
        "classes": analysis.classes,
        "values": analysis.values,
        **{name: [None if np.isnan(entry) else entry for entry in curves[name].tolist()] for name in curves},
        "attractors": analysis.attractors["class"].tolist(),
        "veins": analysis.veins[["true", "predicted"]].to_numpy().tolist(),
        "findings": findings(analysis),
    }


def summary_lines(analyses: Sequence[Analysis]) -> str:
    return "".join(json.dumps(summary(one), allow_nan=False) + "\n" for one in analyses)


def data_files(analyses: Sequence[Analysis], pairs: pd.DataFrame) -> dict[str, bytes | str]:
    def joined(table: Callable[[Analysis], pd.DataFrame]) -> bytes:
        parts = pd.concat([table(one) for one in analyses], keys=range(len(analyses)))
        if analyses[0].model is not None:
            parts.insert(0, "model", [analyses[place].model for place in parts.index.get_level_values(0)])
        over = analyses[0].over
        return csv_bytes(parts.rename(columns={"value": over} if over not in parts else {}))

    return {
        "summary.json": json.dumps([summary(one) for one in analyses], allow_nan=False),
        "curves.csv": joined(lambda one: one.curves),
        "frames.csv": joined(lambda one: one.by_frames),
        "attractors.csv": joined(lambda one: one.attractors),
        "veins.csv": joined(lambda one: one.veins),
        "agreement.csv": csv_bytes(pairs),
        "counts.csv": _matrices(analyses, _count_cells),
        "gradients.csv": _matrices(analyses, _gradient_cells),
    }


def _matrices(analyses: Sequence[Analysis], cells: Callable[[Analysis], tuple[Integers, list[str]]]) -> bytes:
    """One row for each value and true class, and one column for each predicted class.

    There can be millions of cells, so each distinct one is formatted once.
    """
    classes = pd.Index(dict.fromkeys(name for one in analyses for name in one.classes), object)
    named = analyses[0].model is not None
    lines = [",".join(map(csv_cell, [*["model"] * named, analyses[0].over, "true", *classes]))]
    for one in analyses:
        codes, texts = cells(one)
        spelt, names = np.array([*texts, ""], object), [csv_cell(name) for name in one.classes]
        columns = classes.get_indexer(one.classes)
        for value, layer in zip(one.values, codes, strict=True):
            start = ",".join(map(csv_cell, [*[one.model] * named, value]))
            rows = np.full((len(names), len(classes)), -1)
            rows[:, columns] = layer
            lines += [f"{start},{name},{','.join(row)}" for name, row in zip(names, spelt[rows].tolist(), strict=True)]
    return "\r\n".join([*lines, ""]).encode("utf-8-sig")


def _count_cells(analysis: Analysis) -> tuple[Integers, list[str]]:
    codes, counts = pd.factorize(analysis.cube.values.ravel(), size_hint=1024)
    return codes.reshape(analysis.cube.shape), list(map(str, counts.tolist()))


def _gradient_cells(analysis: Analysis) -> tuple[Integers, list[str]]:
    slopes = gradient(analysis.rates, analysis.over).values
    largest = np.fmax.reduce(np.abs(slopes), axis=None, initial=1e-300)
    step = 10 ** np.floor(np.log10(largest / GRADIENT_STEPS))
    codes, steps = pd.factorize(np.rint(slopes / step).ravel(), size_hint=1024)
    return codes.reshape(slopes.shape), [f"{number * step + 0.0:.6g}" for number in steps.tolist()]
