"""A spectrogram with a labelled box around each record."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Patch, Rectangle

from ..errors import RfseiError
from ..files import atomic_path, check_writable
from ..record import UNKNOWN, Record
from ..recordings import Recording
from .bearings import draw_bearings
from .colours import label_colours
from .spectrogram import spectrogram
from .text import bearing, name_of, printable

PANEL_INCHES = (14, 7)
MOST_PANELS = 12
MOST_CAPTIONS = 60
LEGEND_COLUMNS = 8  # and half as many beside a dial
_QUICKLY: dict[str, dict[str, Any]] = {".png": {"pil_kwargs": {"compress_level": 2}}}  # noise hardly packs


def check_plottable(path: Path, panels: int, overwrite: bool) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg", ".pdf", ".svg"):
        raise RfseiError(f"{path}: is not a kind of picture that can be written. End it in .png, .jpg, .pdf or .svg.")
    if panels > MOST_PANELS:
        raise RfseiError(f"{path}: one picture holds at most {MOST_PANELS} recordings. Scan fewer at a time.")
    check_writable(path, overwrite=overwrite)


def plot(path: Path, scans: Sequence[tuple[Recording, Sequence[Record]]], overwrite: bool = False) -> None:
    figure = Figure((PANEL_INCHES[0], PANEL_INCHES[1] * len(scans)), dpi=110)
    colours = label_colours(record.label for _, records in scans for record in records)
    # The places are fixed, because a layout engine would draw everything twice.
    for panel, (recording, records) in zip(figure.subfigures(len(scans), squeeze=False).flat, scans, strict=True):
        has_dial = any(record.azimuth_fit is not None for record in records)
        right = 0.62 if has_dial else 0.92
        axes = panel.add_axes((0.062, 0.075, right - 0.062, 0.84))
        image = _draw(axes, recording, records, colours)
        panel.colorbar(image, panel.add_axes((right + 0.01, 0.075, 0.015, 0.84)), label="dBFS per bin")
        _legend(axes, records, colours, LEGEND_COLUMNS // (1 + has_dial))
        if has_dial:
            draw_bearings(panel.add_axes((0.73, 0.15, 0.225, 0.65), projection="polar"), records, colours)
    with atomic_path(path, overwrite=overwrite) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a class's name may be in any script
        figure.savefig(draft, **_QUICKLY.get(path.suffix.lower(), {}))


def _draw(axes: Axes, recording: Recording, records: Sequence[Record], colours: dict[str, str]) -> AxesImage:
    rate = recording.sample_rate
    duration_s = max(recording.sample_count, 1) / rate
    time_unit, per_s = ("s", 1.0) if duration_s >= 1 else ("ms", 1e3)
    band_unit, per_hz = ("MHz", 1e-6) if rate >= 1e6 else ("kHz", 1e-3)
    extent = (0, duration_s * per_s, -rate / 2 * per_hz, rate / 2 * per_hz)
    levels = spectrogram(recording)
    quiet, top = np.quantile(levels, (0.1, 0.999)).tolist()
    bottom = max(quiet, top - 80)
    image = axes.imshow(levels.T, "gray", aspect="auto", origin="lower", extent=extent, interpolation_stage="data")
    image.set_clim(bottom, max(top + 5, bottom + 20))

    places = [
        Rectangle(
            (record.sample_start / rate * per_s, (record.offset_hz - record.bandwidth_hz / 2) * per_hz),
            record.duration_s * per_s,
            record.bandwidth_hz * per_hz,
        )
        for record in records
    ]
    edges = [colours[record.label] for record in records]
    axes.add_collection(PatchCollection(places, facecolors="none", edgecolors=edges, linewidths=1.2), autolim=False)
    _caption(axes, records, places, colours)

    tunings = {segment.frequency_hz for segment in recording.segments}
    tuned_hz = tunings.pop() if len(tunings) == 1 else None
    origin = "the tuned frequency" if tuned_hz is None else f"{tuned_hz / 1e6:.9g} MHz"
    axes.set(xlabel=f"Time ({time_unit})", ylabel=f"Offset from {origin} ({band_unit})")
    axes.set_title(printable(Path(recording.path).name), loc="left", y=1, parse_math=False)
    return image


def _legend(axes: Axes, records: Sequence[Record], colours: dict[str, str], columns: int) -> None:
    if labels := sorted({record.label for record in records}):
        keys, names = [Patch(color=colours[label]) for label in labels], list(map(name_of, labels))
        legend = axes.legend(keys, names, loc="lower right", bbox_to_anchor=(1, 1), ncols=columns, frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)


def _caption(axes: Axes, records: Sequence[Record], places: Sequence[Rectangle], colours: dict[str, str]) -> None:
    """Name the boxes, proved and large ones first, where there is room. Cells on one carrier share a caption."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    room = 0.06 if all(record.azimuth_deg is None for record in records) else 0.16  # of the width
    taken: list[tuple[float, float]] = []
    order = sorted(zip(records, places, strict=True), key=lambda pair: (pair[0].label == UNKNOWN, -pair[0].duration_s))
    for record, place in order[: 20 * MOST_CAPTIONS]:
        x = min((place.get_x() - left) / (right - left), 0.95)
        y = min((place.get_y() + place.get_height() - bottom) / (top - bottom), 0.97)
        if len(taken) < MOST_CAPTIONS and all(abs(x - x0) > room or abs(y - y0) > 0.03 for x0, y0 in taken):
            taken.append((x, y))
            backing = {"facecolor": "black", "alpha": 0.7, "pad": 1.5, "linewidth": 0}
            text = f"{name_of(record.label)}{_cell_ids(record, records)} {bearing(record)}".rstrip()
            caption = axes.text(x + 0.002, y + 0.004, text, transform=axes.transAxes, parse_math=False)
            caption.set(color=colours[record.label], size=8, bbox=backing, va="bottom")


def _cell_ids(record: Record, records: Sequence[Record]) -> str:
    if "pci" not in record.evidence:
        return ""
    alike = (other for other in records if (other.label, bearing(other)) == (record.label, bearing(record)))
    here = [other for other in alike if abs(other.offset_hz - record.offset_hz) < other.bandwidth_hz / 2]
    return " PCI " + ", ".join(dict.fromkeys(str(other.evidence["pci"]) for other in here))
