"""Recordings of several antennas: their forms, geometry, calibration and annotations."""

import json
from pathlib import Path

import numpy as np
import pytest
import sigmf
from array_scenes import LINE, RATE, cell, hiss, received, wave

from gnuradio.rfsei.calibrating import calibrate
from gnuradio.rfsei.classify.hybrid import Analyser
from gnuradio.rfsei.cli.array_options import open_for_scan
from gnuradio.rfsei.errors import RfseiError
from gnuradio.rfsei.recordings import annotate, open_array, read_records
from gnuradio.rfsei.scan import Scan
from gnuradio.rfsei.sensing.array.calibration import Calibration
from gnuradio.rfsei.sensing.array.geometry import Geometry

FREQUENCY_HZ = 299_792_458  # a wavelength of one metre
CIRCLE = [[0.4 * np.cos(turn), 0.4 * np.sin(turn), 0] for turn in np.arange(5) * 2 * np.pi / 5]
FROM_MINUS_Y = np.exp(-2j * np.pi * np.array(CIRCLE)[:, 1])
STORED = Path(__file__).parents[1] / "formats/calibration-v1.json"


def write(path, samples, capture=None, **fields):
    samples.astype("<c8").tofile(path.with_suffix(".sigmf-data"))
    header = {"core:datatype": "cf32_le", "core:sample_rate": RATE, "core:version": "1.2.0", **fields}
    header["core:num_channels"] = samples[0].size
    captures = [{"core:sample_start": 0, "core:frequency": FREQUENCY_HZ, **(capture or {})}]
    path.with_suffix(".sigmf-meta").write_text(json.dumps({"global": header, "captures": captures, "annotations": []}))
    return path.with_suffix(".sigmf-meta")


def geometry(points):
    return {"spatial:element_geometry": [{"point": point} for point in points]}


def collection(folder, names, **fields):
    path = folder / "all.sigmf-collection"
    path.write_text(json.dumps({"collection": {"core:streams": [{"name": name} for name in names], **fields}}))
    return path


def scan(path):
    recording = open_for_scan(path, None, None, None)
    return recording, list(Scan(recording, Analyser("expert")).records())


def test_a_circle_is_read_from_the_metadata_and_its_bearing_written_back(rng, tmp_path):
    recording, records = scan(write(tmp_path / "a", received(rng, (cell(rng)[0], 20, FROM_MINUS_Y)), geometry(CIRCLE)))
    assert [(record.label, round(record.azimuth_deg)) for record in records] == [("lte_dl", 90)]
    written = sigmf.fromfile(annotate(recording, records))
    written.validate()
    assert written.get_annotations()[0]["spatial:signal_bearing"] == {"azimuth": records[0].azimuth_deg}
    assert written.get_global_field("spatial:num_elements") == 5
    assert read_records(recording) == records


@pytest.mark.parametrize("is_shared", [True, False])
def test_a_collection_goes_by_its_channel_numbers_and_phase_offsets(rng, tmp_path, is_shared):
    samples = received(rng, (cell(rng)[0], 20, FROM_MINUS_Y))
    for index, point in enumerate(CIRCLE):
        capture = {"spatial:phase_offset": 50 * index**2} | ({} if is_shared else geometry([point]))
        turned = samples[: len(samples) - index, index] * np.exp(1j * np.radians(50 * index**2))
        write(tmp_path / str(index), turned, capture, **{"spatial:channel_index": index})
    recording, records = scan(collection(tmp_path, "30142", **(geometry(CIRCLE) if is_shared else {})))
    assert [(record.label, round(record.azimuth_deg)) for record in records] == [("lte_dl", 90)]
    assert "differ in length" in recording.warnings()[0]


@pytest.mark.parametrize(
    ("capture", "array", "message"),
    [
        ({}, None, "--array 0,0.5,1,1.5"),
        ({}, "0,0.5,1", "3 positions, but the samples have 4"),
        ({}, "0,500,1000,1500", "wavelengths across"),
        (geometry(CIRCLE), None, "5 positions, but the samples have 4"),
        (geometry([[0, 0]] * 4), None, "where it needs"),
        (geometry([[0, millimetres, 0] for millimetres in (0, 500, 1000, 1500)]), None, "wavelengths across"),
    ],
)
def test_a_geometry_that_does_not_fit_is_refused(tmp_path, capture, array, message):
    with pytest.raises(RfseiError, match=f"a.sigmf-meta: .*{message}"):
        open_for_scan(write(tmp_path / "a", np.ones((10, 4)), capture), array, None, None)


