import json
import shutil
import tracemalloc
from collections import Counter

import h5py
import numpy as np
import pytest
import sigmf
from flowgraphs import ROOT

from gnuradio.rfsei import RfseiError
from gnuradio.rfsei.emitters.dataset import Dataset
from gnuradio.rfsei.emitters.exporting import Reading, export
from gnuradio.rfsei.emitters.parts import Part
from gnuradio.rfsei.emitters.writing import Layout
from gnuradio.rfsei.recordings import write_recording
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.simulate.fleet import Fleet


def first_burst(fleet):
    recording = sigmf.fromfile(fleet / "day0_take0_rx0.sigmf-meta")
    mark = recording.get_annotations()[0]
    return recording.read_samples(mark["core:sample_start"], mark["core:sample_count"]), mark["core:label"]


def test_plain_numpy_reads_the_frames(fleet, data):
    samples, name = first_burst(fleet)
    frames, bursts = (np.load(data.export.path / file, "r") for file in ("frames.npy", "bursts.npy"))
    columns = json.loads((data.export.path / "export.json").read_text())["columns"]
    assert frames.shape == (80 * 15, 128)
    np.testing.assert_array_equal(frames[:15].ravel(), samples)
    assert (columns["emitter"][bursts["emitter"][0]], columns["receiver"]) == (name, ["rx0"])
    assert bursts["snr_db"][0] == pytest.approx(10 * np.log10(np.mean(abs(samples) ** 2)) + 60, abs=2.5)


def test_whole_recordings_are_held_out(data):
    recordings = [set(data.where(split=split).column("recording")) for split in ("train", "validation", "test")]
    assert list(map(len, recordings)) == [8, 1, 1]
    assert len(set.union(*recordings)) == 10
    assert data.export.held_out_by == "recording"


def test_one_recording_is_split_by_burst_and_says_so(rfsei, tmp_path):
    (path,) = Fleet(radios=2, receivers=1, bursts=30, takes=1, frames=2, gap=0).write(tmp_path)
    outcome = rfsei("export", path, path.with_suffix(".sigmf-data"), "--out", tmp_path / "out")
    assert "same recording" in outcome.out
    data = Dataset.open(tmp_path / "out")
    assert Counter(data.where(emitter="radio_01").column("split")) == {"train": 24, "validation": 3, "test": 3}


def test_any_column_can_be_held_out(rfsei, tmp_path):
    Fleet(radios=2, receivers=3, bursts=10, takes=1, frames=1, gap=0).write(tmp_path / "in")
    rfsei("export", tmp_path / "in", "--out", tmp_path / "out", "--split-by", "receiver", "--hold-out", "rx0")
    data = Dataset.open(tmp_path / "out")
    assert set(data.where(receiver="rx0").column("split")) == {"test"}
    assert set(data.where(receiver=["rx1", "rx2"]).column("split")) == {"train", "validation"}
    assert (
        "all the bursts have the same"
        in rfsei("export", tmp_path / "in", "--out", tmp_path / "b", "--split-by", "dya").err
    )


