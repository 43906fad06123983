"""Running `rfsei live` on a sender's stream, and watching its output and its memory."""

import atexit
import json
import re
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence

import numpy as np
import psutil
from sending import Sender

ENDING_S = 30.0


class Live:
    def __init__(self, sender: Sender, rate: float, *options: str) -> None:
        command = ["rfsei", "live", "--radio", sender.address, "--rate", str(rate), *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        atexit.register(self.process.kill)
        self.output: list[tuple[float, bytes]] = []  # whole lines, with the moment at which they came
        self._reader = threading.Thread(target=self._read, daemon=True)  # or an error would wait for it
        self._reader.start()
        sender.await_subscriber()
        self._await_line("Receiving")

    def resident_bytes(self) -> int:
        return psutil.Process(self.process.pid).memory_info().rss

    def end(self) -> dict[str, int]:
        """When it has read all that was sent, end it as Ctrl-C does, and return the numbers of its last line."""
        self._await_line("is silent")
        self.process.send_signal(signal.SIGINT)
        summary = self._await_line("^In all")
        self._reader.join(ENDING_S)
        if status := self.process.wait(ENDING_S):
            raise RuntimeError(f"rfsei live ended with status {status}")
        found = re.findall(r"(received|processed|dropped|lost|hurried|skipped|over) ([\d,]+)", summary)
        return {name: int(number.replace(",", "")) for name, number in found}

    def _await_line(self, pattern: str) -> str:
        watchdog = threading.Timer(ENDING_S, self.process.kill)
        watchdog.start()
        said = ""
        try:
            for line in map(bytes.decode, self.process.stderr):
                if re.search(pattern, line):
                    return line
                said += line
        finally:
            watchdog.cancel()
        raise RuntimeError(f"rfsei live ended, or was killed after {ENDING_S:g} s, without {pattern!r}:\n{said}")

    def _read(self) -> None:
        for lines in whole_lines(self.process):
            self.output.append((time.monotonic(), lines))


def whole_lines(process: "subprocess.Popen[bytes]") -> Iterator[bytes]:
    """Yield its output as it comes, many lines at a time, which costs little of the processors that it runs on."""
    rest = b""
    while block := process.stdout.read1(1 << 20):
        lines, _, rest = (rest + block).rpartition(b"\n")
        if lines:
            yield lines


def last_end(lines: bytes) -> int:
    """Return the position at which the last line's signal ends."""
    record = json.loads(lines.rpartition(b"\n")[2])
    return record["sample_start"] + record["sample_count"]


def quarters_mb(sizes: Sequence[int], quantile: float) -> list[float]:
    """Return a quantile of the memory in each quarter of a run. The first holds the warming up."""
    return [round(float(np.quantile(quarter, quantile)) / 1e6, 1) for quarter in np.array_split(sizes, 4)]
