import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from flowgraphs import ROOT

from gnuradio.rfsei import RfseiError, Scan, open_recording
from gnuradio.rfsei.classify.cnn import SHIPPED_MODEL
from gnuradio.rfsei.dsp.resample import resample, shift
from gnuradio.rfsei.emitters import gauges
from gnuradio.rfsei.emitters.aggregation import multinomial, summed, vote_table
from gnuradio.rfsei.emitters.balancing import balanced, fit_handicaps
from gnuradio.rfsei.emitters.dataset import Dataset
from gnuradio.rfsei.emitters.demo import FLEET, demo_emitter_model, demo_fleet_recording
from gnuradio.rfsei.emitters.experts import MOST_TRAITS
from gnuradio.rfsei.emitters.exporting import export
from gnuradio.rfsei.emitters.identifying import EmitterIdentifier
from gnuradio.rfsei.emitters.marks import detected
from gnuradio.rfsei.emitters.model import EmitterModel
from gnuradio.rfsei.emitters.networks import Ensemble, build
from gnuradio.rfsei.emitters.noise import add_noise
from gnuradio.rfsei.emitters.recipe import MEMBERS, Recipe
from gnuradio.rfsei.emitters.training import _checked_export, train
from gnuradio.rfsei.emitters.views import UNREAD
from gnuradio.rfsei.emitters.weighing import weigh
from gnuradio.rfsei.recordings import write_recording
from gnuradio.rfsei.simulate.channel import noise

SMALL_NETWORK = """
from torch import nn
def small(classes, length):
    layers = nn.Conv1d(2, 16, 9, 4), nn.ReLU(), nn.Dropout(0.1), nn.AdaptiveAvgPool1d(1), nn.Flatten()
    return nn.Sequential(*layers, nn.Linear(16, classes))
"""


def labels_of(path):
    return [mark["core:label"] for mark in json.loads(Path(path).read_text())["annotations"]]


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    return replace(FLEET, bursts=3, takes=1, frames=15, seed=8, day=2).write(tmp_path_factory.mktemp("later"))[0]


def test_from_recordings_to_names_by_identify_scan_and_enrolment(rfsei, fleet, later, tmp_path):
    model, truths = tmp_path / "m.onnx", labels_of(later)
    report = rfsei("train", "emitters", fleet, "--out", model, "--ignore", "radio_03").out
    assert "3 emitters" in report
    assert "by power alone" in report
    assert "another recording" in report
    assert [path.name for path in tmp_path.iterdir()] == ["m.onnx"]

    def check(command, option, path, expected):
        records = sorted(rfsei(command, later, option, path, "--json").records, key=lambda found: found["sample_start"])
        names = [record["emitter"] for record in records if record["bandwidth_hz"] > 5e3]  # not the lines of MSK
        assert len(names) == len(expected)
        assert all(name in (truth, "unknown") for name, truth in zip(names, expected, strict=True))
        assert sum(np.array(names) == expected) >= len(expected) - 2

    known = [name.replace("radio_03", "unknown") for name in truths]
    check("identify", "--model", model, known)
    check("scan", "--emitters", model, known)
    few = [fleet / f"day0_take{take}_rx0.sigmf-meta" for take in range(3)]
    assert rfsei("enroll", *few, "--model", model, "--out", tmp_path / "more.onnx", "--only", "radio_03").status == 0
    check("identify", "--model", tmp_path / "more.onnx", truths)
    assert "--replace" in rfsei("enroll", *few, "--model", model, "--out", tmp_path / "again.onnx").err


def widened(path, folder, rng):
    """Four times the rate, tuned 200 kHz higher, and 40 dB stronger."""
    samples = open_recording(path).read(0, 4 * (FLEET.gap + 4096) + 9000)
    wide = shift(resample(samples - samples[:20_000].mean(), 250e3, 1e6), -200e3, 1e6)  # less the receiver's DC
    return open_recording(write_recording(folder / "wide", 100 * (wide + noise(rng, len(wide), 1e-5)), 1e6, 416.6e6))


def burst_names(records):
    """Spectral lines beside a burst are left out."""
    return [
        found.emitter for found in sorted(records, key=lambda found: found.sample_start) if found.bandwidth_hz > 1e4
    ]


