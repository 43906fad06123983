import numpy as np
import pandas as pd
import pytest
from scipy import signal

from gnuradio.rfsei.emitters.dataset import Dataset
from gnuradio.rfsei.emitters.exporting import export
from gnuradio.rfsei.emitters.noise import add_noise
from gnuradio.rfsei.emitters.recipe import Recipe
from gnuradio.rfsei.emitters.training import train
from gnuradio.rfsei.simulate.fleet import Fleet
from gnuradio.rfsei.standards.base import Excerpt
from gnuradio.rfsei.studies.predictions import effective_snr_db
from gnuradio.rfsei.studies.standards_trial import with_noise


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    recordings = Fleet(radios=4, receivers=1, bursts=30, frames=8, modulations=("gfsk",)).write(folder)
    export(recordings, folder / "export")
    trained = train(Dataset.open(folder / "export"), Recipe())
    (folder / "model.onnx").write_bytes(trained.onnx)
    return folder, recordings, trained


@pytest.fixture
def evaluate(rfsei, tmp_path):
    def run(*arguments):
        outcome = rfsei("evaluate", *arguments, "--out", tmp_path / "t.csv", "--force")
        assert outcome.status == 0, outcome.err
        return pd.read_csv(tmp_path / "t.csv")

    return run


def test_with_no_noise_the_table_is_what_identify_says(evaluate, fleet):
    folder, _, trained = fleet
    table = evaluate(folder / "export", "--model", folder / "model.onnx", "--snr", "-20,200", "--frames", "2,244")
    assert table.groupby(["frames", "rule"])["count"].sum().to_dict() == {
        (1, "frame"): 2 * 12 * 8,
        **{(frames, rule): 2 * 12 for frames in (2, 8) for rule in trained.model.rules},
    }
    for rule in trained.model.rules:
        rows = table.query("snr_db == 200 and frames == 8 and rule == @rule")
        assert rows.true.tolist() == trained.test.column("emitter").tolist()
        named = [trained.model.identify(burst, closed_set=True, rule=rule)[0] for burst in trained.test]
        assert rows.predicted.tolist() == named
    right = (table.true == table.predicted)[table.rule == "joint"].groupby(table.snr_db).mean()
    assert right[200] > right[-20] + 0.3
    assert (table.predicted != table.second).all()
    assert table.effective_snr_db[table.snr_db == 200].between(10, 60).all()


def test_recordings_are_tested_whole_with_seeded_noise(evaluate, fleet):
    folder, recordings, _ = fleet
    first, again, other = (
        evaluate(recordings[-1], "--model", folder / "model.onnx", "--seed", seed) for seed in (1, 1, 2)
    )
    assert (first.burst.nunique(), sorted(set(first.snr_db))) == (12, [*range(-10, 41, 5)])
    assert first.equals(again)
    assert not first.equals(other)


def test_the_effective_snr_is_what_can_be_measured(rng):
    clean = np.exp(2j * np.pi * rng.random(200_000))
    heard = add_noise(add_noise(clean, 5.0, rng), 3.0, rng)
    measured = -10 * np.log10(np.mean(np.abs(heard - clean) ** 2))
    assert effective_snr_db(np.array(3.0), 5.0) == pytest.approx(measured, abs=0.1)


@pytest.mark.parametrize("width", [0.2, 1.0])
def test_the_cnns_noise_is_set_in_the_signals_own_band(rng, width):
    noisy = with_noise(Excerpt(np.ones(100_000, np.complex64), 1.0, width), 6.0, rng).samples
    frequencies, density = signal.welch(noisy / noisy.mean() - 1, return_onesided=False, detrend=False)
    assert -10 * np.log10(density[abs(frequencies) < width / 2].mean() * width) == pytest.approx(6, abs=0.2)


def test_the_standards_cnn_is_served_too(evaluate, rfsei, tmp_path):
    made = rfsei(
        "simulate", "standards", "--out", tmp_path / "d", "--classes", "ble,wifi,fm", "--count", 3, "--snr", 25
    )
    assert made.status == 0, made.err
    table = evaluate(tmp_path / "d", "--snr", "-30,40")
    assert set(table.true) == {"ble", "wifi", "unknown"}
    right = (table.true == table.predicted)[table.true != "unknown"].groupby(table.snr_db).mean()
    assert right[-30] < 0.2
    assert right[40] > 0.7


def test_mistakes_are_named(rfsei, fleet, tmp_path):
    folder, recordings, _ = fleet
    out = ("--out", tmp_path / "t.csv")
    assert "give their model with --model" in rfsei("evaluate", recordings[0], *out).err
    assert (
        "not a usable emitter or standards model"
        in rfsei("evaluate", folder / "export", "--model", recordings[0], *out).err
    )
    assert "--snr is '0:10:0'" in rfsei("evaluate", folder / "export", "--snr", "0:10:0", *out).err
    assert not any(tmp_path.iterdir())
