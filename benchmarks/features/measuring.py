"""The time and memory of a job, each in a process and a folder of its own."""

import gc
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import chdir
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

ENOUGH_S, MOST_ROUNDS = 0.4, 5  # a short job is repeated, and its best counts
# A child's peak memory starts at its parent's, so a command gets a small parent.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(status != 0)
"""

Result = TypeVar("Result")


class JobError(Exception):
    """A job failed, or gave no result."""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


@dataclass(frozen=True)
class Call:
    """A function, which returns what it made or how many. What `load` does to the input first is not timed."""

    work: Callable[[Any], object]
    load: Callable[[Any], Any] = lambda given: given

    def cost(self, given: Any) -> Cost:
        loaded = self.load(given)
        wall_s, cpu_s = time.perf_counter(), time.process_time()
        if not self.work(loaded):
            raise JobError(f"nothing came of {given}")
        return Cost(time.perf_counter() - wall_s, time.process_time() - cpu_s, _peak_mb())


@dataclass(frozen=True)
class Seconds:
    """A function that says how long it took, or should take."""

    of: Callable[[Any], float]

    def cost(self, given: Any) -> Cost:
        seconds = self.of(given)
        return Cost(seconds, seconds, _peak_mb())


@dataclass(frozen=True)
class Command:
    words: Callable[[Any], Sequence[object]]

    def cost(self, given: Any) -> Cost:
        words = list(map(str, self.words(given)))
        ran = subprocess.run([sys.executable, "-S", "-c", LAUNCHER, *words], capture_output=True, text=True)
        if ran.returncode:
            raise JobError(f"{' '.join(words)}\n{ran.stderr}")
        return Cost(*map(float, ran.stdout.split()))


Job = Call | Seconds | Command


def measure(job: Job, inputs: Sequence[Any]) -> list[Cost]:
    """Return a cost for each input. A function first runs once on the smallest, unmeasured, to import and plan."""

    def costs() -> list[Cost]:
        if not isinstance(job, Command):
            _once(job, inputs[0])
        return [isolated(partial(_best, job, given)) for given in inputs]

    return isolated(costs)


def isolated(work: Callable[[], Result]) -> Result:
    """Run it in a fork, so that this process stays small and has no threads."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def answer() -> None:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # GNU Radio's log must stay out of the table
        try:
            sender.send(work())
        except Exception as error:
            sender.send(error if isinstance(error, JobError) else JobError(traceback.format_exc()))

    child = context.Process(target=answer)
    child.start()
    sender.close()
    try:
        result = receiver.recv()
    except EOFError:
        result = JobError("its process died")
    child.join()
    if isinstance(result, JobError):
        raise result
    return result


def _best(job: Job, given: Any) -> Cost:
    deadline, rounds = time.monotonic() + ENOUGH_S, [_once(job, given)]
    while len(rounds) < MOST_ROUNDS and time.monotonic() < deadline:
        rounds.append(_once(job, given))
    return Cost(*map(min, zip(*rounds, strict=True)))


def _once(job: Job, given: Any) -> Cost:
    with tempfile.TemporaryDirectory(prefix="rfsei-") as folder, chdir(folder):
        cost = job.cost(given)
    gc.collect()  # a flowgraph's blocks are in cycles
    return cost


def _peak_mb() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
