"""UHD's stream tags, written and read."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

import pmt

from ..errors import RfseiError
from ..radios.timeline import GAP_TAG, TAGS, Timeline, differ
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


class TaggedTimeline(Timeline):
    """Follows the tags on a block's first input, and its setters."""

    def __init__(self, sample_rate: float, frequency_hz: float | None, *, is_live: bool) -> None:
        super().__init__(sample_rate, frequency_hz, is_live=is_live)
        self._requests: deque[Callable[[], None]] = deque()
        self._tags_seen: set[str] = set()
        self._read_at = -1

    def request(self, change: Callable[[], None], unless_tagged: str | None = None) -> None:
        """From any thread. A source's tag marks the very sample, while a setter is early by whatever is buffered."""
        if unless_tagged not in self._tags_seen:
            self._requests.append(change)

    def follow(self, block: Block, count: int) -> int:
        """Take up what is said of the next sample, and return how many of `count` come before any other tag."""
        while self._requests:
            self._requests.popleft()()
        offset = block.nitems_read(0)
        tags = [tag for tag in block.get_tags_in_window(0, 0, count) if str(tag.key) in TAGS]
        if tags and self.position != self._read_at:
            self._read_at = self.position
            values = {str(tag.key): _plain(tag.value) for tag in tags if tag.offset == offset}
            self._check_first_rate(values.get("rx_rate"))
            self._tags_seen.update(values)
            self.read_tags(values)
        return min((tag.offset - offset for tag in tags if tag.offset > offset), default=count)

    def _check_first_rate(self, rate: object) -> None:
        """Either the block is set wrongly, or the tag has come through a resampler and is itself wrong."""
        if not self.position and isinstance(rate, int | float) and differ(rate, self.sample_rate):
            raise RfseiError(f"the source runs at {rate:g} S/s, but this block's sample_rate is {self.sample_rate:g}")


def _plain(value: object) -> object:
    with suppress(ValueError):  # a type that Python has no form for
        return pmt.to_python(value)
    return None
