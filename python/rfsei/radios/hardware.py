"""What USRPs and SoapySDR's radios have in common: defaults, checks, the oscillator's error, and going away."""

import time
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from ..arrays import Samples
from .base import CHUNK_S, Chunk, Radio, RadioError, RadioLostError, RadioSettings, Range, too_few_channels
from .timeline import Timeline

SILENCE_S = 3.0  # a radio that streams nothing for this long has gone
# Advertising channel 38 of BLE with WiFi's 3 to 5; or, for a tuner that ends below that, LTE's band 20 downlink.
DEFAULT_FREQUENCIES_HZ = (2430e6, 806e6)


class HardwareRadio(Radio):
    """A subclass opens its device, sets `name` and the ranges, and calls `_set_up`."""

    frequency_range: Range
    gain_range: Range
    _is_open = True
    _silent_s = 0.0

    def _set_up(self, settings: RadioSettings, default_rate: float, default_gain_db: float | None = None) -> None:
        self.channels = settings.channels
        self._oscillator = 1 + settings.ppm * 1e-6
        rate = settings.sample_rate or min(default_rate, self.rate_range[1])
        self.sample_rate = self._set_rate(self._within("rate", rate, self.rate_range, "S/s"))
        gain_db = next(db for db in (settings.gain_db, default_gain_db, sum(self.gain_range) / 2) if db is not None)
        self.gain_db = self._set_gain(self._within("gain", gain_db, self.gain_range, "dB"))
        if settings.antenna:
            self._set_antenna(self._among(settings.antenna, self._antennas()))
        self._timeline = Timeline(self.sample_rate)
        low_hz, high_hz = self.frequency_range
        default_hz = next((hz for hz in DEFAULT_FREQUENCIES_HZ if low_hz <= hz <= high_hz), (low_hz + high_hz) / 2)
        self._tune(default_hz if settings.frequency_hz is None else settings.frequency_hz)

    def tune(self, frequency_hz: float) -> None:
        with self._driver_errors(RadioLostError):
            self._tune(frequency_hz)

    def set_gain(self, gain_db: float) -> None:
        with self._driver_errors(RadioLostError):
            self.gain_db = self._set_gain(self._within("gain", gain_db, self.gain_range, "dB"))
        self._timeline.split()  # the noise floor has moved

    def read(self) -> Chunk:
        buffer = np.empty((self.channels, max(round(CHUNK_S * self.sample_rate), 1)), np.complex64)
        began = time.monotonic()
        with self._driver_errors(RadioLostError):
            count = self._receive(buffer)
        self._silent_s = 0.0 if count else self._silent_s + time.monotonic() - began
        if self._silent_s > SILENCE_S:
            raise RadioLostError(f"{self.name} has sent nothing for {SILENCE_S:g} s. Check its cable and its power.")
        samples = buffer[0, :count] if self.channels == 1 else buffer[:, :count].T
        return self._timeline.chunk(samples if 2 * count >= buffer.shape[1] else samples.copy())

    def close(self) -> None:
        is_open, self._is_open = self._is_open, False
        with suppress(RuntimeError):  # it has gone already
            if is_open:
                self._release()

    def _tune(self, frequency_hz: float) -> None:
        self._within("frequency", frequency_hz, self.frequency_range, "Hz")
        self.frequency_hz = round(self._restart_at(frequency_hz / self._oscillator) * self._oscillator, 3)
        self._silent_s = 0.0
        self._timeline.restart(self.frequency_hz)

    def _require_channels(self, wanted: int, present: int) -> None:
        if wanted > present:
            raise too_few_channels(self.name, present, wanted)

    @contextmanager
    def _driver_errors(self, kind: type[RadioError] = RadioError) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, ValueError, LookupError) as error:  # as the bindings raise C++'s exceptions
            raise kind(f"{self.name}: {' '.join(str(error).split())}") from error

    @abstractmethod
    def _set_rate(self, rate: float) -> float:
        """Return the rate that the radio took."""

    @abstractmethod
    def _set_gain(self, gain_db: float) -> float:
        """Return the gain that the radio took."""

    @abstractmethod
    def _antennas(self) -> list[str]: ...

    @abstractmethod
    def _set_antenna(self, antenna: str) -> None: ...

    @abstractmethod
    def _restart_at(self, frequency_hz: float) -> float:
        """Discard the samples on their way, tune, and stream. Return the frequency that the radio took."""

    @abstractmethod
    def _receive(self, buffer: Samples) -> int:
        """Fill the start of each channel's row, tell the timeline of times and gaps, and return the count."""

    @abstractmethod
    def _release(self) -> None: ...
