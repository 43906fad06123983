"""The confusion report, with its page, figures and files, beside only reading its table with pandas."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from gnuradio.rfsei.confusion import analyse, write_report

from .cases import Case, Size, kept
from .measuring import Call, Command

SNRS = np.arange(-10, 41, 5)
FRAMES = 244  # in a burst
ROWS, CLASSES = 200_000, 64


@kept
def predictions(folder: Path, size: Size, classes: str) -> Path:
    """Class 3 draws errors at low SNR."""
    rng, rows, count = np.random.default_rng(size.seed), size.count, int(classes)
    burst, layer = np.divmod(np.arange(rows) // FRAMES, len(SNRS))
    true, snr = burst % count, SNRS[layer]
    wrong = np.where(rng.random(rows) < 0.4 / (1 + np.exp(snr / 4)), 3, rng.integers(count, size=rows))
    predicted = np.where(rng.random(rows) < 0.7 / (1 + np.exp(-snr / 4)), true, wrong)
    labels = {"true": true, "predicted": predicted, "second": rng.integers(count, size=rows)}
    names = [f"radio_{number:03}" for number in range(count)]
    columns = {name: pd.Categorical.from_codes(codes, names) for name, codes in labels.items()}
    pd.DataFrame(columns | {"snr_db": snr, "burst": burst}).to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


def more_rows(size: Size) -> Path:
    return predictions(size, str(CLASSES))


def more_classes(size: Size) -> Path:
    """Each class has a burst at each SNR."""
    return predictions(size.of(size.count * len(SNRS) * FRAMES), str(size.count))


READ = Command(lambda path: [sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path])
LIBRARY = {"library": Call(lambda path: write_report(analyse(path), "report"))}
COMMAND = {"command": Command(lambda path: ["rfsei", "confusion", path, "--out", "report"])}
CASES = [
    Case("confusion", ROWS, f"rows of {CLASSES} classes", more_rows, "pandas reading them", READ, LIBRARY | COMMAND),
    Case("confusion", 50, "classes, with as many times the rows", more_classes, "pandas reading them", READ, COMMAND),
]
