"""USRPs, through UHD."""

import os
import time
from typing import Any

import numpy as np

from ..arrays import Samples
from .base import WAIT_S, RadioError, RadioSettings
from .hardware import HardwareRadio

os.environ.setdefault("UHD_LOG_CONSOLE_LEVEL", "warning")
os.environ.setdefault("UHD_LOG_FASTPATH_DISABLE", "1")  # its "O" for an overflow, which we count
import uhd

USB_TYPES = ("b200", "b100", "usrp1")  # the search for any other type broadcasts on the network
ADDRESS_KEYS = ("addr", "mgmt_addr", "resource")
DEFAULT_RATE = 23.04e6  # holds a WiFi channel or any LTE carrier
# UHD's 16 USB frames last 1 ms at that rate, and a Python thread can be later. These fill half of Linux's allowance.
BUFFERING = {"b200": {"num_recv_frames": "1024"}}
COMMAND_LEAD_S = 0.05  # for a timed command to reach every channel before its time
SETTLING_S = 0.005
LOCK_PATIENCE_S = 1.0


def find_usrps(arguments: dict[str, str]) -> list[dict[str, str]]:
    """Search USB alone, unless the arguments say where to look."""
    if any(key.rstrip("0123456789") in ADDRESS_KEYS for key in arguments):
        return [arguments]
    if arguments.get("type", USB_TYPES[0]) not in USB_TYPES:
        raise RadioError(
            f"a USRP of type {arguments['type']} is on the network, which is never searched. "
            "Give its address, such as --radio uhd:addr=192.168.10.2."
        )
    hints = [arguments] if "type" in arguments else [arguments | {"type": kind} for kind in USB_TYPES]
    return [
        BUFFERING.get(hint["type"], {}) | found.to_dict() | hint
        for hint in hints
        for found in uhd.find(uhd.types.DeviceAddr(_spelt(hint)))
    ]


def _spelt(arguments: dict[str, str]) -> str:
    return ",".join(f"{key}={value}" for key, value in arguments.items() if value)


class Usrp(HardwareRadio):
    name = "the USRP"

    def __init__(self, arguments: dict[str, str], settings: RadioSettings) -> None:
        self._streamer: Any = None
        self._metadata = uhd.types.RXMetadata()
        with self._driver_errors():
            self._device = device = uhd.usrp.MultiUSRP(_spelt(arguments))
            about = device.get_usrp_rx_info()
            self.name = f"USRP {about['mboard_id']} (serial {about['mboard_serial']})"
            self._require_channels(settings.channels, device.get_rx_num_channels())
            self.frequency_range, self.gain_range, self.rate_range = (
                (limits.start(), limits.stop())
                for limits in (device.get_rx_freq_range(), device.get_rx_gain_range(), device.get_rx_rates())
            )
            if arguments.get("type") == "b200":  # it lists the rates of its present clock, which follows the rate
                self.rate_range = self.rate_range[0], 61.44e6 / settings.channels
            self._set_up(settings, DEFAULT_RATE / settings.channels)

    def _set_rate(self, rate: float) -> float:
        self._device.set_rx_rate(rate)
        if self._device.get_num_mboards() > 1:
            self._device.set_time_unknown_pps(uhd.types.TimeSpec(time.time() + 2))  # it takes two pulses
        else:
            self._device.set_time_now(uhd.types.TimeSpec(time.time()))  # after the rate, which may change the clock
        return self._device.get_rx_rate()

    def _set_gain(self, gain_db: float) -> float:
        for channel in range(self.channels):
            self._device.set_rx_gain(gain_db, channel)
        return self._device.get_rx_gain()

    def _antennas(self) -> list[str]:
        return self._device.get_rx_antennas()

    def _set_antenna(self, antenna: str) -> None:
        for channel in range(self.channels):
            self._device.set_rx_antenna(antenna, channel)

    def _restart_at(self, frequency_hz: float) -> float:
        if self._streamer:
            self._stop()
        else:
            formats = uhd.usrp.StreamArgs("fc32", "sc16")
            formats.channels = list(range(self.channels))
            self._streamer = self._device.get_rx_stream(formats)
        for channel in range(self.channels):
            self._device.set_rx_freq(uhd.types.TuneRequest(frequency_hz), channel)
        self._wait_for_lock()
        command = uhd.types.StreamCMD(uhd.types.StreamMode.start_cont)
        command.stream_now = self.channels == 1  # several start at one time, or their samples would not line up
        command.time_spec = self._device.get_time_now() + uhd.types.TimeSpec(COMMAND_LEAD_S)
        self._streamer.issue_stream_cmd(command)
        return self._device.get_rx_freq()

    def _wait_for_lock(self) -> None:
        sensed = [
            channel for channel in range(self.channels) if "lo_locked" in self._device.get_rx_sensor_names(channel)
        ]
        deadline = time.monotonic() + LOCK_PATIENCE_S
        time.sleep(SETTLING_S)
        while not all(self._device.get_rx_sensor("lo_locked", channel).to_bool() for channel in sensed):
            if time.monotonic() > deadline:
                raise RadioError(f"{self.name} did not lock to the frequency. Try another, or check its reference.")
            time.sleep(SETTLING_S)

    def _receive(self, buffer: Samples) -> int:
        """An overflow comes with no samples, and the time of the next ones tells how many were lost."""
        count = self._streamer.recv(buffer, self._metadata, WAIT_S)
        codes = uhd.types.RXMetadataErrorCode
        if count and self._metadata.has_time_spec:
            self._timeline.stamp(self._metadata.time_spec.get_full_secs(), self._metadata.time_spec.get_frac_secs())
        elif self._metadata.error_code not in (codes.none, codes.timeout):
            self._timeline.gap(0 if self._metadata.error_code == codes.overflow else None)
        return count

    def _stop(self) -> None:
        self._streamer.issue_stream_cmd(uhd.types.StreamCMD(uhd.types.StreamMode.stop_cont))
        stale = np.empty((self.channels, 1 << 16), np.complex64)
        deadline = time.monotonic() + LOCK_PATIENCE_S
        while time.monotonic() < deadline:
            count = self._streamer.recv(stale, self._metadata, WAIT_S)
            is_empty = not count and self._metadata.error_code == uhd.types.RXMetadataErrorCode.timeout
            if is_empty or self._metadata.end_of_burst:
                return

    def _release(self) -> None:
        try:
            if self._streamer:
                self._stop()
        finally:
            self._streamer = self._device = None  # UHD frees the device with its last reference
