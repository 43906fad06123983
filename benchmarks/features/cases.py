"""What a row of the table is made of."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Any, Self

from .measuring import Job


@dataclass(frozen=True)
class Size:
    count: int
    seed: int
    store: Path  # of the inputs

    def of(self, count: int) -> Self:
        return replace(self, count=count)


@dataclass(frozen=True)
class Case:
    """Several ways to do one piece of work. Each job is given what `input` returns."""

    feature: str
    count: int | None  # of `unit` in the small input; None where nothing can grow
    unit: str
    input: Callable[[Size], Any]
    baseline_name: str
    baseline: Job
    jobs: Mapping[str, Job]
    on_wall_clock: bool = False  # or else in CPU time


def kept(make: Callable[..., Path]) -> Callable[..., Path]:
    """Make an input once. `make(folder, size, *names)` writes into a new folder, and returns the path to use."""

    @wraps(make)
    def find(size: Size, *names: str) -> Path:
        folder = size.store / "-".join([make.__name__, *names, str(size.count), str(size.seed)])
        finished = folder / ".finished"
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            finished.write_text(str(make(folder, size, *names).relative_to(folder)))
        return folder / finished.read_text()

    return find
