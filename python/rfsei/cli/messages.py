"""What a command tells its user beside its results. All of it goes to standard error."""

import sys

from ..display.text import printable


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def warn(*warnings: str) -> None:
    for warning in warnings:
        say(f"rfsei: warning: {warning}")
