import json
import math
from dataclasses import replace

import numpy as np
import pytest
import sigmf
from input_forms import ACCEPTED, interleaved, pair, raw, with_annotations

from gnuradio.rfsei.errors import RfseiError
from gnuradio.rfsei.recordings import annotate, check_annotatable, open_recording, read_records

COMPRESSED = ["archive_gz", "archive_xz", "archive_zip", "packed_by_hand_zip", "packed_by_hand_gztar"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit_json(path, edit):
    document = json.loads(path.read_text())
    edit(document)
    path.write_text(json.dumps(document))


@pytest.mark.parametrize("name", [name for name in ACCEPTED if name not in COMPRESSED])
def test_every_form_keeps_its_records_and_its_samples(name, tmp_path, scene, records):
    path, options = ACCEPTED[name].write(tmp_path, scene)
    recording, before = open_recording(path, **options), contents(tmp_path)
    check_annotatable(recording)
    assert contents(tmp_path) == before
    assert read_records(recording) == []

    meta_path = annotate(recording, records)
    once = contents(tmp_path)
    assert once == before | {meta_path: once[meta_path]}
    again = open_recording(path, **options)
    assert read_records(again) == records[::-1]
    assert again.segments == recording.segments
    annotate(again, records)
    assert contents(tmp_path) == once


@pytest.mark.filterwarnings("error::DeprecationWarning")  # which is how sigmf reports an undeclared extension
@pytest.mark.parametrize("name", ["cf32_le", "archive", "wav_16", "wav_float_plain", "raw_rtl_sdr", "raw_sigmf_data"])
def test_output_is_valid_sigmf_with_the_same_samples(name, tmp_path, scene, records):
    path, options = ACCEPTED[name].write(tmp_path, scene)
    recording = open_recording(path, **options)
    meta_path = annotate(recording, records)
    sigmf.validate.validate(json.loads(meta_path.read_text()))
    np.testing.assert_array_equal(sigmf.fromfile(meta_path).read_samples(count=3000), recording.read(0, 3000))
    reopened = open_recording(meta_path)
    assert (reopened.sample_rate, reopened.segments) == (recording.sample_rate, recording.segments)
    np.testing.assert_array_equal(reopened.read(0, 4000), recording.read(0, 4000))


def test_viewers_find_the_core_and_signal_fields(tmp_path, scene, records):
    path, _ = pair(tmp_path, scene, fields={"core:offset": 5000}, capture={"core:sample_start": 5000})
    records[1] = replace(records[1], label="a_label_of_over_twenty_characters")
    first, second = json.loads(annotate(open_recording(path), records).read_text())["annotations"]
    core = [f"core:{key}" for key in ("sample_start", "sample_count", "freq_lower_edge", "freq_upper_edge", "label")]
    assert [first[key] for key in core] == [5010, 50, -310e3, -290e3, records[1].label]
    assert [second[key] for key in core] == [5700, 200, 2.40175e9, 2.40275e9, "lte_dl"]
    assert second["signal:detail"] == {"type": "digital", "standard": "lte_dl", "duplexing": "fdd"}
    assert second["signal:emitter"] == {"label": "mast"}


def test_the_users_metadata_stays_digit_for_digit(tmp_path, scene, records):
    theirs = [{"core:sample_start": "900", "lab:note": "é"}, {"core:sample_start": 5, "core:generator": "gr-rfsei"}]
    extension = {"name": "signal", "version": "0.9.0", "optional": False}
    fields = {"lab:clock": "DIGITS", "core:extensions": [extension]}
    path, _ = pair(tmp_path, scene, fields=fields, edit=lambda document: document | {"annotations": theirs, "x": {}})
    digits = ["1709294400.123456789012", "2.497536E+6", "1e999"]
    path.write_text(path.read_text().replace('"DIGITS"', f"[{','.join(digits)}]"))
    before = json.loads(path.read_text(), parse_float=str)

    after = json.loads(annotate(open_recording(path), records).read_text(), parse_float=str)
    assert after["annotations"][::3] == theirs[::-1]
    assert after["global"]["lab:clock"] == digits
    assert after["global"]["core:extensions"].pop() == {"name": "spatial", "version": "1.1.0", "optional": True}
    assert after["global"]["core:extensions"].pop() == {"name": "rfsei", "version": "1.0.0", "optional": True}
    assert after | {"annotations": theirs} == before


def test_only_this_channels_records_are_replaced(tmp_path, scene, records):
    path, _ = interleaved(tmp_path, scene)
    left, right = (open_recording(path, channel=channel) for channel in (0, 1))
    annotate(left, records)
    annotate(right, records)
    annotate(left, records[:1])
    assert (read_records(left), read_records(right)) == (records[:1], records[::-1])


@pytest.mark.parametrize(
    "change",
    [
        {"core:comment": "checked"},
        {"core:label": "our beacon"},
        {"core:sample_count": 60},
        {"core:freq_upper_edge": -280e3},
        {"spatial:signal_bearing": {"azimuth": 12}},
        {"signal:emitter": {"label": "roof"}},
    ],
)
def test_an_annotation_that_the_user_edited_stays(change, tmp_path, scene, records):
    recording = open_recording(pair(tmp_path, scene)[0])
    path = annotate(recording, records)
    edit_json(path, lambda document: document["annotations"][0].update(change))
    edited = json.loads(path.read_text())
    assert json.loads(annotate(recording, records).read_text()) == edited


def test_rounded_edges_and_damaged_records_are_not_edits(tmp_path, scene, records):
    def spoil(document):
        document["annotations"][0]["core:freq_lower_edge"] += 0.4
        document["annotations"][1]["rfsei:record"]["snr_db"] = "high"

    recording = open_recording(pair(tmp_path, scene)[0])
    edit_json(annotate(recording, records), spoil)
    assert json.loads(annotate(recording, []).read_text())["annotations"] == []


def test_numpy_and_infinite_numbers_make_strict_json(tmp_path, scene, records):
    record = replace(records[0], sample_start=np.int64(7), snr_db=np.float32(1.5), power_dbfs=-math.inf)
    recording = open_recording(pair(tmp_path, scene)[0])
    json.loads(annotate(recording, [record]).read_text(), parse_constant=pytest.fail)
    assert read_records(recording) == [record]


@pytest.mark.parametrize(
    ("change", "words"), [({"format_version": 2}, "format 2"), ({"snr_db": "high"}, "high"), ({"state": 1}, "damaged")]
)
def test_records_that_cannot_be_read_are_named(change, words, tmp_path, scene, records):
    recording = open_recording(pair(tmp_path, scene)[0])
    edit_json(annotate(recording, records), lambda document: document["annotations"][0]["rfsei:record"].update(change))
    with pytest.raises(RfseiError, match=words):
        read_records(recording)


def test_a_sidecar_follows_the_latest_options_and_keeps_additions(tmp_path, scene, records):
    path, options = raw(tmp_path, scene)
    sidecar = annotate(open_recording(path, **options), records)
    edit_json(sidecar, lambda document: document["global"].update({"core:author": "me"}))
    with pytest.raises(RfseiError, match="--rate"):
        open_recording(path)
    annotate(open_recording(path, **options | {"rate": 1e6, "frequency": 9e8}), records)
    reopened = open_recording(sidecar)
    assert (sidecar.name, reopened.sample_rate, reopened.segments[0].frequency_hz) == ("scene.bin.sigmf-meta", 1e6, 9e8)
    assert json.loads(sidecar.read_text())["global"]["core:author"] == "me"


def unrelated_sidecar(folder, scene):
    pair(folder, scene, name="scene.bin")
    return raw(folder, scene)


def read_only(folder, scene):
    path, options = with_annotations([{"core:sample_start": 5}])(folder, scene)
    path.chmod(0o444)
    return path, options


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (unrelated_sidecar, "does not describe it"),
        (read_only, "read-only"),
        *((ACCEPTED[name].write, "Unpack it") for name in COMPRESSED),
    ],
)
def test_what_cannot_be_annotated_is_known_early_and_left_alone(write, words, tmp_path, scene, records):
    path, options = write(tmp_path, scene)
    recording, before = open_recording(path, **options), contents(tmp_path)
    with pytest.raises(RfseiError, match=words):
        check_annotatable(recording)
    with pytest.raises(RfseiError, match=words):
        annotate(recording, records)
    assert contents(tmp_path) == before