@pytest.mark.parametrize(
    ("part", "kept"), [("transient", np.s_[:128]), ("preamble", np.s_[128:512]), ("bulk", np.s_[512:])]
)
def test_parts_at_any_frame_length(fleet, data, tmp_path, part, kept):
    export([fleet / "day0_take0_rx0.sigmf-meta"], tmp_path, layout=Layout(frame_length=50, part=Part(part)))
    expected, own = first_burst(fleet)[0][kept], Dataset.open(tmp_path)
    np.testing.assert_array_equal(own.samples(0), expected)
    np.testing.assert_array_equal(data.part(part).samples(0), expected)
    assert own.frames(0).shape == (len(expected) // 50, 50)


@pytest.mark.parametrize("part", ["transient", "preamble", "bulk"])
def test_an_export_of_an_export_keeps_its_part(data, tmp_path, part):
    export([data.export.path], tmp_path / "part", layout=Layout(part=Part(part)))
    export([tmp_path / "part"], tmp_path / "again", layout=Layout(split_by="burst"))
    again = Dataset.open(tmp_path / "again")
    assert again.span == Part(part).span
    np.testing.assert_array_equal(again.samples(3), data.part(part).samples(3))
    with pytest.raises(RfseiError, match="another part"):
        export([data.export.path, tmp_path / "part"], tmp_path / "mixed")


def test_joined_exports_share_one_nominal_frequency(tmp_path):
    """Or the receiver's tuning would pass for the radio's crystal."""
    for name, tuned_hz in (("a", 433.90e6), ("b", 433.91e6)):
        np.save(tmp_path / name, np.tile(np.exp(2j * np.pi * (433.92e6 - tuned_hz) / 250e3 * np.arange(512)), (3, 1)))
        export([tmp_path / f"{name}.npy"], tmp_path / name, Reading(rate=250e3, frequency=tuned_hz, emitter=name))
    export([tmp_path / "a", tmp_path / "b"], tmp_path / "both")
    steps = [np.angle(np.vdot(burst[:-1], burst[1:])) for burst in Dataset.open(tmp_path / "both")]
    assert np.array(steps) * 250e3 / (2 * np.pi) == pytest.approx([20e3] * 6, abs=20)


def test_bursts_of_any_length_keep_their_own_samples_names_and_snrs(tmp_path, rng):
    lengths = [700, 20, 50, 9000, 128, 1000, *rng.integers(600, 3000, 120)]  # more than one batch
    snrs_db, marks, pieces = rng.uniform(10, 30, len(lengths)), [], []
    for number, (length, snr_db) in enumerate(zip(lengths, snrs_db, strict=True)):
        start, tone = sum(map(len, pieces)), 10 ** (snr_db / 20) * np.exp(0.3j * np.arange(length))
        marks.append({"core:sample_start": start, "core:sample_count": int(length), "core:label": f"r{number % 7}"})
        pieces += [(number != 5) * (tone + noise(rng, length)), noise(rng, 600)]
    samples = np.concatenate(pieces).astype(np.complex64)
    samples.tofile(tmp_path / "a.sigmf-data")
    stated = {"core:datatype": "cf32_le", "core:sample_rate": 1e6, "core:version": "1.0.0"}
    (tmp_path / "a.sigmf-meta").write_text(json.dumps({"global": stated, "captures": [], "annotations": marks}))
    summary = export([tmp_path / "a.sigmf-meta"], tmp_path / "out")
    data, kept = Dataset.open(tmp_path / "out"), np.delete(np.arange(len(lengths)), [1, 5])
    assert [warning[:26] for warning in summary.warnings] == [
        "1 unused burst(s) are too ",
        "1 unused burst(s) hold onl",
    ]
    assert list(data.column("emitter")) == [f"r{number % 7}" for number in kept]
    for burst, number in zip(data, kept, strict=True):
        np.testing.assert_array_equal(burst, pieces[2 * number].astype(np.complex64))
    np.testing.assert_allclose(data.column("snr_db")[4:], snrs_db[kept][4:], atol=3)


def test_a_null_is_no_name(tmp_path):
    (path,) = Fleet(radios=2, receivers=1, bursts=2, takes=1, frames=1, gap=0).write(tmp_path)
    document = json.loads(path.read_text())
    for mark, name in zip(document["annotations"], ("a", None, "b", None), strict=True):
        mark["lab:unit"] = name
    path.write_text(json.dumps(document))
    export([path], tmp_path / "out", Reading(columns={"emitter": "lab:unit"}))
    assert list(Dataset.open(tmp_path / "out").column("emitter")) == ["a", "b"]


@pytest.mark.parametrize(
    "change", [{"span": []}, {"span": ["0", "9"]}, {"frame_length": 16.5}, {"emitter": ["a", "a"]}]
)
def test_a_damaged_description_gets_a_message(tmp_path, change):
    description = shutil.copytree(ROOT / "tests/formats/export-v1", tmp_path / "copy") / "export.json"
    fields = json.loads(description.read_text())
    (fields["columns"] if "emitter" in change else fields).update(change)
    description.write_text(json.dumps(fields))
    with pytest.raises(RfseiError, match="damaged export"):
        Dataset.open(description.parent)


def test_a_limit_takes_even_stretches(tmp_path):
    export(Fleet(radios=2, receivers=1, bursts=56, takes=1, frames=33, gap=0).write(tmp_path), tmp_path / "out")
    counts = Dataset.open(tmp_path / "out").limited(1562).where(emitter="radio_00").frame_counts
    assert (len(counts), counts.sum(), counts.min(), counts.max()) == (50, 1562, 31, 32)


@pytest.mark.parametrize("form", ["wisig.npz", "radioml.h5", "planes.npy"])
def test_arrays_as_the_public_sets_hold_them(rfsei, tmp_path, rng, form):
    bursts, labels = noise(rng, 20 * 256).reshape(20, 256), np.arange(20) % 2
    pairs, path, key = np.stack((bursts.real, bursts.imag), 2), tmp_path / form, "Y"
    if form.endswith("npz"):
        np.savez_compressed(path, X=pairs.astype(float), Y=labels.astype(str))
    elif form.endswith("h5"):
        with h5py.File(path, "w") as file:
            file["X"], file["Y"] = pairs, np.eye(2)[labels]
    else:
        np.save(path, pairs.transpose(0, 2, 1).copy())
        np.save(key := tmp_path / "labels.npy", labels.astype(float))
    assert rfsei("export", path, "--rate", "25M", "--column", f"emitter={key}", "--out", tmp_path / "out").status == 0
    data = Dataset.open(tmp_path / "out")
    np.testing.assert_array_equal(list(data), bursts)
    assert list(data.column("emitter")) == list(map(str, labels))


def test_pickles_are_never_loaded(rfsei, tmp_path):
    np.savez(tmp_path / "a.npz", X=np.ones((2, 64), complex), Y=np.array(["a", None]))
    outcome = rfsei("export", tmp_path / "a.npz", "--rate", "1M", "--column", "emitter=Y", "--out", tmp_path / "out")
    assert "pickled" in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["a.npz"]


def test_labels_from_file_names(rfsei, tmp_path, rng):
    for name in ("WiFi_air_X310_3123D7B_2ft_run1", "WiFi_air_X310_3123D7B_2ft_run2", "WiFi_air_X310_3124E4A_2ft_run1"):
        write_recording(tmp_path / name, noise(rng, 5120), 5e6)
    rfsei("export", tmp_path, "--names", "WiFi_air_X310_{emitter}_*_run{run}", "--chop", 4, "--out", tmp_path / "out")
    data = Dataset.open(tmp_path / "out")
    assert Counter(data.column("emitter")) == {"3123D7B": 20, "3124E4A": 10}
    assert set(data.where(emitter="3123D7B", split="test").column("run")) == {"2"}
    assert data.export.held_out_by is None


def test_memory_does_not_grow_with_the_bursts(tmp_path):
    peaks = []
    for count in (20_000, 80_000):
        np.savez(tmp_path / "a.npz", X=np.ones((count, 32), np.complex64), Y=np.arange(count) % 7)
        tracemalloc.start()
        reading = Reading(rate=1e6, columns={"emitter": "Y"})
        export([tmp_path / "a.npz"], tmp_path / "out", reading, Layout(frame_length=32), overwrite=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


def test_nothing_is_overwritten_unasked(rfsei, fleet, data, tmp_path):
    assert "--force" in rfsei("export", fleet, "--out", data.export.path).err
    (tmp_path / "notes.txt").write_text("mine")
    assert "not an export" in rfsei("export", fleet, "--out", tmp_path, "--force").err
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("version", [1, 2])
def test_the_stored_formats_open_and_a_newer_one_is_refused(tmp_path, version):
    data = Dataset.open(ROOT / f"tests/formats/export-v{version}")
    assert data.export.channel.keeps_skirts == (version == 2)
    assert (data.emitters, data.frame_length, len(data)) == (("a", "b"), 16, 6)
    np.testing.assert_array_equal(data.samples(1), np.arange(20, 40) + 1j)
    description = shutil.copytree(data.export.path, tmp_path / "copy") / "export.json"
    description.write_text(description.read_text().replace(f'"format_version": {version}', '"format_version": 3'))
    with pytest.raises(RfseiError, match="format 3"):
        Dataset.open(description.parent)
