from dataclasses import replace

import numpy as np
import pytest
from fake_radios import Scripted, plug_in

from gnuradio.rfsei.live import receiver
from gnuradio.rfsei.radios import RadioError, RadioLostError, RadioSettings

SAMPLES = np.zeros(10)


def test_a_radio_that_opens_but_never_streams_is_given_up(monkeypatch):
    monkeypatch.setattr(receiver, "RETRY_S", 0.002)
    monkeypatch.setattr(receiver, "RECONNECT_S", 0.05)
    plug_in(monkeypatch, Scripted([RadioLostError("silent")] * 100, 1e6))
    warnings = []
    with receiver.Receiver(RadioSettings(), warnings.append) as receiving, pytest.raises(RadioLostError):
        list(receiving)
    assert warnings == ["silent Trying to open it again for 0.05 s."]


def test_a_refused_gain_does_not_spoil_a_retune_or_the_way_back(monkeypatch):
    def want(**settings):
        return lambda: setattr(receiving, "wanted", replace(receiving.wanted, **settings))

    def refuse(gain_db):
        raise RadioError("too high")

    radio = Scripted([want(frequency_hz=2e9, gain_db=99), SAMPLES, want(frequency_hz=1e9), SAMPLES, SAMPLES], 1e6, 1e9)
    radio.tune, radio.set_gain, warnings = radio.timeline.restart, refuse, []
    plug_in(monkeypatch, radio)
    receiving = receiver.Receiver(RadioSettings(frequency_hz=1e9), warnings.append)
    with receiving:
        assert [chunk.tuning.frequency_hz for chunk in filter(None, receiving)] == [1e9, 2e9, 1e9]
    assert (warnings, receiving.settings) == (["too high"], RadioSettings(frequency_hz=1e9))
