"""The options that say how labelled bursts are read, which several commands share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from .messages import warn
from .progress import progress_bar

if TYPE_CHECKING:
    from ..emitters.dataset import Dataset
    from ..emitters.exporting import Reading
    from ..emitters.writing import Layout

Names = Annotated[
    str | None, typer.Option(metavar="PATTERN", help="Take labels from file names, such as '{emitter}_day{day}_*'.")
]
Ignore = Annotated[list[str] | None, typer.Option(metavar="NAME", help="An emitter to leave out.")]
SplitBy = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="The column whose values are held out whole for the test, or burst.  [default: recording]",
    ),
]


@contextmanager
def opened_data(
    paths: list[Path], beside: Path, reading: "Reading", layout: "Layout", channel: Mapping[str, float | None]
) -> Iterator["Dataset"]:
    """Give an export as it is, or else a passing one. It lies `beside` a file, as /tmp may be in memory."""
    from ..emitters.dataset import Dataset, is_export
    from ..emitters.exporting import export

    is_as_it_is = len(paths) == 1 and not (reading.names or reading.emitter or channel) and layout == type(layout)()
    if is_as_it_is and is_export(paths[0]):
        data = Dataset.open(paths[0])
        yield data.select(data.labels(list(reading.ignored)) < 0)
        return
    with TemporaryDirectory(prefix=".rfsei-", dir=beside.absolute().parent) as folder:
        with progress_bar("Reading") as advance:
            warn(*export(paths, Path(folder, "export"), reading, layout, channel, on_file=advance).warnings)
        yield Dataset.open(Path(folder, "export"))


def split_note(held_out_by: str | None) -> str:
    if held_out_by:
        return f"from another {held_out_by} than the training bursts"
    return "from the same recording as the training bursts, which flatters a model"
