"""SoapySDR itself, with a driver that has no hardware."""

import subprocess
import sys
from pathlib import Path

import pytest
import SoapySDR
from fake_radios import read_samples

from gnuradio.rfsei.radios import RadioError, RadioSettings, open_radio

NAME = "soapy:driver=pretend"


@pytest.fixture(scope="module", autouse=True)
def driver(tmp_path_factory):
    module, source = tmp_path_factory.mktemp("soapy") / "libpretend.so", Path(__file__).with_name("pretend_driver.cc")
    folders = [f"-I{sys.prefix}/include", f"-L{sys.prefix}/lib"]
    subprocess.run(["c++", "-shared", "-fPIC", *folders, source, "-lSoapySDR", "-o", module], check=True)
    assert SoapySDR.loadModule(str(module)) == ""


def test_defaults_fit_the_radios_ranges():
    with open_radio(RadioSettings(NAME)) as radio:
        assert radio.description == "Pretended radio at 806 MHz, 3.2 MS/s, gain 25 dB"
        assert radio.read().samples == pytest.approx([0.806 + 25j] * 1000)


def test_an_overflow_is_a_gap():
    with open_radio(RadioSettings(NAME)) as radio:
        chunks = read_samples(radio, 4000)
    assert [(chunk.starts_segment, chunk.lost) for chunk in chunks] == [(1, 0), (0, 0), (1, None), (0, 0)]


def test_no_queued_sample_follows_a_retune():
    with open_radio(RadioSettings(NAME, 1e9)) as radio:
        radio.read()
        radio.tune(5e8)
        radio.set_gain(7)
        chunk = radio.read()
    assert (chunk.starts_segment, chunk.tuning.frequency_hz, chunk.samples[0]) == (True, 5e8, 0.5 + 7j)


def test_a_frequency_out_of_range_is_refused():
    with pytest.raises(RadioError, match=r"Give one from 2.4e\+07 to 1.7e\+09"):
        open_radio(RadioSettings(NAME, 2.44e9))
