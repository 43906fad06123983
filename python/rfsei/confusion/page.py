"""The interactive page. Its script, templates/confusion.js, draws from the data that is packed here."""

import base64
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..reports.page import figure_text, render_page
from ..reports.wording import counted
from . import wording
from .agreement import correlation_matrix
from .analysis import Analysis
from .findings import LONGEST_MODEL, findings, overview
from .measures import tenth
from .significance import LEVEL, draw_ratios

TEMPLATE = Path(__file__).with_name("templates") / "confusion.html"
ROWS_SHOWN = 12
SIDE_BY_SIDE = 200  # classes; with more, a matrix needs the page's width to give each a pixel


def page(analyses: Sequence[Analysis], pairs: pd.DataFrame, title: str) -> str:
    over, several = analyses[0].over, len(analyses) > 1
    data = {
        "variable": figure_text(wording.variable(over)),
        "unit": wording.unit(over),
        "models": [_drawn(one) for one in analyses],
        "agreement": correlation_matrix(pairs, len(analyses)).round(3).tolist(),
    }
    return render_page(
        TEMPLATE,
        title,
        data=data,
        variable=wording.variable(over),
        level=LEVEL,
        overview=overview(analyses, pairs) if several else [],
        models=[_written(one) for one in analyses],
    )


def _drawn(analysis: Analysis) -> dict[str, Any]:
    counts = analysis.cube.values
    counts = counts.astype(np.min_scalar_type(counts.max()) if counts.max() < 2**32 else float)
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    packed = packer.compress(counts.astype(counts.dtype.newbyteorder("<"), copy=False).data) + packer.flush()
    by_frames, ticks = analysis.by_frames, wording.without_prefix(analysis.classes)
    rules = pd.Index(by_frames["rule"][by_frames["frames"] > analysis.frames].unique())
    by_frames = by_frames.assign(
        value=pd.Index(analysis.curves["value"]).get_indexer(by_frames["value"]),
        rule=rules.get_indexer(by_frames["rule"]),
    )
    classes, (worst_true, worst_predicted) = pd.Index(analysis.classes, object), worst_pair(analysis)
    return {
        "name": figure_text(wording.short(analysis.model or "", LONGEST_MODEL)),
        "names": [wording.short(name) for name in analysis.classes],
        "labels": [figure_text(wording.short(name)) for name in analysis.classes],
        "ticks": [figure_text(wording.short(name, 14)) for name in ticks],
        "stackTicks": [_stack_text(name) for name in ticks],
        "stackValues": [_stack_text(wording.value_text(value)) for value in analysis.values],
        "veins": {
            side: classes.get_indexer(analysis.veins[side][:ROWS_SHOWN]).tolist() for side in ("true", "predicted")
        },
        "numeric": analysis.numeric,
        "logarithmic": analysis.logarithmic,
        "values": analysis.values if analysis.numeric else [figure_text(name) for name in analysis.values],
        "valueLabels": [figure_text(wording.value_text(value)) for value in analysis.values],
        "places": [wording.place(analysis.over, value) for value in analysis.values],
        "counts": base64.b64encode(packed, b"-_").decode(),
        "countBytes": counts.itemsize,
        "curves": analysis.curves.drop(columns="value").round(8).to_dict("list"),
        "frames": analysis.frames,
        "byFrames": by_frames.round(5).to_dict("records"),
        "rules": [wording.short(rule) or "as in the table" for rule in rules],
        "tenth": tenth(len(analysis.classes)),
        "worstTrue": worst_true,
        "worstPredicted": worst_predicted,
    }


def _stack_text(name: str) -> str:
    """The 3-D axes obey tags but know no escapes, so angle brackets give way to their look-alikes."""
    return wording.short(name, 10).translate({ord("<"): 0x2039, ord(">"): 0x203A})


