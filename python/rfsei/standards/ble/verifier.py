"""Chooses the searches that an excerpt has room for, and words what they find."""

from functools import lru_cache

from ...dsp.levels import to_db
from ..base import Claim, Evidence, Excerpt, Finding, Stage, Verdict
from .headers import DATA_PDU, TEST_PDU, TYPE_MASK, Header, advertising_pdus
from .phy import LE_1M, LE_2M, LE_CODED_S2, LE_CODED_S8, Phy
from .receiver import bin_count, channel_filter, link_layer, search_pass
from .transmitter import evidence

# In symbol rates. A weak packet shows only the middle of its spectrum.
NARROWEST = {LE_1M: 0.25, LE_CODED_S8: 0.25, LE_2M: 0.35}
SLOWEST_RATE = 0.8
# Each has PHYs of one symbol rate, the cells of 32 us that it averages, and the contrast of a patch with its flanks.
# The last is for LE Coded, which works below the noise.
PASSES = (((LE_1M, LE_CODED_S8), 2, 2.6), ((LE_2M,), 2, 2.6), ((LE_CODED_S8,), 16, 1.4))
PHYS = {(phy.symbol_rate, phy.spreading): phy for phy in (LE_1M, LE_2M, LE_CODED_S2, LE_CODED_S8)}
WITNESSES = 3  # two would agree by chance too often, among thousands of remembered keys


def applies(excerpt: Excerpt) -> bool:
    return any(_has_room(excerpt, phy) for phy in NARROWEST)


def verify(excerpt: Excerpt) -> Verdict:
    rate = excerpt.sample_rate
    passes = [
        (search_pass(phys, cells, contrast), channel_filter(rate, phys[0].symbol_rate))
        for phys, cells, contrast in PASSES
        if _has_room(excerpt, phys[0])
    ]
    packets, stage = link_layer().receive(
        passes, excerpt.samples, rate, excerpt.bandwidth_hz, excerpt.frequency_hz, bin_count(rate)
    )
    verdict = Verdict(stage=Stage(stage))
    for (symbol_rate, spreading), header, key, offset_hz, start_s, duration_s, power, noise in packets:
        phy = PHYS[symbol_rate, spreading]
        place = offset_hz, phy.bandwidth_hz, start_s, duration_s
        finding = Finding("ble", "crc", _evidence(phy, *header, bool(key)).copy(), *place, power, to_db(power / noise))
        if key:
            # The token leaves the payload out. A proprietary link with this CRC can agree on a seed, but not also
            # hop or count its packets as a connection does.
            verdict.claims.append(Claim(key, header, WITNESSES, finding))
        else:
            verdict.findings.append(finding)
    return verdict


def _has_room(excerpt: Excerpt, phy: Phy) -> bool:
    return (
        excerpt.bandwidth_hz >= NARROWEST[phy] * phy.symbol_rate
        and excerpt.sample_rate >= SLOWEST_RATE * phy.symbol_rate
        and excerpt.duration_s * phy.symbol_rate > phy.overhead_symbols
    )


@lru_cache(maxsize=4096)
def _evidence(phy: Phy, channel: int | None, flags: int, length: int, is_data: bool) -> Evidence:
    if is_data or channel is None:
        return evidence(phy, Header(DATA_PDU if is_data else TEST_PDU, channel, length))
    return evidence(phy, Header(advertising_pdus(channel)[flags & TYPE_MASK][0], channel, length))
