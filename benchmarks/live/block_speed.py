"""The `scanner` block in a flowgraph against `rfsei scan`, each a process that prints JSON lines.

usage: ./run python benchmarks/live/block_speed.py [RECORDING] [--rounds N]

The first 40 ms of the recording, or the demo's band, is repeated in a temporary cf32 file of up to 1 GB. Speed is the
pace of the records after the first look. The block is fed by GNU Radio's own file source, and by ours. In the last
flowgraph a stock block subscribes too, so that PDUs must be made. Each ratio is the median of the rounds.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from sending import repeatable_scene
from watching import last_end, whole_lines

from gnuradio.rfsei.recordings import RecordingWriter

REPEATS = 50
TIMED = (5, 48)  # repeats, between the first look and the last
PAUSE_S = 0.004  # between reads of the output
GOAL = 0.8
FLOWGRAPH = """
import sys
import pmt
from gnuradio import blocks, gr, pdu, rfsei
kind, path = sys.argv[1:]
rate = rfsei.open_recording(path).sample_rate
source = blocks.file_source(8, path.replace("-meta", "-data")) if kind == "stock" else rfsei.sigmf_source(path)
scanner, flowgraph = rfsei.scanner(rate), gr.top_block()
flowgraph.connect(source, scanner)
flowgraph.msg_connect(scanner, "records", rfsei.record_sink(), "records")
if kind == "pdus":
    flowgraph.msg_connect(scanner, "records", pdu.pdu_filter(pmt.PMT_T, pmt.PMT_T), "pdus")
flowgraph.run()
"""
COMMANDS = {
    "rfsei scan": ["rfsei", "scan", "--json"],
    "file_source": [sys.executable, "-c", FLOWGRAPH, "stock"],
    "sigmf_source": [sys.executable, "-c", FLOWGRAPH, "ours"],
    "and PDUs": [sys.executable, "-c", FLOWGRAPH, "pdus"],
}


def cost(command: list[str], path: Path, length: int) -> tuple[float, float]:
    """Return the seconds that a sample takes on the wall clock and on the processors. A scene has `length`."""
    marks = []
    with subprocess.Popen([*command, path], stdout=subprocess.PIPE, pipesize=1 << 20) as process:
        watched = psutil.Process(process.pid)
        for lines in whole_lines(process):
            if len(marks) < len(TIMED) and (end := last_end(lines)) > TIMED[len(marks)] * length:
                marks.append((end // length * length, time.monotonic(), sum(watched.cpu_times()[:2])))
            time.sleep(PAUSE_S)
    if process.returncode or len(marks) < len(TIMED):
        sys.exit("the scan failed, or found no packets. Give a recording with some in its first 40 ms.")
    samples, wall_s, processor_s = np.subtract(marks[1], marks[0])
    return wall_s / samples, processor_s / samples


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recording", nargs="?")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    scene, rate, frequency_hz = repeatable_scene(arguments.recording)
    with tempfile.TemporaryDirectory() as folder:
        with RecordingWriter(Path(folder, "band"), rate, frequency_hz) as writer:
            for _ in range(REPEATS):
                writer.append(scene)
        rounds = [[cost(one, writer.path, len(scene)) for one in COMMANDS.values()] for _ in range(arguments.rounds)]
    wall_s, processor_s = np.transpose(rounds) * rate
    shares = wall_s[0] / wall_s
    for name, wall, processor, share in zip(COMMANDS, wall_s, processor_s, shares, strict=True):
        print(
            f"{name:14}{1 / np.median(wall):5.2f}x real time, {np.median(processor):.2f} CPU-s a second; "
            f"{np.median(share):.0%} of the command ({share.min():.0%} to {share.max():.0%})"
        )
    return int(np.median(shares, 1).min() < GOAL)


if __name__ == "__main__":
    sys.exit(main())
