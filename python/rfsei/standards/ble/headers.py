"""The kinds of PDU, and what a header says of one."""

from dataclasses import dataclass

from .link import CRC, HEADER_BITS, PRIMARY_CHANNELS

ANY_LENGTH = range(1, 256)
LEGACY_LENGTHS = range(6, 38)
# Part B, 2.3: each PDU type's name and the lengths of its payload.
PRIMARY_PDUS = {
    0: ("ADV_IND", LEGACY_LENGTHS),
    1: ("ADV_DIRECT_IND", range(12, 13)),
    2: ("ADV_NONCONN_IND", LEGACY_LENGTHS),
    3: ("SCAN_REQ", range(12, 13)),
    4: ("SCAN_RSP", LEGACY_LENGTHS),
    5: ("CONNECT_IND", range(34, 35)),
    6: ("ADV_SCAN_IND", LEGACY_LENGTHS),
    7: ("ADV_EXT_IND", ANY_LENGTH),
    9: ("ADV_DECISION_IND", ANY_LENGTH),
}
SECONDARY_PDUS = {
    3: ("AUX_SCAN_REQ", range(12, 13)),
    5: ("AUX_CONNECT_REQ", range(34, 35)),
    7: ("AUX_ADV_IND", ANY_LENGTH),  # AUX_SCAN_RSP and AUX_CHAIN_IND have the same header
    8: ("AUX_CONNECT_RSP", range(14, 15)),
}
TEST_PDU = "TEST"
DATA_PDU = "DATA"

TYPE_MASK = 0x0F
TEST_PATTERNS = 8  # part F, 4.1.4


@dataclass(frozen=True)
class Header:
    pdu: str
    channel: int | None
    length: int

    @property
    def body_bits(self) -> int:
        """A body is a PDU and its CRC."""
        return HEADER_BITS + 8 * self.length + CRC.width


def advertising_pdus(channel: int) -> dict[int, tuple[str, range]]:
    return PRIMARY_PDUS if channel in PRIMARY_CHANNELS else SECONDARY_PDUS
