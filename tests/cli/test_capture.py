"""Captures are read back with the sigmf package, which also validates them."""

import resource
import subprocess
import threading
import time

import numpy as np
import pytest
import sigmf
from fake_radios import Scripted, plug_in
from flowgraphs import PATIENCE_S, RATE, command, packets
from scenes import add_band, white

from gnuradio.rfsei.radios import RadioError
from gnuradio.rfsei.recordings import RecordingWriter, open_recording
from gnuradio.rfsei.recordings.labels import read_labels

DATE = 1_800_000_000
STARTS_S = [0.005, 0.0399, 0.07]  # the second spans two chunks


@pytest.fixture(scope="module")
def band():
    """Three BLE packets, a burst of no standard, and a carrier."""
    rng = np.random.default_rng(0)
    samples = packets(rng, STARTS_S, 0.08)
    add_band(rng, samples, RATE, -1e6, 1e5, -20)
    add_band(rng, samples, RATE, -3e5, 2e5, -20, 0.02, 0.001)
    return samples


@pytest.fixture(scope="module")
def hopping(tmp_path_factory):
    """A minute of counted samples, with a retune after every 500."""
    with RecordingWriter(tmp_path_factory.mktemp("hops") / "hops", 2e4) as writer:
        for hop in range(2400):
            writer.start_segment(1e9 + hop)
            writer.append(np.full(500, hop))
    return writer.path


def validated(path):
    stored = sigmf.fromfile(path.with_suffix(".sigmf-meta"))
    stored.validate()
    return stored


def assert_rightly_described(path):
    samples, recording = validated(path).read_samples(), open_recording(path.with_suffix(".sigmf-meta"))
    tuned = np.concatenate([[segment.frequency_hz] * segment.sample_count for segment in recording.segments])
    assert len(samples) > 1000
    assert np.array_equal(tuned - 1e9, samples.real)


def test_samples_channels_retunes_and_gaps_are_kept(rfsei, monkeypatch, tmp_path, rng):
    parts = white(rng, 6000).reshape(3, 1000, 2)
    steps = [{"rx_time": (DATE, 0.0)}, parts[0], {"rx_freq": 1e9}, parts[1], {"rx_time": (DATE, 0.5)}, parts[2]]
    plug_in(monkeypatch, Scripted(steps, 1e6, channels=2))
    assert rfsei("capture", tmp_path / "all", "--channels", 2).status == 0
    stored = validated(tmp_path / "all")
    assert np.array_equal(stored.read_samples(), np.concatenate(parts))
    assert [(c["core:sample_start"], c["core:frequency"], c["core:datetime"]) for c in stored.get_captures()] == [
        (0, 2401e6, "2027-01-15T08:00:00.000000Z"),
        (1000, 1e9, "2027-01-15T08:00:00.001000Z"),
        (2000, 1e9, "2027-01-15T08:00:00.500000Z"),
    ]


def test_only_the_bursts_are_kept_and_they_are_proved_again(rfsei, band, monkeypatch, tmp_path):
    monkeypatch.setattr("gnuradio.rfsei.live.bursts.LONGEST_S", 0)  # so that some are let through before the end
    plug_in(monkeypatch, Scripted(np.array_split(np.tile(band, 5), 40), RATE))
    assert "with 20 bursts" in rfsei("capture", tmp_path / "some", "--bursts").err
    stored = validated(tmp_path / "some")
    samples, captures = stored.read_samples(), stored.get_captures()
    assert (len(captures), len(samples) < len(band)) == (20, True)
    for capture, part in zip(captures, np.split(samples, [c["core:sample_start"] for c in captures[1:]]), strict=True):
        assert np.array_equal(part, band[capture["core:global_index"] % len(band) :][: len(part)])
    marked = [note["core:sample_start"] for note in stored.get_annotations() if note["core:label"] == "ble"]
    again = [r["sample_start"] for r in rfsei("scan", tmp_path / "some.sigmf-meta", "--json").records if r["proof"]]
    assert (len(marked), again) == (15, pytest.approx(marked, abs=8))


@pytest.mark.parametrize("options", [[], ["--bursts"]])
def test_an_emitters_bursts_are_labelled_for_training(rfsei, band, options, monkeypatch, tmp_path):
    plug_in(monkeypatch, Scripted(np.array_split(band, 8), RATE))
    assert rfsei("capture", tmp_path / "tag", "--emitter", " Zoë's tag", "--only", "ble", *options).status == 0
    samples = validated(tmp_path / "tag").read_samples()
    labels, passed_over = read_labels(open_recording(tmp_path / "tag.sigmf-meta"))
    assert ([label.name for label in labels], passed_over) == (["Zoë's tag"] * 3, {})
    for label, start_s in zip(labels, STARTS_S, strict=True):
        assert np.flatnonzero(band == samples[label.start])[0] / RATE == pytest.approx(start_s, abs=2e-5)
        assert np.mean(label.band_hz) == pytest.approx(1e6, abs=1.5e5)


