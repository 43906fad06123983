"""rfsei demo"""

import itertools
from pathlib import Path
from typing import Annotated

import typer

from .messages import say
from .options import Force

FOLDER = "rfsei-demo"


def demo(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help=f"Where to write.  [default: a new {FOLDER} folder]")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Draws other cells and packets.")] = 0,
    force: Force = False,
) -> None:
    """Simulate a busy band, scan it, and write the annotated recording and a picture."""
    from ..files import check_writable, make_folder
    from ..recordings import open_recording, write_recording
    from ..scan import Scan
    from ..simulate.demo import FREQUENCY_HZ, SAMPLE_RATE, demo_scene
    from .results import Outputs

    folder = out or _new_folder()
    make_folder(folder)
    picture = folder / "scene.png"
    check_writable(picture, overwrite=force)
    description = "Simulated by rfsei demo"
    path = write_recording(folder / "scene", demo_scene(seed), SAMPLE_RATE, FREQUENCY_HZ, description, overwrite=force)
    say(f"Simulated a busy band in {path}")
    Outputs([open_recording(path)], annotate=True, plot=picture, overwrite=force).run(Scan)


def _new_folder() -> Path:
    names = itertools.chain([FOLDER], (f"{FOLDER}-{number}" for number in itertools.count(2)))
    return next(folder for folder in map(Path, names) if not folder.exists())
