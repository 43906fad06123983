"""One stream per antenna in, one signal per direction out."""

from ..defaults import FALSE_ALARM_RATE, FFT_SIZE
from ..errors import SettingError
from ..files import PathLike
from ..sensing.array.antennas import Antennas, Described, geometry_of
from ..sensing.array.sensor import ArraySensor
from ..sensing.sensor import IN_FLIGHT
from .energy_detector import LIVE_IN_FLIGHT, SignalOutput


class mmse_beamformer(SignalOutput):
    """Detects signals at an antenna array, and publishes each direction's on `signals` with its bearing.

    It takes the place of `energy_detector`. Connect the classifier's `records` back to `done`, as for that block.

    Args:
        sample_rate: of each stream, in samples per second
        array: each input's position in wavelengths, left to right looking out; the text of `--array`; a `Geometry`;
            or None, to separate signals and give no bearings
        channels: how many inputs there are, which by default `array` says
        calibration: a file from `rfsei calibrate`
        fft_size: the detector's bins across the band
        false_alarm_rate: the most detections per second of pure noise
        frequency: the tuned frequency in hertz, until an `rx_freq` tag on input 0 says otherwise
        lossless: at the limit, wait (for files) or else hurry, then drop and count (for radios)
    """

    def __init__(
        self,
        sample_rate: float,
        array: Described,
        channels: int | None = None,
        calibration: PathLike | None = None,
        fft_size: int = FFT_SIZE,
        false_alarm_rate: float = FALSE_ALARM_RATE,
        frequency: float | None = None,
        lossless: bool = True,
    ) -> None:
        if channels is None:
            if (geometry := geometry_of(array)) is None:
                raise SettingError("channels must be given for an array whose positions are unknown")
            channels = len(geometry.points)
        antennas = Antennas.described(channels, array, calibration)
        super().__init__("mmse_beamformer", sample_rate, fft_size, false_alarm_rate, frequency, lossless, channels)
        limit = IN_FLIGHT if lossless else LIVE_IN_FLIGHT
        self._array = ArraySensor(self._settings, antennas, lossless=lossless, limit=limit)
        self._warned: set[str] = set()
        self._drive(self._array)

    def _is_ready(self) -> bool:
        is_ready = super()._is_ready()
        for warning in self._array.warnings():
            if warning not in self._warned:
                self._warned.add(warning)
                self._warn(warning)
        return is_ready
