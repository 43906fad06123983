"""The `scanner` block in a flowgraph against `rfsei scan`, each a process that prints JSON lines.

usage: ./run python benchmarks/live/block_speed.py [RECORDING] [--rounds N]

The first 40 ms of the recording, or the demo's band, is scanned alone and then 50 times in a row. The difference
leaves out the start-up and the first look.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sending import repeatable_scene

from gnuradio.rfsei.recordings import RecordingWriter

REPEATS = 50
GOAL = 0.8
FLOWGRAPH = """
import sys
from gnuradio import gr, rfsei
source = rfsei.sigmf_source(sys.argv[1])
scanner, flowgraph = rfsei.scanner(source.sample_rate), gr.top_block()
flowgraph.connect(source, scanner)
flowgraph.msg_connect(scanner, "records", rfsei.record_sink(), "records")
flowgraph.run()
"""
COMMANDS = {"rfsei scan": ["rfsei", "scan", "--json"], "scanner block": [sys.executable, "-c", FLOWGRAPH]}


def cost(command: list[str], path: Path) -> tuple[float, float, int]:
    """Return the seconds on the wall clock and on the processors, and the number of records."""
    began, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with tempfile.TemporaryFile() as lines:
        subprocess.run([*command, path], stdout=lines, check=True)
        wall_s = time.perf_counter() - began
        lines.seek(0)
        return wall_s, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used, len(lines.readlines())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recording", nargs="?")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    scene, rate, frequency_hz = repeatable_scene(arguments.recording)
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for repeats in (1, REPEATS):
            with RecordingWriter(Path(folder, str(repeats)), rate, frequency_hz) as writer:
                for _ in range(repeats):
                    writer.append(scene)
            paths.append(writer.path)
        rounds = [[[cost(one, path) for path in paths] for one in COMMANDS.values()] for _ in range(arguments.rounds)]
    costs = np.diff(np.min(rounds, 0), axis=1)[:, 0] / ((REPEATS - 1) * len(scene) / rate)
    for name, (wall_s, processor_s, records) in zip(COMMANDS, costs, strict=True):
        print(f"{name:14}{1 / wall_s:5.2f}x real time; {processor_s:.2f} CPU-s and {records:.0f} records a second")
    by_wall, by_processor, _ = costs[0] / costs[1]
    print(f"the block reaches {by_wall:.0%} of the command's speed; by processor time, {by_processor:.0%}")
    return int(by_wall < GOAL)


if __name__ == "__main__":
    sys.exit(main())
