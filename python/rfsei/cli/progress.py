"""Progress on standard error. A bar is shown only on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from ..display.text import printable
from .messages import say

LOG_EVERY_S = 30.0


@contextmanager
def progress_bar(title: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Give a function that advances it by a count, or by one."""
    with _bar(title, total) as update:
        yield lambda count=1: update(advance=count)


@contextmanager
def share_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Give a function that takes the share that is done. A log gets a line now and then."""
    logged = time.monotonic()

    def show(share: float) -> None:
        nonlocal logged
        update(completed=share)
        if not sys.stderr.isatty() and time.monotonic() > logged + LOG_EVERY_S:
            logged = time.monotonic()
            say(f"{title}: {share:.0%}")

    with _bar(title, 1) as update:
        yield show


@contextmanager
def _bar(title: str, total: int | None) -> Iterator[Callable[..., None]]:
    if not sys.stderr.isatty():
        yield lambda **changes: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    # Results for the same terminal go above the bar, and those for a file or a pipe must go there.
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        yield partial(progress.update, progress.add_task(escape(printable(title)), total=total))
