"""Transmit diversity on one, two or four antenna ports (TS 36.211 6.3.4.3)."""

import numpy as np

from ...arrays import Samples


def port_gains(rng: np.random.Generator, ports: int) -> Samples:
    """Draw a flat channel from each port, for a transmitter: within 3 dB of 1, at any phase."""
    return (2 ** rng.uniform(-0.5, 0.5, ports) * np.exp(2j * np.pi * rng.random(ports))).astype(np.complex64)


def precode(symbols: Samples, ports: int) -> Samples:
    """Return what each port sends, along a new first axis."""
    if ports == 1:
        return symbols[None]
    sent = np.zeros((ports, *symbols.shape), np.complex64)
    for port in range(ports // 2):
        partner, even, odd = port + ports // 2, slice(2 * port, None, ports), slice(2 * port + 1, None, ports)
        sent[port, ..., even], sent[partner, ..., even] = symbols[..., even], -symbols[..., odd].conj()
        sent[port, ..., odd], sent[partner, ..., odd] = symbols[..., odd], symbols[..., even].conj()
    sent *= 0.5**0.5
    return sent
