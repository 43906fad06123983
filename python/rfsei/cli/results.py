"""Run scans, and deliver their records as a table, JSON lines, annotations and a picture."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..record import Record
from ..recordings import Recording, annotate, check_annotatable
from ..scan import Scan
from .messages import say, warn
from .progress import progress_bar

if TYPE_CHECKING:
    from .spreading import FinishedScan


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
            warn(*scan.warnings())
            if self.annotate:
                say(f"Annotated {annotate(recording, kept)}")
            scans.append((recording, kept if self.plot else []))
        if self.plot:
            from ..display.plot import plot

            plot(self.plot, scans, self.overwrite)
            say(f"Drew {self.plot}")

    def _print(self, recording: Recording, scan: "Scan | FinishedScan") -> list[Record]:
        """Print the records as they come, and return them if another output needs them."""
        kept = []
        with (
            _json_lines() if self.as_json else _table(recording) as show,
            progress_bar(Path(recording.path).name, recording.sample_count) as advance,
        ):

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
    from ..display.table import RecordTable, console

    table = RecordTable(recording.path, recording.sample_rate)
    yield table.add
    console().print(table)
