import contextlib
import json
import os
import tracemalloc
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import sigmf
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from input_forms import ACCEPTED, DATE, REFUSED, RETUNE_HZ, encode, not_finite, oracle, pair

from gnuradio.rfsei.errors import RfseiError
from gnuradio.rfsei.recordings import Segment, annotate, open_recording, read_records

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize("name", ACCEPTED)
def test_form_reads_as_the_clean_file(name, tmp_path, scene):
    form, length = ACCEPTED[name], len(scene.samples)
    path, options = form.write(tmp_path, scene)
    recording = open_recording(path, **options)
    expected = scene.samples.real if form.is_real else scene.samples.copy()
    expected[list(form.zeroed)] = 0

    assert (recording.path, recording.sample_rate) == (str(path), scene.rate)
    assert (recording.sample_count, recording.is_real) == (form.copies * length, form.is_real)
    assert [(segment.sample_start, segment.sample_count, segment.frequency_hz) for segment in recording.segments] == [
        (copy * length, length, scene.frequency_hz + copy * RETUNE_HZ if form.has_frequency else None)
        for copy in range(form.copies)
    ]
    for segment in recording.segments:
        samples = np.concatenate(list(recording.chunks(segment, 701)))
        assert samples.dtype == np.complex64
        np.testing.assert_allclose(samples / form.gain, expected, rtol=0, atol=0.71 * form.step + 2e-7)
    np.testing.assert_array_equal(recording.read(95, 10), samples[95:105])
    assert [form.warning in warning for warning in recording.warnings()] == ([True] if form.warning else [])


@pytest.mark.parametrize(
    ("true", "stated"), [("cu8", "ci8"), ("ci8", "cu8"), ("ci16_le", "ci16_be"), ("cf32_le", "ci16_le")]
)
def test_integers_of_the_wrong_type_get_a_warning_with_the_true_one(tmp_path, scene, true, stated):
    path, _ = pair(tmp_path, scene, datatype=stated, data=encode(np.tile(scene.samples, 2) / 8, true))
    (warning,) = open_recording(path).warnings()
    assert warning.endswith(f"give --format {true}")


def test_a_rate_that_was_meant_in_megahertz_gets_a_warning(tmp_path, scene):
    path, _ = pair(tmp_path, scene, fields={"core:sample_rate": 30.72})
    assert open_recording(path).warnings()[0].endswith("--rate 30.72e6")


@pytest.mark.parametrize("name", REFUSED)
def test_form_is_refused_with_its_cause(name, tmp_path, scene):
    path, options = REFUSED[name].write(tmp_path, scene)
    with pytest.raises(RfseiError) as raised:
        open_recording(path, **options)
    message = str(raised.value)
    assert message.startswith(f"{path}: ")
    assert "\n" not in message
    for words in REFUSED[name].words:
        assert words in message.removeprefix(str(path))


@pytest.mark.parametrize("datatype", ["cf32_le", "ci16_le", "ci8", "cu8"])
def test_scale_matches_the_sigmf_package(datatype, tmp_path, scene):
    path, _ = pair(tmp_path, scene, datatype=datatype)
    np.testing.assert_array_equal(open_recording(path).read(0, 3000), sigmf.fromfile(path).read_samples())


def test_real_captures_match_the_sigmf_package(captures):
    for name, truth in captures.truth.items():
        recording = open_recording(captures.path(name))
        assert recording.sample_rate == truth["sample_rate"]
        np.testing.assert_array_equal(recording.read(0, recording.sample_count), captures.samples(name))


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ({}, None),
        ({"core:datetime": "2024-03-01T12:00:00.0005Z", "core:frequency": "2.402e9"}, None),
        ({"core:datetime": "2024-03-01T13:00:00.000500123+01:00"}, None),
        ({"core:global_index": 1000}, None),
        ({"core:global_index": 1001}, (2.402e9, None)),
        ({"core:datetime": "2024-03-01T12:00:00.00051Z"}, (2.402e9, NOON + timedelta(microseconds=510))),
        ({"core:datetime": DATE}, (2.402e9, NOON)),
        ({"core:frequency": 9e8}, (9e8, None)),
    ],
)
def test_a_segment_ends_only_at_a_retune_or_a_gap(second, expected, tmp_path, scene):
    def edit(document):
        return document | {"captures": [{"core:sample_start": 1000, **second}, *document["captures"]]}

    segments = open_recording(pair(tmp_path, scene, capture={"core:datetime": DATE}, edit=edit)[0]).segments
    if expected is None:
        assert segments == (Segment(0, 3000, 2.402e9, NOON),)
    else:
        assert segments == (Segment(0, 1000, 2.402e9, NOON), Segment(1000, 2000, *expected))


@pytest.mark.parametrize(("offset", "start", "early_us"), [(0, 200, 100), (5000, 5000, 0), (5000, 0, 0)])
def test_segments_start_at_the_first_sample(offset, start, early_us, tmp_path, scene):
    capture = {"core:sample_start": start, "core:datetime": DATE}
    recording = open_recording(pair(tmp_path, scene, fields={"core:offset": offset}, capture=capture)[0])
    assert recording.segments == (Segment(0, 3000, 2.402e9, NOON - timedelta(microseconds=early_us)),)


