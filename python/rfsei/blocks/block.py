"""What keeps a Python block safe: no error hangs its flowgraph, and no garbage collection crashes it."""

import atexit
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from gnuradio import gr

from ..errors import RfseiError
from .pdus import glue

WORK_DONE = -1
PAUSE_S = 0.0005

_log = logging.getLogger("gnuradio.rfsei")  # GNU Radio's own log goes to standard output, among the records
_running: set["Block"] = set()
_orphans: list["Block"] = []  # in a flowgraph, but in no variable


class Block(gr.basic_block):
    """Subclasses do their work under `_guard`, and override `_start` and `_stop`."""

    error: Exception | None = None
    _is_finalizing = staticmethod(sys.is_finalizing)  # by then, this module's own names may be gone

    def __init__(self, name: str, inputs: list[type] | None = None, outputs: list[type] | None = None) -> None:
        super().__init__(name, inputs, outputs)
        _orphans[:] = [block for block in _orphans if glue.is_in_flowgraph(block.gateway)]

    def __del__(self) -> None:
        """A flowgraph owns only the C++ half of a block, which would go on calling the freed Python half."""
        if not self._is_finalizing() and "gateway" in vars(self) and glue.is_in_flowgraph(self.gateway):
            _orphans.append(self)

    @staticmethod
    def running() -> list["Block"]:
        """Return those of our blocks that have started and not stopped, in any flowgraph."""
        return list(_running)

    def start(self) -> bool:
        _running.add(self)
        with self._guard():  # the scheduler would wait for ever for a block that raised here
            self._start()
        return True

    def stop(self) -> bool:
        with self._guard():
            self._stop()
        _running.discard(self)
        return True

    def _start(self) -> None:
        pass

    def _stop(self) -> None:
        pass

    def _size_input_buffer(self, items: int) -> None:
        """The scheduler sizes a buffer for the decimation of the block that reads it, before it calls start()."""
        self.set_relative_rate(1, max(items, 1))

    def _handle_queued(self) -> None:
        """Handle the messages that are waiting, as the scheduler no longer does once the block is stopping."""

    def _is_heard(self) -> bool:
        """Say whether this block's messages can reach another of ours that is running."""
        receivers = self._receivers()
        return any(block is not self and block.unique_id() in receivers for block in self.running())

    def _direct_senders(self) -> list["Block"]:
        return [block for block in self.running() if block is not self and self.unique_id() in block._subscribers()]

    def _subscribers(self) -> set[int]:
        return {receiver.unique_id() for receiver, _ in glue.subscribers(self.gateway)}

    def _receivers(self) -> set[int]:
        """Return the ids of the blocks that this one's messages can reach."""
        return {receiver.unique_id() for receiver, _ in glue.downstream(self.gateway)}

    def _senders(self) -> list["Block"]:
        """Return those of our running blocks whose messages can reach this one."""
        return [block for block in self.running() if self.unique_id() in block._receivers()]

    def _fellow_senders(self) -> list["Block"]:
        """Return those of our running blocks that share a receiver with this one."""
        return [block for block in self.running() if block._receivers() & self._receivers()]

    def _warn(self, warning: str) -> None:
        _log.warning("%s: warning: %s", self.name(), warning)

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        """End the flowgraph, and make the process's exit status a failure.

        An exception would end only this block's thread. A block that reads a stream and has an `error` declares
        itself done, which ends the stream's source and so everything else.
        """
        if self.error is None:
            _log.error("%s: %s", self.name(), error, exc_info=None if isinstance(error, RfseiError) else error)
            _fail_at_exit()
        for block in [self, *self._senders()]:
            block.error = block.error or error


def _fail_at_exit() -> None:
    @atexit.register
    def exit_with_failure() -> None:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(1)  # an exit handler has no other way to set the status
