"""Fit the network to examples, choose its threshold, and write it as ONNX. Needs PyTorch and onnx."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from scipy.special import expit
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.lr_scheduler import OneCycleLR

from ..arrays import Floats, Integers
from ..defaults import Arch
from ..errors import RfseiError
from ..record import UNKNOWN
from .architectures import INPUTS
from .cnn import logits
from .examples import Examples
from .exporting import to_onnx
from .inference import open_session
from .model import INPUT, OUTPUT, ModelCard, known_excerpt
from .network import Network, PaperNetwork

BATCH = 128
LEARNING_RATE = 1e-2
WEIGHT_DECAY = 0.1
RANKING_WEIGHT = 0.1  # of the loss that orders the classes, beside the one that scores each
PAPER_BATCH, PAPER_LEARNING_RATE = 300, 1e-3
PAPER_KEPT = 0.85  # of known signals, which sets its threshold
VALIDATION_SHARE = 8  # one scene in this many
THRESHOLDS = np.linspace(0.05, 0.95, 37)
MOST_SCALED = 20_000  # examples, which set the scaling of the features
HALVED_FROM = 1024  # values in a tensor


@dataclass(frozen=True)
class Trained:
    model: bytes
    threshold: float
    accuracy: dict[str, float]  # on the validation scenes, at that threshold, for each class and "unknown"


def check_device(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise RfseiError("PyTorch finds no CUDA device. Install its CUDA build, or use --device cpu.")


def train(
    examples: Examples,
    *,
    epochs: int,
    seed: int = 0,
    device: str = "cpu",
    notes: Mapping[str, object] | None = None,
    on_epoch: Callable[[], object] = lambda: None,
) -> Trained:
    """`notes` say in the model's metadata how the examples were made."""
    check_device(device)
    held_out = examples.scenes % VALIDATION_SHARE == 0
    fitting, validation = np.flatnonzero(~held_out), examples.subset(held_out)
    names = (*examples.classes, UNKNOWN)
    for labels in (examples.labels[fitting], validation.labels):
        if missing := [name for index, name in enumerate(names) if index not in labels]:
            raise RfseiError(f"There are too few examples of {', '.join(missing)} to train on. Use more scenes.")
    torch.set_num_threads(1)  # sums then come in one order, so a seed gives one model
    torch.manual_seed(seed)
    graph = _export(_fit(examples, fitting, epochs, torch.device(device), on_epoch), INPUTS[examples.arch].size)

    # Everything stored is measured on the exported graph, with its rounded weights.
    session = open_session(graph.SerializeToString())
    scores = expit(np.array([session.run([OUTPUT], {INPUT: row[None]})[0][0] for row in validation.features], float))
    threshold = (paper_threshold if examples.arch is Arch.PAPER else choose_threshold)(scores, validation.labels)
    answer = logits(session, known_excerpt(), INPUTS[examples.arch])
    card = ModelCard(examples.classes, threshold, tuple(answer.tolist()), INPUTS[examples.arch])
    onnx.helper.set_model_props(graph, card.to_metadata({"seed": seed, "epochs": epochs, **(notes or {})}))
    accuracy = _accuracies(scores, validation.labels, threshold)
    return Trained(graph.SerializeToString(), threshold, dict(zip(names, accuracy.tolist(), strict=True)))


def choose_threshold(scores: Floats, labels: Integers) -> float:
    """Return the threshold that gets most right. The known classes together weigh as much as the unknown."""
    table = np.array([_accuracies(scores, labels, threshold) for threshold in THRESHOLDS])
    merit = table[:, :-1].mean(1) + table[:, -1]
    best = THRESHOLDS[merit == merit.max()]
    return round(float(best[len(best) // 2]), 3)


def paper_threshold(scores: Floats, labels: Integers) -> float:
    """Return the threshold that keeps PAPER_KEPT of the known signals whose best class is right."""
    right = scores.max(1)[scores.argmax(1) == labels]
    return float(np.quantile(right, 1 - PAPER_KEPT)) if len(right) else 0.5


def _accuracies(scores: Floats, labels: Integers, threshold: float) -> Floats:
    decided = np.where(scores.max(1) >= threshold, scores.argmax(1), scores.shape[1])
    return np.bincount(labels, decided == labels) / np.bincount(labels)


def _fit(
    examples: Examples, rows: Integers, epochs: int, device: torch.device, on_epoch: Callable[[], object]
) -> nn.Module:
    """Only those `rows` are learnt from. They are not copied, since they can take gigabytes."""
    classes, is_paper = len(examples.classes), examples.arch is Arch.PAPER
    if is_paper:  # it never sees an unknown signal
        rows = rows[examples.labels[rows] < classes]
    inputs, labels = torch.from_numpy(examples.features).to(device), torch.from_numpy(examples.labels).to(device)
    network = (
        PaperNetwork(classes) if is_paper else Network(classes, inputs[rows[:: len(rows) // MOST_SCALED + 1]])
    ).to(device)
    batches = math.ceil(len(rows) / (PAPER_BATCH if is_paper else BATCH))
    optimiser = torch.optim.AdamW(
        network.parameters(), PAPER_LEARNING_RATE, weight_decay=0 if is_paper else WEIGHT_DECAY, fused=True
    )
    schedule = None if is_paper else OneCycleLR(optimiser, LEARNING_RATE, total_steps=epochs * batches + 1)
    for _ in range(epochs):
        for batch in torch.from_numpy(rows)[torch.randperm(len(rows))].tensor_split(batches):
            loss = _loss(network(inputs[batch]), labels[batch], 0 if is_paper else RANKING_WEIGHT)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            if schedule:
                schedule.step()
        on_epoch()
    return network.cpu().eval()


def _loss(outputs: Tensor, labels: Tensor, ranking_weight: float) -> Tensor:
    """An unknown signal's target is no class at all. A known one should rank first even where its score is low."""
    classes = outputs.shape[1]
    scoring = functional.binary_cross_entropy_with_logits(
        outputs, functional.one_hot(labels, classes + 1)[:, :-1].float()
    )
    ranking = functional.cross_entropy(outputs, labels, ignore_index=classes, reduction="sum") / len(labels)
    return scoring + ranking_weight * ranking


def _export(network: nn.Module, size: int) -> onnx.ModelProto:
    model = to_onnx(network, {INPUT: torch.zeros(1, size)}, [OUTPUT])
    _halve_weights(model.graph)
    return model


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store large tensors in half precision. ONNX Runtime casts them back once, at load."""
    for tensor in graph.initializer:
        name, values = tensor.name, numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.size >= HALVED_FROM:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
