"""Frames or signals in; records that name the radio out."""

from ..arrays import Samples
from ..emitters.aligning import trimmed
from ..emitters.identifying import EmitterIdentifier
from ..errors import require_range
from ..files import PathLike
from ..record import Record
from ..signal import Signal
from .burst_input import BurstInput


class sei_classifier(BurstInput):
    """Names the radio of each burst. Connect either a framer to its input, or a detector to `signals`.

    Args:
        model: an ONNX file from `rfsei train emitters`
        frames: the most that one decision takes; a longer burst, or a stream with no tags, gives several records
        closed_set: always name the best emitter, never "unknown"
        rule: "joint", "sum" or "multinomial"; by default, the model's best
    """

    def __init__(self, model: PathLike, frames: int = 244, closed_set: bool = False, rule: str | None = None) -> None:
        require_range("frames", frames, 1, 1 << 16)
        self._identifier = EmitterIdentifier(model, closed_set, rule)
        self.model = self._identifier.model
        super().__init__("sei_classifier", self.model.channel, self.model.frame_length, int(frames))

    def _from_frames(self, record: Record, samples: Samples, from_start: bool) -> Record:
        if from_start and len(cut := trimmed(samples, self.model.card.lead, self.channel)) >= self.frame_length:
            samples = cut
        return self._identifier.of_samples(record, samples, from_start)

    def _from_signal(self, record: Record, signal: Signal) -> Record:
        return self._identifier(record, signal)
