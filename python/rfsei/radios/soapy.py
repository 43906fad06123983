"""RTL-SDR, HackRF, Pluto and SoapySDR's other radios."""

import time
from dataclasses import dataclass
from typing import Any

import SoapySDR
from SoapySDR import SOAPY_SDR_RX as RX
from SoapySDR import SoapySDRKwargs as Arguments  # given a dict, SoapySDR takes each key for a radio

from ..arrays import Samples
from .base import WAIT_S, RadioError, RadioSettings, Range
from .hardware import HardwareRadio

# These search USB alone. Pluto's driver also asks the network by mDNS, so it is opened only by name.
USB_DRIVERS = ("hackrf", "rtlsdr", "airspy", "bladerf")
SETTLING_S = 0.02


@dataclass(frozen=True)
class Model:
    rate: float = 10e6
    gain_db: float | None = None
    stream_arguments: tuple[tuple[str, str], ...] = ()


MODELS = {
    # Above 2.4 MS/s it loses samples without a word. Its usual buffers last 55 ms, and these 7 ms.
    "rtlsdr": Model(2.4e6, 30, (("bufflen", "32768"), ("buffers", "128"))),
    "hackrf": Model(20e6, 36),  # above 51 dB the driver turns on the amplifier, which a strong signal can destroy
    "plutosdr": Model(3.84e6, 40),  # what its USB 2 carries; it does not report an overflow
}


def find_soapy_radios(arguments: dict[str, str]) -> list[dict[str, str]]:
    """Ask the named driver, or else those for USB. With no driver named, SoapySDR would ask every one."""
    hints = [arguments] if "driver" in arguments else [arguments | {"driver": driver} for driver in USB_DRIVERS]
    return [dict(found) | hint for hint in hints for found in SoapySDR.Device.enumerate(Arguments(hint))]


def _span(ranges: list[Any]) -> Range:
    return min(limits.minimum() for limits in ranges), max(limits.maximum() for limits in ranges)


class SoapyRadio(HardwareRadio):
    def __init__(self, arguments: dict[str, str], settings: RadioSettings) -> None:
        self.name = arguments.get("label") or arguments["driver"]
        self._model = MODELS.get(arguments["driver"], Model())
        self._stream: Any = None
        with self._driver_errors():
            self._device = device = SoapySDR.Device(Arguments(arguments))
            self._require_channels(settings.channels, device.getNumChannels(RX))
            self.frequency_range = _span(device.getFrequencyRange(RX, 0))
            self.rate_range = _span(device.getSampleRateRange(RX, 0))
            self.gain_range = _span([device.getGainRange(RX, 0)])
            self._set_up(settings, self._model.rate, self._model.gain_db)

    def _set_rate(self, rate: float) -> float:
        for channel in range(self.channels):
            self._device.setSampleRate(RX, channel, rate)
        return self._device.getSampleRate(RX, 0)

    def _set_gain(self, gain_db: float) -> float:
        for channel in range(self.channels):
            if self._device.hasGainMode(RX, channel):
                self._device.setGainMode(RX, channel, False)  # automatic gain would move the noise floor
            self._device.setGain(RX, channel, gain_db)
        return self._device.getGain(RX, 0)

    def _antennas(self) -> list[str]:
        return list(self._device.listAntennas(RX, 0))

    def _set_antenna(self, antenna: str) -> None:
        for channel in range(self.channels):
            self._device.setAntenna(RX, channel, antenna)

    def _restart_at(self, frequency_hz: float) -> float:
        """Drivers keep their queued samples across a retune, and only a new stream is sure to have none."""
        self._close_stream()
        for channel in range(self.channels):
            self._device.setFrequency(RX, channel, frequency_hz)
        time.sleep(SETTLING_S)
        self._stream = self._device.setupStream(
            RX, SoapySDR.SOAPY_SDR_CF32, list(range(self.channels)), Arguments(dict(self._model.stream_arguments))
        )
        if status := self._device.activateStream(self._stream):
            raise RadioError(f"{self.name} does not start ({SoapySDR.errToStr(status)}). Is another program using it?")
        return self._device.getFrequency(RX, 0)

    def _receive(self, buffer: Samples) -> int:
        """Times are left unread: few of these radios have a clock, and the RTL-SDR's driver makes one up."""
        rows = list(buffer)
        status = self._device.readStream(self._stream, rows, buffer.shape[1], timeoutUs=round(WAIT_S * 1e6)).ret
        if status < 0 and status != SoapySDR.SOAPY_SDR_TIMEOUT:
            self._timeline.gap()
        return max(status, 0)

    def _close_stream(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            self._device.deactivateStream(stream)
            self._device.closeStream(stream)

    def _release(self) -> None:
        try:
            self._close_stream()
        finally:
            self._device.close()