@pytest.mark.parametrize("modulation", ["msk", "2fsk", "gfsk"])
def test_another_rate_and_tuning_keep_the_carrier_offset(tmp_path, rng, modulation):
    (path,) = replace(FLEET, bursts=2, takes=1, modulations=(modulation,), day=3).write(tmp_path)
    recording, identifier = widened(path, tmp_path, rng), EmitterIdentifier(demo_emitter_model(), closed_set=True)
    truths = labels_of(path)[:4]
    assert burst_names(Scan(recording, identify=identifier).records()) == truths
    assert burst_names(identifier.records(recording)) == truths


def test_a_scan_names_keyed_bursts_as_their_annotations_do(tmp_path):
    keyed = replace(FLEET, bursts=20, gap=600, modulations=("ook",))
    export(keyed.write(tmp_path / "fleet"), tmp_path / "frames")
    identifier = EmitterIdentifier(train(Dataset.open(tmp_path / "frames"), Recipe()).model)
    (path,) = replace(keyed, bursts=3, takes=1, gap=FLEET.gap, day=1).write(tmp_path)
    scanned = burst_names(Scan(open_recording(path), identify=identifier).records())
    assert sum(np.array(scanned) == labels_of(path)) >= 10
    assert sum(np.array(scanned) == [record.emitter for record in identifier.records(open_recording(path))]) >= 11


def test_a_bursts_spectral_lines_are_no_bursts_of_their_own():
    assert len(detected(open_recording(demo_fleet_recording()))) == len(labels_of(demo_fleet_recording()))


def test_noise_silence_and_other_signals_are_unknown(rng):
    model = EmitterModel.load(demo_emitter_model())
    for samples in (noise(rng, 4096), np.zeros(4096, np.complex64), np.ones(4096, np.complex64)):
        assert model.identify(samples)[0] == "unknown"
    assert model.identify(noise(rng, 8)) is None


def test_a_wide_training_range_does_not_teach_the_gauges_on_noise(data, rng, monkeypatch):
    model = train(data, Recipe(frames_per_emitter=200, snr_db=(-10, 40))).model
    frames = np.concatenate([data.frames(burst)[:4] for burst in range(len(data))])
    faint, clean = (add_noise(frames, snr_db, rng) for snr_db in (-10, 40))
    read = [model.embed(each, False).variances[:, 0] for each in (faint, clean)]
    monkeypatch.setattr(gauges, "readings", lambda bursts, _: np.full((len(bursts), sum(gauges.GROUPS)), UNREAD, "f"))
    unread = [model.embed(each, False).variances[:, 0] for each in (faint, clean)]
    assert np.mean(read[0] < unread[0]) < 0.02
    assert np.mean(read[1] < unread[1]) > 0.1


def test_a_seed_gives_one_model(data):
    recipe, two = Recipe(frames_per_emitter=30, snr_db=(0, 9)), data.where(emitter=["radio_00", "radio_01"])
    assert train(two, recipe).onnx == train(two, recipe).onnx


def test_a_users_network_resumes_to_the_same_model(data, tmp_path):
    (tmp_path / "own.py").write_text(SMALL_NETWORK)
    recipe, shares = Recipe(arch=f"{tmp_path}/own.py:small", steps=130), []

    def kill(share):
        if share > 0.9:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(data, recipe, checkpoints=tmp_path / "kept", on_progress=kill)
    resumed = train(data, recipe, checkpoints=tmp_path / "kept", on_progress=shares.append)
    assert len(shares) == 30
    assert resumed.onnx == train(data, recipe).onnx
    assert resumed.model.rules == ("sum", "multinomial")


def test_a_network_that_cannot_learn_stops_early(data, tmp_path):
    stuck = "class Stuck(nn.Linear):\n    def forward(self, x): return 0 * super().forward(x[:, 0, :1])\n"
    (tmp_path / "own.py").write_text(f"from torch import nn\n{stuck}def stuck(classes, _): return Stuck(1, classes)")
    shares = []
    train(data, Recipe(arch=f"{tmp_path}/own.py:stuck", steps=10_000), on_progress=shares.append)
    assert len(shares) == 600


def test_the_papers_networks_survive_export():
    members = [build(arch, 4, 24) for arch in MEMBERS]
    assert members[0][0][2][0].weight.shape == (80, 256, 2, 7)
    frames, network = torch.randn(3, 2, 24), Ensemble(members).eval()
    _, session = _checked_export(network, {"frames": frames.numpy()}, ["logits"])
    mean = torch.stack([member(frames).log_softmax(1) for member in members]).mean(0)
    np.testing.assert_allclose(session.run(None, {"frames": frames.numpy()})[0], mean, atol=1e-4)


