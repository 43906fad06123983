"""Static figures for print, seven inches wide. They are laid out by hand, because a layout engine draws each twice."""

import io
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..reports.page import COLOURS
from ..reports.wording import counted
from . import wording
from .agreement import correlation_matrix
from .analysis import Analysis
from .page import worst_pair

WIDTH = 7.0
STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titley": 1.0,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.1,
    "lines.markersize": 2.5,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "text.parse_math": False,  # a class may have dollars in its name
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "grid.color": "0.85",
    "grid.linewidth": 0.4,
    "savefig.dpi": 200,
}
DASHES = ("-", "--", ":", "-.")
MOST_MODELS = 12  # in one figure of cubes or cross-sections
MOST_POINTS = 1500
STRIDES = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def figures(analyses: Sequence[Analysis], pairs: pd.DataFrame, suffix: str) -> dict[str, bytes]:
    """Each figure's file name and content."""
    drawings: dict[str, Callable[[], Figure]] = {
        "curves": lambda: _curves(analyses),
        "stack": lambda: _stacks(analyses[:MOST_MODELS]),
        "sections": lambda: _sections(analyses[:MOST_MODELS]),
    }
    if len(analyses) > 1:
        drawings["agreement"] = lambda: _agreement(analyses, pairs)
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        return {f"{name}.{suffix}": _saved(draw(), suffix) for name, draw in drawings.items()}


def _saved(figure: Figure, suffix: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=suffix)
    return content.getvalue()


def _figure(height: float, rows: int, columns: int, margins: Sequence[float], **options: Any) -> tuple[Figure, Any]:
    """`margins` are in inches: left, right, bottom, top, and the gaps across and down."""
    left, right, bottom, top, across, down = margins
    cell = (WIDTH - left - right - across * (columns - 1)) / columns, (height - bottom - top - down * (rows - 1)) / rows
    edges = {"left": left / WIDTH, "right": 1 - right / WIDTH, "bottom": bottom / height, "top": 1 - top / height}
    figure = Figure((WIDTH, height))
    gaps = {"wspace": across / cell[0], "hspace": down / cell[1]}
    return figure, figure.subplots(rows, columns, squeeze=False, gridspec_kw=edges | gaps, subplot_kw=options)


