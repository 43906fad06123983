"""Turns what the receivers found into one finding per packet."""

from operator import attrgetter
from statistics import fmean

from ...frozen import altered
from ...native import kernels
from ..base import Excerpt, Finding
from . import ofdm
from .fields import WIDTHS_MHZ

PART_HZ = 20e6
SAME_START_S: float = kernels.WIFI_SAME_START_S
SAME_OSCILLATOR_HZ: float = kernels.WIFI_SAME_OSCILLATOR_HZ
# Above 5 GHz, channels of every width are stacked from the lower edge of one of these bands (annex E).
STACKED_BANDS_HZ = ((5170e6, 5330e6), (5490e6, 5730e6), (5735e6, 5895e6), (5945e6, 7125e6))

_start_s = attrgetter("start_s")


def join_parts(parts: list[Finding], excerpt: Excerpt) -> list[Finding]:
    """Make one finding of the 20 MHz parts of each wide packet."""
    return [_join(group, excerpt) for group in _by_packet(parts)]


def _by_packet(parts: list[Finding]) -> list[list[Finding]]:
    """A packet's parts start together, share an oscillator and say the same."""
    groups: list[list[Finding]] = []
    recent = 0
    for part in sorted(parts, key=_start_s):
        while recent < len(groups) and groups[recent][0].start_s < part.start_s - SAME_START_S:
            recent += 1
        for group in groups[recent:]:
            if _same_packet(group[0], part):
                group.append(part)
                break
        else:
            groups.append([part])
    return groups


def _same_packet(one: Finding, other: Finding) -> bool:
    steps, error_hz = divmod(abs(one.offset_hz - other.offset_hz) + PART_HZ / 2, PART_HZ)
    agree = one.duration_s == other.duration_s or "sync" in (one.proof, other.proof)
    return steps == 0 or (agree and steps < WIDTHS_MHZ[-1] / 20 and abs(error_hz - PART_HZ / 2) < SAME_OSCILLATOR_HZ)


def _join(parts: list[Finding], excerpt: Excerpt) -> Finding:
    best = parts[0] if len(parts) == 1 else max(parts, key=lambda part: (part.proof == "crc", part.snr_db))
    stated_mhz = int(best.evidence.get("width_mhz", 20))
    if len(parts) == 1 and stated_mhz == 20:
        return best
    steps = [round((part.offset_hz - best.offset_hz) / PART_HZ) for part in parts]
    seen_mhz = 20 * (max(steps) - min(steps) + 1)
    width_mhz = max(stated_mhz, min((width for width in WIDTHS_MHZ if width >= seen_mhz), default=WIDTHS_MHZ[-1]))
    return altered(
        best,
        evidence=best.evidence if width_mhz == 20 else {**best.evidence, "width_mhz": width_mhz},
        offset_hz=best.offset_hz + PART_HZ * _centre(best.offset_hz, steps, width_mhz // 20, excerpt),
        bandwidth_hz=ofdm.occupied_hz(str(best.evidence.get("format", "legacy")), width_mhz),
        power=fmean(part.power for part in parts) * width_mhz / 20,
    )


def _centre(offset_hz: float, steps: list[int], count: int, excerpt: Excerpt) -> float:
    """Place a channel of `count` parts over those seen, which lie `steps` parts from `offset_hz`. Return its step."""
    firsts = range(max(steps) - count + 1, min(steps) + 1) or range(min(steps), min(steps) + 1)
    for lowest_hz, highest_hz in STACKED_BANDS_HZ:
        if lowest_hz < (frequency_hz := (excerpt.frequency_hz or 0) + offset_hz) < highest_hz:
            first = -(int((frequency_hz - lowest_hz) // PART_HZ) % count)
            if first in firsts:
                return first + (count - 1) / 2
    # The parts that were not seen are most likely out of view. Where that leaves a choice, take the middle.
    in_view = {
        first: sum(abs(offset_hz + (first + part) * PART_HZ) < excerpt.bandwidth_hz / 2 for part in range(count))
        for first in firsts
    }
    return fmean(first for first in firsts if in_view[first] == min(in_view.values())) + (count - 1) / 2


def trim(packets: list[Finding], excerpt_s: float) -> list[Finding]:
    """Keep each packet inside the excerpt, and end it where the next one on its channel starts."""
    packets = sorted(packets, key=_start_s)
    for index, packet in enumerate(packets):
        end_s = packet.start_s + packet.duration_s
        stop_s, following = min(end_s, excerpt_s), index + 1
        while following < len(packets) and (later := packets[following]).start_s < stop_s:
            if abs(later.offset_hz - packet.offset_hz) < packet.bandwidth_hz / 4:
                stop_s = later.start_s
            following += 1
        if packet.start_s < 0 or stop_s < end_s:
            start_s = max(packet.start_s, 0.0)
            packets[index] = altered(packet, start_s=start_s, duration_s=stop_s - start_s)
    return packets
