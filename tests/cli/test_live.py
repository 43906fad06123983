import json
import re
import signal
import subprocess
import threading
import time
from collections import Counter
from datetime import datetime

import numpy as np
import pytest
import zmq
from fake_radios import Scripted, plug_in
from flowgraphs import PATIENCE_S, RATE, packets, records_of, stream
from gnuradio import gr, zeromq
from scenes import add_band, white

from gnuradio.rfsei import (
    Analyser,
    EmitterIdentifier,
    Scan,
    demo_emitter_model,
    demo_fleet_recording,
    open_recording,
    scan_samples,
    scanner,
    sigmf_source,
)
from gnuradio.rfsei.dsp.resample import resample
from gnuradio.rfsei.live import outlets, receiver
from gnuradio.rfsei.live.table import MOST_ROWS, RunningTable
from gnuradio.rfsei.radios import RadioError, RadioLostError
from gnuradio.rfsei.record import Record
from gnuradio.rfsei.recordings import write_recording

DATE = 1_800_000_000


@pytest.fixture(scope="module")
def band():
    """Two BLE packets and a carrier."""
    rng = np.random.default_rng(0)
    samples = packets(rng, [0.005, 0.015], 0.02)
    add_band(rng, samples, RATE, -1e6, 1e5, -20)
    return samples


def counts(text):
    found = re.findall(r"(received|processed|dropped|lost|hurried|skipped) ([\d,]+)", text.splitlines()[-1])
    return {name: int(number.replace(",", "")) for name, number in found}


def closed(outcome):
    return [record for record in map(json.loads, outcome.out.splitlines()) if record["state"] == "closed"]


def test_a_recording_gives_the_records_of_a_scan(rfsei, band, tmp_path):
    path = write_recording(tmp_path / "band", np.tile(band, 5), RATE, 2401e6)
    expected = [record | {"recording": None} for record in rfsei("scan", path, "--json").records]
    outcome = rfsei("live", "--radio", path, "--json")
    assert (closed(outcome), len(expected)) == (expected, 11)


def test_an_array_gives_bearings(rfsei, monkeypatch, rng):
    positions, packet = np.arange(4) / 2, packets(rng, [0.005], 0.02)
    steered = np.outer(packet * (abs(packet) > 0.04), np.exp(2j * np.pi * positions * np.sin(np.radians(20))))
    plug_in(monkeypatch, Scripted([steered + white(rng, steered.size).reshape(-1, 4) / 100], RATE, channels=4))
    (record,) = (record for record in rfsei("live", "--json", "--array", "0,0.5,1,1.5").records if record["proof"])
    assert record["azimuth_deg"] == pytest.approx(20, abs=1)


def test_the_command_and_the_block_name_emitters_as_a_scan_does(rfsei):
    path, model = demo_fleet_recording(), demo_emitter_model()
    recording = open_recording(path)
    expected = [record.emitter for record in Scan(recording, identify=EmitterIdentifier(model)).records()]
    assert len(set(expected) - {None, "unknown"}) > 1
    assert [
        record["emitter"] for record in closed(rfsei("live", "--radio", path, "--emitters", model, "--json"))
    ] == expected
    records = records_of(sigmf_source(path), scanner(recording.sample_rate, emitters=model))
    assert [record.emitter for record in records] == expected


def test_no_signal_spans_an_overflow_a_retune_or_a_change_of_rate(rfsei, band, monkeypatch):
    steps = [{"rx_time": (DATE, 0.0)}, band, {"rx_time": (DATE, 0.5)}, band, {"rx_freq": 2425e6}, band]
    plug_in(monkeypatch, Scripted([*steps, {"rx_rate": 2 * RATE}, resample(band, RATE, 2 * RATE)], RATE))
    outcome = rfsei("live", "--json")
    records = closed(outcome)
    carriers = [record for record in records if abs(record["offset_hz"] + 1e6) < 2e4]
    assert [record["sample_start"] / len(band) for record in carriers] == [0, 1, 2, 3]
    proved = [record for record in records if record["proof"]]
    assert [round(record["frequency_hz"] / 1e6) for record in proved] == [2402] * 4 + [2426] * 4
    times = [datetime.fromisoformat(record["time"]).timestamp() - DATE for record in proved]
    assert sorted(times) == pytest.approx([0.005, 0.015, 0.505, 0.515, 0.525, 0.535, 0.545, 0.555], abs=1e-4)
    assert len({record["signal_id"] for record in records}) == len(records)
    assert counts(outcome.err)["lost"] == 0.48 * RATE


def test_a_stuck_classifier_never_stalls_the_radio_which_is_hurried_then_dropped_and_counted(rfsei, band, monkeypatch):
    monkeypatch.setattr("gnuradio.rfsei.live.backlog.LONGEST_S", 0.2)
    analyse, all_sent, was_stalled = Analyser.analyse, threading.Event(), []

    def stuck(self, *arguments):
        was_stalled.append(not all_sent.wait(PATIENCE_S))
        return analyse(self, *arguments)

    monkeypatch.setattr(Analyser, "analyse", stuck)
    plug_in(monkeypatch, Scripted([*[band] * 100, all_sent.set], RATE))
    outcome = rfsei("live", "--json")
    said = counts(outcome.err)
    assert (outcome.status, any(was_stalled)) == (0, False)
    assert said["processed"] + said["dropped"] == said["received"] == 100 * len(band)
    assert (said["dropped"] > said["processed"], said["hurried"] > 0) == (True, True)
    assert sum(record["label"] == "ble" for record in closed(outcome)) == 2 * said["processed"] / len(band)


