"""Choosing a radio, and saying why there is none. No driver's search is started."""

import sys

import numpy as np
import pytest
import SoapySDR
import uhd
from fake_radios import read_samples

from gnuradio.rfsei import RfseiError
from gnuradio.rfsei.health import CHECKS
from gnuradio.rfsei.radios import RadioError, RadioSettings, open_radio, recorded_rate, usb
from gnuradio.rfsei.recordings import RecordingWriter, write_recording


@pytest.fixture(autouse=True)
def asked(monkeypatch, tmp_path):
    hints = []
    monkeypatch.setattr(uhd, "find", lambda hint: hints.append(hint.to_dict()) or [])
    monkeypatch.setattr(SoapySDR.Device, "enumerate", lambda hint: hints.append(dict(hint)) or [])
    monkeypatch.setattr(usb, "DEVICES", tmp_path / "devices")
    monkeypatch.setattr(usb, "NODES", tmp_path / "nodes")
    return hints


def plug(identity, *, is_allowed=True, driver="usbfs"):
    folder = usb.DEVICES / "1-2"
    (folder / "1-2:1.0").mkdir(parents=True)
    (usb.DEVICES.parent / driver).mkdir()
    (folder / "1-2:1.0/driver").symlink_to(f"../../../{driver}")
    for name, value in zip(("idVendor", "idProduct", "busnum", "devnum"), [*identity.split(":"), 1, 14], strict=True):
        (folder / name).write_text(f"{value}\n")
    (usb.NODES / "001").mkdir(parents=True)
    if is_allowed:
        (usb.NODES / "001/014").touch()


def test_with_no_radio_only_usb_drivers_are_asked_and_the_message_says_so(asked):
    with pytest.raises(RadioError, match=r"no radio was found on USB.*--radio demo"):
        open_radio(RadioSettings())
    kinds = [hint.get("type") or hint["driver"] for hint in asked]
    assert kinds == ["b200", "b100", "usrp1", "hackrf", "rtlsdr", "airspy", "bladerf"]


def test_one_drivers_package_is_enough(asked, monkeypatch):
    monkeypatch.setitem(sys.modules, "gnuradio.rfsei.radios.usrp", None)
    with pytest.raises(RadioError, match=r"no radio was found.* python3-uhd"):
        open_radio(RadioSettings())
    assert {"driver": "rtlsdr"} in asked


@pytest.mark.parametrize(
    ("identity", "state", "advice", "is_fault"),
    [
        ("2500:0020", {"is_allowed": False}, r'may not open .*001/014.*ATTR\{idVendor\}=="2500"', True),
        ("0bda:2838", {"driver": "dvb_usb_rtl28xxu"}, "modprobe -r dvb_usb_rtl28xxu", True),
        ("0456:b673", {}, "--radio pluto", False),
        ("1d50:6089", {}, "HackRF One", False),
    ],
)
def test_a_radio_that_is_plugged_in_but_not_found_gets_its_remedy(identity, state, advice, is_fault):
    plug(identity, **state)
    with pytest.raises(RadioError, match=advice) as refusal:
        open_radio(RadioSettings())
    works, detail = next(check for check in CHECKS if check.name == "USB access").run()
    assert (works, detail in str(refusal.value)) == (not is_fault, is_fault)


@pytest.mark.parametrize(
    ("name", "message"), [("uhd:serial", "Write it like serial="), ("usrp", "neither a recording nor a radio")]
)
def test_a_mistyped_name_is_explained(name, message):
    with pytest.raises(RfseiError, match=message):
        open_radio(RadioSettings(name))


def test_a_recording_is_played_with_its_channels_and_retunes(tmp_path):
    samples = np.arange(4000).reshape(-1, 2) * 1j
    with RecordingWriter(tmp_path / "two", 1e5, 1e9, channels=2) as writer:
        writer.append(samples[:700])
        writer.start_segment(2e9)
        writer.append(samples[700:])
    with open_radio(RadioSettings(str(writer.path), channels=2)) as radio:
        chunks = read_samples(radio, 2000)
        assert radio.read() is None
    assert np.array_equal(np.concatenate([chunk.samples for chunk in chunks]), samples)
    assert [(c.tuning.position, c.tuning.frequency_hz) for c in chunks if c.starts_segment] == [(0, 1e9), (700, 2e9)]
    assert [recorded_rate(name) for name in (str(writer.path), "uhd", "tcp://127.0.0.1:1")] == [1e5, None, None]


def test_a_radio_or_a_recording_with_too_few_channels_is_refused(tmp_path):
    for name in ("simulated", str(write_recording(tmp_path / "one", np.ones(10), 1e5))):
        with pytest.raises(RadioError, match=r"has 1 channel, not 2\. Ask for fewer"):
            open_radio(RadioSettings(name, channels=2))


def test_a_search_that_fails_is_a_message_and_the_other_drivers_are_still_asked(asked, monkeypatch):
    def fail(hint):
        raise RuntimeError("usb open failed")

    monkeypatch.setattr(uhd, "find", fail)
    with pytest.raises(RadioError, match=r"no radio was found.*uhd failed: usb open failed"):
        open_radio(RadioSettings())
    assert {"driver": "rtlsdr"} in asked


def test_a_recording_of_several_channels_plays_its_first_as_a_radio_does(tmp_path):
    with RecordingWriter(tmp_path / "two", 1e5, channels=2) as writer:
        writer.append(np.array([[1, 2], [3, 4]]))
    with open_radio(RadioSettings(str(writer.path))) as radio:
        assert radio.read().samples.tolist() == [1, 3]
