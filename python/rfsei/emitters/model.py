"""Running an emitter model, of any architecture, with ONNX Runtime."""

from pathlib import Path
from typing import Any, Self

import numpy as np

from ..arrays import Floats, Samples
from ..classify.inference import check_known_answer, open_session, refusing_bad_model
from ..errors import SettingError, require_choice
from ..files import PathLike
from ..record import UNKNOWN
from . import features, gauges
from .aggregation import RULES, log_softmax, multinomial, summed
from .card import Card, Fingerprints
from .gallery import Embedding
from .views import UNIT

BATCH_FRAMES = 256
MOST_SAMPLES = 1 << 18  # of a burst; more would cost time and change nothing


class EmitterModel:
    """Threads may share one. Log-probabilities run over `classes` in their last axis."""

    def __init__(self, session: Any, card: Card) -> None:
        self._session, self.card = session, card
        self.classes, self.frame_length, self.channel = card.classes, card.frame_length, card.channel
        self.rules = RULES if card.fingerprints else RULES[1:]  # the best comes first
        self.fewest_samples = features.FEWEST_SAMPLES if card.fingerprints else card.frame_length

    @classmethod
    def load(cls, path: PathLike) -> Self:
        with refusing_bad_model(path, "emitter", "rfsei train emitters"):
            session = open_session(Path(path).read_bytes())
            model = cls(session, Card.from_metadata(session.get_modelmeta().custom_metadata_map))
            model._check_known_answer()
        return model

    def with_card(self, card: Card) -> Self:
        return type(self)(self._session, card)

    def checked_rule(self, rule: str | None) -> str:
        require_choice("the rule", rule or self.rules[0], list(self.rules))
        return rule or self.rules[0]

    def identify(
        self, samples: Samples, *, from_start: bool = True, closed_set: bool = False, rule: str | None = None
    ) -> tuple[str, float] | None:
        """Return a burst's radio or "unknown", and the probability of the best one. None if it is too short to say.

        The samples are in the model's channel. `from_start` says that they begin where the burst does.
        """
        first, last = self.card.span if from_start else (0, MOST_SAMPLES)
        samples = samples[first:last][:MOST_SAMPLES]
        if len(samples) < (self.fewest_samples if rule in (None, "joint") else self.frame_length):
            return None
        scores, margins = self.judge(samples[None], rule, from_start)
        best = int(scores[0].argmax())
        return self.classes[best] if closed_set or margins[0] >= 0 else UNKNOWN, float(np.exp(scores[0, best]))

    def judge(self, bursts: Samples, rule: str | None = None, from_start: bool = True) -> tuple[Floats, Floats]:
        """Return the log-probabilities of [burst, sample], and margins that are negative for strangers."""
        rule = self.checked_rule(rule)
        if prints := self.card.fingerprints:
            scores, margins = self._matched(prints, bursts, from_start)
            if rule == "joint":
                return log_softmax(scores), margins
        whole = bursts.shape[1] // self.frame_length * self.frame_length
        each = self.frame_log_probabilities(bursts[:, :whole].reshape(len(bursts), -1, self.frame_length))
        if not prints:
            margins = each.mean(1).max(1) - self.card.calibration.threshold
        return self.aggregate(each, rule), margins

    def frame_log_probabilities(self, frames: Samples) -> Floats:
        """Judge each of [..., sample] alone."""
        return log_softmax(self.card.calibration.sharpness * self.frame_logits(frames))

    def aggregate(self, log_probabilities: Floats, rule: str) -> Floats:
        """Join [..., frame, class] over the frames of a burst, by "sum" or "multinomial"."""
        require_choice("the rule", rule, list(RULES[1:]))
        if rule == "sum":
            return summed(log_probabilities, self.card.calibration.redundancy)
        return multinomial(log_probabilities, self.card.calibration.votes)

    def frame_logits(self, frames: Samples) -> Floats:
        if frames.shape[-1] != self.frame_length:
            raise SettingError(f"frames have {frames.shape[-1]} samples, but the model takes {self.frame_length}")
        rows, prints = frames.reshape(-1, self.frame_length), self.card.fingerprints
        logits = np.empty((len(rows), len(self.classes)), np.float32)
        for start in range(0, len(rows), BATCH_FRAMES):
            batch = rows[start : start + BATCH_FRAMES]
            found = self._matched(prints, batch, False)[0] if prints else self._outputs(batch)[0]
            logits[start : start + BATCH_FRAMES] = found
        return logits.reshape(*frames.shape[:-1], len(self.classes))

    def embed(self, bursts: Samples, from_start: bool = True) -> Embedding:
        """Return what the default model sees in [burst, sample]."""
        traits, variances, *templates = self._outputs(bursts, from_start)
        return Embedding(traits, variances, templates if from_start else templates[:1])

    def known_answer(self) -> tuple[float, ...]:
        """Return a few outputs for a fixed input, so that a change in the features or the weights shows."""
        # Unlike a Generator's, this stream is the same in every version of NumPy.
        steps = np.random.RandomState(0).standard_normal((2, 1, 1024 if self.card.fingerprints else self.frame_length))
        burst = (1 + 0.1 * steps[0]) * np.exp(0.3j * np.cumsum(steps[1], 1))
        outputs = self._outputs(burst.astype(np.complex64))
        return tuple(np.arcsinh(np.concatenate([output[0, :16] for output in outputs])).tolist())

    def _outputs(self, bursts: Samples, from_start: bool = True) -> list[Floats]:
        return self._session.run(None, graph_inputs(bursts, self.card, from_start))

    def _matched(self, prints: Fingerprints, bursts: Samples, from_start: bool) -> tuple[Floats, Floats]:
        weighing = prints.opened if from_start and prints.opened else prints.plain
        return prints.judge(self.embed(bursts, from_start), np.array([bursts.shape[1] / UNIT]), weighing)

    def _check_known_answer(self) -> None:
        try:
            answer, expected = self.known_answer(), self.card.known_answer
            self.identify(np.ones(self.frame_length + features.FEWEST_SAMPLES, np.complex64), from_start=False)
        except Exception as error:  # ONNX Runtime's exceptions have no narrower base in common
            raise ValueError(f"its graph does not match its metadata ({str(error).strip()})") from error
        check_known_answer(answer, expected)


def graph_inputs(bursts: Samples, card: Card, from_start: bool = True) -> dict[str, Floats]:
    if not card.fingerprints:
        return {"frames": as_planes(bursts)}
    found = features.averages(bursts)
    inputs = {
        "carrier": found.carrier,
        "centred": np.hstack(found.groups),
        "kind": found.kind,
        "uncentred": found.uncentred,
        "lengths": np.full(len(bursts), bursts.shape[1] / UNIT, np.float32),
    }
    if card.fingerprints.features > 1:
        inputs["readings"] = gauges.readings(bursts, found.carrier)
    if card.fingerprints.opened:
        seen = np.hstack(features.opening(bursts if from_start else bursts[:1]))
        inputs["opening"] = np.broadcast_to(seen, (len(bursts), seen.shape[1]))
    return inputs


def as_planes(frames: Samples) -> Floats:
    """Return [frame, I or Q, sample], each frame at a mean power of 1."""
    frames = features.unit_power(frames)
    return np.stack((frames.real, frames.imag), 1)
