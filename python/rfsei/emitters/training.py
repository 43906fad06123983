"""From an export to a checked ONNX model. Needs PyTorch and onnx."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn

from ..arrays import Floats
from ..classify.exporting import to_onnx
from ..classify.inference import open_session
from ..classify.training import check_device
from ..errors import RfseiError
from ..files import PathLike
from .aligning import onset
from .calibrating import calibrate
from .card import Card
from .dataset import Dataset
from .descent import fit_network
from .features import FEWEST_SAMPLES
from .fingerprinting import fit_fingerprinter
from .model import EmitterModel, graph_inputs
from .recipe import DEFAULT, Recipe

MOST_EMITTERS = 2000
FEWEST_BURSTS = 3  # of each: one to train on, one to validate and one to test
EXPORT_TOLERANCE = 5e-3  # of an output's largest value


@dataclass(frozen=True, eq=False)
class Trained:
    onnx: bytes  # the model's file
    model: EmitterModel
    training: Dataset
    test: Dataset


def train(
    data: Dataset,
    recipe: Recipe,
    *,
    checkpoints: PathLike | None = None,
    on_progress: Callable[[float], object] = lambda share: None,
) -> Trained:
    """Learn from the train and validation splits. A network resumes from what it left in the folder `checkpoints`."""
    check_device(recipe.device)
    training, validation, test = _splits(data, recipe)
    torch.set_num_threads(1)  # sums then come in one order, so a seed gives one model
    torch.manual_seed(recipe.seed)
    card = _first_card(data, training, recipe)
    network: nn.Module
    if recipe.arch == DEFAULT:
        network, fingerprints = fit_fingerprinter(training, validation, recipe, on_progress)
        card = replace(card, fingerprints=fingerprints)
        outputs = [
            "traits",
            "variances",
            *(f"template_{place}" for place in range(len(fingerprints.gallery.templates))),
        ]
    else:
        network = fit_network(training, validation, recipe, Path(checkpoints) if checkpoints else None, on_progress)
        outputs = ["logits"]
    shortest = int(training.lengths.min()) if card.fingerprints else data.frame_length
    probes = np.stack([burst[:shortest] for burst in training.select(np.arange(16) * len(training) // 16)])
    graph, session = _checked_export(network.eval(), graph_inputs(probes, card), outputs)
    model = EmitterModel(session, card)
    calibration = calibrate(model, validation if len(validation) else training, recipe.snr_db, recipe.seed)
    card = replace(card, calibration=calibration, known_answer=model.known_answer())
    onnx.helper.set_model_props(graph, card.to_metadata())
    return Trained(graph.SerializeToString(), EmitterModel(session, card), training, test)


def _splits(data: Dataset, recipe: Recipe) -> tuple[Dataset, Dataset, Dataset]:
    is_default = recipe.arch == DEFAULT
    if is_default and data.frame_length < FEWEST_SAMPLES:
        raise RfseiError(f"The default model needs frames of {FEWEST_SAMPLES} samples or more. Export longer ones.")
    shortest = FEWEST_SAMPLES if is_default else data.frame_length
    usable = data.select(data.lengths >= shortest)
    training = usable.where(split="train")
    emitters = training.emitters
    if not 2 <= len(emitters) <= MOST_EMITTERS:
        raise RfseiError(
            f"There are training bursts of {shortest} samples or more from {len(emitters)} emitter(s), and a model "
            f"needs from 2 to {MOST_EMITTERS}. Check the labels and --frame-length."
        )
    counts = np.bincount(usable.labels(emitters) + 1)[1:]
    if rare := [f"{name!r} has {count}" for name, count in zip(emitters, counts, strict=True) if count < FEWEST_BURSTS]:
        raise RfseiError(
            f"Too few bursts: {', '.join(rare[:10])}, and an emitter needs {FEWEST_BURSTS}. Check the spelling, leave "
            "it out with --ignore NAME, or cut continuous recordings up with `rfsei export --chop`."
        )
    validation, test = (usable.where(split=split, emitter=emitters) for split in ("validation", "test"))
    if recipe.frames_per_emitter:
        training, validation = (part.limited(recipe.frames_per_emitter) for part in (training, validation))
    if training.emitters != emitters:
        raise RfseiError("Some emitters have no burst that fills a frame. Use a shorter --frame-length.")
    if not len(validation) and (not is_default or len(training) == len(emitters)):
        raise RfseiError("No bursts are left for validation. Record more of each radio.")
    if recipe.frames_per_emitter:  # as long as the training stretches, or the threshold would not fit the model
        validation = replace(validation, lengths=np.minimum(validation.lengths, training.lengths.max()))
    return training, validation, test


def _first_card(data: Dataset, training: Dataset, recipe: Recipe) -> Card:
    leads = [0] if data.span[0] else [onset(burst) for burst in training.thinned(200)]
    return Card(
        arch=Path(recipe.arch).name,
        classes=training.emitters,
        channel=data.export.channel,
        frame_length=data.frame_length,
        span=data.span,
        lead=int(np.median(leads)),
        training={**asdict(recipe), "arch": Path(recipe.arch).name, "bursts": len(training)},
    )


def _checked_export(
    network: nn.Module, inputs: dict[str, Floats], outputs: list[str]
) -> tuple[onnx.ModelProto, object]:
    """Return the graph and its session, once they give PyTorch's answers on a batch of another size."""
    tensors = {name: torch.tensor(values) for name, values in inputs.items()}
    with torch.no_grad():
        try:
            graph = to_onnx(network, {name: values[:1] for name, values in tensors.items()}, outputs)
            session = open_session(graph.SerializeToString())
            found = session.run(None, inputs)
        except Exception as error:  # a user's network can fail in any way
            raise RfseiError(f"The network cannot be written as ONNX ({error}). Use layers that ONNX has.") from error
        expected = network(*tensors.values())
    for ours, theirs in zip(expected if isinstance(expected, tuple) else (expected,), found, strict=True):
        if ours.shape != theirs.shape or not np.allclose(theirs, ours, 0, EXPORT_TOLERANCE * float(ours.abs().max())):
            raise RfseiError("The ONNX export does not give PyTorch's answers. Avoid branches that depend on the data.")
    return graph, session
