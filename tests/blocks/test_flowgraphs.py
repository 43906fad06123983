"""A flowgraph ends by itself, and gives the records of `rfsei scan`."""

import gc
import json
import time
from collections import Counter
from functools import cache

import numpy as np
import pmt
import pytest
from flowgraphs import RATE, bursts, packets, records_of, run, scanned, stream, wire
from gnuradio import blocks, gr, rfsei
from scenes import white

from gnuradio.rfsei.blocks.stream_input import BUFFER_SAMPLES
from gnuradio.rfsei.recordings import write_recording
from gnuradio.rfsei.sensing.sensor import IN_FLIGHT

CHAINS = {
    "scanner": lambda: [rfsei.scanner(RATE)],
    "hybrid": lambda: [rfsei.energy_detector(RATE), rfsei.hybrid_classifier()],
    "cnn and hybrid": lambda: [rfsei.energy_detector(RATE), rfsei.standard_classifier(), rfsei.hybrid_classifier()],
}
every_chain = pytest.mark.parametrize("chain", CHAINS.values(), ids=CHAINS)
scanned_once = cache(scanned)


@every_chain
def test_records_are_those_of_a_scan_over_epochs_and_retunes(chain, busy):
    expected = scanned_once(busy)
    assert Counter(record.label for record in expected if record.proof) == {"ble": 9, "nbiot": 1}
    assert sum(abs(record.offset_hz + 5e5) < 1e4 for record in expected) == 4  # the carrier, once in each segment
    assert records_of(rfsei.sigmf_source(busy), *chain()) == expected


@every_chain
def test_a_break_that_only_the_sample_index_shows_splits_a_carrier(chain, tmp_path, rng):
    samples = white(rng, 160_000) + 3 * np.exp(1j * np.arange(160_000))
    path = write_recording(tmp_path / "lost", samples, RATE)
    document = json.loads(path.read_text())
    document["captures"] = [{"core:sample_start": at, "core:global_index": 2 * at} for at in (0, 80_000)]
    path.write_text(json.dumps(document))
    records = records_of(rfsei.sigmf_source(path), *chain())
    assert [record.sample_start for record in records] == [0, 80_000]
    assert records == scanned(path)


@every_chain
@pytest.mark.parametrize("count", [0, 1, 2, 1023, 400_000])
def test_noise_of_any_length_ends_with_no_record(chain, count, tmp_path, rng):
    white(rng, count).tofile(path := tmp_path / "noise.cf32")
    source = blocks.file_source(gr.sizeof_gr_complex, str(path)) if count else stream([])
    assert records_of(source, *chain()) == []


@pytest.mark.parametrize("count", [0, 1])
def test_the_source_plays_the_shortest_recordings(count, tmp_path):
    flowgraph, sink = gr.top_block(), blocks.vector_sink_c()
    flowgraph.connect(rfsei.sigmf_source(write_recording(tmp_path / "short", np.ones(count), RATE)), sink)
    run(flowgraph)
    assert sink.data() == [1] * count


@pytest.mark.parametrize("wiring", ["scanner", "done", "no done"])
def test_a_burst_that_touches_the_last_sample_always_arrives(wiring, rng):
    samples = bursts(rng, 1, 0.012)
    (expected,) = rfsei.scan_samples(samples, RATE, analyser=rfsei.Analyser("expert", labels=["ble"]))
    assert expected.sample_start + expected.sample_count == pytest.approx(len(samples), abs=100)
    for _ in range(100):
        chain = [rfsei.ble_sink(RATE)] if wiring == "scanner" else [rfsei.energy_detector(RATE), rfsei.ble_sink()]
        assert records_of(stream(samples), *chain, done=wiring == "done") == [expected]


@every_chain
def test_nan_and_infinity_in_the_stream_cost_no_packet(chain, rng):
    samples = packets(rng, [0.005, 0.02], 0.03)
    samples[[0, 19_900, 50_000, -1]] = np.nan, np.inf, np.nan, np.nan  # the second is beside a packet
    assert [record.label for record in records_of(stream(samples), *chain())] == ["ble", "ble"]


