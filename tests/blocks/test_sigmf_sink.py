import gc
import json
import threading

import numpy as np
import pytest
import sigmf
from flowgraphs import PATIENCE_S, RATE, bursts, run, stream, wire
from gnuradio import gr, rfsei
from scenes import white

from gnuradio.rfsei.recordings import read_records


def recorded(source, path, *chain, done=True):
    flowgraph, records = wire(source, *chain, done=done)
    flowgraph.connect(source, sink := rfsei.sigmf_sink(path, RATE))
    flowgraph.msg_connect(chain[-1], "records", sink, "records")
    return flowgraph, records


def test_a_copy_has_the_samples_the_captures_and_every_record(busy, tmp_path):
    flowgraph, records = recorded(rfsei.sigmf_source(busy), tmp_path / "copy", rfsei.scanner(RATE))
    run(flowgraph)
    original, copy = rfsei.open_recording(busy), rfsei.open_recording(tmp_path / "copy.sigmf-meta")
    assert (tmp_path / "copy.sigmf-data").read_bytes() == busy.with_suffix(".sigmf-data").read_bytes()
    assert len(copy.segments) == 4
    assert copy.segments == original.segments
    assert len(records) >= 14
    assert sorted(read_records(copy), key=lambda r: r.signal_id) == sorted(records, key=lambda r: r.signal_id)
    sigmf.fromfile(tmp_path / "copy.sigmf-meta").validate()


@pytest.mark.parametrize("done", [True, False])
def test_the_last_record_is_always_written(done, tmp_path, rng):
    samples = bursts(rng, 1, 0.012)
    for number in range(20):
        chain = rfsei.energy_detector(RATE), rfsei.ble_sink()
        run(recorded(stream(samples), tmp_path / str(number), *chain, done=done)[0])
        assert len(json.loads((tmp_path / f"{number}.sigmf-meta").read_text())["annotations"]) == 1


@pytest.mark.parametrize("count", [0, 1, 1000])
def test_records_may_be_left_unconnected(count, tmp_path, rng):
    flowgraph, samples = gr.top_block(), white(rng, count)
    flowgraph.connect(stream(samples), rfsei.sigmf_sink(tmp_path / "plain", RATE, 1e9, "a test"))
    run(flowgraph)
    document = json.loads((tmp_path / "plain.sigmf-meta").read_text())
    assert document["captures"] == [{"core:sample_start": 0, "core:frequency": 1e9}]
    assert document["global"]["core:description"] == "a test"
    assert (tmp_path / "plain.sigmf-data").read_bytes() == samples.tobytes()


def test_a_stopped_flowgraph_closes_and_keeps_its_carriers(tmp_path, rng):
    samples = white(rng, 400_000) + 3 * np.exp(0.5j * np.pi * np.arange(400_000))
    scanner, announced = rfsei.ble_sink(RATE), threading.Event()
    flowgraph, _ = recorded(stream(samples, repeat=True), tmp_path / "live", scanner)
    flowgraph.msg_connect(scanner, "records", rfsei.record_sink(lambda _: announced.set(), True), "records")
    flowgraph.start()
    try:
        assert announced.wait(PATIENCE_S)
    finally:
        flowgraph.stop()
        flowgraph.wait()
    (record,) = read_records(rfsei.open_recording(tmp_path / "live.sigmf-meta"))
    assert (record.state, record.offset_hz) == ("closed", pytest.approx(RATE / 4, abs=5e3))


@pytest.mark.parametrize("existing", ["taken.sigmf-meta", "taken.sigmf-data"])
def test_a_recording_is_replaced_only_when_asked(existing, tmp_path):
    (tmp_path / existing).write_text("precious")
    with pytest.raises(rfsei.RfseiError, match="already exists"):
        rfsei.sigmf_sink(tmp_path / "taken", RATE)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(existing, "precious")]
    rfsei.sigmf_sink(tmp_path / "taken", RATE, overwrite=True)
    assert (tmp_path / existing).read_text() != "precious"


def test_a_sink_that_only_the_flowgraph_holds_still_writes(tmp_path, rng):
    flowgraph, samples = gr.top_block(), white(rng, 1000)
    flowgraph.connect(stream(samples), rfsei.sigmf_sink(tmp_path / "orphan", RATE))
    gc.collect()
    run(flowgraph)
    assert (tmp_path / "orphan.sigmf-data").read_bytes() == samples.tobytes()
