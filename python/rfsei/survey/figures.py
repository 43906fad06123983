"""The report's pictures, as Plotly's dicts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..display.text import name_of
from ..record import UNKNOWN
from ..reports.page import COLOURS, Figure, figure_text
from ..standards import PACKAGES
from .baseline import NEW, STRONGER
from .coverage import SLOTS
from .observations import Role
from .occupancy import shares
from .site import Site
from .wording import moment

MOST_PANELS = 24
WIDEST_GAP, ALL_GAPS = 0.04, 0.14  # between panels, as shares of the figure
BINS = 1200
MOST_DRAWN, MOST_STRIPS = 3000, 24
COLOUR_OF = dict(zip(PACKAGES, np.array(COLOURS)[[0, 1, 4, 5, 6, 2, 3]].tolist(), strict=False)) | {
    UNKNOWN: COLOURS[-1]
}
NOT_OBSERVED = "#c9ced4"
FAINTEST_PERCENT, SILENT = 0.01, -2.2
OCCUPANCY_COLOURS = {
    "colorscale": [[0, "#fff"], [0.03, "#fff"], [0.04, "#fff3b8"], [0.4, "#fdb45c"], [0.7, "#e2492d"], [1, "#5c0a2b"]],
    "cmin": SILENT,
    "cmax": 2,
    "colorbar": {
        "title": {"text": "Occupancy"},
        "thickness": 12,
        "len": 220,
        "lenmode": "pixels",
        "tickvals": [-2, -1, 0, 1, 2],
        "ticktext": ["0.01%", "0.1%", "1%", "10%", "100%"],
    },
}


@dataclass(frozen=True)
class Panel:
    """A stretch of frequency that was observed. The gaps between them take no room."""

    low_hz: float
    high_hz: float
    left: float
    right: float

    def axis(self, anchor: str) -> dict[str, Any]:
        low, high = self.low_hz / 1e6, self.high_hz / 1e6
        ticks = (
            {"tickvals": [(low + high) / 2], "tickformat": ".0f", "tickangle": -45}
            if self.right - self.left < 0.15
            else {}
        )
        return {"domain": [self.left, self.right], "range": [low, high], "anchor": anchor, "tickformat": "~f", **ticks}


def panels_of(site: Site) -> list[Panel]:
    low, high = site.coverage.spans()
    if not len(low):
        return []
    breaks = np.sort(np.argsort(high[:-1] - low[1:])[: MOST_PANELS - 1])
    low, high = low[np.append(0, breaks + 1)], high[np.append(breaks, -1)]
    widths = np.sqrt(high - low) / np.sqrt(high - low).sum() + 0.5 / len(low)
    gap = min(WIDEST_GAP, ALL_GAPS / len(low))
    widths *= (1 - gap * (len(low) - 1)) / widths.sum()
    rights = np.minimum(np.cumsum(widths + gap) - gap, 1)
    return [Panel(*edges) for edges in zip(low, high, np.maximum(rights - widths, 0), rights, strict=True)]


def spectrum(signals: pd.DataFrame, panels: list[Panel]) -> Figure:
    """Each signal's level and occupancy, as a line over its band."""
    drawn = signals[signals.place == 0]
    drawn = drawn.assign(is_named=drawn.label != UNKNOWN, percent=(100 * drawn.occupancy).clip(FAINTEST_PERCENT))
    drawn = drawn.sort_values(["is_named", "airtime_s"]).tail(MOST_DRAWN)
    traces, listed = [], set()
    for number, panel in enumerate(panels, 1):
        inside = drawn[(drawn.high_hz > panel.low_hz) & (drawn.low_hz < panel.high_hz)]
        marked = inside[inside.change.isin((NEW, STRONGER))]
        for column, axis in (("power_dbfs", "y2"), ("percent", "y")):
            shown = [_bands(label, rows, column) for label, rows in inside.groupby("label", sort=False)]
            for trace in shown + [_rings(marked, column)] * (len(marked) > 0):
                name = trace["name"]
                traces.append(
                    trace
                    | {"xaxis": f"x{number}", "yaxis": axis, "legendgroup": name, "showlegend": name not in listed}
                )
                listed.add(name)
    decades = {"type": "log", "range": [-2.15, 2.2], "dtick": 1, "tickformat": "~g"}
    layout = {
        "height": 520,
        "yaxis": {"domain": [0, 0.42], "title": {"text": "Occupancy (%)"}, **decades},
        "yaxis2": {"domain": [0.48, 1], "title": {"text": "Level (dBFS)"}, "anchor": "x"},
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        "showlegend": True,
        "plot_bgcolor": "#f6f8fa",
    }
    return {"data": traces, "layout": layout | _frequency_axes(panels)}


def waterfall(site: Site, panels: list[Panel]) -> Figure:
    """At each frequency and time, the occupancy of the busiest signal."""
    signals, columns = site.signals[site.signals.place == 0], _columns(site)
    occupancy = np.nan_to_num(_over_time(site, signals, columns))
    traces = []
    for number, panel in enumerate(panels, 1):
        edges = np.linspace(panel.low_hz, panel.high_hz, max(round(BINS * (panel.right - panel.left)), 8) + 1)
        bins = pd.DataFrame({"low_hz": edges[:-1], "high_hz": edges[1:], "centre_hz": (edges[:-1] + edges[1:]) / 2})
        looked = site.coverage.of(bins.assign(place=0, width_hz=0.0, is_cell=False)) @ site.coverage.seconds.by_time
        busiest = np.where(_pooled(looked, columns) > 0, 0.0, np.nan)
        firsts, lasts = edges[1:].searchsorted(signals.low_hz), edges[:-1].searchsorted(signals.high_hz)
        for row in np.flatnonzero(firsts < lasts):
            # A narrow signal gets a bin on each side, or the screen's pixels could miss it.
            part = busiest[max(firsts[row] - 1, 0) : lasts[row] + 1]
            np.maximum(part, occupancy[row], out=part)
        traces.append(_heatmap(busiest.T) | {"x": edges / 1e6, "y": _times(site, columns), "xaxis": f"x{number}"})
    time_axis = {"title": {"text": "Time (UTC)"}, "autorange": "reversed", "showgrid": False}
    layout = {"height": 440, "yaxis": time_axis, "coloraxis": OCCUPANCY_COLOURS, "plot_bgcolor": NOT_OBSERVED}
    return {"data": traces, "layout": layout | _frequency_axes(panels, showgrid=False)}


