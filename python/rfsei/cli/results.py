"""Run scans, and deliver their records as a table, JSON lines, annotations and a picture."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..record import Record
from ..recordings import Recording, annotate, check_annotatable
from ..scan import Scan

if TYPE_CHECKING:
    from .spreading import FinishedScan

NARROWEST = 100  # in a narrower terminal, lines wrap, so that no number is cut
UNLIMITED_WIDTH = 200  # for a table that goes to a file or a pipe


@dataclass(frozen=True)
class Outputs:
    recordings: list[Recording]
    as_json: bool = False
    annotate: bool = False
    plot: Path | None = None
    overwrite: bool = False

    def __post_init__(self) -> None:
        """Refuse now what could not be written after a long scan."""
        if self.annotate:
            for recording in self.recordings:
                check_annotatable(recording)
        if self.plot:
            from ..display.plot import check_plottable

            check_plottable(self.plot, len(self.recordings), self.overwrite)

    def run(self, start: Callable[[Recording], "Scan | FinishedScan"]) -> None:
        scans = []
        for recording in self.recordings:
            scan = start(recording)
            kept = self._print(recording, scan)
            for warning in scan.warnings():
                print(f"rfsei: warning: {warning}", file=sys.stderr)
            if self.annotate:
                print(f"Annotated {annotate(recording, kept)}", file=sys.stderr)
            scans.append((recording, kept if self.plot else []))
        if self.plot:
            from ..display.plot import plot

            plot(self.plot, scans, self.overwrite)
            print(f"Drew {self.plot}", file=sys.stderr)

    def _print(self, recording: Recording, scan: "Scan | FinishedScan") -> list[Record]:
        """Print the records as they come, and return them if another output needs them."""
        kept = []
        with _json_lines() if self.as_json else _table(recording) as show, _progress(recording) as advance:

            def after_chunk(count: int) -> None:
                sys.stdout.flush()
                advance(count)

            for record in scan.records(after_chunk):
                show(record)
                if self.annotate or self.plot:
                    kept.append(record)
        sys.stdout.flush()
        return kept


@contextmanager
def _json_lines() -> Iterator[Callable[[Record], object]]:
    yield lambda record: sys.stdout.write(record.to_json() + "\n")


@contextmanager
def _table(recording: Recording) -> Iterator[Callable[[Record], None]]:
    from rich.console import Console

    from ..display.table import RecordTable

    table = RecordTable(recording.path, recording.sample_rate)
    yield table.add
    width = max(shutil.get_terminal_size().columns, NARROWEST) if sys.stdout.isatty() else UNLIMITED_WIDTH
    Console(width=width).print(table)


@contextmanager
def _progress(recording: Recording) -> Iterator[Callable[[int], None]]:
    if not sys.stderr.isatty():
        yield lambda count: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        task = progress.add_task(escape(Path(recording.path).name), total=recording.sample_count)
        yield lambda count: progress.advance(task, count)
