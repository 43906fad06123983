"""rfsei report"""

from pathlib import Path
from typing import Annotated

import typer

from .messages import warn
from .options import Force


def report(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="From survey, live or scan --json.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the page and the CSV.")] = Path("report"),
    baseline: Annotated[
        list[Path] | None, typer.Option(metavar="LOG", help="An earlier log to compare with. May be repeated.")
    ] = None,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The page's heading.")] = "Spectrum survey",
    force: Force = False,
) -> None:
    """Report who transmits where, how much of the time, and what is new."""
    from ..survey.report import SPREADSHEET, write_report

    written = write_report(logs, out, baseline=baseline or (), title=title, overwrite=force)
    warn(*written.cautions)
    print(*written.findings, f"Wrote {written.page} and {out / SPREADSHEET}", sep="\n")