def test_a_radio_that_comes_back_is_a_gap_and_one_that_does_not_is_a_failure(rfsei, band, monkeypatch):
    monkeypatch.setattr(receiver, "RETRY_S", 0.001)
    monkeypatch.setattr(receiver, "RECONNECT_S", 1.0)
    radios = [Scripted([band, RadioLostError("It was unplugged.")], RATE) for _ in range(2)]
    plug_in(monkeypatch, radios[0], radios[1], RadioError("none"))
    outcome = rfsei("live", "--json")
    assert (outcome.status, outcome.err.splitlines()[-1]) == (1, "rfsei: It was unplugged.")
    assert Counter(record["label"] for record in closed(outcome)) == {"ble": 4, "unknown": 2}
    assert max(record["sample_start"] for record in closed(outcome)) > len(band)
    assert all(radio.is_closed for radio in radios)


def test_the_table_and_the_log_and_the_duration(rfsei, band, monkeypatch, tmp_path):
    log = tmp_path / "log.jsonl"
    for _ in range(2):
        plug_in(monkeypatch, Scripted([band] * 9, RATE))
        outcome = rfsei("live", "--out", log, "--duration", "0.03")
        assert sum(map(int, re.findall(r" 240[12]\.\d+ MHz .* (\d+)  Bluetooth LE  crc", outcome.out))) == 3
        assert counts(outcome.err)["received"] == 0.03 * RATE
        with log.open("a") as cut:
            cut.write('{"recording": nu')
    assert sum(json.loads(line)["label"] == "ble" for line in log.read_text().splitlines() if line.endswith("}")) == 6


@pytest.mark.parametrize(("scale", "warning"), [(1e-4, "the level is only -11"), (1e3, "are clipped")])
def test_a_wrong_gain_is_reported_with_its_measure(rfsei, band, monkeypatch, scale, warning):
    plug_in(monkeypatch, Scripted([np.clip((band * scale).view(np.float32), -1, 1).view(np.complex64)], RATE))
    assert warning in rfsei("live", "--json").err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "notes.txt"], "holds something other than records"),
        (["--out", "absent/log"], "cannot be written"),
        (["--publish", "99999"], "Give a free port"),
        (["--publish", "here"], "Give a free port"),
        (["--array", "unknown"], "needs --channels"),
        (["--array", "0,0.5", "--channels", "3"], "one position for each channel"),
        (["--emitters", "notes.txt"], "notes.txt"),
        (["--duration", "0"], "duration is 0"),
        (["--ppm", "nan"], "ppm is nan"),
        (["--fft-size", "1000"], "power of two"),
    ],
)
def test_a_bad_option_is_refused_before_the_radio_is_opened(rfsei, options, message, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    plug_in(monkeypatch, AssertionError("opened"))
    outcome = rfsei("live", *options)
    assert (outcome.status, message in outcome.err, (tmp_path / "notes.txt").read_text()) == (1, True, "mine")


def test_records_are_published_on_loopback(band):
    said, records = [], scan_samples(band, RATE)
    with outlets.publisher("0", said.append) as send, zmq.Context() as context, context.socket(zmq.SUB) as socket:
        assert said[0].startswith("Publishing on tcp://127.0.0.1:")
        socket.subscribe(b"")
        socket.connect(said[0].split()[-1])
        deadline = time.monotonic() + PATIENCE_S
        while not socket.poll(20) and time.monotonic() < deadline:
            send(records[:1])
        assert socket.recv_json(zmq.NOBLOCK) == records[0].to_dict()


def test_the_table_is_bounded_and_counts_an_announced_signal_once():
    def record(number, state="closed"):
        place = {"sample_start": 0, "sample_count": 1, "duration_s": 1, "snr_db": 9, "power_dbfs": 0}
        return Record(signal_id=number, state=state, offset_hz=number * 1e4, bandwidth_hz=1e3, **place)

    table = RunningTable(lambda: "")
    table.add([record(0, "open"), *map(record, range(1, 2 * MOST_ROWS)), record(0)])
    shown = table.render(3 * MOST_ROWS)
    assert (shown.row_count, set(shown.columns[4].cells)) == (MOST_ROWS, {"1"})


def test_ctrl_c_ends_it_while_a_stream_floods_it(band):
    flowgraph, sink = gr.top_block(), zeromq.push_sink(8, 1, "tcp://127.0.0.1:*", hwm=16)
    flowgraph.connect(stream(band, repeat=True), sink)
    command = ["rfsei", "live", "--json", "--radio", f"pull+{sink.last_endpoint()}", "--rate", str(RATE)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as live:
        watchdog = threading.Timer(PATIENCE_S, live.kill)
        watchdog.start()
        flowgraph.start()
        any("is dropping samples" in line for line in live.stderr)
        live.send_signal(signal.SIGINT)
        rest = live.stderr.read()
    watchdog.cancel()
    flowgraph.stop()
    flowgraph.wait()
    said = counts(rest)
    assert (live.returncode, said["processed"] + said["dropped"], said["dropped"] > 0) == (0, said["received"], True)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_with_its_carriers_closed(ending, tmp_path, rng):
    rate, samples = 48e3, white(rng, 48_000 * 60)
    samples[:] += 3 * np.exp(0.5j * np.pi * np.arange(len(samples)))
    command = [
        "rfsei",
        "live",
        "--json",
        "--mode",
        "expert",
        "--radio",
        write_recording(tmp_path / "tone", samples, rate),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as live:
        try:
            first = live.stdout.readline()
            live.send_signal(ending)
            rest, _ = live.communicate(timeout=PATIENCE_S)
        finally:
            live.kill()
    assert (live.returncode, [json.loads(line)["state"] for line in (first, rest)]) == (0, ["open", "closed"])