def test_a_part_of_a_larger_array_has_its_own_elements_positions(tmp_path):
    def placed(name, samples, index):
        fields = {"spatial:num_elements": 5, "spatial:channel_index": index}
        return write(tmp_path / name, samples, geometry(CIRCLE), **fields)

    points = [tuple(point[:2]) for point in CIRCLE]
    assert open_array(placed("a", np.ones((10, 3)), 2)).antennas.geometry.points == tuple(points[2:])
    for index in (4, 0, 2):
        placed(str(index), np.ones(10), index)
    assert open_array(collection(tmp_path, "402")).antennas.geometry.points == tuple(points[::2])
    with pytest.raises(RfseiError, match=r"elements \[3, 4, 5\], of 5"):
        open_array(placed("a", np.ones((10, 3)), 3))


def test_members_at_different_rates_are_refused(tmp_path):
    write(tmp_path / "a", np.ones(10))
    write(tmp_path / "b", np.ones(10), **{"core:sample_rate": 1e6})
    with pytest.raises(RfseiError, match="differ in rate"):
        open_array(collection(tmp_path, "ab"))


@pytest.mark.parametrize("azimuth", [None, 25])
@pytest.mark.parametrize("reference", ["tone", "noise"])
def test_calibration_recovers_the_gains_and_phases(rng, tmp_path, azimuth, reference):
    sent = np.exp(0.3j * np.arange(50_000)) if reference == "tone" else hiss(rng, 2 * RATE, 50_000)
    samples = received(rng, (sent, 15, wave(azimuth or 0))) * Calibration.load(STORED).gains * [1, 1, 1j, 1]
    measured = calibrate(open_array(write(tmp_path / "a", samples), geometry=Geometry.line(LINE)), azimuth)
    assert measured.gains == pytest.approx(np.array([1, 2j, -1j, -0.5j]), abs=0.01)
    assert Calibration.load(measured.save(tmp_path / "calibration.json")) == measured


def test_a_reference_with_a_copied_channel_is_refused(rng, tmp_path):
    samples = received(rng, (hiss(rng, 1e6, 5000), 20, wave(0)))[:, [0, 1, 2, 1]]
    with pytest.raises(RfseiError, match="channel 3 is a copy of channel 1"):
        calibrate(open_array(write(tmp_path / "a", samples)))


def test_a_reference_off_centre_is_taken_at_its_own_frequency(rng, tmp_path):
    tone = np.exp(2j * np.pi * 1e6 / RATE * np.arange(50_000))
    samples = received(rng, (tone, 15, wave(40, np.array(LINE) * 51 / 50)))
    recording = open_array(write(tmp_path / "a", samples), geometry=Geometry.line(LINE), frequency=50e6)
    assert calibrate(recording, 40).phases_deg == pytest.approx([0] * 4, abs=0.5)


@pytest.mark.parametrize(
    ("fault", "message"), [("weak", "strong enough"), ("two", "several directions"), ("dead", "channel 2 is dead")]
)
def test_a_poor_reference_is_refused(rng, tmp_path, fault, message):
    first = (hiss(rng, 1e6), -30 if fault == "weak" else 20, wave(0))
    samples = received(rng, first, (hiss(rng, 2e5), 20 if fault == "two" else -99, wave(40)))
    with pytest.raises(RfseiError, match=message):
        calibrate(open_array(write(tmp_path / "a", samples * [1, 1, fault != "dead", 1])))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 2}, "Update gr-rfsei"), ({"gains_db": [0, "x"]}, "one number"), ({"format": 1}, "is not an")],
)
def test_a_bad_calibration_file_is_refused(tmp_path, change, message):
    (tmp_path / "a.json").write_text(json.dumps(json.loads(STORED.read_text()) | change))
    with pytest.raises(RfseiError, match=message):
        Calibration.load(tmp_path / "a.json")


@pytest.mark.parametrize(("level", "expected"), [(1e-5, ["the level is only -100 dBFS"]), (1e-4, [])])
def test_a_level_near_zero_gets_a_warning(rng, tmp_path, level, expected):
    faint = Scan(open_array(write(tmp_path / "a", level * received(rng, (np.zeros(9000), 0, wave(0))))))
    assert list(faint.records()) == []
    assert [warning.split(": ")[1].split(".")[0] for warning in faint.warnings()] == expected
