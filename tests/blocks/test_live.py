"""Blocks on a source that cannot wait, and is stopped, retuned and reconfigured while it runs."""

import threading
import time
from collections import Counter

import numpy as np
import pmt
import pytest
from fake_radios import Scripted, plug_in
from flowgraphs import PATIENCE_S, RATE, bursts, packets, records_of, run, scanned, stream, wire
from gnuradio import blocks, gr, rfsei
from scenes import add_band, white

from gnuradio.rfsei.blocks.stream_input import BUFFER_SAMPLES
from gnuradio.rfsei.dsp.resample import resample
from gnuradio.rfsei.radios import RadioError
from gnuradio.rfsei.recordings import open_recording, write_recording

CHAINS = {
    "scanner": lambda **options: [rfsei.ble_sink(RATE, **options)],
    "detector": lambda **options: [rfsei.energy_detector(RATE, **options), rfsei.ble_sink()],
}
every_chain = pytest.mark.parametrize("chain", CHAINS.values(), ids=CHAINS)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def stop(flowgraph):
    flowgraph.stop()
    flowgraph.run = flowgraph.wait
    run(flowgraph)


def test_a_scanner_that_keeps_up_gives_the_records_of_a_scan(busy):
    scanner = rfsei.scanner(RATE, lossless=False)
    found, expected = records_of(rfsei.radio_source(busy), scanner), scanned(busy)
    first_gap = open_recording(busy).segments[2].sample_start  # a live scan keeps its noise floor across it
    assert [one for one in found if one.sample_start < first_gap] == [
        one for one in expected if one.sample_start < first_gap
    ]
    assert Counter(one.label for one in found) == Counter(one.label for one in expected)
    assert (scanner.counts.dropped, scanner.skipped.hurried) == (0, 0)


@every_chain
def test_a_stuck_block_never_stalls_its_source_and_counts_what_it_drops(chain, rng, monkeypatch):
    monkeypatch.setattr("gnuradio.rfsei.live.backlog.LONGEST_S", 0.1)
    first, *later = chain(lossless=False)
    take, count = first._take, 8 * BUFFER_SAMPLES

    def stuck(samples):
        wait_for(lambda: first.counts.received == count)
        return take(samples)

    first._take = stuck
    flowgraph, records = wire(head := blocks.head(8, count), first, *later)
    flowgraph.connect(stream(packets(rng, [0.005], 0.01), repeat=True), head)
    run(flowgraph)
    assert first.counts.processed + first.counts.dropped == count
    assert (first.counts.dropped > count / 2, first.skipped.hurried > 0) == (True, True)
    assert sum(record.label == "ble" for record in records) == pytest.approx(first.counts.processed / 40_000, abs=1)


@every_chain
@pytest.mark.parametrize("lossless", [True, False])
def test_stopping_delivers_the_last_packet_and_closes_the_carriers(chain, lossless, rng, monkeypatch):
    samples, is_stopped = packets(rng, [0.005, 0.05], 0.055), threading.Event()
    add_band(rng, samples, RATE, -1e6, 1e5, -20)
    plug_in(monkeypatch, Scripted([samples, lambda: is_stopped.wait(PATIENCE_S)], RATE))
    first, *later = chain(lossless=lossless)
    flowgraph, records = wire(rfsei.radio_source(), first, *later)
    flowgraph.start()
    wait_for(lambda: first.counts.received == len(samples) - 1)
    flowgraph.stop()
    is_stopped.set()
    stop(flowgraph)
    assert sorted(record.label for record in records) == ["ble", "ble", "unknown"]


@pytest.mark.parametrize("done", [True, False])
def test_a_slow_record_sink_holds_up_the_stream_and_its_queue_stays_short(done, rng, monkeypatch):
    monkeypatch.setattr("gnuradio.rfsei.blocks.delivery.MOST_QUEUED", 2)
    flowgraph, _ = wire(stream(bursts(rng, 60, 0.02)), *(chain := CHAINS["detector"]()), done=done)
    queued = []

    def slow(record):
        time.sleep(0.02)
        queued.append(sink.nmsgs(pmt.intern("records")))

    flowgraph.msg_connect(chain[1], "records", sink := rfsei.record_sink(slow), "records")
    run(flowgraph)
    assert (len(queued), max(queued) < 20) == (60, True)


def test_a_hundred_starts_and_stops_neither_hang_nor_crash(rng):
    source, found = stream(bursts(rng, 2), repeat=True), 0
    for turn in range(100):
        if not turn % 5:  # each flowgraph is started five times
            throttle = blocks.throttle(8, RATE)
            flowgraph, records = wire(throttle, *[*CHAINS.values()][turn % 2](lossless=turn % 4 < 2))
            flowgraph.connect(source, throttle)
        flowgraph.start()
        time.sleep(rng.choice([0, 0.001, 0.02]))
        stop(flowgraph)
        found += len(records)
    assert found
    assert not [thread for thread in threading.enumerate() if thread.name == "rfsei-backlog"]