def _curves(analyses: Sequence[Analysis]) -> Figure:
    first, several = analyses[0], len(analyses) > 1
    legend = 0.15 * math.ceil(len(analyses) / 2) * several
    figure, axes = _figure(4.8 + legend, 2, 2, (0.6, 0.1, 0.45, 0.15 + legend, 0.85, 0.55))
    (accuracy, gradient), (entropy, share) = axes
    for number, one in enumerate(analyses):
        dash = DASHES[number // len(COLOURS) % len(DASHES)] if one.numeric else ""
        style = {"color": COLOURS[number % len(COLOURS)], "linestyle": dash, "marker": "o"}
        x, curves = one.values if one.numeric else list(map(wording.short, one.values)), one.curves
        accuracy.plot(x, curves["accuracy"], label=counted(one.frames, "frame"), **style)
        accuracy.vlines(x, curves["accuracy_low"], curves["accuracy_high"], style["color"], linewidth=0.7)
        gradient.plot(x, curves["accuracy_gradient"], **style)
        entropy.plot(x, curves["entropy"], **style)
        entropy.plot(x, curves["even_entropy"], "--", color="0.6", linewidth=0.7, zorder=1)
        share.plot(x, curves["top_share"], **style)
        share.plot(x, curves["true_top_share"], "--", color="0.6", linewidth=0.7, zorder=1)
    if several:
        figure.legend(accuracy.lines, [_title(one, 60) for one in analyses], loc="upper center", ncols=2)
    else:
        _aggregated(accuracy, first)
    titles = ["Accuracy, with 95% interval", f"Change in accuracy per {wording.unit(first.over)}"]
    titles += ["Error entropy (dashed: if even)", "Predictions of the top tenth\n(dashed: if faultless)"]
    for panel, title in zip(axes.flat, titles, strict=True):
        panel.set(xlabel=wording.variable(first.over), ylabel=title)
        if all(one.logarithmic for one in analyses):
            panel.set_xscale("log")
            panel.xaxis.set_major_formatter("{x:,g}")
        panel.spines[["top", "right"]].set_visible(False)
        panel.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        if panel is not entropy:
            panel.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%".replace("-", "\N{MINUS SIGN}"))
    for panel in (accuracy, entropy, share):
        panel.set_ylim(bottom=0)
    entropy.set_ylim(top=1.03)
    gradient.set_visible(first.numeric and len(first.values) > 1)
    return figure


def _aggregated(axes: Axes, analysis: Analysis) -> None:
    """Add the accuracy of longer decisions, by the best rule."""
    longer = analysis.by_frames[analysis.by_frames["frames"] > analysis.frames]
    if longer.empty:
        return
    rule = longer.groupby("rule")["accuracy"].mean().idxmax()
    for (frames, rows), colour in zip(longer[longer["rule"] == rule].groupby("frames"), COLOURS[1:], strict=False):
        x = rows["value"] if analysis.numeric else rows["value"].map(wording.short)
        axes.plot(x, rows["accuracy"], "o-" if analysis.numeric else "o", color=colour, label=f"{frames} frames")
        axes.vlines(x, rows["low"], rows["high"], colour, linewidth=0.7)
    handles, names = axes.get_legend_handles_labels()
    axes.legend(handles[::-1], names[::-1], title=wording.short(rule), title_fontsize=7)


def _stacks(analyses: Sequence[Analysis]) -> Figure:
    columns = min(len(analyses), 3 if len(analyses) > 4 else 2)
    rows, side = math.ceil(len(analyses) / columns), min(WIDTH / columns, 5)
    figure, axes = _figure(rows * side + 0.2, rows, columns, (0.05, 0.25, 0.15, 0.2, 0.2, 0.3), projection="3d")
    for panel in axes.flat[len(analyses) :]:
        panel.set_visible(False)
    for panel, one in zip(axes.flat, analyses, strict=False):
        rates, size = np.nan_to_num(one.rates.values), len(one.classes)
        for cells, colours, weight in _strongest(rates):
            layer, true, predicted = np.unravel_index(cells, rates.shape)
            strength = rates.flat[cells] / rates.flat[cells].max(initial=1e-9)
            area = np.clip(30 * side / size, 1.6, 8) ** 2 * weight * (0.05 + strength)
            shades = mpl.colormaps[colours](0.2 + 0.8 * np.sqrt(strength))
            panel.scatter(predicted, true, layer, s=area, c=shades, linewidths=0, depthshade=False, rasterized=True)
        for axis, role in ((panel.xaxis, "Predicted"), (panel.yaxis, "True")):
            _name_ticks(axis, wording.without_prefix(one.classes), role, 7 if columns < 3 else 4)
        _name_ticks(panel.zaxis, list(map(wording.value_text, one.values)), wording.variable(one.over), 7)
        panel.set(xlim=(-0.5, size - 0.5), ylim=(size - 0.5, -0.5), zlim=(-0.3, len(one.values) - 0.7))
        panel.set_title(_title(one, 120 // columns), fontsize=8 if columns < 3 else 7, pad=0)
        panel.view_init(18, -62)  # nearly along the diagonal, which then hides little
        panel.set_box_aspect((1, 1, 0.9), zoom=0.92)
        panel.tick_params(pad=-2, labelsize=6.5)
        for axis in (panel.xaxis, panel.yaxis, panel.zaxis):
            axis.labelpad = -3
            axis.pane.fill = False
    return figure


def _strongest(rates: np.ndarray) -> list[tuple[np.ndarray, str, float]]:
    """The flat places of the diagonal's cells and of the largest errors, each with its colours and size."""
    diagonal = np.broadcast_to(np.eye(rates.shape[-1], dtype=bool), rates.shape)
    errors = np.where(diagonal, 0, rates).ravel()
    wrong = np.flatnonzero(errors >= max(errors.max() / 20, 1e-12))
    wrong = wrong[np.argsort(errors[wrong])[-MOST_POINTS:]]
    right = np.flatnonzero(diagonal & (rates > 0))
    return [(right[:: len(right) // MOST_POINTS + 1], "Blues", 0.5), (wrong, "Oranges", 2.5)]


def _sections(analyses: Sequence[Analysis]) -> Figure:
    """For each model: all of its predictions, and its cuts at one true and one predicted class."""
    figure, axes = _figure(1.9 * len(analyses) + 0.1, len(analyses), 3, (0.55, 0.1, 0.5, 0.35, 0.15, 0.9))
    for panels, one in zip(axes, analyses, strict=True):
        (true, predicted), totals = worst_pair(one), one.cube.sum("true")
        ticks = wording.without_prefix(one.classes)
        smoothing = "none" if len(one.classes) < 300 else "hanning"  # or a PNG would lose whole classes
        cuts = (
            ((totals / totals.sum("predicted")).values, "All true classes", "Predicted"),
            (one.rates.values[:, true], f"True class {wording.short(one.classes[true], 12)}", "Predicted"),
            (one.rates.values[:, :, predicted], f"Taken for {wording.short(one.classes[predicted], 12)}", "True"),
        )
        for panel, (cut, title, role) in zip(panels, cuts, strict=True):
            top = np.nanmax(cut, initial=1e-9)
            panel.imshow(cut, "Oranges", aspect="auto", interpolation=smoothing, origin="lower", vmin=0, vmax=top)
            panel.set_title(f"{title} (darkest {top:.0%})")
            _name_ticks(panel.xaxis, ticks, f"{role} class", 7 if max(map(len, ticks)) < 4 else 4)
            panel.set_yticks([])
        _name_ticks(panels[0].yaxis, list(map(wording.value_text, one.values)), wording.variable(one.over), 6)
        panels[0].annotate(_title(one, 100), (0, 1), (0, 17), "axes fraction", "offset points", weight="bold")
    return figure


def _agreement(analyses: Sequence[Analysis], pairs: pd.DataFrame) -> Figure:
    figure, ((panel,),) = _figure(3.8, 1, 1, (2.9, 0.6, 0.3, 0.1, 0, 0))
    image = panel.imshow(correlation_matrix(pairs, len(analyses)), "RdBu_r", interpolation="none", vmin=-1, vmax=1)
    _name_ticks(panel.xaxis, [str(number + 1) for number in range(len(analyses))], "", 16)
    _name_ticks(panel.yaxis, [f"{_title(one, 44)} ({number + 1})" for number, one in enumerate(analyses)], "", 32, 60)
    panel.tick_params(labelsize=6.5)
    figure.colorbar(image, fraction=0.045, label="Rank correlation of the errors drawn")
    return figure


def _name_ticks(axis: Any, names: Sequence[str], title: str, most: int, longest: int = 8) -> None:
    places = range(0, len(names), next(stride for stride in STRIDES if stride * most >= len(names)))
    axis.set_ticks(places, [wording.short(names[place], longest) for place in places])
    axis.set_label_text(title)


def _title(analysis: Analysis, longest: int) -> str:
    return wording.short(analysis.model or "", longest)
