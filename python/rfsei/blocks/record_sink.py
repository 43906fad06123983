"""Records in; JSON lines or calls to a function out."""

import sys
from collections.abc import Callable

from ..record import UNKNOWN, Record
from .pdus import Pdu
from .record_ports import RecordInput


def print_json(record: Record) -> None:
    sys.stdout.write(record.to_json() + "\n")


class record_sink(RecordInput):
    """Calls a function with each `Record` on `records`. By default it prints the lines of `rfsei scan --json`.

    Args:
        callback: takes a `Record`
        announcements: also pass on the `open` records that announce steady signals
        unknown: also pass on the signals that have no label
    """

    def __init__(
        self, callback: Callable[[Record], object] = print_json, announcements: bool = False, unknown: bool = True
    ) -> None:
        super().__init__("record_sink")
        self._callback = callback
        self._unknown = unknown
        self._states = ("open", "closed") if announcements else ("closed",)
        self._listen_for_records(self._deliver)

    def handle_message(self, pdu: Pdu) -> None:
        """Take all that are waiting, since each call from the scheduler must win back Python's lock."""
        super().handle_message(pdu)
        self._handle_queued()

    def _handle_queued(self) -> None:
        super()._handle_queued()
        if self._callback is print_json and not self.error:
            with self._guard():
                sys.stdout.flush()

    def _deliver(self, record: Record) -> None:
        if record.state in self._states and (self._unknown or record.label != UNKNOWN):
            self._callback(record)
