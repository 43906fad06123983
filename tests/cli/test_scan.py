import json
import os
import pty
import subprocess

import numpy as np
import pytest
import sigmf
from input_forms import ACCEPTED, REFUSED, RETUNE_HZ, Scene, arguments
from matplotlib.image import imread
from scenes import add_band

from gnuradio.rfsei.cli.options import hertz, seconds
from gnuradio.rfsei.recordings import write_recording
from gnuradio.rfsei.simulate.demo import Placed, draw_where, render

RATE, TUNED_HZ = 6e6, 2400.5e6
FIELDS = """recording signal_id state sample_start sample_count time duration_s offset_hz bandwidth_hz frequency_hz
snr_db power_dbfs clipped label proof evidence guess guess_score stage azimuth_deg azimuth_fit calibrated
emitter emitter_score format_version"""


@pytest.fixture(scope="module")
def scene():
    """A BLE packet and an unknown carrier, with noise well above the steps of 8 bits."""
    rng = np.random.default_rng(0)
    packet = Placed("ble", draw_where(rng, "ble", 0.001, phy="1m", channel=37), 1.5e6, 0.004, 20)
    samples = render(rng, [packet], RATE, 0.012) * 100
    add_band(rng, samples, RATE, 0.5e6, 100e3, 20)
    return Scene(samples * np.float32(0.08), RATE, TUNED_HZ)


@pytest.fixture
def clean(tmp_path, scene):
    (tmp_path / "clean").mkdir()
    return write_recording(tmp_path / "clean" / "scene", scene.samples, RATE, TUNED_HZ)


def in_order(records):
    return sorted(records, key=lambda record: (record["sample_start"] // 10_000, record["offset_hz"]))


def test_json_has_one_whole_record_per_signal(rfsei, clean):
    carrier, packet = in_order(rfsei("scan", clean, "--json").records)
    assert list(packet) == list(carrier) == FIELDS.split()
    assert (packet["recording"], packet["state"], packet["label"], packet["proof"]) == (
        str(clean),
        "closed",
        "ble",
        "crc",
    )
    assert (packet["sample_start"], packet["frequency_hz"] / 1e3) == pytest.approx((24_000, 2402e3), abs=30)
    assert (packet["evidence"]["channel"], packet["guess"], packet["stage"]) == (37, "ble", None)
    assert (carrier["label"], carrier["proof"], carrier["stage"]) == ("unknown", None, "no sync")
    assert (carrier["snr_db"], packet["snr_db"]) == pytest.approx((20, 20), abs=1.5)
    assert carrier["power_dbfs"] == pytest.approx(10 * np.log10(0.08**2 * 100 * 100e3 / RATE), abs=0.5)


@pytest.mark.parametrize("name", ACCEPTED)
def test_a_recording_as_people_save_it_gives_the_clean_records(rfsei, tmp_path, scene, clean, name):
    form, expected = ACCEPTED[name], in_order(rfsei("scan", clean, "--json").records)
    path, options = form.write(tmp_path, scene)
    outcome = rfsei("scan", path, "--json", *arguments(options))
    assert len(outcome.records) == form.copies * len(expected)
    assert form.warning in outcome.err if form.warning else not outcome.err
    gain_db = 20 * np.log10(form.gain / (1 + form.is_real))
    for number, record in enumerate(in_order(outcome.records)):
        copy, wanted = number // len(expected), expected[number % len(expected)]
        assert [record[key] for key in ("label", "proof", "evidence")] == [
            wanted[key] for key in ("label", "proof", "evidence")
        ]
        assert record["sample_start"] == pytest.approx(wanted["sample_start"] + copy * len(scene.samples), abs=300)
        assert record["offset_hz"] == pytest.approx(wanted["offset_hz"], abs=6e3)
        assert record["power_dbfs"] == pytest.approx(wanted["power_dbfs"] + gain_db, abs=0.5)
        tuned_hz = TUNED_HZ + copy * RETUNE_HZ
        assert record["frequency_hz"] == (tuned_hz + record["offset_hz"] if form.has_frequency else None)


@pytest.mark.parametrize("name", REFUSED)
def test_a_recording_that_cannot_be_read_gets_one_message(rfsei, tmp_path, scene, name):
    path, options = REFUSED[name].write(tmp_path, scene)
    outcome = rfsei("scan", path, "--json", *arguments(options))
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 0)
    assert [word for word in REFUSED[name].words if word not in outcome.err] == []


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda samples: samples + np.complex64(0.5 - 0.3j), id="DC spike"),
        pytest.param(lambda samples: np.clip(samples.view(np.float32), -0.17, 0.17).view(np.complex64), id="clipping"),
        pytest.param(lambda samples: np.pad(samples, 50_000), id="exact zeros"),
        pytest.param(lambda samples: samples[23_950:26_400], id="no idle samples"),
    ],
)
def test_a_poor_recording_still_gives_its_signals(rfsei, tmp_path, scene, spoil, request):
    outcome = rfsei("scan", write_recording(tmp_path / "poor", spoil(scene.samples), RATE), "--json")
    assert sorted(record["label"] for record in outcome.records) == ["ble", "unknown"]
    assert ("clipped" in outcome.err) == ("clipping" in request.node.name)


