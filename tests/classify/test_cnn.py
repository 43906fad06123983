import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gnuradio.rfsei.classify.cnn import SHIPPED_MODEL, StandardsCnn
from gnuradio.rfsei.classify.examples import labelled_excerpts
from gnuradio.rfsei.classify.model import known_excerpt
from gnuradio.rfsei.errors import RfseiError
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.standards import PACKAGES
from gnuradio.rfsei.standards.base import Excerpt

FORMATS = Path(__file__).parents[1] / "formats"
NR = {"nr_dl", "nr_ul"}  # the CP-OFDM uplink has the waveform of a downlink's data


@pytest.fixture(scope="module")
def cnn():
    return StandardsCnn()


def test_the_shipped_model_is_small_and_knows_every_standard(cnn):
    assert SHIPPED_MODEL.stat().st_size < 500_000
    assert set(cnn.classes) == set(PACKAGES)


@pytest.mark.parametrize("label", [*PACKAGES, "unknown"])
def test_the_shipped_model_labels_fresh_signals(cnn, rng, label):
    excerpts = [excerpt for _ in range(25) for excerpt, truth in labelled_excerpts(rng, label) if truth == label]
    fair = NR if label in NR else {label}
    assert np.mean([cnn.decide(cnn.scores(excerpt)) in fair for excerpt in excerpts]) >= 0.75


@pytest.mark.parametrize(("count", "rate"), [(80_000, 1.92e6), (5_000_000, 125e6)])
def test_a_band_of_noise_is_unknown(cnn, rng, count, rate):
    assert cnn.decide(cnn.scores(Excerpt(noise(rng, count), rate, rate))) == "unknown"


def test_the_best_class_needs_the_threshold(cnn):
    assert cnn.decide({"ble": 0.0, "wifi": cnn.threshold}) == "wifi"
    assert cnn.decide({"ble": 0.0, "wifi": cnn.threshold - 1e-6}) == "unknown"


@pytest.mark.filterwarnings("error")
@given(count=st.integers(1, 40) | st.integers(1, 20_000), rate=st.floats(1, 1e9), level=st.sampled_from([0, 1]))
def test_any_excerpt_is_scored(cnn, count, rate, level):
    scores = cnn.scores(Excerpt(level * noise(np.random.default_rng(count), count), rate, rate / 2))
    assert tuple(scores) == cnn.classes
    assert all(0 <= score <= 1 for score in scores.values())


def test_threads_get_the_same_scores(cnn, rng):
    excerpts = [Excerpt(noise(rng, 500 * size), 4e6, 1e6) for size in range(1, 40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(cnn.scores, excerpts)) == [cnn.scores(excerpt) for excerpt in excerpts]


def test_scoring_needs_no_training_package():
    script = (
        "import sys; from gnuradio.rfsei.classify.cnn import StandardsCnn; import gnuradio.rfsei.cli.train_standards;"
        "StandardsCnn(); print({'torch', 'onnx', 'scipy.signal'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (result.stdout, result.stderr) == ("set()\n", "")


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        ("kind", None, "no readable rfsei.kind"),
        ("kind", "emitters", "kind 'emitters'"),
        ("format_version", 99, "format version is 99"),
        ("input", {"rows": []}, "other features"),
        ("classes", ["ble"], r"needs logits \[batch, 1\]"),
        ("classes", ["ble", "ble"], "repeat a name"),
        ("classes", 3, "not a list of names"),
        ("threshold", 6, "from 0 to 1"),
        ("known_answer", [0.0], "known-answer check"),
    ],
)
def test_wrong_metadata_is_refused_with_the_reason(tmp_path, field, value, reason):
    model = onnx.load(SHIPPED_MODEL)
    metadata = {entry.key: entry.value for entry in model.metadata_props} | {f"rfsei.{field}": json.dumps(value)}
    onnx.helper.set_model_props(model, {key: text for key, text in metadata.items() if text != "null"})
    onnx.save(model, tmp_path / "model.onnx")
    with pytest.raises(RfseiError, match=f"model.onnx: .*{reason}"):
        StandardsCnn(tmp_path / "model.onnx")


def test_changed_weights_are_refused(tmp_path):
    model = onnx.load(SHIPPED_MODEL)
    largest = max(model.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    largest.raw_data = bytes(len(largest.raw_data))
    onnx.save(model, tmp_path / "model.onnx")
    with pytest.raises(RfseiError, match="known-answer check"):
        StandardsCnn(tmp_path / "model.onnx")


@pytest.mark.parametrize("length", [0, 5000])
def test_a_cut_file_is_refused_quietly(tmp_path, capfd, length):
    (tmp_path / "model.onnx").write_bytes(SHIPPED_MODEL.read_bytes()[:length])
    with pytest.raises(RfseiError, match="cannot load it"):
        StandardsCnn(tmp_path / "model.onnx")
    assert capfd.readouterr() == ("", "")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(RfseiError, match=r"absent\.onnx: cannot be read"):
        StandardsCnn(tmp_path / "absent.onnx")


@pytest.mark.parametrize(
    ("arch", "burst", "whole"),
    [("default", [0.41945, 0.55830], [0.47073, 0.45330]), ("paper", [0.51469, 0.49305], [0.53999, 0.47614])],
)
def test_stored_version_1_models_score_as_they_did(arch, burst, whole):
    stored, excerpt = StandardsCnn(FORMATS / f"standards-v1-{arch}.onnx"), known_excerpt()
    assert (stored.classes, stored.arch) == (("nbiot", "ble"), arch)
    for each, expected in ((Excerpt(excerpt.samples[:3000], 20e6, 16e6), burst), (excerpt, whole)):
        assert list(stored.scores(each).values()) == pytest.approx(expected, abs=1e-4)
