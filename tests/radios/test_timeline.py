import time

import numpy as np
import pytest

from gnuradio.rfsei.radios.timeline import Timeline

RATE, DATE = 61.44e6, 1_800_000_000
SAMPLES = np.zeros(6144, np.complex64)  # 100 µs


def after(tags, first=None):
    timeline = Timeline(RATE, 1e9, is_live=False)
    timeline.read_tags({"rx_time": (DATE, 0.5)} if first is None else first)
    assert timeline.chunk(SAMPLES).starts_segment
    timeline.read_tags(tags)
    return timeline.chunk(SAMPLES)


@pytest.mark.parametrize(
    ("tags", "starts_segment", "lost"),
    [
        ({}, False, 0),
        ({"rx_time": (DATE, 0.5001), "rx_rate": RATE, "rx_freq": 1e9}, False, 0),
        ({"rx_time": (DATE, 0.5001 + 2041 / RATE), "rx_rate": RATE, "rx_freq": 1e9}, True, 2041),  # UHD's overflow
        ({"rx_rate": RATE, "rx_freq": 1e9}, True, None),  # gr-soapy's, on a radio with no clock
        ({"rx_rate": RATE, "rx_freq": 2e9}, True, 0),
        ({"rx_time": (DATE, 0.1)}, True, None),
        ({"rx_rate": 2 * RATE}, True, 0),
        ({"rx_gap": True}, True, None),
        ({"rx_rate": float("nan"), "rx_freq": float("inf"), "rx_time": (1, float("nan"))}, False, 0),
        ({"rx_rate": "fast", "rx_time": (2**63, 0.0)}, False, 0),
    ],
)
def test_tags_give_breaks_and_exact_losses(tags, starts_segment, lost):
    chunk = after(tags)
    assert (chunk.starts_segment, chunk.lost, chunk.tuning.position) == (starts_segment, lost, len(SAMPLES))


def test_the_clock_runs_on_through_a_retune_but_not_through_an_unmeasured_gap():
    assert after({"rx_freq": 2e9}).tuning.time == pytest.approx(DATE + 0.5001, abs=1e-6)
    assert after({"rx_gap": True}).tuning.time is None


@pytest.mark.parametrize("tags", [{}, {"rx_time": (12, 0.5)}])
def test_this_computer_dates_a_live_source_that_has_no_date(tags):
    timeline = Timeline(RATE)
    timeline.read_tags(tags)
    assert timeline.chunk(SAMPLES).tuning.time == pytest.approx(time.time(), abs=30)


def test_a_break_waits_for_a_sample():
    timeline = Timeline(RATE)
    timeline.chunk(SAMPLES)
    timeline.gap(7)
    empty, next_one = timeline.chunk(SAMPLES[:0]), timeline.chunk(SAMPLES)
    assert [(chunk.starts_segment, chunk.lost) for chunk in (empty, next_one)] == [(False, 0), (True, 7)]
