"""Records between blocks. Making a PDU and reading it again would take a fifth of a busy scan's time."""

from collections import deque
from collections.abc import Callable, Iterable

import pmt

from ..live.scanning import batches
from ..record import Record
from .block import Block
from .message_input import MessageInput
from .pdus import RECORDS, Pdu, glue, record_from_pdu, record_to_pdu

HANDED = pmt.intern("rfsei_record")  # holds a handed record's place among the messages


class RecordInput(MessageInput):
    """Takes PDUs on `records`, and from `publish` the records themselves."""

    def _listen_for_records(self, process: Callable[[Record], None]) -> None:
        self.handed: deque[Record] = deque()
        self._listen(RECORDS, self._read_record, process)

    def _read_record(self, message: Pdu) -> Record:
        return self.handed.popleft() if pmt.eq(message, HANDED) else record_from_pdu(message)


def publish(sender: Block, records: Iterable[Record], rate: float) -> None:
    """As `message_port_pub` on `records`, but a PDU is made only if another module's block subscribes."""
    for batch in batches(records):
        ours = {block.unique_id(): block for block in Block.running() if isinstance(block, RecordInput)}
        pdus: list[Pdu] = []
        for receiver, port in glue.subscribers(sender.gateway):
            if known := ours.get(receiver.unique_id()):
                known.handed.extend(batch)
                glue.post(receiver, port, [HANDED] * len(batch))
            else:
                pdus = pdus or [record_to_pdu(record, rate) for record in batch]
                glue.post(receiver, port, pdus)