def test_a_date_with_no_zone_is_utc_with_a_warning(tmp_path, scene):
    recording = open_recording(pair(tmp_path, scene, capture={"core:datetime": "2024-03-01 12:00:00"})[0])
    assert recording.segments[0].time == NOON
    assert "taken as UTC" in recording.warnings()[0]


def test_an_option_that_looks_like_megahertz_gets_a_warning(tmp_path, scene):
    (warning,) = open_recording(pair(tmp_path, scene)[0], rate=48e3, frequency=433.92).warnings()
    assert "write 433.92e6" in warning


def test_captures_past_the_end_are_dropped(tmp_path, scene):
    late = {"core:sample_start": 4000, "core:frequency": 1e9, "core:header_bytes": 16}
    path, _ = pair(tmp_path, scene, edit=lambda document: document | {"captures": [*document["captures"], late]})
    recording = open_recording(path)
    assert recording.segments == (Segment(0, 3000, 2.402e9),)
    assert "cut short" in recording.warnings()[0]


def test_an_empty_recording_has_one_empty_segment(tmp_path, scene):
    recording = open_recording(pair(tmp_path, scene, data=b"")[0])
    assert recording.segments == (Segment(0, 0, 2.402e9),)
    assert list(recording.chunks(recording.segments[0])) == []
    assert "no samples" in recording.warnings()[0]


def test_reading_stops_at_the_end(tmp_path, scene):
    recording = open_recording(pair(tmp_path, scene)[0])
    np.testing.assert_array_equal(recording.read(2990, 100), scene.samples[2990:])
    assert len(recording.read(5000, 100)) == 0
    with pytest.raises(ValueError, match="negative"):
        recording.read(-1, 10)


def test_each_nan_is_counted_once(tmp_path, scene):
    recording = open_recording(not_finite(tmp_path, scene)[0])
    assert recording.warnings() == []
    for start, count, total in [(41, 9, 1), (41, 1, 1), (0, 3, 1), (3, 1, 2), (2, 38, 2), (0, 99, 3), (40, 2, 3)]:
        recording.read(start, count)
        assert f": {total} NaN" in recording.warnings()[0]


def test_doubles_of_whole_counts_are_told_from_a_dead_channel(tmp_path, scene):
    path, _ = oracle(tmp_path, scene)
    path.with_suffix(".sigmf-data").write_bytes(encode(1j * scene.samples.imag, "cf32_le"))
    assert open_recording(path).sample_count == 3000
    path.with_suffix(".sigmf-data").write_bytes(encode(np.round(scene.samples * 2000), "cf64_le"))
    with pytest.raises(RfseiError, match="--format cf64_le"):
        open_recording(path)


def test_data_that_shrinks_is_reported(tmp_path, scene):
    path, _ = pair(tmp_path, scene)
    recording = open_recording(path)
    os.truncate(path.with_suffix(".sigmf-data"), 80)
    with pytest.raises(RfseiError, match="ends sooner"):
        recording.read(0, 100)


def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.cu8")
    with pytest.raises(RfseiError, match="pipe or a device"):
        open_recording(tmp_path / "pipe.cu8", rate=1e6)


def test_huge_metadata_is_refused(tmp_path, scene):
    path, _ = pair(tmp_path, scene)
    os.truncate(path, 10**10)
    with pytest.raises(RfseiError, match="256 MiB"):
        open_recording(path)


def test_a_huge_recording_is_neither_loaded_nor_hashed(tmp_path, scene):
    path, _ = pair(tmp_path, scene, datatype="ci16_le", fields={"core:sha512": "0" * 128})
    os.truncate(path.with_suffix(".sigmf-data"), 10**10)  # sparse
    tracemalloc.start()
    recording = open_recording(path)
    read = sum(map(len, recording.chunks(Segment(2_490_000_000, 10_000_000))))
    annotate(recording, [])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (recording.sample_count, read) == (2_500_000_000, 10_000_000)
    assert peak < 8e6


GLOBAL_KEYS = ["datatype", "sample_rate", "num_channels", "offset", "dataset", "trailing_bytes", "extensions"]
CAPTURE_KEYS = ["sample_start", "frequency", "datetime", "header_bytes", "global_index"]
PLACES = [("global", f"core:{key}") for key in GLOBAL_KEYS] + [("captures", f"core:{key}") for key in CAPTURE_KEYS]
PLACES += [(None, key) for key in ("global", "captures", "annotations")]
ODD_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.sampled_from(["\ud800", "x" * 300, 10**400]),
    lambda members: st.lists(members, max_size=2) | st.dictionaries(st.text(max_size=2), members, max_size=2),
    max_leaves=3,
)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(place=st.sampled_from(PLACES), value=ODD_VALUES)
def test_any_value_is_read_or_refused(place, value, tmp_path, scene, records):
    path, _ = pair(tmp_path, scene, capture={"core:datetime": DATE})
    document = json.loads(path.read_text())
    {None: document, "global": document["global"], "captures": document["captures"][0]}[place[0]][place[1]] = value
    path.write_text(json.dumps(document))
    with contextlib.suppress(RfseiError):
        recording = open_recording(path)
        read = sum(len(chunk) for segment in recording.segments for chunk in recording.chunks(segment))
        assert read == recording.sample_count
        annotate(recording, records)
        assert read_records(recording) == records[::-1]
