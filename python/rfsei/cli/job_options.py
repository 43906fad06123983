"""The options of the commands that spread their work."""

from typing import Annotated

import typer

Jobs = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=1024, help="How many local processes share the work.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://head:8786.")
]
