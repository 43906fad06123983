"""Four simulated radios, and a model of them, so that the examples run with no hardware and no training."""

import atexit
import shutil
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..simulate.fleet import Fleet

# The model was made by `rfsei train emitters --no-opening` from this fleet's recordings.
FLEET = Fleet(radios=4, receivers=1, bursts=120, frames=32, gap=26_000, modulations=("msk", "2fsk", "4fsk", "gfsk"))


def demo_emitter_model() -> str:
    return str(Path(__file__).with_name("demo.onnx"))


@cache
def demo_fleet_recording(radios: int = FLEET.radios) -> str:
    """Write three new bursts of each radio to a recording that lasts as long as the process, and return its path."""
    folder = tempfile.mkdtemp(prefix="rfsei-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return str(replace(FLEET, radios=radios, bursts=3, takes=1, day=1).write(folder)[0])
