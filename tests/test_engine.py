"""When the engine looks again at a band, and what it leaves out in a hurry."""

import threading
import time

import numpy as np
import pytest
from gnuradio import rfsei

from gnuradio.rfsei.engine import Scanner
from gnuradio.rfsei.sensing.looks import Looks
from gnuradio.rfsei.sensing.sensor import Sensor, Skipped
from gnuradio.rfsei.sensing.settings import DetectorSettings
from gnuradio.rfsei.sensing.tuning import Tuning
from gnuradio.rfsei.signal import Footprint, Receipt
from gnuradio.rfsei.simulate.demo import Placed, draw_where, render

RATE = 7.68e6
SETTINGS = DetectorSettings(RATE)
CELL = Receipt(0, cells=(Footprint(0, 1, -5e5, 5e5, 1),), beacons=(("lte_dl", 0.0),))


class Spy(rfsei.Analyser):
    def __init__(self, before=lambda signal: None):
        super().__init__()
        self.excerpts, self.before = [], before

    def analyse(self, signal):
        self.before(signal)
        if len(signal.samples):
            self.excerpts.append(signal)
        return super().analyse(signal)


@pytest.fixture(scope="module")
def epoch():
    """A cell and one packet, which can be looped."""
    rng = np.random.default_rng(0)
    cell, packet = draw_where(rng, "lte_dl", 0.04, n_rb=6), draw_where(rng, "ble", 0.001, phy="1m", channel=37)
    return render(rng, [Placed("lte_dl", cell, 2e6, 0, 15), Placed("ble", packet, -2e6, 0.01, 20)], RATE, 0.04)


def looks_at(receipt, seconds):
    """Return the times of the routine looks at 61.44 MS/s, and whether each is a search."""
    settings = DetectorSettings(61.44e6)
    looks, times = Looks(settings, backs_off=True), []
    for position in range(0, round(seconds * 61.44e6), settings.epoch_samples):
        if look := looks.urgent(position, is_busy=False) or looks.routine(position):
            looks.sent(look, position)
            looks.acknowledge(receipt)
            times.append((round(position / 61.44e6, 1), not look.beacons))
    return times


def test_a_cell_is_checked_often_and_searched_seldom():
    assert looks_at(CELL, 11) == [(0, True), (2.5, False), (4.9, False), (7.4, False), (9.9, True)]


def test_searches_of_an_unproved_band_back_off():
    assert looks_at(Receipt(0), 14) == [(0, True), (0.3, True), (2.9, True), (12.8, True)]


def test_a_check_that_loses_its_cell_brings_a_search_at_once():
    looks = Looks(SETTINGS, backs_off=True)
    looks.sent(looks.urgent(0, is_busy=False), 0)
    assert (looks.acknowledge(CELL), looks.urgent(1, is_busy=False)) == (True, None)
    assert not looks.acknowledge(Receipt(0))
    assert looks.urgent(2, is_busy=False).beacons == ()


def test_a_slow_check_holds_up_no_packet_and_changes_no_record(epoch):
    expected = rfsei.scan_samples(np.tile(epoch, 14), RATE)
    checking, released = threading.Event(), threading.Event()
    spy = Spy(lambda signal: signal.beacons and (checking.set(), released.wait(60)))
    scanner, records = Scanner(Sensor(SETTINGS), spy), []
    for _ in range(12):  # the check is sent with the ninth epoch, and is due with the thirteenth
        records += scanner.push(epoch)
    assert checking.wait(60)
    while sum(record.label == "ble" for record in records) < 11:
        records += scanner.poll()
    released.set()
    records += [*scanner.push(np.tile(epoch, 2)), *scanner.end_segment()]
    assert [record for record in records if record.state == "closed"] == expected
    assert sorted(record.label for record in expected) == ["ble"] * 14 + ["lte_dl"]


def test_a_hurried_scanner_skips_its_checks_and_counts_exactly(epoch):
    spy = Spy()
    scanner = Scanner(Sensor(SETTINGS), spy)
    scanner.hurried = True
    records = [*scanner.push(np.tile(epoch, 14)), *scanner.end_segment()]
    assert sum(record.label == "ble" for record in records) == 14
    assert all(signal.hurried for signal in spy.excerpts)
    assert scanner.skipped == Skipped(hurried=len(spy.excerpts), rechecks=1)


def test_a_segment_may_start_at_an_earlier_position_and_another_rate(epoch):
    scanner, labels = Scanner(Sensor(DetectorSettings(1e6))), []
    for _ in range(2):
        scanner.start_segment(Tuning(), SETTINGS)
        records = [*scanner.push(epoch), *scanner.end_segment()]
        labels.append(sorted(record.label for record in records if record.state == "closed"))
    assert labels == [["ble", "lte_dl"]] * 2


def test_records_lag_the_stream_by_an_epoch_at_most_however_slow_the_worker(epoch):
    scanner = Scanner(Sensor(SETTINGS), Spy(lambda signal: time.sleep(0.1 * (signal.kind == "burst"))))
    packets = np.cumsum([sum(record.label == "ble" for record in scanner.push(epoch)) for _ in range(6)])
    assert all(packets >= np.arange(1, 7) - 3)


def after_a_gap(before, after, is_live=True, frequency_hz=1e9, gap_s=0.5):
    """Return the offsets in MHz that are searched after a gap, and the labels of the records."""
    spy = Spy()
    scanner = Scanner(Sensor(SETTINGS), spy)
    scanner.start_segment(Tuning(0, 1e9, 1.7e9, is_live))
    assert [*scanner.push(before), *scanner.end_segment()]
    spy.excerpts.clear()
    scanner.start_segment(Tuning(len(before), frequency_hz, 1.7e9 + gap_s, is_live))
    records = [record for record in (*scanner.push(after), *scanner.end_segment()) if record.state == "closed"]
    assert all(record.sample_start >= len(before) for record in records)
    searched = [round(signal.offset_hz / 1e6) for signal in spy.excerpts if signal.continues and not signal.beacons]
    return searched, sorted(record.label for record in records)


def test_after_a_live_gap_a_known_band_is_only_checked(epoch):
    assert after_a_gap(epoch, epoch) == ([], ["ble", "lte_dl"])


@pytest.mark.parametrize("change", [{"is_live": False}, {"frequency_hz": 2e9}, {"gap_s": 60}], ids=str)
def test_a_recordings_gap_a_retune_or_a_long_gap_brings_a_new_search(epoch, change):
    searched, labels = after_a_gap(epoch, epoch, **change)
    assert (2 in searched, labels) == (True, ["ble", "lte_dl"])


def test_a_cell_that_took_anothers_place_during_a_gap_is_found(epoch):
    rng = np.random.default_rng(1)
    narrow = draw_where(rng, "nbiot", 0.04)
    _, labels = after_a_gap(epoch, render(rng, [Placed("nbiot", narrow, 2e6, 0, 23)], RATE, 0.04))
    assert labels == ["nbiot"]
