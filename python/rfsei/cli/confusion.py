"""rfsei confusion"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from .messages import say
from .options import Force


class FigureFormat(StrEnum):
    PDF = "pdf"
    PNG = "png"
    SVG = "svg"
    NONE = "none"


def confusion(
    table: Annotated[Path, typer.Argument(metavar="TABLE.csv", help="Predictions of any classifier.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the page, figures and numbers.")],
    over: Annotated[str, typer.Option(metavar="COLUMN", help="The variable, numbers or names.")] = "snr_db",
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object per model, not sentences.")] = False,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="What tells models apart.  [default: model]")] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Keep only such rows. Repeat it for more.")
    ] = None,
    step: Annotated[float | None, typer.Option(metavar="SIZE", help="Round the variable to multiples of this.")] = None,
    figures: Annotated[FigureFormat, typer.Option(help="The format of the figures for print.")] = FigureFormat.PDF,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's title.")] = None,
    force: Force = False,
) -> None:
    """Show where a classifier goes wrong across a variable.

    The table has the columns true, predicted and the variable. It may also have count, model, burst, second
    (the second choice), frames and rule (for decisions over several frames).
    """
    conditions = _conditions(where or [])
    from ..confusion import analyse, write_report
    from ..confusion.agreement import agreement
    from ..confusion.data_files import summary_lines
    from ..confusion.findings import findings, overview
    from ..confusion.report import PAGE
    from ..reports.folder import check_folder

    check_folder(out, [PAGE], overwrite=force)
    analyses = analyse(table, over, by=by, where=conditions, step=step)
    title = title or f"Confusion report: {typer.format_filename(table.name)}"
    page = write_report(analyses, out, title=title, figures=figures.value, overwrite=force, keep=table)
    if as_json:
        print(summary_lines(analyses), end="")
    else:
        print(*overview(analyses, agreement(analyses)) if len(analyses) > 1 else findings(analyses[0]), sep="\n")
    say(f"Wrote {page}")


def _conditions(clauses: list[str]) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    for clause in clauses:
        column, equals, cell = clause.partition("=")
        if not equals:
            raise typer.BadParameter(f"{clause!r} is not of the form COLUMN=VALUE", param_hint="--where")
        conditions.setdefault(column, []).append(cell)
    return conditions
