"""Reading logs and records, and the page and spreadsheet made of them."""

import csv
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from browser import offline_page
from survey_logs import RATE, lte, record, when, write_lines, write_survey
from typer.testing import CliRunner

from gnuradio.rfsei.cli import application
from gnuradio.rfsei.cli.survey import frequency_range
from gnuradio.rfsei.errors import RfseiError
from gnuradio.rfsei.recordings import open_recording, write_recording
from gnuradio.rfsei.scan import Scan
from gnuradio.rfsei.survey import lines, observations
from gnuradio.rfsei.survey.reading import read_logs
from gnuradio.rfsei.survey.report import write_report

STORED = Path(__file__).parents[1] / "formats" / "survey-1.jsonl"


@pytest.fixture
def report(tmp_path):
    return lambda *logs, **options: write_report(logs, tmp_path / "report", overwrite=True, **options)


def packets(tuned_hz, frequency_hz, **fields):
    """Ten of 1 ms, from 0 to 50 ms."""
    return [record(tuned_hz, frequency_hz, 16.6e6, 0.049 * n / 9, 1e-3, label="wifi", **fields) for n in range(10)]


def test_the_stored_log_of_version_1_opens(report):
    table = report(STORED).table
    assert table.query("label == 'lte_dl'")[["pci", "band", "occupancy"]].to_numpy().tolist() == [
        [101, "B20", 1],
        [57, "B20", 1],
    ]


def test_records_with_no_frequency_or_time_stay_with_their_recordings(tmp_path, report):
    log = write_lines(tmp_path / "log", packets(None, 0, recording="a") + packets(None, 0, recording="b\udcff"))
    table = report(log).table
    assert table.recordings.tolist() == ["a", "b?"]
    assert table.frequency_hz.isna().all()
    assert table.occupancy.tolist() == pytest.approx([0.2, 0.2])
    assert table.observed_is_estimate.all()
    assert table.occupancy_low.isna().all()


def test_a_bearing_says_whether_its_array_was_calibrated(tmp_path, report):
    records = packets(2437e6, 2437e6, azimuth_deg=32.0, calibrated=False)
    written = report(write_lines(tmp_path / "log", records))
    assert written.table[["azimuth_deg", "azimuth_is_uncalibrated"]].to_numpy().tolist() == [[32, True]]
    assert ">~+32<" in written.page.read_text()


def test_two_transmitters_on_one_channel_get_no_bearing_between_them(tmp_path, report):
    records = [replace(one, azimuth_deg=40.0 * (-1) ** n) for n, one in enumerate(packets(2437e6, 2437e6))]
    written = report(write_lines(tmp_path / "log", records))
    assert np.isnan(written.table.azimuth_deg.item())
    assert written.table.azimuth_spread_deg.item() == pytest.approx(42, abs=1)
    assert ">several<" in written.page.read_text()


def test_records_without_their_null_fields_are_read(tmp_path):
    records = [one for line in STORED.read_text().splitlines() for one in json.loads(line).get("records", [])]
    (tmp_path / "log").write_text("\n".join(map(json.dumps, records)))
    logs = read_logs([tmp_path / "log"])
    assert (logs.observations.record_count, logs.warnings) == (len(records), [])


def test_a_sorted_log_does_not_count_a_recording_many_times(tmp_path):
    paths = [
        write_recording(tmp_path / name, np.zeros(round(0.05 * RATE), np.complex64), RATE, 2437e6) for name in "ab"
    ]
    records = [one for path in paths for one in packets(2437e6, 2437e6, recording=str(path))]
    with pytest.raises(RfseiError, match="are not together"):
        read_logs([write_lines(tmp_path / "log", sorted(records, key=lambda one: one.sample_start))])


def test_joined_logs_with_marks_and_garbage_lose_only_the_garbage(tmp_path):
    marked = b"\xef\xbb\xbf" + write_lines(tmp_path / "log", packets(2437e6, 2437e6)).read_bytes()
    (tmp_path / "log").write_bytes(marked + b"\xff\x9c\n" + marked)
    logs = read_logs([tmp_path / "log"])
    assert logs.observations.record_count == 20
    assert logs.warnings == ["log: 1 line was left out (line 11 is not UTF-8 text)."]


def test_the_longest_outage_is_listed_however_late(tmp_path, report):
    start, good, *_ = STORED.read_text().splitlines()
    lost = json.dumps(json.loads(good) | {"status": "dropped", "reason": "unplugged"})
    (tmp_path / "log").write_text("\n".join([start, *[good, lost] * 30, *[lost] * 776, good, lost]))
    page = report(tmp_path / "log").page.read_text()
    assert ">777</td>" in page
    assert "longest of 31" in page


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_full_temporary_disk_gives_one_message(monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: Path("/dev/full").open("r+b", 1 << 20))  # noqa: SIM115
    with pytest.raises(RfseiError, match="No space left"):
        read_logs([STORED])


def test_another_radio_at_the_same_gain_is_told_of(tmp_path, report):
    (tmp_path / "log").write_text(STORED.read_text().replace("Simulated radio", "HackRF"))
    cautions = " ".join(report(STORED, tmp_path / "log", baseline=[STORED]).cautions)
    assert "different receivers" in cautions
    assert "The baseline may come from another receiver" in cautions


