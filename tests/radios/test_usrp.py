"""A pretended USRP that takes UHD's own types. UHD's search is never started."""

import time
from collections import deque
from types import SimpleNamespace

import numpy as np
import pytest
import uhd
from fake_radios import read_samples

from gnuradio.rfsei.radios import RadioError, RadioLostError, RadioSettings, open_radio

CODES, MODES = uhd.types.RXMetadataErrorCode, uhd.types.StreamMode
REAL_DEVICE = uhd.usrp.MultiUSRP


class Streamer:
    """Each sample is the frequency in gigahertz at which it was received, plus j times its channel."""

    def __init__(self, device):
        self.device, self.queue, self.commands = device, deque(), []
        self.clock, self.is_streaming = device.now, False

    def issue_stream_cmd(self, command):
        self.commands.append(command)
        self.is_streaming = not self.is_streaming
        if not self.is_streaming:
            self.queue.extend([self.device.frequencies[0]] * 3)  # already on their way

    def recv(self, buffer, metadata, timeout):
        assert buffer.flags.c_contiguous  # UHD would fill a copy of any other
        step = (
            self.queue.popleft() if self.queue else self.device.frequencies[0] if self.is_streaming else CODES.timeout
        )
        if isinstance(step, Exception):
            raise step
        if isinstance(step, CODES):
            metadata.error_code = step
            self.clock += uhd.types.TimeSpec(12_345 / self.device.rate * (step == CODES.overflow))
            return 0
        metadata.error_code, metadata.time_spec = CODES.none, self.clock + uhd.types.TimeSpec(0.0)
        buffer[:] = step / 1e9 + 1j * np.arange(len(buffer))[:, None]
        self.clock += uhd.types.TimeSpec(buffer.shape[1] / self.device.rate)
        return buffer.shape[1]


class Device:
    def __init__(self, arguments):
        self.arguments, self.frequencies, self.gains, self.antennas = arguments, {}, {}, {}
        self.answers = {
            "get_usrp_rx_info": {"mboard_id": "B210", "mboard_serial": "31F59A2"},
            "get_rx_num_channels": 2,
            "get_num_mboards": 1,
            "get_rx_freq_range": uhd.types.MetaRange(42e6, 6.008e9, 0),
            "get_rx_gain_range": uhd.types.MetaRange(0, 76, 1),
            "get_rx_rates": uhd.types.MetaRange(31_250, 16e6, 0),
            "get_rx_antennas": ["TX/RX", "RX2"],
            "get_rx_sensor_names": ["lo_locked"],
            "get_rx_sensor": uhd.types.SensorValue("LO", True, "locked", "unlocked"),
        }

    def __getattr__(self, name):
        return lambda *arguments: self.answers[name]

    def set_rx_rate(self, rate):
        self.rate = self.answers["get_rx_rate"] = rate

    def set_time_now(self, now):
        self.now = self.answers["get_time_now"] = now

    def set_rx_gain(self, gain, channel):
        self.gains[channel] = self.answers["get_rx_gain"] = gain

    def set_rx_antenna(self, antenna, channel):
        self.antennas[channel] = antenna

    def set_rx_freq(self, request, channel):
        self.frequencies[channel] = self.answers["get_rx_freq"] = request.target_freq

    def get_rx_stream(self, formats):
        assert formats.cpu_format == "fc32"
        self.streamer = Streamer(self)
        return self.streamer


@pytest.fixture(autouse=True)
def usb(monkeypatch):
    seen = SimpleNamespace(hints=[], device=None)

    def find(hint):
        seen.hints.append(hint.to_dict())
        return [uhd.types.DeviceAddr("type=b200,serial=31F59A2,name=")] * (hint.to_dict()["type"] == "b200")

    def make(arguments):
        seen.device = Device(arguments)
        return seen.device

    monkeypatch.setattr(uhd, "find", find)
    monkeypatch.setattr(uhd.usrp, "MultiUSRP", make)
    # The real one is read-only from Python.
    monkeypatch.setattr(uhd.types, "RXMetadata", lambda: SimpleNamespace(has_time_spec=True, end_of_burst=False))
    return seen


