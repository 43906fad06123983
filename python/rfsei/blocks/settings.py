"""The parameters that several blocks share, and their setters."""

from collections.abc import Sequence
from typing import Any

from ..classify.hybrid import Analyser
from ..sensing.settings import DetectorSettings
from .stream_input import StreamInput


class Detecting(StreamInput):
    """A new setting ends every signal, as a retune does."""

    def __init__(
        self,
        name: str,
        sample_rate: float,
        fft_size: int,
        false_alarm_rate: float,
        frequency_hz: float | None,
        lossless: bool,
        channels: int = 1,
    ) -> None:
        super().__init__(name, sample_rate, frequency_hz, lossless, channels)
        self._set_detector(fft_size, false_alarm_rate)

    @property
    def _settings(self) -> DetectorSettings:
        return DetectorSettings(self.sample_rate, self._fft_size, self._false_alarm_rate)

    def set_fft_size(self, fft_size: int) -> None:
        self._set_detector(fft_size, self._false_alarm_rate)

    def set_false_alarm_rate(self, false_alarm_rate: float) -> None:
        self._set_detector(self._fft_size, false_alarm_rate)

    def _set_detector(self, fft_size: int, false_alarm_rate: float) -> None:
        DetectorSettings(self.sample_rate, fft_size, false_alarm_rate)  # refuses them in the caller's thread
        self._fft_size: int = fft_size
        self._false_alarm_rate: float = false_alarm_rate
        self._timeline.request(self._timeline.split)


class Classifying:
    """A new setting holds from the next signal on."""

    def set_mode(self, mode: str) -> None:
        self._set_analyser(**self._choices | {"mode": mode})

    def set_top(self, top: int | None) -> None:
        self._set_analyser(**self._choices | {"top": top})

    def set_model(self, model: str | None) -> None:
        self._set_analyser(**self._choices | {"model": model})

    def set_labels(self, labels: Sequence[str] | None) -> None:
        self._set_analyser(**self._choices | {"labels": labels})

    def _set_analyser(self, **choices: Any) -> None:
        self._analyser = Analyser(**choices)
        self._choices: dict[str, Any] = choices
