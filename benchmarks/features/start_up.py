"""From nothing to a first result."""

import sys
from pathlib import Path

import numpy as np

from gnuradio.rfsei.simulate.placing import Placed, draw_where, render

from .cases import Case, Size, kept
from .measuring import Command
from .recordings import SCENE_S, SNR_DB, looped, scan_command

RATE = 19.2e6


def python(code: str) -> Command:
    return Command(lambda given: [sys.executable, "-c", code])


@kept
def lte_cell(folder: Path, size: Size) -> Path:
    rng = np.random.default_rng(size.seed)
    cell = Placed("lte_dl", draw_where(rng, "lte_dl", SCENE_S, n_rb=50), 0.0, 0.0, SNR_DB)
    return looped(folder, render(rng, [cell], RATE, SCENE_S), RATE, size.count)


NUMPY = python("import numpy")
READY = {
    "library": python("from gnuradio import rfsei; rfsei.Scan, rfsei.Analyser()"),
    "block": python(f"from gnuradio import rfsei; rfsei.scanner({RATE})"),
    "`--help`": Command(lambda given: ["rfsei", "--help"]),
}
CASES = [
    Case("start-up", None, "none", str, "importing NumPy", NUMPY, READY, True),
    Case(
        "start-up", 80, "ms of LTE at 19.2 MS/s", lte_cell, "importing NumPy", NUMPY, {"command": scan_command()}, True
    ),
]
