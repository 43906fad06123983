"""Scan a recording, or an array of samples."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from .arrays import Samples
from .classify.hybrid import Analyser
from .defaults import FALSE_ALARM_RATE, FFT_SIZE
from .dsp.levels import LOWEST_DB, mean_power, to_db
from .dsp.packed import unpacked
from .engine import Identify, Scanner
from .errors import SettingError
from .frozen import altered
from .record import Record
from .recordings import ArrayRecording, Recording
from .recordings.plausibility import FAINTEST_DBFS
from .sensing.array.antennas import Antennas
from .sensing.array.sensor import ArraySensor
from .sensing.sensor import Sensor
from .sensing.settings import DetectorSettings
from .sensing.tuning import Tuning


class Scan:
    """The scan of one recording, in memory that does not grow with it."""

    def __init__(
        self,
        recording: Recording,
        analyser: Analyser | None = None,
        *,
        fft_size: int = FFT_SIZE,
        false_alarm_rate: float = FALSE_ALARM_RATE,
        identify: Identify | None = None,
    ) -> None:
        self._recording = recording
        self._loudest_dbfs = -math.inf  # of the chunks, until one is loud enough or a signal is found
        settings = DetectorSettings(recording.sample_rate, fft_size, false_alarm_rate)
        antennas = recording.antennas if isinstance(recording, ArrayRecording) else None
        self._scanner = Scanner(_sensor(settings, antennas), analyser, identify)

    def records(self, progress: Callable[[int], object] = lambda count: None) -> Iterator[Record]:
        """Yield each record as soon as its signal has ended. `progress` is given the length of each chunk scanned."""
        for record in self._all_records(progress):
            is_mirror = self._recording.is_real and record.offset_hz < -record.bandwidth_hz / 4
            if record.state == "closed" and not is_mirror:
                self._loudest_dbfs = math.inf  # floats may be tiny by design
                yield altered(record, recording=self._recording.path)

    def warnings(self) -> list[str]:
        warnings = self._recording.warnings()
        if isinstance(sensor := self._scanner.sensor, ArraySensor):
            warnings += [f"{self._recording.path}: {warning}" for warning in sensor.warnings()]
        if -math.inf < self._loudest_dbfs < FAINTEST_DBFS:
            level = (
                "the samples are all 0"
                if self._loudest_dbfs == LOWEST_DB
                else f"the level is only {self._loudest_dbfs:.0f} dBFS"
            )
            warnings.append(f"{self._recording.path}: {level}. Check the antenna and the gain.")
        if clipping := self._scanner.sensor.worst_clipping:
            warnings.append(
                f"{self._recording.path}: up to {clipping:.1%} of the I and Q values are clipped, which adds false "
                "signals and hides weak ones. Record with less gain."
            )
        return warnings

    def _all_records(self, progress: Callable[[int], object]) -> Iterator[Record]:
        for segment in self._recording.segments:
            time = segment.time.timestamp() if segment.time else None
            self._scanner.start_segment(Tuning(segment.sample_start, segment.frequency_hz, time))
            for chunk in self._recording.packed_chunks(segment):
                if self._loudest_dbfs < FAINTEST_DBFS:
                    self._loudest_dbfs = max(self._loudest_dbfs, to_db(mean_power(unpacked(chunk))))
                yield from self._scanner.push(chunk)
                progress(len(chunk))
            yield from self._scanner.end_segment()


def scan_samples(
    samples: Samples,
    sample_rate: float,
    frequency_hz: float | None = None,
    analyser: Analyser | None = None,
    antennas: Antennas | None = None,
) -> list[Record]:
    """Return the records of an array of complex samples, which with `antennas` has a column for each."""
    scanner = Scanner(_sensor(DetectorSettings(sample_rate), antennas), analyser)
    scanner.start_segment(Tuning(frequency_hz=frequency_hz))
    if np.ndim(samples) != 1 and not antennas:
        raise SettingError(f"samples have the shape {np.shape(samples)}, but must be one channel in one dimension")
    records = [*scanner.push(np.asarray(samples, np.complex64)), *scanner.end_segment()]
    return [record for record in records if record.state == "closed"]


def _sensor(settings: DetectorSettings, antennas: Antennas | None) -> Sensor | ArraySensor:
    return ArraySensor(settings, antennas) if antennas else Sensor(settings)
