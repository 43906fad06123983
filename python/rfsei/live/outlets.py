"""Where live records go as JSON lines: standard output, a file, and ZeroMQ."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import RfseiError
from ..files import writing_errors
from ..record import Record
from .monitor import Delivery

LINE_START = b'{"recording": '
QUEUED_RECORDS = 10_000  # for each subscriber; one that falls further behind misses some
LINGER_MS = 1000


def print_lines(records: Sequence[Record]) -> None:
    sys.stdout.write(_lines(records))
    sys.stdout.flush()


@contextmanager
def log_file(path: Path) -> Iterator[Delivery]:
    """Add to the file, so that a restart loses nothing. It is opened for each write, so it can be rotated."""

    def append(records: Sequence[Record]) -> None:
        with writing_errors(path), path.open("a", encoding="utf-8") as log:
            log.write(_lines(records))

    with writing_errors(path), path.open("ab+") as log:
        log.seek(0)
        if not LINE_START.startswith(log.read(len(LINE_START))):
            raise RfseiError(f"{path}: holds something other than records. Name a new file, or an earlier log.")
        if log.tell() and os.pread(log.fileno(), 1, log.seek(0, os.SEEK_END) - 1) != b"\n":
            log.write(b"\n")  # a line that was cut short must not spoil the next
    yield append


@contextmanager
def publisher(where: str, say: Callable[[str], None]) -> Iterator[Delivery]:
    """Send each record as one message. A bare port is on loopback, because ZeroMQ lets anyone subscribe."""
    import zmq

    def send(records: Sequence[Record]) -> None:
        for record in records:
            socket.send_string(record.to_json())

    with zmq.Context() as context, context.socket(zmq.PUB) as socket:
        socket.sndhwm, socket.linger = QUEUED_RECORDS, LINGER_MS
        try:
            if where.isdecimal() and int(where) > 65535:
                raise zmq.ZMQError(zmq.EINVAL)
            socket.bind(f"tcp://127.0.0.1:{where}" if where.isdecimal() else where)
        except zmq.ZMQError as error:
            raise RfseiError(
                f"cannot publish on {where}: {os.strerror(error.errno or 0)}. Give a free port, such as 5556, "
                "or an address, such as tcp://192.168.1.5:5556."
            ) from error
        say(f"Publishing on {socket.getsockopt_string(zmq.LAST_ENDPOINT)}")
        yield send


def _lines(records: Sequence[Record]) -> str:
    return "".join(f"{record.to_json()}\n" for record in records)