def test_time_counts_from_the_captures_date(rfsei, tmp_path, scene):
    path, _ = ACCEPTED["iso_date"].write(tmp_path, scene)
    packet = in_order(rfsei("scan", path, "--json").records)[1]
    assert packet["time"] == f"2024-03-01T12:00:00.{round(packet['sample_start'] / RATE * 1e6):06}Z"


def test_the_table_names_each_signal_and_takes_the_file_name_as_text(rfsei, tmp_path, scene):
    outcome = rfsei("scan", write_recording(tmp_path / "[bold]a", scene.samples, RATE, TUNED_HZ))
    assert "[bold]a.sigmf-meta" in outcome.out
    (line,) = [line for line in outcome.out.splitlines() if "Bluetooth LE" in line and "crc" in line]
    assert "ch 37" in line
    assert "2401.000 MHz" in outcome.out


def test_an_empty_recording_has_no_signals(rfsei, tmp_path):
    path = write_recording(tmp_path / "empty", np.zeros(0, np.complex64), RATE)
    assert "no signals" in rfsei("scan", path, "--plot", tmp_path / "empty.png").out


def test_annotating_twice_adds_each_record_once(rfsei, clean):
    for _ in range(2):
        assert rfsei("scan", clean, "--annotate").status == 0
    recording = sigmf.fromfile(clean)
    recording.validate()
    assert sorted(note["core:label"] for note in recording.get_annotations()) == ["ble", "unknown"]


def test_a_picture_has_coloured_boxes_and_replaces_nothing_unasked(rfsei, tmp_path, clean):
    picture = tmp_path / "$x$.png"
    picture.write_text("mine")
    refused = rfsei("scan", clean, "--plot", picture)
    assert (refused.status, refused.out, picture.read_text()) == (1, "", "mine")
    assert "--force" in refused.err
    assert rfsei("scan", clean, "--plot", picture, "--force").status == 0
    plotted = imread(picture)[80:, :, :3]  # below the legend
    assert np.count_nonzero(np.ptp(plotted, axis=2) > 0.3) > 1000


@pytest.mark.parametrize(
    ("options", "word"),
    [
        (("--plot", "a.txt"), ".png"),
        (("--rate", "2,4M"), "2.4M"),
        (("--fft-size", "1000"), "power of two"),
        (("--false-alarm-rate", "-1"), "false_alarm_rate"),
        (("--model", "absent.onnx"), "absent.onnx"),
    ],
)
def test_a_bad_option_is_named(rfsei, clean, options, word):
    outcome = rfsei("scan", clean, *options)
    assert (outcome.status != 0, outcome.out) == (True, "")
    assert word in outcome.err


@pytest.mark.parametrize("text", ["2400000", "2.4e6", "2.4M", " 2.4 MHz", "2400k", "2.4MS/s", "2.4msps", "0.0024G"])
def test_rates_as_people_type_them(text):
    assert hertz(text) == 2_400_000


@pytest.mark.parametrize("text", ["5400", "5.4e3", "5400 s", "90min", "90m", " 1.5H", "5_400_000ms", 5400.0])
def test_times_as_people_type_them(text):
    assert seconds(text) == 5400


@pytest.mark.parametrize("exists", [True, False])
def test_a_name_cannot_command_the_terminal(rfsei, tmp_path, exists):
    path = tmp_path / "a\x1b[2Jb.cu8"
    if exists:
        path.write_bytes(b"\x80" * 3)
    outcome = rfsei("scan", path, "--rate", "1M")
    assert "\x1b" not in outcome.out + outcome.err
    assert "a\\x1b[2Jb.cu8" in "".join((outcome.out + outcome.err).split())


def test_a_terminal_of_plain_ascii_gets_the_table(clean):
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(["rfsei", "scan", clean], capture_output=True, env=environment, check=True, timeout=60)
    assert b"Bluetooth LE" in done.stdout


def test_progress_goes_to_a_terminal_and_records_stay_clean(clean):
    reader, terminal = pty.openpty()
    command, environment = ["rfsei", "scan", clean, "--json"], {**os.environ, "TERM": "xterm"}
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env=environment, check=True, timeout=60)
    os.close(terminal)
    assert b"100%" in os.read(reader, 1 << 16)
    os.close(reader)
    assert len([json.loads(line) for line in done.stdout.splitlines()]) == 2
