import sys

import pytest
from typer.testing import CliRunner

from gnuradio.rfsei import classify
from gnuradio.rfsei.classify.cnn import StandardsCnn
from gnuradio.rfsei.cli import application, main, train_standards
from gnuradio.rfsei.errors import RfseiError


def run(*arguments):
    return CliRunner().invoke(application(), ["train", "standards", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("arch", ["default", "paper"])
def test_force_replaces_a_file_with_a_model_of_the_listed_standards(tmp_path, monkeypatch, arch):
    monkeypatch.setattr(train_standards, "PACKAGES", {"ble": "ble"})
    out = tmp_path / "model.onnx"
    out.write_text("old")
    result = run("--out", out, "--scenes", 16, "--epochs", 1, "--arch", arch, "--force")
    assert result.exit_code == 0
    assert f"threshold {StandardsCnn(out).threshold:g}" in result.stdout
    assert (StandardsCnn(out).classes, StandardsCnn(out).arch) == (("ble",), arch)


def test_an_existing_file_is_kept(tmp_path):
    out = tmp_path / "model.onnx"
    out.write_text("old")
    with pytest.raises(RfseiError, match=r"already exists.*--force"):
        run("--out", out)
    assert out.read_text() == "old"


def test_a_missing_folder_is_found_before_training(tmp_path):
    with pytest.raises(RfseiError, match="cannot be written"):
        run("--out", tmp_path / "absent" / "model.onnx")


def test_a_missing_package_is_named(tmp_path, monkeypatch):
    monkeypatch.delattr(classify, "training", raising=False)
    monkeypatch.delitem(sys.modules, "gnuradio.rfsei.classify.training", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr(sys, "argv", ["rfsei", "train", "standards", "--out", str(tmp_path / "model.onnx")])
    with pytest.raises(SystemExit, match=r"package torch.*`train` extra"):
        main()


def test_a_missing_gpu_is_found_before_training(tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(RfseiError, match="--device cpu"):
        run("--out", tmp_path / "model.onnx", "--device", "cuda")
