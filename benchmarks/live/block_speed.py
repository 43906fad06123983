"""The `scanner` block in a flowgraph against `rfsei scan`, each a process that prints JSON lines.

usage: ./run python benchmarks/live/block_speed.py [RECORDING] [--rounds N]

The first 40 ms of the recording, or the demo's band, is scanned alone and then 50 times in a row. The difference
leaves out the start-up and the first look. The block is fed by GNU Radio's own file source, and by ours, which is in
Python and so competes for the GIL.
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
from gnuradio import blocks, gr, rfsei
kind, path = sys.argv[1:]
rate = rfsei.open_recording(path).sample_rate
source = rfsei.sigmf_source(path) if kind == "ours" else blocks.file_source(8, path.replace("-meta", "-data"))
scanner, flowgraph = rfsei.scanner(rate), gr.top_block()
flowgraph.connect(source, scanner)
flowgraph.msg_connect(scanner, "records", rfsei.record_sink(), "records")
flowgraph.run()
"""
COMMANDS = {
    "rfsei scan": ["rfsei", "scan", "--json"],
    "file_source": [sys.executable, "-c", FLOWGRAPH, "stock"],
    "sigmf_source": [sys.executable, "-c", FLOWGRAPH, "ours"],
}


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
    stock, ours = costs[0, 0] / costs[1:, 0]
    print(
        f"the block reaches {stock:.0%} of the command's speed behind file_source, and {ours:.0%} behind sigmf_source"
    )
    return int(stock < GOAL)


if __name__ == "__main__":
    sys.exit(main())
