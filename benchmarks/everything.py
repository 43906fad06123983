"""Time every feature through the library, its block and its command, and print one Markdown table.

Each runs on a small and a ten times larger input, beside a baseline. docs/speed.md gives the method.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from importlib import import_module
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"  # before NumPy is imported

from features.cases import Case, Size
from features.measuring import Cost, JobError, isolated, measure
from features.table import HEADER, row
from gnuradio import gr

from gnuradio.rfsei.files import write_atomically

MODULES = (
    *("start_up", "scan", "detector", "verifiers", "cnn", "array", "radios", "outputs", "simulation"),
    *("emitters", "training", "confusion", "survey"),
)
GROWTH = 10


def costs(case: Case, sizes: list[Size], results: Path, again: bool) -> dict[str, list[Cost]]:
    """Return the cost of the baseline and of each job at each size. They are only ever measured together."""
    title = f"{case.feature} {sizes[0].count} {case.unit} {case.baseline_name} seed {sizes[0].seed}"
    stored = results / (re.sub(r"\W+", "-", title) + ".json")
    if again or not stored.exists():
        inputs = isolated(lambda: list(map(case.input, sizes)))
        jobs = {"baseline": case.baseline, **case.jobs}
        write_atomically(stored, json.dumps({name: measure(job, inputs) for name, job in jobs.items()}))
    return {name: [Cost(*cost) for cost in each] for name, each in json.loads(stored.read_text()).items()}


def run(cases: list[Case], folder: Path, options: argparse.Namespace) -> int:
    """Print the table as it grows, and return how many cases failed."""
    for name in ("inputs", "results"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    print(HEADER, flush=True)
    failures = 0
    for case in cases:
        small = max(round((case.count or 1) * options.scale), 1)
        counts = (small, GROWTH * small) if case.count else (1,)
        sizes = [Size(count, options.seed, folder / "inputs") for count in counts]
        try:
            found = costs(case, sizes, folder / "results", options.again)
        except JobError as error:
            print(f"{case.feature} failed: {error}", file=sys.stderr)
            failures += 1
            continue
        print(*(row(case, name, counts, found[name], found["baseline"]) for name in case.jobs), sep="\n", flush=True)
    return failures


def main() -> int:
    cases: list[Case] = [case for module in MODULES for case in import_module(f"features.{module}").CASES]
    features = list(dict.fromkeys(case.feature for case in cases))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=f"by default, all: {' '.join(features)}")
    parser.add_argument("--folder", type=Path, help="keep the inputs and results here, and resume from them")
    parser.add_argument("--again", action="store_true", help="measure again what the folder has results for")
    parser.add_argument("--seed", type=int, default=0, help="draws other inputs")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the size of every input")
    options = parser.parse_args()
    if strangers := set(options.features) - set(features):
        parser.error(f"there is no feature {', '.join(sorted(strangers))}; choose from {' '.join(features)}")
    gr.logging().set_default_level(gr.log_levels.err)
    chosen = [case for case in cases if case.feature in (options.features or features)]
    with tempfile.TemporaryDirectory(prefix="rfsei-") as scratch:
        return int(run(chosen, (options.folder or Path(scratch)).absolute(), options) > 0)


if __name__ == "__main__":
    sys.exit(main())
