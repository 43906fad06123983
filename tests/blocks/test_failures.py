"""Bad parameters raise at once, and an error while running ends the flowgraph."""

import sys

import numpy as np
import pmt
import pytest
from flowgraphs import RATE, bursts, command, records_of, run, stream, wire
from gnuradio import blocks, gr, rfsei

from gnuradio.rfsei.recordings import write_recording


@pytest.mark.parametrize("block", ["energy_detector", "scanner", "wifi_sink"])
@pytest.mark.parametrize(
    ("name", "value", "legal"),
    [
        ("sample_rate", 0, "from 1 to 1e"),
        ("sample_rate", np.nan, "from 1 to 1e"),
        ("fft_size", 1000, "power of two from 128 to 65536"),
        ("fft_size", 64, "power of two from 128 to 65536"),
        ("false_alarm_rate", 0, "from 1e-09 to 1000"),
        ("frequency", np.inf, "from -1e"),
    ],
)
def test_a_bad_detector_parameter_is_named_with_its_range(block, name, value, legal):
    with pytest.raises(ValueError, match=f"^{name} is .*{legal}"):
        getattr(rfsei, block)(**{"sample_rate": RATE, name: value})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "best"}, "mode is 'best', but must be one of hybrid"),
        ({"top": 0}, "top is 0, but must be from 1"),
        ({"labels": ["gsm"]}, "label is 'gsm', but must be one of lte_dl"),
        ({"model": "absent.onnx"}, "absent.onnx: cannot be read"),
    ],
)
def test_a_bad_classifier_parameter_is_named(options, message):
    with pytest.raises(rfsei.RfseiError, match=message):
        rfsei.hybrid_classifier(**options)


def test_a_wrong_rate_tag_ends_the_flowgraph(failures, rng):
    source = stream(bursts(rng, 1), [(0, "rx_rate", pmt.from_double(2 * RATE))], repeat=True)
    assert records_of(source, scanner := rfsei.scanner(RATE)) == []
    assert "runs at 8e+06 S/s, but this block's sample_rate is 4e+06" in str(scanner.error)
    assert failures.pop()


def test_tags_that_say_nothing_new_or_usable_change_nothing(rng):
    samples = bursts(rng, 2)
    values = pmt.from_double(1e9), pmt.from_double(np.nan), pmt.intern("text"), pmt.PMT_NIL
    tags = [(14_500 + 100 * index, "rx_freq", value) for index, value in enumerate(values)]
    tags += [(15_000, "rx_rate", pmt.from_double(RATE + 1)), (15_001, "rx_time", pmt.from_double(1.0))]
    records = records_of(stream(samples, tags), rfsei.scanner(RATE, frequency=1e9))
    assert len(records) == 2
    assert records == rfsei.scan_samples(samples, RATE, 1e9)


def broken(*arguments):
    raise RuntimeError("broken")


@pytest.mark.parametrize("done", [True, False])
@pytest.mark.parametrize(
    ("culprit", "method"),
    [(0, "_start"), (0, "_take"), (1, "_start"), (1, "_process"), (2, "_process"), (3, "_deliver")],
)
def test_an_error_anywhere_ends_an_endless_flowgraph(culprit, method, done, failures, monkeypatch, rng):
    kinds = rfsei.energy_detector, rfsei.standard_classifier, rfsei.hybrid_classifier, rfsei.record_sink
    monkeypatch.setattr(kinds[culprit], method, broken)
    source, detector = stream(bursts(rng, 4), repeat=True), kinds[0](RATE)
    flowgraph, records = wire(source, detector, kinds[1](), kinds[2]("expert", labels=["ble"]), done=done)
    flowgraph.connect(source, blocks.null_sink(gr.sizeof_gr_complex))
    run(flowgraph)
    assert (str(detector.error), records) == ("broken", [])
    assert failures.pop()


def test_a_recording_that_shrinks_ends_the_flowgraph(failures, tmp_path, rng):
    source = rfsei.sigmf_source(write_recording(tmp_path / "gone", bursts(rng, 1), RATE))
    (tmp_path / "gone.sigmf-data").write_bytes(b"")
    assert records_of(source, rfsei.ble_sink(RATE)) == []
    assert "gone" in str(source.error)
    assert failures.pop()


def test_a_detector_says_so_when_its_classifier_has_been_ended(failures, rng):
    detector, classifier = rfsei.energy_detector(RATE), rfsei.ble_sink()
    flowgraph, _ = wire(stream(bursts(rng, 4), repeat=True), detector, classifier)
    flowgraph.connect(stream([]), other := rfsei.energy_detector(RATE))
    flowgraph.msg_connect(other, "signals", classifier, "signals")
    run(flowgraph)
    assert "Give each source its own blocks" in str(detector.error)
    assert failures.pop()


def test_a_failure_gives_the_process_a_failing_status():
    script = """
from gnuradio import blocks, gr, rfsei
class broken(rfsei.energy_detector):
    def _start(self):
        raise RuntimeError("cannot start")
flowgraph = gr.top_block()
flowgraph.connect(blocks.null_source(8), broken(1e6))
flowgraph.run()
print("returned")
"""
    result = command(sys.executable, "-c", script)
    assert (result.returncode, result.stdout) == (1, "returned\n")
    assert "RuntimeError: cannot start" in result.stderr


def test_a_block_that_outlives_our_modules_ends_quietly():
    script = """
from gnuradio import rfsei
from gnuradio.rfsei.blocks import block
block.glue.kept = lambda: framer  # an extension's attributes go last of all
framer = rfsei.framer()
"""
    result = command(sys.executable, "-c", script)
    assert (result.returncode, result.stderr) == (0, "")
