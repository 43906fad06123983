"""Time `rfsei confusion` on ten million rows against a program that only reads them with pandas.

Each runs as a whole process on one thread, and the best of three CPU times counts.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

SNRS = np.arange(-10, 41, 5)
FRAMES = 244  # in a burst
CASES = {
    "64 numbered classes": (64, False, ()),
    "64 named classes, with bursts and second choices": (64, True, ("burst", "second")),
    "500 named classes, with bursts": (500, True, ("burst",)),
}


def write_table(path: Path, rows: int, classes: int, named: bool, optional: tuple[str, ...]) -> None:
    rng = np.random.default_rng(0)
    burst, layer = np.divmod(np.arange(rows) // FRAMES, len(SNRS))
    true, snr = burst % classes, SNRS[layer]
    wrong = np.where(rng.random(rows) < 0.4 / (1 + np.exp(snr / 4)), 3, rng.integers(classes, size=rows))
    predicted = np.where(rng.random(rows) < 0.7 / (1 + np.exp(-snr / 4)), true, wrong)
    labels = {"true": true, "predicted": predicted, "second": rng.integers(classes, size=rows)}
    names = [f"radio_{number:03}" if named else number for number in range(classes)]
    columns = {name: pd.Categorical.from_codes(codes, names) for name, codes in labels.items()}
    table = pd.DataFrame(columns | {"snr_db": snr, "burst": burst})
    table.to_csv(path, columns=["true", "predicted", "snr_db", *optional], index=False)


def cpu_seconds(*command: str | Path) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    return used() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        read = (sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path)
        report = ("rfsei", "confusion", path, "--out", Path(folder, "report"), "--force")
        for name, case in CASES.items():
            write_table(path, rows, *case)
            theirs, ours = np.min([(cpu_seconds(*read), cpu_seconds(*report)) for _ in range(3)], axis=0)
            print(f"{name}: pandas {theirs:.2f} s, report {ours:.2f} s, ratio {ours / theirs:.2f}", flush=True)


if __name__ == "__main__":
    main()
