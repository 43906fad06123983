"""The message side of a block: malformed messages are counted, and any other error ends the flowgraph."""

import time
from collections.abc import Callable
from typing import Any

from ..errors import RfseiError
from .block import PAUSE_S, Block
from .pdus import DONE, Pdu, Port


class MessageInput(Block):
    malformed = 0
    _port: Port = None

    def _listen(self, port: Port, read: Callable[[Pdu], Any], process: Callable[[Any], None]) -> None:
        """Pass what `read` makes of each message on the port to `process`."""
        self._port, self._handlers = port, (read, process)
        self.message_port_register_in(port)
        self.set_msg_handler(port, self.handle_message)

    def stop(self) -> bool:
        """Blocks are stopped in no order, so stay for the last messages of those that feed this one."""
        with self._guard():
            while self._port is not DONE and self._direct_senders():
                self._handle_queued()
                time.sleep(2 * PAUSE_S)
            self._handle_queued()
        return super().stop()

    def _handle_queued(self) -> None:
        take = self.gateway.delete_head_nowait
        while self._port is not None and (pdu := take(self._port)) is not None:
            self._handle(pdu)

    def handle_message(self, pdu: Pdu) -> None:
        self._handle(pdu)

    def _handle(self, pdu: Pdu) -> None:
        if self.error:
            self._fail(self.error)  # again, for senders that had not started when it happened
            return
        read, process = self._handlers
        try:  # `_guard` is slow for each of thousands of messages
            try:
                content = read(pdu)
            except (KeyError, IndexError, TypeError, ValueError, OverflowError, RfseiError) as error:
                self._pass_over(pdu, f"it has no {error}" if isinstance(error, KeyError) else str(error))
            else:
                process(content)
        except Exception as error:
            self._fail(error)

    def _pass_over(self, pdu: Pdu, cause: str) -> None:
        self.malformed += 1
        if self.malformed.bit_count() == 1:  # a flood of them does not flood the log
            self._warn(f"passed over a malformed PDU ({self.malformed} so far): {cause}")