def test_the_rules_by_hand():
    """Class 0's frames mostly vote for 1, so a majority for 1 is evidence for 0."""
    votes = vote_table(np.repeat([0, 1], 8), np.array([0] + [1] * 7 + [0] * 4 + [1] * 4), 2)
    np.testing.assert_allclose(np.exp(votes), [[0.2, 0.8], [0.5, 0.5]], rtol=1e-6)
    frames = np.log([[0.4, 0.6], [0.1, 0.9]])
    np.testing.assert_allclose(np.exp(multinomial(frames, votes)), np.array([0.64, 0.25]) / 0.89, rtol=1e-5)
    np.testing.assert_allclose(np.exp(summed(frames, 0)), np.array([0.04, 0.54]) / 0.58)
    np.testing.assert_allclose(np.exp(summed(frames[[0, 0, 0]], 1)), [0.4, 0.6])


def test_handicaps_even_out_faint_decisions_and_leave_clear_ones(rng):
    scores = rng.normal(0, 0.1, (8000, 8)) + 0.15 * (np.arange(8) == 3)
    handicaps = fit_handicaps(scores[:4000], rng.integers(8, size=4000))
    assert np.mean(scores[4000:].argmax(1) == 3) > 0.4
    assert np.bincount(balanced(scores[4000:], handicaps).argmax(1)).max() < 0.17 * 4000
    np.testing.assert_array_equal(balanced(1000 * scores[:9], handicaps), 1000 * scores[:9])


def test_a_stranger_is_not_judged_by_a_witness_that_only_does_no_harm_in_naming(rng):
    traits, labels = rng.standard_normal((2, 24)), np.arange(960) % 24
    errors = traits[:, labels, None] + 0.1 * rng.standard_normal((2, 960, 1)) - traits[:, None]
    evidence = np.zeros((960, 24, MOST_TRAITS + 1), np.float32)
    evidence[..., :2] = np.moveaxis(-0.5 * (errors / 0.1) ** 2, 0, 2).clip(min=-30)
    evidence[..., 2] = 5 * rng.standard_normal((960, 1))  # alike for every radio, so it never changes the name
    weighing, _ = weigh(evidence, labels, np.zeros(960, int), 3, False)
    assert weighing.weights[2] == pytest.approx(0.5, abs=0.1)
    assert weighing.fit_weights[2] < 0.1
    fits = (evidence[..., [0, 1, 2, -1]] @ weighing.fit_weights)[np.arange(960), labels]
    assert np.mean(fits >= weighing.threshold) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize("version", [1, 2])
def test_the_stored_formats_still_name_their_radios(tmp_path, version):
    (path,) = replace(FLEET, bursts=3, takes=1, gap=20_000, modulations=("msk", "4fsk"), day=1).write(tmp_path)
    identifier = EmitterIdentifier(ROOT / f"tests/formats/emitters-v{version}.onnx", closed_set=True)
    assert [record.emitter for record in identifier.records(open_recording(path))] == labels_of(path)


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [("format_version", 3, "version is 3"), ("known_answer", [0.0], "known-answer"), ("classes", ["a"], "classes")],
)
def test_a_changed_model_is_refused(tmp_path, field, value, message):
    graph = onnx.load(demo_emitter_model())
    next(entry for entry in graph.metadata_props if entry.key == f"rfsei.{field}").value = json.dumps(value)
    onnx.save(graph, tmp_path / "m.onnx")
    with pytest.raises(RfseiError, match=message):
        EmitterModel.load(tmp_path / "m.onnx")


def test_bad_requests_get_one_message(rfsei, fleet, later, tmp_path):
    out = ("--out", tmp_path / "m.onnx")
    assert "kind 'standards'" in rfsei("identify", later, "--model", SHIPPED_MODEL).err
    assert "Too few bursts" in rfsei("train", "emitters", fleet / "day0_take0_rx0.sigmf-meta", *out).err
    assert "FILE.py:FACTORY" in rfsei("train", "emitters", fleet, "--arch", "resnet", *out).err
    assert not list(tmp_path.iterdir())
