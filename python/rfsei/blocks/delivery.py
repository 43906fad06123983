"""How far a block's messages have got. GNU Radio neither bounds their queues nor waits for them."""

from collections.abc import Iterator

import pmt

from .block import Block
from .pdus import glue

MOST_QUEUED = 1024  # at any one receiver
SYSTEM = pmt.intern("system")
NOT_DONE = pmt.cons(pmt.intern("done"), pmt.from_long(0))  # every block takes this on SYSTEM, and carries on


def is_congested(sender: Block) -> bool:
    connections = glue.downstream(sender.gateway)
    return any(block.nmsgs(port) > MOST_QUEUED and glue.is_queued(block, port) for block, port in connections)


def undelivered(sender: Block) -> Iterator[bool]:
    """Yield until every block downstream has handled all that was sent to it."""
    for receiver, port in glue.downstream(sender.gateway):
        while glue.is_queued(receiver, port):
            yield True
        receiver._post(SYSTEM, NOT_DONE)  # taken only when the handler of the last message has returned
        while glue.is_queued(receiver, SYSTEM):
            yield True