def test_a_range_may_start_far_below_its_end():
    assert frequency_range("9k:6G") == (9e3, 6e9)


def test_a_recording_that_is_at_hand_gives_the_time_observed(tmp_path, report):
    path = write_recording(tmp_path / "a", np.zeros(round(0.08 * RATE), np.complex64), RATE, 2437e6)
    [row] = report(write_lines(tmp_path / "log", packets(2437e6, 2437e6, recording=str(path)))).table.itertuples()
    assert (row.channel, row.observed_s, row.occupancy, row.observed_is_estimate) == (6, 0.08, 0.125, False)


@pytest.mark.parametrize("batch", [3, 1000])
def test_live_runs_in_one_file_and_a_cell_that_was_never_closed(tmp_path, report, monkeypatch, batch):
    monkeypatch.setattr(observations, "BATCH", batch)
    monkeypatch.setattr(lines, "BLOCK", batch)
    cell = record(2437e6, 2430e6, 1.08e6, 0, 0.01, label="lte_dl", evidence={"pci": 5}, state="open", signal_id=77)
    runs = [(0, [cell, *packets(2437e6, 2437e6)]), (3600, packets(2437e6, 2437e6))]
    timed = [replace(one, time=when(start + one.sample_start / RATE)) for start, run in runs for one in run]
    table = report(write_lines(tmp_path / "log", timed)).table
    assert table[["label", "occupancy", "looks"]].to_numpy().tolist() == [["lte_dl", 0.5, 2], ["wifi", 0.2, 2]]
    assert table.last_seen.tolist() == [when(0.05), when(3600.05)]


def test_damaged_lines_are_counted_and_the_rest_is_read(tmp_path, report):
    log = write_survey(tmp_path / "log", lambda tuned, _: lte(tuned, 806e6, 1), (800e6, 812e6), sweeps=4)
    clean, lines = report(log).table, log.read_text().splitlines()
    wrong = [lines[1].replace('"power_dbfs": -30.0', '"power_dbfs": "loud"'), "[]", "\0\0\0", '{"kind": "dwell"}']
    log.write_bytes(b"\xef\xbb\xbf" + "\r\n".join([*lines[:2], "", *wrong, *lines[2:], lines[1][:99]]).encode())
    damaged = report(log, log)
    assert damaged.table.equals(clean)
    assert damaged.cautions == ["log: 5 lines were left out (line 4 has a value that cannot be right)."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"a,b\n1,2\n", "line 1 is not a JSON object"),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b'{"kind": "start", "log_version": 2}', "log version 2"),
        (b'{"format_version": 2}', "record format 2"),
        (None, "cannot be read"),
    ],
)
def test_what_is_no_log_gives_one_message(tmp_path, report, content, message):
    if content is not None:
        (tmp_path / "log").write_bytes(content)
    with pytest.raises(RfseiError, match=message):
        report(tmp_path / "log")
    assert not (tmp_path / "report").exists()


@pytest.mark.parametrize("sweeps", [0, 2])
def test_a_silent_survey_has_a_report(tmp_path, report, sweeps):
    log = write_survey(tmp_path / "log", lambda *_: [], sweeps=sweeps)
    assert report(log, baseline=[log]).findings == [
        "Nothing is new, gone, stronger or weaker.",
        "No cell or channel was proved.",
    ]
    assert report(log, baseline=[STORED]).table.change.str.contains("gone|not covered now|only before").all()


def test_users_text_stays_text(tmp_path, report):
    nasty = "=1+1<img src=x onerror=alert(1)><b>%{x}"
    records = [replace(one, label=nasty, proof=None, emitter=nasty, recording=nasty) for one in packets(2437e6, 2437e6)]
    written = report(write_lines(tmp_path / "log", records), title=nasty)
    with offline_page(written.page) as page:
        assert page.inner_text("h1") == nasty
        assert page.locator(".legendtext").all_text_contents() == [nasty]
    [row] = csv.DictReader((tmp_path / "report" / "signals.csv").read_text("utf-8-sig").splitlines())
    assert row["label"] == row["emitters"] == row["recordings"] == f"'{nasty}"


def test_the_command_replaces_a_report_only_if_forced(tmp_path):
    command = ["report", str(STORED), "--out", str(tmp_path)]
    assert "LTE downlink, 2 cells" in CliRunner().invoke(application(), command).stdout
    assert "--force" in str(CliRunner().invoke(application(), command).exception)
    assert CliRunner().invoke(application(), [*command, "--force"]).exit_code == 0


@pytest.mark.parametrize(
    "arguments", [["700:960M"], ["960M:700M"], ["700M"], ["700:960"], ["1G:2G", "--dwell", "long"]]
)
def test_a_mistyped_survey_is_refused(arguments):
    result = CliRunner().invoke(application(), ["survey", *arguments, "--radio", "simulated"])
    assert (result.exit_code, "such as" in result.output) == (2, True)


def test_one_real_cell_in_two_recordings_with_different_tuner_errors(captures, tmp_path, report):
    records = [one for name in ("lte_05", "lte_06") for one in Scan(open_recording(captures.path(name))).records()]
    [row] = report(write_lines(tmp_path / "log", records)).table.query("pci == 68").itertuples()
    assert (row.band, row.looks_seen, row.occupancy) == ("B38 / B41", 2, pytest.approx(1, abs=0.01))
