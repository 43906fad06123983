"""The report's folder."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import RfseiError, require_choice
from ..files import PathLike
from ..reports.folder import write_folder
from .agreement import agreement
from .analysis import Analysis
from .data_files import data_files
from .page import page

PAGE = "report.html"
FIGURE_FORMATS = ["pdf", "png", "svg", "none"]


def write_report(
    analyses: Sequence[Analysis],
    folder: PathLike,
    *,
    title: str = "Confusion report",
    figures: str = "pdf",
    overwrite: bool = False,
    keep: PathLike | None = None,
) -> Path:
    """Write the page, the figures for print and the numbers, and return the page's path.

    `keep` is a file that must not be replaced even so, such as the table.
    """
    require_choice("the figures' format", figures, FIGURE_FORMATS)
    pairs = agreement(analyses)
    contents = {PAGE: page(analyses, pairs, title), **data_files(analyses, pairs)}
    if figures != "none":
        from .figures import figures as drawn

        contents |= drawn(analyses, pairs, figures)
    if keep and any(Path(folder, name).resolve() == Path(keep).resolve() for name in contents):
        raise RfseiError(f"{keep}: has the name of one of the report's files. Choose another folder with --out.")
    replaces_report = Path(folder, PAGE).exists()
    write_folder(folder, contents, overwrite=overwrite)
    if replaces_report and figures != "none" and pairs.empty:  # it would show the earlier report's models
        Path(folder, f"agreement.{figures}").unlink(missing_ok=True)
    return Path(folder, PAGE)
