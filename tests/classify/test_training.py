import numpy as np
import pytest

from gnuradio.rfsei.classify.cnn import StandardsCnn
from gnuradio.rfsei.classify.examples import generate, labelled_excerpts
from gnuradio.rfsei.classify.training import choose_threshold, paper_threshold, train
from gnuradio.rfsei.defaults import Arch
from gnuradio.rfsei.errors import RfseiError


@pytest.fixture(scope="module")
def examples():
    return generate(("lte_dl", "ble"), scenes=80, seed=1)


def test_a_tiny_model_gets_three_quarters_of_fresh_signals_right(examples, rng, tmp_path):
    trained = train(examples, epochs=16)
    (tmp_path / "tiny.onnx").write_bytes(trained.model)
    cnn = StandardsCnn(tmp_path / "tiny.onnx")
    assert (cnn.classes, cnn.threshold) == (("lte_dl", "ble"), trained.threshold)
    fresh = [pair for label in (*cnn.classes, "unknown") * 20 for pair in labelled_excerpts(rng, label)]
    rights = [
        np.mean([cnn.decide(cnn.scores(excerpt)) == label for excerpt, truth in fresh if truth == label])
        for label in (*cnn.classes, "unknown")
    ]
    assert np.mean(rights) >= 0.75


def test_the_papers_network_loads_with_its_own_features_and_never_sees_unknowns(tmp_path):
    examples = generate(("nbiot", "ble"), scenes=9, seed=1, arch=Arch.PAPER)
    model = train(examples, epochs=1).model
    (tmp_path / "paper.onnx").write_bytes(model)
    assert StandardsCnn(tmp_path / "paper.onnx").arch is Arch.PAPER
    examples.features[examples.labels == 2] = 0
    assert train(examples, epochs=1).model == model


def test_the_papers_threshold_keeps_85_percent():
    scores = np.column_stack((np.linspace(0, 1, 101), np.zeros(101)))
    assert paper_threshold(scores, np.zeros(101, int)) == pytest.approx(0.15)


def test_a_seed_gives_one_model(examples):
    few = examples.subset(examples.scenes < 9)
    first, again, other = (train(few, epochs=1, seed=seed).model for seed in (3, 3, 4))
    assert first == again != other


def test_a_seed_gives_the_same_examples(examples):
    again = generate(examples.classes, scenes=1, seed=1)
    np.testing.assert_array_equal(again.features, examples.features[examples.scenes == 0])


def test_a_class_without_examples_is_named(examples):
    with pytest.raises(RfseiError, match="too few examples of ble"):
        train(examples.subset(examples.labels != 1), epochs=1)


def test_the_threshold_falls_between_known_and_unknown():
    scores = np.array([[0.9, 0.1], [0.0, 0.8], [0.6, 0.2], [0.1, 0.1]])
    assert choose_threshold(scores, np.array([0, 1, 2, 2])) == pytest.approx(0.7, abs=0.03)
