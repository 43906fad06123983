"""The running table of `rfsei live`: who has been heard lately, in bounded memory."""

import shutil
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from rich import box
from rich.live import Live
from rich.table import Table
from rich.text import Text

from ..display.table import PER_PACKET, console, group_of
from ..display.text import bearing, centre, details, name_of, scaled
from ..record import UNKNOWN, Record
from .monitor import Delivery

MOST_ROWS = 2000  # beyond this, the one heard longest ago is forgotten
RECENT_S = 10.0
FINAL_ROWS = 60
FRAME_LINES = 8  # of the terminal, that are not rows


@dataclass
class _Row:
    latest: Record
    heard: float = 0.0
    count: int = 0
    on_air: set[int] = field(default_factory=set)  # announced, and not yet closed

    def silent_s(self, now: float) -> float:
        return 0.0 if self.on_air else now - self.heard


class RunningTable:
    def __init__(self, status: Callable[[], str]) -> None:
        self._status = status
        self._rows: dict[Hashable, _Row] = {}  # from the one heard longest ago
        self._announced: dict[int, _Row] = {}
        self._lock = threading.Lock()

    def add(self, records: Sequence[Record]) -> None:
        with self._lock:
            for record in records:
                self._add(record)

    def render(self, most_rows: int) -> Table:
        now = time.monotonic()
        with self._lock:
            rows = [row for row in self._rows.values() if row.count]
        rows.sort(key=lambda row: (row.silent_s(now) > RECENT_S, row.latest.label == UNKNOWN, -row.count))
        table = Table(box=box.SIMPLE_HEAD, title=Text(self._status()), title_justify="left", caption_justify="left")
        table.pad_edge, table.collapse_padding = False, True
        for heading in ("Heard", "Centre", "Width", "SNR", "Count"):
            table.add_column(heading, justify="right", no_wrap=True)
        for heading in ("Label", "Proof"):
            table.add_column(heading, no_wrap=True)
        table.add_column("Details", overflow="ellipsis")
        for row in sorted(rows[:most_rows], key=lambda row: row.latest.frequency_hz or row.latest.offset_hz):
            table.add_row(*_cells(row, now))
        if len(rows) > most_rows:
            table.caption = f"{len(rows) - most_rows} older or unknown rows are left out. --json lists each signal."
        return table

    def _add(self, record: Record) -> None:
        if earlier := self._announced.pop(record.signal_id, None):  # its label or width may have changed since
            earlier.on_air.discard(record.signal_id)
            earlier.count -= 1
        key = group_of(record)
        row = self._rows[key] = self._rows.pop(key, _Row(record))
        row.latest, row.heard, row.count = record, time.monotonic(), row.count + 1
        if record.state == "open":
            row.on_air.add(record.signal_id)
            self._announced[record.signal_id] = row
        if len(self._rows) > MOST_ROWS:
            del self._rows[next((key for key, row in self._rows.items() if not row.on_air), key)]


def _cells(row: _Row, now: float) -> list[str | Text]:
    record, silent_s = row.latest, row.silent_s(now)
    return [
        "now" if silent_s < 1 else f"{silent_s:.0f} s ago" if silent_s < 100 else f"{silent_s / 60:.0f} min ago",
        centre(record),
        scaled(record.bandwidth_hz, "Hz"),
        f"{round(record.snr_db)} dB",
        f"{row.count:,}",
        Text(name_of(record.label), "dim" if record.label == UNKNOWN else "bold green"),
        record.proof or "",
        Text(", ".join(filter(None, (bearing(record), details(record, PER_PACKET)))), no_wrap=True),
    ]


@contextmanager
def running_table(status: Callable[[], str]) -> Iterator[Delivery]:
    """Keep the table up to date on a terminal, and print it at the end."""
    table = RunningTable(status)
    screen = console()

    def on_screen() -> Table:
        return table.render(max(shutil.get_terminal_size().lines - FRAME_LINES, 1))

    try:
        if screen.is_terminal:
            with Live(console=screen, get_renderable=on_screen, refresh_per_second=2, transient=True):
                yield table.add
        else:
            yield table.add
    finally:
        screen.print(table.render(FINAL_ROWS))
