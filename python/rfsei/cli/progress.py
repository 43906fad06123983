"""Progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

LOG_EVERY_S = 30.0


@contextmanager
def progress_bar(title: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Give a function that advances it by one. It is shown only on a terminal."""
    with _progress() as progress:
        task = progress.add_task(title, total=total)
        yield lambda: progress.advance(task)


@contextmanager
def share_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Give a function that takes the share that is done. A log gets a line now and then."""
    logged = time.monotonic()

    def show(share: float) -> None:
        nonlocal logged
        progress.update(task, completed=share)
        if progress.disable and time.monotonic() > logged + LOG_EVERY_S:
            logged = time.monotonic()
            print(f"{title}: {share:.0%}", file=sys.stderr)

    with _progress() as progress:
        task = progress.add_task(title, total=1)
        yield show


def _progress() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False)
