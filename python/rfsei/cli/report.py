"""rfsei report"""

import sys
from pathlib import Path
from typing import Annotated

import typer


def report(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="From survey, live or scan --json.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the page and the CSV.")] = Path("report"),
    baseline: Annotated[
        list[Path] | None, typer.Option(metavar="LOG", help="An earlier log to compare with. May be repeated.")
    ] = None,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The page's heading.")] = "Spectrum survey",
    force: Annotated[bool, typer.Option("--force", help="Replace a report that is in DIR.")] = False,
) -> None:
    """Report who transmits where, how much of the time, and what is new."""
    from ..display.text import name_of
    from ..survey.report import SPREADSHEET, write_report

    written = write_report(logs, out, baseline=baseline or (), title=title, overwrite=force)
    for caution in written.cautions:
        print(f"rfsei: warning: {name_of(caution)}", file=sys.stderr)
    print(*written.findings, f"Wrote {written.page} and {out / SPREADSHEET}", sep="\n")
