"""A stream in; frames out."""

from typing import Any

import numpy as np
import pmt
from gnuradio import gr

from ..arrays import Samples
from ..emitters.parts import FRAME_LENGTHS
from ..errors import require_range
from ..radios.timeline import TAGS
from .block import WORK_DONE, Block
from .pdus import glue

FIRST, LAST = "new_burst", "gone_burst"  # as in gr-fhss_utils
LENGTH = "packet_len"
SWITCH = "burst"  # the stock burst tagger's: true at the start and false after the end
STARTS = (FIRST, LENGTH, "squelch_sob", "tx_sob", "SOB")
ENDS_BEFORE, ENDS_WITH = (LAST, "squelch_eob"), ("tx_eob", "EOB")  # the tagged sample
EDGES = (*STARTS, *ENDS_BEFORE, SWITCH, *TAGS)
BUFFER_SAMPLES = 1 << 15


class framer(Block):
    """Cuts a stream into vectors. Each tagged burst starts a new frame, and what is left over at its end is dropped.

    A burst's first frame is tagged `new_burst`, with its place in the stream, and its last `gone_burst`. A retune or a
    gap starts a new frame too.

    Args:
        frame_length: samples in a frame
        only_bursts: drop what comes before the first burst's tag, as what lies between bursts always is
    """

    def __init__(self, frame_length: int = 128, only_bursts: bool = False) -> None:
        require_range("frame_length", frame_length, *FRAME_LENGTHS)
        super().__init__("framer", [np.complex64], [(np.complex64, int(frame_length))])  # type: ignore[list-item]
        self.set_tag_propagation_policy(gr.TPP_DONT)
        self._size_input_buffer(max(2 * frame_length, BUFFER_SAMPLES))
        self._length, self._is_on = int(frame_length), not only_bursts
        self._is_tagged = False
        self._end: int | None = None  # of the burst, once a tag has told it
        self._opening: Any = None  # the tag for the next frame
        self._radio = pmt.make_dict()  # its latest tags, and the place of its `rx_time`
        self._read_at = -1

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        """A burst's frame waits for the next one's samples, which show whether it is the last."""
        if not self._is_on or glue.items_left(self.gateway) >= 0:
            return [1]
        if self._end is not None:
            return [max(min(self._end - self.nitems_read(0), self._length), 1)]
        return [self._length * (1 + self._is_tagged)]

    def general_work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        with self._guard():
            return WORK_DONE if self.error else self._cut(input_items[0], output_items[0])
        return WORK_DONE

    def _cut(self, samples: Samples, frames: Samples) -> int:
        """Deal with the samples up to the next tag that matters."""
        position = self.nitems_read(0)
        tags = [(tag.offset, str(tag.key), tag.value) for tag in self.get_tags_in_window(0, 0, len(samples))]
        self._read_tags(position, [(key, value) for offset, key, value in tags if offset == position])
        ends = [offset + 1 for offset, key, _ in tags if key in ENDS_WITH]
        edges = [offset for offset, key, _ in tags if key in EDGES and offset > position]
        edges += ends if self._end is None else [*ends, self._end]
        edges += [position + len(samples)] * (glue.items_left(self.gateway) == len(samples))
        room = min(edges, default=position + len(samples)) - position
        whole = room // self._length if edges else room // self._length - self._is_tagged
        count = max(min(whole, len(samples) // self._length, len(frames)), 0) * self._is_on
        frames[:count] = samples[: count * self._length].reshape(count, self._length)
        is_done = not self._is_on or (bool(edges) and count == whole)
        self._tag(count, is_done and self._is_tagged)
        taken = min(room, len(samples)) if is_done else count * self._length
        if position + taken in ends:
            self._end = position + taken
        self.consume(0, taken)
        return count

    def _read_tags(self, position: int, tags: list[tuple[str, Any]]) -> None:
        if position == self._read_at:
            return
        self._read_at = position
        starts = any(key in STARTS or (key == SWITCH and pmt.is_true(value)) for key, value in tags)
        if starts or position == self._end or any(key in (*ENDS_BEFORE, SWITCH) for key, _ in tags):
            self._is_on, self._end = False, None
        for key, value in tags:
            if key in TAGS:
                self._radio = pmt.dict_add(self._radio, pmt.intern(key), value)
                self._radio = pmt.dict_add(self._radio, pmt.intern(f"{key}_at"), pmt.from_uint64(position))
            if key == LENGTH and pmt.is_integer(value):
                self._end = position + max(pmt.to_long(value), 1)
        if starts:
            self._is_on = self._is_tagged = True
        if starts or not position or any(key in TAGS for key, _ in tags):
            opening = pmt.dict_add(self._radio, pmt.intern("sample_start"), pmt.from_uint64(position))
            self._opening = pmt.dict_add(opening, pmt.intern("from_start"), pmt.from_bool(starts))

    def _tag(self, count: int, is_last: bool) -> None:
        if count and self._opening is not None:
            self.add_item_tag(0, self.nitems_written(0), pmt.intern(FIRST), self._opening)
            self._opening = None
        if count and is_last:
            self.add_item_tag(0, self.nitems_written(0) + count - 1, pmt.intern(LAST), pmt.PMT_T)
