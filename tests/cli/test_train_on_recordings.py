import json

import numpy as np
import pytest
from sites import TUNED_HZ, annotate_as, write_site
from typer.testing import CliRunner

from gnuradio.rfsei.classify.cnn import StandardsCnn
from gnuradio.rfsei.cli import application, train_standards

# Markup to Rich, mathematics and a hidden entry to Matplotlib, and longer than SigMF advises.
SWEEP, LINK = "_sweep $\\frac$ [/b] of the east mast", "链路 [bold]"
KINDS = {SWEEP: "chirps", LINK: "ofdm", "unknown": "pulses"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("site"), np.random.default_rng(0)
    for number, centre_hz in enumerate((TUNED_HZ, 0.0, None)):
        write_site(rng, folder / f"day{number}", KINDS, 12, centre_hz)
    arguments = ["train", "standards", str(folder), "--out", str(folder / "site.onnx"), "--epochs", "40"]
    assert CliRunner().invoke(application(), arguments, catch_exceptions=False).exit_code == 0
    return folder / "site.onnx"


@pytest.fixture
def fresh(tmp_path):
    return write_site(np.random.default_rng(1), tmp_path / "fresh", KINDS, 10)


def share_right(path, records, key, labels):
    def said(sent):
        middle = sent["core:sample_start"] + sent["core:sample_count"] / 2
        here = [record for record in records if 0 < middle - record["sample_start"] < record["sample_count"]]
        return max(here, key=lambda record: record["power_dbfs"])[key] if here else None

    annotations = json.loads(path.read_text())["annotations"]
    return np.mean([said(sent) == sent["core:label"] for sent in annotations if sent["core:label"] in labels])


def test_a_users_model_names_nine_in_ten_fresh_bursts(rfsei, model, fresh):
    assert set(StandardsCnn(model).classes) == {SWEEP, LINK}
    records = rfsei("scan", fresh, "--model", model, "--mode", "cnn", "--json").records
    assert share_right(fresh, records, "label", KINDS) >= 0.9


def test_the_names_reach_the_table_the_picture_and_the_annotations(rfsei, model, fresh, tmp_path):
    picture = tmp_path / "site.svg"
    outcome = rfsei("scan", annotate_as(fresh, []), "--model", model, "--mode", "cnn", "--annotate", "--plot", picture)
    annotations = json.loads(fresh.read_text())["annotations"]
    assert {each["core:label"] for each in annotations} == set(KINDS)
    assert not any("signal:detail" in each for each in annotations)
    for name in (SWEEP, LINK):
        assert name in outcome.out
        assert picture.read_text().count(name) >= 2  # the legend and a caption


def test_in_hybrid_mode_the_names_are_guesses(rfsei, model, fresh):
    records = rfsei("scan", fresh, "--model", model, "--json").records
    assert {record["label"] for record in records} == {"unknown"}
    assert share_right(fresh, records, "guess", (SWEEP, LINK)) >= 0.9
    assert f"{LINK}?" in rfsei("scan", fresh, "--model", model).out


def test_standards_that_the_model_lacks_are_still_proved_with_top(rfsei, model, tmp_path):
    rfsei("simulate", "scene", "--out", tmp_path / "band", "--rate", "8M", "--classes", "ble,lte_ul")
    records = rfsei("scan", tmp_path / "band", "--model", model, "--top", 1, "--json").records
    assert {"ble", "lte_ul"} <= {record["label"] for record in records}


def test_a_scans_proofs_train_a_model_with_simulated_signals_mixed_in(rfsei, tmp_path, monkeypatch):
    monkeypatch.setattr(train_standards, "PACKAGES", {"nbiot": "nbiot"})
    band, out = tmp_path / "band.sigmf-meta", tmp_path / "site.onnx"
    rfsei("simulate", "scene", "--out", band, "--rate", "4M", "--classes", "ble,fm")
    rfsei("scan", annotate_as(band, []), "--annotate")
    outcome = rfsei("train", "standards", band, "--out", out, "--scenes", 16, "--epochs", 1)
    assert "records with no proof" in outcome.err
    assert StandardsCnn(out).classes == ("nbiot", "ble")


def test_simulated_unknowns_stand_in_where_none_are_labelled(rfsei, rng, tmp_path, monkeypatch):
    monkeypatch.setattr(train_standards, "STAND_IN_SCENES", 4)
    path = write_site(rng, tmp_path / "x", {"a": "ofdm", "b": "chirps", "c": "fm"}, 4)
    outcome = rfsei("train", "standards", path, "--out", tmp_path / "x.onnx", "--epochs", 1, "--ignore", "c")
    assert "simulated ones are added" in outcome.err
    assert StandardsCnn(tmp_path / "x.onnx").classes == ("a", "b")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("", "no labels to train on"),
        ("aaaaa", "Every label is 'a'"),
        ("aaaabb", "Too few labels: 'b' has 2"),
        ("aaaabbbb", "Too few labelled signals were detected: 'a' has 0"),
    ],
)
def test_sets_that_cannot_be_learnt_are_refused(rfsei, fresh, tmp_path, names, message):
    annotate_as(fresh, [{"core:label": name, "core:sample_start": 0, "core:sample_count": 100} for name in names])
    outcome = rfsei("train", "standards", fresh, "--out", tmp_path / "x.onnx")
    assert outcome.status == 1
    assert message in outcome.err
    assert not (tmp_path / "x.onnx").exists()


def test_a_folder_without_recordings_is_refused(rfsei, tmp_path):
    assert "holds no SigMF" in rfsei("train", "standards", tmp_path, "--out", tmp_path / "x.onnx").err
