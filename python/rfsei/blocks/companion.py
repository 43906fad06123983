"""What GNU Radio Companion needs: our blocks' definitions, and a recording for the examples."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

from gnuradio import gr

from ..errors import RfseiError
from ..recordings import write_recording
from ..simulate.demo import FREQUENCY_HZ, SAMPLE_RATE, demo_scene


def definitions_folder(blocks_path: str) -> Path:
    """Search the folders that Companion does, in its own configuration and a GRC_BLOCKS_PATH."""
    settings = [gr.prefs().get_string("grc", key, "") for key in ("local_blocks_path", "global_blocks_path")]
    folders = os.pathsep.join([blocks_path, *settings]).split(os.pathsep)
    for folder in map(Path, filter(None, folders)):
        if (folder / "rfsei_scanner.block.yml").exists():
            return folder
    raise RfseiError("rfsei_scanner.block.yml is in none of Companion's folders")


@cache
def demo_recording() -> str:
    """Write the scene of `rfsei demo` to a recording that lasts as long as the process, and return its path."""
    folder = tempfile.mkdtemp(prefix="rfsei-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return str(write_recording(Path(folder, "scene"), demo_scene(), SAMPLE_RATE, FREQUENCY_HZ, "A simulated busy band"))
