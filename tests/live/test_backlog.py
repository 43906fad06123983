import threading

import numpy as np

from gnuradio.rfsei.live.backlog import LONGEST_S, MOST_BYTES, MOST_CHUNKS, Backlog, SampleCounts
from gnuradio.rfsei.radios.timeline import Timeline

SIZE = 100
RATE = SIZE * 64 / LONGEST_S  # so that 64 chunks fill it


def filled(count, samples=None, rate=RATE):
    backlog, timeline = Backlog(), Timeline(rate)

    def put(count):
        for _ in range(count):
            backlog.put(timeline.chunk(np.zeros(SIZE, np.complex64) if samples is None else samples))

    put(count)
    return backlog, put


def test_it_asks_for_haste_before_it_drops():
    backlog, put = filled(32)
    assert not backlog.is_filling
    put(32)
    assert (backlog.is_filling, backlog.counts.dropped) == (True, 0)
    put(1)
    assert backlog.counts.dropped == SIZE


def test_it_drops_in_one_run_and_marks_the_gap():
    backlog, put = filled(70)
    chunks, taken = iter(backlog), []
    for _ in range(62):
        taken.append(next(chunks))
        put(1)
    backlog.close()
    taken += chunks
    assert [chunk.tuning.position // SIZE for chunk in taken if chunk.starts_segment] == [0, 127]
    assert backlog.counts == SampleCounts(132 * SIZE, processed=69 * SIZE, dropped=63 * SIZE, drops=1)


def test_it_is_bounded_in_bytes_and_in_chunks():
    large = np.broadcast_to(np.complex64(0), MOST_BYTES // 32)
    assert filled(5, large, 1e9)[0].counts.dropped == len(large)
    assert filled(MOST_CHUNKS + 1, large[:1], 1e9)[0].counts.dropped == 1


def test_a_recording_waits_and_is_never_hurried():
    backlog, timeline = Backlog(), Timeline(RATE)

    def play():
        for _ in range(500):
            backlog.has_room(60)
            backlog.put(timeline.chunk(np.zeros(SIZE, np.complex64)))
        backlog.close()

    threading.Thread(target=play, daemon=True).start()
    assert not any(backlog.is_filling for _ in backlog)
    assert backlog.counts == SampleCounts(500 * SIZE, processed=500 * SIZE)
