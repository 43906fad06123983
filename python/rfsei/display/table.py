"""A table of records that stays short, and small in memory, however many there are."""

import math
import shutil
import sys
from collections.abc import Hashable
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..record import UNKNOWN, Record
from .text import bearing, centre, details, name_of, printable, scaled

LISTED = 30  # more records than this are grouped
LISTED_UNKNOWN_GROUPS = 20
MOST_GROUPS = 5000
SECTOR_DEG = 10
UNCALIBRATED = "~ Not calibrated: right only if the channels are in phase."
PER_PACKET = ("rate_mbps", "mcs", "length")
NARROWEST = 100  # in a narrower terminal, lines wrap, so that no number is cut
UNLIMITED_WIDTH = 200  # for a table that goes to a file or a pipe


def console() -> Console:
    """Standard output, wide enough for a table of records."""
    return Console(width=max(shutil.get_terminal_size().columns, NARROWEST) if sys.stdout.isatty() else UNLIMITED_WIDTH)


@dataclass
class _Row:
    strongest: Record
    first: int
    count: int = 1
    on_s: float = 0.0


class RecordTable:
    def __init__(self, title: str, sample_rate: float) -> None:
        self._title, self._rate = printable(title), sample_rate
        self._listed: list[_Row] = []
        self._groups: dict[Hashable, _Row] = {}
        self._count = 0
        self._has_bearings = self._has_assumed = False

    def add(self, record: Record) -> None:
        self._count += 1
        self._has_bearings |= record.azimuth_fit is not None
        self._has_assumed |= record.azimuth_deg is not None and not record.calibrated
        if self._count <= LISTED:
            self._listed.append(_Row(record, record.sample_start, on_s=record.duration_s))
        key = group_of(record)
        if key not in self._groups and len(self._groups) >= MOST_GROUPS and record.label == UNKNOWN:
            return
        row = self._groups.setdefault(key, _Row(record, record.sample_start, count=0))
        row.first, row.count, row.on_s = (
            min(row.first, record.sample_start),
            row.count + 1,
            row.on_s + record.duration_s,
        )
        row.strongest = max(row.strongest, record, key=lambda record: record.snr_db)

    def __rich__(self) -> Table | Text:
        if not self._count:
            return Text(f"{self._title}: no signals")
        grouped = self._count > LISTED
        rows = self._group_rows() if grouped else self._listed
        table = Table(box=box.SIMPLE_HEAD, title=Text(self._title), title_justify="left", caption_justify="left")
        table.pad_edge, table.collapse_padding = False, True
        for heading in (
            "Start",
            "On for",
            "Centre",
            "Width",
            "SNR",
            *["Azimuth"] * self._has_bearings,
            *["Count"] * grouped,
        ):
            table.add_column(heading, justify="right", no_wrap=True)
        table.add_column("Label", no_wrap=True)
        table.add_column("Proof", no_wrap=True)
        table.add_column("Details", overflow="fold")
        for row in sorted(rows, key=lambda row: (row.first * (not grouped), row.strongest.offset_hz)):
            table.add_row(*self._cells(row, grouped))
        notes = [UNCALIBRATED] * self._has_assumed
        if grouped:
            left_out = self._count - sum(row.count for row in rows)
            note = f", leaving out {left_out} of the briefest unknown ones" if left_out else ""
            notes.insert(0, f"{self._count} signals, grouped{note}. --json lists each.")
        table.caption = " ".join(notes)
        return table

    def _group_rows(self) -> list[_Row]:
        unknown = [row for row in self._groups.values() if row.strongest.label == UNKNOWN]
        longest = sorted(unknown, key=lambda row: -row.on_s)[:LISTED_UNKNOWN_GROUPS]
        return [row for row in self._groups.values() if row.strongest.label != UNKNOWN] + longest

    def _cells(self, row: _Row, grouped: bool) -> list[str | Text]:
        record = row.strongest
        return [
            scaled(row.first / self._rate, "s", 4),
            scaled(row.on_s, "s"),
            centre(record),
            scaled(record.bandwidth_hz, "Hz"),
            f"{round(record.snr_db)} dB",
            *[bearing(record)] * self._has_bearings,
            *[str(row.count)] * grouped,
            Text(name_of(record.label), "dim" if record.label == UNKNOWN else "bold green"),
            record.proof or "",
            Text(details(record, PER_PACKET if row.count > 1 else ())),
        ]


def group_of(record: Record) -> Hashable:
    step_hz = 2.0 ** round(math.log2(record.bandwidth_hz))
    centre_hz = record.offset_hz if record.frequency_hz is None else record.frequency_hz
    kind = None if record.label == UNKNOWN else details(record, PER_PACKET)
    sector = None if record.azimuth_deg is None else round(record.azimuth_deg / SECTOR_DEG)
    return record.label, record.proof, kind, step_hz, round(centre_hz / step_hz), sector, record.emitter
