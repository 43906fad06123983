import json
from pathlib import Path

import numpy as np
import pmt
import pytest
from flowgraphs import records_of, run, stream
from gnuradio import analog, blocks, gr, rfsei

from gnuradio.rfsei.emitters.dataset import Dataset
from gnuradio.rfsei.emitters.exporting import export
from gnuradio.rfsei.simulate.channel import noise

YES, NO = pmt.PMT_T, pmt.PMT_F


def through(source, block, length=1, most=None):
    flowgraph, sink = gr.top_block(), blocks.vector_sink_c(length)
    trickle = blocks.copy(8)
    trickle.set_max_noutput_items(most or 8192)
    flowgraph.connect(source, trickle, block, sink)
    run(flowgraph)
    return np.array(sink.data(), np.complex64), sink.tags()


def marks():
    return json.loads(Path(rfsei.demo_fleet_recording()).read_text())["annotations"]


def framed_records(last, *between):
    flowgraph, records = gr.top_block(), []
    source, squelch = rfsei.sigmf_source(rfsei.demo_fleet_recording()), analog.pwr_squelch_cc(-40, 0.05, 0, False)
    flowgraph.connect(source, squelch, *between, rfsei.framer(only_bursts=True), last)
    flowgraph.msg_connect(last, "records", rfsei.record_sink(records.append), "records")
    run(flowgraph)
    return records


@pytest.mark.parametrize("most", [None, 3])
@pytest.mark.parametrize(
    "tags",
    [
        [(5, "new_burst", YES), (30, "gone_burst", YES), (41, "new_burst", YES), (60, "new_burst", YES)],
        [(5, "burst", YES), (30, "burst", NO), (41, "burst", YES), (60, "burst", YES)],
        [(5, "tx_sob", YES), (28, "tx_eob", YES), (41, "SOB", YES), (59, "EOB", YES), (60, "SOB", YES)],
        [(at, "packet_len", pmt.from_long(count)) for at, count in ((5, 25), (41, 19), (60, 10))],
    ],
)
def test_no_frame_spans_two_bursts(tags, most):
    samples, found = through(stream(np.arange(70), tags), rfsei.framer(8), 8, most)
    np.testing.assert_array_equal(samples.reshape(-1, 8), np.add.outer([5, 13, 21, 41, 49, 60], np.arange(8)))
    firsts = [(tag.offset, pmt.to_python(tag.value)["sample_start"]) for tag in found if str(tag.key) == "new_burst"]
    assert firsts == [(0, 5), (3, 41), (5, 60)]
    assert [tag.offset for tag in found if str(tag.key) == "gone_burst"][:2] == [2, 4]


def test_a_stream_with_no_tags_is_all_framed():
    np.testing.assert_array_equal(through(stream(np.arange(100_000)), rfsei.framer(), 128)[0], np.arange(99_968))


def test_noise_follows_each_frames_power_and_the_seed(rng):
    clean = np.repeat(np.tile([1, 30j], 100), 128)[:-28]
    noisy = through(stream(clean), rfsei.noise_injector(10, seed=1))[0]
    added = (noisy - clean) / abs(clean)
    for own in (added[clean == 1], added[clean != 1]):
        assert (own.real.var(), own.imag.var()) == pytest.approx((0.05, 0.05), rel=0.05)
    assert abs(np.vdot(added[:-256], added[256:])) < 0.03 * np.vdot(added, added).real
    np.testing.assert_array_equal(through(stream(clean), rfsei.noise_injector(10, seed=1), most=333)[0], noisy)
    assert not np.array_equal(through(stream(clean), rfsei.noise_injector(10, seed=2))[0], noisy)


def test_the_classifier_names_frames_and_signals():
    source, model = rfsei.sigmf_source(rfsei.demo_fleet_recording()), rfsei.demo_emitter_model()
    by_signals = records_of(source, rfsei.energy_detector(250e3), rfsei.sei_classifier(model, closed_set=True))
    by_frames = framed_records(rfsei.sei_classifier(model, closed_set=True), rfsei.noise_injector(20, seed=0))
    by_signals = [record for record in by_signals if record.bandwidth_hz > 5e3]  # the rest are lines of MSK
    for records in (sorted(by_signals, key=lambda record: record.sample_start), by_frames):
        assert [record.emitter for record in records] == [mark["core:label"] for mark in marks()]
        starts = [mark["core:sample_start"] for mark in marks()]
        assert [record.sample_start for record in records] == pytest.approx(starts, abs=20)
        assert [record.frequency_hz for record in records] == pytest.approx([416.4e6] * len(starts), abs=15e3)


def test_the_classifier_says_what_a_scan_says():
    path, model = rfsei.demo_fleet_recording(), rfsei.demo_emitter_model()
    scanned = rfsei.Scan(rfsei.open_recording(path), identify=rfsei.EmitterIdentifier(model)).records()
    by_block = records_of(rfsei.sigmf_source(path), rfsei.energy_detector(250e3), rfsei.sei_classifier(model))
    expected, found = (
        {(record.sample_start, record.offset_hz): (record.emitter, record.emitter_score) for record in records}
        for records in (scanned, by_block)
    )
    assert len(found) >= len(marks())
    assert found == expected


def test_a_stream_with_no_tags_is_judged_in_runs(rng):
    samples = noise(rng, 25 * 128)
    samples[5] = np.nan
    flowgraph, store = gr.top_block(), blocks.message_debug()
    classifier = rfsei.sei_classifier(rfsei.demo_emitter_model(), frames=10)
    flowgraph.connect(stream(samples), blocks.stream_to_vector(8, 128), classifier)
    flowgraph.msg_connect(classifier, "records", store, "store")
    run(flowgraph)
    records = [rfsei.record_from_pdu(store.get_message(index)) for index in range(store.num_messages())]
    found = [(record.sample_start, record.sample_count, record.emitter) for record in records]
    assert found == [(0, 1280, "unknown"), (1280, 1280, "unknown"), (2560, 640, "unknown")]


def test_what_the_sink_stores_is_what_a_model_expects(tmp_path):
    framed_records(rfsei.dataset_sink(tmp_path / "frames", 250e3, "a"))
    source = rfsei.sigmf_source(rfsei.demo_fleet_recording())
    stored = records_of(source, rfsei.energy_detector(250e3), rfsei.dataset_sink(tmp_path / "signals", 250e3, "b"))
    ranks = np.argsort(np.argsort([record.sample_start for record in stored if record.emitter]))
    export([tmp_path / "frames", tmp_path / "signals"], tmp_path / "both")
    data, model = Dataset.open(tmp_path / "both"), rfsei.EmitterModel.load(rfsei.demo_emitter_model())
    assert list(data.column("emitter")) == ["a"] * 12 + ["b"] * 12
    assert [model.identify(burst, closed_set=True)[0] for burst in data] == [
        marks()[rank]["core:label"] for rank in (*range(12), *ranks)
    ]
    with pytest.raises(rfsei.RfseiError, match="already exists"):
        rfsei.dataset_sink(tmp_path / "frames", 250e3, "a")
