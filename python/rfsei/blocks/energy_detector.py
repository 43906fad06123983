"""Stream in, isolated signals out."""

from collections import deque
from typing import TYPE_CHECKING

from gnuradio import gr

from ..arrays import Samples
from ..defaults import FALSE_ALARM_RATE, FFT_SIZE
from ..errors import RfseiError
from ..sensing.sensor import IN_FLIGHT, Sensor, Skipped
from ..sensing.tuning import Tuning
from ..signal import Receipt
from .message_input import MessageInput
from .pdus import DONE, SIGNALS, glue, receipt_from_pdu
from .settings import Detecting
from .signal_pdus import signal_to_pdu
from .stream_input import BUFFER_SAMPLES

if TYPE_CHECKING:
    from ..sensing.array.sensor import ArraySensor

LIVE_IN_FLIGHT = 512  # a busy epoch sends its hundreds of bursts all at once


class SignalOutput(Detecting, MessageInput):
    """Publishes a sensor's signals, and gives it their receipts."""

    def _drive(self, sensor: "Sensor | ArraySensor") -> None:
        self._sensor = sensor
        self._receipts: deque[Receipt] = deque()  # the sensor may be in use on another thread
        self.message_port_register_out(SIGNALS)
        self._listen(DONE, receipt_from_pdu, self._acknowledge)

    @property
    def dropped(self) -> int:
        return self._sensor.dropped

    @property
    def skipped(self) -> Skipped:
        return self._sensor.skipped

    def _start(self) -> None:
        super()._start()
        self._sensor.receipts = self._paths_from(self.gateway)
        receivers = {receiver.name() for receiver, _ in glue.downstream(self.gateway)}
        self._sensor.keeps_unfiltered = "sei_classifier" in receivers  # no other block is worth the copy

    def _paths_from(self, sender: gr.basic_block) -> int:
        """Count the connections to `done` that the sender's messages reach."""
        return sum(receiver.unique_id() == self.unique_id() for receiver, _ in glue.downstream(sender))

    def _acknowledge(self, receipt: Receipt | None) -> None:
        if receipt:
            self._receipts.append(receipt)

    def _pause(self) -> int:
        ended = (receiver for receiver, _ in glue.downstream(self.gateway) if glue.has_ended(receiver))
        if self._sensor.in_flight and any(map(self._paths_from, ended)):
            raise RfseiError(
                "a classifier ended before the detector did, because another block that feeds it ended. "
                "Give each source its own blocks."
            )
        return super()._pause()

    def _open_segment(self, tuning: Tuning) -> None:
        self._sensor.start_segment(tuning, self._settings)

    def _take(self, samples: Samples) -> int:
        """Go on past an epoch's end, since at a low rate a call from the scheduler costs as much as judging one."""
        count = self._sensor.push(samples)
        while self._is_ready() and count < len(samples):
            count += self._sensor.push(samples[count:])
        return count

    def _close_segment(self) -> None:
        self._sensor.end_segment()

    def _is_ready(self) -> bool:
        self._sensor.hurried = self._backlog.is_filling
        while self._receipts:
            self._sensor.acknowledge(self._receipts.popleft())
        for signal in self._sensor.signals():
            self.message_port_pub(SIGNALS, signal_to_pdu(signal))
        return not self._sensor.waiting

    def _is_finished(self) -> bool:
        return self._is_ready() and not self._sensor.in_flight


class energy_detector(SignalOutput):
    """Detects signals in a complex stream, and publishes each on `signals` with its isolated samples.

    Connect the classifier's `records` back to `done`. The detector then limits the signals in flight, learns which
    carriers are proved, and holds the flowgraph open until the last record is out.

    Args:
        sample_rate: of the stream, in samples per second
        fft_size: bins across the band
        false_alarm_rate: the most detections per second of pure noise
        frequency: the tuned frequency in hertz, until an `rx_freq` tag says otherwise
        lossless: at the limit, wait (for files) or else hurry, then drop and count (for radios)
    """

    def __init__(
        self,
        sample_rate: float,
        fft_size: int = FFT_SIZE,
        false_alarm_rate: float = FALSE_ALARM_RATE,
        frequency: float | None = None,
        lossless: bool = True,
    ) -> None:
        super().__init__("energy_detector", sample_rate, fft_size, false_alarm_rate, frequency, lossless)
        limit = IN_FLIGHT if lossless else LIVE_IN_FLIGHT
        self._drive(Sensor(self._settings, lossless=lossless, limit=limit, defers=False))

    def _enlarge_input_buffer(self) -> None:
        """A buffer that outgrows the cache would slow both the source and this block."""
        self._size_input_buffer(BUFFER_SAMPLES)
