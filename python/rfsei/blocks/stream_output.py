"""The stream side of a source."""

import pmt

from ..radios.timeline import GAP_TAG
from .block import Block


def tag_segment(
    source: Block, offset: int, rate: float, frequency_hz: float | None, time: float | None, *, is_first: bool
) -> None:
    """Put UHD's tags on the first sample of a segment, in every channel."""
    tags = {"rx_rate": pmt.from_double(rate)}
    if not is_first:
        tags[GAP_TAG] = pmt.PMT_T
    if frequency_hz is not None:
        tags["rx_freq"] = pmt.from_double(frequency_hz)
    if time is not None and time >= 0:
        tags["rx_time"] = pmt.make_tuple(pmt.from_uint64(int(time)), pmt.from_double(time % 1))
    for channel in range(source.output_signature().max_streams()):
        for key, value in tags.items():
            source.add_item_tag(channel, offset, pmt.intern(key), value)
