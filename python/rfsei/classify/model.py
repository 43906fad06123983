"""What a standards model's ONNX metadata says, and the checks that it must pass."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..record import UNKNOWN
from ..standards.base import Excerpt
from .architectures import READABLE_INPUTS, Input
from .metadata import check_kind, encode_fields, read_field

KIND = "standards"
FORMAT_VERSION = 1
INPUT, OUTPUT = "features", "logits"


@dataclass(frozen=True)
class ModelCard:
    classes: tuple[str, ...]
    threshold: float  # on the best sigmoid output
    known_answer: tuple[float, ...]  # the logits of `known_excerpt`
    input: Input

    def to_metadata(self, training: Mapping[str, object]) -> dict[str, str]:
        fields = {
            "input": self.input.description,
            "classes": self.classes,
            "threshold": self.threshold,
            "known_answer": self.known_answer,
            "training": training,
        }
        return encode_fields(KIND, FORMAT_VERSION, fields)

    @staticmethod
    def from_metadata(metadata: Mapping[str, str]) -> "ModelCard":
        """Raise ValueError, with the reason, unless the metadata describes a model that this version can run."""
        check_kind(metadata, KIND, FORMAT_VERSION)
        description = read_field(metadata, "input")
        if (known := next((each for each in READABLE_INPUTS if each.description == description), None)) is None:
            raise ValueError("it was trained on other features than this program computes")
        classes, threshold, answer = (read_field(metadata, name) for name in ("classes", "threshold", "known_answer"))
        if not isinstance(classes, list) or not classes or not all(isinstance(name, str) for name in classes):
            raise ValueError("its classes are not a list of names")
        if len({*classes, UNKNOWN}) <= len(classes):
            raise ValueError(f"its classes repeat a name or include {UNKNOWN!r}")
        if not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
            raise ValueError(f"its threshold is {threshold!r}, and must be from 0 to 1")
        if not isinstance(answer, list) or not all(isinstance(value, float) for value in answer):
            raise ValueError("its known answer is not a list of numbers")
        return ModelCard(tuple(classes), threshold, tuple(answer), known)


def known_excerpt() -> Excerpt:
    """Return a fixed excerpt that exercises every feature, so that a change in them or in the weights shows."""
    # Unlike a Generator's, this stream is the same in every version of NumPy.
    symbols = np.random.RandomState(0).standard_normal((200, 256)).astype(np.float32).view(np.complex64)
    return Excerpt(np.hstack((symbols[:, -9:], symbols)).ravel(), 1.92e6, 1.5e6)