def strips(site: Site, signals: pd.DataFrame) -> Figure:
    """The occupancy over time of the changed signals, then of those that come and go, named ones first."""
    ranked = signals.assign(is_news=signals.change.isin((NEW, STRONGER)), is_named=signals.label != UNKNOWN)
    ranked = ranked.assign(varies=(signals.occupancy < 0.9) & (signals.records > 1))
    ranked = ranked.sort_values(["is_news", "varies", "is_named", "airtime_s"], ascending=False)
    chosen = signals[signals.index.isin(ranked.index[:MOST_STRIPS])]
    columns = _columns(site)
    rows = {
        "tickvals": np.arange(len(chosen)),
        "ticktext": list(map(figure_text, chosen.title)),
        "tickfont": {"size": 11},
    }
    title = "Time (UTC)" if site.coverage.clock.is_dated else "Way through the recording or survey (%)"
    layout = {
        "height": max(110 + 19 * len(chosen), 300),
        "xaxis": {"title": {"text": title}, "showgrid": False},
        "yaxis": {"autorange": "reversed", "showgrid": False, **rows},
        "coloraxis": OCCUPANCY_COLOURS,
        "margin": {"b": 70},
        "plot_bgcolor": NOT_OBSERVED,
    }
    return {
        "data": [_heatmap(_over_time(site, chosen, columns)) | {"x": _times(site, columns), "ygap": 1}],
        "layout": layout,
    }


def _bands(label: str, rows: pd.DataFrame, column: str) -> dict[str, Any]:
    """One line through each signal's edges and centre, which breaks between signals."""
    points = np.column_stack([rows.low_hz, rows.centre_hz, rows.high_hz, np.full(len(rows), np.nan)]) / 1e6
    colour = COLOUR_OF.get(label, "#6f42c1")
    return {
        "name": figure_text(name_of(label)),
        "x": points.ravel().round(4),
        "y": np.repeat(rows[column].to_numpy().round(3), 4),
        "text": np.repeat(list(map(figure_text, rows.title)), 4).tolist(),
        "hovertemplate": "%{text}<br>%{y:.3~g}<extra></extra>",
        "mode": "lines+markers",
        "line": {"color": colour, "width": 2.5},
        "marker": {
            "color": colour,
            "size": [0, 5 if label == UNKNOWN else 7, 0, 0] * len(rows),
            "opacity": 1,
            "line": {"width": 0},
        },
    }


def _rings(rows: pd.DataFrame, column: str) -> dict[str, Any]:
    ring = {"symbol": "circle-open", "size": 18, "color": "#cf222e", "line": {"width": 2}}
    place = {"x": rows.centre_hz.to_numpy() / 1e6, "y": rows[column].to_numpy()}
    return {"name": "new or stronger", "mode": "markers", "marker": ring, "hoverinfo": "skip", **place}


def _frequency_axes(panels: list[Panel], **style: Any) -> dict[str, Any]:
    title = {"text": "Frequency (MHz)", "xref": "paper", "yref": "paper", "x": 0.5, "y": 0, "yshift": -68}
    axes = {f"xaxis{number if number > 1 else ''}": one.axis("y") | style for number, one in enumerate(panels, 1)}
    return {"annotations": [title | {"showarrow": False, "font": {"size": 15}}], "margin": {"b": 75}, **axes}


def _heatmap(occupancy: Floats) -> dict[str, Any]:
    levels = np.where(occupancy == 0, SILENT, np.log10(np.maximum(100 * occupancy, FAINTEST_PERCENT)))
    return {"type": "heatmap", "z": levels.round(2), "coloraxis": "coloraxis", "hoverinfo": "x+y"}


def _columns(site: Site) -> int:
    """Cut the time no finer than the sweeps, or the gaps between visits would hide the rest."""
    is_dwell = (site.coverage.views.role == Role.DWELL).to_numpy()
    sweeps = 2 * site.logs.sweeps / 3 if is_dwell.any() else SLOTS
    return max(count for count in range(1, SLOTS + 1) if SLOTS % count == 0 and count <= max(sweeps, 1))


def _pooled(seconds: Floats, columns: int) -> Floats:
    return seconds.reshape(len(seconds), columns, SLOTS // columns).sum(2)


def _over_time(site: Site, signals: pd.DataFrame, columns: int) -> Floats:
    return shares(_pooled(site.on_s[signals.index], columns), _pooled(site.observed_s[signals.index], columns))


def _times(site: Site, columns: int) -> list[Any]:
    """Return the edges of the columns."""
    clock = site.coverage.clock
    if not clock.is_dated:
        return np.linspace(0, 100, columns + 1).tolist()
    return [moment(time, "%Y-%m-%d %H:%M:%S.%f") for time in np.linspace(clock.first, clock.last, columns + 1)]
