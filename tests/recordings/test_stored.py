"""What release 0.1.0 wrote, before records had `azimuth_fit` and `calibrated`."""

import json
import shutil
from pathlib import Path

import pytest

from gnuradio.rfsei.record import Record
from gnuradio.rfsei.recordings import annotate, open_recording, read_records
from gnuradio.rfsei.survey.reading import read_logs

FORMATS = Path(__file__).parents[1] / "formats"
LINES = [json.loads(line) for line in (FORMATS / "records-v1.jsonl").read_text().splitlines()]
WHOLE = [line | {"azimuth_fit": None, "calibrated": None} for line in LINES]


@pytest.fixture
def recording(tmp_path):
    for path in FORMATS.glob("annotated-v1.*"):
        shutil.copy(path, tmp_path)
    return open_recording(tmp_path / "annotated-v1")


def test_record_lines_open_whole():
    assert [line["label"] for line in LINES if "calibrated" not in line] == ["ble", "unknown"]
    fields = ({name: value for name, value in line.items() if name != "format_version"} for line in LINES)
    assert [Record(**each).to_dict() for each in fields] == WHOLE
    logs = read_logs([FORMATS / "records-v1.jsonl"])
    assert (logs.warnings, logs.counts) == ([], {"recordings": 1})


def test_an_annotated_recording_opens_whole(recording):
    assert [record.to_dict() for record in read_records(recording)] == WHOLE
    assert (recording.sample_count, recording.segments[0].frequency_hz, recording.warnings()) == (4000, 2402e6, [])


def test_a_new_scan_replaces_its_annotations(recording):
    packet = read_records(recording)[0]
    annotate(recording, [packet])
    assert read_records(recording) == [packet]
