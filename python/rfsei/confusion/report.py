"""The report's folder."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import require_choice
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
) -> Path:
    """Write the page, the figures for print and the numbers, and return the page's path."""
    require_choice("the figures' format", figures, FIGURE_FORMATS)
    pairs = agreement(analyses)
    contents = {PAGE: page(analyses, pairs, title), **data_files(analyses, pairs)}
    if figures != "none":
        from .figures import figures as drawn

        contents |= drawn(analyses, pairs, figures)
    write_folder(folder, contents, overwrite=overwrite)
    return Path(folder, PAGE)
