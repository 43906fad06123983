"""Scanning many recordings in other processes, each as a job."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import RfseiError
from ..jobs import executor, one_at_a_time
from ..record import Record
from ..recordings import Recording
from ..scan import Scan

Opener = Callable[[str], Recording]
Starter = Callable[[Recording], Scan]


@dataclass(frozen=True)
class FinishedScan:
    """Stands in for the Scan that a worker ran."""

    found: list[Record]
    notes: list[str]

    def records(self, progress: Callable[[int], object]) -> Iterator[Record]:
        return iter(self.found)

    def warnings(self) -> list[str]:
        return self.notes


@contextmanager
def spread(
    paths: Sequence[str], open_one: Opener, start: Starter, jobs: int | None, scheduler: str | None
) -> Iterator[Callable[[Recording], FinishedScan]]:
    """Give a function that waits for each recording's scan, in the order of `paths`. The functions must pickle."""
    with executor(jobs, scheduler) as workers:
        scans = deque(workers.submit(_scan, Path.cwd(), open_one, start, path) for path in paths)
        yield lambda recording: scans.popleft().result()


def _scan(folder: Path, open_one: Opener, start: Starter, path: str) -> FinishedScan:
    with one_at_a_time:
        if not folder.is_dir():
            raise RfseiError(f"{folder}: a worker cannot see it. Run the scan from a folder that all workers share.")
        with chdir(folder):  # so that every path means what it did on the command line
            scan = start(open_one(path))
            return FinishedScan(list(scan.records()), scan.warnings())
