"""A stream and its records in; an annotated recording out."""

from ..arrays import Samples
from ..errors import RfseiError
from ..files import PathLike
from ..record import Record
from ..recordings.live_writing import LiveWriter
from ..sensing.tuning import Tuning
from .pdus import RECORDS, glue
from .record_ports import RecordInput
from .stream_input import StreamInput


class sigmf_sink(StreamInput, RecordInput):
    """Writes its stream as a cf32 SigMF pair, with a capture for each retune and an annotation for each record.

    Give it the same stream as the detector, since records count that stream's samples.

    Args:
        path: either file of the pair, or their name with no suffix
        sample_rate: of the stream, in samples per second
        frequency: the tuned frequency in hertz, until an `rx_freq` tag says otherwise
        description: the recording's `core:description`
        overwrite: replace a recording that exists, rather than refuse
    """

    def __init__(
        self,
        path: PathLike,
        sample_rate: float,
        frequency: float | None = None,
        description: str | None = None,
        overwrite: bool = False,
    ) -> None:
        super().__init__("sigmf_sink", sample_rate, frequency)
        self._writer = LiveWriter(path, sample_rate, frequency, description, overwrite=overwrite)
        self.path, self._rate = self._writer.path, self.sample_rate
        self._announced: dict[int, Record] = {}
        self._listen_for_records(self._annotate)

    def _annotate(self, record: Record) -> None:
        if record.state == "open":
            self._announced[record.signal_id] = record
        else:
            self._announced.pop(record.signal_id, None)
            self._writer.add_records([record])

    def _open_segment(self, tuning: Tuning) -> None:
        if self.sample_rate != self._rate:
            raise RfseiError(f"{self.path}: the rate changed to {self.sample_rate:g} S/s, and a recording has only one")
        self._writer.start_at(tuning)

    def _take(self, samples: Samples) -> int:
        self._writer.append(samples)
        return len(samples)

    def _is_finished(self) -> bool:
        return not self._senders() and not glue.is_queued(self.gateway, RECORDS)

    def _stop(self) -> None:
        """The file stays open, because `lock()` also stops a block, which `unlock()` then starts again."""
        super()._stop()
        self._writer.flush(provisional=self._announced.values())
