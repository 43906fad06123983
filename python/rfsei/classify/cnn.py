"""The open-set CNN that guesses a signal's standard."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..arrays import Floats
from ..files import PathLike
from ..record import UNKNOWN
from ..standards.base import Excerpt
from .architectures import Input
from .inference import check_known_answer, open_session, refusing_bad_model
from .model import INPUT, OUTPUT, ModelCard, known_excerpt

SHIPPED_MODEL = Path(__file__).with_name("standards.onnx")


class StandardsCnn:
    """Scores each class on its own, so that all may be low. Threads may share one."""

    def __init__(self, path: PathLike | None = None) -> None:
        path = SHIPPED_MODEL if path is None else Path(path)
        with refusing_bad_model(path, "standards", "rfsei train standards"):
            self._session = open_session(path.read_bytes())
            card = ModelCard.from_metadata(self._session.get_modelmeta().custom_metadata_map)
            _check_graph(self._session, card)
            check_known_answer(logits(self._session, known_excerpt(), card.input), card.known_answer)
        self.classes = card.classes
        self.threshold = card.threshold
        self.arch = card.input.arch
        self._input = card.input

    def scores(self, excerpt: Excerpt) -> dict[str, float]:
        """Return each class's sigmoid output."""
        outputs = logits(self._session, excerpt, self._input).tolist()
        return dict(zip(self.classes, map(sigmoid, outputs), strict=True))

    def decide(self, scores: Mapping[str, float]) -> str:
        """Return the best class, or "unknown" if its score is under the model's threshold."""
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best is not None and scores[best] >= self.threshold else UNKNOWN


def logits(session: Any, excerpt: Excerpt, features: Input) -> Floats:
    return session.run([OUTPUT], {INPUT: features.extract(excerpt)[None]})[0][0]


def sigmoid(logit: float) -> float:
    """In double precision and short of overflow, so that very low scores still rank."""
    return 1 / (1 + math.exp(min(-logit, 700)))


def _check_graph(session: Any, card: ModelCard) -> None:
    for ports, name, size in (
        (session.get_inputs(), INPUT, card.input.size),
        (session.get_outputs(), OUTPUT, len(card.classes)),
    ):
        found = [(port.name, port.type, port.shape[1:]) for port in ports]
        if found != [(name, "tensor(float)", [size])] or (isinstance(batch := ports[0].shape[0], int) and batch != 1):
            has = ", ".join(f"{port.name} {port.shape}" for port in ports)
            raise ValueError(f"its graph has {has} where it needs {name} [batch, {size}] of floats")