@every_chain
def test_a_change_of_rate_is_followed(chain, rng):
    samples = packets(rng, [0.005], 0.01)
    source = stream([*samples, *resample(samples, RATE, 2 * RATE)], [(len(samples), "rx_rate", pmt.to_pmt(2 * RATE))])
    before, after = (record for record in records_of(source, *chain()) if record.proof)
    assert (after.offset_hz, after.duration_s) == pytest.approx((before.offset_hz, before.duration_s), rel=0.01)
    assert after.sample_start == pytest.approx(len(samples) + 2 * before.sample_start, abs=8)


@pytest.mark.parametrize("kind", ["scanner", "pair"])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        *{"sample_rate": 1.5 * RATE, "frequency": 2401e6, "fft_size": 256, "false_alarm_rate": 1e3}.items(),
        *{"mode": "expert", "labels": ["wifi"]}.items(),
    ],
)
def test_setting_a_parameter_is_the_same_as_constructing_with_it(kind, name, value, rng):
    samples = packets(rng, [0.005], 0.02)
    for index, snr_db in enumerate(np.arange(-46, -36)):  # around the threshold
        add_band(rng, samples, RATE, -1e6, 2e5, snr_db, 0.001 + 0.0018 * index, 0.0004)

    def made(**options):
        classifier = {key: options.pop(key) for key in ("mode", "labels") if key in options}
        options = {"sample_rate": RATE} | options
        if kind == "scanner":
            return [rfsei.scanner(**options, **classifier)]
        return [rfsei.energy_detector(**options), rfsei.hybrid_classifier(**classifier)]

    changed = made()
    getattr(next(block for block in changed if hasattr(block, f"set_{name}")), f"set_{name}")(value)
    constructed = records_of(stream(samples), *made(**{name: value}))
    assert records_of(stream(samples), *changed) == constructed != records_of(stream(samples), *made())


def test_a_bad_setting_is_refused_to_its_caller_and_changes_nothing(rng):
    scanner = rfsei.scanner(RATE)
    for name, value in {"sample_rate": 0, "frequency": np.nan, "fft_size": 100, "top": 0, "mode": "best"}.items():
        with pytest.raises(ValueError, match=f"^{name} is"):
            getattr(scanner, f"set_{name}")(value)
    scanner.set_labels(["ble"])
    assert [record.label for record in records_of(stream(packets(rng, [0.005], 0.01)), scanner)] == ["ble"]


def test_the_radio_source_tags_each_channel_and_retunes_while_it_runs(rng, monkeypatch):
    parts = white(rng, 4000).reshape(2, 1000, 2)
    radio = Scripted([lambda: source.set_frequency(1e9), parts[0], parts[1]], RATE, channels=2)
    radio.tune = radio.timeline.restart
    plug_in(monkeypatch, radio)
    flowgraph, source, sinks = gr.top_block(), rfsei.radio_source(channels=2), [blocks.vector_sink_c() for _ in "ab"]
    for channel, sink in enumerate(sinks):
        flowgraph.connect((source, channel), sink)
    run(flowgraph)
    for channel, sink in enumerate(sinks):
        assert np.array_equal(sink.data(), parts[..., channel].ravel())
        tuned = [(tag.offset, pmt.to_python(tag.value)) for tag in sink.tags() if str(tag.key) == "rx_freq"]
        assert tuned == [(0, 2401e6), (1000, 1e9)]
    assert radio.is_closed


@pytest.mark.parametrize("kind", ["recording", "radio"])
def test_the_radio_source_goes_on_after_a_lock_and_keeps_its_duration(kind, tmp_path, monkeypatch):
    ramp, is_locked = np.arange(8000), threading.Event()
    radios = Scripted([ramp[:1000], is_locked.wait, *[ramp[:0]] * 10**6], 1e4), Scripted([ramp[1000:]], 1e4)
    if kind == "radio":
        plug_in(monkeypatch, *radios)
    source = rfsei.radio_source(write_recording(tmp_path / "ramp", ramp, 1e4), duration=0.6)
    flowgraph, sink = gr.top_block(), blocks.vector_sink_c()
    flowgraph.connect(source, sink)
    flowgraph.start()
    wait_for(sink.data)
    flowgraph.lock()
    is_locked.set()
    flowgraph.unlock()
    flowgraph.run = flowgraph.wait
    run(flowgraph)
    assert (np.diff(np.real(sink.data())).min(), sink.data()[-1], source.counts.received) == (1, 5999, 6000)
    assert [radio.is_closed for radio in radios] == [kind == "radio"] * 2


def test_a_radio_that_fails_ends_the_flowgraph_after_its_last_record(failures, rng, monkeypatch):
    plug_in(monkeypatch, Scripted([packets(rng, [0.005], 0.01), RadioError("broken")], RATE))
    source = rfsei.radio_source()
    assert [record.label for record in records_of(source, rfsei.ble_sink(RATE, lossless=False))] == ["ble"]
    assert (str(source.error), failures.pop()) == ("broken", True)
