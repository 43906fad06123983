"""The models that the experiments compare with the shipped one, trained on the same scenes and kept on disk."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from gnuradio.rfsei.classify.architectures import INPUTS
from gnuradio.rfsei.classify.cnn import StandardsCnn
from gnuradio.rfsei.classify.examples import Examples, crops, draw_reception, isolated_excerpts, one_round
from gnuradio.rfsei.defaults import Arch
from gnuradio.rfsei.dsp.levels import unit_power
from gnuradio.rfsei.dsp.resample import resample
from gnuradio.rfsei.files import write_atomically
from gnuradio.rfsei.record import UNKNOWN
from gnuradio.rfsei.simulate.classes import PAPER_UNKNOWNS
from gnuradio.rfsei.simulate.reception import Reception
from gnuradio.rfsei.simulate.unknowns import draw_kind
from gnuradio.rfsei.standards import PACKAGES
from gnuradio.rfsei.standards.base import Excerpt

CLASSES = tuple(PACKAGES)
UNKNOWNS = PAPER_UNKNOWNS
SETS = {"ours": Arch.DEFAULT, "isolated": Arch.PAPER, "ideal": Arch.PAPER}
# Each model's set of examples, and the kind of unknown signal that it never sees.
MODELS = {
    "paper": ("isolated", None),
    "paper_ideal": ("ideal", None),
    "small": ("ours", None),
    **{f"small_without_{kind}": ("ours", kind) for kind in UNKNOWNS},
}
EPOCHS = {Arch.DEFAULT: 6, Arch.PAPER: 24}
PIECE_ROUNDS = 10


def ideal_excerpt(reception: Reception) -> Excerpt:
    """Cut the signal out by its true time, centre and width, with no detector."""
    (on,) = reception.clean.nonzero()
    samples = reception.samples[on[0] : on[-1] + 1] if len(on) else reception.samples
    rate, width_hz = reception.sample_rate, reception.bandwidth_hz
    new_rate = rate / 2 ** max(int(np.log2(rate / (2 * width_hz))), 0)
    centred = resample(samples - samples.mean(), rate, new_rate, reception.low_hz + width_hz / 2, 1.5 * width_hz)
    return Excerpt(unit_power(centred), new_rate, width_hz)


def trained(folder: Path, rounds: int, seed: int) -> dict[str, StandardsCnn]:
    paths = {name: folder / f"{name}-{rounds}-{seed}.onnx" for name in MODELS}
    for name, path in paths.items():
        if not path.exists():
            from gnuradio.rfsei.classify.training import train

            examples = _examples(folder, rounds, seed, *MODELS[name])
            write_atomically(path, train(examples, epochs=EPOCHS[examples.arch], seed=seed).model, overwrite=True)
    return {name: StandardsCnn(path) for name, path in paths.items()}


def _examples(folder: Path, rounds: int, seed: int, name: str, left_out: str | None) -> Examples:
    pieces = [_piece(folder, first, seed) for first in range(0, rounds, PIECE_ROUNDS)]
    features, labels, scenes, kinds = (
        np.concatenate([piece[f"{name}_{column}"] for piece in pieces]) for column in range(4)
    )
    return Examples(CLASSES, features, labels, scenes, SETS[name]).subset(kinds != (left_out or "none"))


def _piece(folder: Path, first: int, seed: int) -> dict[str, np.ndarray]:
    path = folder / f"examples-{seed}-{first}.npz"
    if not path.exists():
        tables = defaultdict(list)
        for scene in range(first, first + PIECE_ROUNDS):
            for rng, label in one_round(CLASSES, scene, seed):
                kind = draw_kind(rng) if label == UNKNOWN else label
                for name, pairs in _excerpts(rng, draw_reception(rng, label, kind), label).items():
                    extract = INPUTS[SETS[name]].extract
                    tables[name] += [
                        (extract(one), (*CLASSES, UNKNOWN).index(truth), scene, kind) for one, truth in pairs
                    ]
        columns = {
            f"{name}_{index}": np.array(column)
            for name, rows in tables.items()
            for index, column in enumerate(zip(*rows, strict=True))
        }
        np.savez(partial := path.with_suffix(".partial.npz"), **columns)
        partial.replace(path)
    return np.load(path)


def _excerpts(rng: np.random.Generator, reception: Reception, label: str) -> dict[str, list[tuple[Excerpt, str]]]:
    isolated, whole = list(isolated_excerpts(rng, reception, label)), ideal_excerpt(reception)
    # Twice, so that both of the paper's sets hold about as many examples.
    later = [crop for _ in range(2) for crop in crops(rng, whole)] if whole.duration_s > 2e-3 else []
    return {"ours": isolated, "isolated": isolated, "ideal": [(one, label) for one in (whole, *later)]}