def test_a_change_of_rate_ends_a_whole_recording_with_a_failure(rfsei, band, monkeypatch, tmp_path):
    plug_in(monkeypatch, Scripted([band, {"rx_rate": 1e6}, band], RATE))
    outcome = rfsei("capture", tmp_path / "two")
    assert (outcome.status, "rate changed to 1e+06" in outcome.err) == (1, True)
    assert np.array_equal(validated(tmp_path / "two").read_samples(), band)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["old"], "with --force"),
        (["old", "--force", "--radio", "old.sigmf-meta"], "is being played"),
        (["absent/new"], "cannot be written"),
        (["new", "--emitter", "x" * 21], "1 to 20 characters"),
        (["new", "--bursts", "--only", "lte_dl"], "must be one of"),
        (["new", "--only", "ble"], "Add --bursts"),
    ],
)
def test_what_cannot_be_written_is_refused_before_the_radio_is_opened(rfsei, arguments, message, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.sigmf-data").write_text("mine")
    plug_in(monkeypatch, AssertionError("opened"))
    outcome = rfsei("capture", *arguments)
    assert (outcome.status, message in outcome.err) == (1, True), outcome.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_killed_capture_opens_with_every_retune(hopping, tmp_path):
    data, deadline = tmp_path / "killed.sigmf-data", time.monotonic() + PATIENCE_S
    with subprocess.Popen(["rfsei", "capture", tmp_path / "killed", "--radio", hopping]) as capture:
        while not (data.exists() and data.stat().st_size > 50_000) and time.monotonic() < deadline:
            time.sleep(0.01)
        capture.kill()
    assert_rightly_described(tmp_path / "killed")


def test_a_full_disk_gives_a_message_and_a_recording_that_opens(hopping, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_003, 50_003))

    result = command("rfsei", "capture", tmp_path / "full", "--radio", hopping, preexec_fn=limit)
    assert (result.returncode, "full.sigmf-data: cannot be written" in result.stderr) == (1, True), result.stderr
    assert_rightly_described(tmp_path / "full")
    stored = validated(tmp_path / "full")
    assert (stored.sample_count, stored.get_captures()[-1]["core:sample_start"]) == (6200, 6000)


def test_a_capture_may_have_its_radios_name(rfsei, band, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    plug_in(monkeypatch, Scripted([band], RATE))
    assert rfsei("capture", "hackrf", "--radio", "hackrf").status == 0
    assert validated(tmp_path / "hackrf").sample_count == len(band)


@pytest.mark.parametrize(("most", "steps", "labelled"), [(9, [RadioError("broken")], 3), (2, [], 2)])
def test_a_capture_that_fails_keeps_its_labels(rfsei, band, most, steps, labelled, monkeypatch, tmp_path):
    monkeypatch.setattr("gnuradio.rfsei.live.recorder.MOST_BURSTS", most)
    plug_in(monkeypatch, Scripted([band, *steps], RATE))
    assert rfsei("capture", tmp_path / "tag", "--emitter", "tag", "--only", "ble").status == 1
    assert [note["core:label"] for note in validated(tmp_path / "tag").get_annotations()] == ["tag"] * labelled


def test_a_bursts_margin_ends_at_a_retune(rfsei, rng, monkeypatch, tmp_path):
    before = packets(rng, [0.005], 0.01)
    end = np.flatnonzero(abs(before) > 0.05)[-1] + 400
    plug_in(monkeypatch, Scripted([before[:end], {"rx_freq": 1e9}, before[:15_000]], RATE))
    rfsei("capture", tmp_path / "one", "--bursts")
    assert [capture["core:frequency"] for capture in validated(tmp_path / "one").get_captures()] == [2401e6]


def test_a_slow_disk_is_warned_of_while_it_records(rfsei, band, monkeypatch, tmp_path):
    monkeypatch.setattr("gnuradio.rfsei.live.backlog.LONGEST_S", 0.01)
    all_sent = threading.Event()
    monkeypatch.setattr("gnuradio.rfsei.live.recorder.Recorder._write", lambda *_: all_sent.wait(PATIENCE_S))
    plug_in(monkeypatch, Scripted([band] * 3 + [all_sent.set], RATE))
    assert "is dropping samples (run 1)" in rfsei("capture", tmp_path / "slow").err
