"""rfsei study"""

from pathlib import Path
from typing import Annotated

import typer

from .job_options import Jobs, Scheduler
from .messages import say


def study(
    spec: Annotated[Path, typer.Argument(metavar="SPEC.toml", help="The data, the grid and the test.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The study's folder.  [default: SPEC.study, here]")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Train and test a grid of emitter models, and write their predictions as one table.

    Finished cells are kept, so the same command resumes a study that was killed, or adds the cells of a wider grid.
    """
    from ..jobs import executor
    from ..studies.spec import read_spec
    from ..studies.study import Study

    wanted = read_spec(spec)
    with executor(jobs, scheduler) as workers:
        say("Preparing the data")
        work = Study(wanted, out or f"{spec.stem}.study")
        total, left = len(work.jobs), len(work.unfinished())
        say(f"{total - left} of {total} cells were finished before")
        for number, cell in enumerate(work.run(workers), total - left + 1):
            say(f"Finished {number} of {total}: {cell.name}")
    print(work.collect())
