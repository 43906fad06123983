"""Frames or signals in; an export out."""

from collections import deque
from dataclasses import replace
from pathlib import Path

from ..arrays import Samples
from ..emitters.aligning import burst_in, trimmed
from ..emitters.channel import Channel
from ..emitters.dataset import Dataset
from ..emitters.marks import Mark, are_simultaneous
from ..emitters.writing import DatasetWriter, Layout
from ..errors import SettingError
from ..files import PathLike
from ..record import UNKNOWN, Record
from ..signal import Signal
from .burst_input import BurstInput

LEAD = 16  # samples kept before a burst's amplitude comes up
LONGEST_BURST = 1 << 18
RECENT = 256  # bursts
COLUMNS = ("recording", "receiver", "day")


class dataset_sink(BurstInput):
    """Writes each burst, under the name of the radio that is on, as `rfsei export` does. It is finished at the stop.

    Connect either a framer to its input, or a detector to `signals`. Each stored burst's record has that name.

    Args:
        path: the folder to write
        sample_rate: of the frames; signals are brought to it
        emitter: the radio's name
        frame_length: samples in a frame
        frequency: the radios' nominal frequency; by default, wherever the receiver is tuned
        receiver: this receiver's name
        overwrite: replace an export that exists, rather than refuse
    """

    def __init__(
        self,
        path: PathLike,
        sample_rate: float,
        emitter: str,
        frame_length: int = 128,
        frequency: float | None = None,
        receiver: str = "",
        overwrite: bool = False,
    ) -> None:
        self.set_emitter(emitter)
        self.path, self._receiver, self._layout = Path(path), receiver, Layout(frame_length=frame_length)
        self.bursts, self._recent = 0, deque[Mark](maxlen=RECENT)
        channel = Channel(sample_rate, frequency)
        DatasetWriter(path, channel, COLUMNS, self._layout, overwrite).discard()  # refuse now, not at the start
        self._overwrite = overwrite
        super().__init__("dataset_sink", channel, frame_length, max(LONGEST_BURST // frame_length, 1))

    def set_emitter(self, emitter: str) -> None:
        if not emitter.strip() or emitter.strip().lower() == UNKNOWN or not emitter.isprintable():
            raise SettingError(f"emitter is {emitter!r}, but must be the radio's name, on one line")
        self.emitter = emitter.strip()

    def _start(self) -> None:
        super()._start()
        self._writer = DatasetWriter(self.path, self.channel, COLUMNS, self._layout, self._overwrite or self.bursts > 0)
        if self.bursts:  # `lock()` also stops a block, which `unlock()` then starts again
            self._writer.add_dataset(Dataset.open(self.path))

    def _stop(self) -> None:
        super()._stop()
        with self._writer as writer:
            if self.bursts:
                writer.finish()
            else:
                self._warn(f"no burst came, so {self.path} was not written")

    def _from_frames(self, record: Record, samples: Samples, from_start: bool) -> Record:
        return self._stored(record, trimmed(samples, LEAD) if from_start else samples)

    def _from_signal(self, record: Record, signal: Signal) -> Record:
        """One radio is on, so a later signal of the same time is a weaker piece of its burst."""
        burst, mark = burst_in(signal, record, self.channel, LEAD, LONGEST_BURST), Mark.of(record)
        if not burst or any(are_simultaneous(mark, other) for other in self._recent):
            return record
        self._recent.append(mark)
        return self._stored(record, burst[0])

    def _stored(self, record: Record, samples: Samples) -> Record:
        labels = {"emitter": self.emitter, "recording": str(self.path), "receiver": self._receiver}
        added = self._writer.add(samples[None], labels | {"day": (record.time or "")[:10]})
        self.bursts += added
        return replace(record, emitter=self.emitter) if added else record