def worst_pair(analysis: Analysis) -> tuple[int, int]:
    """The classes whose cross-sections are shown first: that of the worst vein or accuracy, and the worst attractor."""
    totals = analysis.cube.values.sum(0)
    weakest = np.where(totals.any(1), totals.diagonal() / np.maximum(totals.sum(1), 1), np.inf).argmin()
    true = analysis.classes.index(analysis.veins["true"][0]) if len(analysis.veins) else int(weakest)
    return true, int(draw_ratios(analysis.cube).argmax())


def _written(analysis: Analysis) -> dict[str, Any]:
    curves = analysis.curves
    return {
        "name": analysis.model,
        "wide": len(analysis.classes) > SIDE_BY_SIDE,
        "scope": _scope(analysis),
        "findings": findings(analysis),
        "bursts": analysis.bursts is not None,
        "attractor_count": len(analysis.attractors),
        "attractors": [_attractor_row(analysis, row) for _, row in analysis.attractors.head(ROWS_SHOWN).iterrows()],
        "vein_count": len(analysis.veins),
        "veins": [_vein_row(analysis, row) for _, row in analysis.veins.head(ROWS_SHOWN).iterrows()],
        "curves": _curve_table(analysis),
        "summary": [
            analysis.model,
            *(f"{number:.1%}" for number in curves["accuracy"].agg(["min", "mean", "max"])),
            f"{curves['top_share'].max():.0%}",
            len(analysis.veins),
            ", ".join(wording.short(name, 14) for name in analysis.attractors["class"][:4]),
        ],
    }


def _scope(analysis: Analysis) -> str:
    decisions = counted(analysis.curves["decisions"].sum(), "prediction")
    frames = f", each from {analysis.frames} frames," if analysis.frames > 1 else ""
    bursts = "" if analysis.bursts is None else f" in {counted(analysis.bursts, 'burst')}"
    classes = counted(len(analysis.classes), "class", "classes")
    return f"{decisions}{frames}{bursts}; {classes}; {counted(len(analysis.values), 'value')} of {analysis.over}."


def _attractor_row(analysis: Analysis, row: pd.Series) -> list[str]:
    return [
        row["class"],
        f"{row['share_of_errors']:.1%}",
        f"{row['ratio']:.2f}",
        f"{row['peak_ratio']:.1f} at {wording.place(analysis.over, row['peak_value'])}",
        f"{wording.short(row['main_source'])} ({row['main_source_share']:.0%})",
        _p_value(row["p_value"]),
    ]


def _vein_row(analysis: Analysis, row: pd.Series) -> list[str]:
    shares = (f"{row[name]:.1%}" for name in ("rate", "share_of_errors"))
    spread = f"{row['values_above_even']} of {len(analysis.values)}"
    return [row["true"], row["predicted"], *shares, spread, _p_value(row["p_value"])]


def _p_value(p_value: float) -> str:
    return "< 1e-15" if p_value < 1e-15 else f"{p_value:.0e}"


def _curve_table(analysis: Analysis) -> dict[str, Any]:
    formats = {
        "effective_snr_db": ("Effective SNR (dB)", "{:.1f}"),
        "decisions": ("Predictions", "{:,}"),
        "accuracy": ("Accuracy", "{:.1%}"),
        "accuracy_low": ("Lower", "{:.1%}"),
        "accuracy_high": ("Upper", "{:.1%}"),
        "top2_accuracy": ("Top-2", "{:.1%}"),
        "entropy": ("Entropy", "{:.3f}"),
        "even_entropy": ("If even", "{:.3f}"),
        "top_share": ("Top tenth", "{:.0%}"),
        "renaming_gain": ("Gain by renaming", "{:+.1%}"),
        "second_choice_gain": ("Gain by second choice", "{:+.1%}"),
    }
    columns = {wording.variable(analysis.over): list(map(wording.value_text, analysis.values))}
    for name, (heading, form) in formats.items():
        if name in analysis.curves and analysis.curves[name].notna().any():
            columns[heading] = [
                "" if np.isnan(entry) else form.format(entry) for entry in analysis.curves[name].tolist()
            ]
    return {"headings": list(columns), "rows": list(zip(*columns.values(), strict=True))}
