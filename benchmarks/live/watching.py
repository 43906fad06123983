"""Running `rfsei live` on a sender's stream, and watching its output and its memory."""

import atexit
import re
import signal
import subprocess
import threading
import time
from collections.abc import Sequence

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
        rest = b""
        while block := self.process.stdout.read1(1 << 20):
            lines, _, rest = (rest + block).rpartition(b"\n")
            if lines:
                self.output.append((time.monotonic(), lines))


def quarters_mb(sizes: Sequence[int], quantile: float) -> list[float]:
    """Return a quantile of the memory in each quarter of a run. The first holds the warming up."""
    return [round(float(np.quantile(quarter, quantile)) / 1e6, 1) for quarter in np.array_split(sizes, 4)]
