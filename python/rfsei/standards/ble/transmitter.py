"""Packets on every PHY, from a radio with the faults that the specification allows."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bits
from ..base import Evidence, Waveform
from .headers import DATA_PDU, PRIMARY_PDUS, SECONDARY_PDUS, TEST_PATTERNS, TEST_PDU, Header
from .link import ADVERTISING_ADDRESS, CRC, GENERAL_CHANNELS, PRIMARY_CHANNELS, TEST_ADDRESS, make_body
from .phy import LE_1M, LE_2M, LE_CODED_S2, LE_CODED_S8, Phy, modulate
from .receiver import link_layer

OVERSAMPLING = 4
PHY_SHARES = {LE_1M: 0.6, LE_2M: 0.2, LE_CODED_S2: 0.1, LE_CODED_S8: 0.1}
INDICES = (0.45, 0.55)  # part A, 3.1
LARGEST_DRIFT_HZ = 50e3  # part A, 3.3
FASTEST_DRIFT_HZ_PER_S = 400e6
# Part F, 4.1.5, by payload type. Types 0 and 3 are pseudo-random, and random bytes stand in for them.
TEST_BYTES = {1: 0x0F, 2: 0x55, 4: 0xFF, 5: 0x00, 6: 0xF0, 7: 0xAA}
EXTENDED_TYPE = 7


@dataclass(frozen=True)
class Packet:
    phy: Phy
    header: Header
    flags: int  # the header's first byte
    payload: bytes
    address: int = ADVERTISING_ADDRESS
    seed: int = CRC.initial

    @property
    def symbols(self) -> Bits:
        pdu = bytes([self.flags, self.header.length]) + self.payload
        return self.phy.symbols(self.address, make_body(pdu, self.header.channel, self.seed))


def evidence(phy: Phy, header: Header) -> Evidence:
    rate_mbps = phy.symbol_rate / phy.spreading / 1e6
    read: Evidence = {"phy": phy.name, "rate_mbps": rate_mbps, "pdu": header.pdu, "length": header.length}
    return read if header.channel is None else read | {"channel": header.channel}


def transmit(packet: Packet, index: float = 0.5, drift_hz: float = 0.0) -> Waveform:
    """The carrier moves steadily by `drift_hz` over the packet, and is at 0 Hz half way."""
    samples, rate = modulate(packet.symbols, OVERSAMPLING, index), OVERSAMPLING * packet.phy.symbol_rate
    from_middle = np.linspace(-0.5, 0.5, len(samples), dtype=np.float32)
    phase = np.pi * drift_hz * len(samples) / rate * from_middle**2
    samples *= np.cos(phase) + 1j * np.sin(phase)
    return Waveform(samples, rate, packet.phy.bandwidth_hz, evidence(packet.phy, packet.header))


def draw(rng: np.random.Generator, duration_s: float) -> Waveform:
    shares = {phy: share for phy, share in PHY_SHARES.items() if _longest_payload(phy, duration_s) >= 1} or {LE_2M: 1}
    phy = list(shares)[rng.choice(len(shares), p=np.array(list(shares.values())) / sum(shares.values()))]
    # Most packets on the air are short.
    longest = min(max(_longest_payload(phy, duration_s), 1), 255 if rng.random() < 0.25 else 37)
    if rng.random() < 0.05:
        packet = direct_test_packet(rng, phy, int(rng.integers(longest + 1)))
    else:
        packet = advertising_packet(rng, phy, longest)
    drift_hz = min(LARGEST_DRIFT_HZ, FASTEST_DRIFT_HZ_PER_S * phy.duration_s(packet.header.body_bits))
    return transmit(packet, rng.uniform(*INDICES), drift_hz * rng.uniform(-1, 1) ** 3)


def advertising_packet(rng: np.random.Generator, phy: Phy, longest: int) -> Packet:
    """LE 2M never uses a primary channel, and LE Coded sends only extended advertising there (part B, 2.3)."""
    primary = phy is not LE_2M and rng.random() < 0.7
    pdus = PRIMARY_PDUS if primary else SECONDARY_PDUS
    kinds = [kind for kind, (_, lengths) in pdus.items() if lengths.start <= longest]
    kind = EXTENDED_TYPE if primary and phy.coded else int(rng.choice(kinds))
    name, lengths = pdus[kind]
    length = int(rng.integers(lengths.start, min(lengths.stop, longest + 1)))
    channel = int(rng.choice(PRIMARY_CHANNELS if primary else GENERAL_CHANNELS))
    address_kinds = int(rng.integers(4)) << 6
    return Packet(phy, Header(name, channel, length), kind | address_kinds, rng.bytes(length))


def direct_test_packet(rng: np.random.Generator, phy: Phy, length: int) -> Packet:
    kind = int(rng.integers(TEST_PATTERNS))
    payload = bytes([TEST_BYTES[kind]]) * length if kind in TEST_BYTES else rng.bytes(length)
    return Packet(phy, Header(TEST_PDU, None, length), kind, payload, TEST_ADDRESS)


def data_packet(rng: np.random.Generator, phy: Phy, length: int, address: int, seed: int) -> Packet:
    llid = int(rng.integers(1, 4)) if length else 1
    sequence_bits = int(rng.integers(8)) << 2
    header = Header(DATA_PDU, int(rng.choice(GENERAL_CHANNELS)), length)
    return Packet(phy, header, llid | sequence_bits, rng.bytes(length), address, seed)


def connection_address(rng: np.random.Generator) -> int:
    while not link_layer().is_connection_address(address := int(rng.integers(1 << 32))):
        pass
    return address


def _longest_payload(phy: Phy, duration_s: float) -> int:
    spare_s = duration_s - phy.duration_s(Header(DATA_PDU, None, 0).body_bits)
    return int(spare_s * phy.symbol_rate / phy.spreading // 8)
