"""Stream in, records out."""

from collections.abc import Iterable, Sequence

from ..arrays import Samples
from ..defaults import FALSE_ALARM_RATE, FFT_SIZE, Mode
from ..engine import Scanner
from ..record import Record
from ..sensing.sensor import Sensor, Skipped
from ..sensing.tuning import Tuning
from .pdus import RECORDS
from .record_ports import publish
from .settings import Classifying, Detecting


class scanner(Detecting, Classifying):
    """Detects, isolates, classifies and proves the signals in a complex stream, and publishes them on `records`.

    It takes the parameters of `energy_detector` and `hybrid_classifier`. With `emitters`, an ONNX file from
    `rfsei train emitters`, it also names each burst's radio.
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
        emitters: str | None = None,
    ) -> None:
        super().__init__("scanner", sample_rate, fft_size, false_alarm_rate, frequency, lossless)
        self._set_analyser(mode=mode, top=top, model=model, labels=labels)
        identify = None
        if emitters:
            from ..emitters.identifying import EmitterIdentifier

            identify = EmitterIdentifier(emitters)
        self._scanner = Scanner(Sensor(self._settings), self._analyser, identify)
        self.message_port_register_out(RECORDS)

    @property
    def skipped(self) -> Skipped:
        """What was left out to keep up, short of dropping samples."""
        return self._scanner.skipped

    def _is_ready(self) -> bool:
        self._scanner.analyser, self._scanner.hurried = self._analyser, self._backlog.is_filling
        self._publish(self._scanner.poll())
        return True

    def _open_segment(self, tuning: Tuning) -> None:
        self._scanner.start_segment(tuning, self._settings)

    def _take(self, samples: Samples) -> int:
        self._publish(self._scanner.push(samples))
        return len(samples)

    def _close_segment(self) -> None:
        self._publish(self._scanner.end_segment())

    def _publish(self, records: Iterable[Record]) -> None:
        publish(self, records, self.sample_rate)
