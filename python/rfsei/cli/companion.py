"""rfsei companion"""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import RfseiError


def companion(
    flowgraphs: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE.grc]...", help="Flowgraphs to open.")
    ] = None,
) -> None:
    """Open GNU Radio Companion with our blocks, also from a virtual environment."""
    from ..health import blocks_path

    program = shutil.which("gnuradio-companion")
    if not program:
        raise RfseiError("gnuradio-companion is not on the PATH. Install GNU Radio 3.10, then install gr-rfsei again.")
    arguments = [sys.executable, program, *(str(path.absolute()) for path in flowgraphs or [])]
    os.execve(sys.executable, arguments, os.environ | {"GRC_BLOCKS_PATH": blocks_path()})