@pytest.mark.parametrize("done", [True, False])
def test_several_sinks_share_a_detector_and_a_record_sink(done, busy):
    flowgraph, records = gr.top_block(), []
    detector, printer = rfsei.energy_detector(RATE), rfsei.record_sink(records.append, unknown=False)
    flowgraph.connect(rfsei.sigmf_source(busy), detector)
    for sink in (rfsei.lte_sink(), rfsei.nr_sink(), rfsei.nbiot_sink(), rfsei.wifi_sink(), rfsei.ble_sink()):
        flowgraph.msg_connect(detector, "signals", sink, "signals")
        flowgraph.msg_connect(sink, "records", printer, "records")
        if done:
            flowgraph.msg_connect(sink, "records", detector, "done")
    run(flowgraph)
    assert Counter(record.label for record in records) == {"ble": 9, "nbiot": 1}


def test_a_record_sink_waits_for_the_longer_of_two_streams(rng):
    flowgraph, records = gr.top_block(), []
    printer = rfsei.record_sink(records.append)
    for count in (1, 30):
        flowgraph.connect(stream(bursts(rng, count, 0.012)), sink := rfsei.ble_sink(RATE))
        flowgraph.msg_connect(sink, "records", printer, "records")
    run(flowgraph)
    assert len(records) == 31


class slow_classifier(rfsei.hybrid_classifier):  # noqa: N801
    """Counts the signals with samples that it is given, and notes its longest queue."""

    def __init__(self, delay_s=0.01):
        super().__init__("expert", labels=["ble"])
        self.delay_s = delay_s
        self.excerpts = self.track_ends = self.longest_queue = 0

    def _process(self, signal):
        time.sleep(self.delay_s)
        self.excerpts += bool(len(signal.samples))
        self.track_ends += not len(signal.samples)
        self.longest_queue = max(self.longest_queue, self.nmsgs(pmt.intern("signals")) + 1)
        super()._process(signal)


def test_a_slow_classifier_makes_a_lossless_detector_wait_and_a_lossy_one_count(rng, monkeypatch):
    monkeypatch.setattr("gnuradio.rfsei.blocks.energy_detector.LIVE_IN_FLIGHT", IN_FLIGHT)
    samples = bursts(rng, 3 * IN_FLIGHT, 0.0015)
    expected = rfsei.scan_samples(samples, RATE, analyser=rfsei.Analyser("expert", labels=["ble"]))
    assert {record.sample_start // 6000 for record in expected} == set(range(3 * IN_FLIGHT))  # one per 1.5 ms
    lossless, waited_for = rfsei.energy_detector(RATE), slow_classifier()
    assert (records_of(stream(samples), lossless, waited_for), lossless.dropped) == (expected, 0)
    assert IN_FLIGHT // 2 < waited_for.longest_queue <= IN_FLIGHT

    lossy, outrun = rfsei.energy_detector(RATE, lossless=False), slow_classifier()
    assert len(records_of(stream(samples), lossy, outrun)) < len(expected)
    assert outrun.excerpts + lossy.dropped == waited_for.excerpts
    assert outrun.longest_queue <= IN_FLIGHT + outrun.track_ends  # which hold no samples, and are never dropped


def test_locking_and_unlocking_is_a_gap_in_the_stream(tmp_path, rng):
    count = 6 * BUFFER_SAMPLES  # three times the buffer that GNU Radio discards
    samples = white(rng, count) + 3 * np.exp(0.5j * np.pi * np.arange(count))
    source = rfsei.sigmf_source(write_recording(tmp_path / "tone", samples, RATE))
    classifier = slow_classifier(0.1)
    flowgraph, records = wire(source, rfsei.energy_detector(RATE), classifier)

    def interrupted():
        flowgraph.start()
        while not classifier.excerpts:
            time.sleep(0.001)
        flowgraph.lock()
        flowgraph.unlock()
        flowgraph.wait()

    flowgraph.run = interrupted
    run(flowgraph)
    before, after = records
    assert before.sample_start == 0
    assert after.sample_start == before.sample_count
    assert len(samples) / 2 < before.sample_count + after.sample_count <= len(samples)


def test_blocks_that_no_variable_holds_survive_and_are_freed_later(rng):
    def build():
        return wire(stream(packets(rng, [0.005], 0.01)), rfsei.energy_detector(RATE + 1), rfsei.hybrid_classifier())

    flowgraph, records = build()
    gc.collect()
    run(flowgraph)
    assert [record.label for record in records] == ["ble"]

    del flowgraph
    for _ in range(2):
        gc.collect()
        rfsei.record_sink()
    gc.collect()
    assert RATE + 1 not in [found.sample_rate for found in gc.get_objects() if type(found) is rfsei.energy_detector]
