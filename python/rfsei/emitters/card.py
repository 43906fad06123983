"""What an emitter model's ONNX metadata says."""

import base64
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np

from ..arrays import Floats
from ..classify.metadata import check_kind, encode_fields, read_field
from ..record import UNKNOWN
from .balancing import balanced
from .channel import Channel
from .features import VERSION
from .gallery import Embedding, Gallery

KIND = "emitters"
FORMAT_VERSION = 2  # the first one's channel keeps no skirts, and its graph takes no readings
ACCEPTED = 0.95  # of enrolled radios' bursts, which sets the threshold


@dataclass(frozen=True)
class Weighing:
    weights: list[float]  # of the gallery's witnesses
    threshold: float  # on the named radio's fit
    accuracy: float  # on the bursts that set them
    fit_weights: list[float] | None = None  # those that best tell an enrolled radio from a stranger, if they differ


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """The default model's knowledge of its radios."""

    gallery: Gallery
    plain: Weighing
    opened: Weighing | None  # for a burst that is seen from its start, if that helps
    usual_length: float  # of the training bursts, in units of 128 samples
    handicaps: Floats
    features: int = VERSION

    def judge(self, seen: Embedding, lengths: Floats, weighing: Weighing) -> tuple[Floats, Floats]:
        """Return [burst, emitter], as log-likelihoods over a stranger's, and by how much the best one is accepted."""
        evidence = self.gallery.evidence(seen)
        # Unlike a trait, the template of the averages does not know that a short burst says less.
        template = evidence[..., self.gallery.traits.shape[1]]
        mean = template.mean(1, keepdims=True)
        template[:] = mean + (template - mean) * np.minimum(lengths / self.usual_length, 1)[:, None]
        scores = balanced(evidence @ np.array(weighing.weights, np.float32), self.handicaps)
        named = evidence[np.arange(len(scores)), scores.argmax(1)]
        return scores, named @ np.array(weighing.fit_weights or weighing.weights, np.float32) - weighing.threshold

    def to_fields(self) -> dict[str, Any]:
        arrays = (
            self.handicaps,
            self.gallery.traits,
            self.gallery.variances,
            self.gallery.middle,
            *self.gallery.templates,
        )
        return {
            "features": self.features,
            "gallery": list(map(_packed, arrays)),
            "plain": asdict(self.plain),
            "opened": self.opened and asdict(self.opened),
            "usual_length": self.usual_length,
        }

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        if fields["features"] not in range(1, VERSION + 1):
            raise ValueError(
                f"its features are of version {fields['features']!r}, and this gr-rfsei has up to {VERSION}"
            )
        handicaps, traits, variances, middle, *templates = map(_unpacked, fields["gallery"])
        opened = fields["opened"] and Weighing(**fields["opened"])
        gallery = Gallery(traits, variances, templates, middle)
        plain, usual_length = Weighing(**fields["plain"]), float(fields["usual_length"])
        return cls(gallery, plain, opened, usual_length, handicaps, fields["features"])


@dataclass(frozen=True, eq=False)
class Calibration:
    """Turns the outputs for single frames into probabilities for a burst."""

    sharpness: float = 1.0  # multiplies a frame's logits
    redundancy: float = 0.0  # n frames of one burst are worth n / (1 + redundancy * (n - 1)) independent ones
    threshold: float = 0.0  # on the best mean log-probability
    votes: Floats = field(default_factory=lambda: np.zeros(0))  # [true, voted], as log-probabilities


@dataclass(frozen=True, eq=False, kw_only=True)
class Card:
    arch: str
    classes: tuple[str, ...]
    channel: Channel
    frame_length: int
    span: tuple[int, int]  # the samples of a burst that it is given, counted from the burst's start
    lead: int  # samples from a training burst's start until its amplitude is half up
    calibration: Calibration = field(default_factory=Calibration)
    fingerprints: Fingerprints | None = None
    known_answer: tuple[float, ...] = ()
    training: Mapping[str, object] = field(default_factory=dict)

    def to_metadata(self) -> dict[str, str]:
        fields = {
            **vars(self),
            "channel": asdict(self.channel),
            "calibration": {**vars(self.calibration), "votes": _packed(self.calibration.votes)},
            "fingerprints": self.fingerprints and self.fingerprints.to_fields(),
        }
        return encode_fields(KIND, FORMAT_VERSION, fields)

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str]) -> Self:
        """Raise ValueError, with the reason, unless the metadata describes a model that this version can run."""
        check_kind(metadata, KIND, FORMAT_VERSION)
        fields = {name: read_field(metadata, name) for name in cls.__dataclass_fields__}
        try:
            fields |= {name: tuple(fields[name]) for name in ("classes", "span", "known_answer")}
            fields["channel"] = Channel(**fields["channel"])
            fields["calibration"] = Calibration(
                **fields["calibration"] | {"votes": _unpacked(fields["calibration"]["votes"])}
            )
            fields["fingerprints"] = fields["fingerprints"] and Fingerprints.from_fields(fields["fingerprints"])
            card = cls(**fields)
            if not all(isinstance(name, str) and name.isprintable() for name in card.classes) or len(
                {*card.classes, UNKNOWN}
            ) <= len(card.classes):
                raise ValueError(f"its classes are not distinct names, or include {UNKNOWN!r}")
            if card.calibration.votes.shape != (len(card.classes),) * 2:
                raise ValueError("its classes do not match its tables")
            if not all(isinstance(value, int) and value >= 0 for value in (card.frame_length, card.lead, *card.span)):
                raise ValueError("its lengths are not whole numbers")
        except (KeyError, TypeError) as error:
            raise ValueError(f"its metadata is damaged ({error})") from error
        return card


def _packed(values: Floats) -> dict[str, object]:
    return {"shape": values.shape, "float32": base64.b64encode(values.astype("<f4").tobytes()).decode()}


def _unpacked(packed: Mapping[str, Any]) -> Floats:
    return np.frombuffer(base64.b64decode(packed["float32"]), "<f4").reshape(packed["shape"])
