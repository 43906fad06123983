"""Running many jobs in local processes or on a Dask cluster. Both are a `concurrent.futures` executor."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from .errors import RfseiError

CONNECT_TIMEOUT_S = 10

# A Dask worker may have several threads, but a process has one working folder and one PyTorch seed.
one_at_a_time = threading.Lock()


def executor(jobs: int | None = None, scheduler: str | None = None) -> AbstractContextManager[Executor]:
    """Use a scheduler's workers, or else that many processes, by default one per core. Leaving drops what is left."""
    if scheduler and jobs:
        raise RfseiError("--jobs and --scheduler do not go together: a cluster runs as many jobs as it has workers.")
    return _cluster(scheduler) if scheduler else _processes(jobs or len(os.sched_getaffinity(0)))


@contextmanager
def _processes(jobs: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")  # forking a process that has threads is unsafe
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs, context, _live_while_held, (lifeline,))
    try:
        yield pool
    except BrokenExecutor as error:
        raise RfseiError("a worker was killed, perhaps for want of memory. Run again with fewer --jobs.") from error
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)
        lifeline.close()


def _live_while_held(lifeline: Connection) -> None:
    """End this worker as soon as its parent lets go, which it also does when it is killed."""

    def wait() -> None:
        lifeline.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    dask: Any = import_module("distributed")  # which has no types

    for name in ("distributed", "distributed.client"):  # they log tracebacks of what is reported below
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = dask.Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RfseiError(f"{address}: no Dask scheduler answers there. Start one with `dask scheduler`.") from error
    with client:
        try:
            yield client.get_executor(pure=False)
        except CancelledError as error:
            raise RfseiError(f"{address}: the scheduler went away. Start it again, and repeat the command.") from error
        except dask.KilledWorker as error:
            raise RfseiError("one job killed several workers in turn. Give them more memory.") from error