def test_the_pretended_device_has_only_what_uhd_has():
    names = [*Device("").answers, *(name for name in vars(Device) if not name.startswith("_"))]
    assert [name for name in names if not hasattr(REAL_DEVICE, name)] == []


def test_defaults_search_usb_alone_and_suit_the_radio(usb):
    with open_radio(RadioSettings()) as radio:
        assert radio.description == "USRP B210 (serial 31F59A2) at 2430 MHz, 23.04 MS/s, gain 38 dB"
        assert radio.read().tuning.time == pytest.approx(time.time(), abs=30)
    assert usb.hints == [{"type": "b200"}, {"type": "b100"}, {"type": "usrp1"}]
    assert sorted(usb.device.arguments.split(",")) == ["num_recv_frames=1024", "serial=31F59A2", "type=b200"]
    assert not usb.device.streamer.is_streaming


def test_the_network_is_used_only_at_a_given_address(usb):
    with pytest.raises(RadioError, match="Give its address"):
        open_radio(RadioSettings("uhd:type=x300"))
    open_radio(RadioSettings("uhd:type=x300, addr=192.0.2.1")).close()
    assert (usb.hints, usb.device.arguments) == ([], "type=x300,addr=192.0.2.1")


def test_an_overflow_is_a_gap_of_known_length(usb):
    with open_radio(RadioSettings("uhd")) as radio:
        usb.device.streamer.queue.extend([1.0, CODES.timeout, 1.0, CODES.overflow, 1.0, CODES.bad_packet, 1.0])
        chunks = read_samples(radio, 4 * 115_200)
    assert [(chunk.starts_segment, chunk.lost) for chunk in chunks] == [(1, 0), (0, 0), (1, 12_345), (1, None)]


def test_no_sample_from_before_a_retune_follows_it_and_ppm_is_corrected():
    with open_radio(RadioSettings("uhd", 1e9, ppm=20)) as radio:
        radio.read()
        radio.tune(2e9)
        chunk = radio.read()
    assert (chunk.starts_segment, chunk.lost, chunk.tuning.frequency_hz) == (True, 0, 2e9)
    assert chunk.samples == pytest.approx(2 / 1.00002, rel=1e-6)


def test_several_channels_are_set_alike_and_start_together(usb):
    with open_radio(RadioSettings("uhd", 1e9, gain_db=10, antenna="RX2", channels=2)) as radio:
        assert radio.read().samples[0].tolist() == [1, 1 + 1j]
    assert (usb.device.gains, usb.device.antennas) == ({0: 10, 1: 10}, {0: "RX2", 1: "RX2"})
    assert not usb.device.streamer.commands[0].stream_now


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frequency_hz": 2440}, r"frequency of 2440 Hz. Give one from 4.2e\+07 to 6.008e\+09"),
        ({"gain_db": 90}, "gain of 90 dB. Give one from 0 to 76"),
        ({"sample_rate": 40e6, "channels": 2}, r"rate of 4e\+07 S/s. Give one from 31250 to 3.072e\+07"),
        ({"antenna": "rx"}, "Choose from TX/RX, RX2"),
        ({"channels": 4}, "has 2 channels, not 4"),
    ],
)
def test_a_setting_that_uhd_would_clip_is_refused(options, message):
    with pytest.raises(RadioError, match=message):
        open_radio(RadioSettings("uhd", **options))


def test_an_unplugged_or_silent_radio_is_lost(usb, monkeypatch):
    monkeypatch.setattr("gnuradio.rfsei.radios.hardware.SILENCE_S", 0)
    with open_radio(RadioSettings("uhd")) as radio:
        usb.device.streamer.queue.extend([RuntimeError("usb rx6 transfer status:\n NO_DEVICE"), CODES.timeout])
        with pytest.raises(RadioLostError, match=r"B210 .* status: NO_DEVICE"):
            radio.read()
        with pytest.raises(RadioLostError, match="has sent nothing"):
            radio.read()
