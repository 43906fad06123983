"""Stream in, records out."""

from collections.abc import Iterable, Sequence

from ..arrays import Samples
from ..classify.hybrid import Analyser
from ..defaults import FALSE_ALARM_RATE, FFT_SIZE, Mode
from ..engine import Scanner
from ..record import Record
from ..sensing.sensor import Sensor
from ..sensing.settings import DetectorSettings
from ..sensing.tuning import Tuning
from .pdus import RECORDS, record_to_pdu
from .stream_input import StreamInput


class scanner(StreamInput):
    """Detects, isolates, classifies and proves the signals in a complex stream, and publishes them on `records`.

    It takes the parameters of `energy_detector` and `hybrid_classifier`.
    """

    def __init__(
        self,
        sample_rate: float,
        fft_size: int = FFT_SIZE,
        false_alarm_rate: float = FALSE_ALARM_RATE,
        frequency: float | None = None,
        lossless: bool = True,
        mode: str = Mode.HYBRID,
        top: int | None = None,
        model: str | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        super().__init__("scanner", sample_rate, frequency)
        settings = DetectorSettings(self.sample_rate, fft_size, false_alarm_rate)
        self._scanner = Scanner(Sensor(settings, lossless=lossless), Analyser(mode, top, model, labels))
        self.message_port_register_out(RECORDS)

    @property
    def dropped(self) -> int:
        return self._scanner.skipped.dropped

    def _open_segment(self, tuning: Tuning) -> None:
        self._scanner.start_segment(tuning)

    def _take(self, samples: Samples) -> int:
        self._publish(self._scanner.push(samples))
        return len(samples)

    def _close_segment(self) -> None:
        self._publish(self._scanner.end_segment())

    def _publish(self, records: Iterable[Record]) -> None:
        for record in records:
            self.message_port_pub(RECORDS, record_to_pdu(record, self.sample_rate))
